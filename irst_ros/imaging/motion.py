"""Estimates the camera's motion (ego-motion) from the images, with its uncertainty."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from irst_ros.arrays import Array
from irst_ros.imaging.corners import CELLS, Corners, choose_corners, learn_fixed
from irst_ros.imaging.front_end import Picture
from irst_ros.imaging.geometry import centre_of, enlargement, transform, translation

# Distances are in the thumbnail's pixels.
MIN_INLIERS = 6
INLIER_PIXELS, STILL_PIXELS, MOVED_PIXELS = 0.7, 0.3, 3.0
STILL_WEIGHT = 0.4
"""The weight of a corner that does not move. Text, fixed-pattern noise and dirt never move."""
KEYFRAME_AGE, KEYFRAME_SHIFT = 40, 0.1
CLEAR_QUALITY, SURE_QUALITY, MIN_QUALITY = 0.65, 0.45, 0.2
_PAIRS = np.random.default_rng(0).random((2, 64))


@dataclass(frozen=True)
class Motion:
    to_previous: Array
    """The homography from this frame's pixels to the previous frame's."""
    quality: float
    """The weighted fraction of corners that are inliers."""
    is_known: bool = True
    """False if the image has too little texture to show the camera's motion."""
    lost: bool = False
    """True if the image has texture but did not match, so earlier frames cannot be aligned."""
    error: float = 0.3
    """The standard deviation of a mapped point, in pixels, if the motion is known."""

    @property
    def uncertainty(self) -> float:
        """The probability that the homography does not describe the camera's motion."""
        if not self.is_known:
            return 1.0 if self.lost else 0.9
        return float(np.interp(self.quality, (MIN_QUALITY, CLEAR_QUALITY), (0.3, 0)))


class _Fit(NamedTuple):
    key_to_current: Array
    quality: float
    error: float


class MotionEstimator:
    """Registers each frame to a keyframe, so that errors do not accumulate in slow motion."""

    def __init__(self) -> None:
        self._previous: Picture | None = None
        self._key_to_previous, self._step, self._age = np.eye(3), np.eye(3), 0

    def update(self, picture: Picture) -> Motion:
        thumbnail, factor = picture.thumbnail, picture.shrink
        if min(thumbnail.shape) < 24:
            return Motion(np.eye(3), 0.0, is_known=False)
        previous, self._previous = self._previous, picture
        if previous is None:
            self._fixed = np.zeros_like(cv2.pyrDown(thumbnail), np.float32)
            return self._unknown_motion(picture, lost=False)
        fit = self._register(previous, thumbnail)
        corners = self._corners
        # On noise alone, a few corners agree by chance on some motion.
        is_bare = (fit is None or fit.quality < SURE_QUALITY) and (
            not corners.has_texture or _is_mostly_noise(thumbnail)
        )
        if fit is None or fit.quality < (0.8 * SURE_QUALITY if is_bare else MIN_QUALITY):
            return self._unknown_motion(
                picture, lost=len(corners.points) >= CELLS // 2 and not is_bare
            )
        step = self._key_to_previous @ np.linalg.inv(fit.key_to_current)
        self._key_to_previous, self._step = fit.key_to_current, step / step[2, 2]
        travelled = _travel(fit.key_to_current, thumbnail.shape)
        is_known = corners.has_texture or (travelled > MOVED_PIXELS and fit.quality > CLEAR_QUALITY)
        if not is_known and fit.quality < SURE_QUALITY:
            self._step = np.eye(3)
        self._age += 1
        # Motion blur makes a bad keyframe, whose error would remain in all later alignments.
        is_far = travelled > KEYFRAME_SHIFT * min(thumbnail.shape) and _is_sure(fit)
        if is_far or self._age >= KEYFRAME_AGE:
            if travelled > MOVED_PIXELS:
                learn_fixed(self._fixed, self._keyframe, thumbnail)
            self._set_keyframe(picture)
        enlarge = enlargement(factor)
        to_previous = enlarge @ self._step @ np.linalg.inv(enlarge)
        return Motion(to_previous, fit.quality, is_known, error=factor * fit.error)

    def _unknown_motion(self, picture: Picture, lost: bool) -> Motion:
        self._step = np.eye(3)
        self._set_keyframe(picture)
        return Motion(np.eye(3), 0.0, is_known=False, lost=lost)

    def _set_keyframe(self, picture: Picture) -> None:
        self._keyframe: Array = picture.thumbnail
        self._corners = choose_corners(picture, self._fixed)
        self._key_to_previous, self._age = np.eye(3), 0

    def _register(self, previous: Picture, thumbnail: Array) -> _Fit | None:
        steady = np.linalg.inv(self._step)
        fit = _follow(self._corners, self._keyframe, thumbnail, steady @ self._key_to_previous)
        if self._age and not _is_sure(fit) and _travel(steady, thumbnail.shape) > MOVED_PIXELS:
            fit = _follow(self._corners, self._keyframe, thumbnail, self._key_to_previous)
        if self._age and not _is_sure(fit):  # parallax or zoom has outdated the keyframe
            self._set_keyframe(previous)
            fit = _follow(self._corners, self._keyframe, thumbnail, steady)
        if _is_sure(fit) or _is_mostly_noise(thumbnail):  # noise can match any shift by chance
            return fit
        # A slew is too large for Lucas-Kanade, so phase correlation gives the initial guess.
        shift = _coarse_shift(self._keyframe, thumbnail)
        retry = _follow(self._corners, self._keyframe, thumbnail, shift)
        return max(filter(None, (fit, retry)), key=lambda found: found.quality, default=None)


