"""Combines the heatmap with the attention tracker's responses, and gives each track a sighting."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from irst_ros.arrays import Array
from irst_ros.detection.heatmap import CLOSEST_PEAKS, Heatmap, one_per_target
from irst_ros.tracking.hypothesis import Hypothesis, Sighting
from irst_ros.tracking.kalman import log_density
from irst_ros.tracking.tracks import TrackState

# Log density, per square pixel, of peaks that belong to no track.
STRAY_DENSITY = -8.0
WEAK_PEAK_PRICE = 1.2
"""How much nearer its prediction a peak must be for each unit of log-odds that it lacks."""
MATCH_WEIGHT, MOST_MATCH = 1.0, 2.0
LOCKED_MATCH_WEIGHT = 2.0
EVEN_MATCH = 2.0
"""A response of minus this is as common on a faint target as on clutter."""
JUMP_PIXELS, JUMP_GAIN, JUMP_MISSES = 70.0, 2.0, 2
CLEAR_PEAK, CLEAR_MATCH = 0.3, 1.0
UNSEEN_LOGIT = -10.0


def find_candidates(
    tracks: Sequence[Hypothesis], peaks: Array, heatmap: Heatmap | None, start_floor: float
) -> Array:
    """Rows of x, y, width, height and logit: peaks, then places that only a response suggests.

    `peaks` come with logits. Those below `start_floor` count only near a track.
    """
    near = (_squared_distances(tracks, peaks) < 25 * _variances(tracks) + 25).any(0)
    peaks = one_per_target(peaks[near | (peaks[:, 4] >= start_floor)])
    rows = peaks.tolist()
    for track in tracks:
        if track.response is None:
            continue
        xs, ys = track.response.grid()
        distances = (xs - track.filter.x) ** 2 + (ys - track.filter.y) ** 2
        variance = track.filter.position_variance + track.sighting_variance
        x, y = track.response.peak(log_density(distances, variance) / _match_weight(track))
        reach = (2 + track.size / 2) ** 2
        if all((x - row[0]) ** 2 + (y - row[1]) ** 2 > reach for row in rows):
            rows.append([x, y, 0, 0, heatmap.logit_at(x, y) if heatmap else UNSEEN_LOGIT])
    return np.array(rows).reshape(-1, 5)


def assign(
    tracks: Sequence[Hypothesis], candidates: Array, threshold: float
) -> dict[int, tuple[int, Sighting]]:
    """Each matched track's candidate and sighting, by the track's index.

    The pairs maximise the summed log-odds of "this track" against "something else".
    """
    if not tracks or not len(candidates):
        return {}
    distances = _squared_distances(tracks, candidates)
    detector = candidates[:, 4] - threshold
    gains = log_density(distances, _variances(tracks)) - STRAY_DENSITY
    is_tentative = np.array([[track.state == TrackState.TENTATIVE] for track in tracks])
    is_expected = (gains > 0) & ~is_tentative
    expected_by_another = is_expected.sum(0) > is_expected
    matches = np.zeros_like(gains)
    for gain, match, track in zip(gains, matches, tracks, strict=True):
        if track.response is not None:
            logits = track.response.at(candidates[:, :2], -4 if track.locked else -EVEN_MATCH)
            if track.locked:
                match[:] = logits + EVEN_MATCH
                gain += _match_weight(track) * match + 0.5 * detector.clip(-2, 0)
                continue
            match[:] = (MATCH_WEIGHT * (logits + EVEN_MATCH)).clip(-MOST_MATCH, MOST_MATCH)
        # A clear peak is this track's or a new target's whatever it looks like.
        gain += WEAK_PEAK_PRICE * np.minimum(detector, 0) + np.where(detector > 0, 0.3, 1) * match
    reach = CLOSEST_PEAKS + np.array([[track.size] for track in tracks]) / 2
    covers = (distances < reach**2) & np.array([[t.is_established] for t in tracks])
    is_shared = covers & (covers.sum(0) > 1)
    # A jerk of the camera, or frames dropped unannounced, throw a target far from its prediction.
    # A clear sighting that no track expects is then a better bet than a new target.
    just_seen = np.array(
        [[t.state != TrackState.TENTATIVE and t.misses <= JUMP_MISSES] for t in tracks]
    )
    is_locked = np.array([[track.locked] for track in tracks])
    is_clear = np.where(
        is_locked, matches > CLEAR_MATCH, (detector > CLEAR_PEAK) | (matches >= MOST_MATCH)
    )
    jumps = JUMP_GAIN * (1 - distances / JUMP_PIXELS**2)
    may_jump = just_seen & ~is_shared.any(1, keepdims=True) & is_clear & ~expected_by_another
    gains = np.where(may_jump, np.maximum(gains, jumps), gains)
    # An established track has first call on a peak that a tentative one also wants.
    gains = gains.clip(0) * np.where(is_tentative, 0.2, 1)
    matched = {}
    for t, c in np.transpose(linear_sum_assignment(gains, maximize=True)).tolist():
        if gains[t, c] > 0:
            x, y, width, height, logit = candidates[c].tolist()
            evidence = logit - threshold, float(matches[t, c])
            matched[t] = c, Sighting(x, y, width, height, *evidence, bool(is_shared[t, c]))
    return matched


def _match_weight(track: Hypothesis) -> float:
    return LOCKED_MATCH_WEIGHT if track.locked else 1.0


def _squared_distances(tracks: Sequence[Hypothesis], points: Array) -> Array:
    x, y = np.array([(t.filter.x, t.filter.y) for t in tracks]).reshape(-1, 2).T[..., None]
    return (points[:, 0] - x) ** 2 + (points[:, 1] - y) ** 2


def _variances(tracks: Sequence[Hypothesis]) -> Array:
    return np.array([t.filter.position_variance + t.sighting_variance for t in tracks])[:, None]
