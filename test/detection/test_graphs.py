"""The bundled graphs against the torch definitions, and a robot that has no torch."""

import subprocess
import sys
from dataclasses import replace
from importlib.util import find_spec

import cv2
import numpy as np
import onnx
import pytest
import torch
from staging import ONE_STAGE, ordinary

from irst_ros import InputError
from irst_ros.appearance.backbones import LightArchitecture, LightBackbone
from irst_ros.appearance.light_network import LightNetwork
from irst_ros.detection.architecture import BUNDLED, Architecture, read_detector
from irst_ros.detection.crops import LOOK_SIDE, SIDE
from irst_ros.detection.graphs import (
    CLASS_GRAPH,
    class_model,
    network_file,
    network_model,
    verifier_file,
    verifier_model,
)
from irst_ros.detection.network.build import build_network, load_class_network
from irst_ros.models.modules import tensors_of
from irst_ros.models.runtimes import OnnxRuntime
from irst_ros.models.weights import write_weights

STALE = "the graph differs from the definition; run tools/write_graphs.py"
TWO_STAGES = [Architecture(frames=3), Architecture()]
NETWORKS = [
    *((one, refine) for one in (*TWO_STAGES, Architecture(stages=1)) for refine in (False, True)),
    (Architecture(preset="paper"), False),
]


def scrambled(module):
    """No tensor keeps a first value, such as zero, that would hide its place in the graph."""
    for tensor in module.state_dict().values():
        if tensor.is_floating_point():
            tensor += 0.02 * torch.randn_like(tensor)
    return module.eval()


def saved(path, architecture, refine=False):
    torch.manual_seed(0)
    network = scrambled(build_network(architecture, refine))
    write_weights(path, architecture, tensors_of(network))
    return network, read_detector(str(path))


def assert_same(model, module, **inputs):
    found = OnnxRuntime(1).session(model).run(None, {name: x.numpy() for name, x in inputs.items()})
    with torch.no_grad():
        wanted = module(*inputs.values())
    for one, other in zip(found, wanted if isinstance(wanted, tuple) else [wanted], strict=True):
        np.testing.assert_allclose(one, other, 1e-3, 1e-4, equal_nan=False, err_msg=STALE)


def assert_same_network(path, architecture, refine):
    network, weights = saved(path, architecture, refine)
    channels, *cells = architecture.feature_shape((40, 56))
    history = torch.randn(1, architecture.references * channels, *cells)
    history[:, 1], history[..., :3] = torch.nan, torch.nan
    image = torch.randn(1, 1, 40, 56)
    assert_same(network_model(weights, refine), network, image=image, history=history)


def test_every_bundled_graph_is_tested_and_the_bundled_weights_have_theirs():
    files = {*(network_file(*pair) for pair in NETWORKS), *map(verifier_file, TWO_STAGES)}
    assert files | {CLASS_GRAPH} == set(BUNDLED.parent.glob("*.onnx"))
    bundled = read_detector().architecture
    assert {network_file(bundled, False), verifier_file(bundled)} <= files


@pytest.mark.parametrize(("architecture", "refine"), NETWORKS)
def test_a_graph_computes_what_torch_does_for_any_weights(tmp_path, architecture, refine):
    assert_same_network(tmp_path / "weights", architecture, refine)


def test_an_architecture_without_a_graph_is_traced(tmp_path):
    architecture = Architecture(frames=3, differences=False)
    assert_same_network(tmp_path / "weights", architecture, False)


@pytest.mark.parametrize("architecture", [*TWO_STAGES, Architecture(frames=2)])
def test_a_verifier_computes_what_torch_does_for_any_weights(tmp_path, architecture):
    network, weights = saved(tmp_path / "weights", architecture)
    crops = torch.randn(3, architecture.planes, 2 * SIDE, SIDE)
    looks = torch.randn(3, 2, LOOK_SIDE, LOOK_SIDE)
    crops[:, 1], looks[..., :5] = torch.nan, torch.nan
    facts = torch.tensor([[1, 0], [-1, 0.5], [1, 1]])
    assert_same(verifier_model(weights), network.verifier, crops=crops, looks=looks, facts=facts)


