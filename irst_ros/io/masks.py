"""Ground truth as mask images: each patch that is not black is one target."""

from pathlib import Path

import cv2
import numpy as np

from irst_ros.io.labels import Label, Labels
from irst_ros.io.sequences import ImageFolder


def read_masks(folder: Path) -> Labels:
    labels = Labels()
    masks = ImageFolder(folder)
    for frame, file in zip(masks, masks.files, strict=True):
        mask = np.atleast_3d(frame.image).max(2)
        # JPEG leaves faint ripples around each patch.
        floor = 127 if file.suffix.lower() in (".jpg", ".jpeg") else 0
        _, _, boxes, _ = cv2.connectedComponentsWithStats((mask > floor).astype(np.uint8))
        for left, top, width, height, _ in boxes[1:].tolist():
            label = Label(left + (width - 1) / 2, top + (height - 1) / 2, width, height)
            labels.setdefault(frame.number, []).append(label)
    return labels
