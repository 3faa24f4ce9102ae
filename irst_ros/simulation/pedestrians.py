"""People as a camera near the ground sees them. Labelled stills from the air have none."""

import cv2
import numpy as np

from irst_ros.arrays import Array
from irst_ros.simulation.randomness import log_uniform

CANVAS = 128
"""The height at which a figure is drawn. Its canvas is half as wide."""


def draw_pedestrian(rng: np.random.Generator, height: int) -> tuple[Array, Array]:
    """Its intensity above the background, up to about 1, and its opacity.

    In a coat, the head and the legs are two warm patches with nothing between them.
    """
    coat = rng.uniform(-0.05, 0.15) if rng.random() < 0.55 else rng.uniform(0.15, 0.7)
    legs, build = log_uniform(rng, max(coat, 0.12), 0.9), rng.uniform(0.11, 0.24)
    hem, stride, stoop = rng.uniform(0.52, 0.72), rng.uniform(0.01, 0.15), rng.normal(0, 0.025)
    strokes = []  # x and y of both ends, a width, and a shade; y is 0 at the top and 1 at the feet
    for side in (-1, 1):
        knee, foot = side * (0.03 + stride * rng.random() / 2), side * (0.02 + stride)
        strokes += [(0.03 * side, 0.52, knee, 0.75, rng.uniform(0.07, 0.11), legs)]
        strokes += [(knee, 0.75, foot, 0.96, rng.uniform(0.05, 0.08), legs * rng.uniform(0.3, 1.1))]
    strokes += [(stoop / 2, 0.15 + build / 2, 0, hem - build / 2, build, coat)]
    for side in (-1, 1):
        hand = side * rng.uniform(0.05, 0.19), rng.uniform(0.33, 0.55)
        strokes += [(side * build / 2, 0.22, *hand, 0.06, coat)]
        strokes += [(*hand, *hand, 0.04, 0.8)] * (rng.random() < 0.35)
    strokes += [(stoop, 0.065, stoop * rng.uniform(0, 1.5), 0.1, rng.uniform(0.07, 0.14), 1.0)]
    canvas = np.zeros((CANVAS, CANVAS // 2, 2), np.float32)
    for x0, y0, x1, y1, width, shade in strokes:
        start, end = (
            np.rint(CANVAS * np.array([(x0 + 0.25, y0), (x1 + 0.25, y1)])).astype(int).tolist()
        )
        cv2.line(canvas, start, end, (shade, 1), max(round(CANVAS * width), 1))
    size = canvas.shape[1::-1]
    canvas[..., 0] *= np.exp(cv2.resize(rng.normal(0, rng.uniform(0.2, 0.6), (20, 10)), size))
    # Bent and narrowed, or a network would know it by its clean outline.
    y, x = np.indices(canvas.shape[:2]) + cv2.resize(
        rng.normal(0, 2.5, (14, 7, 2)), size
    ).transpose(2, 0, 1)
    x = CANVAS / 4 + (x - CANVAS / 4) * rng.uniform(0.95, 1.6)
    bent = cv2.remap(canvas, x.astype(np.float32), y.astype(np.float32), cv2.INTER_LINEAR)
    small = cv2.resize(bent, (height // 2, height), interpolation=cv2.INTER_AREA)
    blur = rng.uniform(0.5, 0.9 + height / 80)
    small = cv2.GaussianBlur(np.pad(small, ((3, 3), (3, 3), (0, 0))), (0, 0), blur)
    return small[..., 0], small[..., 1] * rng.uniform(0.5, 1)
