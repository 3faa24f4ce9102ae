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
    coat = rng.uniform(-0.05, 0.15) if rng.random() < 0.45 else rng.uniform(0.15, 0.8)
    legs, build = log_uniform(rng, max(coat, 0.12), 1), rng.uniform(0.1, 0.26)
    hem, stoop = rng.uniform(0.5, 0.72), rng.normal(0, 0.045)
    stride = rng.uniform(0.01, 0.16) * (rng.random() < 0.6)  # or it stands, seen from the side
    strokes = []  # x and y of both ends, a width, and a shade; y is 0 at the top and 1 at the feet
    for side in (-1, 1):
        knee, foot = side * (0.02 + stride * rng.random() / 2), side * (0.02 + stride)
        thigh, shin = rng.uniform(0.07, 0.17), rng.uniform(0.05, 0.14)
        strokes += [(0.03 * side, 0.55, knee, 0.75, thigh, legs)]
        strokes += [(knee, 0.75, foot, 0.95, shin, legs * rng.uniform(0.3, 1.2))]
    strokes += [(stoop / 2, 0.17 + build / 2, 0, hem - build / 2, build, coat)]
    strokes += [(-0.05, hem - 0.05, 0.05, hem - 0.05, 0.13, 0.0)] * (rng.random() < 0.4)  # pockets
    for side in (-1, 1):
        hand = side * rng.uniform(0.05, 0.21), rng.uniform(0.3, 0.55)
        strokes += [(side * build / 2, 0.24, *hand, 0.06, coat * rng.random())]
        strokes += [(*hand, 0.7 * hand[0], hand[1], 0.045, 1.0)] * (rng.random() < 0.35)
    head = rng.uniform(0.07, 0.17)
    strokes += [
        (
            1.5 * stoop,
            0.03 + head / 2,
            stoop / 2,
            rng.uniform(0.1, 0.19),
            head,
            log_uniform(rng, 0.8, 1.8),
        )
    ]
    canvas = np.zeros((CANVAS, CANVAS // 2, 2), np.float32)
    for x0, y0, x1, y1, width, shade in strokes:
        start, end = (
            np.rint(CANVAS * np.array([(x0 + 0.25, y0), (x1 + 0.25, y1)])).astype(int).tolist()
        )
        cv2.line(canvas, start, end, (shade, 1), max(round(CANVAS * width), 1))
    size = canvas.shape[1::-1]
    canvas[..., 0] *= np.exp(cv2.resize(rng.normal(0, rng.uniform(0.2, 0.6), (20, 10)), size))
    # Distort the figure, or a network would learn to recognise its clean outline.
    y, x = np.indices(canvas.shape[:2]) + cv2.resize(
        rng.normal(0, 2.5, (14, 7, 2)), size
    ).transpose(2, 0, 1)
    x = CANVAS / 4 + (x - CANVAS / 4) * rng.uniform(0.95, 1.6)
    bent = cv2.remap(canvas, x.astype(np.float32), y.astype(np.float32), cv2.INTER_LINEAR)
    small = cv2.resize(bent, (height // 2, height), interpolation=cv2.INTER_AREA)
    blur = rng.uniform(0.5, 0.9 + height / 80)
    small = cv2.GaussianBlur(np.pad(small, ((3, 3), (3, 3), (0, 0))), (0, 0), blur)
    return small[..., 0], small[..., 1] * rng.uniform(0.5, 1)
