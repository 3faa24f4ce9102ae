"""What a flight's newest frame shows, and its Gaussian labels (the detector paper, Eq. 9)."""

from collections.abc import Iterable

import numpy as np

from irst_ros.arrays import Array
from irst_ros.detection.architecture import Architecture
from irst_ros.imaging.blobs import prominence
from irst_ros.imaging.geometry import is_inside
from irst_ros.simulation.flight import Body, Flight
from irst_ros.simulation.scenes import NO_TARGETS

MAX_OBJECTS = 40
TARGET, IGNORED, IGNORED_STILL = 0, -1, -2
"""Kinds of object. The last is known to be at rest, but may look like a target that hovers."""
PERSON = "person"
IGNORED_CLASSES = ("ignore", "bicycle")
"""A rider is seldom labelled apart from the bicycle."""
KIND, MOVES, FLIES = 5, 6, 7
"""Columns of an object's row. The last two are 1, 0, or -1 for "left out of the loss"."""
DARK_HOVERING_PIXELS, WIDE_PIXELS = 8.0, 25.0
MIN_PROMINENCE = 6.0
STILL_CHANGE, MOVED_CHANGE = 0.12, 0.5
"""Thresholds on a real target's change from an earlier frame. Labels are too coarse for this."""


def objects_of(
    flight: Flight,
    planes: Array,
    history: float,
    architecture: Architecture,
    sign: int,
    classes: Iterable[str],
) -> Array:
    """Rows of x, y, width, height, sign, kind, MOVES and FLIES, for what is in or near the frame.

    `planes` are the sample's, before a `sign` of -1 turns it into black-hot video.
    """
    scene, boxes = flight.scene, flight.targets(0)
    aligned, drawn = planes[architecture.geometric :], [b for b in flight.bodies if b.is_target]
    facts = [
        _drawn(body, box, aligned, history, sign) for body, box in zip(drawn, boxes, strict=False)
    ]
    real = boxes[len(drawn) :]
    for box, is_clear in zip(real, _are_uncovered(flight, real), strict=True):
        facts.append((sign, TARGET, *_real(box, aligned)) if is_clear else (sign, IGNORED, -1, -1))
    rows = [np.column_stack([boxes, np.reshape(facts, (-1, 4))])]
    others = [(scene.ignored.get(flight.picture_at(0), NO_TARGETS), IGNORED)]
    others += [
        (scene.objects.get(k, NO_TARGETS), IGNORED_STILL) for k in (*classes, *IGNORED_CLASSES)
    ]
    for found, kind in others:
        answer = -(kind == IGNORED)
        facts = [(sign, kind, answer, answer)] * len(found)
        rows.append(np.column_stack([flight.in_frame(found, 0), np.reshape(facts, (-1, 4))]))
    objects = np.vstack(rows).astype(np.float32)
    if not architecture.has_verifier:  # one stage finds hot targets only
        objects = objects[objects[:, 4] > 0]
    beyond = np.abs(objects[:, :2] - (flight.shape[0] - 1) / 2) - flight.shape[0] / 2
    return objects[(beyond < objects[:, 2:4] / 2 + 3).all(1)]


def _drawn(body: Body, box: Array, planes: Array, history: float, sign: int) -> tuple[int, ...]:
    """A drawn target's sign, kind, and labels for moving and for airborne."""
    own_sign, size = int(np.sign(body.peak(0))), box[2:].max()
    travel = max(np.abs(body.path(-history * share)).max() for share in (0.5, 1))
    changes = (np.nan_to_num(planes[-1] - older) for older in planes[:-1][:4])
    moves = 0 if travel < 0.3 + size / 80 else -1
    if travel > 0.8 + size / 20 and _is_visible(changes, box, own_sign):
        moves = 1
    flies = -1 if body.is_airborne is None else int(body.is_airborne)
    # A small dark spot at rest is far more often dust, or a gap between leaves.
    may_be_dust = sign * own_sign < 0 and size < DARK_HOVERING_PIXELS
    if flies == 1 and (may_be_dust or not _is_visible(planes[-1:], box, own_sign)):
        flies = -1
    return sign * own_sign, TARGET if 1 in (moves, flies) else IGNORED, moves, flies


def _inside(box: Array, planes: Array) -> Array:
    x, y, width, height = box.tolist()
    rows, columns = (
        slice(max(round(c - s / 2), 0), max(round(c + s / 2) + 1, 0))
        for c, s in ((y, height), (x, width))
    )
    return planes[..., rows, columns]


def _real(box: Array, planes: Array) -> tuple[int, int]:
    now, *older = _inside(box, planes)[::-1]
    change = np.nan_to_num(np.abs(now - older)).sum((1, 2)).max() / (np.abs(now).sum() + 1e-6)
    moves = 1 if change > MOVED_CHANGE else 0 if change < STILL_CHANGE else -1
    return moves, 1 if _is_visible(planes[-1:], box, 1) else -1


def _is_visible(views: Iterable[Array], box: Array, sign: int) -> bool:
    """Codecs, clipping and bad alignment erase some targets, which then cannot be learned."""
    x, y, width, height = box.tolist()
    return max(width, height) > WIDE_PIXELS or any(
        not is_inside(box[:2], view.shape)
        or prominence(view, (x, y, width, height), sign, 0.15) > MIN_PROMINENCE
        for view in views
    )


def _are_uncovered(flight: Flight, boxes: Array) -> Array:
    is_clear = np.ones(len(boxes), bool)
    x, y = np.rint(boxes[:, :2]).astype(int).clip(0, flight.shape[0] - 1).T
    for layer in flight.layers if len(boxes) else ():
        is_clear &= layer.cover(0, np.eye(3), flight.shape)[y, x] <= 0.15
    return is_clear


def label_maps(objects: Array, side: int, stride: int) -> Array:
    """Maps (6, cells, cells) like the proposer's prediction.

    The heatmap is 1 at the cells of an object's centre, falls off as a Gaussian around them, and is
    -1 where it is left out of the loss.
    """
    cells = np.arange(side // stride) * stride + (stride - 1) / 2
    maps = np.zeros((6, len(cells), len(cells)), np.float32)
    masked = np.zeros(maps.shape[1:], bool)
    for x, y, width, height, sign, kind, *_ in objects.tolist():
        if max(abs(x - side / 2) - width, abs(y - side / 2) - height) > side / 2 + 2 * stride:
            continue
        dx, dy = np.broadcast_arrays(x - cells, (y - cells)[:, None])
        if kind != TARGET:
            masked |= (np.abs(dx) < width / 2 + stride) & (np.abs(dy) < height / 2 + stride)
            continue
        sigma_x, sigma_y = 2 + width / 8, 2 + height / 8
        heat = 0.98 * np.exp(-0.5 * ((dx / sigma_x) ** 2 + (dy / sigma_y) ** 2))
        if is_inside(np.array([x, y]), (side, side)):
            # A centre near a cell's edge belongs to both cells, and so does a large target's.
            core = 0.55 * stride
            heat[(np.abs(dx) <= core + width / 16) & (np.abs(dy) <= core + height / 16)] = 1
        own = heat > maps[0]
        maps[0, own] = heat[own]
        maps[1:3, own] = dx[own] / stride, dy[own] / stride
        maps[3:6, own] = np.array([[np.log(width)], [np.log(height)], [sign]])
    maps[0, masked & (maps[0] < 0.3)] = -1
    return maps
