"""`irst train`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from irst_ros.cli import common

if TYPE_CHECKING:
    from irst_ros.io.truth import Choices
    from irst_ros.settings import InputSettings
    from irst_ros.training.footage import TrainingData
    from irst_ros.training.loop import Trainer
    from irst_ros.training.recipe import Recipe


def train(
    out: Annotated[Path, typer.Option(help="The weights file to write.")],
    data: Annotated[
        list[Path] | None,
        typer.Argument(help="Labelled footage, and unlabelled footage that shows no targets."),
    ] = None,
    recipe: Annotated[
        str, typer.Option(help="A shipped recipe, such as fast or paper, or a YAML file.")
    ] = "fine-tune",
    start: Annotated[
        Path | None, typer.Option("--from", help="Weights to start from, in place of the recipe's.")
    ] = None,
    steps: Annotated[int | None, typer.Option(min=1, help="In place of the recipe's.")] = None,
    topic: common.Topic = "",
    label_topic: common.LabelTopic = "",
    config: common.Config = None,
    assignments: common.Assignments = None,
) -> None:
    """Fine-tune the detector, or train by another recipe. Run it again to resume."""
    from irst_ros.io.paths import find_sequences
    from irst_ros.io.truth import Choices
    from irst_ros.settings import load_settings
    from irst_ros.training.loop import Trainer
    from irst_ros.training.recipe import read_recipe

    settings = load_settings(config, assignments or [])
    sequences = find_sequences(data or [])
    trainer = Trainer(read_recipe(recipe, steps=steps, start=start and str(start)), out)
    common.messages.quiet = not trainer.cluster.is_leader
    try:
        choices = Choices(topic=topic, label_topic=label_topic)
        run_shown(trainer, load_shown(trainer.recipe, sequences, settings.input, choices))
        common.messages.print(
            f"wrote {out}, with held-out loss {trainer.best:.3f};"
            f" load it with {trainer.recipe.network}.weights"
        )
    finally:
        common.messages.quiet = False


def load_shown(
    recipe: "Recipe", sequences: list[Path], settings: "InputSettings", choices: "Choices"
) -> "TrainingData":
    from irst_ros.training.footage import load_data

    steps = load_data(recipe, sequences, settings, choices)
    *_, data = common.with_progress(steps, len(sequences) + 1, "loading")
    return data


def run_shown(trainer: "Trainer", data: "TrainingData") -> None:
    with common.progress_bar() as bar:
        task = bar.add_task("training", total=trainer.recipe.steps, completed=trainer.step)
        for progress in trainer.run(data):
            bar.update(task, completed=progress.step, description=f"loss {progress.loss:.2f}")
            if progress.validation_loss is not None:
                common.messages.print(
                    f"step {progress.step}: held-out loss {progress.validation_loss:.3f}"
                )
