"""`irst train`"""

from pathlib import Path
from typing import Annotated

import typer

from irst_ros.cli import common


def train(
    out: Annotated[Path, typer.Option(help="The weights file to write.")],
    data: Annotated[
        list[Path] | None,
        typer.Argument(help="Folders of labelled footage and of stills. None: simulation alone."),
    ] = None,
    recipe: Annotated[str, typer.Option(help="fast, paper, tracker, or a YAML file.")] = "fast",
    steps: Annotated[int | None, typer.Option(min=1, help="In place of the recipe's.")] = None,
) -> None:
    """Train weights from a recipe. Run it again to resume after an interruption."""
    from irst_ros.training.footage import find_training_data
    from irst_ros.training.loop import Trainer
    from irst_ros.training.recipe import read_recipe

    trainer = Trainer(read_recipe(recipe, steps=steps), out)
    sequences = find_training_data(data or [])
    with common.progress_bar() as bar:
        loading = bar.track(sequences, description="loading")
        task = bar.add_task("training", total=trainer.recipe.steps, completed=trainer.step)
        for progress in trainer.run(loading):
            bar.update(task, completed=progress.step, description=f"loss {progress.loss:.2f}")
            if progress.validation_loss is not None:
                common.messages.print(
                    f"step {progress.step}: held-out loss {progress.validation_loss:.3f}"
                )
    common.messages.print(f"wrote {out}, with held-out loss {trainer.best:.3f}")
