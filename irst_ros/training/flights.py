"""Random flights that span the cameras and scenes that the detector may meet."""

from collections.abc import Sequence

import cv2
import numpy as np

from irst_ros.arrays import Array
from irst_ros.imaging.conditioning import clutter_level
from irst_ros.imaging.geometry import centre_of, translation
from irst_ros.simulation.flight import Flight
from irst_ros.simulation.layers import Layer, prop_layers
from irst_ros.simulation.overlay import BurntIn
from irst_ros.simulation.props import KINDS, VARIANTS, prop
from irst_ros.simulation.randomness import RandomPath, log_uniform, rotation
from irst_ros.simulation.scenes import Scene, as_clouds
from irst_ros.simulation.sensor import Sensor
from irst_ros.simulation.snow import Snow
from irst_ros.simulation.sprites import Sprite
from irst_ros.training.bodies import add_bodies

PROP_SHARES = (0.2, 0.23, 0.1, 0.15, 0.2, 0.12)
CLOUDED_SHARE = 0.08


def random_flight(
    rng: np.random.Generator,
    scene: Scene,
    side: int,
    hot_spot_share: float = 0.0,
    cut_outs: Sequence[Array] = (),
) -> Flight:
    """A flight whose frame 0 is to be detected, with its history at negative times."""
    if scene.is_still and rng.random() < CLOUDED_SHARE:
        scene = as_clouds(rng, scene)
    untouched = not scene.is_still and rng.random() < 0.45
    picture = int(rng.integers(len(scene.pictures)))
    still_camera = untouched or rng.random() < 0.25
    speed = 0.0 if still_camera else log_uniform(rng, 0.03, 12 if scene.is_still else 2)
    shake = speed * log_uniform(rng, 0.05, 0.6)
    # Jerky motion leaves some frames sharp and others smeared.
    jerks = log_uniform(rng, 2, 12) if scene.is_still and rng.random() < 0.15 else 0.0
    noise = log_uniform(rng, 0.2, 4) if scene.is_still else log_uniform(rng, 0.2, 2)
    defects = log_uniform(rng, 1e-4, 1e-3) if rng.random() < 0.2 else 0.0
    is_video = rng.random() < 0.7 and not scene.is_raw  # 8 bits would clip its targets
    flight = Flight(
        scene,
        (side, side),
        _random_view(rng, scene, picture, side, untouched, rng.random() < hot_spot_share),
        pan=RandomPath(
            rng, (speed, 30 + 25 * speed), (shake, 0.1 + 2 * shake), (jerks, 0.1 + 3 * jerks)
        ),
        roll_and_zoom=RandomPath(rng, (min(speed, 1) * log_uniform(rng, 1e-5, 4e-3), 0.15)),
        sensor=None if untouched else Sensor(rng, noise, defects, is_video),
        exposure=rng.uniform(0.4, 1) if jerks else rng.random() ** 2,
        contrast=1.0 if untouched else log_uniform(rng, 0.35, 3 if rng.random() < 0.15 else 1.3),
        first_picture=picture,
        pictures_per_frame=int(rng.choice([-2, -1, 1, 1, 2])),
    )
    if flight.sensor is not None:
        if not scene.objects or rng.random() < 0.4:
            _add_layers(rng, flight)
        if rng.random() < 0.11:
            flight.sensor.burnt_in = BurntIn(rng, flight.shape)
        for _ in range(rng.integers(1, 3) * (rng.random() < 0.12)):
            speck, peak = Sprite(rng, log_uniform(rng, 1, 6), 0.6), -noise * log_uniform(rng, 4, 30)
            flight.sensor.dust.append((speck, pixel := rng.uniform(0, side, 2), peak))
            if rng.random() < 0.4:  # a bad cluster has bright pixels beside its dark ones
                flight.sensor.dust.append((speck, pixel + rng.normal(0, 1.3, 2), -0.7 * peak))
        if rng.random() < 0.05:
            density, peak = log_uniform(rng, 2.5e-4, 3e-3), noise * log_uniform(rng, 6, 50)
            fall = rng.normal(0, rng.choice([0.1, 3]), 2).clip(-6, 6)
            flight.snow = Snow(int(rng.integers(2**62)), density, peak, rng.uniform(0.5, 1.3), fall)
    add_bodies(rng, flight, 2.0 if untouched else noise + (0.4 if scene.is_still else 1), cut_outs)
    return flight


