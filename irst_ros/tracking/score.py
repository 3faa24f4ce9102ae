"""Two linear models: a measurement's log-likelihood ratio (LLR), and a track's confidence.

`tools/fit_track_score.py` fits their weights to replayed measurements.
"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from irst_ros.arrays import Array
from irst_ros.tracking import constants as c
from irst_ros.tracking.hypothesis import Hypothesis
from irst_ros.tracking.measurements import RING_POINTS, TARGET, Measurement

Features = dict[str, Array | float]


def bundled_file(has_verifier: bool) -> Path:
    """One-stage and two-stage detectors make different errors, so each has its own weights."""
    return Path(__file__).with_name("bundled") / f"{'two' if has_verifier else 'one'}-stage.json"


class ScoreModel(NamedTuple):
    gain: float
    """Scales the detector's margin, which the focal loss compresses, to log-odds."""
    llr: dict[str, float]
    confidence: dict[str, float]

    @classmethod
    def bundled(cls, has_verifier: bool = True) -> "ScoreModel":
        return cls(**json.loads(bundled_file(has_verifier).read_text("utf-8")))


def log_odds(weights: dict[str, float], features: Features) -> Array:
    return np.asarray(sum(weights[name] * value for name, value in features.items()))


def measurement_features(
    margin: Array,
    found: list[Measurement],
    clutter_odds: Array | float,
    tracks: Sequence[Hypothesis] = (),
    similarity: Array | None = None,
) -> Features:
    """The features of the LLR, as matrices of `tracks` by measurements.

    Without `similarity`, they are for starting new tracks. `clutter_odds` is the log-odds that
    one-frame clutter would lie this close to the prediction.
    """
    states = [(t.movement, t.trust, t.fixed_to_sensor) for t in tracks]
    movement, trust, fixed_to_sensor = np.reshape(states, (-1, 3)).T[..., None]
    if is_first := similarity is None:
        movement, trust, fixed_to_sensor = np.array([[0], [0], [c.FIXED_AT_REST]])
    similarity = np.zeros(1) if similarity is None else similarity
    rows = [(m.sign < 0 and m.size < c.RESOLVED_PIXELS, m.signal_to_clutter) for m in found]
    is_dark_speck, contrast = np.reshape(rows, (-1, 2)).T
    return {
        "bias": 1.0,
        "first": float(is_first),
        "above_threshold": margin.clip(0, 8),
        "below_threshold": margin.clip(-6, 0),
        "clutter_odds": np.logaddexp(0, clutter_odds).clip(0, 6),
        # Movement alone is not enough: a track that drifts over clutter moves too.
        "movement": movement * expit(margin + c.RULED_OUT_MARGIN),
        "like_dust": is_dark_speck * fixed_to_sensor,
        "isolated_at_rest": (np.log1p(contrast / 4) - 1).clip(0, 1.5) * (1 - movement),
        "below_and_at_rest": margin.clip(-6, 0) * (1 - np.maximum(movement, trust)),
        "dissimilar": np.clip(similarity, -4, 0),
        # Clutter matches its own template perfectly, so a match counts only for a trusted track.
        "similar_and_trusted": np.clip(similarity, 0, 5) * trust,
    }


def track_features(tracks: list[Hypothesis], layers: Array | float = 0.0) -> Features:
    """The features of the confidence, for all tracks of a frame."""
    rows = [
        (
            t.score,
            t.llr,
            t.time_since_update,
            t.is_occluded,
            t.age,
            t.margin,
            t.recent_margin,
            t.trust,
        )
        for t in tracks
    ]
    score, llr, time_since_update, is_occluded, age, margin, recent, trust = np.reshape(
        rows, (-1, 8)
    ).T
    size, is_plain = np.reshape([(t.size, t.kind == TARGET) for t in tracks], (-1, 2)).T
    proven = np.array([t.maturity for t in tracks])
    parallax, is_carried = _compare_with_flow(tracks, layers)
    # Exempt: a hovering drone or a standing person moves with the background, and a large target
    # dominates the optical flow around it.
    must_move = is_plain * (size < c.WIDE_PIXELS) * [not t.latest.looks_airborne for t in tracks]
    weakness = (c.CLEAR_MARGIN - recent).clip(0) * is_plain
    is_weak = (weakness > 0) & (score > c.WEAK_TRACK_SCORE)
    other_weak = (is_weak.sum() - is_weak) / max((weakness == 0).sum(), 1)
    excess = (parallax - c.PARALLAX_SPEED).clip(0)
    return {
        "bias": 1.0,
        "score": score,
        "llr": llr.clip(-5, 5) * (time_since_update == 0),
        "margin": margin.clip(-3, 5) * (time_since_update == 0),
        "recent_margin": recent,
        # A single weak track may be a faint target, and so may a few in a swarm of clear ones. If
        # most tracks are weak, they are probably clutter, unless they have a class.
        "weak_among_weak": weakness * (1 - proven) * np.log1p(other_weak),
        "weak_in_parallax": weakness * (1 - proven) * np.log1p(excess / (c.PARALLAX_SPEED / 2)),
        # With parallax, the detector can mistake a hot spot on a nearby roof for a moving target.
        "moves_with_background": is_carried * (1 - proven) * recent.clip(0, 1) * must_move,
        "trust": trust,
        "time_since_update": np.log1p(time_since_update / c.CORRELATION_SECONDS),
        # A clear target that is suddenly missed is seldom at its predicted position.
        "missed_though_clear": recent.clip(0) * (time_since_update > 0) * (1 - is_occluded),
        "occluded": is_occluded,
        "size": np.log((size / c.POINT_PIXELS).clip(1, 20)),
        "age": np.log1p(age.clip(0, 2) / c.TENTATIVE_SECONDS),
    }


def _compare_with_flow(tracks: list[Hypothesis], layers: Array | float) -> tuple[Array, Array]:
    """Two values per track: the speed of the residual flow around it, and a weight from 0 to 1.

    The weight is 1 if the track only moves with some layer of the background, near or far.
    """
    rings = np.zeros((len(tracks), RING_POINTS, 2))
    for ring, track in zip(rings, tracks, strict=True):
        ring[:] = track.background_flow
    velocities = np.reshape([(t.filter.vx, t.filter.vy) for t in tracks], (-1, 1, 2))
    speed = np.linalg.norm(velocities[:, 0], axis=1)
    own = np.minimum(*(np.linalg.norm(velocities - x, axis=2).min(1) for x in (rings, layers)))
    is_moving = speed**2 / (speed**2 + (c.MOVING_SIZES * c.POINT_PIXELS) ** 2)
    is_carried = is_moving * np.interp(own / (speed + 1e-6), c.OWN_SPEED_SHARES, (1, 0))
    return np.sqrt(np.square(rings).sum(2).mean(1)), is_carried
