"""Training samples for a class network: one view of a scene, with more objects pasted in."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from torch import Tensor, nn

from irst_ros.arrays import Array
from irst_ros.detection.class_planes import STRIDE, class_planes
from irst_ros.imaging.blobs import border_of
from irst_ros.imaging.conditioning import clutter_level, compress, high_pass, shrunk
from irst_ros.imaging.geometry import centre_of, transform_boxes, warp
from irst_ros.simulation.overlay import BurntIn
from irst_ros.simulation.pedestrians import draw_pedestrian
from irst_ros.simulation.randomness import log_uniform, rotation
from irst_ros.simulation.scenes import NO_TARGETS, Scene
from irst_ros.simulation.sensor import Sensor
from irst_ros.simulation.textures import NOISE_SIDE, noise_window, streak
from irst_ros.training import losses
from irst_ros.training.flights import view_around
from irst_ros.training.labels import IGNORED, IGNORED_CLASSES, PERSON, TARGET, label_maps

RIM = 2
"""A cut-out extends this many pixels beyond its box."""
PASTED_SHARE, BESIDE_SHARE = 0.3, 0.75
"""The fraction of samples that get cut-outs, and of cut-outs placed next to another object."""
SENSOR_SHARE, FIXTURE_SHARE, SATURATED_SHARE = 0.3, 0.2, 0.3
PEDESTRIAN_SHARE, PEDESTRIAN_PIXELS = 0.22, (18, 90)
MIN_PIXELS = 4.5
BACKGROUND_WEIGHT = 1.5
"""Crops are far denser in objects than whole frames are."""
BOX_WEIGHT = 0.5


@dataclass
class ClassSamples:
    name: str

    def __call__(
        self, rng: np.random.Generator, scene: Scene, side: int, cut_outs: Sequence[Array] = ()
    ) -> tuple[Array, Array]:
        """The network's planes, and their label maps."""
        index = int(rng.integers(len(scene.pictures)))
        picture, view = scene.pictures[index], _random_view(rng, scene, side)
        image = warp(picture, view, (side, side), borderMode=cv2.BORDER_REFLECT).astype("f4")
        # A target with no class may belong to this class, so it is ignored.
        unsure = [scene.targets[index], scene.ignored.get(index, NO_TARGETS)]
        unsure += [scene.objects.get(k, NO_TARGETS) for k in IGNORED_CLASSES if k != self.name]
        from_scene = np.linalg.inv(view)
        boxes = transform_boxes(from_scene, scene.objects.get(self.name, NO_TARGETS))
        ignored = transform_boxes(from_scene, np.vstack(unsure))
        zoom = 1 / np.hypot(*view[:2, 0])
        if rng.random() < FIXTURE_SHARE:
            _add_fixtures(rng, image, boxes, zoom)
        if cut_outs and rng.random() < PASTED_SHARE:
            boxes = _with_pasted(rng, image, boxes, cut_outs, zoom)
        if self.name == PERSON and rng.random() < PEDESTRIAN_SHARE:
            boxes = _with_pedestrians(rng, image, boxes)
        is_tiny = boxes[:, 2:].max(1) < MIN_PIXELS
        boxes, ignored = boxes[~is_tiny], np.vstack([ignored, boxes[is_tiny]])
        objects = [
            np.column_stack([rows, np.tile((1, kind), (len(rows), 1))])
            for rows, kind in ((boxes, TARGET), (ignored, IGNORED))
        ]
        labels = label_maps(np.vstack(objects), side, STRIDE)[:5]
        planes = _through_a_camera(rng, image, float(np.median(picture[::16, ::16])), scene.clutter)
        return planes.astype(np.float16), labels.astype(np.float16)


def class_loss(network: nn.Module, planes: Tensor, labels: Tensor) -> Tensor:
    prediction, labels = network(planes.float()).float(), labels.float()
    heat = labels[:, :1]
    # A large object covers many cells, which must not outweigh the few of a small one.
    share = 2 / (1 + labels[:, 3:5].exp() / 32).prod(1, keepdim=True)
    found = losses.focal_loss(prediction[:, :1], heat, BACKGROUND_WEIGHT, share)
    near = share * heat**2 * (heat > 0.3)
    return found + BOX_WEIGHT * losses.box_loss(prediction[:, 1:], labels[:, 1:], near)


