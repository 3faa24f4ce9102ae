"""Images of the things that are mistaken for targets: masts, roofs, trees, clouds and waves."""

import functools
from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from irst_ros.arrays import Array
from irst_ros.simulation.randomness import log_uniform, rotation
from irst_ros.simulation.textures import fractal

SIDE = 320
VARIANTS = 48


class Prop(NamedTuple):
    shade: Array
    """About 1 on the body. It has values beyond the outline too, so that edges blend."""
    alpha: Array


@functools.cache
def prop(kind: str, variant: int) -> Prop:
    """Cached, because a prop takes longer to draw than a training sample."""
    rng = np.random.default_rng([list(KINDS).index(kind), variant])
    shade, alpha = KINDS[kind](rng)
    blur = rng.uniform(0.45, 1.1)
    return Prop(*(cv2.GaussianBlur(x.astype(np.float32), (0, 0), blur) for x in (shade, alpha)))


class _Canvas:
    def __init__(self) -> None:
        self._shade, self._alpha = np.full((SIDE, SIDE), 80, np.uint8), np.zeros((SIDE, SIDE), "u1")

    def line(self, start: Array, end: Array, width: float, shade: float = 1.0) -> None:
        a, b = np.rint([start, end]).astype(int).tolist()
        cv2.line(self._alpha, a, b, 255 * min(width, 1), max(round(width), 1), cv2.LINE_AA)
        cv2.line(self._shade, a, b, 80 * shade, round(width) + 1)

    def polygon(self, corners: Array, shade: float) -> None:
        points = [np.rint(corners).astype(np.int32)]
        cv2.fillPoly(self._alpha, points, 255, cv2.LINE_AA)
        cv2.fillPoly(self._shade, points, 80 * shade, cv2.LINE_AA)

    def box(self, x: float, y: float, width: float, height: float, shade: float) -> None:
        self.polygon(cv2.boxPoints(((x, y), (width, height), 0)), shade)

    def done(self, rng: np.random.Generator, grain: float) -> tuple[Array, Array]:
        texture = 1 + grain * fractal(rng, SIDE, rng.uniform(0, 0.8))
        return self._shade / 80 * texture, self._alpha / 255


def _mast(rng: np.random.Generator) -> tuple[Array, Array]:
    """Lattice towers and poles, with the lamps and antennas that look like drones."""
    canvas = _Canvas()
    for x in rng.uniform(60, SIDE - 60, rng.integers(1, 4)).tolist():
        top, width = rng.uniform(20, 200), log_uniform(rng, 0.8, 7)
        if rng.random() < 0.4:
            width, strut = log_uniform(rng, 8, 40), rng.uniform(0.6, 2.5)
            ys = np.arange(top, SIDE + 2 * width, width * rng.uniform(0.6, 1.3))
            reach = width / 2 + (ys - top) * rng.uniform(0, 0.06)
            for k in range(len(ys) - 1):
                for a, b, down in ((1, 1, 1), (-1, -1, 1), (1, -1, 1), (-1, 1, 1), (1, -1, 0)):
                    ends = np.array([(a * reach[k], ys[k]), (b * reach[k + down], ys[k + down])])
                    ends[:, 0] += x
                    canvas.line(ends[0], ends[1], strut * (1 + (a == b)), rng.uniform(0.7, 1.2))
        else:
            canvas.line(np.array([x, top]), np.array([x + rng.normal(0, 3), SIDE]), width)
        for y in top + rng.exponential(30, rng.integers(1, 5)) * (rng.random() < 0.7):
            arm = width / 2 + log_uniform(rng, 1, 22)
            left, right = x - arm * (rng.random() < 0.7), x + arm
            canvas.line(np.array([left, y]), np.array([right, y]), rng.uniform(0.5, 2.5))
            for at in (left, right, *rng.uniform(left, right, rng.integers(0, 3))):
                size = log_uniform(rng, 1, 10), log_uniform(rng, 1, 14)
                canvas.box(at, y, *size, log_uniform(rng, 0.7, 3))
        if rng.random() < 0.25:
            canvas.line(np.array([0, top + 30]), np.array([SIDE, top + rng.normal(30, 30)]), 0.6)
    return canvas.done(rng, 0.1)


