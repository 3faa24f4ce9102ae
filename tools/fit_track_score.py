"""Fits the tracker's two models, and writes them to tracking/bundled.

It uses the footage that the `fast` recipe holds out, and simulated trials, a third of them over
its held-out stills. Some training clips are added, since the others have few false tracks on
real clutter. The LLR's weights are searched for the fewest errors on the replayed
measurements. The confidence is a logistic regression, so it is calibrated.

Usage: fit_track_score.py TRAINING_DATA [SETTING=VALUE …]
"""

import json
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from irst_ros import Detection, Pipeline, Settings
from irst_ros.arrays import Array
from irst_ros.detection.architecture import read_detector
from irst_ros.evaluation.replay import Recorded, record, replay
from irst_ros.evaluation.scoring import RADIUS, counted, distances, match
from irst_ros.imaging.image_files import read_image
from irst_ros.io.labels import Labels
from irst_ros.io.labels.loading import required_labels
from irst_ros.io.paths import IMAGE_SUFFIXES, files_in, find_sequences
from irst_ros.io.sequences import ReadOptions, open_sequence
from irst_ros.settings import load_settings
from irst_ros.simulation.scenes import Scene
from irst_ros.simulation.trials import KINDS, trial
from irst_ros.tracking.score import ScoreModel, bundled_file, track_features
from irst_ros.tracking.tracker import Tracker
from irst_ros.training.recipe import read_recipe
from irst_ros.training.sources import HELD_OUT_STILLS, held_out_sequences

FIRST_SEED, RIDGE, REAL_WEIGHT = 100, 1e-4, 4.0
TRAINING_CLIP_STEP = 3
FALSE_ALARM_COST = 1.5
NEVER_NEGATIVE = ("score", "llr", "margin", "recent_margin", "age")
"""A higher value of these must never lower a track's confidence."""
TRIALS = {"formation": 1, "faint": 10, "slow-100": 1, "slow-30": 3, "pan-tilt": 6, "empty": 6}
TRIALS |= {"hovering": 6, "ground": 12, "near": 8}
NEED_A_VERIFIER = ("snow", "parallax", "pan-tilt", "black-hot", "near")
"""A one-stage detector fails in these trials. Fitting to them would delay all its tracks."""
STEPS = {"isolated_at_rest": 0.5, "bias": 0.5, "first": 1.0, "movement": 0.5, "like_dust": 0.5}
"""The search's step sizes. The other weights multiply log-odds, and take steps of 0.2."""


class Case(NamedTuple):
    recording: list[Recorded]
    labels: Labels
    weight: float = 1.0


