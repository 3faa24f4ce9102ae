"""Small scripted flights, and ways to run them."""

import functools
from collections import Counter
from pathlib import Path

import cv2
import numpy as np

from irst_ros import Pipeline, Settings
from irst_ros.evaluation.scoring import distances, score_sequence
from irst_ros.io.labels import Label
from irst_ros.simulation.flight import Body
from irst_ros.simulation.scenario import Scenario, raw_frames
from irst_ros.simulation.scenes import make_scene
from irst_ros.simulation.sprites import Sprite

SIDE = 192
ONE_STAGE = str(Path(__file__).with_name("version-1") / "fast.safetensors")
CLEAR_SKY = 5
"""The seed of a sky with no clouds."""


@functools.cache
def scene(sky, seed):
    return make_scene(np.random.default_rng(seed), 384, sky)


def target(start, velocity=(0.8, 0.3), size=2.0, peak=60.0, **more):
    sprite = Sprite(np.random.default_rng(1), size, 0.6)
    brightness = peak if callable(peak) else lambda time: peak
    return Body(
        sprite, np.array(start, float), lambda t: np.multiply(velocity, t), brightness, **more
    )


def footage(*bodies, frames=50, sky=0.0, speed=0.5, seed=3, pan=None, size=(SIDE, SIDE)):
    """Mono16 images, and each one's labels."""
    flight = Scenario(*size, targets=0, seed=seed, camera_speed=speed).flight(scene(sky, seed))
    flight.bodies, flight.pan = list(bodies), pan or flight.pan
    images, truths = zip(*raw_frames(flight, frames), strict=True)
    labels = [[Label(x, y, track_id=str(k)) for k, (x, y, _, _) in t.items()] for t in truths]
    return list(images), labels


@functools.cache
def ordinary():
    return footage(target((50, 70)), target((140, 130), (-0.7, 0.2)), frames=60)


def standing(places, seed=0):
    """An 8-bit picture of warm figures, 18 px tall, on rough ground."""
    rng = np.random.default_rng(seed)
    ground = cv2.GaussianBlur(rng.normal(0, 120, (128, 160)), (0, 0), 3)
    figures = np.zeros((4 * 128, 4 * 160))
    for x, y in np.multiply(places, 4).astype(int).tolist():
        cv2.circle(figures, (x, y - 28), 8, 1, -1)
        cv2.ellipse(figures, (x, y - 4), (14, 19), 0, 0, 360, 0.8, -1)
        for side in (-1, 1):
            cv2.line(figures, (x + 5 * side, y + 8), (x + 8 * side, y + 34), 0.85, 8)
    figures = cv2.GaussianBlur(
        cv2.resize(figures, (160, 128), interpolation=cv2.INTER_AREA), (0, 0), 0.7
    )
    return (
        (90 + ground + 150 * figures + rng.normal(0, 1.5, ground.shape)).clip(0, 255).astype("u1")
    )


def pipeline(**settings):
    """Names are written with __ for the dot."""
    return Pipeline(Settings().updated({k.replace("__", "."): v for k, v in settings.items()}))


def run(images, stamps=None, **settings):
    runner = pipeline(**settings)
    stamps = np.arange(len(images)) / 30 if stamps is None else stamps
    return [runner.process(image, stamp) for image, stamp in zip(images, stamps, strict=True)]


def score(results, labels, start=10):
    return score_sequence(zip([r.detections for r in results[start:]], labels[start:], strict=True))


def identity_f1(results, labels, start=10):
    """F1 when each target may be hit by one track only."""
    together, total = Counter(), 0
    for result, truth in zip(results[start:], labels[start:], strict=True):
        total += len(result.detections) + len(truth)
        for d, t in np.argwhere(distances(result.detections, truth, 3) <= 1):
            together[result.detections[d].track_id, truth[t].track_id] += 1
    hits, taken = 0, set()
    for pair, count in together.most_common():
        if taken.isdisjoint(pair):
            hits, taken = hits + count, taken | set(pair)
    return 2 * hits / total


def ids(results):
    return {detection.track_id for result in results for detection in result.detections}


def positions(results):
    return [sorted((round(d.x, 2), round(d.y, 2)) for d in r.detections) for r in results]


def states(results, track_id):
    return [t.state for result in results for t in result.tracks if t.id == track_id]
