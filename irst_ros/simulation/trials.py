"""Simulated flights of difficult kinds, for validation and measurement."""

import functools
import itertools
import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from irst_ros.arrays import Array
from irst_ros.imaging.geometry import centre_of
from irst_ros.io.frame import Frame
from irst_ros.io.labels import Label, Labels
from irst_ros.simulation.flight import Body, Flight
from irst_ros.simulation.layers import Path, prop_layers
from irst_ros.simulation.overlay import BurntIn
from irst_ros.simulation.randomness import RandomPath, log_uniform, rotation
from irst_ros.simulation.scenario import BLUR, NOISE, Scenario, raw_frames
from irst_ros.simulation.scenes import Scene, make_scene
from irst_ros.simulation.sensor import Sensor
from irst_ros.simulation.silhouettes import Silhouette, draw_shape
from irst_ros.simulation.snow import Snow
from irst_ros.simulation.sprites import Sprite

POINT_PIXELS = 7.0
"""A smaller target gets a point label, which is scored more strictly than a box."""
SMALL = 320, 256
Random = np.random.Generator


class Trial(NamedTuple):
    flight: Flight
    seconds: float = 4.0
    rate: float = 30.0
    is_black_hot: bool = False

    def frames(self, labels: Labels) -> Iterator[Frame]:
        """Adds each frame's labels as it goes."""
        rendered = raw_frames(self.flight, round(self.seconds * self.rate), self.rate)
        for number, (image, truth) in enumerate(rendered):
            labels[number] = [
                Label(x, y, w, h, str(k)) if max(w, h) > POINT_PIXELS else Label(x, y, 0, 0, str(k))
                for k, (x, y, w, h) in truth.items()
            ]
            yield Frame(number, number / self.rate, ~image if self.is_black_hot else image)


def trial(kind: str, seed: int, ground: Scene | None = None) -> Trial:
    """Kinds that look at the ground fly over that still, if one is given."""
    return KINDS[kind](np.random.default_rng([seed, 1]), seed, ground)


def _flight(
    seed: int, scene: Scene | float, size: tuple[int, int] = SMALL, speed: float = 1.0
) -> Flight:
    """Over a still, or over a synthetic landscape with that share of sky."""
    if not isinstance(scene, Scene):
        scene = make_scene(np.random.default_rng(seed), round(1.4 * max(size)), scene)
    return Scenario(*size, targets=0, seed=seed, camera_speed=speed).flight(scene)


def _straight(rng: Random, speed: float) -> Path:
    velocity = rotation(rng.uniform(0, 2 * np.pi)) @ (speed, 0)
    return lambda time: velocity * time


def _add_point(rng: Random, flight: Flight, path: Path, peak: float = 50.0) -> None:
    start = centre_of(flight.shape) * rng.uniform(0.7, 1.3, 2) - path(60)
    flight.bodies.append(Body(Sprite(rng, 2.0, BLUR), start, path, lambda time: peak))


def _add_props(rng: Random, flight: Flight, kinds: list[str], parallax: float) -> None:
    background = float(np.median(flight.render(0)))
    for kind in kinds:
        at, depth = rng.uniform(0.1, 0.9, 2) * flight.shape[::-1], parallax * rng.uniform(0.2, 1)
        path = functools.partial(_nearer, flight.pan, depth)
        flight.layers += prop_layers(rng, kind, at, background, path, 1.0)


def _nearer(pan: Path, depth: float, time: float) -> Array:
    return -depth * pan(time)


def _formation(rng: Random, seed: int, ground: Scene | None) -> Trial:
    flight = _flight(seed, ground or (0.0, 0.6, 1.2)[seed % 3], (640, 512))
    path, sprite = _straight(rng, 0.8), Sprite(rng, 2.5, BLUR)
    for place in itertools.product(np.arange(10) - 4.5, repeat=2):
        start = centre_of(flight.shape) + 36 * np.array(place) + rng.normal(0, 3, 2) - path(40)
        flight.bodies.append(Body(sprite, start, path, lambda time: 60.0))
    return Trial(flight, 3.0)


def _snow(rng: Random, seed: int, ground: Scene | None) -> Trial:
    flight = _flight(seed, ground or 0.5)
    flight.snow = Snow(seed, log_uniform(rng, 1e-4, 8e-4), 35, 0.8, rng.normal(0, seed % 2 * 2, 2))
    _add_point(rng, flight, _straight(rng, 0.8))
    return Trial(flight)


def _slow(rate: float, rng: Random, seed: int, ground: Scene | None) -> Trial:
    flight = _flight(seed, ground or 0.0)
    _add_point(rng, flight, _straight(rng, 0.1))
    return Trial(flight, 5.0, rate)


def _parallax(rng: Random, seed: int, ground: Scene | None) -> Trial:
    flight = _flight(seed, ground or 0.3, speed=1.5)
    _add_props(rng, flight, ["buildings", "foliage", "mast", "branches"], 1.2)
    _add_point(rng, flight, _straight(rng, 1.0), 70)
    return Trial(flight)


