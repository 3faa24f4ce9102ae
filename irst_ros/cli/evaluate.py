"""`irst eval`"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich import box
from rich.table import Column, Table

from irst_ros.cli import common
from irst_ros.errors import InputError

if TYPE_CHECKING:
    from irst_ros.evaluation.scoring import Score


def evaluate(
    paths: Annotated[
        list[Path], typer.Argument(help="Sequences with labels beside them, or folders of such.")
    ],
    radius: common.Radius = 3.0,
    out: Annotated[Path | None, typer.Option(help="A folder for metrics.json.")] = None,
    min_f1: Annotated[
        float, typer.Option(min=0, max=1, help="Fail if the pooled F1, a fraction, is lower.")
    ] = 0.0,
    tracker_only: Annotated[
        bool,
        typer.Option(
            "--tracker-only",
            help="Lock on each sequence's first label with the detector off, and score until that"
            " target leaves.",
        ),
    ] = False,
    fps: common.Fps = None,
    topic: common.Topic = "",
    config: common.Config = None,
    assignments: common.Assignments = None,
) -> None:
    """Score the pipeline against labels."""
    from irst_ros.evaluation import evaluate as evaluation
    from irst_ros.evaluation.scoring import Score
    from irst_ros.files import write_atomically
    from irst_ros.io.paths import find_sequences
    from irst_ros.io.sequences import open_sequence
    from irst_ros.pipeline import Pipeline
    from irst_ros.settings import load_settings

    mode = ["tracker.mode=attention"] if tracker_only else []
    settings = load_settings(config, [*(assignments or []), *mode])
    found = list(dict.fromkeys(sequence for path in paths for sequence in find_sequences(path)))
    if not found:
        raise InputError(f"no videos, image folders or bags in {', '.join(map(str, paths))}")
    names = [path.resolve().name if path.is_dir() else path.stem for path in found]
    pipeline = Pipeline(settings)
    scores: dict[str, Score] = {}
    for path, name in zip(found, names, strict=True):
        try:
            sequence = open_sequence(path, fps, topic, settings.camera)
            labels = evaluation.labels_for(path)
            frames = common.with_progress(sequence, sequence.length, name)
            key = name if names.count(name) == 1 else str(path)
            scores[key] = evaluation.evaluate(pipeline, frames, labels, radius, tracker_only)
        except InputError as error:
            common.messages.print(f"error: {error}")
    if not scores:
        raise typer.Exit(1)
    overall = sum(scores.values(), Score())
    common.results.print(_table([*scores.items(), ("overall", overall)]))
    if out is not None:
        sequences = {name: score.as_dict() for name, score in scores.items()}
        metrics = {"radius": radius, "overall": overall.as_dict(), "sequences": sequences}
        write_atomically(out / "metrics.json", json.dumps(metrics, indent=2).encode())
    if len(scores) < len(found):
        raise InputError(f"{len(found) - len(scores)} of {len(found)} sequences were not scored")
    if overall.f1 < min_f1:
        raise InputError(f"F1 is {overall.f1:.4f}, below the floor of {min_f1}")


def _table(rows: list[tuple[str, "Score"]]) -> Table:
    titles = ("frames", "hits", "false", "missed", "prec.", "recall", "F1", "IDF1")
    numbers = (Column(title, justify="right") for title in titles)
    table = Table(
        Column("sequence", overflow="fold"), *numbers, box=box.SIMPLE_HEAD, padding=(0, 0, 0, 1)
    )
    for name, score in rows:
        counts = (score.frames, score.hits, score.false_alarms, score.misses)
        rates = (score.precision, score.recall, score.f1, score.idf1)
        table.add_row(
            name, *map(str, counts), *("-" if r is None else f"{100 * r:.1f}" for r in rates)
        )
    return table