def _is_sure(fit: _Fit | None) -> bool:
    return fit is not None and fit.quality >= SURE_QUALITY


def _follow(corners: Corners, keyframe: Array, thumbnail: Array, guess: Array) -> _Fit | None:
    if len(corners.points) < MIN_INLIERS:
        return None
    expected = transform(guess, corners.points).astype(np.float32)
    in_view = (np.abs(expected - centre_of(thumbnail.shape)) < centre_of(thumbnail.shape)).all(1)
    if in_view.sum() < MIN_INLIERS:
        return None
    source, weights = corners.points[in_view], corners.weights[in_view]
    target, status, _ = cv2.calcOpticalFlowPyrLK(
        keyframe,
        thumbnail,
        source,
        expected[in_view],
        winSize=(16, 16),
        maxLevel=2,
        criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 0.01),
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
    )
    followed = status.ravel() == 1
    homography = _fit(source[followed], target[followed], weights[followed], thumbnail.shape)
    if homography is None:
        return None
    errors = np.where(followed, np.linalg.norm(transform(homography, source) - target, axis=1), 9)
    weights = weights * np.where(np.abs(target - source).max(1) < STILL_PIXELS, STILL_WEIGHT, 1)
    quality = float(np.average(errors < 2 * INLIER_PIXELS, weights=weights))
    return _Fit(homography, quality, float(np.average(errors.clip(0, 1), weights=weights)))


def _fit(source: Array, target: Array, weights: Array, shape: tuple[int, ...]) -> Array | None:
    """The motion of the layer with the most weight."""
    if len(source) < MIN_INLIERS:
        return None
    inliers = _largest_layer(source, target, weights)
    if inliers.sum() < MIN_INLIERS:
        return None
    spread = source[inliers] - source[inliers].mean(0)
    variances = np.linalg.eigvalsh(spread.T @ spread / (len(spread) - 1))
    narrow, wide = np.sqrt(np.abs(variances)) / min(shape)
    # Corners in one cluster may all lie on a target. Corners along a line cannot determine a
    # homography.
    if wide < 0.1:
        return None
    simple = _similarity(source[inliers], target[inliers])
    if not 0.6 < np.linalg.det(simple) < 1.6:
        return None
    errors = np.linalg.norm(transform(simple, source) - target, axis=1)
    if narrow > 0.14 and inliers.sum() >= 16 and np.median(errors[inliers]) > STILL_PIXELS / 2:
        near = errors < 4 * INLIER_PIXELS
        homography, close = cv2.findHomography(
            source[near], target[near], cv2.USAC_FAST, INLIER_PIXELS, maxIters=50
        )
        if homography is not None and close.sum() >= 0.8 * inliers.sum():
            return homography
    return simple


def _similarity(source: Array, target: Array) -> Array:
    """Fits a similarity transform by iteratively reweighted least squares."""
    before, after, weights = source @ (1, 1j), target @ (1, 1j), np.ones(len(source))
    for _ in range(4):
        weights /= weights.sum()
        start, end = weights @ before, weights @ after
        arms = weights * (before - start).conj()
        turn = arms @ (after - end) / (arms @ (before - start) + 1e-9)
        shift = end - turn * start
        errors = np.abs(turn * before + shift - after)
        weights = (1 - (errors / (3 * np.sort(errors)[len(errors) // 2] + 0.01)) ** 2).clip(0) ** 2
    return np.array(
        [[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag], [0, 0, 1]]
    )


def _largest_layer(source: Array, target: Array, weights: Array) -> Array:
    """Weighted RANSAC for a similarity, which OpenCV lacks. Points are complex numbers here."""
    before, after = source @ (1, 1j), target @ (1, 1j)
    first, second = np.searchsorted(np.cumsum(weights), _PAIRS * 0.999 * weights.sum())
    span = before[first] - before[second]
    turn = np.divide(after[first] - after[second], span, out=np.ones_like(span), where=span != 0)
    errors = np.abs(after[first, None] + turn[:, None] * (before - before[first, None]) - after)
    support = (1 / (1 + (errors / INLIER_PIXELS) ** 2)) @ weights
    moved = np.minimum(np.abs(after - before)[first], np.abs(after - before)[second])
    support *= np.interp(moved, (INLIER_PIXELS, 2 * INLIER_PIXELS), (STILL_WEIGHT, 1))
    return errors[support.argmax()] < 1.5 * INLIER_PIXELS


def _coarse_shift(keyframe: Array, thumbnail: Array) -> Array:
    before, after = (cv2.pyrDown(x).astype(np.float32) - 128 for x in (keyframe, thumbnail))
    # Suppress what has not changed, such as text, which would put the peak at zero shift.
    change: Array = cv2.blur(cv2.absdiff(before, after), (5, 5))
    change /= cv2.blur(np.abs(before) + np.abs(after), (5, 5)) + 1
    (x, y), _ = cv2.phaseCorrelate(before * change, after * change)
    return translation(2 * x, 2 * y)


def _travel(homography: Array, shape: tuple[int, ...]) -> float:
    """The largest displacement of two off-centre points, so that a zoom counts too."""
    points = centre_of(shape) * np.array([[0.5], [1.5]])
    return float(np.abs(transform(homography, points) - points).max())


def _is_mostly_noise(thumbnail: Array) -> bool:
    """At a quarter of the size, real texture keeps about two thirds of its contrast.

    Noise does not.
    """
    small = cv2.pyrDown(cv2.pyrDown(thumbnail))
    coarse, fine = (np.abs(picture - np.float32(128)).mean() for picture in (small, thumbnail))
    return bool(coarse < 0.55 * fine)
