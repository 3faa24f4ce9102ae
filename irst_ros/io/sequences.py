"""Opens a video, an image folder, a TIFF stack or a bag."""

from pathlib import Path

from irst_ros.errors import InputError
from irst_ros.io.frame import Sequence
from irst_ros.io.image_folder import ImageFolder
from irst_ros.io.paths import is_bag
from irst_ros.io.tiff_stack import TIFF_SUFFIXES, TiffStack
from irst_ros.io.video import Video
from irst_ros.settings import CameraSettings


def open_sequence(
    path: Path, fps: float | None = None, topic: str = "", camera: CameraSettings | None = None
) -> Sequence:
    """`fps` replaces the stamps of anything but a bag. `topic` and `camera` are for a bag."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if is_bag(path):
        from irst_ros.io.bags.frames import Bag  # rosbags takes a while to import

        return Bag(path, topic, camera)
    if path.is_dir():
        return ImageFolder(path, fps)
    return TiffStack(path, fps) if path.suffix.lower() in TIFF_SUFFIXES else Video(path, fps)
