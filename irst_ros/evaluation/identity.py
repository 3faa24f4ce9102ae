"""HOTA and IDF1, from TrackEval."""

import importlib.util
from collections.abc import Sequence
from typing import Any

import numpy as np

from irst_ros.evaluation.outcome import Outcome

IS_AVAILABLE = importlib.util.find_spec("trackeval") is not None
Partial = tuple[dict[str, Any], dict[str, Any]]
"""One sequence's counts, which can be pooled."""


def has_identities(outcome: Outcome) -> bool:
    """Whether everything has an id, and none is used twice in a frame."""
    return all(
        all(ids) and len(set(ids)) == len(ids)
        for frame in outcome.overlaps
        for ids in (frame.identities, frame.track_ids)
    )


def count(outcome: Outcome) -> Partial | None:
    if not (IS_AVAILABLE and has_identities(outcome)):
        return None
    data: dict[str, Any] = {"similarity_scores": [frame.similarity for frame in outcome.overlaps]}
    for column, side in enumerate(("gt", "tracker")):
        numbers: dict[object, int] = {}
        data[f"{side}_ids"] = [
            np.array([numbers.setdefault(name, len(numbers)) for name in frame[column]], int)
            for frame in outcome.overlaps
        ]
        data[f"num_{side}_ids"] = len(numbers)
        data[f"num_{side}_dets"] = sum(map(len, data[f"{side}_ids"]))
    hota, identity = _metrics()
    return hota.eval_sequence(data), identity.eval_sequence(data)


def pooled(partials: Sequence[Partial | None]) -> dict[str, float | None]:
    """HOTA and IDF1 over all sequences. None unless every sequence has ids and there are labels."""
    if not partials or None in partials:
        return {"hota": None, "idf1": None}
    hota, identity = (
        metric.combine_sequences(
            {k: partial[side] for k, partial in enumerate(partials) if partial}
        )
        for side, metric in enumerate(_metrics())
    )
    if not identity["IDTP"] + identity["IDFN"]:
        return {"hota": None, "idf1": None}
    return {"hota": float(hota["HOTA"].mean()), "idf1": float(identity["IDF1"])}


def _metrics() -> tuple[Any, Any]:
    from trackeval.metrics import HOTA, Identity

    return HOTA(), Identity({"THRESHOLD": 0.5, "PRINT_CONFIG": False})
