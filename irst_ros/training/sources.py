"""Opens what is trained on, with its labels, and chooses what is held out."""

import logging
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from pathlib import Path

from irst_ros.io.frame import Sequence
from irst_ros.io.labels import Labels
from irst_ros.io.labels.layouts import IMAGE_FOLDERS, split_of
from irst_ros.io.labels.loading import labels_of
from irst_ros.io.paths import name_of
from irst_ros.io.sequences import ReadOptions
from irst_ros.io.stills import Stills, open_footage
from irst_ros.training.recipe import Recipe

logger = logging.getLogger(__name__)

HELD_OUT_SEQUENCES, HELD_OUT_STILLS, HELD_OUT_OWN_STILLS = 5, 20, 5
"""One in this many is held out: of sequences, of backgrounds, and of other stills."""
HELD_OUT_SPLITS = ("val", "valid", "validation", "test")


@dataclass(frozen=True)
class Source:
    sequence: Sequence
    labels: Labels
    is_background: bool
    """Stills for the simulator to fly over. Their classes are trained only on request."""
    held_out_from: int | None
    """The position of the first frame that is not trained on."""

    @property
    def is_stills(self) -> bool:
        return isinstance(self.sequence, Stills)

    def training_classes(self) -> list[str]:
        if (first := self.held_out_from) is None:
            return self.labels.classes()
        numbers = self.sequence.numbers[:first]
        return Labels({k: self.labels[k] for k in numbers if k in self.labels}).classes()


def open_sources(recipe: Recipe, paths: list[Path], options: ReadOptions) -> list[Source]:
    backgrounds = {path for path in paths if path.is_dir() and _matches(path, recipe.stills)}
    sequences = {
        path: open_footage(path, replace(options, stills=True) if path in backgrounds else options)
        for path in paths
    }
    videos = [path for path in paths if not isinstance(sequences[path], Stills)]
    named = _named(recipe, [path for path in paths if path not in backgrounds])
    held_out = named or held_out_sequences(recipe, videos)
    if held_out:
        logger.info("holding out %s", ", ".join(map(_title, held_out)))
    sources = []
    for path, sequence in sequences.items():
        first = 0 if path in held_out else None
        if path in backgrounds or (isinstance(sequence, Stills) and not named):
            count = sequence.length // (
                HELD_OUT_STILLS if path in backgrounds else HELD_OUT_OWN_STILLS
            )
            first = sequence.length - count if count else None
        if (labels := labels_of(sequence, options)) is None and path not in backgrounds:
            logger.info("%s has no labels, so it is assumed to show no targets", path)
        sources.append(
            Source(sequence, Labels() if labels is None else labels, path in backgrounds, first)
        )
    if sources and all(source.held_out_from is None for source in sources):
        logger.warning(
            "only one sequence: none is held out, so synthetic scenes choose the weights"
        )
    return sources


def held_out_sequences(recipe: Recipe, paths: list[Path]) -> list[Path]:
    """The sequences that the recipe or a split names, or else every fifth, but never the first."""
    footage = [path for path in paths if not _matches(path, recipe.stills)]
    return _named(recipe, footage) or footage[:0:-HELD_OUT_SEQUENCES]


def _named(recipe: Recipe, paths: list[Path]) -> list[Path]:
    """By the recipe, or else by the split that they belong to."""
    splits = [path for path in paths if split_of(path) in HELD_OUT_SPLITS]
    named = [path for path in paths if _matches(path, recipe.hold_out)]
    return named or (splits if len(splits) < len(paths) else [])


def _title(path: Path) -> str:
    return split_of(path) if path.name in IMAGE_FOLDERS else name_of(path)


def _matches(path: Path, patterns: list[str]) -> bool:
    return any(fnmatch(name_of(path), pattern) for pattern in patterns)
