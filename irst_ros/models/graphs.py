"""Graphs: ONNX models whose tensors have names and shapes, but no values.

They are included in the package, so that a weights file runs without torch.
"""

import contextlib
from collections.abc import Iterator, Mapping
from typing import Any

import onnx
from onnx import numpy_helper

from irst_ros.errors import InputError
from irst_ros.models.weights import Weights


def with_weights(graph: bytes, weights: Weights[Any], part: str = "") -> bytes:
    """The ONNX model of `weights`, or of those whose names begin with `part`."""
    model = onnx.load_from_string(graph)
    for tensor in model.graph.initializer:
        shape = tuple(tensor.dims)
        values = weights.tensors.get(name := part + tensor.name)
        if values is None or values.shape != shape:
            found = "is missing" if values is None else f"has the shape {values.shape}, not {shape}"
            raise InputError(f"{weights.path}: the tensors do not fit the network: {name} {found}")
        tensor.CopyFrom(numpy_helper.from_array(values.astype("f4"), tensor.name))
    return model.SerializeToString()


def with_shapes(content: bytes, shapes: Mapping[str, tuple[int, ...]]) -> bytes:
    """The model with the free axes of these inputs and outputs fixed."""
    model = onnx.load_from_string(content)
    for port in (*model.graph.input, *model.graph.output):
        if port.name in shapes:
            for axis, size in zip(port.type.tensor_type.shape.dim, shapes[port.name], strict=True):
                axis.dim_value = size
    return model.SerializeToString()


@contextlib.contextmanager
def torch_needed(by: str) -> Iterator[None]:
    """Wraps an import that needs torch, which a robot may lack, to give a clear error."""
    try:
        yield
    except ImportError as error:
        raise InputError(
            f"{by} needs torch ({error}); install what `python tools/robot_requirements.py --torch`"
            " prints"
        ) from error
