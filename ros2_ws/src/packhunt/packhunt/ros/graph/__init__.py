"""Starting the ROS graph. Nothing here imports rclpy; the processes that it starts do."""
