import signal
import subprocess

import cv2
import numpy as np
import pytest
from geometry_msgs.msg import Point, PointStamped
from irst_ros.msg import Track, TrackArray
from irst_ros.srv import Lock
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from node_bench import header, message
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from sensor_msgs.msg import Image
from staging import positions, run
from std_srvs.srv import Trigger

from irst_ros.rig.harness import node_command
from irst_ros.views.panel import INSET


def centres(messages):
    points = ([d.bbox.center.position for d in array.detections] for array in messages)
    return [[(round(p.x, 2), round(p.y, 2)) for p in frame] for frame in points]


def set_parameter(bench, name, value):
    parameters = [Parameter(name, value=value).to_parameter_msg()]
    return bench.call(SetParameters, "set_parameters", parameters=parameters).results[0]


def test_the_live_node_gives_what_the_pipeline_gives(start, flight):
    bench = start()
    views = [
        bench.listen(Image, f"irst/debug/{name}") for name in ("heatmap", "attention", "overlay")
    ]
    last = bench.feed(bench.publisher(), flight)
    report = bench.next_report()
    assert centres(bench.detections) == positions(run(flight))
    confirmed = [track for track in last.tracks if track.state == Track.CONFIRMED]
    assert [d.id for d in bench.detections[-1].detections] == [str(t.id) for t in confirmed]
    assert len(confirmed) == 3
    assert 0.5 < bench.detections[-1].detections[0].results[0].hypothesis.score <= 1
    assert not confirmed[0].bearing.valid
    first = next(tracks for tracks in bench.tracks if tracks.header == header(0))
    assert (first.status, last.status) == (TrackArray.WARMING_UP, TrackArray.RUNNING)
    for view, height in zip(views, (512, 512, 512 + INSET), strict=True):
        assert bench.wait_for(lambda view=view: view)
        assert (view[-1].encoding, view[-1].width, view[-1].height) == ("bgr8", 640, height)
    bench.report_where(lambda report: report["frames_processed"] == "30")
    assert f"engine: {report['engine']}" in bench.log()
    assert float(report["registration_quality"]) > 0.5


def test_unusable_frames_give_an_error_and_the_node_goes_on(start, flight):
    bench = start()
    camera = bench.publisher()
    camera.publish(Image(header=header(-1), encoding="bayer_rggb8"))
    bench.report_where(lambda report: report["frames_unusable"] == "1")
    blank = message(np.zeros((512, 640), np.uint16), 0)
    assert bench.exchange(camera, blank).status == TrackArray.BLIND
    assert bench.detections[-1].detections == []
    swapped = message(flight[1].byteswap(), 1)
    swapped.is_bigendian = 1
    assert bench.exchange(camera, swapped).status == TrackArray.WARMING_UP
    assert "'bayer_rggb8' is not supported" in bench.log()


