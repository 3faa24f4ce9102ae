"""train, calibrate, export and experiments."""

import json
import shutil
import subprocess
import sys

import cv2
import numpy as np
import onnxruntime
import pytest
import torch
from commanding import irst
from staging import footage, pipeline

from irst_ros import Pipeline
from irst_ros.detection.architecture import read_detector
from irst_ros.detection.network.build import load_network
from irst_ros.experiments.ablations import Variant, read_variants, score
from irst_ros.experiments.baselines import BASELINES, detect
from irst_ros.models.modules import tensors_of
from irst_ros.models.weights import write_weights
from irst_ros.settings import load_settings
from irst_ros.training.recipe import read_recipe
from irst_ros.training.tasks import task_for


@pytest.fixture
def recipe(tmp_path):
    sizes = {"steps": 4, "batch": 4, "crop": 48, "synthetic_scenes": 1, "validation_batches": 1}
    (path := tmp_path / "r.yaml").write_text(json.dumps(sizes | {"learning_rate": 0.001}))
    return path


def write_images(folder, images):
    folder.mkdir()
    for number, image in enumerate(images):
        cv2.imwrite(str(folder / f"{number}.png"), image)
    return folder


def test_fine_tune_on_labelled_and_unlabelled_footage_and_stills(flight, recipe, tmp_path):
    shutil.copytree(flight, tmp_path / "backgrounds")
    write_images(tmp_path / "empty", footage(frames=8)[0])
    weights, start = tmp_path / "w.safetensors", read_detector().path
    output = irst("train", tmp_path, flight, "--recipe", recipe, "--from", start, "--out", weights)
    assert "holding out [bold]flight" in output
    assert "empty has no labels" in output
    irst("eval", flight, "--set", f"detector.weights={weights}", "--min-f1", 0.8)


def test_two_processes_train_under_torchrun(recipe, tmp_path, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    together, alone = tmp_path / "together.safetensors", tmp_path / "alone.safetensors"
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    torchrun += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    train = ["train", "--recipe", recipe, "--out"]
    done = subprocess.run([*torchrun, "-m", "irst_ros", *train, together], capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    assert done.stderr.count(b"wrote ") == 1
    irst(*train, alone)
    # The second process's samples must have reached the first one's weights.
    one, other = (read_detector(str(path)).tensors for path in (together, alone))
    assert max(np.abs(one[name] - other[name]).max() for name in one if "weight" in name) > 1e-4


def test_calibrate_finds_a_defect_and_admits_that_the_footage_is_short(tmp_path, monkeypatch):
    images = [image.copy() for image in footage(frames=90)[0]]
    for image in images:
        image[50, 70] = 9000
    folder, out = write_images(tmp_path / "empty", images), tmp_path / "camera.yaml"
    monkeypatch.chdir(tmp_path)
    weights = shutil.copy(read_detector().path, tmp_path / "w.safetensors")
    changes = ["--set", "detector.weights=w.safetensors", "--set", "detector.threshold=0.93"]
    output = irst("calibrate", folder, "--out", out, "--false-tracks-per-hour", 6, *changes)
    assert "too short to show 6 false tracks an hour; that takes at least 30 minutes" in output
    settings = load_settings(out, [])
    assert settings.detector.threshold > 0.93
    assert f"Threshold {settings.detector.threshold} gave" in output
    assert settings.detector.weights == str(weights)
    first = [
        pipeline(input__defects=defects).prepare(images[0], 0, None, None).picture.intensity
        for defects in ("", settings.input.defects)
    ]
    assert first[0][50, 70] > 8500 > first[1][50, 70]
    assert "exists" in irst("calibrate", folder, "--out", out, status=1)


@pytest.mark.parametrize("fixed", [[], ["--size", "100x75"]])
def test_the_exported_network_gives_the_same_heatmap(tmp_path, fixed):
    irst("export", "--out", tmp_path / "a.onnx", *fixed)
    torch.manual_seed(0)
    image, history = torch.randn(1, 1, 80, 104), torch.randn(1, 5, 80, 104)
    history[:, 1], history[..., :9] = torch.nan, torch.nan
    session = onnxruntime.InferenceSession(str(tmp_path / "a.onnx"))
    inputs = {"image": image.numpy(), "history": history.numpy()}
    with torch.no_grad():
        expected = load_network(read_detector())(image, history)
    for found, wanted in zip(
        session.run(["prediction", "features"], inputs), expected, strict=True
    ):
        np.testing.assert_allclose(found, wanted, atol=1e-3, equal_nan=False)


def test_experiments_score_the_groups_at_hand_and_name_the_absent(flight, tmp_path):
    shutil.copytree(flight, tmp_path / "hui" / "data8")
    shutil.copy(flight.with_suffix(".csv"), tmp_path / "hui" / "data8.csv")
    output = irst("experiments", tmp_path / "hui", "--out", tmp_path / "out")
    assert "group 3: skipping data2" in output
    groups, _ = json.loads((tmp_path / "out" / "experiments.json").read_text()).values()
    f1 = {row["method"]: float(row["F1"]) for row in groups if row["group"] == "2"}
    assert f1["irst_ros"] > 90
    assert f1.keys() == {"irst_ros", "its detector alone", "top-hat", "MPCM"}


@pytest.mark.parametrize("saliency", BASELINES.values())
def test_each_baseline_prefers_a_spot_to_a_brighter_edge(saliency):
    image = np.zeros((64, 64), np.uint8)
    image[:, 45:], image[19:22, 14:17] = 200, 50
    best = detect(saliency, image)[0]
    assert (best.x, best.y) == pytest.approx((15, 20), abs=1)


@pytest.mark.parametrize("index", [2, 8, 9])
def test_an_ablation_is_scored_with_its_own_network(flight, tmp_path, index, monkeypatch):
    variant = read_variants()[index]
    task = task_for(variant.recipe)
    write_weights(tmp_path / "w", task.architecture, tensors_of(task.build()))
    # An untrained network finds nothing, and so would one that never ran.
    heatmaps, detect_frame = {}, Pipeline.track

    def watched(self, frame):
        result = detect_frame(self, frame)
        heatmaps.setdefault(self.settings.detector, []).append(result.heatmap.scores())
        return result

    monkeypatch.setattr(Pipeline, "track", watched)
    row = score(variant, tmp_path / "w", [flight])
    ((settings, scores),) = heatmaps.items()
    assert (settings.weights, settings.window_seconds) == (
        str(tmp_path / "w"),
        variant.recipe.detector.window_seconds,
    )
    assert len(scores) == 60
    assert np.isfinite(scores).all()
    assert float(row["F1 within 3 px"]) < 50


def test_an_ablation_with_trained_weights_finds_the_targets(flight):
    variant = Variant("bundled", read_recipe("fine-tune"))
    assert float(score(variant, read_detector().path, [flight])["F1 within 3 px"]) > 70
