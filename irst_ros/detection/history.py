"""A buffer of earlier frames' features, and the selection of reference frames from it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from irst_ros.arrays import Array
from irst_ros.detection.architecture import Architecture
from irst_ros.detection.references import RECENT_SECONDS, UNALIGNED_SECONDS, Reference, in_order
from irst_ros.detection.sampler import mutual_information, sample_frames
from irst_ros.imaging.conditioning import shrunk, to_bytes
from irst_ros.imaging.front_end import Picture
from irst_ros.imaging.geometry import centre_of, transform
from irst_ros.imaging.local_motion import LocalMotion
from irst_ros.imaging.motion import Motion
from irst_ros.settings import DetectorSettings

KEYFRAMES = 6
MIN_GAP = 1 / 45
"""The minimum time between stored frames, in seconds. Closer frames add little information."""
SLACK = 0.005
# A frame is a usable reference while the image centre has moved by less than this fraction of the
# image size.
MAX_SHIFT = 0.4


@dataclass
class _Entry:
    time: float
    coarse: Array
    features: Any = None
    is_keyframe: bool = False
    information: float = 0.0
    """Mutual information with the frame after it."""


class History:
    """Holds the frames of a recent window, and a few keyframes from before it."""

    def __init__(
        self,
        settings: DetectorSettings,
        architecture: Architecture,
        shape: tuple[int, ...],
        budget_bytes: int,
    ) -> None:
        frame_bytes = 4 * int(np.prod(architecture.feature_shape(shape)))
        capacity = max(budget_bytes // frame_bytes, 1)
        keyframes = min(KEYFRAMES, capacity // 4) if architecture.geometric else 0
        self._window, self._max_recent = settings.window_seconds, capacity - keyframes
        self._memory = settings.memory_seconds if keyframes else 0.0
        self._spacing = self._memory / max(keyframes, 1)
        self._sampling, self._local_motion = settings.sampling, LocalMotion()
        self._architecture, self._shape = architecture, shape
        self.velocity: Array | None = None
        """The residual flow at each coarse pixel after global alignment, in pixels per second."""
        self._entries: list[_Entry] = []
        self._to_entries = np.empty((0, 3, 3))
        self._time, self._aligned_since, self._next_keyframe = 0.0, 0.0, 0.0

    def __len__(self) -> int:
        return len(self._entries)

    def advance(self, picture: Picture, motion: Motion, seconds: float) -> list[Reference]:
        """Advances to a new frame, and returns its references. Call `add` afterwards."""
        architecture, entries = self._architecture, self._entries
        self._time += seconds
        self._newest = _Entry(self._time, to_bytes(shrunk(picture.conditioned)))
        if entries:
            entries[-1].information = mutual_information(entries[-1].coarse, self._newest.coarse)
        if architecture.alignment:
            self._to_entries = self._to_entries @ motion.to_previous
        if motion.lost:
            self._aligned_since = self._time
        usable = self._usable() if architecture.geometric else list(range(len(self)))
        window = [i for i in usable if self._age(i) <= self._window + SLACK] or usable[-1:]
        information = np.array([entries[i].information for i in window])
        picks = sample_frames(information, architecture.frames, method=self._sampling)[:-1]
        sampled = [self._reference(window[pick : pick + 1]) for pick in picks]
        still = self._nearest(list(range(len(self))), UNALIGNED_SECONDS)
        local = recent = self._reference(index := self._nearest(usable, RECENT_SECONDS))
        if index and architecture.has_verifier and architecture.alignment:
            pictures = self._newest.coarse, entries[index[0]].coarse
            local = recent._replace(flow=self._local_motion(*pictures, recent.to_source))
        self.velocity = None if local.flow is None else local.flow / -self._age(index[0])
        unaligned = self._reference(still)._replace(to_source=np.eye(3))
        oldest, previous = self._reference(usable[:1]), self._reference(usable[-1:])
        return in_order(architecture, unaligned, oldest, sampled, local, recent, previous)

    def add(self, features: Any) -> None:
        if self._entries and self._age(-1) < MIN_GAP and self._time > self._aligned_since:
            return
        self._newest.features = features
        if self._time >= self._next_keyframe - SLACK:
            self._newest.is_keyframe, self._next_keyframe = True, self._time + self._spacing
        self._entries.append(self._newest)
        kept = [index for index in range(len(self)) if self._is_kept(index)]
        self._entries = [self._entries[index] for index in kept]
        self._to_entries = np.concatenate([self._to_entries, np.eye(3)[None]])[kept]

    def _age(self, index: int) -> float:
        return self._time - self._entries[index].time

    def _is_kept(self, index: int) -> bool:
        if self._entries[index].is_keyframe and self._age(index) < self._memory - SLACK:
            return True
        return self._age(index) < self._window - SLACK and len(self) - index <= self._max_recent

    def _nearest(self, indices: list[int], age: float) -> list[int]:
        return sorted(indices, key=lambda index: round(abs(self._age(index) - age), 4))[:1]

    def _usable(self) -> list[int]:
        centre = centre_of(self._shape)
        shift = np.abs(transform(self._to_entries, centre[None])[:, 0] - centre)
        overlaps = (shift <= MAX_SHIFT * 2 * centre).all(1).tolist()
        return [
            index
            for index, entry in enumerate(self._entries)
            if overlaps[index] and entry.time >= self._aligned_since
        ]

    def _reference(self, index: list[int]) -> Reference:
        """`index` holds one entry's index, or is empty for a missing reference."""
        if not index:
            return Reference(None, np.eye(3))
        return Reference(self._entries[index[0]].features, self._to_entries[index[0]])