def test_thresholds_change_live_and_bad_changes_are_refused(start, flight):
    bench = start(tracker__mode="none", tracker__coast_seconds=2)
    camera = bench.publisher()
    bench.feed(camera, flight[:10])
    assert bench.detections[-1].detections
    assert "less than 1" in set_parameter(bench, "detector.threshold", 7).reason
    assert "cannot change" in set_parameter(bench, "detector.window_seconds", 7).reason
    assert set_parameter(bench, "detector.threshold", 0.999999).successful
    bench.feed(camera, flight[10:11], 10)
    assert not bench.detections[-1].detections


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"detector.treshold": 0.7}, "did you mean 'detector.threshold'"),
        ({"detector.weights": "/no/such file"}, "/no/such file: cannot load"),
    ],
)
def test_bad_parameters_stop_the_start_with_a_clear_error(parameters, cause):
    done = subprocess.run(
        node_command("/bad", parameters), capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 1
    assert cause in done.stderr
    assert "Traceback" not in done.stderr


def test_lock_unlock_and_reset(start, flight):
    bench = start()
    camera = bench.publisher()
    first = max(bench.feed(camera, flight[:15]).tracks, key=lambda track: track.score)
    assert "outside the image" in bench.call(Lock, "lock", x=900.0, y=5.0).message
    assert bench.call(Lock, "lock", x=first.x, y=first.y).track_id == first.id
    assert [t.id for t in bench.feed(camera, flight[15:16], 15).tracks if t.locked] == [first.id]
    assert bench.call(Trigger, "unlock").success
    before = bench.feed(camera, flight[16:17], 16).tracks
    assert not any(track.locked for track in before)
    assert bench.call(Trigger, "reset").success
    ended = [t.id for t in bench.feed(camera, flight[17:18], 17).tracks if t.state == t.LOST]
    assert sorted(ended) == sorted(t.id for t in before if t.state != t.LOST)
    assert min(t.id for t in bench.feed(camera, flight[18:], 18).tracks) > max(t.id for t in before)


def test_a_click_on_an_older_image_locks_its_track_which_is_published(start, flight):
    bench = start()
    camera, locked = bench.publisher(), bench.listen(TrackArray, "irst/locked")
    shown = bench.feed(camera, flight[:15])
    wanted = max(shown.tracks, key=lambda track: track.score)
    bench.feed(camera, flight[15:29], 15)
    clicks = bench.publisher(PointStamped, "irst/click")
    click = PointStamped(header=shown.header, point=Point(x=wanted.x, y=wanted.y))
    bench.repeat(lambda _: clicks.publish(click) or "locked on track" in bench.log())
    assert bench.wait_for(lambda: locked)
    assert not any(message.tracks for message in locked)
    bench.feed(camera, flight[29:], 29)
    assert bench.wait_for(lambda: any([t.id for t in m.tracks] == [wanted.id] for m in locked))


def test_the_lifecycle_by_hand(start, flight):
    bench = start(node__autostart=False)

    def change(*labels):
        for label in labels:
            assert bench.call(
                ChangeState, "change_state", transition=Transition(label=label)
            ).success

    assert bench.call(GetState, "get_state").current_state.label == "unconfigured"
    change("configure", "activate")
    camera = bench.publisher()
    bench.feed(camera, flight[:1])
    for invalid in (Transition.TRANSITION_CONFIGURE, Transition.TRANSITION_CREATE, 200):
        transition = Transition(id=invalid)
        assert not bench.call(ChangeState, "change_state", transition=transition).success
    bench.feed(camera, flight[1:2], 1)
    change("deactivate")
    assert bench.wait_for(lambda: not camera.get_subscription_count())
    change("cleanup")
    assert set_parameter(bench, "detector.window_seconds", 0.23).successful
    change("configure", "activate")
    bench.tracks.clear()
    assert bench.wait_for(lambda: bench.tracks and camera.get_subscription_count())
    assert bench.feed(camera, flight[2:11], 2).status == TrackArray.RUNNING


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_in_the_middle_of_a_frame_ends_it_cleanly(start, flight, number):
    bench = start()
    camera = bench.publisher()
    bench.feed(camera, flight[:2])
    for k, image in enumerate(flight[2:12], 2):
        camera.publish(message(image, k))
    bench.process.send_signal(number)
    assert bench.process.wait(30) == 0


def test_a_parameter_file_that_ros_cannot_read_gives_a_clear_error(tmp_path):
    (path := tmp_path / "s.yaml").write_text("/**:\n  ros__parameters:\n    alerts:\n")
    command = [*node_command("/unread", {}), "--params-file", path]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 1
    assert "cannot read an empty section" in done.stderr
    assert "Traceback" not in done.stderr


def test_the_player_plays_a_folder_into_the_node(start, flight, tmp_path):
    for k, image in enumerate(flight[:10]):
        cv2.imwrite(str(tmp_path / f"{k}.png"), image)
    bench = start()
    bench.wait_until_active()
    parameters = {"source": str(tmp_path), "fps": 5, "frame_id": "boson"}
    subprocess.run(
        node_command(bench.node.get_namespace(), parameters, "player"), check=True, timeout=120
    )
    report = bench.report_where(lambda report: int(report["frames_received"]) >= 5)
    assert report["frames_unusable"] == "0"
    assert bench.wait_for(lambda: bench.detections)
    assert bench.detections[-1].header.frame_id == "boson"
