"""Times the review of a synthetic hour at 30 Hz with 2,000 tracks of 5 s, without the pipeline.

Usage: python tools/measure_review_page.py NEW_FOLDER
"""

import resource
import shutil
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import cast

import numpy as np
from playwright.sync_api import sync_playwright

from irst_ros.io.frame import Frame, Sequence
from irst_ros.locating.results import Position
from irst_ros.results import Result, Status
from irst_ros.review.outputs import PAGE, write_outputs
from irst_ros.review.recording import Collector
from irst_ros.settings import Settings
from irst_ros.simulation.scenario import Scenario, raw_frames
from irst_ros.tracking.tracks import Track, TrackState

RATE, FRAMES, TRACKS, LIFE = 30, 108_000, 2000, 150
SPACING = FRAMES // TRACKS
rng = np.random.default_rng(0)
starts, velocities = rng.uniform(100, 400, (TRACKS, 2)), rng.normal(0, 10, (TRACKS, 2))


def track_at(index: int, frame: int) -> Track:
    age = (frame - index * SPACING) / RATE
    x, y = (starts[index] + age * velocities[index] + rng.normal(0, 0.3, 2)).tolist()
    state = TrackState.LOST if age == LIFE / RATE else TrackState.CONFIRMED
    motion = x, y, tuple(velocities[index]), np.eye(4)
    width, height, score = rng.uniform((3, 3, 0.5), (4, 4, 1)).tolist()
    position = Position(np.array([x, -y, 0]), np.eye(3))
    return Track(
        index + 1, state, False, age, *motion, width, height, score, 9, (x, y, 9), position=position
    )


def timed(title: str, action: Callable[[], object], repeats: int = 1) -> None:
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        page.evaluate("new Promise(requestAnimationFrame)")
        seconds.append(time.perf_counter() - start)
    print(f"{title}: {statistics.median(seconds):.3f} s")


def save() -> None:
    with page.expect_download(timeout=0):
        page.click("#save-labels")


out = Path(sys.argv[1]).absolute()
images = [image for image, _ in raw_frames(Scenario(640, 512, 0, 0).flight(), 7)]
collector = Collector(cast(Sequence, SimpleNamespace(path=out / "a.mp4", numbers=[])), Settings())
began = time.process_time()
for k in range(FRAMES):
    living = range(max(-((LIFE - k) // SPACING), 0), k // SPACING + 1)
    tracks = [track_at(index, k) for index in living]
    result = Result([], tracks, Status.RUNNING, (512, 640), np.zeros(2), None, [], 1.0)
    collector.add(Frame(k, k / RATE, images[k % len(images)]), result)
write_outputs(out, {"hour": collector.recording()}, {}, Settings())
print(f"gathering and writing: {time.process_time() - began:.0f} s of CPU time")
print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3:.0f} MB")
print(f"page: {(out / PAGE).stat().st_size / 1e6:.1f} MB")
with sync_playwright() as playwright:
    page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
    timed("opening", lambda: page.goto((out / PAGE).as_uri()), 3)
    timed("marking", lambda: page.keyboard.press("r"), 21)
    orders = iter(["speed", "size", "best_score"])
    timed("sorting", lambda: page.select_option("[name=sort]", next(orders)), 3)
    page.click("#open-save")
    timed("saving labels", save)
