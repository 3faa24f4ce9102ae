"""Gaussian labels (the detector paper, Eq. 9), with each cell's offset and size."""

import numpy as np

from irst_ros.arrays import Array


def label_maps(targets: Array, side: int, stride: int) -> Array:
    """Maps (5, cells, cells) like the network's prediction, from rows of x, y, width, height.

    The first is 1 at the cells of a target's centre and falls off as a Gaussian around them.
    """
    cells = np.arange(side // stride) * stride + (stride - 1) / 2
    maps = np.zeros((5, len(cells), len(cells)), np.float32)
    for x, y, width, height in targets:
        dx, dy = np.meshgrid(x - cells, y - cells)
        sigma_x, sigma_y = 2 + width / 8, 2 + height / 8
        heat = 0.98 * np.exp(-0.5 * ((dx / sigma_x) ** 2 + (dy / sigma_y) ** 2))
        if min(x, y) >= -0.5 and max(x, y) <= side - 0.5:
            # A centre near a cell's edge belongs to both cells, and so does a large target's.
            core = 0.55 * stride
            heat[(np.abs(dx) <= core + width / 12) & (np.abs(dy) <= core + height / 12)] = 1
        nearest = heat > maps[0]
        sizes = np.full((2, *heat.shape), np.log([width, height])[:, None, None])
        maps[:, nearest] = np.stack([heat, dx / stride, dy / stride, *sizes])[:, nearest]
    return maps
