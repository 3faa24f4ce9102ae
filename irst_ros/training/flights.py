"""Random flights that span the cameras, scenes and targets that the detector may meet."""

import math
from collections.abc import Callable

import cv2
import numpy as np

from irst_ros.arrays import Array
from irst_ros.imaging.conditioning import clutter_level
from irst_ros.imaging.geometry import centre_of, transform, translation
from irst_ros.simulation.flight import Body, Flight
from irst_ros.simulation.randomness import Wander, log_uniform, rotation
from irst_ros.simulation.scenes import Scene
from irst_ros.simulation.sensor import Sensor
from irst_ros.simulation.sprites import Sprite


def random_flight(
    rng: np.random.Generator, scene: Scene, side: int, hot_spot_share: float = 0.0
) -> Flight:
    """A flight whose frame 0 is to be detected, with its history at negative times."""
    untouched = not scene.is_still and rng.random() < 0.5
    picture = int(rng.integers(len(scene.pictures)))
    still_camera = untouched or rng.random() < 0.2
    speed = 0.0 if still_camera else log_uniform(rng, 0.03, 12 if scene.is_still else 2)
    shake = speed * log_uniform(rng, 0.05, 0.6)
    # Stop and go leaves some frames sharp and others smeared.
    jerks = log_uniform(rng, 2, 12) if scene.is_still and rng.random() < 0.15 else 0.0
    noise = log_uniform(rng, 0.4, 4) if scene.is_still else log_uniform(rng, 0.3, 2)
    defects = log_uniform(rng, 1.5e-4, 1.5e-3) if rng.random() < 0.3 else 0.0
    flight = Flight(
        scene,
        (side, side),
        _random_view(rng, scene, picture, side, untouched, rng.random() < hot_spot_share),
        pan=Wander(
            rng, (speed, 30 + 25 * speed), (shake, 0.1 + 2 * shake), (jerks, 0.1 + 3 * jerks)
        ),
        roll_and_zoom=Wander(rng, (min(speed, 1) * log_uniform(rng, 1e-5, 2e-3), 0.1)),
        sensor=None if untouched else Sensor(rng, noise, defects, video=rng.random() < 0.7),
        exposure=rng.uniform(0.4, 1) if jerks else rng.random() ** 2,
        contrast=1.0 if untouched else log_uniform(rng, 0.35, 3 if rng.random() < 0.2 else 1.3),
        first_picture=picture,
        pictures_per_frame=int(rng.choice([-2, -1, 1, 1, 2])),
    )
    _add_bodies(rng, flight, 2.5 if untouched else noise + 0.4 * (1 if scene.is_still else 3))
    return flight


def frame_level(rng: np.random.Generator, flight: Flight, crop: Array) -> float:
    """A clutter level for a high-passed crop, as of a whole frame with more sky or more ground."""
    own = clutter_level(crop)
    whole = max(flight.scene.clutter * flight.contrast, own / 6)
    return float(own * (whole / own) ** rng.random() * log_uniform(rng, 0.6, 1.6))


def _random_view(
    rng: np.random.Generator,
    scene: Scene,
    picture: int,
    side: int,
    untouched: bool,
    at_hot_spot: bool,
) -> Array:
    shape = scene.pictures[0].shape
    linear = np.diag([rng.choice([-1.0, 1.0]), 1.0])
    if scene.is_still:
        angle = rng.uniform(0, 2 * np.pi) if rng.random() < 0.5 else rng.normal(0, 0.1)
        linear = linear @ rotation(angle) * log_uniform(rng, 0.8, 2.8)
    elif not untouched:
        linear = linear * log_uniform(rng, 0.65, 2.4)
    reach = np.minimum(np.abs(linear).sum(1) * (side - 1) / 2, centre_of(shape))
    # Empty sky teaches little, so footage is mostly cropped where it is busy.
    tries = rng.uniform(0, 2 * centre_of(shape), (1 if scene.is_still else rng.integers(1, 5), 2))
    centre = max(tries, key=lambda at: _busyness(scene.pictures[picture], at))
    aims = scene.targets[picture][:, :2] if rng.random() < 0.5 else np.empty((0, 2))
    if at_hot_spot and scene.is_still:
        aims = scene.hot_spots
    if len(aims):
        centre = aims[rng.integers(len(aims))] + rng.uniform(-0.9, 0.9, 2) * reach
    view = np.eye(3)
    view[:2, :2] = linear
    view = view @ translation(*-centre_of((side, side)))
    view[:2, 2] += centre.clip(reach, 2 * centre_of(shape) - reach)
    # Whole pixels leave real noise and real targets as the camera recorded them.
    return np.round(view) if untouched else view


def _busyness(picture: Array, centre: Array) -> float:
    patch = cv2.getRectSubPix(picture, (48, 48), tuple(centre))
    return cv2.norm(patch[2:], patch[:-2], cv2.NORM_L1)


