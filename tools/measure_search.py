"""Measures positions and searches in simulated flights at 640×512, from about 60 m.

Usage: measure_search.py positions
       measure_search.py search KIND [NAME=VALUE ...]      a lawn-mower flight: bag and node
       measure_search.py dji KIND FILE.SRT [NAME=VALUE ...]  a video flown along that file
"""

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import av
import numpy as np
from scipy.ndimage import gaussian_filter1d

from irst_ros import Anchor, Detection, Pipeline, Settings
from irst_ros.arrays import Array
from irst_ros.io.sequences import open_sequence
from irst_ros.locating.ground import ELLIPSE_95
from irst_ros.running import process_all
from irst_ros.settings import load_settings
from irst_ros.simulation import survey_bag
from irst_ros.simulation.survey import Survey, disturbed, lawn_mower, looking, scattered
from irst_ros.tracking.measurements import TARGET

RATE = 10.0
Row = tuple[int, str, Array]
"""A detection's id, class and place."""
rng = np.random.default_rng(0)


def settings_for(kind: str, more: Iterable[str] = ()) -> Settings:
    return load_settings(None, [f"detector.still_targets={kind}", "ground.model=plane", *more])


def detect(path: Path, settings: Settings) -> list[list[Detection]]:
    frames = open_sequence(path, camera=settings.camera)
    return [result.detections for _, result in process_all(Pipeline(settings), frames)]


def report(name: str, found: list[Row], people: Array) -> None:
    """Tracks of the class `target` are the motion detector's, and are counted apart."""
    rows = [(key, place) for key, kind, place in found if kind != TARGET]
    others = {key for key, _, _ in found} - {key for key, _ in rows}
    apart = np.linalg.norm(np.array([place for _, place in rows])[:, None] - people, axis=2)
    pairs = {(key, int(person)) for (key, _), person in zip(rows, apart.argmin(1), strict=True)}
    print(
        f"{name}: {len({key for key, _ in pairs})} ids on {len({p for _, p in pairs})} people,"
        f" {len(pairs)} pairs; median error {np.median(apart.min(1)):.2f} m,"
        f" worst {apart.min(1).max():.2f} m; {len(others)} more ids of the class {TARGET}",
        flush=True,
    )


def positions(folder: Path) -> None:
    settings = settings_for("hot_spot")
    for depression, ahead in ((90, 0), (45, 60)):
        survey = Survey(scattered(rng, (-20, ahead - 10), (20, ahead + 40), 12))
        poses = list(lawn_mower(1, 40, 0, 0.4, depression))
        images = [survey.render(pose) for pose in poses]
        noisy = [disturbed(pose, settings.ground, rng) for pose in poses]
        for name, claimed in (("exact", poses), ("noisy", noisy)):
            records = survey_bag.messages(survey.camera, zip(images, claimed, strict=True), RATE)
            bag = survey_bag.write_bag(folder / f"{name}{depression}", records)
            errors, inside = [], []
            for at in (d.position for found in detect(bag, settings) for d in found if d.position):
                error = min(survey.people - at.point[:2], key=lambda e: float(e @ e))
                errors.append(np.hypot(*error))
                inside.append(error @ np.linalg.solve(at.covariance[:2, :2], error) < ELLIPSE_95)
            print(
                f"{depression}° down, {name} poses: {len(errors)} positions, median error"
                f" {np.median(errors):.3f} m, worst {max(errors):.3f} m,"
                f" {100 * np.mean(inside):.1f}% in their ellipses",
                flush=True,
            )


