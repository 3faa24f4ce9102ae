"""The array type of the annotations."""

from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    Array = np.ndarray[Any, Any]
else:  # NumPy 1.21 cannot subscript it
    Array = np.ndarray