def frame_level(rng: np.random.Generator, flight: Flight, crop: Array) -> float:
    """A random clutter level for a high-passed crop, as if its frame had more sky or ground."""
    own = clutter_level(crop)
    whole = max(flight.scene.clutter * flight.contrast, own / 8)
    return float(own * (whole / own) ** rng.random() * log_uniform(rng, 0.45, 1.8))


def _add_layers(rng: np.random.Generator, flight: Flight) -> None:
    scene, side = flight.scene, flight.shape[0]
    count = rng.choice([0, 0, 1, 1, 2] if scene.is_still else [0, 0, 0, 1])
    background = float(np.median(flight.render(0)[::8, ::8])) if count else 0.0
    for _ in range(count):
        speed = log_uniform(rng, 0.01, 3) * (rng.random() < 0.45)
        parallax = RandomPath(rng, (speed, 10 + 100 * speed))
        if scene.is_still and rng.random() < (0.6 if scene.objects else 0.1):
            flight.layers.append(_nearer_ground(rng, flight, parallax))
            continue
        kind, at = str(rng.choice(list(KINDS), p=PROP_SHARES)), rng.uniform(0.1, 0.9, 2) * side
        zoom = log_uniform(rng, 0.6, 1.6) * (side / 128) ** 0.6
        flight.layers += prop_layers(rng, kind, at, background, parallax, zoom)


def _nearer_ground(rng: np.random.Generator, flight: Flight, parallax: RandomPath) -> Layer:
    """Another part of the same still, with a ragged outline, that slides and grows."""
    picture = flight.scene.pictures[0]
    outline = prop("foliage", int(rng.integers(VARIANTS))).alpha
    alpha = cv2.resize(outline, picture.shape[::-1])
    placed = translation(*rng.uniform((0.3, 0.3), (0.7, 0.6)) * picture.shape[::-1])
    centre, growth = centre_of(flight.shape), rng.normal(0, 2e-3)

    def view(time: float) -> Array:
        scale = np.diag([*np.exp([growth * time] * 2), 1])
        return placed @ scale @ translation(*-centre - parallax(time))

    offset = 110 * (1 - flight.contrast) + rng.normal(0, 15)
    return Layer(picture, alpha, view, flight.contrast, offset)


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
        angle = rng.uniform(0, 2 * np.pi) if rng.random() < 0.3 else rng.normal(0, 0.1)
        is_native = scene.objects and rng.random() < 0.4
        scale = log_uniform(rng, *((0.8, 1.3) if is_native else (0.6, 2.6)))
        linear = linear @ rotation(0 if is_native else angle) * scale
    elif not untouched:
        linear = linear * log_uniform(rng, 0.45, 2) * (128 / side) ** 0.7
    reach = _reach(linear, side, shape)
    # Empty sky is easy, so most crops of footage are taken where there is texture.
    tries = rng.uniform(0, 2 * centre_of(shape), (1 if scene.is_still else rng.integers(1, 5), 2))
    centre = max(tries, key=lambda at: _texture(scene.pictures[picture], at))
    aims = scene.targets[picture][:, :2] if rng.random() < 0.45 else np.empty((0, 2))
    if at_hot_spot:
        aims = scene.hot_spots
    if len(aims):
        centre = aims[rng.integers(len(aims))] + rng.uniform(-0.8, 0.8, 2) * reach
    view = view_around(centre, linear, side, shape)
    # Whole pixels leave real noise and real targets as the camera recorded them.
    return np.round(view) if untouched else view


def view_around(centre: Array, linear: Array, side: int, shape: tuple[int, ...]) -> Array:
    """The homography from a crop to an image, moved from `centre` as needed to stay inside it."""
    view, reach = np.eye(3), _reach(linear, side, shape)
    view[:2, :2] = linear
    view = view @ translation(*-centre_of((side, side)))
    view[:2, 2] += centre.clip(reach, 2 * centre_of(shape) - reach)
    return view


def _reach(linear: Array, side: int, shape: tuple[int, ...]) -> Array:
    return np.minimum(np.abs(linear).sum(1) * (side - 1) / 2, centre_of(shape))


def _texture(picture: Array, centre: Array) -> float:
    patch = cv2.getRectSubPix(picture, (48, 48), tuple(centre))
    return cv2.norm(patch[2:], patch[:-2], cv2.NORM_L1)
