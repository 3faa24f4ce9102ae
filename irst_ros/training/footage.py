"""Loads footage and stills as scenes for the simulator, and holds some of them out."""

import itertools
import logging
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path

import numpy as np

from irst_ros.arrays import Array
from irst_ros.errors import InputError
from irst_ros.imaging.blobs import Box, tighten
from irst_ros.imaging.front_end import FrontEnd, crop_window
from irst_ros.imaging.motion import MotionEstimator
from irst_ros.io.coco import read_objects
from irst_ros.io.frame import Frame, Sequence
from irst_ros.io.labels import Label, Labels
from irst_ros.io.paths import name_of
from irst_ros.io.sequences import open_sequence
from irst_ros.io.truth import Choices, labels_of
from irst_ros.settings import InputSettings
from irst_ros.simulation.scenes import Scene, make_scene, on_8_bit_scale
from irst_ros.simulation.silhouettes import cut_out
from irst_ros.training.recipe import Recipe

logger = logging.getLogger(__name__)

POINT_BOX = 7.0
CUT_OUT_EVERY, CUT_OUT_PIXELS = 15, 8
CLIP_FRAMES = 400
MEMORY_BYTES = 8 * 2**30
HELD_OUT_SEQUENCES, HELD_OUT_STILLS = 5, 20
"""One in so many."""


@dataclass
class Scenes:
    stills: list[Scene] = field(default_factory=list)
    footage: list[Scene] = field(default_factory=list)
    made_up: list[Scene] = field(default_factory=list)
    cut_outs: list[Array] = field(default_factory=list)
    """The footage's larger targets, to draw into other scenes."""


@dataclass
class TrainingData:
    learnt: Scenes = field(default_factory=Scenes)
    held_out: Scenes = field(default_factory=Scenes)


def held_out_sequences(recipe: Recipe, paths: list[Path]) -> list[Path]:
    """Those that the recipe names, or else every fifth from the end, leaving one to learn."""
    footage = [path for path in paths if not _matches(path, recipe.stills)]
    named = [path for path in footage if _matches(path, recipe.hold_out)]
    return named or footage[:0:-HELD_OUT_SEQUENCES]


def load_data(
    recipe: Recipe,
    paths: list[Path],
    settings: InputSettings | None = None,
    choices: Choices | None = None,
) -> Iterator[TrainingData]:
    """Gives the data after each path, for a progress bar; it is whole from the last one on."""
    data, settings, choices = TrainingData(), settings or InputSettings(), choices or Choices()
    sequences = {path: open_sequence(path, topic=choices.topic) for path in paths}
    rng = np.random.default_rng(recipe.seed)
    data.learnt.made_up = [make_scene(rng) for _ in range(recipe.made_up_scenes)]
    data.held_out.made_up = [make_scene(rng) for _ in range(1 + recipe.made_up_scenes // 20)]
    yield data
    held_out = held_out_sequences(recipe, paths)
    if held_out:
        logger.info("holding out %s", ", ".join(map(name_of, held_out)))
    elif paths:
        logger.warning("there is no second sequence to hold out, so simulation judges progress")
    for path, sequence in sequences.items():
        if _matches(path, recipe.stills):
            objects, files = read_objects(path), sequence.files
            stills = [
                _still(frame, objects.get(file.name, {}))
                for frame, file in zip(sequence, files, strict=True)
            ]
            kept = len(stills) - len(stills) // HELD_OUT_STILLS
            data.learnt.stills += stills[:kept]
            data.held_out.stills += stills[kept:]
        else:
            if (labels := labels_of(sequence, choices)) is None:
                logger.info("%s has no labels, so it is taken to show no targets", path)
            clips = _clips(sequence, MEMORY_BYTES // len(paths))
            scenes = [
                _footage(clip, Labels() if labels is None else labels, settings) for clip in clips
            ]
            part = data.held_out if path in held_out else data.learnt
            part.footage += scenes
            part.cut_outs += (shade for scene in scenes for shade in _cut_outs(scene))
        yield data


def _matches(path: Path, patterns: list[str]) -> bool:
    return any(fnmatch(name_of(path), pattern) for pattern in patterns)


def _still(frame: Frame, objects: dict[str, list[Box]]) -> Scene:
    sky, boxes = np.zeros(frame.image.shape[:2], bool), {k: np.array(v) for k, v in objects.items()}
    return Scene([on_8_bit_scale(frame.image)], sky=sky, objects=boxes)


def _cut_outs(scene: Scene) -> Iterator[Array]:
    for picture, boxes in list(zip(scene.pictures, scene.targets, strict=True))[::CUT_OUT_EVERY]:
        for box in boxes[boxes[:, 2:].max(1, initial=0) >= CUT_OUT_PIXELS]:
            if (shade := cut_out(picture, box)) is not None:
                yield shade


def _clips(sequence: Sequence, budget: int) -> Iterator[Iterable[Frame]]:
    """Runs of frames of one size; of a long sequence, evenly spaced runs that fit the budget."""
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


def _footage(clip: Iterable[Frame], labels: Labels, settings: InputSettings) -> Scene:
    first = next(frames := iter(clip))
    rows, columns = crop_window(settings, first.image.shape[:2])
    like, left, top = first.image[rows, columns], columns.start, rows.start
    if min(like.shape[:2]) < 32:
        raise InputError("footage to train on must be at least 32 pixels on each side")
    plain = InputSettings(repair_defects=False, crop_known_layouts=False)
    front_end, estimator = FrontEnd(plain, None, like.shape[:2]), MotionEstimator()
    pictures, targets, to_first, ignored = [], [], [np.eye(3)], {}
    for index, frame in enumerate(itertools.chain([first], frames)):
        picture = on_8_bit_scale(frame.image[rows, columns], like)
        if settings.polarity == "cold":
            picture = 255 - picture
        pictures.append(picture)
        motion = estimator.update(front_end(picture.astype(np.float32)))
        to_first.append(to_first[-1] @ motion.to_previous)
        boxes = [_tight_box(picture, label, left, top) for label in labels.get(frame.number, [])]
        targets.append(np.array(boxes).reshape(-1, 4))
        if unsure := labels.ignored.get(frame.number):
            ignored[index] = np.array([(b.x - left, b.y - top, b.width, b.height) for b in unsure])
    return Scene(pictures, to_first[1:], targets, ignored=ignored)


def _tight_box(picture: Array, label: Label, left: int, top: int) -> Box:
    size = label.width or POINT_BOX, label.height or POINT_BOX
    return tighten(picture, (label.x - left, label.y - top, *size))
