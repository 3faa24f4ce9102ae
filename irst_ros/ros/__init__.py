"""The `irst` node and the player. Only this folder and `rig/` import ROS."""
