"""Loads footage and stills as scenes for the simulator."""

import itertools
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from irst_ros.arrays import Array
from irst_ros.errors import InputError
from irst_ros.imaging.blobs import Box, tighten
from irst_ros.imaging.front_end import FrontEnd, crop_window
from irst_ros.imaging.motion import MotionEstimator
from irst_ros.io.frame import Frame, Sequence
from irst_ros.io.labels import Label, Labels
from irst_ros.io.labels.classes import is_plain
from irst_ros.settings import InputSettings
from irst_ros.simulation.scenes import NO_TARGETS, Scene, make_scene, on_8_bit_scale
from irst_ros.simulation.silhouettes import cut_out
from irst_ros.training.class_samples import cut_outs_of
from irst_ros.training.labels import PERSON
from irst_ros.training.recipe import Recipe
from irst_ros.training.sources import Source

POINT_BOX = 7.0
CUT_OUT_EVERY, CUT_OUT_PIXELS = 15, 8
EXAMPLE_EVERY, CLIP_FRAMES = 5, 400
MEMORY_BYTES = 8 * 2**30


@dataclass
class Scenes:
    stills: list[Scene] = field(default_factory=list)
    footage: list[Scene] = field(default_factory=list)
    synthetic: list[Scene] = field(default_factory=list)
    cut_outs: list[Array] = field(default_factory=list)
    """Real objects to draw into other scenes: the larger targets, or those of a class."""


@dataclass
class TrainingData:
    training: Scenes = field(default_factory=Scenes)
    held_out: Scenes = field(default_factory=Scenes)