def validation_set(data: Path, pipeline: Pipeline) -> Iterator[Case]:
    architecture = read_detector(pipeline.settings.detector.weights).architecture
    beyond = () if architecture.has_verifier else NEED_A_VERIFIER
    clips = [path for path in find_sequences([data]) if path.name != "backgrounds"]
    weights = dict.fromkeys(held_out_sequences(read_recipe("fast"), clips), REAL_WEIGHT)
    trained = [path for path in clips if path not in weights]
    for path, weight in (weights | dict.fromkeys(trained[::-TRAINING_CLIP_STEP], 1.0)).items():
        labels = required_labels(sequence := open_sequence(path), ReadOptions())
        yield Case(list(record(pipeline, sequence)), labels, weight)
    stills = files_in(data / "backgrounds", IMAGE_SUFFIXES)
    stills = stills[-(len(stills) // HELD_OUT_STILLS) :]
    for kind in (kind for kind in KINDS if kind not in beyond):
        for seed in range(FIRST_SEED, FIRST_SEED + TRIALS.get(kind, 4)):
            still = read_image(stills[(7 * seed + 5 * len(kind)) % len(stills)])
            is_real = seed % 3 == 0 or kind == "ground"
            ground = Scene([np.atleast_3d(still)[..., 0].copy()]) if is_real else None
            labels = Labels()
            yield Case(list(record(pipeline, trial(kind, seed, ground).frames(labels))), labels)


def verdicts(found: list[Detection], labels: Labels, number: int) -> list[tuple[int, str | None]]:
    """Each counted detection's track id, and the id of the label that it hits."""
    here = labels.get(number, [])
    found = list(counted(found, here, labels.ignored.get(number, [])))
    hits = match(found, distances(found, here, RADIUS))
    return [
        (d.track_id, here[hits[k]].track_id if k in hits else None) for k, d in enumerate(found)
    ]


def cost(case: Case, settings: Settings, model: ScoreModel) -> float:
    """Errors for each label. A false alarm counts more than a miss, and a second id less."""
    pairs: Counter[tuple[int, str | None]] = Counter()
    results = replay(Tracker(settings, model), case.recording)
    for (number, _, _), found in zip(case.recording, results, strict=True):
        pairs.update(verdicts(found, case.labels, number) if found else ())
    false_alarms = sum(count for (_, label), count in pairs.items() if label is None)
    longest = {label: count for (_, label), count in pairs.most_common()[::-1] if label is not None}
    hits, labels = pairs.total() - false_alarms, sum(map(len, case.labels.values()))
    errors = FALSE_ALARM_COST * false_alarms + labels - hits + (hits - sum(longest.values())) / 4
    # Bounded, so that one clip with a bird that nobody labelled cannot decide the fit.
    return case.weight * errors / (errors + max(labels, len(case.recording)))


def total_cost(cases: list[Case], settings: Settings, model: ScoreModel) -> float:
    return sum(cost(case, settings, model) for case in cases)


def fit_llr(cases: list[Case], settings: Settings, model: ScoreModel) -> ScoreModel:
    best = total_cost(cases, settings, model)
    for name in model.llr:
        for direction in (1, -1):
            start = model
            while True:
                value = round(model.llr[name] + direction * STEPS.get(name, 0.2), 2)
                tried = model._replace(llr=model.llr | {name: value})
                if (errors := total_cost(cases, settings, tried)) > 0.995 * best:
                    break
                model, best = tried, errors
            if model is not start:
                break
        print(f"{name} {model.llr[name]}: cost {best:.3f}", flush=True)
    return model


def fit_confidence(cases: list[Case], settings: Settings, model: ScoreModel) -> ScoreModel:
    rows = []
    for recording, labels, weight in cases:
        tracker = Tracker(settings, model)
        for number, _, scan in recording:
            if scan is None:
                continue
            tracker.replay(scan)
            tracks = tracker.tracks
            table = np.column_stack(
                np.broadcast_arrays(*track_features(tracks, tracker.layers).values())
            )
            found = [
                Detection(t.filter.x, t.filter.y, 0, 0, t.confidence, k)
                for k, t in enumerate(tracks)
                if t.is_established or t.score >= settings.tracker.confirm_evidence
            ]
            # A frame of a formation must not outweigh a hundred others.
            share = weight / len(recording) / max(len(labels.get(number, [])), 1)
            rows += [
                (*table[k], hit is not None, share) for k, hit in verdicts(found, labels, number)
            ]
    *columns, y, weights = np.array(rows).T
    x, weights = np.transpose(columns), weights / weights.sum()

    def loss(w: Array) -> tuple[float, Array]:
        value = weights @ (np.logaddexp(0, x @ w) - y * (x @ w)) + RIDGE * w @ w / 2
        return value, x.T @ (weights * (expit(x @ w) - y)) + RIDGE * w

    bounds = [(0 if name in NEVER_NEGATIVE else None, None) for name in track_features([])]
    best = minimize(loss, np.zeros(len(columns)), jac=True, bounds=bounds).x.round(3).tolist()
    return model._replace(confidence=dict(zip(track_features([]), best, strict=True)))


def fit(cases: list[Case], settings: Settings, model: ScoreModel) -> ScoreModel:
    """Each model changes which tracks the other sees, so they are fitted in turns."""
    first = fit_confidence(cases, settings, model)
    second = fit_confidence(cases, settings, fit_llr(cases, settings, first))
    return min(first, second, key=lambda fitted: total_cost(cases, settings, fitted))


if __name__ == "__main__":
    chosen = load_settings(None, sys.argv[2:])
    has_verifier = read_detector(chosen.detector.weights).architecture.has_verifier
    recorded = list(validation_set(Path(sys.argv[1]), Pipeline(chosen)))
    fitted = fit(recorded, chosen, ScoreModel.bundled(has_verifier))
    bundled_file(has_verifier).write_text(json.dumps(fitted._asdict(), indent=2) + "\n")
