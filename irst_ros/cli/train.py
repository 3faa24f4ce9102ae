"""`irst train`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from irst_ros.cli import common

if TYPE_CHECKING:
    from irst_ros.evaluation.metrics import Metrics
    from irst_ros.io.sequences import ReadOptions
    from irst_ros.settings import InputSettings, Settings
    from irst_ros.training.footage import TrainingData
    from irst_ros.training.loop import Trainer
    from irst_ros.training.recipe import Recipe
    from irst_ros.training.sources import Source


def train(
    out: Annotated[Path, typer.Option(help="The weights file to write.")],
    data: Annotated[
        list[Path] | None,
        typer.Argument(
            help="Labelled footage or stills, and unlabelled footage that shows no targets."
        ),
    ] = None,
    recipe: Annotated[
        str, typer.Option(help="A bundled recipe, such as fast or paper, or a YAML file.")
    ] = "fine-tune",
    start: Annotated[
        Path | None, typer.Option("--from", help="Weights to start from. Overrides the recipe.")
    ] = None,
    steps: Annotated[
        int | None, typer.Option(min=1, help="Training steps. Overrides the recipe.")
    ] = None,
    classes: Annotated[
        list[str] | None,
        typer.Option(
            "--class",
            metavar="NAME",
            help="Train only these classes of the labels; `target` for none.",
        ),
    ] = None,
    stills: common.AreStills = None,
    topic: common.Topic = "",
    label_topic: common.LabelTopic = "",
    config: common.Config = None,
    assignments: common.Assignments = None,
) -> None:
    """Fine-tune the detector, or train by another recipe. Run it again to resume."""
    from irst_ros.io.paths import find_sequences
    from irst_ros.io.sequences import ReadOptions
    from irst_ros.settings import load_settings
    from irst_ros.training.classes import stages_of, with_classes
    from irst_ros.training.cluster import Cluster
    from irst_ros.training.recipe import read_recipe
    from irst_ros.training.sources import open_sources

    settings = load_settings(config, assignments or [])
    names = classes and [name for text in classes for name in text.split(",") if name.strip()]
    changes = {"steps": steps, "start": start and str(start), "classes": names or None}
    plan = read_recipe(recipe, **changes)
    cluster = Cluster.join()
    common.messages.quiet = not cluster.is_leader
    try:
        options = ReadOptions(topic=topic, label_topic=label_topic, stills=stills)
        sources = open_sources(plan, find_sequences(data or []), options)
        plan = with_classes(plan, sources)
        _train_stages(stages_of(plan, sources, steps), sources, settings.input, out)
        cluster.leave()
        if cluster.is_leader:
            _report(plan, out, sources, settings)
    finally:
        common.messages.quiet = False


def _train_stages(
    stages: list["Recipe"], sources: list["Source"], settings: "InputSettings", out: Path
) -> None:
    """Each stage adds its network to the file of the stage before it."""
    from irst_ros.training.cluster import Cluster
    from irst_ros.training.loop import Trainer

    cluster = Cluster.join()
    files = [*(out.with_name(f"{out.name}.stage-{k}") for k in range(1, len(stages))), out]
    if cluster.is_leader:
        Trainer.refuse_finished(out)
    for index, (stage, file) in enumerate(zip(stages, files, strict=True)):
        if file != out and cluster.broadcast(Trainer.has_finished(file)):
            continue
        if stage.network == "class":
            common.messages.print(f"training the class {stage.named_classes[0]}")
        if index:  # only the leader has the file, and only it needs the other networks
            start = str(files[index - 1]) if cluster.is_leader else "bundled"
            stage = stage.model_copy(update={"start": start})
        train_with_progress(Trainer(stage, file), _loaded(stage, sources, settings))
    for file in files[:-1] if cluster.is_leader else ():
        file.unlink()


def _report(recipe: "Recipe", out: Path, sources: list["Source"], settings: "Settings") -> None:
    from irst_ros.evaluation.held_out import sample_of, score_weights
    from irst_ros.training.tasks import has_changed_weights

    classes, has_changed = recipe.named_classes, has_changed_weights(recipe, out)
    setting = "tracker" if recipe.network == "tracker" else "detector"
    common.messages.print(
        f"wrote {out}; load it with {setting}.weights"
        + f", and set detector.still_targets to {','.join(classes)}" * bool(classes)
    )
    if not has_changed:
        common.messages.print(
            "warning: the weights did not change, because no checkpoint was better on the held-out"
            " data than the starting weights; give more footage, or more --steps"
        )
    if recipe.network == "tracker" or not (sample := sample_of(sources)):
        return
    weights = {"before": recipe.start_path} if recipe.start else {}
    weights |= {"after": str(out)} if has_changed else {}
    scores = {
        name: score_weights(
            path, sample, classes, settings, common.progress_hook(f"scoring {name}")
        )
        for name, path in weights.items()
    }
    scores["after"] = scores.get("after") or scores["before"]
    data = "not held out" if sample[0].held_out_from is None else "held out"
    common.show_table(
        [data, "class", "frames", "hits", "false", "missed", "precision", "recall", "F1"],
        ([name, kind, *_cells(scores[name][kind])] for kind in scores["after"] for name in scores),
    )
    for kind, before in scores.get("before", {}).items():
        if scores["after"][kind]["f1"] < before["f1"]:
            common.messages.print(
                f"warning: F1 for {kind} is lower than before;"
                " compare both weights with irst eval before you use these"
            )


def _cells(metrics: "Metrics") -> list[str]:
    counts = [str(metrics[key]) for key in ("frames", "hits", "false_alarms", "misses")]
    # With no detections, or no labels, a rate of 100% would be misleading.
    detections, labels = (metrics["hits"] + metrics[key] for key in ("false_alarms", "misses"))
    totals = {"precision": detections, "recall": labels, "f1": labels}
    return [*counts, *(common.percent(metrics[k] if n else None) for k, n in totals.items())]


def load_with_progress(
    recipe: "Recipe", sequences: list[Path], settings: "InputSettings", options: "ReadOptions"
) -> "TrainingData":
    from irst_ros.training.sources import open_sources

    return _loaded(recipe, open_sources(recipe, sequences, options), settings)


def _loaded(recipe: "Recipe", sources: list["Source"], settings: "InputSettings") -> "TrainingData":
    from irst_ros.training.footage import load_sources

    steps = load_sources(recipe, sources, settings)
    *_, data = common.with_progress(steps, len(sources) + 2, "loading")
    return data


def train_with_progress(trainer: "Trainer", data: "TrainingData") -> None:
    with common.progress_bar() as bar:
        task = bar.add_task("training", total=trainer.recipe.steps, completed=trainer.step)
        for progress in trainer.run(data):
            bar.update(task, completed=progress.step, description=f"loss {progress.loss:.2f}")
            if progress.validation_loss is not None:
                common.messages.print(
                    f"step {progress.step}: held-out loss {progress.validation_loss:.3f}"
                )
