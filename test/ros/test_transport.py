import re
import signal
import subprocess
import time
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np
import pytest
from irst_ros.msg import TrackArray
from node_bench import header, message
from packets import bar_place, moving_bar, video_packets
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from rclpy.qos import qos_profile_sensor_data
from rclpy.time import Time
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CompressedImage, Image

from irst_ros import InputError, Pipeline
from irst_ros.io.image_messages import pixels_of
from irst_ros.rig.harness import node_command
from irst_ros.ros.node import IrstNode

PROFILE = Path(__file__).parents[2] / "config/fastdds.xml"


def insist(bench, camera, image):
    """The node takes a moment to follow a new kind of publisher."""
    bench.repeat(lambda _: camera.publish(image) or bench.answer(image, 1))


def test_cameras_may_start_late_and_restart_in_another_form(start, flight):
    bench = start()
    for index, qos in enumerate([10, qos_profile_sensor_data, 10]):
        camera = bench.publisher(qos=qos)
        insist(bench, camera, message(flight[index][:128, :160], index))
        bench.node.destroy_publisher(camera)
    camera = bench.publisher(CompressedImage, "image/compressed")
    data = cv2.imencode(".png", flight[3])[1].tobytes()
    form = "mono16; png compressed "
    insist(bench, camera, CompressedImage(header=header(3), format=form, data=data))


def test_large_best_effort_frames_arrive_with_the_shipped_profile(start, monkeypatch):
    bench = start()
    bench.wait_until_active()
    monkeypatch.setenv("FASTRTPS_DEFAULT_PROFILES_FILE", str(PROFILE))
    parameters = {"reliable": False, "fps": 10}
    with subprocess.Popen(node_command(bench.node.get_namespace(), parameters, "player")) as player:
        try:
            report = bench.report_where(lambda report: int(report["frames_received"]) >= 30)
        finally:
            player.terminate()
    assert report["frames_lost_in_transport"] == "0"


def test_the_profile_opens_no_network_transport():
    """ROS_LOCALHOST_ONLY replaces the built-in transports, and keeps a profile's own."""
    types = ElementTree.parse(PROFILE).findall(".//{*}transport_descriptor/{*}type")
    assert [kind.text for kind in types] == ["SHM"]


def test_silence_names_the_topic_and_the_alternatives(start):
    bench = start()
    bench.node.create_publisher(Image, "/boson/image_raw", 1)
    assert bench.wait_for(lambda: "Other image topics: /boson/image_raw." in bench.log())
    assert f"{bench.node.get_namespace()}/image. Its publishers: none." in bench.log()
    assert bench.next_report()["message"] == "no images"


def test_blind_is_sent_before_the_silence_is_explained(start):
    bench = start()
    assert bench.wait_for(lambda: "no images on" in bench.log() and bench.tracks)
    explained = float(re.search(r"\[([\d.]+)\].*no images on", bench.log())[1])
    assert bench.tracks[0].status == TrackArray.BLIND
    assert Time.from_msg(bench.tracks[0].header.stamp).nanoseconds / 1e9 < explained - 0.5


def send_burst(bench, camera, messages):
    """While the node is held, so that they all wait for it at once."""
    bench.process.send_signal(signal.SIGSTOP)
    try:
        for image in messages:
            camera.publish(image)
    finally:
        bench.process.send_signal(signal.SIGCONT)
    assert bench.answer(messages[-1])
    return bench.report_where(
        lambda r: int(r["frames_processed"]) + int(r["frames_skipped"]) == len(messages)
    )


def test_a_burst_is_skipped_to_its_newest_frame_and_counted(start, flight):
    bench = start()
    burst = [message(image[:64, :64], k) for k, image in enumerate(flight[:15])]
    report = send_burst(bench, bench.publisher(qos=20), burst)
    assert int(report["frames_processed"]) == len(bench.detections) < 15


@pytest.mark.parametrize(("codec", "kind"), [("h264", Image), ("hevc", CompressedImage)])
def test_video_is_decoded_whole_though_frames_are_skipped(start, codec, kind):
    bench = start()
    overlays = bench.listen(Image, "irst/debug/overlay")
    camera = bench.publisher(kind, "image" if kind is Image else "image/compressed", 20)
    field = {"encoding" if kind is Image else "format": codec}
    burst = [
        kind(header=header(k), data=data, **field)
        for k, data in enumerate(video_packets(moving_bar(15), codec))
    ]
    report = send_burst(bench, camera, burst)
    assert int(report["frames_skipped"]) > 0
    assert bench.wait_for(lambda: overlays and overlays[-1].header == header(14))
    brightness = pixels_of(overlays[-1]).mean((0, 2))
    assert np.average(np.flatnonzero(brightness > 128)) / len(brightness) == pytest.approx(
        bar_place(14), abs=0.02
    )


@pytest.mark.parametrize(("frame", "side"), [("other", 64), ("optical", 48), ("optical", 64)])
def test_a_second_camera_on_the_topic_is_ignored_and_reported(start, flight, frame, side):
    bench = start()
    first, second = bench.publisher(), bench.publisher()
    assert bench.wait_for(lambda: "has 2 publishers" in bench.log())
    bench.feed(first, [flight[0][:64, :64]])

    def send_both(k):
        first.publish(message(flight[k % 30][:64, :64], 1 + k))
        if k > 5:
            second.publish(message(flight[k % 30][-side:, -side:], -1 - k, frame))
        report = bench.diagnostics
        return int(report["frames_from_other_cameras"]) > 5 and "share" in report["message"]

    bench.repeat(send_both)
    assert f"using 'optical' and ignoring '{frame}'" in bench.log()
    assert min(m.header.stamp.sec for m in bench.detections) == header(0).stamp.sec


def test_a_fast_clock_is_followed_without_reading_every_message():
    node, times = IrstNode(), set()
    node.set_parameters([Parameter("use_sim_time", value=True)])
    clock = node.create_publisher(Clock, "/clock", 1)
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    started = time.monotonic()
    for tick in range(1, 100_000):
        clock.publish(Clock(clock=Time(seconds=tick).to_msg()))
        executor.spin_once(0.001)
        times.add(node.get_clock().now().nanoseconds)
        if len(times) == 6:
            break
    node.destroy_node()
    assert len(times) == 6
    assert time.monotonic() - started > 0.3, "a slow machine only makes this longer"


def test_after_tracking_fails_the_next_frame_starts_a_new_sequence(monkeypatch, flight):
    positions, track = [], Pipeline.track

    def fail_on_the_second(pipeline, frame):
        positions.append(frame.position)
        if len(positions) == 2:
            raise InputError("a fault")
        return track(pipeline, frame)

    monkeypatch.setattr(Pipeline, "track", fail_on_the_second)
    node, executor = IrstNode(), SingleThreadedExecutor()
    node.trigger_configure()
    node.trigger_activate()
    executor.add_node(node)
    camera = node.create_publisher(Image, "image", 1)
    for k in range(3000):
        camera.publish(message(flight[k % 30][:64, :64], k))
        executor.spin_once(0.02)
        if len(positions) >= 4:
            break
    node.release()
    node.destroy_node()
    assert positions[:4] == [0, 1, 0, 1]


def test_two_cameras_side_by_side_one_on_simulated_time(start, flight):
    left, right = start(), start(use_sim_time=True)
    left.feed(left.publisher(), flight[:3])
    right.feed(right.publisher(), flight[:5])
    assert (len(left.detections), len(right.detections)) == (3, 5)
