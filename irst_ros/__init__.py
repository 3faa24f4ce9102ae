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

_MODULES = (
    "errors",
    "settings",
    "locating.camera",
    "locating.poses",
    "tracking.tracks",
    "pipeline",
    "alerting",
)


def __getattr__(name: str) -> Any:
    # On demand, so that `irst --help` and users of the messages do not wait for OpenCV.
    for module in _MODULES if name in __all__ else ():
        if found := getattr(importlib.import_module(f"irst_ros.{module}"), name, None):
            return found
    raise AttributeError(f"module 'irst_ros' has no attribute '{name}'")
