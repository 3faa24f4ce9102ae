"""One frame of any input."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from irst_ros.arrays import Array
from irst_ros.locating.camera import CameraModel
from irst_ros.locating.poses import Pose

DEFAULT_FPS = 30.0


@dataclass(frozen=True)
class Frame:
    number: int
    stamp: float
    image: Array
    camera: CameraModel | None = None
    pose: Pose | None = None
    frame_id: str = "camera"
    nanoseconds: int | None = None
    """A bag's exact timestamp, which a float cannot hold."""
    recorded: int | None = None
    """When a bag recorded it."""
    has_telemetry: bool = False
    """Whether a file beside the video gives poses, even if none for this frame."""


class Sequence(Protocol):
    path: Path
    files: list[Path]
    fps: float
    length: int
    numbers: list[int]
    """The frame numbers. Empty if the frames are simply counted from 0."""

    def __iter__(self) -> Iterator[Frame]: ...
