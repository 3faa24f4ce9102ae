"""`irst eval`"""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from irst_ros.cli import common
from irst_ros.errors import InputError

if TYPE_CHECKING:
    from irst_ros.evaluation.metrics import Metrics

COUNTS = {"frames": "frames", "hits": "hits", "false": "false_alarms", "missed": "misses"}
RATES = {"prec.": "precision", "recall": "recall", "F1": "f1", "HOTA": "hota", "IDF1": "idf1"}


def evaluate(
    paths: Annotated[
        list[Path], typer.Argument(help="Labelled sequences or stills, or folders of them.")
    ],
    radius: common.Radius = 3.0,
    out: Annotated[
        Path | None, typer.Option(help="A folder for metrics.json and report.html.")
    ] = None,
    min_f1: Annotated[
        float, typer.Option(min=0, max=1, help="Fail if the overall F1 (0 to 1) is lower.")
    ] = 0.0,
    recorded: Annotated[
        str, typer.Option(metavar="TOPIC", help="Score the detections that a bag has recorded.")
    ] = "",
    lock: Annotated[
        bool,
        typer.Option(
            "--lock",
            help="Lock on each sequence's first label, and score only that track.",
        ),
    ] = False,
    tracker_only: Annotated[
        bool, typer.Option("--tracker-only", help="As --lock, with the detector off.")
    ] = False,
    every: Annotated[
        int,
        typer.Option(min=1, metavar="N", help="Use only every Nth frame, keeping its timestamp."),
    ] = 1,
    jobs: common.Jobs = 0,
    ray: common.Ray = "",
    fps: common.Fps = None,
    topic: common.Topic = "",
    label_topic: common.LabelTopic = "",
    stills: common.AreStills = None,
    config: common.Config = None,
    assignments: common.Assignments = None,
) -> None:
    """Score the pipeline, or recorded detections, against labels."""
    from irst_ros.cli.batch import run_batch
    from irst_ros.evaluation.evaluate import Evaluation
    from irst_ros.evaluation.scored import metrics_of, score
    from irst_ros.io.overwriting import refuse_label_path
    from irst_ros.io.paths import distinct_names, find_sequences
    from irst_ros.io.sequences import ReadOptions
    from irst_ros.pipeline import Pipeline
    from irst_ros.settings import load_settings

    if recorded and (lock or tracker_only or every > 1):
        raise InputError("--lock, --tracker-only and --every run the pipeline; --recorded does not")
    mode = ["tracker.mode=attention"] if tracker_only else []
    settings = load_settings(config, [*(assignments or []), *mode])
    options = ReadOptions(fps, topic, label_topic, recorded, stills)
    evaluation = Evaluation(settings, radius, options, lock or tracker_only, every)
    found = distinct_names(find_sequences(paths))
    if not recorded:
        Pipeline(settings)  # so that bad weights give one error, and not one per sequence
    if out is not None:
        refuse_label_path(out, *found.values())
        out.mkdir(parents=True, exist_ok=True)
    scored, errors = run_batch(partial(score, evaluation), settings, found, jobs, ray)
    if not scored:
        raise typer.Exit(1)
    overall = metrics_of(list(scored.values()))
    sequences = {name: metrics_of([sequence]) for name, sequence in scored.items()}
    _show(sequences, overall)
    if out is not None:
        from irst_ros.evaluation.report import REPORT, write_report

        metrics = {"overall": overall, "sequences": sequences, "errors": errors}
        write_report(out, evaluation, metrics, {k: v.outcome for k, v in scored.items()})
        common.messages.print(f"wrote {out / REPORT}")
    if errors:
        raise InputError(f"{len(errors)} of {len(found)} sequences were not scored")
    if overall["f1"] < min_f1:
        raise InputError(f"F1 is {overall['f1']:.4f}, which is below --min-f1 {min_f1}")


def _show(sequences: dict[str, "Metrics"], overall: "Metrics") -> None:
    from irst_ros.evaluation.identity import IS_AVAILABLE

    rows = (
        [
            name,
            *(str(m[k]) for k in COUNTS.values()),
            *(common.percent(m[k]) for k in RATES.values()),
            "-" if (rate := m["false_tracks_per_minute"]) is None else f"{rate:.1f}",
        ]
        for name, m in (*sequences.items(), ("overall", overall))
    )
    common.show_table(["sequence", *COUNTS, *RATES, "false\ntracks\n/min"], rows)
    if not IS_AVAILABLE:
        common.messages.print("HOTA and IDF1 need TrackEval: pip install '.[identity]'")
