"""Adds random targets to a flight, and distractors that look like targets."""

import math
from collections.abc import Callable, Sequence

import cv2
import numpy as np

from irst_ros.arrays import Array
from irst_ros.imaging.geometry import transform
from irst_ros.simulation.flight import Body, Flight
from irst_ros.simulation.randomness import RandomPath, log_uniform
from irst_ros.simulation.silhouettes import Silhouette, draw_cloud, draw_fixture, draw_shape
from irst_ros.simulation.sprites import Sprite

AIRBORNE_SHAPES = ("multirotor", "multirotor", "multirotor", "bird", "aircraft")
SHAPED_PIXELS = 7.0
RECOGNISABLE_PIXELS = 40.0
"""From this size an aircraft is known by its shape, even when it hovers in front of terrain."""
ENHANCED_SHARE = 0.55
"""Without enhanced shapes, the network learns to detect only objects that look synthetic."""


class _Background:
    """What frame 0 shows before any body is drawn."""

    def __init__(self, flight: Flight, noise: float) -> None:
        self._flight, self._noise = flight, noise
        snow, flight.snow = flight.snow, None
        self.image = flight.render(0).astype(np.float32)
        flight.snow = snow
        fine = np.abs(self.image - cv2.blur(self.image, (7, 7)))
        self._near, self._wide = cv2.blur(fine, (13, 13)), cv2.blur(fine, (49, 49))
        corners = np.abs(np.diff(np.diff(self.image[:96, :96], axis=0), axis=1))
        self._grain = float(corners.mean()) / 2
        solid = (
            layer.cover(0, np.eye(3), flight.shape) for layer in flight.layers if layer.is_solid
        )
        self._solid = cv2.blur(sum(solid, np.zeros_like(fine)), (7, 7)) > 0.03

    def floor(self, x: int, y: int) -> float:
        """The level of noise and clutter at this pixel."""
        noise = max(self._noise, 0.7 * self._grain)
        return math.hypot(noise, 0.4 * self._near[y, x], self._flight.scene.clutter / 15)

    def is_sky(self, x: int, y: int) -> bool:
        if self._solid[y, x]:
            return False
        if (sky := self._flight.scene.sky) is None:
            return bool(self._near[y, x] < 1.4 * self._grain + 0.6)
        place = transform(self._flight.view, np.array([[x, y]]))[0].astype(int)
        column, row = place.clip(0, np.array(sky.shape[::-1]) - 1)
        return bool(sky[row, column])

    def is_ground(self, x: int, y: int) -> bool:
        """Whether this pixel is clearly ground. In real footage, texture may also be cloud."""
        is_bare = self._wide[y, x] < 1.2 * self._grain + 0.3
        return self._flight.scene.sky is not None and not (is_bare or self.is_sky(x, y))

    def busiest(self, places: Array) -> Array:
        x, y = places.astype(int).T
        return places[self._near[y, x].argmax()]


