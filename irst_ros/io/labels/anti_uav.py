"""Ground truth as the Anti-UAV data sets' JSON: one box, or none, for each frame."""

import json
from pathlib import Path

from pydantic import BaseModel, FiniteFloat

from irst_ros.errors import InputError
from irst_ros.files import read_text, validated
from irst_ros.io.labels import UNLABELLED, Label, Labels


class _AntiUav(BaseModel):
    gt_rect: list[list[FiniteFloat]]
    exist: list[bool] | None = None


def read_anti_uav(path: Path, length: int) -> Labels:
    """For a sequence of `length` frames."""
    try:
        content = validated(_AntiUav, json.loads(read_text(path)), path)
    except json.JSONDecodeError as error:
        raise InputError(f"{path}: this is not JSON: {error}") from error
    boxes, labels = content.gt_rect, Labels()
    labels.counts_from_one = True
    if len(exist := content.exist or [any(box) for box in boxes]) != len(boxes):
        raise InputError(f"{path}: `exist` has {len(exist)} entries, and `gt_rect` {len(boxes)}")
    for frame, (box, is_there) in enumerate(zip(boxes, exist, strict=True), 1):
        if is_there and len(box) == 4 and min(box[2:]) > 0:
            labels.add(frame, Label.from_corner(box[0], box[1], box[2], box[3], "1"))
        elif is_there:  # the data sets' own scoring skips these too
            labels.ignored[frame] = [UNLABELLED]
    labels.ignored.update({frame + 1: [UNLABELLED] for frame in range(len(boxes), length)})
    return labels
