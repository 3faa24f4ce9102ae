"""Another project's network, timed on equal terms with ours."""

import math
import time
from pathlib import Path

import numpy as np
import onnx

from irst_ros.errors import InputError
from irst_ros.models.graphs import with_shapes
from irst_ros.models.runtimes import Runtime

STRIDE = 32
"""A dynamic image size is rounded up to a multiple of this, as most networks need."""
MAX_CHANNELS = 4


class Peer:
    """The bare network of an ONNX file, on as many pixels as a frame of this `shape` has."""

    def __init__(self, path: Path, runtime: Runtime, shape: tuple[int, ...]) -> None:
        try:
            model = onnx.load(str(path))
            constants = {tensor.name for tensor in model.graph.initializer}
            ports = [port for port in model.graph.input if port.name not in constants]
            shapes = {port.name: _sized(port, shape) for port in ports}
            if not (images := [sizes for sizes in shapes.values() if len(sizes) > 2]):
                raise ValueError("none of its inputs is an image")
            random, inputs = np.random.default_rng(0), {}
            for port in ports:
                dtype = onnx.helper.tensor_dtype_to_np_dtype(port.type.tensor_type.elem_type)
                inputs[port.name] = random.random(shapes[port.name]).astype(dtype)
            self._run = runtime.bind(with_shapes(model.SerializeToString(), shapes), inputs)
            self._run()
        except Exception as error:  # protobuf and ONNX Runtime have no common error class
            raise InputError(f"{path}: cannot run this network: {error}") from error
        height, width = (images[0][axis] for axis in _picture_axes(images[0]))
        batch = images[0][0] if len(images[0]) > 3 else 1
        self.size = width, height
        self.runs_per_frame = shape[0] * shape[1] / (batch * height * width)

    def seconds(self) -> float:
        """The time for one frame. A small network runs several times, as it would on tiles."""
        runs, start = math.ceil(self.runs_per_frame), time.perf_counter()
        for _ in range(runs):
            self._run()
        return (time.perf_counter() - start) / runs * self.runs_per_frame


def _sized(port: onnx.ValueInfoProto, frame: tuple[int, ...]) -> tuple[int, ...]:
    """The input's shape. Dynamic image axes get the frame's size, and other dynamic axes 1."""
    sizes = tuple(max(axis.dim_value, 0) for axis in port.type.tensor_type.shape.dim)
    padded = (-(-side // STRIDE) * STRIDE for side in frame)
    sides = dict(zip(_picture_axes(sizes), padded, strict=False)) if len(sizes) > 2 else {}
    return tuple(size or sides.get(axis, 1) for axis, size in enumerate(sizes))


def _picture_axes(sizes: tuple[int, ...]) -> tuple[int, int]:
    """Height and width are the last two axes, unless channels follow them."""
    last = len(sizes) - 1 - (0 < sizes[-1] <= MAX_CHANNELS)
    return last - 1, last
