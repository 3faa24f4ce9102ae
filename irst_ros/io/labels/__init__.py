"""Labels (ground truth). `loading` finds them and picks the reader for their format."""

from collections.abc import Mapping
from dataclasses import dataclass

from irst_ros.io.labels.classes import IGNORE


@dataclass(frozen=True)
class Label:
    x: float
    y: float
    width: float = 0.0
    """Zero for a point label."""
    height: float = 0.0
    track_id: str = ""
    kind: str = ""
    """Its class, as `class_name` spells it."""

    @classmethod
    def from_corner(
        cls, left: float, top: float, width: float, height: float, track_id: str, kind: str = ""
    ) -> "Label":
        """From a box in coordinates where 0 is the image's corner, not the first pixel's centre."""
        return cls(left + (width - 1) / 2, top + (height - 1) / 2, width, height, track_id, kind)


UNLABELLED = Label(0, 0, 10_000, 10_000)
"""An ignore box that covers the whole image, for a frame whose targets are unknown."""


class Labels(dict[int, list[Label]]):
    """By frame number. A frame with no entry has no target."""

    counts_from_one = False
    """Whether the keys count the frames from 1, whatever the frames' own numbers are."""

    def __init__(self, targets: Mapping[int, list[Label]] | None = None) -> None:
        super().__init__(targets or {})
        self.ignored: dict[int, list[Label]] = {}
        """Boxes around things that are neither targets nor background, by frame number."""

    def add(self, frame: int, label: Label) -> None:
        (self.ignored if label.kind == IGNORE else self).setdefault(frame, []).append(label)

    def classes(self) -> list[str]:
        return sorted({label.kind for here in self.values() for label in here} - {""})
