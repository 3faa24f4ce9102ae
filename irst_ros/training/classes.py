"""Chooses which classes of the labels a run trains."""

import logging

from pydantic import ValidationError

from irst_ros.detection.architecture import Architecture
from irst_ros.errors import InputError
from irst_ros.io.label_classes import class_name, is_plain
from irst_ros.tracking.measurements import TARGET
from irst_ros.training.labels import IGNORED_CLASSES
from irst_ros.training.recipe import Recipe
from irst_ros.training.sources import Source
from irst_ros.training.tasks import starting_architecture

logger = logging.getLogger(__name__)

NOT_TRAINED = (*IGNORED_CLASSES, "hot_spot")
"""Hot spots are found by their temperature, without a network."""


def with_classes(recipe: Recipe, sources: list[Source]) -> Recipe:
    """The recipe with `classes` as a list of names that it can learn from these sources."""
    if recipe.network != "detector":
        return recipe
    architecture = starting_architecture(recipe)
    labelled = {kind for source in sources for kind in source.training_classes()}
    if recipe.classes == "labelled":
        own = {kind for s in sources if not s.is_background for kind in s.training_classes()}
        names = sorted(kind for kind in own if not is_plain(kind) and kind not in NOT_TRAINED)
        for name in [name for name in names if _why_not_trainable(name, architecture)]:
            logger.warning(
                "not learning '%s' as a class: %s", name, _why_not_trainable(name, architecture)
            )
            names.remove(name)
    else:
        names = sorted({class_name(name) for name in recipe.classes} - {TARGET})
    for name in names:
        if name not in labelled:
            others = ", ".join(sorted(labelled)) or "none"
            raise InputError(f"no training label has the class '{name}'; they have {others}")
        if reason := _why_not_trainable(name, architecture):
            raise InputError(f"cannot learn '{name}' as a class: {reason}")
    share = recipe.still_share
    if names:
        logger.info("learning the classes %s", ", ".join(names))
        share = max(share, recipe.footage_share)  # only stills train a class
    return recipe.model_copy(update={"classes": names, "still_share": share})


def _why_not_trainable(name: str, architecture: Architecture) -> str:
    if not architecture.has_verifier:
        return "only weights with a verifier have classes; leave out --from"
    try:
        Architecture(classes=(name,))
    except ValidationError:
        return "its name must begin with a letter from a to z"
    # The results' CSV file is ASCII.
    return "" if name.isascii() else "its name must be in ASCII"
