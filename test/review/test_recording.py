import json
import tracemalloc
from pathlib import Path

import cv2
import numpy as np
import pytest
from commanding import rows
from hypothesis import given
from hypothesis import strategies as st
from reviewing import IMAGE, collected, track

from irst_ros import InputError
from irst_ros.locating.results import Position
from irst_ros.review.outputs import prepare_outputs, write_outputs
from irst_ros.review.subsample import Subsample
from irst_ros.settings import Settings
from irst_ros.tracking.tracks import TrackState


def written(folder, frames, changes=None, name="a"):
    settings = Settings().updated(changes or {})
    write_outputs(folder, {name: collected(folder / "a.mp4", frames, settings)}, {}, settings)
    return rows(folder / "tracks.csv")


def test_a_row_sums_up_the_frames_in_which_a_track_was_reported(tmp_path):
    frames = [
        [track(1, 5, 5, TrackState.TENTATIVE, width=40), track(2, 9, 9, TrackState.TENTATIVE)],
        [track(1, 6, 5, score=0.6, intensity=30000), track(2, 9, 9, TrackState.LOST)],
        [track(1, 7, 5, score=0.95, width=6, intensity=31315)],
        [track(1, 8, 5, TrackState.COASTING, score=0.3)],
        [track(1, 9, 5, TrackState.LOST)],
    ]
    (row,) = written(tmp_path, frames, {"temperature.scale": 0.01}, name="=1+1")
    expected = {"start": 0.1, "end": 0.2, "first_frame": 1, "last_frame": 2, "detections": 2}
    expected |= {"best_score": 0.95, "x": 7, "w": 5, "speed": 5, "temperature": 40}
    assert {name: float(row[name]) for name in expected} == expected
    assert (row["recording"], row["latitude"]) == ("'=1+1", "")


def test_a_target_that_comes_back_is_one_point_where_it_was_placed_best(tmp_path):
    def placed(variance, latitude):
        position = Position(np.zeros(3), variance * np.eye(3), (latitude, -8.5))
        return track(1, 5, 5, position=position)

    lost = track(1, 5, 5, TrackState.LOST)
    frames = [[placed(4, 47.1), track(2, 9, 9)], [lost], [], [placed(1, 47.2)], [placed(2, 47.3)]]
    assert [row["last_frame"] for row in written(tmp_path, frames)] == ["4", "0"]
    (feature,) = json.loads((tmp_path / "tracks.geojson").read_text())["features"]
    assert feature["geometry"] == {"type": "Point", "coordinates": [-8.5, 47.2]}
    assert feature["properties"]["track_id"] == 1


def test_the_alert_rules_and_zones_decide_a_column_and_drop_no_track(tmp_path):
    tracks = [track(1, 10, 10), track(2, 90, 10), track(3, 20, 20, age=0.5)]
    changes = {"zones.include": "yard pixels 0,0 50,0 50,50 0,50", "alerts.min_age": 1}
    found = [(row["alert"], row["zones"]) for row in written(tmp_path, [tracks], changes)]
    assert found == [("1", "yard"), ("0", ""), ("0", "")]


@pytest.mark.parametrize(("x", "y"), [(40, 30), (2, 93)])
def test_each_crop_has_its_target_in_the_middle(x, y):
    image = IMAGE.copy()
    image[y, x] = 3000
    (found,) = collected(Path("a.mp4"), [[track(1, x, y)]] * 3, image=image).tracks
    strip = cv2.imdecode(np.frombuffer(found.strip, np.uint8), cv2.IMREAD_GRAYSCALE)
    for crop in np.hsplit(strip, 3):
        assert np.abs(np.array(divmod(crop.argmax(), len(crop))) - 15.5).max() < 1


@given(st.integers(1, 2000), st.integers(2, 30))
def test_thinned_items_are_few_evenly_spaced_and_reach_the_end(count, most):
    thinned = Subsample(most)
    for k in range(count):
        thinned.offer(k.__int__)
    assert min(count, most / 2) <= len(thinned.items) <= most
    step = thinned.items[1] if count > 1 else 1
    assert thinned.items == list(range(0, count, step))


def test_memory_grows_only_by_the_boxes_of_reported_tracks():
    def peak(count):
        passing = (TrackState.TENTATIVE, TrackState.LOST)
        frames = ([track(1, 9, 9), track(2 + k // 2, 5, 5, passing[k % 2])] for k in range(count))
        tracemalloc.start()
        collected(Path("a.mp4"), frames)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    short = peak(200)
    assert peak(1200) - short < 1000 * 150


def test_only_an_unedited_review_is_replaced(tmp_path):
    written(tmp_path, [[track(1, 5, 5)]])
    prepare_outputs(tmp_path, [tmp_path / "a.mp4"])
    for file in map(tmp_path.joinpath, ("tracks.csv", "tracks.geojson", "review.html")):
        file.write_bytes(file.read_bytes() + b"mine")
        with pytest.raises(InputError, match=f"{file.name} exists"):
            prepare_outputs(tmp_path, [tmp_path / "a.mp4"])
        file.unlink()


@pytest.mark.parametrize(
    ("names", "cause"), [(["tracks.mp4"], "where the labels"), (["a.mp4", "a.avi"], "share")]
)
def test_no_output_may_pass_for_the_wrong_labels(tmp_path, names, cause):
    with pytest.raises(InputError, match=cause):
        prepare_outputs(tmp_path, [tmp_path / name for name in names])
