"""The rclpy nodes: thin adapters round the plain classes. Nothing else imports rclpy."""
