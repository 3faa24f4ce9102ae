"""The nodes: the only importers of ROS."""