def cut_outs_of(still: Scene, name: str) -> Iterator[Array]:
    """Each isolated object on a smooth background, with that background subtracted."""
    picture, everything = still.pictures[0], np.vstack([NO_TARGETS, *still.objects.values()])
    for box in still.objects.get(name, NO_TARGETS):
        size = np.rint(box[2:]).astype(int) + 2 * RIM
        corner = np.rint(box[:2] - (size - 1) / 2).astype(int)
        touched = (np.abs(everything[:, :2] - box[:2]) < (everything[:, 2:] + size) / 2).all(1)
        if touched.sum() > 1 or (corner < 0).any() or (corner + size > picture.shape[::-1]).any():
            continue
        (left, top), (right, bottom) = corner, corner + size
        patch = picture[top:bottom, left:right].astype(np.float32)
        rim = border_of(patch)
        patch -= np.median(rim)
        if np.abs(patch).max() > 2.5 * np.ptp(rim):
            yield patch


def _random_view(rng: np.random.Generator, scene: Scene, side: int) -> Array:
    """The homography from the sample's pixels to the scene's."""
    scale = log_uniform(rng, *((0.8, 1.35) if rng.random() < 0.75 else (0.5, 2.6)))
    angle = rng.uniform(0, 2 * np.pi) if rng.random() < 0.2 else rng.normal(0, 0.1)
    stretch = np.diag([rng.choice([-1, 1]), 1] * np.exp(rng.normal(0, 0.08, 2)))
    linear, shape = scale * rotation(angle) @ stretch, scene.pictures[0].shape
    centre, aims = rng.uniform(0, 2 * centre_of(shape)), scene.focus[:, :2]
    if len(aims):
        centre = aims[rng.integers(len(aims))] + linear @ rng.uniform(-0.45, 0.45, 2) * side
    # Stay inside the image, because an object in the mirrored border would have no label.
    return view_around(centre, linear, side, shape)


def _with_pasted(
    rng: np.random.Generator, image: Array, boxes: Array, cut_outs: Sequence[Array], zoom: float
) -> Array:
    """Pastes in more objects, because real ones come from few scenes and seldom stand close."""
    side, gain = len(image), log_uniform(rng, 0.4, 1.3)
    for _ in range(rng.integers(1, 5)):
        patch = cut_outs[int(rng.integers(len(cut_outs)))][:, :: rng.choice([-1, 1])]
        scale = zoom * log_uniform(rng, 0.7, 1.15)
        patch = cv2.resize(patch, None, fx=scale, fy=scale)
        shape = np.array(patch.shape[::-1])
        size, centre = np.maximum(shape - 2 * RIM * scale, 1), rng.uniform(0, side, 2)
        shown = boxes[((boxes[:, :2] > 0) & (boxes[:, :2] < side)).all(1)]
        if len(shown) and rng.random() < BESIDE_SHARE:
            other = shown[rng.integers(len(shown))]
            way = rotation(rng.normal(rng.choice([0, np.pi]), 0.8))[0]
            centre = other[:2] + way * (other[2:] + size) / 2 * rng.uniform(0.6, 1.1)
        corner = np.rint(centre - (shape - 1) / 2).astype(int)
        centre = corner + (shape - 1) / 2
        is_over = (np.abs(boxes[:, :2] - centre) < (boxes[:, 2:] + size) / 4).all(1).any()
        if is_over or (corner < 0).any() or (corner + shape > side).any():
            continue
        (left, top), (right, bottom) = corner, corner + shape
        under = image[top:bottom, left:right]
        opacity = (3 * np.abs(patch) / np.abs(patch).max() - 0.3).clip(0, 1)
        body = (np.percentile(under, 35) + gain * patch).clip(None, max(under.max(), 255))
        # Otherwise it is invisible.
        if np.abs(opacity * (body - under)).max() > 4 * under.std() ** 0.7 + 6:
            under += opacity * (body - under)
            boxes = np.vstack([boxes, (*centre, *size)])
    return boxes


