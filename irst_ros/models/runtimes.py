"""The libraries that run an exported network on the CPU. Each is imported only when it is used."""

import os
import sys
from collections.abc import Callable
from typing import Any, Protocol

from irst_ros.arrays import Array


class Runtime(Protocol):
    name: str

    def bind(self, model: bytes, inputs: dict[str, Array]) -> Callable[[], list[Array]]:
        """Compiles for these input buffers. Each call reads them again, and returns new arrays."""


class OnnxRuntime:
    def __init__(self, threads: int) -> None:
        self.name = f"ONNX Runtime, CPU, {_threads(threads)}"
        self._threads = threads

    def bind(self, model: bytes, inputs: dict[str, Array]) -> Callable[[], list[Array]]:
        # With the free axes fixed, all arithmetic on shapes is folded away.
        sizes = {
            axis: size
            for declared in self.session(model).get_inputs()
            for axis, size in zip(declared.shape, inputs[declared.name].shape, strict=True)
            if isinstance(axis, str)
        }
        session = self.session(model, **sizes)
        return lambda: session.run(None, inputs)

    def session(self, model: bytes, **sizes: int) -> Any:
        # This must be set before the import, or ONNX Runtime stores a device id and sends
        # telemetry.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = self._threads
        options.log_severity_level = 3
        # Threads that spin between frames would take a core from the robot.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        for name, size in sizes.items():
            options.add_free_dimension_override_by_name(name, size)
        return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])


class OpenVino:
    """Uses bfloat16 if the processor supports it, as training does, unless `exact` is set."""

    def __init__(self, threads: int, exact: bool = False) -> None:
        # Importing OpenVINO imports its converter, which reports the import to Intel.
        sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]
        import openvino

        self._openvino, self._core = openvino, openvino.Core()
        abilities = self._core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
        is_half = "BF16" in abilities and not exact
        self.name = f"OpenVINO, CPU, {'bfloat16' if is_half else 'float32'}, {_threads(threads)}"
        self._config = {
            "INFERENCE_PRECISION_HINT": "bf16" if is_half else "f32",
            "INFERENCE_NUM_THREADS": threads,
            "ENABLE_HYPER_THREADING": True,
            "ENABLE_CPU_PINNING": False,  # two cameras' nodes would be pinned to the same cores
        }

    def bind(self, model: bytes, inputs: dict[str, Array]) -> Callable[[], list[Array]]:
        network = self._core.read_model(model)
        network.reshape({name: list(buffer.shape) for name, buffer in inputs.items()})
        request = self._core.compile_model(network, "CPU", self._config).create_infer_request()
        for name, buffer in inputs.items():
            request.set_tensor(name, self._openvino.Tensor(buffer, shared_memory=True))
        return lambda: list(request.infer().to_tuple())


def _threads(count: int) -> str:
    return f"{count} thread{'s' * (count > 1)}"
