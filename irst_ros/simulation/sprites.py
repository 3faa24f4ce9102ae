"""Targets and hot spots as the optics show them."""

import math

import numpy as np

from irst_ros.arrays import Array
from irst_ros.simulation.randomness import log_uniform, rotation

WIDTH_PER_SIGMA = 2.355


class Sprite:
    """A body with wings or rotors: Gaussian parts, blurred by the point-spread function."""

    def __init__(
        self, rng: np.random.Generator, size: float, blur: float, hardness: float = 0.0
    ) -> None:
        """`hardness` above 1 gives a flat top and a sharp edge; 0 leaves it to chance."""
        self.size = size
        self._blur = blur
        self._turn = rotation(rng.normal(0, 0.3) if rng.random() < 0.6 else rng.uniform(0, np.pi))
        self._aspect = rng.uniform(0.3, 1)
        # Rows of x, y, two deviations (all in sizes) and relative brightness.
        parts: list[tuple[float, ...]]
        parts = [(0.0, 0.0, 1 / WIDTH_PER_SIGMA, self._aspect / WIDTH_PER_SIGMA, 1.0)]
        if size > 5 and rng.random() < 0.75:
            parts = [(0.0, 0.0, rng.uniform(0.15, 0.3), self._aspect * rng.uniform(0.2, 0.35), 1.0)]
            for side in (-1, 1, -1, 1)[: rng.integers(2, 5)]:
                x, y = side * rng.uniform(0.2, 0.45), self._aspect * rng.uniform(-0.4, 0.4)
                parts.append((x, y, *rng.uniform(0.03, 0.14, 2), log_uniform(rng, 0.3, 1.3)))
        elif size > 1.5 and rng.random() < 0.4:  # a hot engine, with faint wings and a tail
            parts.append((0.0, 0.0, rng.uniform(1, 2.5), 0.1, log_uniform(rng, 0.05, 0.4)))
            parts.append((0.0, rng.normal(0, 1.5), 0.2, 0.2, log_uniform(rng, 0.05, 0.5)))
        self._parts = np.array(parts)
        self._hardness = hardness or (log_uniform(rng, 1, 4) if size > 4 else 1.0)

    @property
    def is_wisp(self) -> bool:
        """Whether it is long and has no outline, like a small cloud."""
        return self.size > 11 and self._hardness < 1.3 and self._aspect < 0.6

    def extent(self, growth: float = 1.0) -> Array:
        """Width and height at half of the peak, in pixels."""
        axes = self._turn * (growth * self.size * np.array([1, self._aspect]))
        return np.sqrt((axes**2).sum(1) + (WIDTH_PER_SIGMA * self._blur) ** 2)

    def draw(
        self, image: Array, centre: Array, peak: float, smear: Array, growth: float = 1.0
    ) -> None:
        """Add the sprite, smeared along the vector `smear` that it covers in one exposure."""
        size = self.size * growth
        length = math.hypot(*smear)
        reach = 3 + min(4 * size, 12 + size) + length / 2
        left, top = (max(math.ceil(c - reach), 0) for c in centre)
        patch = image[top : max(int(centre[1] + reach), 0), left : max(int(centre[0] + reach), 0)]
        if patch.size == 0:
            return
        steps = min(math.ceil(length + 0.3), 12)
        path = centre + smear * ((np.arange(steps)[:, None] + 0.5) / steps - 0.5)
        x = (np.arange(left, left + patch.shape[1]) - path[:, 0, None, None]).astype(np.float32)
        y = (np.arange(top, top + patch.shape[0])[:, None] - path[:, 1, None, None]).astype("f4")
        cos, sin = self._turn[:, 0].tolist()
        along, across = cos * x + sin * y, cos * y - sin * x
        total = np.zeros_like(along)
        for part_x, part_y, long, short, brightness in self._parts.tolist():
            u = (along - size * part_x) / math.hypot(size * long, self._blur)
            v = (across - size * part_y) / math.hypot(size * short, self._blur)
            total += brightness * np.exp(-0.5 * np.minimum(u * u + v * v, 40))
        if self._hardness > 1:
            total = np.tanh(self._hardness * total * total)
        patch += peak * total.mean(0)