def _pan_tilt(rng: Random, seed: int, ground: Scene | None) -> Trial:
    """A camera with on-screen text follows a drone in jerks, past masts or in clear sky."""
    flight, size = _flight(seed, (0.7, 1.2)[seed % 2], (480, 384), 0.0), log_uniform(rng, 10, 40)
    path, period = RandomPath(rng, (1.2, 150), (0.3, 8)), rng.uniform(25, 50)

    def pan(time: float) -> Array:
        jerks, since = divmod(time, period)
        share = min(since / 2, 1)
        return share * path(jerks * period) + (1 - share) * path(max(jerks - 1, 0) * period)

    flight.pan, flight.sensor = pan, Sensor(rng, NOISE / 2, 0.0, video=True)
    _add_props(rng, flight, ["mast", "buildings", "clouds"] * (seed % 4 < 3), 0.0)
    flight.sensor.burnt_in = BurntIn(rng, flight.shape, lines=5)
    drone, peak = Silhouette(rng, size, 0.9, draw_shape(rng, "multirotor")), rng.uniform(30, 90)
    body = Body(drone, centre_of(flight.shape), path, lambda time: peak)
    body.growth = lambda time: math.exp(time / 250)
    flight.bodies.append(body)
    return Trial(flight, 6.0, 25.0)


def _near(rng: Random, seed: int, ground: Scene | None) -> Trial:
    """A large drone hovers in the sky, and then drifts past buildings."""
    flight, drift = _flight(seed, 1.2, (480, 384), 0.3), _straight(rng, 0.7)
    _add_props(rng, flight, ["buildings", "mast"] * (seed % 2), 0.0)
    drone = Silhouette(rng, rng.uniform(50, 120), 1.2, draw_shape(rng, "multirotor"))
    start, peak = centre_of(flight.shape) * (1, 0.7), rng.uniform(40, 120)
    flight.bodies.append(Body(drone, start, lambda time: drift(max(time - 50, 0)), lambda _: peak))
    return Trial(flight, 5.0, 15.0)


def _swarm(rng: Random, seed: int, ground: Scene | None) -> Trial:
    flight, shape = _flight(seed, 1.2, speed=0.2), draw_shape(rng, "multirotor")
    for _ in range(12):
        drone = Silhouette(rng, rng.uniform(10, 20), 0.7, shape)
        start = rng.uniform(0.1, 0.9, 2) * SMALL
        path = RandomPath(rng, (log_uniform(rng, 0.02, 0.8), 60))
        flight.bodies.append(Body(drone, start, path, lambda time: 80.0))
    return Trial(flight, 5.0, 25.0)


def _stopping(rng: Random, seed: int, ground: Scene | None) -> Trial:
    flight, walk = _flight(seed, ground or 0.0, speed=0.4), _straight(rng, 0.6)
    _add_point(rng, flight, lambda time: walk(min(time, 70)), 60)
    if seed % 2:
        flight.bodies[0].sprite = Silhouette(rng, 14, BLUR, draw_shape(rng, "walker"))
    return Trial(flight, 8.0, 15.0)


def _vanishing(rng: Random, seed: int, ground: Scene | None) -> Trial:
    """A target disappears permanently, among similar clutter."""
    flight, path = _flight(seed, ground or 0.3, speed=0.3), _straight(rng, 0.5)
    _add_props(rng, flight, ["buildings"] * 3 * (ground is None), 0.0)
    _add_point(rng, flight, lambda time: path(time) + 1e4 * (time > 80), 60)
    return Trial(flight, 8.0, 15.0)


def _hovering(rng: Random, seed: int, ground: Scene | None) -> Trial:
    flight = _flight(seed, 1.2, speed=seed % 2)
    for start, size in (((90, 80), 1), ((230, 90), 4), ((160, 180), log_uniform(rng, 8, 30))):
        sprite, peak = Sprite(rng, size, BLUR), log_uniform(rng, 25, 90)
        flight.bodies.append(Body(sprite, np.array(start), _straight(rng, 0), lambda _, p=peak: p))  # type: ignore[misc]
    return Trial(flight, 3.0)


def _black_hot(rng: Random, seed: int, ground: Scene | None) -> Trial:
    return Trial(Scenario(*SMALL, 2, seed, contrast=35).flight(ground), is_black_hot=True)


def _faint(rng: Random, seed: int, ground: Scene | None) -> Trial:
    return Trial(Scenario(256, 256, 1, seed, contrast=14).flight(ground), 5.0)


def _ground(rng: Random, seed: int, ground: Scene | None) -> Trial:
    """Nothing moves, but much is warm."""
    return Trial(_flight(seed, ground or 0.0, speed=seed % 3), 1.5)


def _empty(rng: Random, seed: int, ground: Scene | None) -> Trial:
    flight = _flight(seed, ground or 0.6, speed=seed % 2)
    _add_props(rng, flight, ["clouds", "waves", "branches", "mast"] * (ground is None), 0.0)
    return Trial(flight)


KINDS: dict[str, Callable[[Random, int, Scene | None], Trial]] = {
    "formation": _formation,
    "snow": _snow,
    **{f"slow-{rate}": functools.partial(_slow, rate) for rate in (9, 30, 100)},
    "parallax": _parallax,
    "pan-tilt": _pan_tilt,
    "near": _near,
    "swarm": _swarm,
    "stopping": _stopping,
    "vanishing": _vanishing,
    "hovering": _hovering,
    "black-hot": _black_hot,
    "faint": _faint,
    "ground": _ground,
    "empty": _empty,
}
