"""What a measurement is worth to a track, and how far a track can be trusted.

Both are linear log-odds, whose weights `tools/fit_track_score.py` fits to replayed measurements.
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
    """A verifier's mistakes are not a single network's, so each kind of detector has its own."""
    return Path(__file__).with_name("bundled") / f"{'two' if has_verifier else 'one'}-stage.json"


class ScoreModel(NamedTuple):
    gain: float
    """Makes log-odds of the detector's margin over its threshold, which a focal loss shrinks."""
    evidence: dict[str, float]
    confidence: dict[str, float]

    @classmethod
    def bundled(cls, has_verifier: bool = True) -> "ScoreModel":
        return cls(**json.loads(bundled_file(has_verifier).read_text("utf-8")))


def log_odds(weights: dict[str, float], features: Features) -> Array:
    return np.asarray(sum(weights[name] * value for name, value in features.items()))


def measurement_features(
    margin: Array,
    found: list[Measurement],
    crowding: Array | float,
    tracks: Sequence[Hypothesis] = (),
    likeness: Array | None = None,
) -> Features:
    """Tables of `tracks` by measurements or, without `likeness`, rows for the start of a new track.

    `crowding` is the log-odds that passing clutter would lie as close to the prediction.
    """
    states = [(t.movement, t.trust, t.fixedness) for t in tracks]
    movement, trust, fixedness = np.reshape(states, (-1, 3)).T[..., None]
    if is_first := likeness is None:
        movement, trust, fixedness = np.array([[0], [0], [c.FIXED_AT_REST]])
    likeness = np.zeros(1) if likeness is None else likeness
    rows = [(m.sign < 0 and m.size < c.RESOLVED_PIXELS, m.signal_to_clutter) for m in found]
    is_dark_speck, contrast = np.reshape(rows, (-1, 2)).T
    return {
        "bias": 1.0,
        "first": float(is_first),
        "above_threshold": margin.clip(0, 8),
        "below_threshold": margin.clip(-6, 0),
        "crowding": np.logaddexp(0, crowding).clip(0, 6),
        # Every ROI gives some measurement, and a track that drifts over clutter moves too.
        "movement": movement * expit(margin + c.RULED_OUT_MARGIN),
        "like_dust": is_dark_speck * fixedness,
        "isolated_at_rest": (np.log1p(contrast / 4) - 1).clip(0, 1.5) * (1 - movement),
        "below_and_at_rest": margin.clip(-6, 0) * (1 - np.maximum(movement, trust)),
        "unlike": np.clip(likeness, -4, 0),
        # Clutter matches its own template perfectly, so a match counts only for a proven target.
        "like_and_trusted": np.clip(likeness, 0, 5) * trust,
    }


def track_features(tracks: list[Hypothesis], layers: Array | float = 0.0) -> Features:
    """For all of a frame's tracks."""
    rows = [
        (t.score, t.evidence, t.unseen, t.is_hidden, t.age, t.margin, t.recent_margin, t.trust)
        for t in tracks
    ]
    score, evidence, unseen, is_hidden, age, margin, recent, trust = np.reshape(rows, (-1, 8)).T
    size, is_plain = np.reshape([(t.size, t.kind == TARGET) for t in tracks], (-1, 2)).T
    proven = np.array([t.provenness for t in tracks])
    parallax, is_carried = _against_scenery(tracks, layers)
    # A hovering drone or a standing person moves as the scenery does. A wide target leads the flow.
    must_move = is_plain * (size < c.WIDE_PIXELS) * [not t.latest.looks_airborne for t in tracks]
    weakness = (c.CLEAR_MARGIN - recent).clip(0) * is_plain
    is_weak = (weakness > 0) & (score > c.RIVAL_SCORE)
    rivals = (is_weak.sum() - is_weak) / max((weakness == 0).sum(), 1)
    excess = (parallax - c.PARALLAX_SPEED).clip(0)
    return {
        "bias": 1.0,
        "score": score,
        "evidence": evidence.clip(-5, 5) * (unseen == 0),
        "margin": margin.clip(-3, 5) * (unseen == 0),
        "recent_margin": recent,
        # A lone weak track may be a faint target, and so may a few in a swarm of clear ones.
        # Where most tracks are weak, the scenery makes them, unless they are a crowd of people.
        "weak_among_weak": weakness * (1 - proven) * np.log1p(rivals),
        "weak_in_parallax": weakness * (1 - proven) * np.log1p(excess / (c.PARALLAX_SPEED / 2)),
        # The detector can take a hot spot on a near roof for a mover.
        "moves_as_scenery": is_carried * (1 - proven) * recent.clip(0, 1) * must_move,
        "trust": trust,
        "unseen": np.log1p(unseen / c.CORRELATION_SECONDS),
        # A clear target that is suddenly missing is seldom where it was expected.
        "missed_though_clear": recent.clip(0) * (unseen > 0) * (1 - is_hidden),
        "hidden": is_hidden,
        "size": np.log((size / c.POINT_PIXELS).clip(1, 20)),
        "age": np.log1p(age.clip(0, 2) / c.TENTATIVE_SECONDS),
    }


def _against_scenery(tracks: list[Hypothesis], layers: Array | float) -> tuple[Array, Array]:
    """How fast the scenery around each track slides against the background; and from 0 to 1, how
    surely the track only moves along with some layer of it, near or far."""
    rings = np.zeros((len(tracks), RING_POINTS, 2))
    for ring, track in zip(rings, tracks, strict=True):
        ring[:] = track.scenery
    velocities = np.reshape([(t.filter.vx, t.filter.vy) for t in tracks], (-1, 1, 2))
    speed = np.linalg.norm(velocities[:, 0], axis=1)
    own = np.minimum(*(np.linalg.norm(velocities - x, axis=2).min(1) for x in (rings, layers)))
    is_moving = speed**2 / (speed**2 + (c.MOVING_SIZES * c.POINT_PIXELS) ** 2)
    is_carried = is_moving * np.interp(own / (speed + 1e-6), c.OWN_SPEED_SHARES, (1, 0))
    return np.sqrt(np.square(rings).sum(2).mean(1)), is_carried