def load_sources(
    recipe: Recipe, sources: list[Source], settings: InputSettings | None = None
) -> Iterator[TrainingData]:
    """Yields the data after each source, for a progress bar. The last value is complete."""
    data, settings = TrainingData(), settings or InputSettings()
    rng = np.random.default_rng(recipe.seed)
    data.training.synthetic = [make_scene(rng) for _ in range(recipe.synthetic_scenes)]
    data.held_out.synthetic = [make_scene(rng) for _ in range(1 + recipe.synthetic_scenes // 20)]
    yield data
    stills = sum(source.sequence.length for source in sources if source.is_stills)
    for source in sources:
        if source.is_stills:
            _add_stills(data, source, stills, settings, recipe.named_classes)
        else:
            part = data.training if source.held_out_from is None else data.held_out
            for clip in _clips(source.sequence, MEMORY_BYTES // len(sources)):
                scene, examples = _footage(clip, source.labels, settings, recipe.named_classes)
                part.footage.append(scene)
                part.stills += examples
                part.cut_outs += _cut_outs(scene)
        yield data
    if recipe.network == "class":
        (name,) = recipe.named_classes
        for part in (data.training, data.held_out):
            part.cut_outs = [patch for still in part.stills for patch in cut_outs_of(still, name)]
    yield data


def _add_stills(
    data: TrainingData, source: Source, total: int, settings: InputSettings, classes: list[str]
) -> None:
    """Adds only evenly spaced stills, if the `total` of all sources would not fit in memory."""
    labels, first = source.labels, source.held_out_from
    for position, frame in enumerate(source.sequence):
        picture = on_8_bit_scale(frame.image)
        if position % math.ceil(total * picture.nbytes / MEMORY_BYTES):
            continue
        if settings.polarity == "cold" and not source.is_background:
            picture = 255 - picture
        here, ignore_boxes = labels.get(frame.number, []), labels.ignored.get(frame.number, [])
        plain = [t for t in here if is_plain(t.kind) and t.kind not in classes]
        scene = _still(
            picture,
            [t for t in here + ignore_boxes if t.kind],
            [t for t in ignore_boxes if not t.kind],
        )
        scene.targets = [np.array([_tight_box(picture, t) for t in plain]).reshape(-1, 4)]
        part = data.training if first is None or position < first else data.held_out
        part.stills.append(scene)
        if source.is_background:
            part.cut_outs += _person_cut_outs(scene)


def _person_cut_outs(still: Scene) -> Iterator[Array]:
    """Rotated people to draw into the sky, where any real shape counts as a flying target."""
    for box in still.objects.get(PERSON, NO_TARGETS)[::2]:
        if (
            box[2:].max() >= CUT_OUT_PIXELS
            and (shade := cut_out(still.pictures[0], box, 1.5)) is not None
        ):
            yield np.ascontiguousarray(np.rot90(shade, shade.shape[0] > shade.shape[1]))


def _still(picture: Array, objects: list[Label], ignore_boxes: list[Label]) -> Scene:
    kinds = dict.fromkeys(label.kind for label in objects)
    boxes = {kind: np.array([_box(t) for t in objects if t.kind == kind]) for kind in kinds}
    ignored = {0: np.array([*map(_box, ignore_boxes)])} if ignore_boxes else {}
    return Scene([picture], sky=np.zeros(picture.shape, bool), ignored=ignored, objects=boxes)


def _cut_outs(scene: Scene) -> Iterator[Array]:
    for picture, boxes in list(zip(scene.pictures, scene.targets, strict=True))[::CUT_OUT_EVERY]:
        for box in boxes[boxes[:, 2:].max(1, initial=0) >= CUT_OUT_PIXELS]:
            if (shade := cut_out(picture, box)) is not None:
                yield shade


def _clips(sequence: Sequence, budget: int) -> Iterator[Iterable[Frame]]:
    """Runs of frames of one size. From a long sequence, evenly spaced runs that fit the budget."""
    frames = iter(sequence)
    first = next(frames)
    frame_bytes = on_8_bit_scale(first.image).nbytes
    spacing = max(math.ceil(sequence.length * frame_bytes / budget), 1)
    length = min(CLIP_FRAMES, max(budget // frame_bytes, 2))
    for (index, _), clip in itertools.groupby(
        enumerate(itertools.chain([first], frames)),
        lambda numbered: (numbered[0] // length, numbered[1].image.shape),
    ):
        if index % spacing == 0:
            yield (frame for _, frame in clip)


def _footage(
    clip: Iterable[Frame], labels: Labels, settings: InputSettings, classes: list[str]
) -> tuple[Scene, list[Scene]]:
    """The clip, and some of its frames as stills, because only stills train a class."""
    first = next(frames := iter(clip))
    rows, columns = crop_window(settings, first.image.shape[:2])
    like, left, top = first.image[rows, columns], columns.start, rows.start
    if min(like.shape[:2]) < 32:
        raise InputError("footage to train on must be at least 32 pixels on each side")
    plain = InputSettings(repair_defects=False, crop_known_layouts=False)
    front_end, estimator = FrontEnd(plain, None, like.shape[:2]), MotionEstimator()
    pictures, targets, to_first, ignored = [], [], [np.eye(3)], {}
    examples, due = [], 0
    for index, frame in enumerate(itertools.chain([first], frames)):
        picture = on_8_bit_scale(frame.image[rows, columns], like)
        if settings.polarity == "cold":
            picture = 255 - picture
        pictures.append(picture)
        motion = estimator.update(front_end(picture.astype(np.float32)))
        to_first.append(to_first[-1] @ motion.to_previous)
        here, ignore_boxes = (
            [replace(t, x=t.x - left, y=t.y - top) for t in boxes.get(frame.number, [])]
            for boxes in (labels, labels.ignored)
        )
        targets.append(np.array([_tight_box(picture, label) for label in here]).reshape(-1, 4))
        if ignore_boxes:
            ignored[index] = np.array([(b.x, b.y, b.width, b.height) for b in ignore_boxes])
        if index >= due and (named := [label for label in here if label.kind in classes]):
            # All labels are targets in the footage, so they must not be negatives in its stills.
            examples.append(_still(picture, named, here + ignore_boxes))
            due = index + EXAMPLE_EVERY
    return Scene(pictures, to_first[1:], targets, ignored=ignored), examples


def _box(label: Label) -> Box:
    return label.x, label.y, label.width or POINT_BOX, label.height or POINT_BOX


def _tight_box(picture: Array, label: Label) -> Box:
    return tighten(picture, _box(label))
