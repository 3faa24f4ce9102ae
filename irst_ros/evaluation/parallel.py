"""Scores many sequences side by side, on this machine's cores or on a Ray cluster."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import joblib

from irst_ros.errors import InputError
from irst_ros.evaluation import identity
from irst_ros.evaluation.evaluate import Evaluation, Watch, unwatched
from irst_ros.evaluation.metrics import Metrics, measure
from irst_ros.evaluation.outcome import Outcome


@dataclass(frozen=True)
class Scored:
    outcome: Outcome
    identities: identity.Partial | None


def metrics_of(sequences: Sequence[Scored]) -> Metrics:
    pooled = identity.pooled([sequence.identities for sequence in sequences])
    return measure([sequence.outcome for sequence in sequences]) | pooled


def score_one(evaluation: Evaluation, path: Path, watch: Watch = unwatched) -> Scored | InputError:
    try:
        outcome = evaluation.of(path, watch)
    except (InputError, OSError) as error:
        return InputError(str(error) if path.stem in str(error) else f"{path}: {error}")
    identities = identity.count(outcome)
    outcome.overlaps.clear()
    return Scored(outcome, identities)


def score_all(
    evaluation: Evaluation, paths: Sequence[Path], jobs: int, ray_address: str = ""
) -> Iterator[Scored | InputError]:
    """In the order of `paths`. A sequence that cannot be scored gives its error."""
    if not evaluation.settings.detector.threads:
        settings = evaluation.settings.updated({"detector.threads": 1})
        evaluation = replace(evaluation, settings=settings)
    # Workers elsewhere have another working directory.
    tasks = (joblib.delayed(_in_worker)(evaluation, path.absolute()) for path in paths)
    if ray_address:
        _connect(ray_address)
        yield from joblib.Parallel(jobs or -1, backend="ray", batch_size=1)(tasks)
    else:
        jobs = min(jobs or joblib.cpu_count(), len(paths))
        yield from joblib.Parallel(jobs, return_as="generator", batch_size=1)(tasks)


def _in_worker(evaluation: Evaluation, path: Path) -> Scored | InputError:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("irst_ros").setLevel(logging.INFO)
    cv2.setNumThreads(1)
    return score_one(evaluation, path)


def _connect(address: str) -> None:
    """Never starts a cluster: Ray's head process asks cloud providers' hosts where it runs."""
    if address == "local":
        raise InputError("--ray needs a running cluster: `auto`, or its HOST:PORT")
    import ray
    from ray.util.joblib import register_ray

    try:
        ray.init(address, logging_level=logging.ERROR)
    except (ConnectionError, ValueError) as error:
        raise InputError(f"--ray {address}: {error}") from error
    register_ray()
