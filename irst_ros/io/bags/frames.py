"""A bag's images as frames, each with its calibration and its pose."""

import logging
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from irst_ros.errors import InputError
from irst_ros.io.bags.recording import Recording
from irst_ros.io.bags.salvage import Record
from irst_ros.io.frame import DEFAULT_FPS, Frame
from irst_ros.io.image_messages import PosedFrame, pixels_of
from irst_ros.io.topics import base_topic, camera_info_topic
from irst_ros.locating.headers import camera_frame, nanoseconds
from irst_ros.locating.locator import Locator, Viewpoint
from irst_ros.locating.transform_tree import TransformTree
from irst_ros.settings import CameraSettings

logger = logging.getLogger(__name__)

IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
INFO_TYPE = "sensor_msgs/msg/CameraInfo"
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
        tree, locator = TransformTree(), Locator(self._settings, base_topic(self.topic))
        used, complaints = 0, set()
        for number, record in enumerate(self._held_back(infos, tree)):
            try:
                message = self.recording.decode(record)
                viewpoint = locator.locate(message.header, infos, tree)
                yield self._frame(number, record, message, viewpoint)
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

    def _held_back(self, infos: deque[Any], tree: TransformTree) -> Iterator[Record]:
        """The image records, while filling `infos` and `tree` from the other topics."""
        topics = {self.topic, *({self.info_topic} & self.recording.topics_of(INFO_TYPE).keys())}
        topics.update(TF_TOPICS if self._settings.fixed_frame else ())
        waiting: deque[Record] = deque()
        damaged: set[str] = set()
        for record in self.recording.records(topics):
            while waiting and (
                record.time - waiting[0].time > LOOK_AHEAD_NANOSECONDS
                or len(waiting) > LOOK_AHEAD_FRAMES
            ):
                yield waiting.popleft()
            if record.topic == self.topic:
                waiting.append(record)
                continue
            try:
                message = self.recording.decode(record)
            except InputError as error:
                if record.topic not in damaged:
                    logger.warning("%s: %s; going on without it", self.path, error)
                damaged.add(record.topic)
                continue
            if record.topic == self.info_topic:
                infos.append(message)
            else:
                tree.add(message.transforms, record.topic == "/tf_static")
        yield from waiting

    def _frame(self, number: int, record: Record, message: Any, viewpoint: Viewpoint) -> Frame:
        time, (camera, pose, _) = nanoseconds(message.header.stamp), viewpoint
        name, rotation = (
            camera_frame(message.header, self._settings),
            pose.rotation if pose else None,
        )
        image = pixels_of(message)
        return PosedFrame(
            number, time / 1e9, image, camera, rotation, name, time, record.time, pose=pose
        )
