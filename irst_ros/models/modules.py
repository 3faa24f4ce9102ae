"""Conversions between torch modules, stored tensors and ONNX."""

import functools
import io
import warnings
from pathlib import Path
from typing import Any, TypeVar

import onnx
import torch
from torch import Tensor, nn

from irst_ros.arrays import Array
from irst_ros.errors import InputError
from irst_ros.models.weights import Weights

# The newest that ONNX Runtime 1.12 takes, which is what pip picks beside Humble's NumPy.
OPSET = 17

Module = TypeVar("Module", bound=nn.Module)


def reduced_precision(device: torch.device, on_cpu_too: bool = True) -> torch.autocast:
    """bfloat16, where there is hardware for it. Elsewhere it is slower than float32."""
    native = (
        torch.cuda.get_device_capability() >= (8, 0)
        if device.type == "cuda"
        else on_cpu_too and _cpu_has_bfloat16()
    )
    return torch.autocast(device.type, torch.bfloat16, enabled=native)


@functools.cache
def _cpu_has_bfloat16() -> bool:
    flags = Path("/proc/cpuinfo")
    return flags.exists() and "avx512_bf16" in flags.read_text()


def restore(module: Module, weights: Weights[Any]) -> Module:
    try:
        module.load_state_dict({name: torch.tensor(x) for name, x in weights.tensors.items()})
    except RuntimeError as error:
        raise InputError(f"{weights.path}: the tensors do not fit the network: {error}") from error
    return module.eval()


def tensors_of(module: nn.Module) -> dict[str, Array]:
    return {name: x.cpu().numpy().copy(order="C") for name, x in module.state_dict().items()}


def to_graph(
    module: nn.Module, inputs: dict[str, tuple[Tensor, dict[int, str]]], outputs: list[str]
) -> bytes:
    """Export without the weights, given an example of each input and names for its free axes."""
    model = io.BytesIO()
    with warnings.catch_warnings():
        # The tracing exporter is deprecated, but the newer one cannot write opset 17.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            module.eval(),
            tuple(example for example, _ in inputs.values()),
            model,  # type: ignore[arg-type]
            dynamo=False,
            opset_version=OPSET,
            # Without these two, tensors are merged, and lose their names in the state dict.
            do_constant_folding=False,
            keep_initializers_as_inputs=True,
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes={name: axes for name, (_, axes) in inputs.items()},
        )
    return _without_weights(
        onnx.load_from_string(model.getvalue()), len(inputs)
    ).SerializeToString()


def _without_weights(model: onnx.ModelProto, inputs: int) -> onnx.ModelProto:
    graph = model.graph
    del graph.input[inputs:], graph.value_info[:]
    for tensor in graph.initializer:
        tensor.ClearField("raw_data")
    for output in graph.output:
        for axis in output.type.tensor_type.shape.dim:
            axis.Clear()
    return model
