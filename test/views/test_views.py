import numpy as np
from staging import footage, ordinary, run

from irst_ros.views.maps import attention_view, heatmap_view
from irst_ros.views.overlay import CONFIRMED, Mark, Overlay


def test_maps_light_up_at_the_target_in_source_pixels():
    result = run(ordinary()[0][:25], input__crop_left=20, input__crop_top=30)[-1]
    for view in (heatmap_view(result), attention_view(result)):
        row, column = np.unravel_index(view.sum(2).argmax(), view.shape[:2])
        assert min(np.hypot(d.x - column, d.y - row) for d in result.detections) < 4


def test_an_empty_heatmap_stays_dark():
    assert heatmap_view(run(footage(sky=1.2, frames=15)[0])[-1]).mean() < 10


def test_the_overlay_rings_a_target_and_leaves_it_uncovered():
    images = ordinary()[0][:25]
    result = run(images)[-1]
    picture = Overlay().draw(images[-1], [*map(Mark.of, result.tracks)])
    x, y = (round(3 * value + 1) for value in (result.detections[0].x, result.detections[0].y))
    colourful = np.ptp(picture, axis=2) > 60
    assert not colourful[y - 9 : y + 9, x - 9 : x + 9].any()
    assert colourful[y - 45 : y + 45, x - 45 : x + 45].sum() > 200
    assert tuple(picture[-1, 0]) == CONFIRMED
