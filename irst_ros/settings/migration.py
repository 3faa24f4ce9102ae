"""Settings of earlier releases, so that users' parameter files still open."""

from collections.abc import Callable
from typing import Any


def _frames_to_seconds(frames: Any) -> float:
    """The counts were meant for a 30 Hz camera."""
    return round(float(frames) / 30, 2)


def _unchanged(value: Any) -> Any:
    return value


OLD_NAMES: dict[str, tuple[str, Callable[[Any], Any]]] = {
    "detector.window": ("window_seconds", _frames_to_seconds),
    "detector.memory": ("memory_seconds", _frames_to_seconds),
    "alerts.least_age": ("min_age", _unchanged),
    "alerts.least_size": ("min_size", _unchanged),
    "alerts.least_speed": ("min_speed", _unchanged),
    "ground.least_depression": ("min_depression", _unchanged),
}
"""For each old setting: the new name in the same section, and the conversion of its value."""


def migrated(sections: dict[str, Any]) -> dict[str, Any]:
    """A copy of nested values, with today's names."""
    sections = dict(sections)
    for name, (new, convert) in OLD_NAMES.items():
        section, old = name.split(".")
        if isinstance(values := sections.get(section), dict) and old in values:
            others = {key: value for key, value in values.items() if key != old}
            try:
                sections[section] = others | {new: convert(values[old])}
            except (TypeError, ValueError, OverflowError):
                raise ValueError(f"{name} cannot be {values[old]!r}") from None
    return sections
