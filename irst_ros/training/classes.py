"""Chooses which classes of the labels a run trains, and splits the run into stages."""

import logging

from pydantic import ValidationError

from irst_ros.detection.architecture import Architecture
from irst_ros.errors import InputError
from irst_ros.io.labels.classes import class_name, is_plain
from irst_ros.tracking.measurements import TARGET
from irst_ros.training.labels import IGNORED_CLASSES
from irst_ros.training.recipe import Recipe, read_recipe
from irst_ros.training.sources import Source

logger = logging.getLogger(__name__)

NOT_TRAINED = (*IGNORED_CLASSES, "hot_spot")
"""Hot spots are found by their temperature, without a network."""


def with_classes(recipe: Recipe, sources: list[Source]) -> Recipe:
    """The recipe with `classes` as a list of names that it can learn from these sources."""
    if recipe.network == "tracker":
        return recipe
    labelled = {kind for source in sources for kind in source.training_classes()}
    if recipe.classes == "labelled":
        own = {kind for s in sources if not s.is_background for kind in s.training_classes()}
        names = sorted(kind for kind in own if not is_plain(kind) and kind not in NOT_TRAINED)
        for name in [name for name in names if _why_not_trainable(name)]:
            logger.warning("not learning '%s' as a class: %s", name, _why_not_trainable(name))
            names.remove(name)
    else:
        names = sorted({class_name(name) for name in recipe.classes} - {TARGET})
    for name in names:
        if name not in labelled:
            others = ", ".join(sorted(labelled)) or "none"
            raise InputError(f"no training label has the class '{name}'; they have {others}")
        if reason := _why_not_trainable(name):
            raise InputError(f"cannot learn '{name}' as a class: {reason}")
    if recipe.network == "class" and not names:
        raise InputError("this recipe trains a class, but no label has a class to train")
    return recipe.model_copy(update={"classes": names})


def stages_of(recipe: Recipe, sources: list[Source], steps: int | None) -> list[Recipe]:
    """One recipe for each network to train: the detector's, if it is needed, and each class's."""
    names = recipe.named_classes
    if not names:
        return [recipe]
    each = recipe if recipe.network == "class" else read_recipe("add-class", steps=steps)
    stages = [each.model_copy(update={"classes": [name], "start": recipe.start}) for name in names]
    shows_targets = any(
        not source.is_stills or any(is_plain(k) and k not in names for k in _kinds(source))
        for source in sources
    )
    is_needed = recipe.network == "detector" and (shows_targets or not recipe.start)
    return [recipe] * is_needed + stages


def _kinds(source: Source) -> set[str]:
    return {label.kind for labels in source.labels.values() for label in labels}


def _why_not_trainable(name: str) -> str:
    try:
        Architecture(classes=(name,))
    except ValidationError:
        return "its name must begin with a letter from a to z"
    return ""
