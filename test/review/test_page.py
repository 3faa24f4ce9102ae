import io
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from commanding import rows
from reviewing import collected, track

from irst_ros.io.labels import Label
from irst_ros.io.labels.text import read_labels
from irst_ros.locating.results import Position
from irst_ros.review.outputs import write_outputs
from irst_ros.settings import Settings
from irst_ros.tracking.tracks import TrackState

NAMES = ["=HYPERLINK(1)+é", "<img src=x onerror=alert(1)><!--<script>"]


def four_tracks(shift=0):
    """They begin in the order of their ids. The last is too young for an alert."""
    for k in range(12):
        state = {0: TrackState.TENTATIVE, 5: TrackState.COASTING}.get(k, TrackState.CONFIRMED)
        yield [
            track(1, 10.5 + k + shift, 20, state, score=0.7),
            *[track(2, 50, 50, score=0.99, position=placed(0, 0))] * (k >= 2),
            *[track(3, 90, 70, score=0.8, position=placed(30, 10))] * (k >= 3),
            *[track(4, 100, 10, score=0.6, age=0.1)] * (k >= 10),
        ]


def placed(x, y):
    return Position(np.array([x, y, 0.0]), np.eye(3))


def write_review(folder, shift=0):
    recordings = {
        NAMES[0]: collected(folder / NAMES[0], four_tracks(shift), numbers=range(100, 124, 2)),
        NAMES[1]: collected(folder / "day 2" / f"{NAMES[1]}.mp4", [[track(1, 5, 5)], []]),
    }
    errors = {"broken": "</p></script><script>alert(2)</script>"}
    write_outputs(folder, recordings, errors, Settings())
    return folder


@pytest.fixture
def page(visit, tmp_path):
    return visit(write_review(tmp_path))


def on_cards(page, selector):
    """In reading order."""
    return page.eval_on_selector_all(
        ".card",
        "(cards, part) => cards.sort((a, b) => a.ariaPosInSet - b.ariaPosInSet)"
        ".map((card) => card.querySelector(part).textContent.trim())",
        selector,
    )


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def saved(page, button):
    page.click("#open-save")
    with page.expect_download() as download:
        page.click(button)
    press(page, "Escape")
    return download.value.path()


def test_names_stay_text(page):
    press(page, "End", "c")
    page.keyboard.type("=cmd|<b>Roe Deer\n")
    assert on_cards(page, "bdi") == [NAMES[0]] * 3 + [NAMES[1]]
    assert on_cards(page, ".badge")[-1] == "cmd_b_roe_deer"
    assert NAMES[1] in page.inner_text("#where")
    assert "<script>alert(2)" in page.inner_text(".notices")


def test_marks_by_key_and_mouse_can_be_undone_and_survive_a_reload(page, visit, tmp_path):
    press(page, "f", "c")
    page.keyboard.type("bird\n")
    press(page, "1", "r", "z")
    page.click(".card >> nth=0")
    page.click("#choices .real")
    page.reload()
    assert on_cards(page, ".badge") == ["real", "bird", "bird", ""]
    other = visit(tmp_path)
    press(other, "f")  # it opens at the first unmarked track
    page.wait_for_selector(".card.false")
    # The first track has other boxes now, so it may be another object.
    again = visit(write_review(tmp_path, shift=1))
    assert on_cards(again, ".badge") == ["", "bird", "bird", "false"]


def test_a_file_carries_the_marks_to_another_browser(page, tmp_path):
    press(page, "r", "f")
    file = saved(page, "#save-marks")
    page.evaluate("localStorage.clear()")
    page.reload()
    page.click("#open-save")
    for given, answer in ((tmp_path / "tracks.csv", "Nothing has changed"), (file, "Loaded 2")):
        assert not any(on_cards(page, ".badge"))
        page.set_input_files("#marks-file", given)
        page.get_by_text(answer).wait_for()
    assert on_cards(page, ".badge") == ["real", "false", "", ""]


def test_it_sorts_filters_and_marks_what_is_shown(page):
    page.select_option("[name=sort]", "best_score")
    assert on_cards(page, "p span + span") == ["99%", "90%", "80%", "70%"]
    page.fill("[name=score]", "85")
    page.select_option("#mark-rest", "false")
    page.click("#show-all")
    assert on_cards(page, ".badge") == ["false", "false", "", "", ""]
    page.select_option("[name=mark]", label="Unmarked")
    press(page, "r")
    assert on_cards(page, "p span") == ["#1", "#4"]
    press(page, "/")
    page.keyboard.type("hyperlink #4")  # its letters must not mark anything
    assert on_cards(page, "p span") == ["#4"]
    assert page.inner_text("#progress") == "3 of 5 marked"


