"""A bag's images as frames, each with its calibration and its pose."""

import contextlib
import logging
import statistics
from collections import deque
from collections.abc import Iterator
from itertools import islice, pairwise, starmap
from pathlib import Path
from typing import Any, NamedTuple

from irst_ros.arrays import Array
from irst_ros.errors import InputError
from irst_ros.io.bags.recording import Recording
from irst_ros.io.bags.salvage import Record
from irst_ros.io.camera_selector import CameraSelector
from irst_ros.io.frame import DEFAULT_FPS, Frame
from irst_ros.io.image_messages import codec_of, pixels_of
from irst_ros.io.topics import base_topic, camera_info_topic, same_topic
from irst_ros.io.video.packets import PacketDecoder
from irst_ros.locating.headers import camera_frame, nanoseconds
from irst_ros.locating.locator import KEPT_FIXES, Locator, Viewpoint
from irst_ros.locating.transform_tree import TransformTree
from irst_ros.settings import CameraSettings

logger = logging.getLogger(__name__)

IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
INFO_TYPE = "sensor_msgs/msg/CameraInfo"
FIX_TYPE = "sensor_msgs/msg/NavSatFix"
TF_TOPICS = ("/tf", "/tf_static")
# An image is held back this long, for the CameraInfo and tf that were recorded just after it.
LOOK_AHEAD_NANOSECONDS, LOOK_AHEAD_FRAMES = 250_000_000, 30
RATE_FRAMES, MAX_FPS = 16, 240


class _Source(NamedTuple):
    """A frame without its pixels, which a video decoder may return some messages later."""

    number: int
    recorded: int
    header: Any
    viewpoint: Viewpoint


class Bag:
    def __init__(self, path: Path, topic: str = "", settings: CameraSettings | None = None) -> None:
        self.path = path
        self.files = sorted(path.iterdir()) if path.is_dir() else [path]
        self.numbers: list[int] = []
        self.recording = Recording(path)
        self._settings = settings or CameraSettings()
        images = self.recording.topics_of(*IMAGE_TYPES)
        self.topic = self._choose(images, topic)
        self.length = images[self.topic]
        self.fps = self._recorded_rate()
        self.info_topic = camera_info_topic(self.topic)
        self._fix_topic = self._choose_fix() if self._settings.fixed_frame else ""

    def __iter__(self) -> Iterator[Frame]:
        problems: set[str] = set()
        is_empty = True
        for frame in self._frames(problems):
            is_empty = False
            yield frame
        if is_empty:
            cause = "; ".join(problems) or "its video has no key frame"
            raise InputError(f"{self.path}: no image on {self.topic} can be used: {cause}")

    def _frames(self, problems: set[str]) -> Iterator[Frame]:
        infos: deque[Any] = deque(maxlen=2 * LOOK_AHEAD_FRAMES)
        fixes: deque[Any] = deque(maxlen=KEPT_FIXES)
        tree, locator = TransformTree(), Locator(self._settings, base_topic(self.topic))
        selector, decoder = CameraSelector(self.topic), PacketDecoder[_Source]()
        for number, record in enumerate(self._held_back(infos, fixes, tree)):
            with self._skipping(number, problems):
                message = self.recording.decode(record)
                if not selector.accepts(message, record.time / 1e9):
                    continue
                viewpoint = locator.locate(message.header, infos, tree, fixes)
                source = _Source(number, record.time, message.header, viewpoint)
                if codec_of(message):
                    yield from starmap(self._frame, decoder.decode(message, source))
                else:
                    yield self._frame(source, pixels_of(message))
        with self._skipping(self.length - 1, problems):
            yield from starmap(self._frame, decoder.flush())

    @contextlib.contextmanager
    def _skipping(self, number: int, problems: set[str]) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            if str(error) not in problems:
                logger.warning(
                    "%s: skipping frame %d, and any like it: %s", self.path, number, error
                )
            problems.add(str(error))

    def _recorded_rate(self) -> float:
        with contextlib.closing(self.recording.records([self.topic])) as records:
            times = [record.time for record in islice(records, RATE_FRAMES)]
        gap = statistics.median([later - earlier for earlier, later in pairwise(times)] or [0])
        # A converter may record all frames at almost the same time, whatever the camera's rate was.
        return round(1e9 / gap, 2) if 1e9 / MAX_FPS <= gap <= 1e9 else DEFAULT_FPS

    def _choose(self, images: dict[str, int], wanted: str) -> str:
        for name in images:
            if same_topic(name, wanted) or (not wanted and len(images) == 1):
                return name
        if not images:
            raise InputError(f"{self.path}: this bag has no images")
        choices = ", ".join(f"{name} ({count} images)" for name, count in sorted(images.items()))
        problem = (
            f"there are no images on '{wanted}'" if wanted else "there are several image topics"
        )
        raise InputError(f"{self.path}: {problem}; choose with --topic from {choices}")

    def _choose_fix(self) -> str:
        """The NavSatFix topic, or "" for none."""
        names, wanted = sorted(self.recording.topics_of(FIX_TYPE)), self._settings.fix_topic
        for name in names:
            if same_topic(name, wanted or "fix") or (not wanted and len(names) == 1):
                return name
        choices = f"choose with camera.fix_topic from {', '.join(names)}"
        if wanted:
            advice = choices if names else "it has none"
            raise InputError(f"{self.path}: {wanted} is not a NavSatFix topic; {advice}")
        if names:
            logger.warning("%s: no latitudes and longitudes; %s", self.path, choices)
        return ""

    def _held_back(
        self, infos: deque[Any], fixes: deque[Any], tree: TransformTree
    ) -> Iterator[Record]:
        """The image records, while filling `infos`, `fixes` and `tree` from the other topics."""
        topics = {self.topic, *({self.info_topic} & self.recording.topics_of(INFO_TYPE).keys())}
        topics.update((*TF_TOPICS, self._fix_topic) if self._settings.fixed_frame else ())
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
                    logger.warning("%s: %s; continuing without it", self.path, error)
                damaged.add(record.topic)
                continue
            if record.topic == self.info_topic:
                infos.append(message)
            elif record.topic == self._fix_topic:
                fixes.append(message)
            else:
                tree.add(message.transforms, record.topic == "/tf_static")
        yield from waiting

    def _frame(self, source: _Source, image: Array) -> Frame:
        number, recorded, header, (camera, pose, _) = source
        time, name = nanoseconds(header.stamp), camera_frame(header, self._settings)
        return Frame(number, time / 1e9, image, camera, pose, name, time, recorded)
