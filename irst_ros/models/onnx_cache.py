"""ONNX Runtime sessions, from models that are exported once and then kept."""

import hashlib
import logging
import os
from collections.abc import Callable, Iterable
from pathlib import Path

import onnxruntime

from irst_ros.files import write_atomically

logger = logging.getLogger(__name__)


def exported(identity: str, sources: Iterable[Path], export: Callable[[], bytes]) -> bytes:
    """The model for these weights and this definition; `export` runs only if it is not kept."""
    key = hashlib.sha256(identity.encode())
    for source in sorted(sources):
        key.update(source.read_bytes())
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "irst_ros"
    prefix = key.hexdigest()[:24]
    # A file's name ends in its checksum, so one that a power cut damaged is not used.
    for path in cache.glob(f"{prefix}-*.onnx"):
        if path.name == _file_name(prefix, model := path.read_bytes()):
            return model
    logger.info("exporting a network to ONNX; this happens once for each set of weights")
    model = export()
    try:
        write_atomically(cache / _file_name(prefix, model), model)
    except OSError as error:
        logger.warning("cannot keep the exported network, so each start will be slow: %s", error)
    return model


def cpu_session(model: bytes, threads: int, **sizes: int) -> onnxruntime.InferenceSession:
    """With free axes fixed by `sizes`, all arithmetic on shapes is folded away."""
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    # Threads that spin between frames would take a core from the robot.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    for name, size in sizes.items():
        options.add_free_dimension_override_by_name(name, size)
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])


def _file_name(prefix: str, model: bytes) -> str:
    return f"{prefix}-{hashlib.sha256(model).hexdigest()[:16]}.onnx"