def _with_pedestrians(rng: np.random.Generator, image: Array, boxes: Array) -> Array:
    side, shortest, tallest = len(image), *PEDESTRIAN_PIXELS
    usual, centre = log_uniform(rng, shortest, tallest), side * rng.uniform(0.25, 0.75, 2)
    for _ in range(rng.integers(1, 4)):
        height = round(usual * rng.uniform(0.9, 1.1))
        shade, opacity = draw_pedestrian(rng, height)
        shape, size = np.array(shade.shape[::-1]), height * np.array([0.35, 1.05])
        centre += rng.choice([-1, 1]) * height * log_uniform(rng, 0.22, 1), rng.normal(0, 2)
        corner = np.rint(centre - (shape - 1) / 2).astype(int).clip(0, side - shape)
        centre = corner + (shape - 1) / 2
        is_over = (np.abs(boxes[:, :2] - centre) < (boxes[:, 2:] + size) * (0.3, 0.5)).all(1).any()
        if is_over or (shape > side).any():
            continue
        (left, top), (right, bottom) = corner, corner + shape
        under = image[top:bottom, left:right]
        peak = min((under.std() + 3) * log_uniform(rng, 7, 90), 350)
        under += opacity * (np.median(under) - under) + peak * shade
        boxes = np.vstack([boxes, (*centre, *size)])
    return boxes


def _add_fixtures(rng: np.random.Generator, image: Array, boxes: Array, zoom: float) -> None:
    """Adds lamps, vents and posts: a single spot, or a row of similar regular shapes."""
    side, count = len(image), rng.choice([1, 1, 2, 3, 4, 6])
    size = zoom * (log_uniform(rng, 1.5, 4) if count == 1 else log_uniform(rng, 3, 14))
    shape = size * np.array([1, log_uniform(rng, 1, 1.5)]), rng.uniform(0, 180)
    step = rotation(rng.uniform(0, 2 * np.pi))[0] * size * log_uniform(rng, 1.15, 3)
    places = rng.uniform(0, side, 2) + np.outer(np.arange(count), step)
    places += np.outer(np.arange(count) ** 2, rng.normal(0, 0.05 * size, 2))
    is_free = (np.abs(places[:, None] - boxes[:, :2]) > boxes[:, 2:] / 2 + size).any(2).all(1)
    mask, is_round = np.zeros((2 * side, 2 * side), np.uint8), rng.random() < 0.6
    for place in places[is_free]:
        box = tuple(2 * place), tuple(2 * shape[0] * rng.uniform(0.9, 1.1, 2)), shape[1]
        if is_round:
            cv2.ellipse(mask, box, 255, -1)
        else:
            cv2.fillConvexPoly(mask, cv2.boxPoints(box).astype(np.int32), 255)
    cover = cv2.GaussianBlur(shrunk(mask, 2) / np.float32(255), (0, 0), rng.uniform(0.5, 1.2))
    ceiling = max(image.max(), 255)
    image += cover * rng.choice([1, 1, 1, -0.6]) * log_uniform(rng, 30, 300)
    image.clip(0, ceiling, out=image)


def _through_a_camera(
    rng: np.random.Generator, image: Array, median: float, clutter: float
) -> Array:
    """Applies a random tone curve, blur and noise. `median` and `clutter` are the whole scene's."""
    before = clutter_level(high_pass(image))
    gamma, contrast = np.exp(rng.normal(0, 0.35)), log_uniform(rng, 0.5, 1.3)
    ceiling = np.inf
    if rng.random() < SATURATED_SHARE:  # a warm object then loses its inner detail
        floor = max(float(np.median(image[::8, ::8])), median) + 25
        ceiling = rng.uniform(floor, max(floor, 255)) / 255

    def toned(values: Array) -> Array:
        return 110 + contrast * (255 * (values / 255).clip(0, ceiling) ** gamma - 110)

    image, median = toned(image).astype(np.float32), float(toned(np.array(median)))
    if rng.random() < 0.1:
        image = cv2.filter2D(image, -1, streak(rng.normal(0, 2, 2)))
    noise = log_uniform(rng, 0.3, 3)
    if rng.random() < SENSOR_SHARE:
        sensor = Sensor(rng, noise, 3e-4 * (rng.random() < 0.2), rng.random() < 0.7)
        sensor.burnt_in = BurntIn(rng, image.shape) if rng.random() < 0.1 else None
        image = sensor.read_out(image, 0, np.zeros(2, int)).astype(np.float32)
    else:
        image += noise * noise_window(rng.integers(0, NOISE_SIDE, 2), image.shape)
    detail = high_pass(image)
    share = np.clip(clutter / before, 1 / 8, 8) ** rng.uniform(0.6, 1)
    level = float(clutter_level(detail) * share * np.exp(rng.normal(0, 0.3)))
    return class_planes(image, compress(detail, level), median + rng.normal(0, 2 * level), level)
