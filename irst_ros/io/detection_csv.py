"""Writes detections as CSV."""

import contextlib
from pathlib import Path
from typing import TextIO

from irst_ros.io.frame import Frame
from irst_ros.io.receipts import Receipt
from irst_ros.results import Result

HEADER = "frame,stamp,x,y,w,h,score,track_id,class\n"


def has_result_columns(path: Path) -> bool:
    return path.is_file() and path.read_bytes().startswith(b"frame,stamp,x,y,w,h,score,track_id")


class CsvWriter:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._file: TextIO | None = None

    def write(self, frame: Frame, result: Result) -> None:
        # Not before the first result, so that a run that cannot start leaves an older file alone.
        if self._file is None:
            # Each frame's rows go out whole, so an interrupted run leaves a readable file.
            self._file = self._path.open("w", buffering=1, encoding="ascii", newline="")
            self._receipt = Receipt(self._path)
            self._file.write(HEADER)
        rows = (
            f"{frame.number},{frame.stamp:.6f},{d.x:.2f},{d.y:.2f},{d.width:.2f},{d.height:.2f},"
            f"{d.score:.4f},{d.track_id},{d.kind}\n"
            for d in result.detections
        )
        self._file.write("".join(rows))
        self._receipt.update()

    def close(self) -> None:
        if self._file is not None:
            with contextlib.closing(self._receipt):
                self._file.close()
