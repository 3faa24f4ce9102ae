"""A tf tree for reading bags without tf2. It gives the same results as tf2's buffer."""

import bisect
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from irst_ros.arrays import Array
from irst_ros.errors import InputError
from irst_ros.locating.headers import nanoseconds

KEPT_NANOSECONDS = 10 * 10**9


@dataclass
class _Link:
    child: str
    parent: str
    is_static: bool
    times: list[int] = field(default_factory=list)
    values: list[Array] = field(default_factory=list)
    """A translation and a quaternion each."""

    def at(self, time: int) -> Array:
        if self.is_static:
            time = self.times[0]
        if not self.times[0] <= time <= self.times[-1]:
            raise InputError(
                f"tf from '{self.child}' to '{self.parent}' covers {self.times[0] / 1e9:.3f} to"
                f" {self.times[-1] / 1e9:.3f} s, and not {time / 1e9:.3f} s"
            )
        after = bisect.bisect_left(self.times, time)
        before = max(after - 1, 0)
        fraction = (self.times[after] - time) / max(self.times[after] - self.times[before], 1)
        start, end = self.values[before], self.values[after]
        turned = Rotation.from_quat(end[3:])
        back = (turned.inv() * Rotation.from_quat(start[3:])).as_rotvec()
        matrix = np.eye(4)
        matrix[:3, :3] = (turned * Rotation.from_rotvec(fraction * back)).as_matrix()
        matrix[:3, 3] = end[:3] + fraction * (start[:3] - end[:3])
        return matrix


class TransformTree:
    def __init__(self) -> None:
        self._links: dict[str, _Link] = {}

    def add(self, transforms: Iterable[Any], is_static: bool) -> None:
        for transform in transforms:
            t, q = transform.transform.translation, transform.transform.rotation
            value = np.array([t.x, t.y, t.z, q.x, q.y, q.z, q.w], float)
            if not (np.isfinite(value).all() and 0.9 < np.linalg.norm(value[3:]) < 1.1):
                continue
            child, parent = (
                transform.child_frame_id.lstrip("/"),
                transform.header.frame_id.lstrip("/"),
            )
            time, link = nanoseconds(transform.header.stamp), self._links.get(child)
            if (
                link is None
                or is_static
                or link.is_static
                or link.parent != parent
                or time < link.times[-1] - KEPT_NANOSECONDS  # the clock was set back
            ):
                link = self._links[child] = _Link(child, parent, is_static)
            place = bisect.bisect(link.times, time)
            link.times.insert(place, time)
            link.values.insert(place, value)
            expired = bisect.bisect_left(link.times, time - KEPT_NANOSECONDS)
            del link.times[:expired], link.values[:expired]

    def lookup(self, target: str, source: str, time: int) -> tuple[int, Array]:
        """See `Transforms`."""
        up, down = self._ancestors(source), self._ancestors(target)
        common = next((frame for frame in up if frame in down), None)
        if common is None:
            known = sorted({*self._links, *(link.parent for link in self._links.values())})
            raise InputError(
                f"tf does not connect '{source}' to '{target}';"
                f" its frames are: {', '.join(known) or 'none'}"
            )
        paths = [[self._links[f] for f in side[: side.index(common)]] for side in (up, down)]
        moving = [link for path in paths for link in path if not link.is_static]
        time = time or min((link.times[-1] for link in moving), default=0)
        from_source, from_target = (_chained(path, time) for path in paths)
        return time, np.linalg.inv(from_target) @ from_source

    def _ancestors(self, frame: str) -> list[str]:
        found = [frame]
        while (link := self._links.get(found[-1])) and link.parent not in found:
            found.append(link.parent)
        return found


def _chained(path: list[_Link], time: int) -> Array:
    matrix = np.eye(4)
    for link in path:
        matrix = link.at(time) @ matrix
    return matrix
