import numpy as np
from staging import footage, ordinary, run

from irst_ros.views.maps import attention_view, heatmap_view


def test_maps_light_up_at_the_target_in_source_pixels():
    result = run(ordinary()[0][:25], input__crop_left=20, input__crop_top=30)[-1]
    for view in (heatmap_view(result), attention_view(result)):
        row, column = np.unravel_index(view.sum(2).argmax(), view.shape[:2])
        assert min(np.hypot(d.x - column, d.y - row) for d in result.detections) < 4


def test_an_empty_heatmap_stays_dark():
    assert heatmap_view(run(footage(sky=1.2, frames=15)[0])[-1]).mean() < 10
