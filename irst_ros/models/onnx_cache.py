"""ONNX models that are exported once and then kept."""

import hashlib
import logging
import os
from collections.abc import Callable, Iterable
from pathlib import Path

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


def _file_name(prefix: str, model: bytes) -> str:
    return f"{prefix}-{hashlib.sha256(model).hexdigest()[:16]}.onnx"
