"""The detector network as published in the paper."""

import torch
from torch import Tensor, nn

from irst_ros.detection.network.alignment import FLOW_BASES, homography_flow, is_seen, warp_by_flow
from irst_ros.detection.network.layers import (
    CrissCrossAttention,
    Residual,
    TemporalAdaptiveModule,
    conv_norm,
    conv_norm_relu,
    prediction_head,
)

FEATURES = 40
FUSED = 2 * FEATURES

# Table 1: kernel, expansion, outputs, squeeze-and-excite, activation, stride.
BOTTLENECKS = (
    (3, 16, 16, True, nn.ReLU, 2),
    (3, 72, 24, False, nn.ReLU, 1),
    (3, 88, 24, False, nn.ReLU, 1),
    (5, 96, 40, True, nn.Hardswish, 2),
    (5, 240, 40, True, nn.Hardswish, 1),
    (5, 240, 40, True, nn.Hardswish, 1),
)


class SqueezeExcite(nn.Sequential):
    def __init__(self, channels: int) -> None:
        super().__init__(
            nn.AdaptiveAvgPool2d(1),
            nn.Conv2d(channels, channels // 4, 1),
            nn.ReLU(inplace=True),
            nn.Conv2d(channels // 4, channels, 1),
            nn.Hardsigmoid(),
        )

    def forward(self, features: Tensor) -> Tensor:
        return features * super().forward(features)


class PooledTemporalModule(TemporalAdaptiveModule):
    def forward(self, features: Tensor, summary: Tensor | None = None) -> Tensor:
        return super().forward(features, features.mean((3, 4)))


def _backbone() -> nn.Sequential:
    layers: list[nn.Module] = [conv_norm(3, 16), nn.Hardswish(inplace=True)]
    inputs = 16
    for kernel, wide, outputs, excite, activation, stride in BOTTLENECKS:
        body = nn.Sequential(
            conv_norm(inputs, wide, 1),
            activation(inplace=True),
            nn.Conv2d(wide, wide, kernel, stride, kernel // 2, groups=wide, bias=False),
            nn.BatchNorm2d(wide),
            activation(inplace=True),
            SqueezeExcite(wide) if excite else nn.Identity(),
            conv_norm(wide, outputs, 1),
        )
        layers.append(Residual(body) if stride == 1 and inputs == outputs else body)
        inputs = outputs
    return nn.Sequential(*layers, Residual(CrissCrossAttention(FEATURES)))


def _estimator() -> nn.Sequential:
    """A narrow copy of ResNet-18's last three stages, then two linear layers."""
    layers: list[nn.Module] = []
    inputs = 2 * FEATURES
    for outputs in (32, 40, 48):
        for stride in (2, 1):
            body = conv_norm_relu(inputs, outputs, 3, stride).append(conv_norm(outputs, outputs))
            shortcut = conv_norm(inputs, outputs, 1, stride) if stride > 1 else None
            layers += [Residual(body, shortcut), nn.ReLU(inplace=True)]
            inputs = outputs
    weights = nn.Linear(inputs, FLOW_BASES)
    nn.init.zeros_(weights.weight)
    nn.init.zeros_(weights.bias)
    pool = [nn.AdaptiveAvgPool2d(1), nn.Flatten()]
    return nn.Sequential(*layers, *pool, nn.Linear(inputs, inputs), nn.ReLU(), weights)


def _conv3d_norm(kernel: int, time_stride: int) -> nn.Sequential:
    convolution = nn.Conv3d(FUSED, FUSED, kernel, (time_stride, 1, 1), kernel // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm3d(FUSED))


def _fusion(steps: int) -> nn.Sequential:
    """Figure 5: three units of four residual blocks; the last two units halve time."""
    layers: list[nn.Module] = []
    for stride in (1, 1, 1, 1, 2, 1, 1, 1, 2, 1, 1, 1):
        steps = -(-steps // stride)
        body = nn.Sequential(
            _conv3d_norm(3, stride),
            nn.ReLU(inplace=True),
            PooledTemporalModule(FUSED, steps),
            _conv3d_norm(3, 1),
        )
        shortcut = _conv3d_norm(1, stride) if stride > 1 else None
        layers += [Residual(body, shortcut), nn.ReLU(inplace=True)]
    return nn.Sequential(*layers)


def _decoder() -> nn.Sequential:
    """Figure 6."""
    layers: list[nn.Module] = []
    for inputs, outputs in ((FUSED, 64), (64, 32)):
        upsample = nn.ConvTranspose2d(inputs, outputs, 4, 2, 1, bias=False)
        layers += [upsample, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)]
    return nn.Sequential(*layers, conv_norm_relu(32, 32), prediction_head(32))


class PaperNetwork(nn.Module):
    """Section 3.2. It aligns frames by itself, with no geometric estimate."""

    def __init__(self, frames: int = 4) -> None:
        super().__init__()
        self.older_frames = frames - 1
        self.backbone = _backbone()
        self.estimator = _estimator()
        self.fusion = _fusion(frames)
        self.decoder = _decoder()

    def encode(self, images: Tensor) -> Tensor:
        """Images (batch, 1, H, W) to features (batch, 40, H/4, W/4)."""
        return self.backbone(images.expand(-1, 3, -1, -1))

    def align(self, older: Tensor, current: Tensor) -> tuple[Tensor, Tensor]:
        """Warps `older` (batch, T-1, C, H, W) onto `current`. Also returns where it is valid."""
        flat = older.flatten(0, 1)
        pairs = torch.cat([flat, current[:, None].expand_as(older).flatten(0, 1)], 1)
        flow = homography_flow(self.estimator(pairs), *flat.shape[2:])
        inside = warp_by_flow(torch.ones_like(flat), flow.detach()) > 0.99
        return warp_by_flow(flat, flow).reshape(older.shape), inside.reshape(older.shape)

    def predict(self, aligned: Tensor, current: Tensor) -> Tensor:
        """Fuse `aligned` (batch, T-1, C, H, W) with `current` (batch, C, H, W)."""
        steps = torch.cat([aligned, current[:, None]], 1)
        with_differences = torch.cat([steps, steps - current[:, None]], 2)
        return self.decoder(self.fusion(with_differences.transpose(1, 2)).mean(2))

    def forward(self, image: Tensor, history: Tensor) -> tuple[Tensor, Tensor]:
        """With the older frames' features cached, stacked along the channels of `history`."""
        current = self.encode(image)
        older = history.reshape(-1, self.older_frames, FEATURES, *current.shape[2:])
        older = torch.where(is_seen(older), older, current[:, None])
        return self.predict(self.align(older, current)[0], current), current