def _buildings(rng: np.random.Generator) -> tuple[Array, Array]:
    canvas = _Canvas()
    for x in rng.uniform(50, SIDE - 50, rng.integers(1, 6)).tolist():
        width, top = min(log_uniform(rng, 25, 220), 2 * x, 2 * (SIDE - x)), rng.uniform(70, 260)
        wall = rng.uniform(0.5, 1.5)
        canvas.box(x, (top + SIDE) / 2, width, SIDE - top, wall)
        pitch = log_uniform(rng, 5, 30), log_uniform(rng, 6, 30)
        window, lit = np.multiply(pitch, rng.uniform(0.1, 0.7, 2)), log_uniform(rng, 0.04, 1)
        glass = rng.choice([0.4, 0.8, 1.3, 1.8])
        for across in np.arange(pitch[0], width - 3, pitch[0]) + x - width / 2:
            for down in np.arange(top + pitch[1], SIDE, pitch[1]):
                if rng.random() < lit:
                    canvas.box(
                        across, down, window[0], window[1], wall * glass * rng.uniform(0.8, 1.25)
                    )
        if rng.random() < 0.55:
            rise, hip = rng.uniform(5, 45), rng.uniform(0, 0.5) * width
            eaves = width / 2 + rng.uniform(0, 8)
            roof = [(-eaves, 0), (hip - eaves, -rise), (eaves - hip, -rise), (eaves, 0)]
            canvas.polygon(
                np.add(roof, (x, top)), rng.choice([0.1, 0.7, 2]) * rng.uniform(0.7, 1.3)
            )
            top, width = top - rise * rng.choice([0.5, 1]), width - 2 * hip
        for at in x + width * rng.uniform(-0.5, 0.5, rng.integers(0, 5)):  # chimneys and vents
            across, height = log_uniform(rng, 1, 18), log_uniform(rng, 2, 18)
            canvas.box(at, top - height / 2, across, height, log_uniform(rng, 0.5, 3))
    return canvas.done(rng, log_uniform(rng, 0.01, 0.15))


def _branches(rng: np.random.Generator) -> tuple[Array, Array]:
    canvas = _Canvas()
    growing = [
        (np.array([x, SIDE]), np.array([0, -rng.uniform(50, 90)]), log_uniform(rng, 2, 9))
        for x in rng.uniform(100, SIDE - 100, rng.integers(1, 4))
    ]
    leaves = rng.random() ** 3
    for start, step, width in growing:
        canvas.line(start, start + step, width, rng.uniform(0.8, 1.2))
        if width > 0.7 and len(growing) < 500:
            for _ in range(rng.integers(2, 4)):
                turned = rotation(rng.normal(0, 0.5)) @ step * rng.uniform(0.5, 0.8)
                growing.append((start + step, turned, width * rng.uniform(0.5, 0.75)))
        elif rng.random() < leaves:
            (x, y), (across, down) = start + step, rng.uniform(0.5, 4, 2)
            canvas.box(x, y, across, down, rng.uniform(0.8, 1.4))
    return canvas.done(rng, 0.1)


def _foliage(rng: np.random.Generator) -> tuple[Array, Array]:
    """Tree tops with ragged edges, loose leaves, and gaps that show the sky."""
    edge = fractal(rng, SIDE, rng.uniform(0.15, 0.8), rng.uniform(0.5, 1.3))
    alpha = np.clip((edge + rng.uniform(3, 10) * (_mound() - 0.5)) * log_uniform(rng, 2, 10), 0, 1)
    grain = log_uniform(rng, 0.03, 0.3) * fractal(rng, SIDE, rng.uniform(0, 0.6))
    return 1 + grain, alpha * (4 * _mound()).clip(0, 1)


def _clouds(rng: np.random.Generator) -> tuple[Array, Array]:
    """Lone puffs and wisps."""
    y, x = np.indices((SIDE, SIDE), np.float32)
    density = np.zeros_like(x)
    for middle_x, middle_y in rng.uniform(60, SIDE - 60, (rng.integers(3, 10), 2)):
        width = log_uniform(rng, 7, 36)
        height = max(width / log_uniform(rng, 1.6, 6), 1.5)
        density += np.exp(-(((x - middle_x) / width) ** 2) - ((y - middle_y) / height) ** 2)
    ragged = fractal(rng, SIDE, rng.uniform(-0.1, 0.4), rng.uniform(1, 3))
    density = density * np.exp(rng.uniform(0.25, 0.6) * ragged) - rng.uniform(0.03, 0.25)
    return 1 + 0.1 * ragged, np.tanh(density.clip(0) * log_uniform(rng, 0.8, 4))


def _waves(rng: np.random.Generator) -> tuple[Array, Array]:
    waves = fractal(rng, SIDE, rng.uniform(-0.5, 0.2), log_uniform(rng, 1.5, 7))
    waves += rng.uniform(0, 0.5) * waves.clip(0) ** 2  # glints
    return 1 + 0.25 * waves, np.indices((SIDE, SIDE))[0] > SIDE // 4


def _mound() -> Array:
    """1 at the middle of the lower edge, and 0 at the other edges."""
    y, x = np.indices((SIDE, SIDE)) / SIDE
    return (1 - np.hypot(2 * x - 1, 1 - y) ** 2).clip(0)


KINDS: dict[str, Callable[[np.random.Generator], tuple[Array, Array]]] = {
    "mast": _mast,
    "buildings": _buildings,
    "branches": _branches,
    "foliage": _foliage,
    "clouds": _clouds,
    "waves": _waves,
}
