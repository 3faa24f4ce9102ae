"""One model of the settings, for ROS parameters, YAML files, `--set` and the reference."""

from irst_ros.settings.loading import ROS_OWN, load_settings
from irst_ros.settings.model import Settings, fields, is_live
from irst_ros.settings.sections import (
    HOT_SPOT,
    CameraSettings,
    DetectorSettings,
    GroundSettings,
    InputSettings,
    Sampling,
    TrackerSettings,
    ZoneSettings,
)

__all__ = [
    "HOT_SPOT",
    "ROS_OWN",
    "CameraSettings",
    "DetectorSettings",
    "GroundSettings",
    "InputSettings",
    "Sampling",
    "Settings",
    "TrackerSettings",
    "ZoneSettings",
    "fields",
    "is_live",
    "load_settings",
]
