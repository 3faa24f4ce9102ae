"""Prints recall in simulation against a target's signal-to-clutter ratio, speed and size.

Usage: python tools/measure_limits.py
"""

import statistics

import numpy as np

from irst_ros.evaluation.evaluate import Evaluation
from irst_ros.evaluation.outcome import Outcome
from irst_ros.io.frame import DEFAULT_FPS, Frame
from irst_ros.io.labels import Label, Labels
from irst_ros.pipeline import Pipeline
from irst_ros.running import process_all
from irst_ros.simulation.flight import Body
from irst_ros.simulation.randomness import rotation
from irst_ros.simulation.scenario import BLUR, Scenario, raw_frames
from irst_ros.simulation.scenes import make_scene
from irst_ros.simulation.sprites import Sprite

SIDE, FRAMES, WARM_UP, SEEDS, ORBIT = 256, 90, 30, range(700, 708), 70.0
USUAL = {"peak": 40.0, "speed": 1.0, "size": 2.0}
SWEEPS = {
    "peak": (4, 6, 9, 14, 20, 40),
    "speed": (0, 0.03, 0.1, 0.3, 3, 6, 12),
    "size": (0.5, 5, 10, 20, 30, 45),
}
BACKDROPS = {"sky": 1.2, "ground": 0.0}
pipeline = Pipeline()


def fly(seed: int, sky: float, peak: float, speed: float, size: float) -> Outcome:
    """One target on a circle, which keeps it in view at any speed."""
    rng = np.random.default_rng(seed)
    flight = Scenario(SIDE, SIDE, 0, seed).flight(make_scene(rng, 384, sky))
    arm = rotation(rng.uniform(0, 2 * np.pi)) @ (ORBIT, 0)
    body = Body(
        Sprite(rng, size, BLUR),
        SIDE / 2 + flight.pan.middle,  # type: ignore[attr-defined]
        lambda time: rotation(speed * time / ORBIT) @ arm,
        lambda time: peak,
    )
    flight.bodies.append(body)
    frames, labels = [], Labels()
    for number, (image, truth) in enumerate(raw_frames(flight, FRAMES)):
        frames.append(Frame(number, number / DEFAULT_FPS, image))
        labels[number] = [Label(*box) for box in truth.values()]
    pipeline.reset()
    found = [(frame, result.detections) for frame, result in process_all(pipeline, frames)]
    return Evaluation().scored(found[WARM_UP:], labels)


for name, values in SWEEPS.items():
    print(f"\n| {name} |", " | ".join(map(str, values)), "|")
    for backdrop, sky in BACKDROPS.items():
        cells = []
        for value in values:
            rows = [r for s in SEEDS for r in fly(s, sky, **USUAL | {name: value}).labels]
            ratio = f" ({statistics.median(r.local_scr for r in rows):.1f})" * (name == "peak")
            cells.append(f"{100 * statistics.fmean(r.is_hit for r in rows):.0f}{ratio}")
        print(f"| {backdrop} |", " | ".join(cells), "|", flush=True)
