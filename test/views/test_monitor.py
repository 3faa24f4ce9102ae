import contextlib
from types import SimpleNamespace

import cv2
import numpy as np
from rosbags.highlevel import AnyReader

from irst_ros import Result, Settings, Status, Track, TrackState
from irst_ros.cli.outputs import open_outputs
from irst_ros.io.frame import Frame
from irst_ros.views.monitor import Monitor


def view(number, state):
    """A frame and its result. The target shows only while it is confirmed."""
    image, x = np.full((120, 160), 7000, np.uint16), 20 + 10 * number
    image[50, x] += 100 * (state == TrackState.CONFIRMED)
    track = Track(4, state, False, number, x, 50, (0, 0), np.eye(4), 2, 2, 0.9, 5, (x, 50, 9))
    result = Result([], [track], Status.RUNNING, image.shape, np.zeros(2), None, [], 1)
    return Frame(number, 100.0 + number, image), result


def test_a_bag_ends_its_open_alert_with_the_last_sight_of_the_target(tmp_path):
    settings = Settings().updated({"zones.include": "Höhe pixels 0,0 160,60"})
    source = SimpleNamespace(path=tmp_path / "clip.mp4", files=[], fps=1)
    with contextlib.ExitStack() as stack:
        write = open_outputs(stack, source, settings, None, tmp_path / "bag", None)
        for number in range(5):
            write(*view(number, TrackState.CONFIRMED if number < 4 else TrackState.COASTING))
    with AnyReader([tmp_path / "bag"]) as bag:
        found = bag.messages(bag.topics["/irst/events"].connections)
        events = [bag.deserialize(data, topic.msgtype) for topic, _, data in found]
    facts = [(e.change, e.header.stamp.sec, e.track.x, e.duration, e.zones) for e in events]
    assert facts == [(0, 101, 30, 0, ["Höhe"]), (1, 104, 50, 2, ["Höhe"])]
    assert all(cv2.imdecode(e.crop.data, 0)[48, 48] > 200 for e in events)


def test_the_overlay_tells_an_alert_from_an_excluded_track():
    def drawn(zone):
        monitor, (frame, result) = Monitor(Settings().updated(zone)), view(3, TrackState.CONFIRMED)
        monitor.update(frame.image, result)
        blue, green, red = monitor.overlay(frame, result, 3)[:480].astype(int).T
        return (green - red > 60).sum(), (red - blue > 60).sum()

    alert, excluded = drawn({}), drawn({"zones.exclude": "a pixels 5,5 150,100"})
    assert alert[0] > excluded[0] > 0
    assert excluded[1] > 1000 > alert[1]
