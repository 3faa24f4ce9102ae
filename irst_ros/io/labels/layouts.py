"""Where CVAT, Roboflow, Ultralytics, Darknet and Label Studio put the labels of their images."""

import re
from collections.abc import Iterator
from pathlib import Path

from irst_ros.errors import InputError

IMAGE_FOLDERS = ("images", "JPEGImages")
SET_FILES = re.compile(
    r"(train|val|valid|validation|test|default|classes|list|readme\..*)\.txt|data(set)?\.ya?ml"
    r"|.*\.(names|data|labels|cache)|(instances|.*annotations|result|notes).*\.json",
    re.IGNORECASE,
)
"""The other files that those tools write into a data set."""


def find_set_labels(folder: Path, images: list[Path]) -> Path | None:
    """A COCO file, else a folder of YOLO files."""
    folder = folder.absolute()
    return _coco_file(folder, images) or _yolo_folder(folder, images)


def set_folders(folder: Path) -> list[Path]:
    """The folder and its parents in the same data set, up to the one that contains `images`."""
    above = list(folder.parents)[:3]
    depth = next((k for k, f in enumerate([folder, *above[:2]]) if f.name in IMAGE_FOLDERS), 0)
    return [folder, *above[: depth + 1]]


def split_of(folder: Path) -> str:
    """`val`, for both `images/val` and `val/images`."""
    folder = folder.absolute()
    return (folder.parent if folder.name in IMAGE_FOLDERS else folder).name.lower()


def is_coco(file: Path, images: list[Path]) -> bool:
    """Whether it is a COCO file that names some of these images."""
    if b'"annotations"' not in (text := file.read_bytes().replace(b"\0", b"")):  # even in UTF-16
        return False
    # JSON may escape other letters, so only the end of a name that is plain ASCII is compared.
    listed = set(
        re.findall(rb'(?<![\w.-])([\w.-]*\.[A-Za-z]{3,4})"', re.sub(rb"\\u....", b" ", text))
    )
    return any(re.split(rb"[^\w.-]", bytes(image))[-1] in listed for image in images)


def text_files(folder: Path) -> dict[str, Path]:
    """By stem."""
    return {file.stem: file for file in folder.glob("*.[tT][xX][tT]")}


def _coco_file(folder: Path, images: list[Path]) -> Path | None:
    found = [file for file in _json_files(folder) if is_coco(file, images)]
    for is_better in (lambda f: f.parent == folder, lambda f: f.name.startswith("instances")):
        found = list(filter(is_better, found)) or found
    if len(found) > 1:
        raise InputError(f"{folder}: both {found[0]} and {found[1]} label it; keep one")
    return next(iter(found), None)


def _json_files(folder: Path) -> Iterator[Path]:
    """JSON files that may label this folder. Those of other splits are skipped."""
    folders = set_folders(folder)
    is_in_set = folder.name == "data" or any(
        parent.name in IMAGE_FOLDERS for parent in folders[:-1]
    )
    others = [f.name for f in folder.parent.iterdir() if f.is_dir() and f != folder]
    for place in (place for parent in folders for place in (parent, parent / "annotations")):
        for file in sorted(place.glob("[!.]*.[jJ][sS][oO][nN]")):
            is_shared = is_in_set and not any(_is_for(file, other) for other in others)
            if folder in file.parents or _is_for(file, folder.name) or is_shared:
                yield file


def _is_for(file: Path, split: str) -> bool:
    return split != "annotations" and (file.stem == split or file.stem.endswith(f"_{split}"))


def _yolo_folder(folder: Path, images: list[Path]) -> Path | None:
    label_folders = [
        parent.with_name("labels") / folder.relative_to(parent)
        for parent in set_folders(folder)[:-1]
        if parent.name in IMAGE_FOLDERS
    ]
    stems = {image.stem for image in images}
    for parent in (*label_folders, folder):
        if stems & text_files(parent).keys():
            return parent
    return None
