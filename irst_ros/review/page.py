"""Builds review.html, with its data, images, style and scripts inside it."""

import base64
import hashlib
import io
import json
import os
from pathlib import Path
from typing import Any

import jinja2

from irst_ros.io.paths import find_labels, reviewed_label_path
from irst_ros.review.history import BOX_COLUMNS, Reviewed
from irst_ros.review.recording import Recording
from irst_ros.review.tables import row_of
from irst_ros.settings import Settings

HERE = Path(__file__).parent
SCRIPTS = ("common", "marks", "zip", "saving", "cards", "timeline", "plan", "detail", "main")
"""They become one module, in this order."""


def render_page(
    recordings: dict[str, Recording], errors: dict[str, str], settings: Settings
) -> bytes:
    places = {name: reviewed_label_path(r.path) for name, r in recordings.items()}
    root = Path(os.path.commonpath([place.parent.parent for place in places.values()]))
    data = {
        "boxColumns": BOX_COLUMNS,
        "recordings": [
            _recording(name, recording, places[name].relative_to(root))
            for name, recording in recordings.items()
        ],
    }
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(HERE), autoescape=True, undefined=jinja2.StrictUndefined
    )
    # Encode in pieces. As one string, the page would need ten times its size in memory.
    pieces = json.JSONEncoder(default=_base64, separators=(",", ":")).iterencode(data)
    texts = environment.get_template("review.html.jinja").generate(
        title=next(iter(recordings)) if len(recordings) == 1 else root.name,
        root=root,
        labelled=[name for name, r in recordings.items() if find_labels(r.path)],
        errors=errors,
        settings=settings.changes(),
        # So that a name cannot close the script tag.
        data=(piece.replace("<", "\\u003c") for piece in pieces),
        style=(HERE / "review.css").read_text("utf-8"),
        script="\n".join((HERE / f"{name}.js").read_text("utf-8") for name in SCRIPTS),
    )
    page = io.BytesIO()
    page.writelines(text.encode(errors="replace") for text in texts)
    return page.getvalue()


def _recording(name: str, recording: Recording, labels: Path) -> dict[str, Any]:
    return {
        "name": name,
        "labelStem": labels.with_suffix("").as_posix(),
        "seconds": recording.seconds,
        "scenes": [vars(scene) for scene in recording.scenes],
        "tracks": [_track(name, labels.stem, track) for track in recording.tracks],
    }


def _track(recording: str, stem: str, track: Reviewed) -> dict[str, Any]:
    known = {k: v for k, v in row_of(recording, track.summary).items() if v is not None}
    return known | {
        # Marks are keyed by the exact boxes, because other settings can give the id to another
        # object.
        "key": hashlib.sha256(os.fsencode(stem) + track.boxes).hexdigest()[:16],
        "boxes": track.boxes,
        "strip": track.strip,
        "crops": track.crops,
        "scene": track.scene,
        "ground": [(round(x, 2), round(y, 2)) for x, y in track.ground_path],
    }


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
