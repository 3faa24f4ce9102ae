"""What the pipeline returns."""

import enum
from dataclasses import dataclass, field

from irst_ros.appearance.response import Response
from irst_ros.arrays import Array
from irst_ros.detection.heatmap import Heatmap
from irst_ros.locating.results import Position
from irst_ros.tracking.measurements import Scan
from irst_ros.tracking.tracks import Detection, Track


class Status(enum.IntEnum):
    WARMING_UP = 0
    """There are too few earlier frames to see slow targets against clutter."""
    RUNNING = 1
    BLIND = 2
    """The image is blank, or has been frozen for longer than a shutter calibration takes."""


@dataclass(frozen=True)
class Result:
    detections: list[Detection]
    tracks: list[Track]
    status: Status
    shape: tuple[int, ...]
    """The source frame's height and width."""
    origin: Array
    """The source pixel where the cropped image begins.

    `heatmap` and `responses` are relative to it.
    """
    heatmap: Heatmap | None
    responses: list[Response]
    registration_quality: float
    """The share of corners that agree on the camera's motion."""
    has_bearings: bool = False
    """Whether the frame had the camera model, and the pose, that bearings need."""
    scan: Scan | None = None
    """The tracker's input, which can be replayed. None for a repeated frame."""
    places: list[Position] = field(default_factory=list)
    """The positions of all still targets so far, in view or not."""
