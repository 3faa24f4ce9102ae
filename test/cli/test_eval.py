import json
import re
import secrets
import shutil
import subprocess
import sys
from html.parser import HTMLParser

import pytest
from bagging import write_bag
from commanding import irst, rows

from irst_ros.io.sequences import open_sequence

ROUNDING = 2
"""Workers use one thread, whose sums round otherwise and can confirm a track a frame apart."""
# Without the API server, which asks cloud providers' hosts where it runs.
RAY_HEAD = """
import sys, ray, ray._private.node
ray._private.node.Node.start_api_server = lambda *args, **kwargs: None
cluster = ray.init(num_cpus=2, include_dashboard=False, object_store_memory=10**8)
print(cluster.address_info["gcs_address"], flush=True)
sys.stdin.read()
ray.shutdown()
"""


def evaluate(out, *arguments, status=0):
    irst("eval", *arguments, "--out", out, status=status)
    return json.loads((out / "metrics.json").read_text())


@pytest.fixture(scope="module")
def two_flights(flight, tmp_path_factory):
    folder = tmp_path_factory.mktemp("two")
    for name in ("<img src=x onerror=alert(1)>", r"$\b$ & {{7}}"):
        shutil.copytree(flight, folder / name)
        shutil.copy(flight.with_suffix(".csv"), folder / f"{name}.csv")
    return folder


@pytest.fixture(scope="module")
def alone(flight, tmp_path_factory):
    return evaluate(tmp_path_factory.mktemp("alone"), flight.parent)


def test_simulate_then_eval(flight, alone):
    assert alone["overall"] == alone["sequences"][flight.name]
    assert alone["overall"]["f1"] > 0.9
    output = irst("eval", flight, "--radius", 0.01, "--min-f1", 0.5, status=1)
    assert "[bold]flight" in output
    assert "below --min-f1" in output


def test_an_ignore_file_excuses_a_target_that_is_not_labelled(flight, tmp_path):
    shutil.copytree(flight, tmp_path / "a")
    for name, track_id, side in (("a.csv", "1", 0), ("a.ignore.csv", "2", 4)):
        own = [row for row in rows(flight.with_suffix(".csv")) if row["track_id"] == track_id]
        lines = [f"{row['frame']},{row['x']},{row['y']},{side},{side}" for row in own]
        (tmp_path / name).write_text("\n".join(["frame,x,y,w,h", *lines]))
    excused = evaluate(tmp_path / "out", tmp_path / "a")["overall"]
    (tmp_path / "a.ignore.csv").unlink()
    blamed = evaluate(tmp_path / "out", tmp_path / "a")["overall"]
    assert excused["hits"] == blamed["hits"]
    assert blamed["false_alarms"] - excused["false_alarms"] > 30
    assert blamed["false_tracks_per_minute"] >= excused["false_tracks_per_minute"] + 29


def test_a_lock_on_every_second_frame(tmp_path):
    irst(
        "simulate", flight := tmp_path / "one", "--frames", 60, "--size", "200x160", "--targets", 1
    )
    overall = evaluate(tmp_path / "out", flight, "--lock", "--every", 2)["overall"]
    assert (overall["frames"], overall["hits"] + overall["misses"]) == (30, 30)
    assert overall["seconds"] == pytest.approx(2, abs=0.01)
    assert min(overall["recall"], overall["precision"]) > 0.8


def test_a_lock_is_scored_past_a_gap_in_the_labels(tmp_path):
    irst(
        "simulate", flight := tmp_path / "one", "--frames", 20, "--size", "200x160", "--targets", 1
    )
    lines = (labels := flight.with_suffix(".csv")).read_text().splitlines()
    labels.write_text("\n".join(lines[:8] + lines[9:]))
    overall = evaluate(tmp_path / "out", flight, "--lock")["overall"]
    assert (overall["frames"], overall["hits"] + overall["misses"]) == (20, 19)


def test_a_bad_sequence_is_reported_and_the_others_are_scored(flight, alone, tmp_path):
    (tmp_path / "broken.mp4").write_text("junk")
    metrics = evaluate(tmp_path / "out", tmp_path, flight, status=1)
    assert "broken.mp4: not a video" in metrics["errors"]["broken"]
    assert metrics["overall"]["hits"] == pytest.approx(alone["overall"]["hits"], abs=ROUNDING)


def test_the_report_stands_alone_and_keeps_names_as_text(two_flights, tmp_path):
    evaluate(tmp_path, two_flights, "--radius", 0.1)  # so that there are errors to show
    tags, text, parser = [], [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.handle_data = text.append
    parser.feed((tmp_path / "report.html").read_text())
    sources = [attributes["src"] for _, attributes in tags if "src" in attributes]
    assert len(sources) > 10
    assert all(source.startswith("data:image/") for source in sources)
    assert not {"script", "link"} & {tag for tag, _ in tags}
    assert all(path.stem in "".join(text) for path in two_flights.glob("*.csv"))


def test_labels_and_recorded_detections_from_a_bags_topics(flight, tmp_path):
    labels = [
        (int(row["frame"]), float(row["x"]), float(row["y"]), row["track_id"])
        for row in rows(flight.with_suffix(".csv"))
    ]
    found = [(frame, x + 9 * (frame < 6), y, name) for frame, x, y, name in labels if frame < 45]
    images = [frame.image for frame in open_sequence(flight)]
    bag = write_bag(tmp_path / "bag", images, points={"/truth": labels, "/irst/detections": found})
    assert evaluate(tmp_path / "a", bag)["overall"]["f1"] > 0.9
    recorded = evaluate(tmp_path / "b", bag, "--recorded", "/irst/detections")["overall"]
    assert (recorded["hits"], recorded["false_alarms"], recorded["misses"]) == (78, 12, 42)
    assert "it has /" in irst("eval", bag, "--recorded", "/typo", status=1)


def test_a_ray_cluster_gives_the_same_counts(two_flights, alone, tmp_path, monkeypatch):
    pytest.importorskip("ray")
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # which means loopback only
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    # Ray's versions differ in their defaults, and some would write a token in the home folder.
    monkeypatch.setenv("RAY_AUTH_MODE", "token")
    monkeypatch.setenv("RAY_AUTH_TOKEN", secrets.token_hex())
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", RAY_HEAD], **pipes) as head:
        address = head.stdout.readline().strip()
        assert re.fullmatch(r"127\.0\.0\.1:\d+", address)
        overall = evaluate(tmp_path, two_flights, "--ray", address)["overall"]
    assert overall["hits"] == pytest.approx(2 * alone["overall"]["hits"], abs=2 * ROUNDING)
