from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from irst_ros import InputError, Settings
from irst_ros.settings import fields, load_settings


def test_the_shipped_parameter_file_holds_the_defaults():
    assert load_settings(Path(__file__).parents[1] / "config/irst.yaml") == Settings()


@pytest.mark.parametrize(
    "text",
    [
        "detector: {threshold: 0.637}",
        "detector.threshold: 0.637",
        "alerts:\n  # min_age: 2\nzones:\ndetector.threshold: 0.637",
        "/**:\n  ros__parameters:\nirst: {ros__parameters: {detector.threshold: 0.637}}",
        "/irst: {ros__parameters: {start_type_description_service: true,"  # from ros2 param dump
        " qos_overrides: {/clock: {depth: 1}}, detector.threshold: 0.637}}",
        "\ufeffdetector:\r\n  threshold: 637e-3\r\n",
        "/left/irst:\n  ros__parameters:\n    use_sim_time: true\n    detector.threshold: 0.637",
        "driver: {ros__parameters: {fps: 9}}\nirst: {ros__parameters: {detector.threshold: 0.637}}",
    ],
)
def test_files_then_assignments(tmp_path, text):
    (path := tmp_path / "s.yaml").write_text(text)
    settings = load_settings(path, ["tracker.coast_seconds=2.25"])
    assert settings.changes() == {"detector.threshold": 0.637, "tracker.coast_seconds": 2.25}
    assert load_settings(path, ["detector.threshold=0.81"]).detector.threshold == 0.81


def test_a_file_in_another_encoding_is_told_to_save_as_utf_8(tmp_path):
    (path := tmp_path / "s.yaml").write_text("# Überflug", "cp1252")
    with pytest.raises(InputError, match="save it as UTF-8"):
        load_settings(path)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("detector: {treshold: 0.7}", "did you mean 'detector.threshold'"),
        ("threshold: 0.7", "did you mean 'detector.threshold'"),
        ("detector: {threshold: 70}", "detector.threshold: Input should be less than 1"),
        ("detector: {threshold: [", "expected"),
        ("alerts: {classes: [drone]}", "'drone', which is neither 'target'"),
        ("alerts: true", "'alerts' is a section, not a setting; its settings are alerts.min_age"),
        ("tracker: {max_tracks: 9}\ntracker: {mode: none}", "line 2 repeats the section 'tracker'"),
        ("detector: {window: }", "detector.window cannot be None"),
        ("detector:\n\tthreshold: 0.8", "line 2 is not valid YAML"),
        ("- 1", "name: value"),
        ("a: !!python/object/apply:os.getcwd []", "constructor"),
        ("a: {irst: {ros__parameters: {a: 1}}}\nb: {irst: {ros__parameters: {a: 2}}}", "several"),
    ],
)
def test_errors_name_the_file_and_the_cause(tmp_path, text, cause):
    (path := tmp_path / "s.yaml").write_text(text)
    with pytest.raises(InputError, match=rf"(?s)s\.yaml: .*{cause}"):
        load_settings(path)


def test_renamed_settings_keep_their_values(tmp_path):
    text = "alerts: {least_age: 2, least_size: 3, least_speed: 4}\nground: {least_depression: 5}"
    (path := tmp_path / "s.yaml").write_text(text)
    assert load_settings(path).changes() == {
        "ground.min_depression": 5,
        "alerts.min_age": 2,
        "alerts.min_size": 3,
        "alerts.min_speed": 4,
    }


values = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.lists(st.none())


@given(st.dictionaries(st.sampled_from(list(fields())) | st.text(), values, max_size=2))
def test_any_values_give_valid_settings_or_a_clear_error(given_values):
    try:
        settings = Settings().updated(given_values, "origin")
    except InputError as error:
        assert str(error).startswith("origin: ")
    else:
        assert Settings().updated(settings.flat()) == settings


ROOF, ROAD = "old roof pixels 0,300 640,280.5 -1,512", "road angles -10,-2 10,2"


@pytest.mark.parametrize(
    "text",
    [
        f"zones:\n  exclude:\n    - {ROOF}\n    - {ROAD}",
        f"zones.exclude: |\r\n  {ROOF}\r\n  {ROAD}\r\n",
        f"/**:\n  ros__parameters:\n    zones.exclude: ['{ROOF}', '{ROAD}']",
        "zones.exclude: 'old roof: Pixels (0, 300), (640, 280.5), (−1, 512);"
        " road angles -10°,-2°, 10°,2°;'",
    ],
)
def test_zones_as_users_write_them(tmp_path, text):
    (path := tmp_path / "s.yaml").write_text(text, "utf-8")
    zones = load_settings(path).zones.parsed()
    assert zones == load_settings(None, [f"zones.exclude={ROOF}; {ROAD}"]).zones.parsed()
    assert zones[0] == (("old roof", "pixels", ((0, 300), (640, 280.5), (-1, 512))), False)
    assert load_settings(path, ["zones.exclude="]) == Settings()


@pytest.mark.parametrize(
    ("zone", "cause"),
    [
        ("pixels 0,0 9,9", "write a name"),
        ("a pixel 0,0 9,9", "one of pixels"),
        ("a pixels 0,0", "'a' needs 2 to 1000 corners"),
        ("a pixels 0,5,1,5 9,9", "the corner '0,5,1,5'"),
        ("a pixels 0,0 nan,9", "the corner nan,9"),
        ("a pixels 0,0 9,9 9,0 0,9", "crosses itself"),
        ("a pixels 0,0 0,9", "no area"),
        ("a pixels 0,0 9,9 b pixels 1,1 5,5", "';' between two zones"),
        ("a angles 0,0 9,100", "±90"),
        ("a ground 0,0 9,9", "needs ground.model"),
        ([{"name": "a"}], "as one text"),
        ({"a": "pixels 0,0 9,9"}, "zones are listed in"),
        (["a pixels 0,0 9,9"] * 101, "100 is the limit"),
    ],
)
def test_a_wrong_zone_is_explained(zone, cause):
    with pytest.raises(InputError, match=cause):
        Settings().updated({"zones.include": zone})
