"""Scores the detector before and after fine-tuning, on footage spoilt as by an analogue video link.

It scores the clips that the bundled weights never learnt, and fine-tunes on other ones.

Usage: python tools/measure_fine_tuning.py HALMSTAD_TRAINING_CLIPS NEW_FOLDER
"""

import shutil
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np

from irst_ros.arrays import Array
from irst_ros.imaging.intensity import to_intensity
from irst_ros.io.paths import find_sequences
from irst_ros.io.sequences import open_sequence
from irst_ros.training.recipe import read_recipe
from irst_ros.training.sources import held_out_sequences

rng = np.random.default_rng(0)


def spoilt(image: Array) -> Array:
    """A drifting herringbone pattern, and short bright dashes."""
    rows, columns = np.indices(image.shape)
    noise = 7 * np.sin(1.1 * columns + 0.6 * rows + rng.uniform(0, 2 * np.pi))
    for y, x in rng.integers(0, image.shape, (rng.poisson(6), 2)):
        noise[y, x : x + rng.integers(2, 7)] += rng.uniform(30, 120)
    return (image + noise).clip(0, 255).astype(np.uint8)


def irst(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", "irst_ros", *map(str, arguments)], check=True)


clips, out = find_sequences([Path(sys.argv[1])]), Path(sys.argv[2])
unseen = held_out_sequences(read_recipe("fast"), clips)
learnt = [clip for clip in clips if clip not in unseen][::8]
for part, paths in {"unseen": unseen, "learnt": learnt}.items():
    for path in paths:
        (folder := out / part / path.stem).mkdir(parents=True)
        shutil.copy(path.with_suffix(".csv"), folder.parent)
        for frame in open_sequence(path):
            cv2.imwrite(str(folder / f"{frame.number}.png"), spoilt(to_intensity(frame.image)))
irst("eval", out / "unseen")
irst("train", out / "learnt", "--out", out / "tuned.safetensors")
irst("eval", out / "unseen", "--set", f"detector.weights={out / 'tuned.safetensors'}")
