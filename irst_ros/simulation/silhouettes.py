"""Targets wide enough to have a shape: drawn ones, and ones cut out of real footage."""

import math

import cv2
import numpy as np

from irst_ros.arrays import Array
from irst_ros.imaging.blobs import border_of
from irst_ros.imaging.geometry import centre_of, translation, warp
from irst_ros.simulation.randomness import log_uniform, rotation
from irst_ros.simulation.textures import fractal, streak

SIDE = 128


class Silhouette:
    """Hides what is behind it, as a resolved body does."""

    def __init__(self, rng: np.random.Generator, size: float, blur: float, shade: Array) -> None:
        """`shade` is the body's intensity from 0 to 1, and 0 around it."""
        self.size = size
        left, top, width, height = cv2.boundingRect((shade > 0.12 * shade.max()).astype(np.uint8))
        scale = size / max(width, height)
        shade = shade[max(top - 2, 0) : top + height + 2, max(left - 2, 0) : left + width + 2]
        both = np.dstack([shade, (7 * shade).clip(0, 1)])[:, :: rng.choice([-1, 1])]
        shape = [max(round(side * scale), 1) for side in shade.shape[::-1]]
        both = cv2.resize(
            both, shape, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
        )
        both = cv2.copyMakeBorder(both.clip(0), 4, 4, 4, 4, cv2.BORDER_CONSTANT)
        self._shade, self._alpha = cv2.split(cv2.GaussianBlur(both, (0, 0), blur))
        self._shade /= self._shade.max()
        self._turn = rotation(rng.normal(0, 0.15 if rng.random() < 0.85 else 1))
        self._extent = np.hypot(np.abs(self._turn) @ (width, height) * scale, 2 * blur)

    def enhance(self, rng: np.random.Generator) -> None:
        """Imitates a camera's contrast enhancement: texture, a saturated top and a dark halo."""
        noise = np.asarray(rng.standard_normal(self._shade.shape, np.float32))
        grain = cv2.GaussianBlur(noise, (0, 0), log_uniform(rng, 0.6, 1 + self.size / 20))
        shade = self._shade * np.exp(rng.uniform(0, 0.5) * grain / grain.std())
        shade = np.tanh(log_uniform(rng, 0.7, 6) * shade)
        shade += rng.uniform(0, 1.5) * (
            shade - cv2.GaussianBlur(shade, (9, 9), rng.uniform(0.9, 2))
        )
        ceiling = rng.uniform(0.7, 1) * shade.max()
        self._shade = (shade / ceiling).clip(-0.2, 1).astype(np.float32)

    def extent(self, growth: float = 1.0) -> Array:
        return growth * self._extent

    def draw(
        self, image: Array, centre: Array, peak: float, smear: Array, growth: float = 1.0
    ) -> None:
        reach = 0.75 * self.size * growth + 4 + np.abs(smear).max() / 2
        left, top = (max(math.ceil(c - reach), 0) for c in centre)
        patch = image[top : max(int(centre[1] + reach), 0), left : max(int(centre[0] + reach), 0)]
        if patch.size == 0:
            return
        linear = np.eye(3)
        linear[:2, :2] = self._turn.T / growth
        to_body = translation(*centre_of(self._shade.shape)) @ linear
        to_body = to_body @ translation(left - centre[0], top - centre[1])
        shade, alpha = (warp(x, to_body, patch.shape) for x in (self._shade, self._alpha))
        if np.abs(smear).max() > 1:
            shade, alpha = (cv2.filter2D(x, -1, streak(smear)) for x in (shade, alpha))
        patch += alpha * (cv2.mean(patch)[0] - patch) + peak * shade


