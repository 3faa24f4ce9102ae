"""The second stage: a deeper network that judges each candidate from two crops around it."""

import torch
from torch import Tensor, nn

from irst_ros.detection.crops import SIDE
from irst_ros.detection.network.alignment import is_seen
from irst_ros.detection.network.layers import Residual, conv_norm, conv_norm_relu

HIDDEN = 128


class Verifier(nn.Module):
    """One tower sees the candidate, and the other its surroundings: sky, or a mast, or text."""

    def __init__(self, planes: int, classes: int) -> None:
        super().__init__()
        self.close = nn.Sequential(
            conv_norm_relu(planes + 2, 32, 4, 2),
            conv_norm_relu(32, 32),
            conv_norm_relu(32, 48, 3, 2),
            Residual(conv_norm(48, 48)),
            nn.ReLU(inplace=True),
            conv_norm_relu(48, 64, 3, 2),
        )
        self.around = nn.Sequential(
            conv_norm_relu(planes + 2, 16, 4, 2),
            conv_norm_relu(16, 32, 3, 2),
            conv_norm_relu(32, 32),
            conv_norm_relu(32, 48, 3, 2),
        )
        self.pictures = nn.Linear((64 + 48) * (SIDE // 8) ** 2, HIDDEN)
        self.facts = nn.Linear(2 * (planes + 2) + 2, HIDDEN)
        self.head = nn.Sequential(
            nn.LayerNorm(HIDDEN),
            nn.ReLU(),
            nn.Linear(HIDDEN, HIDDEN),
            nn.ReLU(),
            nn.Linear(HIDDEN, 5 + classes),
        )

    def forward(self, crops: Tensor, facts: Tensor) -> Tensor:
        """Each crop's logit, its box against the candidate's, and each class's logit.

        `crops` (N, planes + 1, 2 × SIDE, SIDE) holds the references, the newest frame and its
        intensity, close above and around below. `facts` (N, 2) are the sign and the log scale.
        """
        sign = facts[:, :1, None, None]
        close, close_facts = _normalised(crops[:, :, :SIDE], sign)
        around, around_facts = _normalised(crops[:, :, SIDE:], sign)
        seen = torch.cat([self.close(close), self.around(around)], 1).flatten(1)
        known = torch.cat([facts, close_facts, around_facts], 1)
        return self.head(self.pictures(seen) + self.facts(known))


def _normalised(crops: Tensor, sign: Tensor) -> tuple[Tensor, Tensor]:
    """Differences and pictures at one contrast, hot side up; and what that took away."""
    seen = is_seen(crops)
    crops, share = torch.where(seen, crops, 0.0), seen.to(crops.dtype)
    current, intensity = crops[:, -2:-1], crops[:, -1:]
    contrast = (current.square().mean((2, 3), keepdim=True) + 0.01).rsqrt()
    spread = 1 / (intensity.abs().mean((2, 3), keepdim=True) + 0.2)
    pictures = [
        (current - crops[:, :-2]) * share[:, :-2] * (sign * contrast),
        current * (sign * contrast),
        4 * (intensity * (sign * spread / 4)).tanh(),
        share[:, -2:-1],
    ]
    gains = torch.cat([contrast, spread], 1).log().flatten(1)
    return torch.cat(pictures, 1), torch.cat([share[:, :-1].mean((2, 3)), gains], 1)
