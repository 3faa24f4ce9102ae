"""Tells videos, image folders and bags apart, and finds them and their labels."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from irst_ros.errors import InputError

IMAGE_SUFFIXES = {".png", ".bmp", ".jpg", ".jpeg", ".tif", ".tiff", ".pgm"}
VIDEO_SUFFIXES = {".mp4", ".avi", ".mkv", ".mov", ".webm", ".mpg", ".m4v"}
BAG_SUFFIXES = {".mcap", ".db3", ".bag"}
LABEL_FOLDER, MASK_ENDING = "data_label", "_masks"
# Where published data sets keep the labels of an image folder with this name.
BESIDE = {"img1": "gt/gt.txt", "images": "masks"}


def numbers_in(file: Path) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d+", file.stem)]


def files_in(folder: Path, suffixes: set[str]) -> list[Path]:
    """In numeric order, without hidden files."""
    files = (f for f in folder.iterdir() if f.suffix.lower() in suffixes and f.name[0] != ".")
    return sorted(files, key=lambda file: (numbers_in(file), file.name))


def bag_files(path: Path) -> list[Path]:
    return files_in(path, BAG_SUFFIXES) if path.is_dir() else [path]


def is_bag(path: Path) -> bool:
    if not path.is_dir():
        return path.suffix in BAG_SUFFIXES
    if files_in(path, IMAGE_SUFFIXES):
        return False
    # The parts of one recording differ only in a final number.
    recordings = {re.sub(r"_\d+$", "", file.stem) for file in bag_files(path) if file.is_file()}
    return (path / "metadata.yaml").exists() or len(recordings) == 1


def name_of(sequence: Path) -> str:
    """A MOT sequence keeps its images in `NAME/img1`."""
    sequence = sequence.absolute() if sequence.name not in ("", "..") else sequence.resolve()
    if not sequence.is_dir():
        return sequence.stem
    return sequence.parent.name if sequence.name == "img1" else sequence.name


def distinct_names(sequences: list[Path]) -> dict[str, Path]:
    """By name, or by path where several have one name."""
    uses = Counter(map(name_of, sequences))
    return {name_of(p) if uses[name_of(p)] == 1 else str(p): p for p in sequences}


def label_places(sequence: Path) -> list[Path]:
    """Where a label file or a folder of masks may lie, in the order in which they are tried."""
    places = _places(sequence, ".csv", ".CSV", ".txt", ".TXT", MASK_ENDING)
    parent = places[0].parent
    places.append(parent / LABEL_FOLDER / name_of(sequence))
    if sequence.name in BESIDE:
        places.append(parent / BESIDE[sequence.name])
    return places


def ignore_places(sequence: Path) -> list[Path]:
    return _places(sequence, ".ignore.csv", ".ignore.CSV")


def find_labels(sequence: Path) -> Path | None:
    return next(filter(Path.exists, label_places(sequence)), None)


def _places(sequence: Path, *endings: str) -> list[Path]:
    """Beside a sequence, or in a sibling `data_label` folder."""
    name, parent = name_of(sequence), Path(os.path.abspath(sequence)).parent  # noqa: PTH100
    return [
        folder / f"{name}{ending}"
        for folder in (parent, parent / LABEL_FOLDER)
        for ending in endings
    ]


def find_sequences(paths: Iterable[Path]) -> list[Path]:
    """Each path that is a sequence, and the sequences below the others."""
    found: dict[Path, Path] = {}
    for path in paths:
        if not (below := _sequences_below(path)):
            raise InputError(f"{path}: no videos, image folders or bags here")
        for sequence in below:
            found.setdefault(sequence.resolve(), sequence)
    return list(found.values())


def _natural_order(path: Path) -> tuple[str, list[int], str]:
    return re.sub(r"\d+", "", path.name), numbers_in(path), path.name


def _sequences_below(path: Path) -> list[Path]:
    if not path.is_dir() or (is_bag(path) and not files_in(path, {".csv", ".txt"})):
        return [path]
    found = sorted(files_in(path, VIDEO_SUFFIXES | BAG_SUFFIXES), key=_natural_order)
    for child in sorted(path.iterdir(), key=_natural_order):
        holds_labels = child.name in (LABEL_FOLDER, "masks") or child.name.endswith(MASK_ENDING)
        if child.is_dir() and child not in found and child.name[0] != "." and not holds_labels:
            found += _sequences_below(child)
    # Beside other sequences, unlabelled pictures are thumbnails and plots.
    is_sequence = files_in(path, IMAGE_SUFFIXES) and (not found or find_labels(path))
    return [path, *found] if is_sequence else found
