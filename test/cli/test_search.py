import numpy as np
import pytest
from commanding import irst, rows
from filming import write_video
from rosbags.highlevel import AnyReader
from searching import ASSIGNMENTS, PEOPLE, RATE, SIZE, assert_lists_everyone_once, two_lanes

from irst_ros import InputError
from irst_ros.io.sequences import open_sequence
from irst_ros.settings import CameraSettings
from irst_ros.simulation import survey_bag
from irst_ros.simulation.survey import Survey, looking
from irst_ros.simulation.survey_bag import ORIGIN


def places(path):
    found = [row for row in rows(path) if row["class"] == "hot_spot"]
    return [
        (r["track_id"], ORIGIN.metres(float(r["latitude"]), float(r["longitude"]))) for r in found
    ]


def test_a_lawn_mower_search_lists_everyone_once(tmp_path):
    survey, views = two_lanes()
    bag = survey_bag.write_bag(tmp_path / "bag", survey_bag.messages(survey.camera, views, RATE))
    irst("detect", bag, "--out", out := tmp_path / "found.csv", *ASSIGNMENTS)
    assert_lists_everyone_once(places(out))
    frames = [int(row["frame"]) for row in rows(out) if row["track_id"] == rows(out)[0]["track_id"]]
    assert max(np.diff(frames)) > 5 * RATE  # it did leave the view


def test_a_bag_seen_at_45_degrees_gives_a_bag_of_positions_and_temperatures(tmp_path):
    survey = Survey(np.array([[70.0, -8.0]]), SIZE)
    poses = [looking((k, 0, 60), 90, 45) for k in range(5)]
    records = survey_bag.messages(survey.camera, [(survey.render(p), p) for p in poses], RATE)
    bag = survey_bag.write_bag(tmp_path / "bag", records)
    irst("detect", bag, "--out", tmp_path / "out", *ASSIGNMENTS, "--set=temperature.scale=0.01")
    with AnyReader([tmp_path / "out"]) as reader:
        last = {c.topic: reader.deserialize(data, c.msgtype) for c, _, data in reader.messages()}
    (found,), (target,) = last["/irst/detections"].detections, last["/irst/targets"].targets
    assert (last["/irst/detections"].header.frame_id, found.header.frame_id) == ("optical", "map")
    pose = found.results[0].pose
    assert (pose.pose.position.x, pose.pose.position.y) == pytest.approx((70, -8), abs=0.3)
    assert pose.covariance[0] > 2 * pose.covariance[7] > 0
    assert ORIGIN.metres(target.latitude, target.longitude) == pytest.approx((70, -8), abs=0.3)
    assert 20 < target.temperature < 33


def test_a_bag_with_several_receivers_needs_a_choice(tmp_path, caplog):
    survey, views = two_lanes()
    records = [
        (f"/{name}{topic}" if topic == "/fix" else topic, time, message)
        for topic, time, message in survey_bag.messages(survey.camera, views[:1], RATE)
        for name in ("ab" if topic == "/fix" else "a")
    ]
    bag = survey_bag.write_bag(tmp_path / "bag", records)

    def anchor(topic):
        (frame,) = open_sequence(bag, camera=CameraSettings(fixed_frame="map", fix_topic=topic))
        return frame.pose.anchor

    assert anchor("") is None
    assert "camera.fix_topic from /a/fix, /b/fix" in caplog.text
    assert anchor("b/fix").latitude == pytest.approx(ORIGIN.latitude)
    with pytest.raises(InputError, match="c/fix is not a NavSatFix topic"):
        anchor("c/fix")


def test_a_dji_video_gives_latitudes_and_longitudes(tmp_path):
    survey, images, cues = Survey(PEOPLE, SIZE), [], []
    for k in range(50):
        place = np.array([k / 3, k - 10, 60 + k / 10])
        images.append(((survey.render(looking(place, 20, 80)) - 27700) / 10).clip(0, 255))
        latitude, longitude = ORIGIN.degrees(place[None])[0]
        cues.append(
            f"{k + 1}\n00:00:0{k // 25},{k % 25 * 40:03} --> 00:00:09,000\n"
            f"[latitude: {latitude:.6f}] [longitude: {longitude:.6f}]"
            f" [rel_alt: {place[2]:.3f} abs_alt: {place[2] + 600:.3f}]"
            " [gb_yaw: 20.0 gb_pitch: -80.0 gb_roll: 0.0]\n\n"
        )
    video = write_video(tmp_path / "DJI_T.MP4", np.array(images, np.uint8), options={"crf": "15"})
    video.with_suffix(".SRT").write_text("".join(cues))
    out = tmp_path / "found.csv"
    irst("detect", video, "--out", out, *ASSIGNMENTS, "--set=camera.field_of_view=45")
    assert_lists_everyone_once(places(out), metres=0.5)
    assert "set camera.field_of_view" in irst("detect", video, "--end=0.1", *ASSIGNMENTS)
