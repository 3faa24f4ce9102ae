"""Stand-in for tf_transformations."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.transform import Rotation


def quaternion_matrix(quaternion: Sequence[float]) -> np.ndarray:
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.from_quat(quaternion).as_matrix()
    return matrix
