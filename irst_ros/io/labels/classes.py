"""What the class of a label means."""

import re
import unicodedata

from irst_ros.tracking.measurements import TARGET

IGNORE = "ignore"
SYNONYMS = dict.fromkeys(("ignored", "dontcare", "dont_care"), IGNORE)
FLYING = (
    "drone",
    "uav",
    "quadcopter",
    "bird",
    "airplane",
    "aeroplane",
    "plane",
    "aircraft",
    "helicopter",
)
"""Classes that count as plain targets, because a few pixels cannot distinguish them."""


def class_name(text: str) -> str:
    """Normalises a class name: `Roe Deer` becomes `roe_deer`."""
    text = unicodedata.normalize("NFC", text)  # macOS may store an accent as a separate character
    name = re.sub(r"[^\w-]+", "_", text.strip().lower().replace("'", "")).strip("_")
    return SYNONYMS.get(name, name)


def is_plain(kind: str) -> bool:
    """Whether a label of this class is just a target."""
    return kind in ("", TARGET) or kind.isdigit() or kind.removesuffix("s") in FLYING
