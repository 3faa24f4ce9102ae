import itertools
import re
from types import SimpleNamespace

import cv2
import pytest
from commanding import irst
from onnx import TensorProto, helper
from staging import ordinary, pipeline

from irst_ros import InputError
from irst_ros.evaluation import peer as peers
from irst_ros.evaluation.benchmark import time_frames
from irst_ros.io.frame import Frame
from irst_ros.models.runtimes import OnnxRuntime


def network(path, shape):
    ports = ([helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)] for name in "xy")
    graph = helper.make_graph([helper.make_node("Exp", ["x"], ["y"])], "peer", *ports)
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)])
    path.write_bytes(model.SerializeToString())
    return path


@pytest.mark.parametrize(
    ("shape", "size", "runs"),
    [
        ([1, 3, 256, 256], (256, 256), 4.6875),
        ([2, 256, 128, 3], (128, 256), 4.6875),
        (["n", 1, "h", "w"], (640, 480), 1),
        ([None, None, None, 3], (640, 480), 1),
        ([1, 1, 960, 1280], (1280, 960), 0.25),
    ],
)
def test_a_peer_is_charged_for_as_many_pixels_as_the_frame_has(
    tmp_path, monkeypatch, shape, size, runs
):
    peer = peers.Peer(network(tmp_path / "a.onnx", shape), OnnxRuntime(1), (480, 640))
    calls = []  # a clock on which each run takes one second
    monkeypatch.setattr(peer, "_run", lambda: calls.append(1))
    monkeypatch.setattr(peers, "time", SimpleNamespace(perf_counter=lambda: len(calls)))
    assert (peer.size, peer.seconds()) == (size, pytest.approx(runs))


def test_a_peer_that_cannot_run_is_named(tmp_path):
    (tmp_path / "text.onnx").write_text("version https://git-lfs")
    network(tmp_path / "flat.onnx", [1, 9])
    for name, cause in (("text", ""), ("absent", "No such file"), ("flat", "is an image")):
        with pytest.raises(InputError, match=f"{name}.onnx: cannot run this network: .*{cause}"):
            peers.Peer(tmp_path / f"{name}.onnx", OnnxRuntime(1), (64, 64))


def test_repeated_frames_and_the_warm_up_count_for_neither_side():
    images = ordinary()[0]
    frames = [Frame(k, k / 30, images[min(k, 7)]) for k in range(10)]
    turns = itertools.count()
    timing = time_frames(pipeline(detector__window_seconds=0.15), frames, 1, lambda: next(turns))
    assert 2 <= timing.frames <= 4
    assert timing.peer_seconds == 7 - (timing.frames - 1) / 2
    assert next(turns) == 10


def test_bench_times_footage_and_a_simulated_flight_beside_a_peer(tmp_path):
    (clip := tmp_path / "clip").mkdir()
    for number, image in enumerate(ordinary()[0][:5]):
        cv2.imwrite(str(clip / f"{number}.png"), image[:64, :96])
    peer = network(tmp_path / "a.onnx", [1, 64, 32, 32])
    options = "--size", "64x48", "--frames", 3, "--rounds", 2
    output = irst("bench", clip, "--peer", peer, *options, "--set", "detector.engine=onnxruntime")
    assert "simulated, 64×48, 3 frames" in output
    pattern = (
        r"clip, 96×64, 3 frames.* (\S+) ms per frame\n.* 6 × 32×32: (\S+) ms; .* (\S+)× as fast"
    )
    ours, theirs, ratio = map(float, re.search(pattern, output).groups())
    assert ratio == pytest.approx(theirs / ours, abs=0.02, rel=0.02)
