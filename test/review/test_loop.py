"""Record, review, mark, and then score and train on what the page saved."""

import json
import math
import zipfile

import pytest
from commanding import irst, rows

from irst_ros.io.sequences import ReadOptions
from irst_ros.training.footage import load_sources
from irst_ros.training.recipe import read_recipe
from irst_ros.training.sources import open_sources


@pytest.fixture(scope="module")
def reviewed(tmp_path_factory):
    home = tmp_path_factory.mktemp("loop")
    flight = home / "footage" / "=<b>flight"
    irst("simulate", flight, "--frames=40", "--size=160x128", "--targets=3", "--contrast=150")
    flight.with_suffix(".csv").rename(home / "truth.csv")
    (flight.parent / "broken.mp4").write_text("junk")
    said = irst("review", flight.parent, "--out", home, "--jobs=2", status=1)
    return home, flight, said


def test_a_bad_recording_is_reported_and_the_others_are_reviewed(reviewed):
    home, _, said = reviewed
    assert "broken.mp4: not a video" in said
    found = rows(home / "tracks.csv")
    assert {row["recording"] for row in found} == {"'=<b>flight"}
    places = [(float(row["x"]), float(row["y"])) for row in found]
    listed = {
        row["track_id"]
        for row in rows(home / "truth.csv")
        if any(math.dist(place, (float(row["x"]), float(row["y"]))) < 2 for place in places)
    }
    assert len(listed) >= 2


def test_eval_and_train_take_the_saved_labels(reviewed, visit):
    home, flight, _ = reviewed
    page = visit(home)
    page.select_option("[name=sort]", "duration")
    page.keyboard.type("rf")
    page.click("#open-save")
    with page.expect_download() as download:
        page.click("#save-labels")
    zipfile.ZipFile(download.value.path()).extractall(page.inner_text("#save p code"))
    irst("eval", flight, "--out", home / "scores")
    scores = json.loads((home / "scores" / "metrics.json").read_text())["overall"]
    labels = rows(flight.parent / "data_label" / f"{flight.name}.csv")
    assert scores["hits"] == pytest.approx(len(labels), abs=2)
    assert scores["false_tracks"] == 1

    recipe = read_recipe("fine-tune", synthetic_scenes=1)
    *_, data = load_sources(recipe, open_sources(recipe, [flight], ReadOptions()))
    (scene,) = data.training.footage
    assert sum(map(len, scene.targets)) == len(labels) > 10
    assert len(scene.ignored) > 10
