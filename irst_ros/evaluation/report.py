"""Writes an evaluation's metrics.json and report.html."""

import json
from pathlib import Path

import jinja2

from irst_ros.evaluation import charts
from irst_ros.evaluation.evaluate import Evaluation
from irst_ros.evaluation.metrics import Metrics, curve
from irst_ros.evaluation.outcome import MAX_EXAMPLES, ErrorExample, Outcome
from irst_ros.files import write_atomically

METRICS, REPORT = "metrics.json", "report.html"


def write_report(
    folder: Path, evaluation: Evaluation, metrics: Metrics, outcomes: dict[str, Outcome]
) -> None:
    """`metrics` has `overall`, `sequences` and `errors`."""
    content = {
        "radius": evaluation.radius,
        "every": evaluation.every,
        "lock": evaluation.lock_first,
        "settings": evaluation.settings.changes(),
        **metrics,
    }
    write_atomically(folder / METRICS, json.dumps(content, indent=2, allow_nan=False).encode())
    points = curve(list(outcomes.values()))
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    page = environment.get_template("report.html.jinja").render(
        **content,
        recorded_topic=evaluation.options.recorded_topic,
        curve=points if points and len(points.recall) else None,
        outcomes=outcomes,
        misses=_worst({name: o.worst_misses for name, o in outcomes.items()}),
        false_alarms=_worst({name: o.worst_false_alarms for name, o in outcomes.items()}),
        charts=charts,
    )
    write_atomically(folder / REPORT, page.encode(errors="replace"))


def _worst(by_sequence: dict[str, dict[object, ErrorExample]]) -> list[tuple[str, ErrorExample]]:
    """Each sequence's worst first, then each one's second worst, and so on."""
    ranked = [
        (rank, -example.severity, name, example)
        for name, examples in by_sequence.items()
        for rank, example in enumerate(sorted(examples.values(), key=lambda e: -e.severity))
    ]
    ranked.sort(key=lambda entry: entry[:2])
    return [(name, example) for _, _, name, example in ranked[: 2 * MAX_EXAMPLES]]
