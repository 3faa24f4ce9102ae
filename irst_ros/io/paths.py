"""Tells videos, image folders and bags apart, and finds them and their labels."""

import logging
import os
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from irst_ros.errors import InputError
from irst_ros.files import contains
from irst_ros.io.frame_names import numbers_in
from irst_ros.io.labels.layouts import SET_FILES
from irst_ros.io.tiff_stack import is_stack
from irst_ros.io.video.address import is_address
from irst_ros.io.video.writer import annotated_name

logger = logging.getLogger(__name__)

IMAGE_SUFFIXES = {".png", ".bmp", ".jpg", ".jpeg", ".tif", ".tiff", ".pgm", ".ppm", ".webp"}
VIDEO_SUFFIXES = {
    *(".mp4", ".m4v", ".mov", ".3gp", ".mkv", ".webm", ".avi", ".wmv", ".asf", ".flv", ".ogv"),
    *(".ts", ".mts", ".m2ts", ".mpg", ".mpeg", ".mxf", ".nut", ".y4m"),
    *(".h264", ".264", ".h265", ".265", ".hevc", ".mjpeg", ".mjpg"),
}
BAG_SUFFIXES = {".mcap", ".db3", ".bag"}
EXTRA_BAG_SUFFIXES = (".zstd", ".active")
"""The suffixes of a compressed file, and of one that ROS 1 did not finish."""
MAX_SCREENSHOTS = 9
LABEL_FOLDER, MASK_ENDING = "data_label", "_masks"
# Where published data sets keep the labels of an image folder with this name.
LABELS_BESIDE = {"img1": "gt/gt.txt", "images": "masks"}
ANTI_UAV_LABELS = "IR_label.json"
THERMAL_FOR_COLOUR = {"visible": "infrared", "RGB": "IR"}
"""Anti-UAV keeps a colour camera's video beside the thermal one."""


def listed(files: Iterable[Path], most: int = 5) -> str:
    """The files' names, for a message."""
    names = sorted(file.name for file in files)
    return ", ".join(names[:most]) + f" and {len(names) - most} more" * (len(names) > most)


def files_in(folder: Path, suffixes: set[str]) -> list[Path]:
    """In numeric order, without hidden files."""
    files = (f for f in folder.iterdir() if f.suffix.lower() in suffixes and f.name[0] != ".")
    return sorted(files, key=lambda file: (numbers_in(file), file.name))


def bare_bag_name(file: Path) -> Path:
    return Path(file.stem if file.suffix in EXTRA_BAG_SUFFIXES else file.name)


def recording_name(file: Path) -> str:
    """The parts of one recording differ only in a final number."""
    return re.sub(r"_\d+$", "", bare_bag_name(file).stem)


def bag_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = files_in(path, {*BAG_SUFFIXES, *EXTRA_BAG_SUFFIXES})
    return [file for file in files if file.is_file() and is_bag(file)]


def is_bag(path: Path) -> bool:
    if not path.is_dir():
        return bare_bag_name(path).suffix in BAG_SUFFIXES
    recordings = set(map(recording_name, bag_files(path)))
    images = files_in(path, IMAGE_SUFFIXES)
    if (path / "metadata.yaml").exists():
        return bool(recordings) or not images
    return len(recordings) == 1 and len(images) <= MAX_SCREENSHOTS


def is_sequence(path: Path) -> bool:
    if path.is_dir():
        return is_bag(path) or bool(files_in(path, IMAGE_SUFFIXES))
    return is_bag(path) or path.suffix.lower() in VIDEO_SUFFIXES or is_stack(path)


def name_of(sequence: Path) -> str:
    """A MOT sequence keeps its images in `NAME/img1`."""
    sequence = sequence.absolute() if sequence.name not in ("", "..") else sequence.resolve()
    if not sequence.is_dir():
        return bare_bag_name(sequence).stem
    return sequence.parent.name if sequence.name == "img1" else sequence.name


def distinct_names(sequences: list[Path]) -> dict[str, Path]:
    """Keys the sequences by name, or by path if several have the same name."""
    uses = Counter(map(name_of, sequences))
    return {name_of(p) if uses[name_of(p)] == 1 else str(p): p for p in sequences}


def label_paths(sequence: Path) -> list[Path]:
    """Where a label file or a folder of masks may lie, in the order in which they are tried."""
    paths = _paths_beside(
        sequence, ".csv", ".CSV", ".txt", ".TXT", MASK_ENDING, ".json", "_label.json"
    )
    parent = paths[0].parent
    paths.append(parent / LABEL_FOLDER / name_of(sequence))
    if sequence.name in LABELS_BESIDE:
        paths.append(parent / LABELS_BESIDE[sequence.name])
    if sequence.is_dir():
        paths.append(_absolute(sequence) / ANTI_UAV_LABELS)
    return paths


