"""A bag's Detection2DArray topics, as labels or as detections to score."""

import logging
from collections.abc import Iterator
from typing import Any

import numpy as np

from irst_ros.errors import InputError
from irst_ros.io.bags.frames import Bag
from irst_ros.io.bags.recording import Recording
from irst_ros.io.frame import Sequence
from irst_ros.io.labels import Label, Labels
from irst_ros.io.topics import same_topic
from irst_ros.locating.headers import nanoseconds
from irst_ros.tracking.tracks import Detection

logger = logging.getLogger(__name__)

DETECTIONS = "vision_msgs/msg/Detection2DArray"


class Annotations:
    """Pairs messages with frames by their headers' timestamps."""

    def __init__(self, recording: Recording, stamps: list[int]) -> None:
        """`stamps` are the frames', in nanoseconds."""
        self._recording, self.stamps = recording, np.array(stamps, np.int64)
        self._order = np.argsort(self.stamps)
        self._sorted = self.stamps[self._order]
        gaps = np.diff(self._sorted)
        if not gaps.all():
            raise InputError(
                f"{recording.path}: some images have the same timestamp, so messages cannot be"
                " paired with them"
            )
        self._tolerance = np.median(gaps) / 2 if len(gaps) else 0

    @classmethod
    def of_images(cls, bag: Sequence) -> "Annotations":
        assert isinstance(bag, Bag)
        return cls(bag.recording, bag.recording.stamps(bag.topic))

    @classmethod
    def without_images(cls, recording: Recording, *topics: str) -> "Annotations":
        """For a bag without images: each timestamp on one of the topics is a frame."""
        stamps = {s for topic in topics for s in recording.stamps(_existing(recording, topic))}
        return cls(recording, sorted(stamps))

    def labels(self, topic: str) -> Labels:
        return Labels(
            {
                frame: [Label(*_box(found), _identity(found)) for found in detections]
                for frame, detections in self._by_frame(topic)
                if detections
            }
        )

    def detections(self, topic: str) -> dict[int, list[Detection]]:
        """Text ids become numbers from 1; 0 stands for none."""
        ids = {"": 0}
        return {
            frame: [
                Detection(*_box(found), _score(found), ids.setdefault(_identity(found), len(ids)))
                for found in detections
            ]
            for frame, detections in self._by_frame(topic)
        }

    def _by_frame(self, topic: str) -> Iterator[tuple[int, list[Any]]]:
        recording, paired, unpaired = self._recording, 0, 0
        for record in recording.records([_existing(recording, topic)]):
            message = recording.decode(record)
            stamp = nanoseconds(message.header.stamp)
            place = np.searchsorted(self._sorted, stamp - self._tolerance)
            if place < len(self._sorted) and abs(self._sorted[place] - stamp) <= self._tolerance:
                paired += 1
                yield int(self._order[place]), message.detections
            else:
                unpaired += 1
        if unpaired and not paired:
            raise InputError(f"{recording.path}: no message on {topic} has an image's timestamp")
        if unpaired:
            logger.warning(
                "%s: %d messages on %s match no image's timestamp", recording.path, unpaired, topic
            )


def bag_labels(bag: Sequence, topic: str, recorded_topic: str) -> Labels | None:
    assert isinstance(bag, Bag)
    topic = topic or only_label_topic(bag.recording, recorded_topic)
    return Annotations.of_images(bag).labels(topic) if topic else None


def only_label_topic(recording: Recording, recorded_topic: str) -> str:
    """The bag's only label topic, or "". The node's own output never counts as labels."""
    topics = [
        topic
        for topic in recording.topics_of(DETECTIONS)
        if not topic.endswith("irst/detections") and not same_topic(topic, recorded_topic)
    ]
    if len(topics) > 1:
        raise InputError(f"{recording.path}: choose with --label-topic from {', '.join(topics)}")
    if topics:
        logger.info("%s: taking %s as the labels", recording.path, topics[0])
    return "".join(topics)


def _existing(recording: Recording, wanted: str) -> str:
    topics = recording.topics_of(DETECTIONS)
    for topic in topics:
        if same_topic(topic, wanted):
            return topic
    others = f"it has {', '.join(topics)}" if topics else "it has none"
    raise InputError(f"{recording.path}: {wanted} is not a Detection2DArray topic; {others}")


def _box(found: Any) -> tuple[float, float, float, float]:
    # Before vision_msgs 4, the centre had x and y of its own.
    centre = getattr(found.bbox.center, "position", found.bbox.center)
    box = centre.x, centre.y, found.bbox.size_x, found.bbox.size_y
    if not np.isfinite(box).all():
        raise InputError(f"a Detection2D has a box that is not a number: {box}")
    return box


def _score(found: Any) -> float:
    return max((getattr(r, "hypothesis", r).score for r in found.results), default=1.0)


def _identity(found: Any) -> str:
    return getattr(found, "id", "")
