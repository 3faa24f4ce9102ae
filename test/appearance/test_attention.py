import numpy as np
import pytest
from staging import footage, target

from irst_ros.appearance.attention import SCALES, keep_best, size_importance, target_importance
from irst_ros.appearance.crops import region_around
from irst_ros.appearance.ldn import ldn_codes
from irst_ros.appearance.matching import AttentionTracker
from irst_ros.imaging.conditioning import condition
from irst_ros.settings import TrackerSettings


def test_ldn_is_eight_times_the_brightest_direction_plus_the_darkest():
    brighter_east = np.tile(np.arange(3, dtype=np.float32), (3, 1))
    assert ldn_codes(brighter_east).item() == 8 * 0 + 4
    assert ldn_codes(brighter_east.T[::-1]).item() == 8 * 2 + 6
    assert ldn_codes(5 * brighter_east + 100).item() == 4


def test_target_attention_keeps_the_channel_that_fires_on_the_target_alone():
    features = np.random.default_rng(0).random((2, 21, 21, 6)) / 10
    features[:, 9:12, 9:12, 4] += 1
    features[:, 3, :, 1] += 5
    mask = keep_best(target_importance(features), slice(0, 6), 1, 6)
    assert mask.tolist() == [[0, 0, 0, 0, 1, 0]] * 2


def test_size_attention_keeps_the_channel_that_follows_scale():
    copies = np.random.default_rng(0).random((len(SCALES), 2, 5, 5, 4))
    copies[..., 2] = np.log(SCALES)[:, None, None, None]
    assert size_importance(copies).argmax(1).tolist() == [2, 2]


@pytest.fixture(params=["light", "vgg16"])
def tracker(request):
    if request.param == "vgg16":
        pytest.importorskip("timm")
    return AttentionTracker(TrackerSettings(backbone=request.param))


def test_a_batch_finds_each_target_again_with_a_subset_of_channels(tracker):
    images, labels = footage(
        target((50, 70), (1, -0.5)), target((140, 130), (-1, 0), 8), frames=6, sky=1.2
    )
    regions = [region_around(t.x, t.y, size) for t, size in zip(labels[0], (2, 8), strict=True)]
    looks = tracker.learn(condition(images[0]), regions)
    assert looks[0].template.shape[-1] >= 32
    assert 0 < looks[0].size_channels.mean() < looks[0].target_channels.mean() < 1
    responses = tracker.search(condition(images[5]), regions, looks)
    for response, truth in zip(responses, labels[5], strict=True):
        assert response.peak(0) == pytest.approx((truth.x, truth.y), abs=response.cell)


def test_the_search_over_scale_points_the_right_way(tracker):
    before, after = (
        condition(
            footage(target((96, 96), size=10, growth=lambda t, g=g: g), frames=1, sky=1.2)[0][0]
        )
        for g in (1, 1.7)
    )
    region = [region_around(96, 96, 10)]
    assert tracker.growth(after, region, tracker.learn(before, region)) > 1
    assert tracker.growth(before, region, tracker.learn(after, region)) < 1
