"""A sequence's outcome with its identity counts, small enough to send back from a worker."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from irst_ros.evaluation import identity
from irst_ros.evaluation.evaluate import Evaluation
from irst_ros.evaluation.metrics import Metrics, measure
from irst_ros.evaluation.outcome import Outcome
from irst_ros.running import ProgressHook
from irst_ros.settings import Settings


@dataclass(frozen=True)
class Scored:
    outcome: Outcome
    identities: identity.Partial | None


def metrics_of(sequences: Sequence[Scored]) -> Metrics:
    pooled = identity.pooled([sequence.identities for sequence in sequences])
    return measure([sequence.outcome for sequence in sequences]) | pooled


def score(evaluation: Evaluation, settings: Settings, path: Path, progress: ProgressHook) -> Scored:
    outcome = replace(evaluation, settings=settings).of(path, progress)
    identities = identity.count(outcome)
    outcome.overlaps.clear()
    return Scored(outcome, identities)