def add_bodies(
    rng: np.random.Generator, flight: Flight, noise: float, cut_outs: Sequence[Array]
) -> None:
    side, background = flight.shape[0], _Background(flight, noise)
    blur = rng.uniform(0.4, 0.62) if rng.random() < 0.6 else rng.uniform(0.6, 1.2)
    taken = flight.targets(0)
    targets = rng.choice([0, 1, 2, 3, 4] if flight.scene.is_still else [0, 0, 1, 2, 3])
    group = (
        rng.integers(3, 11)
        if rng.random() < (0.35 if background.is_sky(side // 2, side // 2) else 0.04)
        else 0
    )
    leader: Body | None = None
    for index in range(group or targets + rng.choice([0, 0, 2, 4])):
        start = rng.uniform(0, side - 1, 2)
        size = _random_size(rng, side) if leader is None else leader.sprite.size
        if group and leader is None and rng.random() < 0.6:  # a swarm, near enough to have shapes
            size = log_uniform(rng, SHAPED_PIXELS, side / 5)
        if leader is not None and len(taken) and rng.random() < 0.5:  # almost touching
            start = (taken[-1, :2] + rng.normal(0, 0.7 * size + 4, 2)).clip(0, side - 1)
        elif size > RECOGNISABLE_PIXELS and not group and rng.random() < 0.3:  # across a skyline
            start = background.busiest(rng.uniform(0.1 * side, 0.9 * side, (6, 2)))
        x, y = start.astype(int)
        apart, clear = (0.25, 3) if group else (0.4, 6)
        if (np.abs(taken[:, :2] - start) < apart * (taken[:, 2:] + size) + clear).all(1).any():
            continue
        floor, on_sky = background.floor(x, y), background.is_sky(x, y)
        if leader is not None:
            peak = max(abs(leader.peak(0)), 6 * floor) * np.sign(leader.peak(0))
            flicker = _flicker(rng, peak * rng.uniform(0.7, 1.2))
            body = Body(leader.sprite, start, leader.path, flicker)
            body.is_airborne = leader.is_airborne if on_sky else None
        elif group or index < targets:
            body = _target(rng, flight, size, blur, start, background, cut_outs)
            leader = body if group else None
        elif rng.random() < 0.015 and not on_sky:
            body = _fire(rng, start, blur)
        elif on_sky and rng.random() < 0.3:
            body = _cloud(rng, start, blur, floor)
        elif rng.random() < 0.12 or (background.is_ground(x, y) and not flight.layers):
            # A hot spot at rest is a hovering target against the sky, and clutter on the ground.
            sprite: Sprite | Silhouette = Sprite(rng, min(size, 30) / 2, blur)
            if not background.is_ground(x, y) or rng.random() < 0.15:
                sprite = Silhouette(rng, log_uniform(rng, 12, 36), blur, draw_fixture(rng))
                if rng.random() < ENHANCED_SHARE / 2:
                    sprite.enhance(rng)
            flicker = _flicker(rng, min(floor * log_uniform(rng, 3, 60), 200))
            body = Body(sprite, start, RandomPath(rng, (0, 1)), flicker, False)
        else:
            continue
        size = size if body.is_target else body.sprite.size
        room = 255 - background.image[y, x] if body.peak(0) > 0 else background.image[y, x]
        if (
            room > (6 if size < 25 else 2) * floor or not body.is_target
        ):  # otherwise it would be lost to clipping
            flight.bodies.append(body)
            taken = np.vstack([taken, (*start, size, size)])


def _random_size(rng: np.random.Generator, side: int) -> float:
    if rng.random() < (0.52 if side < 200 else 0.2):
        return log_uniform(rng, 0.4, 3.5)
    return log_uniform(rng, *((3.5, 0.3 * side) if side < 200 else (16, 135)))


def _fire(rng: np.random.Generator, start: Array, blur: float) -> Body:
    """Not a target, but far hotter than the scene, with a flickering edge."""
    sprite = Sprite(rng, rng.uniform(35, 70), blur, hardness=log_uniform(rng, 2, 40))
    peak, still = log_uniform(rng, 200, 8000), RandomPath(rng, (0, 1))
    return Body(sprite, start, still, _flicker(rng, peak), False, _flicker(rng, 1.0))


def _cloud(rng: np.random.Generator, start: Array, blur: float, floor: float) -> Body:
    sprite = Silhouette(rng, log_uniform(rng, 22, 80), blur, draw_cloud(rng))
    peak = min(floor * log_uniform(rng, 4, 200), 300)
    drift = RandomPath(rng, (log_uniform(rng, 0.002, 0.15), 80))
    return Body(sprite, start, drift, lambda time: peak, False)


def _target(
    rng: np.random.Generator,
    flight: Flight,
    size: float,
    blur: float,
    start: Array,
    background: _Background,
    cut_outs: Sequence[Array],
) -> Body:
    sprite: Sprite | Silhouette
    place = start.astype(int)
    floor, on_sky = background.floor(*place), background.is_sky(*place)
    is_airborne = on_sky or (
        False if size < SHAPED_PIXELS and background.is_ground(*place) else None
    )
    if size < SHAPED_PIXELS or (size < 45 and rng.random() < 2.5 / size**0.7):
        sprite = Sprite(rng, size, blur)
        is_airborne = None if sprite.is_wisp else is_airborne
    elif not on_sky and rng.random() < 0.3:
        shape = draw_shape(rng, str(rng.choice(["walker", "vehicle"])))
        sprite = Silhouette(rng, size, blur, shape)
    else:
        shade = (
            cut_outs[int(rng.integers(len(cut_outs)))] if cut_outs and rng.random() < 0.5 else None
        )
        if shade is None or size > 1.2 * max(shade.shape):
            shade = draw_shape(rng, rng.choice(AIRBORNE_SHAPES))[:: rng.choice([1, 1, 1, -1])]
            is_airborne = size > RECOGNISABLE_PIXELS or is_airborne
        sprite = Silhouette(rng, size, blur * rng.uniform(0.7, 1 + size / 40), shade)
    if isinstance(sprite, Silhouette) and rng.random() < ENHANCED_SHARE:
        sprite.enhance(rng)
    hovers = is_airborne and rng.random() < 0.35
    speed = log_uniform(rng, 0.002, 0.03) if hovers else log_uniform(rng, 0.04, 5)
    speed *= max(size / 4, 1) ** 0.5
    # A wide body is seen at a lower contrast.
    weakest = (1.8 if hovers else 1) * (7 if isinstance(sprite, Silhouette) else 5)
    weakest *= min(20 / size, 1)
    peak = min(
        floor
        * log_uniform(rng, weakest, int(rng.choice([20 if size < SHAPED_PIXELS else 50, 150]))),
        500,
    )
    if rng.random() < (0.03 if on_sky and size < SHAPED_PIXELS else 0.1) and not hovers:
        peak = -min(peak, 90)
    wander = RandomPath(rng, (speed, 20 + 60 * speed), (0.2 * speed, 0.2 + 3 * speed))
    body = Body(sprite, start, wander, _flicker(rng, peak), is_airborne=is_airborne)
    if size > SHAPED_PIXELS:
        rate = rng.normal(0, 0.003)
        body.growth = lambda time: math.exp(0.5 * math.tanh(2 * rate * time))
    if rng.random() < 0.3 and np.abs(flight.pan(-20)).max() > 3:
        # A gimbal holds this one nearly still on the sensor.
        is_exact = body.peak(0) > 0 and rng.random() < 0.5
        reach = (0.02, 0.02) if is_exact else (log_uniform(rng, 0.4, 3), 3)
        jitter = RandomPath(rng, (0.3, reach[0]), (0.05, reach[1]))
        body.path = lambda t: transform(flight.to_ground(t), start[None] + jitter(t))[0] - start
    return body


def _flicker(rng: np.random.Generator, peak: float) -> Callable[[float], float]:
    depth, rate, phase = 0.35 * rng.random() ** 2, log_uniform(rng, 0.02, 2), rng.uniform(0, 6.3)
    return lambda time: peak * (1 + depth * math.sin(rate * time + phase))
