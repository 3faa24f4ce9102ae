"""Opens a video, an image folder, a TIFF stack or a bag."""

import logging
from dataclasses import dataclass
from pathlib import Path

from irst_ros.errors import InputError
from irst_ros.io.frame import Sequence
from irst_ros.io.image_folder import ImageFolder
from irst_ros.io.paths import is_bag
from irst_ros.io.tiff_stack import TIFF_SUFFIXES, TiffStack
from irst_ros.io.video.dji_srt import NoTelemetry, srt_beside
from irst_ros.io.video.dji_video import DjiVideo
from irst_ros.io.video.file import Video
from irst_ros.settings import CameraSettings

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class ReadOptions:
    """The user's options for reading sequences."""

    fps: float | None = None
    topic: str = ""
    label_topic: str = ""
    recorded_topic: str = ""
    """The topic of recorded detections to score, in place of running the pipeline."""
    stills: bool | None = None
    """Whether a folder's images are unrelated stills. None means that the images decide."""


def open_sequence(
    path: Path, fps: float | None = None, topic: str = "", camera: CameraSettings | None = None
) -> Sequence:
    """`fps` replaces the timestamps of anything but a bag. `topic` is for a bag.

    With `camera.fixed_frame`, frames get poses from a bag's tf or from a DJI video's .SRT file.
    """
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if is_bag(path):
        from irst_ros.io.bags.frames import Bag  # rosbags takes a while to import

        return Bag(path, topic, camera)
    if path.is_dir():
        return ImageFolder(path, fps)
    if path.suffix.lower() in TIFF_SUFFIXES:
        return TiffStack(path, fps)
    if camera and camera.fixed_frame and (srt := srt_beside(path)):
        try:
            return DjiVideo(path, fps, srt, camera.field_of_view)
        except NoTelemetry as error:
            logger.warning("%s", error)
    return Video(path, fps)
