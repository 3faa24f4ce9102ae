"""Learning the classes of the labels."""

import json
import re

import cv2
import numpy as np
import pytest
from commanding import irst
from staging import footage

from irst_ros import InputError
from irst_ros.detection.architecture import Architecture, read_detector
from irst_ros.detection.network.build import build_network
from irst_ros.io.paths import find_sequences
from irst_ros.io.truth import Choices
from irst_ros.models.modules import tensors_of
from irst_ros.models.weights import write_weights
from irst_ros.training.classes import with_classes
from irst_ros.training.footage import load_sources
from irst_ros.training.recipe import read_recipe
from irst_ros.training.sources import open_sources
from irst_ros.training.tasks import task_for

CLASSES = ["Deer", "drone", "bicycle", "wild boar"]


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    path, architecture = tmp_path_factory.mktemp("start") / "w", Architecture(classes=("person",))
    write_weights(path, architecture, tensors_of(build_network(architecture)))
    return str(path)


def write_stills(folder, count):
    folder.mkdir(parents=True)
    (folder / "classes.txt").write_text("\n".join(CLASSES))
    for k in range(count):
        image = np.random.default_rng(k).integers(40, 60, (64, 64), np.uint8)
        image[14:18, 12:20] = 220
        cv2.imwrite(str(folder / f"{7 * k}.png"), image)
        rows = (f"{kind} {0.25 + 0.15 * kind} 0.25 0.125 0.0625\n" for kind in range(4))
        (folder / f"{7 * k}.txt").write_text("".join(rows))


def loaded(root, name="fine-tune", **changes):
    recipe = read_recipe(name, synthetic_scenes=1, **changes)
    sources = open_sources(recipe, find_sequences([root]), Choices())
    *_, data = load_sources(recipe := with_classes(recipe, sources), sources)
    return recipe, data


def test_the_labels_choose_the_classes_unless_the_user_or_the_recipe_does(tmp_path, start):
    write_stills(tmp_path / "a", 5)
    recipe, data = loaded(tmp_path, start=start)
    assert recipe.classes == ["deer", "wild_boar"]
    assert (len(data.training.stills), len(data.held_out.stills)) == (4, 1)
    assert data.training.stills[0].objects["deer"].tolist() == [[15.5, 15.5, 8, 4]]
    assert len(data.training.stills[0].targets[0]) == 1  # the drone
    assert loaded(tmp_path, start=start, classes=["Drone"])[0].classes == ["drone"]
    assert loaded(tmp_path, start=start, classes=["target"])[0].classes == []
    assert loaded(tmp_path, "paper")[0].classes == []
    with pytest.raises(InputError, match="'elk'; they have bicycle, deer, drone, wild_boar"):
        loaded(tmp_path, start=start, classes=["elk"])
    with pytest.raises(InputError, match="only weights with a verifier"):
        loaded(tmp_path, "paper", classes=["deer"])


def test_a_sets_own_split_is_held_out_and_backgrounds_bring_no_class(tmp_path, start):
    for split, count in (("train", 5), ("valid", 2)):
        write_stills(tmp_path / "set" / split / "images", count)
    _, data = loaded(tmp_path / "set", start=start)
    assert (len(data.training.stills), len(data.held_out.stills)) == (5, 2)
    write_stills(tmp_path / "more" / "backgrounds", 2)
    assert loaded(tmp_path / "more", start=start)[0].classes == []


def test_in_a_sequence_a_class_is_a_target_too(tmp_path, start):
    (tmp_path / "a").mkdir()
    for number, image in enumerate(footage(frames=8)[0]):
        cv2.imwrite(str(tmp_path / "a" / f"{number}.png"), image)
    rows = "".join(f"{k},30,40,6,4,deer\n{k},90,40,6,4,bird\n" for k in range(1, 8))
    (tmp_path / "a.csv").write_text(f"frame,x,y,w,h,class\n{rows}")
    recipe, data = loaded(tmp_path, start=start)
    assert recipe.classes == ["deer"]
    assert len(data.training.footage[0].targets[1]) == 2
    assert [s.objects["deer"].tolist() for s in data.training.stills] == [[[30, 40, 6, 4]]] * 2


def test_grown_outputs_keep_what_they_knew(start):
    task = task_for(read_recipe("fine-tune", start=start, classes=["deer", "person"]))
    assert task.architecture.classes == ("person", "deer")
    old, new = read_detector(start).tensors, tensors_of(task.build())
    assert sum(old[name].shape != new[name].shape for name in new) >= 4
    for name, tensor in old.items():
        np.testing.assert_array_equal(
            new[name][: len(tensor)] if tensor.ndim else new[name], tensor
        )


def test_the_default_command_learns_a_new_cold_class(tmp_path):
    (folder := tmp_path / "rings").mkdir()
    (folder / "classes.txt").write_text("ring")
    rng = np.random.default_rng(0)
    for k in range(30):
        image, (x, y) = rng.integers(140, 160, (128, 128), np.uint8), rng.integers(30, 98, 2)
        cv2.circle(image, (int(x), int(y)), 12, 40, 5)
        cv2.imwrite(str(folder / f"{7 * k}.png"), image)
        (folder / f"{7 * k}.txt").write_text(f"0 {x / 128} {y / 128} 0.23 0.23")
    out = tmp_path / "w.safetensors"
    output = irst("train", folder, "--out", out, "--steps", 80)
    counts = {
        name: [int(number) for number in numbers]
        for name, *numbers in re.findall(r"(before|after)\W+ring\W+6\W+(\d+)\W+(\d+)", output)
    }
    assert counts["before"] == [0, 0]
    hits, false_alarms = counts["after"]
    assert hits >= 5
    assert false_alarms <= 1
    old, new = read_detector().tensors, read_detector(str(out)).tensors
    frozen = [name for name in old if name.startswith("verifier.motion") or "running" in name]
    assert frozen
    for name in frozen:
        np.testing.assert_allclose(new[name], old[name], rtol=1e-5, atol=1e-7)


@pytest.mark.parametrize("learns_class", [True, False])
def test_training_reports_its_gain_or_that_nothing_changed(tmp_path, learns_class):
    write_stills(tmp_path / "a", 5)
    recipe = {"steps": 2, "batch": 4, "crop": 48, "synthetic_scenes": 1, "validation_batches": 1}
    recipe |= {"start": "bundled", "learning_rate": 1e-4 if learns_class else 3.0}
    (tmp_path / "r.yaml").write_text(json.dumps(recipe))
    out, choice = tmp_path / "w.safetensors", ["--class", "deer"] * learns_class
    output = irst("train", tmp_path / "a", "--recipe", tmp_path / "r.yaml", "--out", out, *choice)
    assert ("deer" in read_detector(str(out)).architecture.classes) == learns_class
    assert ("the weights did not change" in output) != learns_class
    assert all(word in output for word in ("held out", "precision", "recall", "before", "after"))
