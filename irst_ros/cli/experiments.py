"""`irst experiments`"""

import json
from pathlib import Path
from typing import Annotated

import typer

from irst_ros.cli import common
from irst_ros.cli.train import load_with_progress, train_with_progress


def experiments(
    test: Annotated[Path, typer.Argument(help="The Hui data set, or a part of it.")],
    out: Annotated[Path, typer.Option(help="A folder for the weights and the tables.")],
    train: Annotated[
        list[Path] | None, typer.Option(help="Training data. With it, the ablations run too.")
    ] = None,
    steps: Annotated[int | None, typer.Option(min=1, help="For each ablation's training.")] = None,
    config: common.Config = None,
    assignments: common.Assignments = None,
) -> None:
    """Repeat the detector paper's experiments. Run it again to resume."""
    from irst_ros.errors import InputError
    from irst_ros.experiments import ablations, comparisons
    from irst_ros.files import write_atomically
    from irst_ros.io.paths import distinct_names, find_sequences
    from irst_ros.io.sequences import ReadOptions
    from irst_ros.settings import InputSettings, load_settings
    from irst_ros.training.loop import Trainer

    settings = load_settings(config, assignments or [])
    sequences = distinct_names(find_sequences([test]))
    training = find_sequences(train or [])
    if shared := {p.resolve() for p in training} & {p.resolve() for p in sequences.values()}:
        raise InputError(f"{min(shared)} is both training data and test data")
    tables = {}

    def publish(title: str, rows: list[dict[str, str]]) -> None:
        tables[title] = rows
        common.results.print(title)
        common.show_table(list(rows[0]), (list(row.values()) for row in rows))
        write_atomically(out / "experiments.json", json.dumps(tables, indent=2).encode())

    outcomes = comparisons.run_methods(sequences, settings, common.progress_hook)
    for note in comparisons.missing_sequences(sequences):
        common.messages.print(note)
    publish("The paper's test groups, within 10 px", comparisons.by_group(outcomes))
    publish("All sequences", comparisons.overall(outcomes))
    if not train:
        common.messages.print("skipping the ablations, which need --train")
        return
    data, rows = None, []
    for variant in ablations.read_variants(steps):
        weights = out / variant.file_name
        if not Trainer.has_finished(weights):
            common.messages.print(f"training: {variant.name}")
            data = data or load_with_progress(
                variant.recipe, training, InputSettings(), ReadOptions()
            )
            train_with_progress(Trainer(variant.recipe, weights), data)
        rows.append(ablations.score(variant, weights, list(sequences.values())))
    publish("Ablations: the detector alone, at its best threshold", rows)
