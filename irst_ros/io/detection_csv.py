"""Writes detections as CSV."""

import contextlib
import csv
import io
from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

from irst_ros.files import spreadsheet_text
from irst_ros.io.checksums import ChecksumFile
from irst_ros.io.frame import Frame
from irst_ros.results import Result
from irst_ros.tracking.report import is_reported
from irst_ros.tracking.tracks import Track

HEADER = (
    "frame,stamp,x,y,w,h,score,track_id,class,velocity_x,velocity_y,intensity,locked,"
    "azimuth,elevation,position_x,position_y,position_z,latitude,longitude,"
    "temperature,covariance_xx,covariance_xy,covariance_yy\n"
)


def has_result_columns(path: Path) -> bool:
    return path.is_file() and path.read_bytes().startswith(b"frame,stamp,x,y,w,h,score,track_id")


class CsvWriter:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._file: TextIO | None = None

    def write(self, frame: Frame, result: Result) -> None:
        # Open late, so that a run that fails to start does not replace an older file.
        if self._file is None:
            # Each frame's rows are written together, so an interrupted run leaves a readable file.
            self._file = self._path.open("w", buffering=1, encoding="utf-8", newline="")
            self._checksum_file = ChecksumFile(self._path)
            self._file.write(HEADER)
        rows = io.StringIO()
        csv.writer(rows, lineterminator="\n").writerows(
            [frame.number, f"{frame.stamp:.6f}", *_cells(track)]
            for track in result.tracks
            if is_reported(track)
        )
        self._file.write(rows.getvalue())
        self._checksum_file.update()

    def close(self) -> None:
        if self._file is not None:
            with contextlib.closing(self._checksum_file):
                self._file.close()


def _cells(track: Track) -> list[object]:
    bearing, position = track.bearing, track.position
    return [
        *_numbers((track.x, track.y, track.width, track.height), ".2f"),
        f"{track.score:.4f}",
        track.id,
        spreadsheet_text(track.kind),
        *_numbers(track.velocity, ".2f"),
        *_numbers([track.intensity], ".7g"),
        int(track.locked),
        *_numbers((bearing.azimuth, bearing.elevation) if bearing else [None] * 2, ".6f"),
        *_numbers(position.point if position else [None] * 3, ".3f"),
        *_numbers((position and position.degrees) or [None] * 2, ".8f"),
        *_numbers([track.temperature], ".2f"),
        *_numbers(position.covariance.flat[[0, 1, 4]] if position else [None] * 3, ".6g"),
    ]


def _numbers(values: Iterable[float | None], form: str) -> list[str]:
    return ["" if value is None else format(value, form) for value in values]
