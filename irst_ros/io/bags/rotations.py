"""The rotations of a tf tree, for reading bags where there is no tf2."""

import bisect
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from irst_ros.arrays import Array
from irst_ros.io.image_messages import nanoseconds

KEPT_NANOSECONDS = 10 * 10**9


@dataclass
class _Link:
    parent: str
    is_static: bool
    times: list[int] = field(default_factory=list)
    quaternions: list[list[float]] = field(default_factory=list)

    def at(self, time: int) -> Array | None:
        if self.is_static or time == 0:  # as in tf2, time 0 asks for the latest
            return Rotation.from_quat(self.quaternions[-1]).as_matrix()
        if not self.times[0] <= time <= self.times[-1]:
            return None
        after = bisect.bisect_left(self.times, time)
        end = Rotation.from_quat(self.quaternions[after])
        if self.times[after] == time:
            return end.as_matrix()
        back = (end.inv() * Rotation.from_quat(self.quaternions[after - 1])).as_rotvec()
        share = (self.times[after] - time) / (self.times[after] - self.times[after - 1])
        return (end * Rotation.from_rotvec(share * back)).as_matrix()


class RotationTree:
    def __init__(self) -> None:
        self._links: dict[str, _Link] = {}

    def add(self, transforms: Iterable[Any], is_static: bool) -> None:
        for transform in transforms:
            q = transform.transform.rotation
            if not 0.9 < np.linalg.norm(quaternion := [q.x, q.y, q.z, q.w]) < 1.1:
                continue
            child, parent = (
                transform.child_frame_id.lstrip("/"),
                transform.header.frame_id.lstrip("/"),
            )
            time, link = nanoseconds(transform.header.stamp), self._links.get(child)
            if link is None or is_static or link.parent != parent or time < link.times[0]:
                link = self._links[child] = _Link(parent, is_static)
            place = bisect.bisect(link.times, time)
            link.times.insert(place, time)
            link.quaternions.insert(place, quaternion)
            expired = bisect.bisect_left(link.times, time - KEPT_NANOSECONDS)
            del link.times[:expired], link.quaternions[:expired]

    def forget_motion(self) -> None:
        self._links = {child: link for child, link in self._links.items() if link.is_static}

    def rotation(self, target: str, source: str, time: int) -> Array | None:
        """The matrix that turns vectors in `source` into `target`; None where it is unknown."""
        from_source, from_target = self._ancestors(source, time), self._ancestors(target, time)
        common = next((frame for frame in from_source if frame in from_target), None)
        return None if common is None else from_target[common].T @ from_source[common]

    def _ancestors(self, frame: str, time: int) -> dict[str, Array]:
        found = {frame: np.eye(3)}
        while (link := self._links.get(frame)) and link.parent not in found:
            if (step := link.at(time)) is None:
                break
            found[link.parent], frame = step @ found[frame], link.parent
        return found
