"""Camera motion from the pictures alone."""

from dataclasses import dataclass

import cv2
import numpy as np

from irst_ros.arrays import Array
from irst_ros.imaging.geometry import centre_of, transform, translation

CORNERS = 64
FEWEST_INLIERS = 8
INLIER_PIXELS = 0.7
KEYFRAME_AGE = 40
POOR_FRAMES = 3
SURE_QUALITY = 0.35


@dataclass(frozen=True)
class Motion:
    to_previous: Array
    """The homography from this frame's pixels to the previous frame's."""
    quality: float
    """The share of corners that agree with it."""
    is_known: bool = True
    lost: bool = False
    """The picture has texture yet did not match, so older frames cannot be aligned."""


class MotionEstimator:
    """Registers each frame to a keyframe, so that a slow camera gathers no drift."""

    def __init__(self) -> None:
        self._keyframe: Array | None = None
        self._corners: Array = np.empty((0, 2), np.float32)
        self._key_to_previous = np.eye(3)
        self._age = self._poor_frames = 0

    def update(self, thumbnail: Array, factor: int) -> Motion:
        """Take the next frame's thumbnail, which is `factor` times smaller than the frame."""
        fit = self._register(thumbnail)
        # On noise alone, a few corners agree by chance on some motion.
        is_bare = (fit is None or fit[1] < SURE_QUALITY) and _is_mostly_noise(thumbnail)
        if fit is None or is_bare:
            lost = len(self._corners) >= CORNERS // 2 and not is_bare
            self._set_keyframe(thumbnail)
            return Motion(np.eye(3), 0.0, is_known=False, lost=lost)
        key_to_current, quality = fit
        step = self._key_to_previous @ np.linalg.inv(key_to_current)
        self._key_to_previous = key_to_current
        self._age += 1
        centre = centre_of(thumbnail.shape)[None]
        travelled = np.abs(transform(key_to_current, centre) - centre).max()
        is_due = travelled > 0.1 * min(thumbnail.shape) or self._age >= KEYFRAME_AGE
        # A smeared frame matches badly. As a keyframe it would pass its error on to later ones.
        self._poor_frames = self._poor_frames + 1 if quality < 0.5 else 0
        if self._poor_frames >= POOR_FRAMES or (is_due and not self._poor_frames):
            self._set_keyframe(thumbnail)
        enlarge = translation((factor - 1) / 2, (factor - 1) / 2) @ np.diag([factor, factor, 1.0])
        return Motion(enlarge @ (step / step[2, 2]) @ np.linalg.inv(enlarge), quality)

    def _set_keyframe(self, thumbnail: Array) -> None:
        # Half size is four times cheaper, and a corner's exact place does not matter.
        half = cv2.pyrDown(thumbnail)
        corners = cv2.goodFeaturesToTrack(half, CORNERS, 0.02, max(half.shape) / 18)
        self._corners = np.empty((0, 2), np.float32) if corners is None else 2 * corners[:, 0]
        self._keyframe, self._key_to_previous = thumbnail, np.eye(3)
        self._age = self._poor_frames = 0

    def _register(self, thumbnail: Array) -> tuple[Array, float] | None:
        if self._keyframe is None or len(self._corners) < FEWEST_INLIERS:
            return None
        fit = self._follow_corners(self._keyframe, thumbnail, self._key_to_previous)
        if fit is not None and fit[1] >= SURE_QUALITY:
            return fit
        # A jerk is beyond the reach of Lucas-Kanade; phase correlation finds where to start.
        before, after = (cv2.pyrDown(x).astype(np.float32) for x in (self._keyframe, thumbnail))
        (x, y), _ = cv2.phaseCorrelate(before - 128, after - 128)
        retry = self._follow_corners(self._keyframe, thumbnail, translation(2 * x, 2 * y))
        return max(filter(None, (fit, retry)), key=lambda found: found[1], default=None)

    def _follow_corners(
        self, keyframe: Array, thumbnail: Array, guess: Array
    ) -> tuple[Array, float] | None:
        found, status, _ = cv2.calcOpticalFlowPyrLK(
            keyframe,
            thumbnail,
            self._corners,
            transform(guess, self._corners).astype(np.float32),
            winSize=(16, 16),
            maxLevel=2,
            criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 0.01),
            flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
        )
        followed = status.ravel() == 1
        homography, inliers = _fit(self._corners[followed], found[followed], thumbnail.shape)
        return None if homography is None else (homography, inliers / len(self._corners))


def _is_mostly_noise(thumbnail: Array) -> bool:
    """At a quarter of the size, scenery keeps two thirds of its contrast or more."""
    small = cv2.pyrDown(cv2.pyrDown(thumbnail))
    coarse, fine = (np.abs(picture - np.float32(128)).mean() for picture in (small, thumbnail))
    return bool(coarse < 0.55 * fine)


def _fit(source: Array, target: Array, shape: tuple[int, ...]) -> tuple[Array | None, int]:
    if len(source) < FEWEST_INLIERS:
        return None, 0
    similarity, agree = cv2.estimateAffinePartial2D(
        source, target, ransacReprojThreshold=2 * INLIER_PIXELS, maxIters=100
    )
    if similarity is None or agree.sum() < FEWEST_INLIERS:
        return None, 0
    inliers = agree.ravel() == 1
    narrow, wide = np.sqrt(np.abs(np.linalg.eigvalsh(np.cov(source[inliers].T)))) / min(shape)
    # Corners in one clump may all lie on a target; corners along a horizon fix no perspective.
    if wide < 0.08 or not 0.6 < np.linalg.det(similarity[:, :2]) < 1.6:
        return None, 0
    if narrow > 0.14 and inliers.sum() >= 2 * FEWEST_INLIERS:
        homography, close = cv2.findHomography(
            source, target, cv2.RANSAC, INLIER_PIXELS, maxIters=100
        )
        if homography is not None and close.sum() >= 0.6 * inliers.sum():
            return homography, int(close.sum())
    return np.vstack([similarity, (0, 0, 1)]), int(inliers.sum())
