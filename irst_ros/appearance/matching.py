"""The attention tracker: learns a template for each target, and searches for it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from irst_ros.appearance.attention import SCALES, keep_best, size_importance, target_importance
from irst_ros.appearance.backbones import Backbone, LightBackbone
from irst_ros.appearance.correlation import REACH, SEARCH, TEMPLATE, match_logits
from irst_ros.appearance.crops import Region, cut_regions
from irst_ros.appearance.response import Response
from irst_ros.arrays import Array
from irst_ros.settings import TrackerSettings

SEARCH_SCALES = np.array([1 / 1.2, 1, 1.2])
# A change of scale must improve the match by this much. Otherwise noise makes the size drift.
SCALE_PENALTY = 0.1
ANCHOR_SHARE = 0.6


@dataclass
class Appearance:
    template: Array
    """(2, T, T, C)."""
    target_channels: Array
    size_channels: Array

    def __post_init__(self) -> None:
        self._anchor = self.template.copy()

    def update(
        self, response: Response, x: float, y: float, is_confirmed: bool, rate: float
    ) -> None:
        """Blends the features at this position of a search into the template.

        If the detector has not confirmed the position, small errors accumulate and the template
        drifts. So the update is then anchored to the last confirmed template.
        """
        column, row = np.rint(((x, y) - response.centre) / response.cell).astype(int) + REACH
        if min(row, column) < 0 or max(row, column) > 2 * REACH:
            return
        patch = response.features[:, row : row + TEMPLATE, column : column + TEMPLATE]
        if is_confirmed:
            self.template = self._anchor = self.template + rate * (patch - self.template)
        else:
            blend = ANCHOR_SHARE * self._anchor + (1 - ANCHOR_SHARE) * patch
            self.template = self.template + rate * (blend - self.template)


class AttentionTracker:
    """Each method processes all of a frame's regions in one batch."""

    def __init__(self, settings: TrackerSettings, gpu: int = 0) -> None:
        self._settings = settings
        self._stream_weights = np.array([1 - settings.ldn_weight, settings.ldn_weight], np.float32)
        self._backbone: Backbone
        if settings.backbone == "vgg16":
            from irst_ros.appearance.vgg import VggBackbone

            self._backbone = VggBackbone(gpu)
        else:
            self._backbone = LightBackbone(settings.weights)

    def learn(self, image: Array, targets: Sequence[Region]) -> list[Appearance]:
        if not targets:
            return []
        surroundings = self._features(image, targets, SEARCH)
        copies = self._rescaled(image, targets, SCALES)
        target_pool, target_count = self._backbone.target_channels
        size_pool, size_count = self._backbone.size_channels
        depth = surroundings.shape[-1]
        return [
            Appearance(
                scaled[len(SCALES) // 2].copy(),
                keep_best(
                    target_importance(around[..., target_pool]),
                    target_pool,
                    target_count if self._settings.target_attention else None,
                    depth,
                ),
                keep_best(
                    size_importance(scaled[..., size_pool]),
                    size_pool,
                    size_count if self._settings.size_attention else None,
                    depth,
                ),
            )
            for around, scaled in zip(surroundings, copies, strict=True)
        ]

    def search(
        self, image: Array, regions: Sequence[Region], models: Sequence[Appearance]
    ) -> list[Response]:
        if not regions:
            return []
        features = self._features(image, regions, SEARCH)
        templates = np.stack([model.template for model in models])
        channels = np.stack([model.target_channels for model in models])
        logits = self._both_streams(match_logits(features, templates, channels))
        return [
            Response(response, region.centre, region.cell, seen)
            for response, region, seen in zip(logits, regions, features, strict=True)
        ]

    def growth(
        self, image: Array, targets: Sequence[Region], models: Sequence[Appearance]
    ) -> Array:
        """For each target, the scale factor that best matches its template, out of three."""
        if not targets:
            return np.empty(0)
        copies = self._rescaled(image, targets, SEARCH_SCALES)
        count = len(SEARCH_SCALES)
        templates = np.stack([model.template for model in models]).repeat(count, 0)
        channels = np.stack([model.size_channels for model in models]).repeat(count, 0)
        logits = match_logits(copies.reshape(templates.shape), templates, channels)
        scores = self._both_streams(logits).reshape(-1, count) - SCALE_PENALTY * (
            SEARCH_SCALES != 1
        )
        return SEARCH_SCALES[scores.argmax(1)]

    def _both_streams(self, logits: Array) -> Array:
        """Eq. 2. The streams select different channels, so their responses are added."""
        return np.einsum("nsyx,s->nyx", logits, self._stream_weights) + self._backbone.match_offset

    def _rescaled(self, image: Array, targets: Sequence[Region], scales: Array) -> Array:
        regions = [target._replace(cell=target.cell * s) for target in targets for s in scales]
        features = self._features(image, regions, TEMPLATE)
        return features.reshape(len(targets), len(scales), *features.shape[1:])

    def _features(self, image: Array, regions: Sequence[Region], side: int) -> Array:
        return self._backbone(cut_regions(image, regions, side + 2 * self._backbone.margin))
