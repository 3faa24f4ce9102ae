"""Measures the gain from fine-tuning on a camera that the bundled weights have never seen.

It adds the noise of an analogue video link to real clips, and runs measure_review_loop.py on them.
The clips that it scores were not used to train either set of weights.

Usage: python tools/measure_fine_tuning.py HALMSTAD_TRAINING_CLIPS NEW_FOLDER [--jobs N]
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


def degraded(image: Array) -> Array:
    """A drifting herringbone pattern, and short bright dashes."""
    rows, columns = np.indices(image.shape)
    noise = 7 * np.sin(1.1 * columns + 0.6 * rows + rng.uniform(0, 2 * np.pi))
    for y, x in rng.integers(0, image.shape, (rng.poisson(6), 2)):
        noise[y, x : x + rng.integers(2, 7)] += rng.uniform(30, 120)
    return (image + noise).clip(0, 255).astype(np.uint8)


clips, out = find_sequences([Path(sys.argv[1])]), Path(sys.argv[2])
held_out = held_out_sequences(read_recipe("fast"), clips)
training = [clip for clip in clips if clip not in held_out]
for part, paths in {"scored": held_out[::2], "reviewed": training[::16]}.items():
    for path in paths:
        (folder := out / part / path.stem).mkdir(parents=True)
        shutil.copy(path.with_suffix(".csv"), folder.parent)
        for frame in open_sequence(path):
            cv2.imwrite(str(folder / f"{frame.number}.png"), degraded(to_intensity(frame.image)))
loop = Path(__file__).with_name("measure_review_loop.py")
folders = out / "reviewed", out / "scored", out / "loop"
subprocess.run([sys.executable, loop, *folders, *sys.argv[3:]], check=True)
