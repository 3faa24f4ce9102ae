"""VGG-16 as the attention tracker's backbone, as published."""

import torch
from torch import nn
from torch.nn import functional

from irst_ros.arrays import Array
from irst_ros.errors import InputError
from irst_ros.models.modules import reduced_precision

THIRD_POOL, AFTER_CONV4_1, AFTER_CONV4_3 = 16, 19, 23


class VggBackbone:
    """conv4_3 for target attention and conv4_1 for size attention.

    conv4 has stride 8 and a target has 2 px, so the third pooling layer is dropped and the crop
    is enlarged four times: one feature per cell.
    """

    margin = 3
    # These features were not trained for matching, so a target's own response is lower.
    match_offset = 3.0
    target_channels = slice(0, 512), 250
    size_channels = slice(512, 1024), 80

    def __init__(self, gpu: int) -> None:
        try:
            import timm

            layers = timm.create_model("vgg16.tv_in1k", pretrained=True).features.eval()
        except (ImportError, OSError, RuntimeError) as error:
            raise InputError(
                "tracker.backbone 'vgg16' needs timm (pip install '.[vgg]') and, the first time,"
                f" a download of vgg16.tv_in1k from huggingface.co: {error}"
            ) from error
        self._device = torch.device(f"cuda:{gpu}" if torch.cuda.is_available() else "cpu")
        early = [*layers[:THIRD_POOL], *layers[THIRD_POOL + 1 : AFTER_CONV4_1]]
        self._to_conv4_1 = nn.Sequential(*early).to(self._device)
        self._to_conv4_3 = layers[AFTER_CONV4_1:AFTER_CONV4_3].to(self._device)

    @torch.no_grad()
    def __call__(self, streams: Array) -> Array:
        crops = torch.from_numpy(streams).flatten(0, 1)[:, None].to(self._device) / 2
        enlarged = functional.interpolate(crops, scale_factor=4, mode="bilinear")
        colour = enlarged.expand(-1, 3, -1, -1).contiguous(memory_format=torch.channels_last)
        with reduced_precision(self._device):
            conv4_1 = self._to_conv4_1(colour)
            features = torch.cat([self._to_conv4_3(conv4_1), conv4_1], 1).float()
        inner = features[..., self.margin : -self.margin, self.margin : -self.margin]
        return inner.permute(0, 2, 3, 1).unflatten(0, streams.shape[:2]).contiguous().cpu().numpy()
