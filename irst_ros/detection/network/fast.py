"""The default network: the paper's stages in forms that run in real time on a CPU."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from irst_ros.detection.architecture import Architecture
from irst_ros.detection.network.alignment import (
    FLOW_BASES,
    homography_flow,
    is_seen,
    warp_by_flow,
)
from irst_ros.detection.network.layers import (
    CrissCrossAttention,
    Residual,
    TemporalAdaptiveModule,
    conv_norm,
    conv_norm_relu,
    prediction_head,
)
from irst_ros.detection.network.verifier import Verifier

WIDTH = 32
ATTENTION_GRID = (12, 12)
ESTIMATOR_CELLS = 4


class Backbone(nn.Module):
    """Encodes a frame as full-resolution detail, which is cached, and coarse context."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Sequential(nn.Conv2d(1, 8, 4, 2, 1), nn.ReLU(inplace=True))
        self.correction = nn.Conv2d(8, 4, 1, bias=False)
        nn.init.zeros_(self.correction.weight)
        self.coarse = nn.Sequential(
            nn.AvgPool2d(4), conv_norm_relu(8, WIDTH, 3, 2), conv_norm_relu(WIDTH, WIDTH)
        )
        self.attention = CrissCrossAttention(WIDTH)

    def detail(self, image: Tensor, stem: Tensor) -> Tensor:
        # Full resolution, so that warping keeps the sub-pixel position of a 1 px target.
        return image + functional.pixel_shuffle(self.correction(stem), 2)

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor]:
        stem = self.stem(image)
        coarse = self.coarse(stem)
        attended = self.attention(_resize(coarse, ATTENTION_GRID))
        return self.detail(image, stem), coarse + _resize(attended, coarse.shape[2:])


class FlowEstimator(nn.Module):
    """Predicts eight flow weights that correct the geometric alignment."""

    def __init__(self) -> None:
        super().__init__()
        self.weights = nn.Sequential(
            nn.Linear(4 * ESTIMATOR_CELLS**2, 64), nn.ReLU(), nn.Linear(64, FLOW_BASES)
        )

    def forward(self, aligned: Tensor, current: Tensor) -> Tensor:
        """Refine `aligned` (batch, T, H, W) towards `current` (batch, 1, H, W)."""
        planes, height, width = aligned.shape[1:]
        seen = is_seen(aligned)
        filled = torch.where(seen, aligned, current)
        slope_x = current[..., 1:-1, 2:] - current[..., 1:-1, :-2]
        slope_y = current[..., 2:, 1:-1] - current[..., :-2, 1:-1]
        residual = (current - filled)[..., 1:-1, 1:-1]
        evidence = []
        for slope in (slope_x, slope_y):
            energy = _cell_means(slope * slope) + 0.1
            shift = 2 * _cell_means(slope * residual) / energy
            evidence += [shift, (shift / energy.sqrt()).tanh()]
        weights = self.weights(torch.cat(evidence, 2)).reshape(-1, FLOW_BASES)
        flow = homography_flow(weights, height, width)
        refined = warp_by_flow(filled.reshape(-1, 1, height, width), flow)
        return torch.where(seen, refined.reshape(-1, planes, height, width), aligned)


class FastNetwork(nn.Module):
    """Takes a frame and the cached features of earlier ones. Returns a prediction and features.

    The first plane of `history` is not aligned, so it reveals what is fixed to the sensor, such as
    defects and overlays. The other planes are aligned. In a two-stage detector this network is the
    proposer: it is narrower, and its features are simply the conditioned frame.
    """

    def __init__(self, architecture: Architecture, refine_alignment: bool = False) -> None:
        super().__init__()
        self.refine_alignment, self.differences = refine_alignment, architecture.differences
        references, self.is_narrow = architecture.references, architecture.has_verifier
        width = WIDTH // 2 if self.is_narrow else WIDTH
        self.estimator = FlowEstimator()
        # Time is folded into channels: `fusion` is a 3D convolution that spans every step.
        if self.is_narrow:
            self.fusion = nn.Sequential(
                conv_norm_relu(1 + references, WIDTH, 4, 4), conv_norm(WIDTH, width, 1)
            )
            self.context = nn.Sequential(
                conv_norm_relu(WIDTH, WIDTH, 3, 2),
                conv_norm_relu(WIDTH, WIDTH),
                conv_norm(WIDTH, WIDTH),
            )
            self.verifier = Verifier(architecture.planes)
        else:
            self.backbone = Backbone()
            self.temporal = TemporalAdaptiveModule(1, references)
            self.fusion = nn.Sequential(
                conv_norm_relu(1 + references, WIDTH, 4, 2), conv_norm(WIDTH, WIDTH, 3, 2)
            )
        self.coverage = nn.Conv2d(references, width, 1, bias=False)
        self.fine = nn.Sequential(
            nn.ReLU(),
            Residual(conv_norm_relu(width, width).append(conv_norm(width, width, 1))),
            nn.ReLU(inplace=True),
        )
        self.down = conv_norm_relu(width, WIDTH, 3, 2)
        self.wide = nn.Sequential(
            conv_norm_relu(WIDTH, WIDTH), conv_norm_relu(WIDTH, width, 1 if self.is_narrow else 3)
        )
        self.decoder = nn.Sequential(
            conv_norm_relu(width, width), prediction_head(width, has_sign=self.is_narrow)
        )

    def encode(self, images: Tensor) -> Tensor:
        """Only the features that are cached."""
        if self.is_narrow:
            return images
        return self.backbone.detail(images, self.backbone.stem(images))

    def forward(self, image: Tensor, history: Tensor) -> tuple[Tensor, Tensor]:
        detail, context = (image, None) if self.is_narrow else self.backbone(image)
        if self.refine_alignment:
            history = torch.cat([history[:, :1], self.estimator(history[:, 1:], detail)], 1)
        seen = is_seen(history)
        older = torch.where(seen, detail - history if self.differences else history, 0.0)
        if not self.is_narrow:
            summary = older[:, None, :, 1::4, 1::4].abs().mean((3, 4))
            older = self.temporal(older[:, None], summary)[:, 0]
        sample = functional.interpolate(history, scale_factor=0.25)  # faster than slicing
        coverage = self.coverage(is_seen(sample).to(detail.dtype))
        fine = self.fine(self.fusion(torch.cat([detail, older], 1)) + coverage)
        wide = self.down(fine)
        if context is None:
            context = functional.interpolate(self.context(wide), wide.shape[2:])
        else:
            context = _resize(context, wide.shape[2:])
        wide = self.wide(wide + context)
        return self.decoder(fine + functional.interpolate(wide, scale_factor=2.0)), detail


def _resize(features: Tensor, size: tuple[int, ...]) -> Tensor:
    return functional.interpolate(features, size, mode="bilinear")


def _cell_means(values: Tensor) -> Tensor:
    """Means over a fixed grid of cells, from a fixed number of samples at any frame size."""
    samples = functional.interpolate(values, (24 * ESTIMATOR_CELLS,) * 2)
    return functional.avg_pool2d(samples, 24).flatten(2)
