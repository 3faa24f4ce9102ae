"""Writes a review's three files, after checking that they overwrite nothing valuable."""

from pathlib import Path

from irst_ros.errors import InputError
from irst_ros.io.checksums import write_with_checksum
from irst_ros.io.overwriting import refuse_label_path, refuse_replacing
from irst_ros.io.paths import reviewed_label_path
from irst_ros.review.page import render_page
from irst_ros.review.recording import Recording
from irst_ros.review.tables import as_csv, as_geojson, row_of
from irst_ros.settings import Settings

PAGE, TABLE, MAP = "review.html", "tracks.csv", "tracks.geojson"


def prepare_outputs(folder: Path, sequences: list[Path]) -> None:
    """Call it before processing, so that a refusal comes early."""
    owners: dict[Path, Path] = {}
    for sequence in sequences:
        if (other := owners.setdefault(reviewed_label_path(sequence), sequence)) != sequence:
            raise InputError(f"{other} and {sequence} would share their labels; rename one")
    refuse_label_path(folder, *sequences)
    for name in (PAGE, TABLE, MAP):
        refuse_label_path(folder / name, *sequences)
        refuse_replacing(folder / name, "review")
    folder.mkdir(parents=True, exist_ok=True)


def write_outputs(
    folder: Path, recordings: dict[str, Recording], errors: dict[str, str], settings: Settings
) -> None:
    rows = [row_of(name, track.summary) for name, r in recordings.items() for track in r.tracks]
    write_with_checksum(folder / TABLE, as_csv(rows).encode(errors="replace"))
    write_with_checksum(folder / MAP, as_geojson(rows).encode())
    write_with_checksum(folder / PAGE, render_page(recordings, errors, settings))