def cut_out(picture: Array, box: Array, clearance: float = 5.0) -> Array | None:
    """A real target's intensity from 0 to 1, if it is whole and on a plain background."""
    x, y, width, height = box
    size = round(1.6 * width) + 6, round(1.6 * height) + 6
    if not (size[0] / 2 < x < picture.shape[1] - size[0] / 2 and y > size[1] / 2):
        return None
    patch = cv2.getRectSubPix(picture, size, (round(x), round(y)), patchType=cv2.CV_32F)
    rim = border_of(patch)
    contrast = patch.max() - rim.max()
    return (
        (patch - rim.max()).clip(0) / contrast if contrast > clearance * np.ptp(rim) + 10 else None
    )


def draw_shape(rng: np.random.Generator, kind: str) -> Array:
    canvas = np.zeros((SIDE, SIDE), np.uint8)
    strokes = sorted(SHAPES[kind](rng), key=lambda stroke: stroke[5])
    hottest = min(strokes[-1][5], rng.uniform(1, 2.5))
    for x0, y0, x1, y1, width, shade in strokes:
        start, end = (
            np.rint(SIDE * (0.5 + 0.4 * np.array([(x0, y0), (x1, y1)]))).astype(int).tolist()
        )
        cv2.line(canvas, start, end, 255 * shade / hottest, max(round(0.4 * SIDE * width), 1))
    return canvas / np.float32(canvas.max())


