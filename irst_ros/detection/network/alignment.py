"""Feature alignment: warps by a homography, and by a homography flow."""

import torch
from torch import Tensor
from torch.nn import functional

from irst_ros.imaging.conditioning import COARSE

FLOW_BASES = 8


def is_seen(aligned: Tensor) -> Tensor:
    """Where an aligned map has data. Pixels outside the earlier frame are NaN."""
    # Not "greater than", which OpenVINO makes true for NaN.
    return aligned < 1e4


def homography_flow(weights: Tensor, height: int, width: int) -> Tensor:
    """Turn weights (batch, 8) into a flow (batch, 2, H, W) in pixels.

    The bases are orthogonal and each has a peak of about one pixel. They are the result of QR on
    the eight fields of a small homography, in closed form so that they export at any size.
    """
    x, y = _unit_grid(height, width, weights)
    w = weights[:, :, None, None].unbind(1)
    u = w[0] + w[2] * x + w[4] * y + w[6] * (x * x - 1 / 3) + w[7] * x * y
    v = w[1] + w[3] * x + w[5] * y + w[6] * x * y + w[7] * (y * y - 1 / 3)
    return torch.stack([u, v], 1)


def warp_by_flow(features: Tensor, flow: Tensor) -> Tensor:
    """Sample `features` (batch, C, H, W) at each pixel plus its flow; zero outside."""
    height, width = features.shape[2:]
    x, y = _unit_grid(height, width, flow)
    grid = torch.stack([x + 2 * flow[:, 0] / width, y + 2 * flow[:, 1] / height], 3)
    return functional.grid_sample(features.float(), grid, align_corners=False).to(features.dtype)


def warp_by_homography(features: Tensor, to_source: Tensor, flow: Tensor) -> Tensor:
    """Sample `features` (batch, C, H, W) at `to_source` (batch, 3, 3) × (pixel + coarse flow)."""
    height, width = features.shape[2:]
    flow = functional.pad(flow, (0, 2, 0, 2), "replicate")
    flow = functional.interpolate(flow, scale_factor=COARSE, mode="bilinear")[..., :height, :width]
    x = torch.arange(width, device=features.device) + flow[:, :1]
    y = torch.arange(height, device=features.device)[:, None] + flow[:, 1:]
    h = to_source[..., None, None]
    u, v, depth = (h[:, :, 0] * x + h[:, :, 1] * y + h[:, :, 2]).unbind(1)
    return sample_at(features, u / depth, v / depth)


def sample_at(features: Tensor, x: Tensor, y: Tensor) -> Tensor:
    """Sample `features` (batch, C, H, W) at pixels (batch, rows, columns); NaN outside."""
    height, width = features.shape[2:]
    grid = torch.stack([(2 * x + 1) / width - 1, (2 * y + 1) / height - 1], 3)
    # Half precision cannot address a large image to a fraction of a pixel.
    sampled = functional.grid_sample(features.float(), grid, align_corners=False)
    inside = (x >= 0) & (x < width - 1) & (y >= 0) & (y < height - 1)
    return torch.where(inside[:, None], sampled, torch.nan).to(features.dtype)


def _unit_grid(height: int, width: int, like: Tensor) -> tuple[Tensor, Tensor]:
    x = (2 * torch.arange(width, device=like.device) + 1) / width - 1
    y = (2 * torch.arange(height, device=like.device) + 1) / height - 1
    return x[None], y[:, None]