def test_the_light_backbone_computes_what_torch_does_for_any_weights(tmp_path):
    torch.manual_seed(0)
    network, streams = scrambled(LightNetwork()), torch.randn(2, 2, 15, 15)
    write_weights(path := tmp_path / "weights", LightArchitecture(), tensors_of(network))
    found = LightBackbone(str(path))(streams.numpy())
    np.testing.assert_allclose(found, network(streams).detach(), atol=1e-4, err_msg=STALE)


def test_a_class_network_computes_what_torch_does():
    weights = read_detector()
    network, planes = load_class_network(weights, "person"), torch.randn(1, 2, 32, 80)
    assert_same(class_model(weights, "person"), network, planes=planes)


def test_weights_that_lack_a_class_network_are_refused():
    weights = replace(read_detector(), architecture=Architecture(frames=3, classes=("deer",)))
    with pytest.raises(InputError, match=r"fast.safetensors: .* do not fit.*deer.* is missing"):
        class_model(weights, "deer")


def test_a_fixed_size_is_declared_as_it_is_computed():
    model = network_model(read_detector(), fixed=(30, 50))
    graph = onnx.load_from_string(model).graph
    inputs, outputs = (
        {port.name: tuple(d.dim_value for d in port.type.tensor_type.shape.dim) for port in ports}
        for ports in (graph.input, graph.output)
    )
    assert inputs["image"] == (1, 1, 32, 56)
    zeros = {name: np.zeros(shape, "f4") for name, shape in inputs.items()}
    assert [x.shape for x in OnnxRuntime(1).bind(model, zeros)()] == list(outputs.values())


WITHOUT_TORCH = """
import ctypes, importlib.abc, sys

class NoTorch(importlib.abc.MetaPathFinder):
    def find_spec(self, name, path, target=None):
        if name == "torch":
            raise ModuleNotFoundError("No module named 'torch'", name=name)

sys.meta_path.insert(0, NoTorch())
from irst_ros import InputError
from irst_ros.cli.app import app
import irst_ros.pipeline

load = ctypes.CDLL
ctypes.CDLL = lambda name, *rest, **more: name == "libcuda.so.1" or load(name, *rest, **more)
for command in sys.argv[1:]:
    try:
        app(command.split(), standalone_mode=False)
    except InputError as error:
        print("refused:", error)
"""


def test_a_robot_with_a_cuda_driver_and_no_torch(tmp_path):
    (tmp_path / "clip").mkdir()
    for number, image in enumerate(ordinary()[0][:20]):
        cv2.imwrite(str(tmp_path / "clip" / f"{number}.png"), image)
    (tmp_path / "old").write_bytes(read_detector(ONE_STAGE).path.read_bytes())
    saved(tmp_path / "tuned", TWO_STAGES[0])
    saved(tmp_path / "rare", Architecture(frames=2))
    refining = "--set detector.refine_alignment=true"
    commands = [
        "detect clip --out bundled.csv",
        f"detect clip --out old.csv --set detector.weights=old {refining}",
        f"detect clip --end 0.1 --set detector.weights=tuned {refining}",
        "export --out a.onnx",
        "detect clip --set detector.weights=rare",
        "detect clip --set detector.engine=cuda",
    ]
    program = [sys.executable, "-c", WITHOUT_TORCH, *commands]
    done = subprocess.run(program, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("OpenVINO" if find_spec("openvino") else "ONNX Runtime") == 3
    for name in ("bundled.csv", "old.csv"):
        assert len((tmp_path / name).read_text().splitlines()) > 10
    assert (tmp_path / "a.verifier.onnx").exists()
    rare, cuda = done.stdout.splitlines()
    assert "rare: no graph is bundled for its architecture, so it needs torch" in rare
    assert "detector.engine 'cuda' needs torch" in cuda
