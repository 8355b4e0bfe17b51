"""The runner on the ROS graph: `graph` plans and starts the processes, and `nodes` are in them."""
