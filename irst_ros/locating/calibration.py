"""The camera model in a CameraInfo."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from irst_ros.errors import InputError
from irst_ros.locating.camera import CameraModel
from irst_ros.locating.poses import Pose
from irst_ros.settings import CameraSettings

# image_proc's image_rect and image_rect_color, and names such as left/rect/image.
RECTIFIED_NAME = re.compile(r"(.*[/_])?rect(ified)?(_[^/]*|/image)?")


def is_rectified(base_topic: str, settings: CameraSettings) -> bool:
    if settings.image_kind == "auto":
        return bool(RECTIFIED_NAME.fullmatch(base_topic))
    return settings.image_kind == "rectified"


def camera_of(info: Any, rectified: bool) -> CameraModel | None:
    """The camera model, or None if the message says that the camera is not calibrated."""
    names = "kdrp" if hasattr(info, "k") else "KDRP"  # ROS 2, ROS 1
    k, d, r, p = (np.array(getattr(info, name), float) for name in names)
    lens, projects = info.distortion_model, rectified and p[0] != 0
    if projects:
        k, d, lens = p.reshape(3, 4)[:, :3].ravel(), np.zeros(0), "plumb_bob"
    elif k[0] == 0:
        return None
    elif rectified and d.any():
        raise InputError("the images are rectified, but its projection matrix p is empty")
    roi = info.roi
    size = roi.width or info.width, roi.height or info.height
    binning, offset = (info.binning_x, info.binning_y), (roi.x_offset, roi.y_offset)
    camera = CameraModel.from_calibration(
        k.tolist(), d.tolist(), lens, binning, offset, size if all(size) else None
    )
    if not (projects and r.any()):
        return camera
    # Rectifying a stereo pair also turns each camera's view.
    return replace(camera, matrix=camera.matrix @ Pose.from_rotation(r.reshape(3, 3)).rotation)