def draw_cloud(rng: np.random.Generator) -> Array:
    """A single small cloud, which is horizontal and fades at its ends."""
    y, x = np.indices((SIDE // 2,) * 2, np.float32) / (SIDE / 4) - 1
    density, flatness = np.zeros_like(x), log_uniform(rng, 1.6, 4)
    for middle in rng.normal(0, (0.22, 0.12 / flatness), (rng.integers(2, 6), 2)).clip(-0.4, 0.4):
        width = log_uniform(rng, 0.1, 0.35)
        distance = (x - middle[0]) ** 2 + ((y - middle[1]) * flatness) ** 2
        density += log_uniform(rng, 0.15, 1) * np.exp(-distance / width**2)
    density *= np.exp(rng.uniform(0.15, 0.5) * fractal(rng, SIDE // 2, rng.uniform(0.2, 0.8), 1.5))
    return (density / density.max()).astype(np.float32)


def draw_fixture(rng: np.random.Generator) -> Array:
    """A window, a dormer, a sign or a vent: straight edges, and a filled face."""
    canvas = np.zeros((SIDE, SIDE), np.uint8)
    half, top, lean = log_uniform(rng, 0.2, 1.4), rng.choice([0, 0, 0.5, 1, 1]), rng.normal(0, 0.2)
    corners = np.array([(-half, 1), (half, 1), (lean + top * half, -1), (lean - top * half, -1)])
    points = np.rint(SIDE * (0.5 + 0.3 * corners)).astype(np.int32)
    cv2.fillConvexPoly(canvas, points, 255)
    if rng.random() < 0.4:
        cv2.fillConvexPoly(canvas, np.vstack([points[1:3], points.mean(0)]).astype("i4"), 140)
    return canvas / np.float32(255)


Strokes = list[tuple[float, ...]]
"""Two ends, a width and a shade, where the shape spans -1 to 1."""


def _multirotor(rng: np.random.Generator) -> Strokes:
    length, depth = rng.uniform(0, 0.35), rng.uniform(0.2, 0.55)
    strokes: Strokes = [(-length, 0, length, rng.normal(0, 0.05), depth, rng.uniform(0.5, 1))]
    arms, tilt, rise = rng.choice([4, 4, 4, 6]), rng.random() ** 1.5, rng.uniform(0, 0.3)
    frame, motor, rotor = rng.uniform(0.25, 1), rng.uniform(0.4, 1.3), rng.uniform(-0.2, 0.45)
    width, has_hot_motors = log_uniform(rng, 0.05, 0.36), rng.random() < 0.5
    disc, twist = 0.04 + 0.5 * tilt * rng.random(), rng.normal(0, 0.15)
    for angle in rng.uniform(0, 7) + 2 * np.pi * np.arange(arms) / arms:
        x, y = 0.85 * np.cos(angle), 0.85 * tilt * np.sin(angle + twist) - rise
        strokes += [(0, 0, x, y, width, frame), (x, y, x, y - 0.08, width + 0.08, motor)]
        strokes += [(x - 0.3, y - 0.12, x + 0.3, y - 0.12, disc, rotor)] * (rotor > 0.05)
        strokes += [(x, y - 0.05, x, y - 0.05, 0.07, 3.0)] * (has_hot_motors and rng.random() < 0.8)
    if tilt < 0.6 and rng.random() < 0.75:
        spread, drop = rng.uniform(0.25, 0.5), rng.uniform(0.4, 0.8)
        strokes += [(0.2 * side, 0, spread * side, drop, width / 2, frame) for side in (-1, 1)]
        for side in (-1, 1)[: 2 * (rng.random() < 0.6)]:  # skids, as loops
            near, far = spread * side, (spread + rng.uniform(-0.2, 0.2)) * side
            strokes += [
                (near, drop, far, 0.85 * drop, 0.05, frame),
                (far, 0.85 * drop, 0.3 * side, 0, 0.05, frame),
            ]
        strokes += [(0, 0.2, 0, 0.45, 0.25, rng.uniform(0.5, 1.2))] * (rng.random() < 0.7)
    return strokes


def _bird(rng: np.random.Generator) -> Strokes:
    strokes: Strokes = [(-0.15, 0, 0.15, rng.normal(0, 0.1), rng.uniform(0.2, 0.4), 1)]
    wing, lift = rng.uniform(0.3, 0.8), rng.normal(-0.15, 0.35)
    for side in (-1, 1):
        x, y = side * rng.uniform(0.2, 0.55), lift + rng.normal(0, 0.1)
        strokes += [(0, 0, x, y, 0.18, wing), (x, y, 1.9 * x, y + rng.normal(0.1, 0.2), 0.1, wing)]
    return strokes


def _aircraft(rng: np.random.Generator) -> Strokes:
    hull, sweep, span = rng.uniform(0.35, 1), rng.uniform(-0.6, 0.1), rng.uniform(0.05, 0.9)
    strokes: Strokes = [(-0.9, 0, 0.9, 0, rng.uniform(0.1, 0.25), hull)]
    strokes += [
        (-0.8, 0, -0.95, -0.3, 0.1, hull),
        (-0.1, 0, 0.6, 0.05, rng.uniform(0.1, 0.5), hull),
    ]
    for side in (-1, 1):
        strokes += [(0.1, 0, sweep, side * span, 0.12, 0.7 * hull)]
        strokes += [(0.1, side * span / 3, 0, side * span / 3, 0.15, rng.uniform(0.5, 1.5))]
    return strokes


def _walker(rng: np.random.Generator) -> Strokes:
    """A warm head and legs, often with a cold coat between them."""
    coat, legs, stride = log_uniform(rng, 0.22, 1), rng.uniform(0.5, 1), rng.uniform(0.05, 0.4)
    strokes: Strokes = [(0, -0.85, 0, -0.8, 0.26, 1), (0, -0.45, 0, -0.05, 0.42, coat)]
    for side in (-1, 1):
        strokes += [(0.08 * side, 0.15, stride * side, 0.95, 0.17, legs)]
        strokes += [(0.2 * side, -0.55, (0.2 + stride / 2) * side, 0.05, 0.11, coat)]
    return strokes


def _vehicle(rng: np.random.Generator) -> Strokes:
    body: Strokes = [(-0.6, 0, 0.6, 0, rng.uniform(0.5, 0.8), rng.uniform(0.3, 1))]
    return body + [(x, 0.3, x, 0.3, 0.3, rng.uniform(0.5, 1)) for x in (-0.55, 0.55)]


SHAPES = {
    "multirotor": _multirotor,
    "bird": _bird,
    "aircraft": _aircraft,
    "walker": _walker,
    "vehicle": _vehicle,
}
