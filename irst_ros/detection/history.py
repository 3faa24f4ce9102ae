"""The ring buffer of older frames' features, and the choice of references from it."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from irst_ros.arrays import Array
from irst_ros.detection.architecture import Architecture
from irst_ros.detection.sampler import mutual_information, sample_frames
from irst_ros.imaging.geometry import centre_of, transform
from irst_ros.imaging.motion import Motion
from irst_ros.settings import DetectorSettings

UNALIGNED_AGE = 10
LANDMARKS = 6
# A frame is of use while the picture's centre has moved less than this share of its side.
FARTHEST_SHIFT = 0.4


class Reference(NamedTuple):
    features: Any
    """As the engine cached them; None where there is no such frame yet."""
    to_source: Array
    """The homography from the newest frame's pixels to this frame's."""


@dataclass
class _Entry:
    number: int
    features: Any
    information: float = 0.0
    """Mutual information with the frame after it."""


class History:
    """Holds every frame of a recent window, and a few landmark frames from before it."""

    def __init__(
        self,
        settings: DetectorSettings,
        architecture: Architecture,
        shape: tuple[int, ...],
        budget_bytes: int,
    ) -> None:
        frame_bytes = 4 * int(np.prod(architecture.feature_shape(shape)))
        capacity = max(budget_bytes // frame_bytes, 1)
        landmarks = min(LANDMARKS, capacity // 4) if architecture.geometric else 0
        self._window = min(settings.window, capacity - landmarks)
        self._memory = settings.memory if landmarks else 0
        self._spacing = max(-(-self._memory // max(landmarks, 1)), 1)
        self._sampling = settings.sampling
        self._architecture, self._shape = architecture, shape
        self._entries: list[_Entry] = []
        self._to_entries = np.empty((0, 3, 3))
        self._thumbnail: Array | None = None
        self._number = 0
        self._aligned_since = 0

    def __len__(self) -> int:
        return len(self._entries)

    def advance(self, thumbnail: Array, motion: Motion) -> list[Reference]:
        """Move on to a new frame, and choose its references. `add` must follow."""
        if self._thumbnail is not None:
            self._entries[-1].information = mutual_information(self._thumbnail, thumbnail)
        self._thumbnail = thumbnail
        if self._architecture.alignment:
            self._to_entries = self._to_entries @ motion.to_previous
        if motion.lost:
            self._aligned_since = self._number
        usable = self._usable() if self._architecture.geometric else list(range(len(self)))
        recent = [i for i in usable if self._age(self._entries[i]) <= self._window]
        information = np.array([self._entries[i].information for i in recent])
        picks = sample_frames(information, self._architecture.frames, method=self._sampling)[:-1]
        sampled = [self._reference(recent[pick] if recent else None) for pick in picks]
        if not self._architecture.geometric:
            return sampled
        young = (entry.features for entry in self._entries if self._age(entry) <= UNALIGNED_AGE)
        unaligned = Reference(next(young, None), np.eye(3))
        return [unaligned, self._reference(usable[0] if usable else None), *sampled]

    def add(self, features: Any) -> None:
        self._entries.append(_Entry(self._number, features))
        self._number += 1
        kept = [index for index, entry in enumerate(self._entries) if self._is_kept(entry)]
        self._entries = [self._entries[index] for index in kept]
        self._to_entries = np.concatenate([self._to_entries, np.eye(3)[None]])[kept]

    def _age(self, entry: _Entry) -> int:
        return self._number - entry.number

    def _is_kept(self, entry: _Entry) -> bool:
        is_landmark = entry.number % self._spacing == 0
        return self._age(entry) <= max(self._window, self._memory * is_landmark)

    def _usable(self) -> list[int]:
        centre = centre_of(self._shape)
        shift = np.abs(transform(self._to_entries, centre[None])[:, 0] - centre)
        overlaps = (shift <= FARTHEST_SHIFT * 2 * centre).all(1).tolist()
        return [
            index
            for index, entry in enumerate(self._entries)
            if overlaps[index] and entry.number >= self._aligned_since
        ]

    def _reference(self, index: int | None) -> Reference:
        if index is None:
            return Reference(None, np.eye(3))
        return Reference(self._entries[index].features, self._to_entries[index])
