"""Finds and tracks small targets in thermal video from a moving camera."""

import importlib
import pkgutil
from typing import TYPE_CHECKING, Any

# A colcon build generates irst_ros.msg in another folder, which a checkout must not hide.
__path__ = pkgutil.extend_path(__path__, __name__)
__version__ = "0.1.0"
__all__ = [
    "Alerts",
    "Anchor",
    "CameraModel",
    "Detection",
    "InputError",
    "Pipeline",
    "Pose",
    "Result",
    "Settings",
    "Status",
    "Track",
    "TrackState",
]

if TYPE_CHECKING:
    from irst_ros.alerting import Alerts
    from irst_ros.errors import InputError
    from irst_ros.locating.camera import CameraModel
    from irst_ros.locating.earth import Anchor
    from irst_ros.locating.poses import Pose
    from irst_ros.pipeline import Pipeline
    from irst_ros.results import Result, Status
    from irst_ros.settings import Settings
    from irst_ros.tracking.tracks import Detection, Track, TrackState

_MODULES = {
    "Alerts": "alerting",
    "Anchor": "locating.earth",
    "CameraModel": "locating.camera",
    "Detection": "tracking.tracks",
    "InputError": "errors",
    "Pipeline": "pipeline",
    "Pose": "locating.poses",
    "Result": "results",
    "Settings": "settings",
    "Status": "results",
    "Track": "tracking.tracks",
    "TrackState": "tracking.tracks",
}


def __getattr__(name: str) -> Any:
    # On demand, so that `irst --help` and users of the messages do not wait for OpenCV.
    if name not in _MODULES:
        raise AttributeError(f"module 'irst_ros' has no attribute '{name}'")
    return getattr(importlib.import_module(f"irst_ros.{_MODULES[name]}"), name)