def _add_bodies(rng: np.random.Generator, flight: Flight, noise: float) -> None:
    side = flight.shape[0]
    backdrop = flight.render(0).astype(np.float32)
    fine = np.abs(backdrop - cv2.blur(backdrop, (7, 7)))
    near, wide = cv2.blur(fine, (13, 13)), cv2.blur(fine, (49, 49))
    grain = float(np.abs(np.diff(np.diff(backdrop, axis=0), axis=1)).mean()) / 2
    blur = rng.uniform(0.4, 0.62) if rng.random() < 0.6 else rng.uniform(0.6, 1.1)
    taken = flight.targets(0)
    targets = rng.choice([0, 1, 2, 3] if flight.scene.is_still else [0, 0, 1, 2])
    for index in range(targets + rng.choice([0, 0, 2, 5])):
        start = rng.uniform(0, side - 1, 2)
        x, y = start.astype(int)
        size = log_uniform(rng, 0.4, 3.5) if rng.random() < 0.7 else 3.5 + 31 * rng.random() ** 1.7
        if (np.abs(taken[:, :2] - start) < taken[:, 2:] / 2 + size / 2 + 6).all(1).any():
            continue
        # A hot spot at rest is a hovering target against the sky, and clutter on the ground.
        is_bare = wide[y, x] < 1.2 * grain + 0.3
        on_sky = _is_sky(flight, start, is_smooth=near[y, x] < 1.4 * grain + 0.6)
        floor = math.hypot(max(noise, 0.7 * grain), 0.4 * near[y, x], flight.scene.clutter / 15)
        if index < targets:
            body = _target(rng, flight, Sprite(rng, size, blur), start, floor, on_sky)
        elif rng.random() < 0.1:  # a cold mover, which uncovers what looks like a hot one
            body = _target(rng, flight, Sprite(rng, size, blur), start, -floor, False)
            body.is_target = False
        elif rng.random() < 0.025 and not on_sky:
            body = _fire(rng, start, blur)
        elif not (is_bare or on_sky) and flight.scene.is_still:
            peak = min(floor * log_uniform(rng, 3, 40), 200)
            flicker = _flicker(rng, peak)
            body = Body(Sprite(rng, size / 2, blur), start, Wander(rng, (0, 1)), flicker, False)
        else:
            continue
        if body.is_target and backdrop[y, x] > 255 - 6 * floor:
            continue  # it would be clipped away
        flight.bodies.append(body)
        taken = np.vstack([taken, (*start, size, size)])


def _is_sky(flight: Flight, pixel: Array, is_smooth: bool) -> bool:
    if (sky := flight.scene.sky) is None:
        return is_smooth
    x, y = transform(flight.view, pixel[None])[0].astype(int).clip(0, np.array(sky.shape[::-1]) - 1)
    return bool(sky[y, x])


def _fire(rng: np.random.Generator, start: Array, blur: float) -> Body:
    """Too large to be a target, far hotter than the scene, and restless at its edge."""
    sprite = Sprite(rng, rng.uniform(35, 70), blur, hardness=log_uniform(rng, 2, 40))
    peak, still = log_uniform(rng, 200, 8000), Wander(rng, (0, 1))
    return Body(sprite, start, still, _flicker(rng, peak), False, _flicker(rng, 1.0))


def _target(
    rng: np.random.Generator,
    flight: Flight,
    sprite: Sprite,
    start: Array,
    floor: float,
    on_sky: bool,
) -> Body:
    hovers = rng.random() < (0.4 if on_sky else 0.01)
    speed = log_uniform(rng, 0.002, 0.03) if hovers else log_uniform(rng, 0.04, 4)
    speed *= max(sprite.size / 4, 1) ** 0.5
    weakest = 10 if hovers else 5.5 if sprite.size < 2 else 4
    peak = float(np.clip(floor * log_uniform(rng, weakest, rng.choice([25, 120])), -80, 500))
    wander = Wander(rng, (speed, 20 + 60 * speed), (0.2 * speed, 0.2 + 3 * speed))
    body = Body(sprite, start, wander, _flicker(rng, peak))
    if rng.random() < 0.15 and np.abs(flight.pan(-20)).max() > 3:
        # A gimbal holds this one nearly still on the sensor.
        jitter = Wander(rng, (0.3, log_uniform(rng, 0.4, 3)), (0.05, 3))
        body.path = lambda t: (
            transform(flight.to_ground(int(t)), start[None] + jitter(t))[0] - start
        )
    return body


def _flicker(rng: np.random.Generator, peak: float) -> Callable[[float], float]:
    depth, rate, phase = 0.35 * rng.random() ** 2, log_uniform(rng, 0.02, 2), rng.uniform(0, 6.3)
    return lambda time: peak * (1 + depth * math.sin(rate * time + phase))
