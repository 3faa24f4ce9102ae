"""The heatmap and the attention responses in colour, on a fixed scale from 0 to 1."""

import cv2
import numpy as np

from irst_ros.appearance.correlation import REACH
from irst_ros.arrays import Array
from irst_ros.detection.heatmap import sigmoid
from irst_ros.results import Result


def heatmap_view(result: Result) -> Array:
    levels = np.zeros(result.shape, np.uint8)
    if result.heatmap is not None:
        left, top = result.origin.astype(int)
        scores = cv2.convertScaleAbs(result.heatmap.scores(), alpha=255)
        levels[top : top + scores.shape[0], left : left + scores.shape[1]] = scores
    return cv2.applyColorMap(levels, cv2.COLORMAP_INFERNO)


def attention_view(result: Result) -> Array:
    levels = np.zeros(result.shape, np.uint8)
    for response in result.responses:
        x, y = response.centre + result.origin - REACH * response.cell
        to_frame = np.array([[response.cell, 0, x], [0, response.cell, y]])
        # A floor above black shows where each region lies.
        scores = cv2.convertScaleAbs(sigmoid(response.logits), alpha=225, beta=30)
        flags, border = cv2.INTER_NEAREST, cv2.BORDER_TRANSPARENT
        cv2.warpAffine(scores, to_frame, result.shape[::-1], levels, flags, border)
    return cv2.applyColorMap(levels, cv2.COLORMAP_INFERNO)
