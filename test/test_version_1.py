"""Files of format version 1, as that release wrote them."""

import hashlib
from pathlib import Path

import numpy as np
import pytest
from staging import footage, identity_f1, ids, ordinary, run, score, target

from irst_ros import InputError, Pipeline, Settings
from irst_ros.detection.architecture import read_detector
from irst_ros.settings import load_settings

FILES = Path(__file__).with_name("version-1")
WEIGHTS = str(FILES / "fast.safetensors")


def test_its_parameter_file_gives_the_same_history_in_seconds():
    settings = load_settings(FILES / "irst.yaml")
    assert settings.changes() == {"input.polarity": "hot", "camera.frame_is_optical": True}
    older = Settings().updated({"detector.window": "45", "detector.memory": 0}).detector
    assert (older.window_seconds, older.memory_seconds) == (1.5, 0)
    assert Settings(detector={"window": 45}).detector.window_seconds == 1.5
    with pytest.raises(InputError, match="detector"):
        Settings().updated({"detector.window": "many"})


def test_its_parameter_file_finds_the_targets():
    images, labels = ordinary()
    runner = Pipeline(load_settings(FILES / "irst.yaml", [f"detector.weights={WEIGHTS}"]))
    results = [runner.process(image, k / 30) for k, image in enumerate(images)]
    assert identity_f1(results, labels) > 0.98


def test_its_weights_are_one_stage_for_hot_targets_and_start_no_track_on_clutter():
    assert hashlib.sha256(Path(WEIGHTS).read_bytes()).hexdigest().startswith("b265bd08b2c0")
    assert not read_detector(WEIGHTS).architecture.has_verifier
    assert not ids(run(footage(frames=60, speed=1.5)[0], detector__weights=WEIGHTS))
    images, labels = footage(target((50, 70)), target((140, 130), (-0.7, 0.2), peak=-60))
    recalls = [
        score(run(images, detector__weights=WEIGHTS, input__polarity=polarity), labels).recall
        for polarity in ("auto", "both")
    ]
    np.testing.assert_allclose(recalls, [0.5, 1], atol=0.04)
