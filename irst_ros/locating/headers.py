"""What an image's header says: its time, its tf frame, and which way that frame's axes point."""

import re
from typing import Any

import numpy as np

from irst_ros.arrays import Array
from irst_ros.settings import CameraSettings

# REP 103: a body frame has x forward, y left and z up.
OPTICAL_TO_BODY = np.array([[0.0, 0.0, 1.0], [-1.0, 0.0, 0.0], [0.0, -1.0, 0.0]])
# A URDF's link, or Gazebo's model/link/sensor.
BODY_NAME = re.compile(r".*link|.+(/|::).+(/|::).+")


def nanoseconds(stamp: Any) -> int:
    return int(stamp.sec) * 10**9 + int(stamp.nanosec)


def camera_name(header: Any) -> str:
    """The name that identifies a camera. Some drivers put a frame counter in frame_id."""
    return "" if header.frame_id.isdigit() else header.frame_id


def camera_frame(header: Any, settings: CameraSettings) -> str:
    return (settings.frame or header.frame_id).lstrip("/")


def optical_to_camera(header: Any, settings: CameraSettings) -> Array:
    """The rotation from the optical frame into the camera's tf frame."""
    name, is_optical = camera_frame(header, settings), settings.frame_is_optical
    if is_optical == "auto":
        is_optical = "optical" in name or not BODY_NAME.fullmatch(name)
    return np.eye(3) if is_optical else OPTICAL_TO_BODY
