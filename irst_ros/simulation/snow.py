"""Snow, rain and insects near the lens: specks that show for one frame each."""

from dataclasses import dataclass

import cv2
import numpy as np

from irst_ros.arrays import Array
from irst_ros.simulation.textures import streak


@dataclass(frozen=True)
class Snow:
    seed: int
    density: float
    """Specks per pixel."""
    peak: float
    blur: float
    fall: Array
    """How far a speck moves during the exposure."""

    def draw(self, image: Array, time: float) -> None:
        rng = np.random.default_rng([self.seed, round(8 * time) % 2**32])
        points = np.zeros_like(image)
        count = rng.poisson(self.density * image.size)
        points.flat[rng.integers(image.size, size=count)] = rng.lognormal(0, 0.5, count)
        profile = cv2.getGaussianKernel(9, self.blur, cv2.CV_32F)
        spot = cv2.filter2D(profile @ profile.T, -1, streak(self.fall))
        image += cv2.filter2D(points, -1, self.peak * spot / spot.max())
