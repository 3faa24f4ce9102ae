"""Learning the classes of the labels."""

import json
import re

import cv2
import numpy as np
import pytest
from commanding import irst
from staging import footage

from irst_ros import InputError
from irst_ros.detection.architecture import read_detector
from irst_ros.io.paths import find_sequences
from irst_ros.io.sequences import ReadOptions
from irst_ros.training.classes import stages_of, with_classes
from irst_ros.training.footage import load_sources
from irst_ros.training.recipe import read_recipe
from irst_ros.training.sources import open_sources

CLASSES = ["Deer", "drone", "bicycle", "wild boar"]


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
    sources = open_sources(recipe, find_sequences([root]), ReadOptions())
    *_, data = load_sources(recipe := with_classes(recipe, sources), sources)
    return recipe, data


def test_the_labels_choose_the_classes_unless_the_user_or_the_recipe_does(tmp_path):
    write_stills(tmp_path / "a", 5)
    recipe, data = loaded(tmp_path)
    assert recipe.classes == ["deer", "wild_boar"]
    assert (len(data.training.stills), len(data.held_out.stills)) == (4, 1)
    assert data.training.stills[0].objects["deer"].tolist() == [[15.5, 15.5, 8, 4]]
    assert len(data.training.stills[0].targets[0]) == 1  # the drone
    assert loaded(tmp_path, classes=["Drone"])[0].classes == ["drone"]
    assert loaded(tmp_path, classes=["target"])[0].classes == []
    assert loaded(tmp_path, "paper")[0].classes == []
    with pytest.raises(InputError, match="'elk'; they have bicycle, deer, drone, wild_boar"):
        loaded(tmp_path, classes=["elk"])


def test_a_sets_own_split_is_held_out_and_backgrounds_bring_no_class(tmp_path):
    for split, count in (("train", 5), ("valid", 2)):
        write_stills(tmp_path / "set" / split / "images", count)
    _, data = loaded(tmp_path / "set")
    assert (len(data.training.stills), len(data.held_out.stills)) == (5, 2)
    write_stills(tmp_path / "more" / "backgrounds", 2)
    assert loaded(tmp_path / "more")[0].classes == []


def test_in_a_sequence_a_class_is_a_target_too(tmp_path):
    (tmp_path / "a").mkdir()
    for number, image in enumerate(footage(frames=8)[0]):
        cv2.imwrite(str(tmp_path / "a" / f"{number}.png"), image)
    rows = "".join(f"{k},30,40,6,4,deer\n{k},90,40,6,4,bird\n" for k in range(1, 8))
    (tmp_path / "a.csv").write_text(f"frame,x,y,w,h,class\n{rows}")
    recipe, data = loaded(tmp_path)
    assert recipe.classes == ["deer"]
    assert len(data.training.footage[0].targets[1]) == 2
    assert [s.objects["deer"].tolist() for s in data.training.stills] == [[[30, 40, 6, 4]]] * 2


def test_stills_of_a_class_alone_leave_the_detector_out(tmp_path):
    write_stills(tmp_path / "a", 5)
    sources = open_sources(read_recipe("fine-tune"), find_sequences([tmp_path]), ReadOptions())

    def stages(*classes):
        found = stages_of(read_recipe("fine-tune", classes=list(classes)), sources, 7)
        return [
            (stage.network, *stage.classes) for stage in found if stage.network == "class"
        ], len(found)

    assert stages("deer") == ([("class", "deer")], 2)  # the drones are targets
    assert stages("deer", "drone") == ([("class", "deer"), ("class", "drone")], 2)


def test_the_default_command_learns_a_new_cold_class(tmp_path):
    (folder := tmp_path / "rings").mkdir()
    (folder / "classes.txt").write_text("Räv", "utf-8")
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
        for name, *numbers in re.findall(r"(before|after)\W+räv\W+6\W+(\d+)\W+(\d+)", output)
    }
    assert counts["before"] == [0, 0]
    hits, false_alarms = counts["after"]
    assert hits >= 5
    assert false_alarms <= 1
    old, new = read_detector().tensors, read_detector(str(out)).tensors
    for name, tensor in old.items():  # the detector and `person`
        np.testing.assert_array_equal(new[name], tensor)


@pytest.mark.parametrize("learns_class", [True, False])
def test_training_reports_its_gain_or_that_nothing_changed(tmp_path, learns_class):
    write_stills(tmp_path / "a", 5)
    recipe = {"steps": 2, "batch": 4, "crop": 48, "synthetic_scenes": 1, "validation_batches": 1}
    recipe |= {"start": "bundled", "learning_rate": 1e-4 if learns_class else 3.0}
    (tmp_path / "r.yaml").write_text(json.dumps(recipe))
    out, choice = tmp_path / "w.safetensors", ["--class", "deer", "--steps", 2] * learns_class
    output = irst("train", tmp_path / "a", "--recipe", tmp_path / "r.yaml", "--out", out, *choice)
    assert [path.name for path in tmp_path.glob("w.*")] == [out.name]
    assert ("deer" in read_detector(str(out)).architecture.classes) == learns_class
    assert ("the weights did not change" in output) != learns_class
    assert all(word in output for word in ("held out", "precision", "recall", "before", "after"))
