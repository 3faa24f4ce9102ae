import numpy as np
import pytest
from staging import footage, ids, pipeline, run, scene, target

from irst_ros import InputError, Settings

ROWS, COLUMNS = np.indices((128, 160))
HOT = {"detector__still_targets": "hot_spot"}
RADIOMETRIC = HOT | {"temperature__scale": 0.01}


def spot(x, y, kelvin=10.0, width=3.0):
    return kelvin * 0.5 ** (((COLUMNS - x) ** 2 + (ROWS - y) ** 2) / (width / 2) ** 2)


def frames(added, count=4, seed=3, eight_bits=False):
    """Of ground from 280 to 289 K, in hundredths of a kelvin."""
    ground, rng = scene(0.0, seed).pictures[0][:128, :160], np.random.default_rng(0)
    kelvin = rng.normal(
        280 + 9 * (ground - ground.min()) / np.ptp(ground) + added, 0.04, (count, 128, 160)
    )
    if eight_bits:
        return list((12 * (kelvin - 279)).clip(0, 255).astype(np.uint8))
    return list(np.rint(100 * kelvin).astype(np.uint16))


def hot(results):
    return sorted((round(d.x), round(d.y)) for d in results[-1].detections if d.kind == "hot_spot")


@pytest.mark.parametrize(("seed", "eight_bits"), [(3, False), (4, False), (6, True)])
def test_a_small_still_spot_is_found_and_the_scene_alone_gives_none(seed, eight_bits):
    with_spot = frames(spot(90, 40), seed=seed, eight_bits=eight_bits)
    assert hot(run(with_spot, **HOT)) == [(90, 40)]
    assert not hot(run(with_spot))
    assert not hot(run(frames(0, seed=seed, eight_bits=eight_bits), **HOT))


def test_a_wide_fire_is_one_spot_and_hides_no_small_one():
    added = spot(50, 60, 300, 14) + spot(120, 30, 15) + spot(127, 30, 15)
    assert hot(run(frames(added), **HOT)) == [(50, 60), (120, 30), (127, 30)]


def test_a_defect_a_warm_field_and_the_steps_of_a_flat_picture_are_no_spots():
    assert not hot(run(frames(50.0 * ((ROWS == 50) & (COLUMNS == 50))), **HOT))
    assert not hot(run(frames(30.0 * ((abs(ROWS - 50) < 4) & (abs(COLUMNS - 80) < 40))), **HOT))
    assert not hot(
        run([(100 + 2 * (spot(50, 50 + k) > 3)).astype(np.uint8) for k in range(3)], **HOT)
    )


def test_a_hot_mover_is_one_track():
    images, _ = footage(target((50, 70), peak=900.0), frames=20)
    results = run(images, **HOT)
    assert [d.kind for d in results[-1].detections] == ["hot_spot"]
    assert len(ids(results)) == 1


def test_temperatures_and_a_limit_that_changes_live():
    images = frames(spot(40, 40, 40) + spot(110, 80, 100), count=2)
    runner = pipeline(**RADIOMETRIC, input__crop_left=7)
    tracks = [t for t in runner.process(images[0], 0).tracks if t.kind == "hot_spot"]
    peaks = images[0][[40, 80], [40, 110]]
    assert sorted(t.temperature for t in tracks) == pytest.approx(peaks / 100 - 273.15)
    runner.retune(runner.settings.updated({"temperature.limit": 70}))
    runner.reset()
    assert hot([runner.process(images[1], 1)]) == [(110, 80)]


def test_a_limit_finds_a_region_of_any_size():
    field = 30.0 * ((abs(ROWS - 50) < 20) & (abs(COLUMNS - 80) < 40))
    ((x, y),) = hot(run(frames(field), **RADIOMETRIC, temperature__limit=30))
    assert (x, y) == pytest.approx((80, 50), abs=4)


def test_a_limit_without_a_scale_is_refused():
    with pytest.raises(InputError, match=r"needs temperature\.scale"):
        Settings().updated({"temperature.limit": 60})
