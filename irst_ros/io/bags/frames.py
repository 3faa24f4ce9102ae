"""A bag's images as frames, each with its calibration and its rotation."""

import logging
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from irst_ros.errors import InputError
from irst_ros.imaging.camera import OPTICAL_TO_BODY, CameraModel
from irst_ros.io.bags.recording import Recording
from irst_ros.io.bags.rotations import RotationTree
from irst_ros.io.bags.salvage import Record
from irst_ros.io.frame import DEFAULT_FPS, Frame
from irst_ros.io.image_messages import camera_frame, camera_of, nanoseconds, pixels_of
from irst_ros.io.topics import camera_info_topic
from irst_ros.settings import CameraSettings

logger = logging.getLogger(__name__)

IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
TF_TOPICS = ("/tf", "/tf_static")
# An image is held back this long, for the CameraInfo and tf that were recorded just after it.
LOOK_AHEAD_NANOSECONDS, LOOK_AHEAD_FRAMES = 250_000_000, 30


class Bag:
    def __init__(self, path: Path, topic: str = "", settings: CameraSettings | None = None) -> None:
        self.path = path
        self.files = sorted(path.iterdir()) if path.is_dir() else [path]
        self.fps = DEFAULT_FPS
        self.numbers: list[int] = []
        self.recording = Recording(path)
        self._settings = settings or CameraSettings()
        images = self.recording.topics_of(*IMAGE_TYPES)
        self.topic = self._choose(images, topic)
        self.length = images[self.topic]
        self.info_topic = camera_info_topic(self.topic)

    def __iter__(self) -> Iterator[Frame]:
        infos: deque[Any] = deque(maxlen=2 * LOOK_AHEAD_FRAMES)
        tree = RotationTree()
        used, complaints = 0, set()
        for number, record in enumerate(self._held_back(infos, tree)):
            try:
                yield self._frame(number, record, infos, tree)
                used += 1
            except InputError as error:
                if str(error) not in complaints:
                    logger.warning(
                        "%s: skipping frame %d, and any like it: %s", self.path, number, error
                    )
                complaints.add(str(error))
        if not used:
            raise InputError(
                f"{self.path}: no image on {self.topic} can be used: {'; '.join(complaints)}"
            )

    def _choose(self, images: dict[str, int], wanted: str) -> str:
        for name in images:
            if name.lstrip("/") == wanted.lstrip("/") or (not wanted and len(images) == 1):
                return name
        if not images:
            raise InputError(f"{self.path}: this bag has no images")
        choices = ", ".join(f"{name} ({count} images)" for name, count in sorted(images.items()))
        problem = (
            f"there are no images on '{wanted}'" if wanted else "there are several image topics"
        )
        raise InputError(f"{self.path}: {problem}; choose with --topic from {choices}")

    def _held_back(self, infos: deque[Any], tree: RotationTree) -> Iterator[Record]:
        """The image records, while filling `infos` and `tree` from the other topics."""
        topics = {self.topic, self.info_topic, *(TF_TOPICS if self._settings.fixed_frame else ())}
        waiting: deque[Record] = deque()
        for record in self.recording.records(topics):
            while waiting and (
                record.time - waiting[0].time > LOOK_AHEAD_NANOSECONDS
                or len(waiting) > LOOK_AHEAD_FRAMES
            ):
                yield waiting.popleft()
            if record.topic == self.topic:
                waiting.append(record)
            elif record.topic == self.info_topic:
                infos.append(self.recording.decode(record))
            else:
                tree.add(self.recording.decode(record).transforms, record.topic == "/tf_static")
        yield from waiting

    def _frame(self, number: int, record: Record, infos: deque[Any], tree: RotationTree) -> Frame:
        message = self.recording.decode(record)
        time = nanoseconds(message.header.stamp)
        frame_id, rotation = camera_frame(message.header, self._settings), None
        if self._settings.fixed_frame:
            rotation = tree.rotation(self._settings.fixed_frame, frame_id, time)
        if rotation is not None and not self._settings.frame_is_optical:
            rotation = rotation @ OPTICAL_TO_BODY
        info = min(infos, key=lambda i: abs(nanoseconds(i.header.stamp) - time), default=None)
        camera: CameraModel | None = None if info is None else camera_of(info)
        return Frame(
            number, time / 1e9, pixels_of(message), camera, rotation, frame_id, time, record.time
        )
