"""Finds the objects of one class in a single frame, by their appearance."""

from torch import Tensor, nn
from torch.nn import functional

from irst_ros.detection.network.layers import conv_norm, conv_norm_relu, prediction_head, residual


class ClassNetwork(nn.Module):
    """Takes `class_planes`, and predicts a logit and a box for each cell of 4×4 pixels.

    The coarse level sees about 150 px of context, to tell a person on a path from a vent on a roof.
    """

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(
            conv_norm_relu(2, 16, 4, 2), conv_norm_relu(16, 32, 3, 2), residual(32)
        )
        self.middle = nn.Sequential(conv_norm_relu(32, 64, 3, 2), residual(64), residual(64))
        self.coarse = nn.Sequential(
            conv_norm_relu(64, 96, 3, 2), residual(96), residual(96), conv_norm(96, 64, 1)
        )
        self.up = conv_norm_relu(64, 32)
        self.decoder = nn.Sequential(conv_norm_relu(32, 32), prediction_head(32))

    def forward(self, planes: Tensor) -> Tensor:
        fine = self.fine(planes)
        middle = self.middle(fine)
        middle = middle + functional.interpolate(self.coarse(middle), scale_factor=2.0)
        return self.decoder(fine + functional.interpolate(self.up(middle), scale_factor=2.0))
