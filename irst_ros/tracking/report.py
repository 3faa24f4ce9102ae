"""Converts a track's internal state to the public `Track` and `Detection`, in source pixels."""

from irst_ros.tracking.hypothesis import Hypothesis
from irst_ros.tracking.tracks import Detection, Track, TrackState


def to_track(
    track: Hypothesis,
    left: float,
    top: float,
    roi: tuple[float, float, float],
    intensity: float | None = None,
    temperature: float | None = None,
) -> Track:
    motion = track.filter
    return Track(
        id=track.id,
        state=track.state,
        locked=track.locked,
        age=track.age,
        x=motion.x + left,
        y=motion.y + top,
        velocity=(motion.vx, motion.vy),
        covariance=motion.covariance(),
        width=track.width,
        height=track.height,
        score=track.confidence,
        signal_to_clutter=track.latest.signal_to_clutter,
        roi=(roi[0] + left, roi[1] + top, roi[2]),
        kind=track.kind,
        intensity=intensity,
        temperature=temperature,
    )


def is_reported(track: Track) -> bool:
    """A coasting track is reported only while its score is more than 0.5."""
    is_coasting = track.state == TrackState.COASTING
    return track.state == TrackState.CONFIRMED or (is_coasting and track.score > 0.5)


def to_detection(track: Track) -> Detection:
    return Detection(
        track.x,
        track.y,
        track.width,
        track.height,
        track.score,
        track.id,
        track.kind,
        track.position,
    )
