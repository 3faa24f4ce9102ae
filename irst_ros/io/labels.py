"""Ground truth: our CSV, and the Hui data set's text files."""

import csv
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from irst_ros.errors import InputError


@dataclass(frozen=True)
class Label:
    x: float
    y: float
    width: float = 0.0
    """Zero for a point label."""
    height: float = 0.0
    track_id: str = ""


Labels = dict[int, list[Label]]


def find_labels(sequence: Path) -> Path | None:
    """The label file beside a video or image folder, or in a sibling `data_label` folder."""
    sequence = sequence.resolve()
    name = sequence.name if sequence.is_dir() else sequence.stem
    folders = (sequence.parent, sequence.parent / "data_label")
    candidates = (folder / f"{name}{suffix}" for folder in folders for suffix in (".csv", ".txt"))
    return next(filter(Path.is_file, candidates), None)


def read_labels(path: Path) -> Labels:
    """Labels by frame number. A frame with no entry has no target."""
    try:
        lines = path.read_text("utf-8-sig").splitlines()
        rows = list(_csv_rows(lines) if path.suffix.lower() == ".csv" else _hui_rows(lines))
    except (OSError, ValueError, csv.Error) as error:
        raise InputError(f"{path}: {error}") from error
    labels: Labels = defaultdict(list)
    for frame, label in rows:
        labels[frame].append(label)
    return dict(labels)


def _csv_rows(lines: list[str]) -> Iterator[tuple[int, Label]]:
    start, delimiter, columns = _find_header(lines)
    for number, cells in enumerate(csv.reader(lines[start:], delimiter=delimiter), start + 1):
        cells = [cell.strip() for cell in cells]
        if not any(cells):
            continue
        if len(cells) < len(columns) or any(cells[len(columns) :]):
            raise ValueError(f"line {number} has {len(cells)} cells, and the header {len(columns)}")
        row = dict(zip(columns, cells, strict=False))
        frame, x, y = (_number(row[name], name, number) for name in ("frame", "x", "y"))
        width, height = (_number(row.get(name) or "0", name, number) for name in "wh")
        if not frame.is_integer() or min(frame, width, height) < 0:
            raise ValueError(f"line {number}: frame must be whole, and frame, w and h not negative")
        yield int(frame), Label(x, y, width, height, row.get("track_id", ""))


def _find_header(lines: list[str]) -> tuple[int, str, list[str]]:
    """The header's line number, delimiter and names. Spreadsheets may put a title above it."""
    aliases = {"width": "w", "height": "h", "id": "track_id", "track id": "track_id"}
    for number, line in enumerate(lines[:20], 1):
        for delimiter in ",;\t":
            cells = next(csv.reader([line.lower().rstrip(delimiter)], delimiter=delimiter), [])
            columns = [aliases.get(cell.strip(), cell.strip()) for cell in cells]
            if {"frame", "x", "y"} <= set(columns):
                if repeated := [name for name in columns if name and columns.count(name) > 1]:
                    raise ValueError(f"line {number} names the column '{repeated[0]}' twice")
                return number, delimiter, columns
    raise ValueError("no header line names the columns frame, x and y")


def _hui_rows(lines: list[str]) -> Iterator[tuple[int, Label]]:
    """Lines of `frame:K COUNT object:ID X Y ...`."""
    frames = 0
    for number, line in enumerate(lines, 1):
        if not (match := re.match(r"\s*frame:\s*(\d+)(?:\s+(\d+))?(.*)", line, re.IGNORECASE)):
            if frames and line.strip():
                raise ValueError(f"line {number} does not start with 'frame:K'")
            continue
        frames += 1
        frame, count, rest = match.groups()
        objects = re.findall(r"object:\s*(\S+)\s+(\S+)\s+(\S+)", rest, re.IGNORECASE)
        wanted = len(objects) if count is None else int(count)
        if len(objects) < wanted:
            raise ValueError(f"line {number} counts {count} targets but lists {len(objects)}")
        for name, x, y in objects[:wanted]:
            label = Label(_number(x, "x", number), _number(y, "y", number), track_id=name)
            yield int(frame), label
    if not frames:
        raise ValueError("no line starts with 'frame:K', as labels in Hui's format do")


def _number(text: str, column: str, line: int) -> float:
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ValueError(f"line {line}: {column} is '{text}', which is not a number")
    return value
