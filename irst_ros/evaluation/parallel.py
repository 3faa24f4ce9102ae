"""Processes sequences in parallel, on this machine's cores or on a Ray cluster."""

import logging
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

import cv2
import joblib

from irst_ros.errors import InputError
from irst_ros.running import ProgressHook, no_progress
from irst_ros.settings import Settings

Output = TypeVar("Output")
Work = Callable[[Settings, Path, ProgressHook], Output]


def attempt(
    work: Work[Output], settings: Settings, path: Path, progress: ProgressHook = no_progress
) -> Output | InputError:
    try:
        return work(settings, path, progress)
    except (InputError, OSError) as error:
        return InputError(str(error) if path.stem in str(error) else f"{path}: {error}")


def attempt_all(
    work: Work[Output], settings: Settings, paths: Sequence[Path], jobs: int, ray_address: str = ""
) -> Iterator[Output | InputError]:
    """Yields each sequence's output, or its error, in the order of `paths`."""
    if not settings.detector.threads:
        settings = settings.updated({"detector.threads": 1})
    # Workers elsewhere have another working directory.
    tasks = (joblib.delayed(_in_worker)(work, settings, path.absolute()) for path in paths)
    if ray_address:
        _connect(ray_address)
        yield from joblib.Parallel(jobs or -1, backend="ray", batch_size=1)(tasks)
    else:
        jobs = min(jobs or joblib.cpu_count(), len(paths))
        yield from joblib.Parallel(jobs, return_as="generator", batch_size=1)(tasks)


def _in_worker(work: Work[Output], settings: Settings, path: Path) -> Output | InputError:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("irst_ros").setLevel(logging.INFO)
    cv2.setNumThreads(1)
    return attempt(work, settings, path)


def _connect(address: str) -> None:
    """It never starts a cluster, because Ray's head process contacts cloud providers' hosts."""
    if address == "local":
        raise InputError("--ray needs a running cluster: `auto`, or its HOST:PORT")
    import ray
    from ray.util.joblib import register_ray

    try:
        ray.init(address, logging_level=logging.ERROR)
    except (ConnectionError, ValueError) as error:
        raise InputError(f"--ray {address}: {error}") from error
    register_ray()
