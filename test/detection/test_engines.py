import contextlib
from importlib.util import find_spec
from types import SimpleNamespace
from unittest import mock

import cv2
import numpy as np
import pytest
import safetensors.numpy
import torch
from staging import ONE_STAGE, identity_f1, ordinary, pipeline, run, standing

from irst_ros import InputError
from irst_ros.detection.architecture import BUNDLED, Architecture, read_detector
from irst_ros.detection.engines import EngineFailure
from irst_ros.detection.engines.pytorch import TorchEngine
from irst_ros.detection.network.paper import PaperNetwork
from irst_ros.models.modules import tensors_of
from irst_ros.models.weights import write_weights

ENGINES = [
    "onnxruntime",
    pytest.param("openvino", marks=pytest.mark.skipif(not find_spec("openvino"), reason="absent")),
    pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")),
]


def assert_same_heatmaps(results, reference, tolerance):
    for one, other in zip(results, reference, strict=True):
        np.testing.assert_allclose(one.heatmap.scores(), other.heatmap.scores(), atol=tolerance)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("refine", [False, True])
@pytest.mark.parametrize("weights", ["", ONE_STAGE])
def test_each_engine_matches_eager_torch(engine, refine, weights):
    settings = {"detector__weights": weights, "detector__refine_alignment": refine}
    images = [image[:-3, :-21] for image in ordinary()[0][:25]]
    reference = run(images, detector__engine="torch", **settings)
    assert reference[-1].heatmap.scores().max() > 0.5
    results = run(images, detector__engine=engine, **settings)
    # The CPU engines align frames with OpenCV, whose version 4 rounds positions to 1/32 px.
    assert_same_heatmaps(results, reference, 0.08 if cv2.getVersionMajor() == 4 else 0.05)
    verified = [
        sorted((m.x, m.y, m.log_odds) for m in last.scan.measurements if m.log_odds > 2.5)
        for last in (results[-1], reference[-1])
    ]
    assert len(verified[1]) == 2
    np.testing.assert_allclose(*verified, atol=0.3)


@pytest.mark.parametrize("engine", ENGINES)
def test_each_engine_finds_the_same_people(engine):
    images = [standing([(40, 50), (100, 70)])[:-3, :-21]]
    found, reference = (
        sorted((m.x, m.y, m.log_odds) for m in result.scan.measurements if m.kind == "person")
        for name in (engine, "torch")
        for result in run(images, detector__engine=name, detector__still_targets="person")
    )
    assert len(reference) == 2
    np.testing.assert_allclose(found, reference, atol=0.3)


def test_half_precision_on_fixed_buffers_matches_too():
    """All of the CUDA engine but its graph, on the CPU."""
    images, runner = ordinary()[0][:12], pipeline()
    runner._detector.engine = TorchEngine(read_detector(), False, "cpu", torch.float16)
    results = [runner.process(image, k / 30) for k, image in enumerate(images)]
    assert_same_heatmaps(results, run(images, detector__engine="torch"), 0.05)


@pytest.mark.parametrize("engine", ENGINES)
def test_the_paper_preset_runs_in_each_engine(tmp_path, engine):
    torch.manual_seed(0)
    network = PaperNetwork()
    network.decoder[-1].bias.data[0] = 0
    for _ in range(25):  # until batch norm passes the signal on
        network(torch.randn(2, 1, 16, 16), network.encode(torch.randn(6, 1, 16, 16)))
    write_weights(path := tmp_path / "paper", Architecture(preset="paper"), tensors_of(network))
    images = [image[:44, :60] for image in ordinary()[0][:4]]
    reference, results = (
        run(images, detector__weights=str(path), detector__engine=name, tracker__mode="none")
        for name in ("torch", engine)
    )
    assert np.ptp(reference[-1].heatmap.scores()) > 0.05
    assert_same_heatmaps(results, reference, 0.01)


@pytest.fixture
def two_gpus(monkeypatch):
    """Mocks of CUDA, with the tensors on the CPU. Notes the device that each piece of work gets."""
    gpus, cuda = SimpleNamespace(current=0, used=set()), mock.MagicMock()

    @contextlib.contextmanager
    def device(index):
        gpus.current = index
        yield
        gpus.current = 0

    def note(*arguments):
        gpus.used.add(gpus.current)
        return mock.DEFAULT

    def on_cpu(engine, weights, refine, name, dtype, start=TorchEngine.__init__):
        gpus.used.add(torch.device(name).index)
        start(engine, weights, refine)

    cuda.device, cuda.device_count, cuda.get_device_name = device, lambda: 2, "GPU {}".format
    cuda.Stream.side_effect = cuda.CUDAGraph.return_value.replay.side_effect = note
    monkeypatch.setattr(torch, "cuda", cuda)
    monkeypatch.setattr(TorchEngine, "__init__", on_cpu)
    monkeypatch.setattr("irst_ros.detection.engines.has_cuda", lambda: True)
    return gpus


def test_all_work_goes_to_the_chosen_gpu(two_gpus):
    runner = pipeline(detector__device=1)
    runner.process(ordinary()[0][0][:64, :64], 0)
    assert runner.engine_name.endswith("on GPU 1")
    assert (two_gpus.used, two_gpus.current) == ({1}, 0)


def test_a_gpu_that_is_not_there_is_refused(two_gpus):
    with pytest.raises(InputError, match=r"detector\.device is 2, but the last .* is 1"):
        pipeline(detector__device=2)


class Failing:
    def run(self, image, references):
        raise EngineFailure("CUDA error: launch failure")


def test_when_the_gpu_fails_the_cpu_goes_on(caplog):
    (images, labels), runner, results = ordinary(), pipeline(), []
    for k, image in enumerate(images):
        if k == 25:
            runner._detector.engine = Failing()
        results.append(runner.process(image, k / 30))
    complaint = f"the GPU failed (CUDA error: launch failure); continuing with {runner.engine_name}"
    assert complaint in caplog.text
    assert "CPU" in runner.engine_name
    assert identity_f1(results, labels) > 0.95


def test_an_engine_that_was_asked_for_by_name_does_not_fall_back():
    runner = pipeline(detector__engine="torch")
    runner._detector.engine.run = Failing().run
    with pytest.raises(InputError, match=r"the GPU failed \(CUDA error: launch failure\)"):
        runner.process(ordinary()[0][0], 0)


def saved(**header):
    return safetensors.numpy.save({"w": np.zeros(1)}, {"format": "irst_ros.detector"} | header)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (BUNDLED.read_bytes()[:-50], "cannot load"),
        (b"\x80\x04cos\ngetcwd\n)R.", "cannot load"),
        (saved(format="other"), "no irst_ros detector"),
        (saved(format_version="3"), "format version is 3"),
        (saved(format_version="1", architecture="{}"), "do not fit"),
    ],
    ids=["cut", "pickle", "foreign", "newer", "other tensors"],
)
def test_bad_weights_name_the_file_and_the_cause(tmp_path, content, cause):
    (path := tmp_path / "bad.safetensors").write_bytes(content)
    with pytest.raises(InputError, match=f"bad.safetensors: .*{cause}"):
        pipeline(detector__weights=str(path))
