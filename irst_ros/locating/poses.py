"""The camera's pose at an image's timestamp, extrapolated if tf is late."""

import contextlib
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.spatial.transform import Rotation

from irst_ros.arrays import Array
from irst_ros.errors import InputError
from irst_ros.locating.earth import Anchor

MAX_PREDICTION = 0.5
"""Seconds."""
STEP, STEPS = 0.1, 8
"""The turn rate and its changes are taken from STEPS poses, STEP seconds apart."""
MIN_ACCELERATION = 0.5
"""Radians per second squared. A camera that has been steady can still begin to turn."""


@dataclass(frozen=True)
class Pose:
    """The pose of one coordinate frame in another."""

    rotation: Array
    position: Array | None = None
    """Metres."""
    variance: float = 0.0
    """The variance of the rotation about each axis, in square radians."""
    anchor: Anchor | None = None
    """Where the other frame lies on the earth."""

    @classmethod
    def from_rotation(cls, rotation: Array) -> "Pose":
        matrix = np.array(rotation, float)
        if matrix.shape != (3, 3) or not np.allclose(matrix @ matrix.T, np.eye(3), atol=0.02):
            raise InputError("the rotation must be an orthonormal 3×3 matrix")
        return cls(matrix)


class Transforms(Protocol):
    """A tf tree: tf2's in the node, and our own for bags."""

    def lookup(self, target: str, source: str, time: int) -> tuple[int, Array]:
        """The time and the 4×4 matrix from `source` to `target`, or an InputError.

        Times are in nanoseconds. As in tf2, time 0 asks for the latest.
        """


def pose_at(transforms: Transforms, target: str, source: str, time: int) -> Pose:
    """Returns the pose without waiting for tf, or raises an InputError with the reason."""
    if time < 0:
        raise InputError("the image's timestamp is negative")
    latest, matrix = transforms.lookup(target, source, 0)
    ahead = (time - latest) / 1e9
    if ahead <= 0 or not latest:  # a static transform has no time
        matrix = transforms.lookup(target, source, time)[1]
        return Pose(matrix[:3, :3], matrix[:3, 3])
    if ahead > MAX_PREDICTION:
        raise InputError(f"tf from '{source}' to '{target}' is {ahead:.1f} s behind the images")
    history = [matrix]
    with contextlib.suppress(InputError):  # tf began a moment ago
        for earlier in range(latest, 0, -round(STEP * 1e9))[1:STEPS]:
            history.append(transforms.lookup(target, source, earlier)[1])
    if len(history) < 3:
        raise InputError(f"tf from '{source}' to '{target}' has too few transforms so far")
    return _predicted(np.array(history), ahead)


def _predicted(history: Array, ahead: float) -> Pose:
    """Extrapolates at the latest rates. `history` begins with the newest pose."""
    turns = history[:-1, :3, :3] @ history[1:, :3, :3].transpose(0, 2, 1)
    rates = Rotation.from_matrix(turns).as_rotvec() / STEP
    recent = np.linalg.norm(np.diff(rates, axis=0), axis=1).max() / STEP
    # The rate is the mean over the last step, and so is half a step old already.
    deviation = np.hypot(recent, MIN_ACCELERATION) * ahead * (ahead + STEP) / 2
    rotation = Rotation.from_rotvec(rates[0] * ahead).as_matrix() @ history[0, :3, :3]
    position, before = history[:2, :3, 3]
    return Pose(rotation, position + (position - before) * ahead / STEP, float(deviation**2))
