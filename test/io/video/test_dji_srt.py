import numpy as np
import pytest
from filming import ramps, write_video

from irst_ros import InputError
from irst_ros.io.sequences import open_sequence
from irst_ros.io.video.dji_srt import NoTelemetry, Telemetry
from irst_ros.settings import CameraSettings

M30T = (
    '<font size="28">FrameCnt: 1, DiffTime: 40ms\n2025-03-01 10:00:00.000\n[focal_len: 40.00]'
    " [dzoom_ratio: {zoom}], [latitude: {lat:.6f}] [longitude: -10.000000] [rel_alt: 50.000"
    " abs_alt: 300.000] [gb_yaw: {yaw} gb_pitch: -30.0 gb_roll: {roll}] </font>"
)
H20T = (
    "[dzoom: {zoom}]\n[latitude : {lat:.6f}] [longtitude : -10.000000] [rel_alt: 50.0 abs_alt: 9]\n"
    "[drone_yaw: 5.0 drone_pitch: 2.0 drone_roll: 1.0]\n"
    "[gb_yaw: {yaw} gb_pitch: -30.0 gb_roll: {roll}]\n\n0\n[dzoom_ratio: 10000, delta:0]"
)
PHANTOM = (
    "F/5.6, GPS (-10.000000, {lat:.6f}, 15), HOME (-10.1, 60.1, 7.60m), D 15.32m, H 50.00m,"
    " H.S 1.00m/s, F.PRY (2.0°, 1.0°, 5.0°), G.PRY (-30.0°, {roll}°, {yaw}°)"
)
FIXED = CameraSettings(fixed_frame="map", field_of_view=90)


def write(path, form=M30T, lats=(60, 60.0001), yaws=None, roll=0.0, zoom=1.0):
    cues = [
        f"{k + 1}\n00:00:{k / 25:06.3f} --> 00:00:{(k + 1) / 25:06.3f}\n".replace(".", ",")
        + form.format(lat=lat, yaw=yaws[k] if yaws else 90.0, roll=roll, zoom=zoom)
        for k, lat in enumerate(lats)
    ]
    path.write_text("\n\n".join(cues), "utf-8-sig", newline="\r\n")
    return path


@pytest.mark.parametrize("form", [M30T, H20T, PHANTOM])
def test_each_model_gives_the_same_pose(tmp_path, form):
    pose = Telemetry(write(tmp_path / "a.SRT", form, roll=90.0)).pose(0.04)
    assert pose.position == pytest.approx([0, 11.14, 50], abs=0.01)
    assert pose.rotation[:, 2] == pytest.approx([0.866, 0, -0.5], abs=1e-3)
    assert pose.rotation[:, 0] == pytest.approx([-0.5, 0, -0.866], abs=1e-3)  # right side down
    assert pose.anchor.degrees(pose.position[None])[0] == pytest.approx([60.0001, -10], abs=1e-7)


def test_held_values_are_interpolated_but_a_hover_stays_a_hover(tmp_path):
    lats, yaws = [60] * 5 + [60.0001] * 50 + [60.0002], [179] * 4 + [-179] * 52
    telemetry = Telemetry(write(tmp_path / "a.SRT", lats=lats, yaws=yaws))
    assert [telemetry.pose(t).position[1] for t in (0.1, 2)] == pytest.approx([5.57, 11.14], 0.01)
    assert telemetry.pose(0.08).rotation[:2, 2] == pytest.approx([0, -0.866], abs=1e-3)


def test_there_is_no_pose_without_a_fix_or_after_the_end(tmp_path):
    form = M30T.replace("-10.000000", "{lat}")
    telemetry = Telemetry(write(tmp_path / "a.SRT", form, [0] * 20 + [60] * 5))
    assert [telemetry.pose(t) is None for t in (0, 0.9, 2)] == [True, False, True]


def test_files_that_cannot_give_poses_say_why(tmp_path):
    with pytest.raises(NoTelemetry, match="gives no gb_yaw, gb_pitch, gb_roll"):
        Telemetry(write(tmp_path / "a.SRT", M30T.partition("[gb_")[0]))
    with pytest.raises(NoTelemetry, match="gives no latitude"):
        Telemetry(write(tmp_path / "a.SRT", M30T.replace("{lat:.6f}", "60,5")))
    (joined := tmp_path / "b.SRT").write_bytes(2 * (write(tmp_path / "a.SRT").read_bytes() + b"\n"))
    with pytest.raises(InputError, match="time goes back at cue 3"):
        Telemetry(joined)


def test_frames_get_poses_and_zoom_only_when_a_fixed_frame_is_asked_for(tmp_path, caplog):
    video = write_video(tmp_path / "a.MP4", ramps(2))
    write(tmp_path / "a.srt", zoom=2.0)
    assert [frame.pose for frame in open_sequence(video)] == [None, None]
    _, last = open_sequence(video, fps=1, camera=FIXED)
    assert last.pose.position[1] == pytest.approx(11.14, abs=0.01)
    assert last.camera.matrix[0, 0] == pytest.approx(np.shape(last.image)[1])
    write(tmp_path / "a.srt", "Hello!")
    assert [frame.pose for frame in open_sequence(video, camera=FIXED)] == [None, None]
    assert "gives no latitude" in caplog.text