def test_the_timeline_and_the_plan_pick_tracks(page):
    assert page.is_hidden("#whole-time")
    box = page.locator("#timeline canvas").bounding_box()
    page.mouse.click(box["x"] + 0.5 * box["width"], box["y"] + 33)
    assert page.inner_text("#detail h2") == "#2 target"
    width = page.locator("#plan canvas").bounding_box()["width"]
    page.click("#plan canvas", position={"x": width - 30, "y": 120 - (width - 60) / 6})
    assert page.inner_text("#detail h2") == "#3 target"
    page.wait_for_selector("#scene .line[d^='M90 70L']", state="attached")
    page.mouse.move(box["x"] + 2, box["y"] + 40)
    page.mouse.down()
    page.mouse.move(box["x"] + 0.11 * box["width"], box["y"] + 40)
    page.mouse.up()
    assert on_cards(page, "p span") == ["#1"]


def test_real_tracks_become_labels_false_ones_background_and_the_rest_is_ignored(page, tmp_path):
    press(page, "r", "f", "c")
    page.keyboard.type("Roe Deer\n")
    zipfile.ZipFile(saved(page, "#save-labels")).extractall(tmp_path)
    labels = read_labels(tmp_path / "data_label" / f"{NAMES[0]}.csv")
    assert labels[106] == [
        Label(13.5, 20, 4, 3, "1", "target"),
        Label(90, 70, 4, 3, "3", "roe_deer"),
    ]
    assert sum(map(len, labels.values())) == 10 + 9
    ignored = rows(tmp_path / "data_label" / f"{NAMES[0]}.ignore.csv")
    found = [tuple(float(row[name]) for name in ("frame", "x", "w")) for row in ignored]
    assert found == [(100, 10.5, 18), (110, 15.5, 18), (120, 100, 8), (122, 100, 8)]
    untouched = tmp_path / "day 2" / "data_label"
    assert not read_labels(untouched / f"{NAMES[1]}.csv")
    assert len(rows(untouched / f"{NAMES[1]}.ignore.csv")) == 1

    inner = zipfile.ZipFile(saved(page, "#save-mot")).read(f"{NAMES[0]}.zip")
    zipfile.ZipFile(io.BytesIO(inner)).extractall(tmp_path)
    assert (tmp_path / "gt/gt.txt").read_text().startswith("2,1,10,19,4,3,1,2,1\n")
    mot = read_labels(tmp_path / "gt/gt.txt")
    assert {98 + 2 * k: here for k, here in mot.items()} == labels
    assert sorted(mot.ignored) == [1, 6, 11, 12]


def test_on_a_phone_2000_tracks_make_few_cards_and_the_buttons_are_in_reach(visit, tmp_path):
    one = collected(tmp_path / "a.mp4", [[track(1, 5, 5)]])
    (first,) = one.tracks
    many = [replace(first, summary=replace(first.summary, track_id=k + 1)) for k in range(2000)]
    write_outputs(tmp_path, {"a" * 200: replace(one, tracks=many)}, {}, Settings())
    page = visit(tmp_path)
    page.set_viewport_size({"width": 360, "height": 640})
    press(page, "End")
    assert on_cards(page, "p span")[-1] == "#2000"
    assert page.locator(".card").count() < 30
    for selector in ("#choices .false", "#open-save", "[aria-selected=true] .film"):
        box = page.locator(selector).bounding_box()
        assert 0 <= box["x"] < box["x"] + box["width"] <= 360
        assert 0 <= box["y"] < box["y"] + box["height"] <= 640


def test_footage_with_no_tracks_says_so(visit, tmp_path):
    write_outputs(tmp_path, {"a": collected(tmp_path / "a.mp4", [[]])}, {}, Settings())
    page = visit(tmp_path)
    press(page, "r", "ArrowDown", "z")
    assert "Nothing was tracked" in page.inner_text("main")
    assert len(zipfile.ZipFile(saved(page, "#save-labels")).namelist()) == 2
