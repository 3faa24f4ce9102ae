"""Random numbers and random paths."""

import math

import numpy as np

from irst_ros.arrays import Array


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(low * (high / low) ** rng.random())


def rotation(angle: float) -> Array:
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array([[cos, -sin], [sin, cos]])


class RandomPath:
    """A smooth, endless path in the plane that starts at the origin and can be read at any time.

    It is a sum of sine waves, each with a typical speed per frame and a reach.
    """

    def __init__(self, rng: np.random.Generator, *speeds_and_reaches: tuple[float, float]) -> None:
        speed, reach = np.array(speeds_and_reaches).T[..., None]
        shape = (len(speeds_and_reaches), 2)
        self._reach = reach * rng.uniform(0.6, 1, shape)
        self._frequency = speed / reach * rng.uniform(0.8, 1.6, shape)
        self._phase = rng.uniform(0, 2 * np.pi, shape)
        self.middle = -(self._reach * np.sin(self._phase)).sum(0)
        """The point that the path circles."""

    def __call__(self, time: float) -> Array:
        return (self._reach * np.sin(self._frequency * time + self._phase)).sum(0) + self.middle
