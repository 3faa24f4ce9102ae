"""Ground truth as text: our CSV, MOT's rows, and the Hui data set's lines."""

import csv
import logging
import math
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from irst_ros.errors import InputError
from irst_ros.files import read_text
from irst_ros.io.labels import Label, Labels
from irst_ros.io.labels.classes import class_name

logger = logging.getLogger(__name__)

CSV_HEADER = r'(?i)(^|[,;\t]) *"?frame"? *([,;\t]|$)'
MOT_CELL = r"[-+]?[\d.,]+(e[-+]?\d+)?"


def read_labels(path: Path) -> Labels:
    labels, lines = Labels(), read_text(path).splitlines()
    start = [line for line in lines[:20] if line.strip()]
    is_csv = path.suffix.lower() == ".csv"
    try:
        if any(re.search(CSV_HEADER, line) for line in start):
            rows = _csv_rows(lines)
        elif (start and _is_mot_row(start[0])) if is_csv else _is_mot_text(start):
            rows, labels.counts_from_one = _mot_rows(lines, _cvat_classes(path)), True
        else:
            rows = _csv_rows(lines) if is_csv else _hui_rows(lines)
        for frame, label in rows:
            labels.add(frame, label)
    except (ValueError, csv.Error) as error:
        raise InputError(f"{path}: {error}") from error
    identities = [label.track_id for here in labels.values() for label in here]
    if len(labels) > 2 and len(set(identities)) == len(identities):
        logger.info("%s: no id occurs twice, so the ids number the rows and are not used", path)
        labels.update({k: [replace(t, track_id="") for t in here] for k, here in labels.items()})
    return labels


def _csv_rows(lines: list[str]) -> Iterator[tuple[int, Label]]:
    start, delimiter, columns = _find_header(lines)
    for number, cells in enumerate(csv.reader(lines[start:], delimiter=delimiter), start + 1):
        cells = [cell.strip() for cell in cells]
        if not any(cells):
            continue
        if len(cells) < len(columns) or any(cells[len(columns) :]):
            raise ValueError(f"line {number} has {len(cells)} cells, and the header {len(columns)}")
        row = dict(zip(columns, cells, strict=False))
        frame, x, y = (number_in_cell(row[name], name, number) for name in ("frame", "x", "y"))
        width, height = (number_in_cell(row.get(name) or "0", name, number) for name in "wh")
        if not frame.is_integer() or min(frame, width, height) < 0:
            raise ValueError(f"line {number}: frame must be whole, and frame, w and h not negative")
        identity = re.sub(r"^(\d+)[.,]0+$", r"\1", row.get("track_id", row.get("id", "")))
        yield int(frame), Label(x, y, width, height, identity, class_name(row.get("class", "")))


def _find_header(lines: list[str]) -> tuple[int, str, list[str]]:
    """The header's line number, delimiter and names. Spreadsheets may put a title above it."""
    aliases = {"width": "w", "height": "h", "track id": "track_id"}
    for number, line in enumerate(lines[:20], 1):
        for delimiter in ",;\t":
            cells = next(csv.reader([line.lower().rstrip(delimiter)], delimiter=delimiter), [])
            columns = [aliases.get(cell.strip(), cell.strip()) for cell in cells]
            if {"frame", "x", "y"} <= set(columns):
                if repeated := [name for name in columns if name and columns.count(name) > 1]:
                    raise ValueError(f"line {number} names the column '{repeated[0]}' twice")
                return number, delimiter, columns
    raise ValueError(
        "no header line names the columns frame, x and y, and the first line is not a MOT row"
    )


def _mot_cells(line: str) -> list[str]:
    line = line.strip(",; \t")
    delimiter = next((mark for mark in ";\t," if mark in line), " ")
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter), [])]


def _is_mot_row(line: str) -> bool:
    cells = _mot_cells(line)[:6]
    return len(cells) == 6 and all(re.fullmatch(MOT_CELL, cell, re.IGNORECASE) for cell in cells)


def _is_mot_text(start: list[str]) -> bool:
    return not start or any(map(_is_mot_row, start))


def _cvat_classes(path: Path) -> list[str]:
    """CVAT lists them beside its MOT text. The MOT benchmarks have no such file."""
    names = path.with_name("labels.txt")
    is_cvat = path.name == "gt.txt" and names.is_file()
    return [*map(class_name, read_text(names).splitlines())] if is_cvat else []


def _mot_rows(lines: list[str], classes: list[str]) -> Iterator[tuple[int, Label]]:
    """Lines of `frame,id,left,top,width,height[,counts,class,...]`, with frames from 1.

    Pixels count from 1 too, except in CVAT's files.
    """
    origin, kinds = 0 if classes else 1, {str(k): kind for k, kind in enumerate(classes, 1)}
    columns = ("frame", "id", "left", "top", "width", "height", "the seventh cell")
    for number, line in enumerate(lines, 1):
        if not any(cells := _mot_cells(line)):
            continue
        values = [number_in_cell(*pair, number) for pair in zip(cells, columns, strict=False)]
        if len(values) < 6:
            raise ValueError(f"line {number} has {len(values)} cells, and MOT text has 6 or more")
        frame, identity, left, top, width, height, *counts = values
        if not frame.is_integer() or frame < 1 or min(width, height) < 0:
            raise ValueError(f"line {number}: MOT's frames count from 1, and no size is negative")
        if counts != [0]:
            name = f"{identity:.0f}" * (identity >= 0)
            box, kind = (left - origin, top - origin, width, height), "".join(cells[7:8])
            yield int(frame), Label.from_corner(*box, name, kinds.get(kind, ""))


def _hui_rows(lines: list[str]) -> Iterator[tuple[int, Label]]:
    """Lines of `frame:K COUNT object:ID X Y ...`."""
    frames = 0
    for number, saved in enumerate(lines, 1):
        # A spreadsheet may have saved it with quotes, semicolons or commas.
        line = re.sub('[";,]' if re.match(r"[^\t ;]*,", saved) else '[";]', " ", saved)
        if not (match := re.match(r"\s*frame:\s*(\d+)(?:\s+(\d+))?(.*)", line, re.IGNORECASE)):
            if (frames and line.strip()) or "object:" in line:
                raise ValueError(f"line {number} does not start with 'frame:K'")
            continue
        frames += 1
        frame, count, rest = match.groups()
        objects = re.findall(r"object:\s*(\S+)\s+(\S+)\s+(\S+)", rest, re.IGNORECASE)
        wanted = len(objects) if count is None else int(count)
        if len(objects) < wanted:
            raise ValueError(f"line {number} counts {count} targets but lists {len(objects)}")
        for name, x, y in objects[:wanted]:
            label = Label(
                number_in_cell(x, "x", number), number_in_cell(y, "y", number), track_id=name
            )
            yield int(frame), label
    if not frames:
        raise ValueError("it has no CSV header, no MOT row, and no line that starts 'frame:K'")


def number_in_cell(text: str, column: str, line: int) -> float:
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ValueError(f"line {line}: {column} is '{text}', which is not a number")
    return value