def ignore_paths(sequence: Path) -> list[Path]:
    return _paths_beside(sequence, ".ignore.csv", ".ignore.CSV")


def reviewed_label_path(sequence: Path) -> Path:
    """Where a review's labels are saved. A label file beside the sequence takes precedence."""
    return _paths_beside(sequence, ".csv")[-1]


def find_labels(sequence: Path) -> Path | None:
    return next(filter(_holds_labels, label_paths(sequence)), None)


def _holds_labels(path: Path) -> bool:
    """A JSON file's content is checked, because cameras also write JSON beside their videos."""
    if path.suffix != ".json" or path.name.endswith("_label.json") or not path.is_file():
        return path.exists()
    return contains(path, b'"gt_rect"|"annotations"')


def _paths_beside(sequence: Path, *endings: str) -> list[Path]:
    """Beside a sequence, or in a sibling `data_label` folder."""
    name, parent = name_of(sequence), _absolute(sequence).parent
    return [
        folder / f"{name}{ending}"
        for folder in (parent, parent / LABEL_FOLDER)
        for ending in endings
    ]


def find_sequences(paths: Iterable[Path]) -> list[Path]:
    """Each path that is a sequence, and the sequences below the others. Logs what is left out."""
    found: dict[Path, Path] = {}
    for path in paths:
        if is_address(str(path)):  # it may hold a password, so the error does not show it
            raise InputError("only `irst detect` and the player take a stream's address")
        skipped: list[Path] = []
        below = _sequences_below(path, skipped) if path.is_dir() else [path]
        _report(skipped, below)
        if not below:
            raise InputError(f"{path}: no videos, image folders or bags here")
        for sequence in below:
            found.setdefault(sequence.resolve(), sequence)
    return list(found.values())


def _natural_order(path: Path) -> tuple[str, list[int], str]:
    return re.sub(r"\d+", "", path.name), numbers_in(path), path.name


def _sequences_below(folder: Path, skipped: list[Path]) -> list[Path]:
    children = sorted((c for c in folder.iterdir() if c.name[0] != "."), key=_natural_order)
    files = [child for child in children if not child.is_dir()]
    found, parts = [], bag_files(folder)
    if is_bag(folder) and not any(map(find_labels, parts)):
        found, files = [folder], [f for f in files if f not in parts and f.name != "metadata.yaml"]
    found += [file for file in files if is_sequence(file) and not _is_left_out(file)]
    taken = set(found)
    others = [file for file in files if file not in taken]
    for child in children:
        holds_labels = child.name in (LABEL_FOLDER, "masks") or child.name.endswith(MASK_ENDING)
        if child.is_dir() and holds_labels:
            skipped += child.iterdir() if child.name == LABEL_FOLDER else [child]
        elif child.is_dir():
            found += _sequences_below(child, skipped)
    images = {file for file in others if file.suffix.lower() in IMAGE_SUFFIXES}
    # Beside other sequences, unlabelled images are thumbnails and plots.
    if images and folder not in found and (not found or find_labels(folder)):
        found, others = [folder, *found], [file for file in others if file not in images]
    skipped += others
    return found


def _is_left_out(file: Path) -> bool:
    if file.stem in THERMAL_FOR_COLOUR and file.with_stem(THERMAL_FOR_COLOUR[file.stem]).exists():
        return True
    return file.suffix.lower() in VIDEO_SUFFIXES and bool(annotated_name(file))


def _report(skipped: list[Path], sequences: list[Path]) -> None:
    read = {find_labels(sequence) for sequence in sequences}
    read.update(path for sequence in sequences for path in ignore_paths(sequence))
    # Do not warn about YOLO's label files, or the files that describe a data set.
    stems = {f.stem for s in sequences if s.is_dir() for f in files_in(s, IMAGE_SUFFIXES)}
    skipped = [
        file
        for file in skipped
        if not (stems and SET_FILES.fullmatch(file.name))
        and not (file.suffix.lower() == ".txt" and file.stem in stems)
    ]
    by_folder: dict[Path, list[Path]] = {}
    for file in skipped:
        if file.name[0] != "." and _absolute(file) not in read:
            by_folder.setdefault(file.parent, []).append(file)
    for folder, files in by_folder.items():
        logger.warning("%s: skipping %s: neither footage nor labels", folder, listed(files))


def _absolute(path: Path) -> Path:
    """Unlike `resolve`, it does not follow links, so a linked sequence stays beside its labels."""
    return Path(os.path.abspath(path))  # noqa: PTH100
