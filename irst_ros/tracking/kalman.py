"""A constant-velocity Kalman filter in pixels, which allows for the camera's motion."""

from dataclasses import dataclass

import numpy as np

from irst_ros.arrays import Array
from irst_ros.tracking import constants as c

Rows = list[list[float]]


@dataclass
class MotionFilter:
    """Velocity is relative to the background. Both axes share one covariance, held as scalars."""

    x: float
    y: float
    position_variance: float
    vx: float = 0.0
    vy: float = 0.0
    cross_variance: float = 0.0
    velocity_variance: float = c.START_SPEED**2

    def predict(self, dt: float, size: float, to_current: Rows, camera_variance: float) -> None:
        """Predicts `dt` seconds ahead, in the pixels of the next frame."""
        start_x, start_y = carry(to_current, self.x, self.y)
        self.x, self.y = carry(to_current, self.x + self.vx * dt, self.y + self.vy * dt)
        self.vx, self.vy = (self.x - start_x) / dt, (self.y - start_y) / dt
        density = c.ACCELERATION**2 + (c.ACCELERATION_SIZES * size) ** 2
        density += c.TURN_RATE**2 * (self.vx**2 + self.vy**2)
        self.position_variance += camera_variance + dt * (
            2 * self.cross_variance + dt * (self.velocity_variance + density * dt / 3)
        )
        self.cross_variance += dt * (self.velocity_variance + density * dt / 2)
        self.velocity_variance += density * dt

    def correct(self, x: float, y: float, variance: float, chance: float = 1.0) -> None:
        """`chance` is the probability that the measurement is the target and not clutter."""
        dx, dy = x - self.x, y - self.y
        # Inflate only the position variance, so that a jump does not corrupt the velocity.
        surprise = (dx**2 + dy**2) / c.MANOEUVRE_DEVIATIONS**2
        self.position_variance = max(self.position_variance, surprise - variance)
        total = self.position_variance + variance
        position_gain = chance * self.position_variance / total
        velocity_gain = chance * self.cross_variance / total
        self.x, self.y = self.x + position_gain * dx, self.y + position_gain * dy
        self.vx, self.vy = self.vx + velocity_gain * dx, self.vy + velocity_gain * dy
        self.velocity_variance -= velocity_gain * self.cross_variance
        self.cross_variance *= 1 - position_gain
        self.position_variance *= 1 - position_gain

    def covariance(self) -> Array:
        """4×4, of x, y, vx and vy."""
        p, k, v = self.position_variance, self.cross_variance, self.velocity_variance
        return np.array([[p, 0, k, 0], [0, p, 0, k], [k, 0, v, 0], [0, k, 0, v]])


def log_density(squared_distance: Array, variance: Array | float) -> Array:
    """A measurement's log density per square pixel. Student's t allows for birds and jolts."""
    return -np.log(2 * np.pi * variance) - 3.5 * np.log1p(squared_distance / (5 * variance))


def carry(homography: Rows, x: float, y: float) -> tuple[float, float]:
    (a, b, t), (d, e, f), (g, h, i) = homography
    depth = (g * x + h * y + i) or 1e-9
    return (a * x + b * y + t) / depth, (d * x + e * y + f) / depth
