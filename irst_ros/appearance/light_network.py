"""The light backbone's network: one small encoder for each of the two streams."""

import torch
from torch import Tensor, nn

from irst_ros.models.modules import to_graph

CHANNELS = 32


class LightNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoders = nn.ModuleList(_encoder() for _ in range(2))

    def forward(self, streams: Tensor) -> Tensor:
        """Crops (N, 2, S, S) to features (N, 2, S - 6, S - 6, 32)."""
        features = [encode(streams[:, k : k + 1]) for k, encode in enumerate(self.encoders)]
        return torch.stack([stream.permute(0, 2, 3, 1) for stream in features], 1)


def trace_light() -> bytes:
    example = torch.zeros(3, 2, 11, 11), {0: "crops", 2: "side", 3: "side"}
    return to_graph(LightNetwork(), {"streams": example}, ["features"])


def _encoder() -> nn.Sequential:
    # No batch norm: templates and search regions would each get statistics of their own.
    layers: list[nn.Module] = []
    for inputs, outputs, kernel in ((1, 16, 5), (16, 16, 3), (16, CHANNELS, 1)):
        convolution = nn.Conv2d(inputs, outputs, kernel)
        nn.init.kaiming_normal_(convolution.weight)
        layers += [convolution, nn.ReLU()]
    return nn.Sequential(*layers)
