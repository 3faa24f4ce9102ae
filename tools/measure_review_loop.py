"""Measures what fine-tuning on a review's marks gains on other clips.

It reviews labelled footage with the labels hidden. The labels then stand in for the user: a track
is marked, by key in the real page, as real or false if most of its boxes agree on that.

Usage: python tools/measure_review_loop.py FOOTAGE OTHER_FOOTAGE NEW_FOLDER [--steps N]
"""

import argparse
import csv
import json
import shutil
import subprocess
import sys
import zipfile
from collections import Counter, defaultdict
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from irst_ros.evaluation.scoring import RADIUS, distances
from irst_ros.io.labels import Label
from irst_ros.io.labels.loading import required_labels
from irst_ros.io.labels.text import read_labels
from irst_ros.io.paths import find_sequences, name_of
from irst_ros.io.sequences import ReadOptions, open_sequence
from irst_ros.tracking.tracks import Detection

AGREEMENT = 0.7
REAL, FALSE, UNMARKED = "r", "f", "ArrowRight"
FIGURES = ("hits", "false_alarms", "misses", "precision", "recall", "f1", "false_tracks_per_minute")


def irst(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", "irst_ros", *map(str, arguments)], check=True)


def save_labels(page: Page, folder: Path) -> None:
    page.click("#open-save")
    with page.expect_download(timeout=0) as download:
        page.click("#save-labels")
    zipfile.ZipFile(download.value.path()).extractall(folder)
    page.keyboard.press("Escape")


def touches(box: Label, labels: list[Label]) -> bool:
    return bool((distances([Detection(box.x, box.y, 0, 0, 1)], labels, RADIUS) <= 1).any())


def keys_for(clip: Path, tracked: Path) -> dict[str, str]:
    """The key to press, by track id."""
    truth = required_labels(open_sequence(clip), ReadOptions())
    votes: dict[str, list[str]] = defaultdict(list)
    for frame, boxes in read_labels(tracked).items():
        for box in boxes:
            otherwise = UNMARKED if touches(box, truth.ignored.get(frame, [])) else FALSE
            votes[box.track_id].append(REAL if touches(box, truth.get(frame, [])) else otherwise)
    return {
        track: key
        for track, own in votes.items()
        for key in (REAL, FALSE)
        if own.count(key) >= AGREEMENT * len(own)
    }


def mark(page: Page, clips: list[Path], out: Path) -> None:
    if page.is_visible("#show-all"):
        page.click("#show-all")
    # Saving every track as real gives the boxes to compare with the labels.
    page.select_option("#mark-rest", "real")
    save_labels(page, out / "tracked")
    page.click("#undo")
    tracked = out / "tracked" / "data_label"
    keys = {name_of(clip): keys_for(clip, tracked / f"{name_of(clip)}.csv") for clip in clips}
    rows = csv.DictReader((out / "review" / "tracks.csv").read_text("utf-8").splitlines())
    presses = [keys[row["recording"]].get(row["track_id"], UNMARKED) for row in rows]
    for key in ("Home", *presses):
        page.keyboard.press(key)
    counts = Counter(presses)
    print(f"{counts[REAL]} real, {counts[FALSE]} false, {counts[UNMARKED]} unmarked")
    print("the page says:", page.text_content("#save-summary"))
    save_labels(page, out / "footage")


parser = argparse.ArgumentParser(description=__doc__)
for name in ("footage", "other", "out"):
    parser.add_argument(name, type=Path)
parser.add_argument("--steps", help="for irst train")
parser.add_argument("--jobs", default="0", help="for irst review and irst eval")
parser.add_argument("--set", action="append", default=[], help="for irst review alone")
given = parser.parse_args()
clips, out, jobs = find_sequences([given.footage]), given.out.absolute(), f"--jobs={given.jobs}"
(out / "footage").mkdir(parents=True)
for clip in clips:
    (out / "footage" / clip.name).symlink_to(clip.resolve())
irst("review", out / "footage", "--out", out / "review", jobs, *(f"--set={s}" for s in given.set))
with sync_playwright() as playwright:
    page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
    page.goto((out / "review" / "review.html").as_uri())
    mark(page, clips, out)
weights = out / "tuned.safetensors"
irst("train", out / "footage", "--out", weights, *[f"--steps={given.steps}"] * bool(given.steps))
irst("eval", given.other, "--out", out / "before", jobs)
irst("eval", given.other, "--out", out / "after", jobs, f"--set=detector.weights={weights}")
for name in ("before", "after"):
    overall = json.loads((out / name / "metrics.json").read_text())["overall"]
    print(name, ", ".join(f"{figure} {overall[figure]:.5g}" for figure in FIGURES))
