"""What a flight's newest frame shows, and its Gaussian labels (the detector paper, Eq. 9)."""

import itertools

import numpy as np

from irst_ros.arrays import Array
from irst_ros.detection.architecture import Architecture
from irst_ros.imaging.blobs import prominence
from irst_ros.imaging.geometry import is_inside
from irst_ros.simulation.flight import Flight
from irst_ros.simulation.scenes import NO_TARGETS

MOST_OBJECTS = 40
TARGET, IGNORED, IGNORED_STILL = 0, -1, -2
"""Kinds of object. A class's kind is its place among the classes, from 1."""
IGNORED_CLASSES = ("ignore", "bicycle")
"""A rider is seldom labelled apart from the bicycle."""
VISIBLE_TRAVEL, DARK_HOVERING_PIXELS = 0.8, 8.0
LEAST_PROMINENCE = 6.0


def objects_of(
    flight: Flight, planes: Array, history: float, architecture: Architecture, sign: int
) -> Array:
    """Rows of x, y, width, height, sign and kind, for what is in or near the frame.

    `planes` are the sample's, before a `sign` of -1 turns it into black-hot video.
    """
    scene, boxes = flight.scene, flight.targets(0)
    signs, kinds = np.full(len(boxes), sign), np.full(len(boxes), TARGET)
    drawn = [body for body in flight.bodies if body.is_target]
    for index, body in enumerate(drawn):
        own_sign, size = int(np.sign(body.peak(0))), boxes[index, 2:].max()
        signs[index] *= own_sign
        # A small dark spot at rest is far more often dust, or a gap between leaves.
        may_hover = body.may_hover and (signs[index] > 0 or size > DARK_HOVERING_PIXELS)
        travel = max(np.abs(body.path(-history * share)).max() for share in (0.5, 1))
        has_moved = travel > VISIBLE_TRAVEL + size / 20  # or nothing tells it from a warm stone
        aligned = planes[architecture.geometric :]
        if not (
            (may_hover or has_moved) and _is_visible(aligned, boxes[index], own_sign, may_hover)
        ):
            kinds[index] = IGNORED
    kinds[len(drawn) :] = _kind_under_layers(flight, boxes[len(drawn) :], TARGET, IGNORED)
    rows = [np.column_stack([boxes, signs, kinds])]
    others = [(scene.ignored.get(flight.picture_at(0), NO_TARGETS), IGNORED)]
    for kind, name in enumerate(architecture.classes, 1):
        others.append((scene.objects.get(name, NO_TARGETS), kind))
    others += [(scene.objects.get(name, NO_TARGETS), IGNORED_STILL) for name in IGNORED_CLASSES]
    for found, kind in others:
        if len(found):
            found = flight.in_frame(found, 0)
            shown = _kind_under_layers(flight, found, kind, min(kind, IGNORED_STILL * (kind > 0)))
            rows.append(np.column_stack([found, np.full(len(found), sign), shown]))
    objects = np.vstack(rows).astype(np.float32)
    if not architecture.has_verifier:  # it is for hot targets only
        objects = objects[objects[:, 4] > 0]
    beyond = np.abs(objects[:, :2] - (flight.shape[0] - 1) / 2) - flight.shape[0] / 2
    return objects[(beyond < objects[:, 2:4] / 2 + 3).all(1)]


def _is_visible(planes: Array, box: Array, sign: int, may_hover: bool) -> bool:
    """Codecs, clipping and bad alignment erase some targets, which would then teach guessing."""
    x, y, width, height = box.tolist()
    if not is_inside(box[:2], planes.shape[1:]):
        return True
    views = itertools.chain(
        planes[-1:] if may_hover else (),
        (np.nan_to_num(planes[-1] - older) for older in planes[:-1][:4]),
    )
    return any(prominence(v, (x, y, width, height), sign, 0.15) > LEAST_PROMINENCE for v in views)


def _kind_under_layers(flight: Flight, boxes: Array, clear: int, covered: int) -> Array:
    kinds = np.full(len(boxes), clear)
    x, y = np.rint(boxes[:, :2]).astype(int).clip(0, flight.shape[0] - 1).T
    for layer in flight.layers if len(boxes) else ():
        kinds[layer.cover(0, np.eye(3), flight.shape)[y, x] > 0.15] = covered
    return kinds


def label_maps(objects: Array, side: int, architecture: Architecture) -> Array:
    """Maps (channels, cells, cells) like the two-stage network's prediction.

    A heatmap is 1 at the cells of an object's centre, falls off as a Gaussian around them, and is
    -1 where it is not judged.
    """
    stride = architecture.stride
    cells = np.arange(side // stride) * stride + (stride - 1) / 2
    maps = np.zeros((6 + len(architecture.classes), len(cells), len(cells)), np.float32)
    unjudged, nearest = np.zeros(maps.shape, bool), np.zeros(maps.shape[1:])
    for x, y, width, height, sign, kind in objects.tolist():
        dx, dy = np.broadcast_arrays(x - cells, (y - cells)[:, None])
        body = (np.abs(dx) < width / 2 + stride) & (np.abs(dy) < height / 2 + stride)
        unjudged[6:] |= body & (kind <= TARGET)
        unjudged[0] |= body & (kind == IGNORED)
        if kind < TARGET:
            continue
        sigma_x, sigma_y = 2 + width / 8, 2 + height / 8
        heat = 0.98 * np.exp(-0.5 * ((dx / sigma_x) ** 2 + (dy / sigma_y) ** 2))
        if is_inside(np.array([x, y]), (side, side)):
            # A centre near a cell's edge belongs to both cells, and so does a large target's.
            core = 0.55 * stride
            heat[(np.abs(dx) <= core + width / 16) & (np.abs(dy) <= core + height / 16)] = 1
        channel = 5 + int(kind) if kind else 0
        maps[channel] = np.maximum(maps[channel], heat)
        own, nearest = heat > nearest, np.maximum(heat, nearest)
        maps[1:3, own] = dx[own] / stride, dy[own] / stride
        maps[3:6, own] = np.array([[np.log(width)], [np.log(height)], [sign]])
    maps[unjudged & (maps < 0.3)] = -1
    return maps
