"""Tells videos, image folders and bags apart, and finds them."""

import re
from pathlib import Path

IMAGE_SUFFIXES = {".png", ".bmp", ".jpg", ".jpeg", ".tif", ".tiff", ".pgm"}
VIDEO_SUFFIXES = {".mp4", ".avi", ".mkv", ".mov", ".webm", ".mpg", ".m4v"}
BAG_SUFFIXES = {".mcap", ".db3", ".bag"}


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


def find_sequences(path: Path) -> list[Path]:
    """`path` itself if it is a sequence, else the sequences below it."""
    if not path.is_dir() or (is_bag(path) and not files_in(path, {".csv", ".txt"})):
        return [path]
    found = [path] if files_in(path, IMAGE_SUFFIXES) else []
    found += files_in(path, VIDEO_SUFFIXES | BAG_SUFFIXES)
    for folder in sorted(
        child for child in path.iterdir() if child.is_dir() and child not in found
    ):
        found += find_sequences(folder)
    return found
