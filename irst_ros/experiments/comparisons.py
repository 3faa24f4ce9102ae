"""Our pipeline and the baselines on the paper's test groups (its Tables 3 to 5)."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from irst_ros.evaluation.metrics import curve
from irst_ros.evaluation.outcome import Outcome
from irst_ros.evaluation.scoring import RADIUS, Score
from irst_ros.experiments.baselines import BASELINES, detect
from irst_ros.io.frame import Frame
from irst_ros.io.labels.loading import required_labels
from irst_ros.io.sequences import ReadOptions, open_sequence
from irst_ros.pipeline import Pipeline
from irst_ros.running import ProgressHook, no_progress, process_all
from irst_ros.settings import Settings
from irst_ros.tracking.tracks import Detection

PAPER_RADIUS = 10.0
RADII = (PAPER_RADIUS, RADIUS)
GROUPS = {
    1: ("data5", "data6", "data15", "data19", "data20", "data22"),
    2: ("data8",),
    3: ("data2", "data8"),
}
OURS, ALONE = "irst_ros", "its detector alone"
# Low, so that the best threshold can be found afterwards.
DETECTOR_ALONE = {"tracker.mode": "none", "detector.threshold": 0.1}

Outcomes = dict[tuple[str, float], dict[str, Outcome]]
"""By method and radius, then by sequence."""
Method = Callable[[Iterator[Frame]], Iterator[tuple[Frame, list[Detection]]]]
Row = dict[str, str]


def pipeline_method(settings: Settings) -> Method:
    return lambda frames: ((f, r.detections) for f, r in process_all(Pipeline(settings), frames))


def outcomes_of(
    method: Method, path: Path, progress: ProgressHook = no_progress
) -> dict[float, Outcome]:
    """By radius."""
    sequence = open_sequence(path)
    labels = required_labels(sequence, ReadOptions())
    outcomes = {radius: Outcome(radius) for radius in RADII}
    for frame, detections in progress(method(iter(sequence)), sequence.length):
        for outcome in outcomes.values():
            outcome.add(frame.number, frame.stamp, None, detections, labels.get(frame.number, []))
    return outcomes


def run_methods(
    sequences: Mapping[str, Path], settings: Settings, progress_hook: Callable[[str], ProgressHook]
) -> Outcomes:
    methods = {
        OURS: pipeline_method(settings),
        ALONE: pipeline_method(settings.updated(DETECTOR_ALONE)),
        **{name: _baseline(name) for name in BASELINES},
    }
    outcomes: Outcomes = {}
    for title, method in methods.items():
        for name, path in sequences.items():
            for radius, outcome in outcomes_of(
                method, path, progress_hook(f"{title}, {name}")
            ).items():
                outcomes.setdefault((title, radius), {})[name] = outcome
    return outcomes


def missing_sequences(sequences: Mapping[str, Path]) -> Iterator[str]:
    for group, names in GROUPS.items():
        if absent := [name for name in names if name not in sequences]:
            yield f"group {group}: skipping {', '.join(absent)}, which is not in the folder"


def by_group(outcomes: Outcomes) -> list[Row]:
    rows = []
    for group, names in GROUPS.items():
        for (method, radius), scored in outcomes.items():
            if radius != PAPER_RADIUS:
                continue
            parts = {name: [scored[name]] for name in names if name in scored}
            if len(parts) > 1:
                parts["pooled"] = [scored[name] for name in parts]
            for name, part in parts.items():
                frames = str(sum(len(outcome.frames) for outcome in part))
                title = {"group": str(group), "method": method, "sequence": name}
                rows.append(title | {"frames": frames} | rates(part, method != OURS))
    return rows or [{"group": "none of the groups' sequences is here"}]


def overall(outcomes: Outcomes) -> list[Row]:
    rows = []
    for (method, radius), scored in outcomes.items():
        title = {"method": method, "radius": f"{radius:g}"}
        rows.append(title | rates(list(scored.values()), method != OURS))
    return rows


def rates(outcomes: list[Outcome], at_best_threshold: bool) -> Row:
    """Pd, Fa and F1."""
    kept = [detection for outcome in outcomes for detection in outcome.detections]
    if at_best_threshold and kept and (points := curve(outcomes)):
        floor = points.thresholds[points.f1.argmax()]
        kept = [detection for detection in kept if detection.score >= floor]
    hits = sum(detection.error is not None for detection in kept)
    score = Score(hits, len(kept) - hits, sum(len(o.labels) for o in outcomes) - hits)
    values = {"Pd": score.recall, "Fa": 1 - score.precision, "F1": score.f1}
    return {name: f"{100 * value:.1f}" for name, value in values.items()}


def _baseline(name: str) -> Method:
    return lambda frames: ((frame, detect(BASELINES[name], frame.image)) for frame in frames)
