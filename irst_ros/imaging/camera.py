"""The camera model, under the name by which io/frame.py imports it."""

from irst_ros.locating.camera import CameraModel

__all__ = ["CameraModel"]
