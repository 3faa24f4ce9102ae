"""tracks.csv and tracks.geojson"""

import csv
import io
import json
from collections.abc import Iterable
from typing import Any

from irst_ros.files import spreadsheet_text
from irst_ros.review.history import Summary

Row = dict[str, Any]
COLUMNS = (
    *("recording", "track_id", "class", "start", "end", "first_frame", "last_frame"),
    *("start_stamp", "detections", "best_score", "x", "y", "w", "h", "speed"),
    *("intensity", "temperature", "azimuth", "elevation"),
    *("position_x", "position_y", "position_z", "latitude", "longitude", "alert", "zones"),
)


def row_of(recording: str, summary: Summary) -> Row:
    """Unknown values are None."""
    best, first, last = summary.best, summary.first, summary.last
    bearing, position = best.bearing, best.position
    values = [
        *(recording, summary.track_id, summary.kind),
        *_rounded(3, first.seconds, last.seconds),
        *(first.frame, last.frame, *_rounded(6, first.stamp), summary.detections),
        *_rounded(4, summary.best_score),
        *_rounded(2, best.x, best.y, summary.width, summary.height, summary.speed),
        *_rounded(4, summary.intensity),
        *_rounded(2, summary.temperature),
        *_rounded(6, *((bearing.azimuth, bearing.elevation) if bearing else [None] * 2)),
        *_rounded(3, *(position.point if position else [None] * 3)),
        *_rounded(8, *((position and position.degrees) or [None] * 2)),
        *(int(summary.alert), "; ".join(summary.zones)),
    ]
    return dict(zip(COLUMNS, values, strict=True))


def as_csv(rows: Iterable[Row]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([COLUMNS, *(map(_as_cell, row.values()) for row in rows)])
    return text.getvalue()


def as_geojson(rows: Iterable[Row]) -> str:
    features = [
        {
            "type": "Feature",
            "geometry": {"type": "Point", "coordinates": [row["longitude"], row["latitude"]]},
            "properties": row,
        }
        for row in rows
        if row["latitude"] is not None
    ]
    return json.dumps({"type": "FeatureCollection", "features": features}, allow_nan=False) + "\n"


def _rounded(digits: int, *values: float | None) -> list[float | None]:
    return [None if value is None else round(float(value), digits) for value in values]


def _as_cell(value: object) -> object:
    return spreadsheet_text(value) if isinstance(value, str) else value
