"""The second stage: deeper networks that score each candidate from crops around it."""

import torch
from torch import Tensor, nn

from irst_ros.detection.crops import LOOK_CELLS, LOOK_SIDE, SIDE
from irst_ros.detection.network.alignment import is_seen
from irst_ros.detection.network.layers import conv_norm_relu, residual

HIDDEN = 128


class Verifier(nn.Module):
    """Predicts separately whether a candidate moves, and whether it looks airborne.

    With a single output, a hovering drone would be rejected for not moving, and a chimney accepted
    for its shape.
    """

    def __init__(self, planes: int) -> None:
        super().__init__()
        self.motion, self.appearance = _Motion(planes), _Appearance()
        self.head = _head(5)
        self.joined = nn.Linear(HIDDEN, HIDDEN, bias=False)
        self.classifier = _head(1)

    def forward(self, crops: Tensor, looks: Tensor, facts: Tensor) -> Tensor:
        """Returns each candidate's moving logit, encoded box and airborne logit.

        `crops` (N, planes, 2 × SIDE, SIDE) holds the references and the newest frame, with a
        close-up above its context. `looks` (N, 2, LOOK_SIDE, LOOK_SIDE) holds appearance crops of
        the newest frame: a close-up and its context. `facts` (N, 2) holds the sign and the log
        scale.
        """
        appearance = self.appearance(looks, facts)
        both = self.motion(crops, facts) + self.joined(appearance.relu())
        return torch.cat([self.head(both), self.classifier(appearance)], 1)


class _Motion(nn.Module):
    """One branch sees the candidate's change, and the other its context, such as parallax."""

    def __init__(self, planes: int) -> None:
        super().__init__()
        self.close = nn.Sequential(
            conv_norm_relu(planes + 1, 32, 4, 2),
            conv_norm_relu(32, 32),
            conv_norm_relu(32, 48, 3, 2),
            residual(48),
            conv_norm_relu(48, 64, 3, 2),
        )
        self.around = nn.Sequential(
            conv_norm_relu(planes + 1, 16, 4, 2),
            conv_norm_relu(16, 32, 3, 2),
            conv_norm_relu(32, 32),
            conv_norm_relu(32, 48, 3, 2),
        )
        self.pictures = nn.Linear((64 + 48) * (SIDE // 8) ** 2, HIDDEN)
        self.facts = nn.Linear(2 * (planes + 1) + 2, HIDDEN)

    def forward(self, crops: Tensor, facts: Tensor) -> Tensor:
        sign = facts[:, :1, None, None]
        close, close_facts = _differences(crops[:, :, :SIDE], sign)
        around, around_facts = _differences(crops[:, :, SIDE:], sign)
        seen = torch.cat([self.close(close), self.around(around)], 1).flatten(1)
        return self.pictures(seen) + self.facts(torch.cat([facts, close_facts, around_facts], 1))


class _Appearance(nn.Module):
    """One branch sees the candidate's shape, and the other its context, such as sky or a mast."""

    def __init__(self) -> None:
        super().__init__()
        self.close = nn.Sequential(
            conv_norm_relu(3, 32, 4, 2),
            conv_norm_relu(32, 64, 3, 2),
            residual(64),
            conv_norm_relu(64, 64, 3, 2),
            conv_norm_relu(64, 96, 3, 2),
        )
        self.around = nn.Sequential(
            conv_norm_relu(3, 16, 4, 2),
            conv_norm_relu(16, 32, 3, 2),
            residual(32),
            conv_norm_relu(32, 48, 3, 2),
            conv_norm_relu(48, 64, 3, 2),
        )
        self.pictures = nn.Linear((96 + 64) * (LOOK_SIDE // 16) ** 2, HIDDEN)
        self.facts = nn.Linear(3, HIDDEN)

    def forward(self, looks: Tensor, facts: Tensor) -> Tensor:
        seen = is_seen(looks)
        hot = torch.where(seen, looks, 0.0) * facts[:, :1, None, None]
        rim = (LOOK_SIDE - LOOK_CELLS) // 2
        peak = hot[:, :1, rim:-rim, rim:-rim].amax((2, 3), keepdim=True).clamp(min=0) + 0.3
        hot = hot / peak
        # The logarithm amplifies the faint texture that distinguishes ground from sky.
        views = (
            3 * hot.clamp(-2, 2),
            hot.sign() * (1 + 40 * hot.abs()).log() / 2,
            seen.to(hot.dtype),
        )
        close, around = (torch.cat([view[:, k : k + 1] for view in views], 1) for k in (0, 1))
        features = torch.cat([self.close(close), self.around(around)], 1).flatten(1)
        return self.pictures(features) + self.facts(torch.cat([facts, peak.log().flatten(1)], 1))


def _head(outputs: int) -> nn.Module:
    return nn.Sequential(
        nn.LayerNorm(HIDDEN),
        nn.ReLU(),
        nn.Linear(HIDDEN, HIDDEN),
        nn.ReLU(),
        nn.Linear(HIDDEN, outputs),
    )


def _differences(crops: Tensor, sign: Tensor) -> tuple[Tensor, Tensor]:
    """Frame differences and the image, normalised in contrast and polarity.

    The second result holds each plane's coverage, and the contrast that was removed.
    """
    seen = is_seen(crops)
    crops, share = torch.where(seen, crops, 0.0), seen.to(crops.dtype)
    current = crops[:, -1:]
    contrast = (current.square().mean((2, 3), keepdim=True) + 0.01).rsqrt()
    changes = torch.cat([(current - crops[:, :-1]) * share[:, :-1], current], 1)
    pictures = torch.cat([changes * (sign * contrast), share[:, -1:]], 1)
    return pictures, torch.cat([share.mean((2, 3)), contrast.log().flatten(1)], 1)
