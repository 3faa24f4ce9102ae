"""Layers that both presets share."""

import torch
from torch import Tensor, nn


def conv_norm(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    padding = (kernel - stride + 1) // 2
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, padding, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs))


def conv_norm_relu(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    return conv_norm(inputs, outputs, kernel, stride).append(nn.ReLU(inplace=True))


def residual(width: int) -> nn.Module:
    return nn.Sequential(Residual(conv_norm(width, width)), nn.ReLU(inplace=True))


def prediction_head(inputs: int, has_sign: bool = False) -> nn.Conv2d:
    """Per cell: the heatmap's logit, the centre's offset in cells, and log width and height.

    The sign is one more channel: the logit of a hot target against a cold one.
    """
    head = nn.Conv2d(inputs, 5 + has_sign, 1)
    assert head.bias is not None
    # Nearly every cell is background; starting there keeps the first steps stable.
    head.bias.data = torch.tensor([-5.0, 0.0, 0.0, 1.0, 1.0, 0.0][: 5 + has_sign])
    return head


class Residual(nn.Module):
    def __init__(self, body: nn.Module, shortcut: nn.Module | None = None) -> None:
        super().__init__()
        self.body = body
        self.shortcut = shortcut or nn.Identity()

    def forward(self, features: Tensor) -> Tensor:
        return self.body(features) + self.shortcut(features)


class CrissCrossAttention(nn.Module):
    """Each pixel attends to its own row and column, counting itself once."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.query = nn.Conv2d(channels, channels // 8, 1)
        self.key = nn.Conv2d(channels, channels // 8, 1)
        self.value = nn.Conv2d(channels, channels, 1)
        self.gain = nn.Parameter(torch.zeros(1))

    def forward(self, features: Tensor) -> Tensor:
        """Return the term to add to `features`."""
        height, width = features.shape[2:]
        query, key, value = (
            project(features).permute(0, 2, 3, 1) for project in (self.query, self.key, self.value)
        )
        along_row = query @ key.transpose(2, 3)
        along_column = query.transpose(1, 2) @ key.permute(0, 2, 3, 1)
        index = torch.arange(height, device=features.device)
        along_column = along_column.masked_fill(index[:, None] == index, -1e4)
        weights = torch.cat([along_row, along_column.transpose(1, 2)], 3).softmax(3)
        from_row = weights[..., :width] @ value
        from_column = weights[..., width:].transpose(1, 2) @ value.transpose(1, 2)
        return self.gain * (from_row + from_column.transpose(1, 2)).permute(0, 3, 1, 2)


class TemporalAdaptiveModule(nn.Module):
    """Gates each time step, then filters along time with a kernel chosen per channel."""

    shifts: Tensor

    def __init__(self, channels: int, steps: int) -> None:
        super().__init__()
        hidden = max(channels // 4, 4)
        self.gate = nn.Sequential(
            nn.Conv1d(channels, hidden, 3, padding=1, bias=False),
            nn.BatchNorm1d(hidden),
            nn.ReLU(inplace=True),
            nn.Conv1d(hidden, channels, 1, bias=False),
            nn.Sigmoid(),
        )
        self.kernel = nn.Sequential(
            nn.Linear(steps, 2 * steps, bias=False),
            nn.BatchNorm1d(2 * steps),
            nn.ReLU(inplace=True),
            nn.Linear(2 * steps, 3),
            nn.Softmax(-1),
        )
        # Start close to the identity, so that the time steps stay distinct.
        self.kernel[3].bias.data = torch.tensor([0.0, 3.0, 0.0])
        lag = torch.arange(steps) - torch.arange(steps)[:, None]
        shifts = torch.stack([lag == tap for tap in (-1, 0, 1)]).flatten(1).float()
        self.register_buffer("shifts", shifts, persistent=False)
        self.channels, self.steps = channels, steps

    def forward(self, features: Tensor, summary: Tensor) -> Tensor:
        """Mix `features` (batch, C, T, H, W), steered by their `summary` (batch, C, T)."""
        kernel = self.kernel(summary.reshape(-1, self.steps))
        # Gate and kernel make one T×T matrix, so the large tensor is read only once.
        mixing = (kernel @ self.shifts).reshape(-1, self.channels, self.steps, self.steps)
        mixing = mixing * self.gate(summary).unsqueeze(2)
        return (mixing @ features.flatten(3)).reshape(features.shape)
