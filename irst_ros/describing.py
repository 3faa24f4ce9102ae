"""Adds what the tracker does not compute to its tracks: intensities, bearings and positions."""

from dataclasses import replace

from irst_ros.appearance.correlation import REACH
from irst_ros.appearance.crops import region_around
from irst_ros.imaging.front_end import Picture
from irst_ros.locating.bearings import bearings
from irst_ros.locating.camera import CameraModel
from irst_ros.locating.ground import positions
from irst_ros.locating.poses import Pose
from irst_ros.settings import GroundSettings, Settings
from irst_ros.tracking.hypothesis import Hypothesis
from irst_ros.tracking.measurements import Measurement, Roi
from irst_ros.tracking.report import to_track
from irst_ros.tracking.tracks import Track, TrackState


def tracks_of(
    hypotheses: list[Hypothesis], rois: list[Roi], picture: Picture, settings: Settings
) -> list[Track]:
    searched, tracks = {roi.track_id: roi for roi in rois}, []
    left, top = picture.origin.tolist()
    # The front end has negated a black-hot image.
    sign = -1 if settings.input.polarity == "cold" else 1
    for hypothesis in hypotheses:
        roi = searched.get(hypothesis.id) or hypothesis.roi()
        (x, y), cell, *_ = region_around(roi.x, roi.y, roi.size)
        square = float(x), float(y), (2 * REACH + 1) * cell
        is_seen = not hypothesis.time_since_update and hypothesis.state != TrackState.LOST
        intensity = sign * _peak(picture, hypothesis.latest) if is_seen else None
        temperature = settings.temperature.celsius(intensity)
        tracks.append(to_track(hypothesis, left, top, square, intensity, temperature))
    return tracks


def located(
    tracks: list[Track], camera: CameraModel, pose: Pose | None, ground: GroundSettings
) -> list[Track]:
    rays = bearings(tracks, camera, pose)
    return [
        replace(track, bearing=bearing, position=position)
        for track, bearing, position in zip(
            tracks, rays, positions(rays, pose, ground), strict=True
        )
    ]


def _peak(picture: Picture, found: Measurement) -> float:
    (height, width), across, down = picture.intensity.shape, found.width / 2, found.height / 2
    top = min(max(round(found.y - down), 0), height - 1)
    left = min(max(round(found.x - across), 0), width - 1)
    bottom, right = max(round(found.y + down), top), max(round(found.x + across), left)
    patch = picture.intensity[top : bottom + 1, left : right + 1]
    return float(patch.max() if found.sign > 0 else patch.min())