def search(folder: Path, kind: str, *more: str) -> None:
    """Three lanes that overlap by half, so most people are seen twice."""
    settings, survey = settings_for(kind, more), Survey(scattered(rng, (-5, 0), (55, 60), 10))
    poses = list(lawn_mower(3, 60, 25, 0.8))
    images = [survey.render(pose) for pose in poses]
    # A compass and a receiver are off by much the same for a whole lane.
    biased = [
        disturbed(pose, settings.ground, np.random.default_rng(3 * k // len(poses)))
        for k, pose in enumerate(poses)
    ]
    for name, claimed in (("exact", poses), ("biased", biased)):
        records = list(survey_bag.messages(survey.camera, zip(images, claimed, strict=True), RATE))
        frames = detect(survey_bag.write_bag(folder / name, records), settings)
        rows = [(d.track_id, d.kind, d.position.point[:2]) for f in frames for d in f if d.position]
        report(f"bag, {name} poses", rows, survey.people)
        last_seen: dict[int, int] = {}
        returns = 0
        for number, key in ((n, d.track_id) for n, found in enumerate(frames) for d in found):
            returns += number - last_seen.get(key, number) > RATE
            last_seen[key] = number
        print(f"  {len(frames)} frames; {returns} times a target came back into view")
    report("node, biased poses", through_node(records, settings), survey.people)


def through_node(records: list[tuple[str, int, Any]], settings: Settings) -> list[Row]:
    from irst_ros.msg import TargetArray
    from sensor_msgs.msg import CameraInfo, Image, NavSatFix
    from tf2_msgs.msg import TFMessage

    from irst_ros.rig.harness import Rig, private_domain

    heard: list[Any] = []
    values = settings.changes() | {"camera.fix_topic": survey_bag.FIX}
    values["detector.still_targets"] = ",".join(settings.detector.still_targets)
    topics = {
        survey_bag.IMAGE: (Image, "image"),
        survey_bag.INFO: (CameraInfo, "camera_info"),
        survey_bag.FIX: (NavSatFix, survey_bag.FIX),
        survey_bag.TF: (TFMessage, survey_bag.TF),
    }
    # Without it, Fast DDS loses tf behind the large images, and resends it seconds later.
    profile = str(Path(__file__).parents[1] / "config/fastdds.xml")
    os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"] = os.environ["FASTDDS_DEFAULT_PROFILES_FILE"] = (
        profile
    )
    with private_domain():
        rig = Rig("/search", values)
        try:
            rig.node.create_subscription(TargetArray, "irst/targets", heard.append, 10)
            outlets = {name: rig.node.create_publisher(*use, 10) for name, use in topics.items()}
            rig.wait_until_active()
            rig.wait_for(lambda: all(o.get_subscription_count() for o in outlets.values()))
            for topic, _, message in records:
                count = len(heard)
                data = survey_bag.STORE.serialize_cdr(message, message.__msgtype__)
                outlets[topic].publish(bytes(data))
                if topic == survey_bag.IMAGE:
                    rig.wait_for(lambda before=count: len(heard) > before)  # type: ignore[misc]
        finally:
            rig.close()
    targets = [t for message in heard for t in message.targets if np.isfinite(t.latitude)]
    return [(t.id, t.class_id, survey_bag.ORIGIN.metres(t.latitude, t.longitude)) for t in targets]


def dji(folder: Path, kind: str, srt: str, *more: str) -> None:
    """The true path is a smooth one through the file's values, which are read here anew."""
    names = ("latitude", "longitude", "rel_alt", "gb_yaw", "gb_pitch")
    text = Path(srt).read_text("utf-8")
    columns = [np.array(re.findall(rf"{name}: ([-\d.]+)", text), float) for name in names]
    latitude, longitude, height, yaw, pitch = (gaussian_filter1d(c, 6) for c in columns)
    origin = Anchor(np.zeros(3), latitude[0], longitude[0])
    path = np.c_[origin.metres(latitude, longitude), height]
    ahead = np.array([path[0, :2], path[-1, :2]])
    people = scattered(rng, (-15, -15), (15, 15), 7) + ahead.mean(0)
    people += np.outer((people - ahead.mean(0))[:, 1] / 30, ahead[1] - ahead[0])
    survey, video = Survey(people), folder / "DJI_0002_T.MP4"
    with av.open(str(video), "w") as container:
        stream = container.add_stream("libx264", 30, {"preset": "ultrafast", "crf": "20"})
        stream.codec_context.width, stream.codec_context.height = survey.size
        for place, heading, tilt in zip(path, yaw, pitch, strict=True):
            grey = ((survey.render(looking(place, heading, -tilt)) - 27700.0) / 10).clip(0, 255)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(grey.astype(np.uint8), "gray")))
        container.mux(stream.encode(None))
    shutil.copy(srt, video.with_suffix(".SRT"))
    settings = settings_for(kind, [f"camera.field_of_view={survey.field_of_view}", *more])
    rows = [
        (d.track_id, d.kind, origin.metres(*d.position.degrees))
        for found in detect(video, settings)
        for d in found
        if d.position and d.position.degrees
    ]
    report(f"video of {len(path)} frames", rows, people)


jobs: dict[str, Any] = {"positions": positions, "search": search, "dji": dji}
with tempfile.TemporaryDirectory() as scratch:
    jobs[sys.argv[1]](Path(scratch), *sys.argv[2:])
