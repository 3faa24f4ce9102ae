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
        ("- 1", "name: value"),
        ("a: !!python/object/apply:os.getcwd []", "constructor"),
        ("a: {irst: {ros__parameters: {a: 1}}}\nb: {irst: {ros__parameters: {a: 2}}}", "several"),
    ],
)
def test_errors_name_the_file_and_the_cause(tmp_path, text, cause):
    (path := tmp_path / "s.yaml").write_text(text)
    with pytest.raises(InputError, match=rf"(?s)s\.yaml: .*{cause}"):
        load_settings(path)


values = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.lists(st.none())


@given(st.dictionaries(st.sampled_from(list(fields())) | st.text(), values, max_size=2))
def test_any_values_give_valid_settings_or_a_clear_error(given_values):
    try:
        settings = Settings().updated(given_values, "origin")
    except InputError as error:
        assert str(error).startswith("origin: ")
    else:
        assert Settings().updated(settings.flat()) == settings
