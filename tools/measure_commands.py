"""Times each command as a user runs it, start-up included, on each kind of input.

Usage: python tools/measure_commands.py
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

sys.path.append(str(Path(__file__).parents[1] / "test"))
from bagging import write_bag

from irst_ros.io.image_folder import ImageFolder

FRAMES = 300


def timed(title: str, *arguments: object) -> None:
    start = time.perf_counter()
    command = [sys.executable, "-m", "irst_ros", *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed")
    print(
        f"| {title} | {time.perf_counter() - start:.2f} | {usage.ru_utime + usage.ru_stime:.2f} |"
    )


with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    print("| Command | Seconds | CPU seconds |")
    timed("`--help`", "--help")
    timed("`simulate`", "simulate", "flight", "--frames", FRAMES, "--seed", 900)
    timed("`simulate`, no targets", "simulate", "empty", "--frames", FRAMES, "--targets", 0)
    Path("one").mkdir()
    Path("one/0.png").symlink_to("../flight/0.png")
    timed("`detect`, one frame, first start", "detect", "one")
    timed("`detect`, one frame", "detect", "one")
    images = [frame.image for frame in ImageFolder(Path("flight"))]
    video = cv2.VideoWriter("film.mp4", cv2.VideoWriter.fourcc(*"mp4v"), 30, (640, 512), False)
    for image in images:
        video.write(((image - 7000.0) / 4).clip(0, 255).astype(np.uint8))
    video.release()
    inputs = {"PNG folder": "flight", "MP4": "film.mp4"}
    for title, kind in {"MCAP": "mcap", "SQLite": "sqlite", "ROS 1 bag": "ros1"}.items():
        inputs[title] = str(write_bag(Path(kind + ".bag" * (kind == "ros1")), images, kind))
    for title, name in inputs.items():
        timed(f"`detect`, {title}", "detect", name, "--out", "found.csv")
    timed("`detect --out BAG`", "detect", "flight", "--out", "found")
    timed("`detect --video`", "detect", "flight", "--video", "found.mp4")
    timed("`eval`", "eval", "flight")
    timed("`eval --out`", "eval", "flight", "--out", "scores")
    timed("`calibrate`", "calibrate", "empty", "--out", "camera.yaml")
    timed("`export`", "export", "--out", "detector.onnx")
    timed("`train --steps 200`", "train", "flight", "--steps", 200, "--out", "tuned.safetensors")
