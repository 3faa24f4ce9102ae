"""What real cameras do to pictures and stamps must not change the answer."""

import cv2
import numpy as np
import pytest
from staging import CLEAR_SKY, footage, identity_f1, ids, ordinary, positions, run, score, target

from irst_ros import InputError, Status
from irst_ros.evaluation.faults import FAULTS, FORMS, applied
from irst_ros.io.frame import Frame


@pytest.fixture(scope="module")
def eight_bit():
    images, labels = footage(
        target((40, 70), (0.7, 0.2)), target((150, 130), (-0.7, 0.1)), frames=110
    )
    grey = [cv2.convertScaleAbs(image, alpha=0.2, beta=-1400) for image in images]
    return [Frame(k, k / 30, image) for k, image in enumerate(grey)], labels


def run_changed(change, frames):
    frames = list(applied(change, frames))
    settings = {name.replace(".", "__"): value for name, value in change.settings.items()}
    return frames, run([f.image for f in frames], [f.stamp for f in frames], **settings)


@pytest.mark.parametrize(
    "form", ["14 bits on a pedestal", "centikelvin", "stretched per frame", "black-hot"]
)
def test_the_same_scene_gives_the_same_detections(eight_bit, form):
    frames, _ = eight_bit
    plain = run([frame.image for frame in frames[:40]])
    _, changed = run_changed(FORMS[form], frames[:40])
    for one, other in zip(positions(plain), positions(changed), strict=True):
        np.testing.assert_allclose(one, other, atol=0.1)


@pytest.mark.parametrize("name", [*FORMS, *FAULTS])
def test_no_form_or_fault_starts_or_ends_a_track(eight_bit, name):
    frames, labels = eight_bit
    frames, results = run_changed((FORMS | FAULTS)[name], frames)
    settled = next(k for k, frame in enumerate(frames) if frame.number >= 60)
    assert len(ids(results[settled:])) == 2
    assert score(results, [labels[frame.number] for frame in frames], settled).f1 > 0.95


def test_a_repeated_frame_repeats_the_answer_and_a_long_freeze_is_blind():
    images, _ = ordinary()
    results = run(images[:30] + [images[29].copy()] * 40)
    assert results[29].detections
    assert all(result.detections == results[29].detections for result in results[30:59])
    assert not ids(results[61:])
    assert (results[40].status, results[-1].status) == (Status.RUNNING, Status.BLIND)


@pytest.mark.parametrize(
    "stamps",
    [
        np.zeros(60),
        np.full(60, 1.7e9),
        1.7e9 + np.arange(60) / 30,
        1.7e9 + (np.arange(60) + 2 * (np.arange(60) % 7 == 3) - 2 * (np.arange(60) % 7 == 5)) / 30,
        (1.7e9 + np.arange(60) / 30) * (np.arange(60) % 9 != 0),
    ],
    ids=["zero", "constant", "offset", "out of order", "some zero"],
)
def test_bad_stamps_lose_no_track(stamps):
    images, labels = ordinary()
    results = run(images, stamps)
    assert identity_f1(results, labels) > 0.98


@pytest.mark.parametrize("count", [20, 60])
@pytest.mark.parametrize("start", [0, 1.7e9])
def test_a_looping_bag_gives_the_first_pass_again_with_new_ids(count, start):
    images = ordinary()[0][:count]
    results = run(images * 2, np.tile(start + np.arange(count) / 30, 2))
    assert positions(results[count:]) == positions(results[:count])
    assert not ids(results[count:]) & ids(results[:count])


@pytest.mark.parametrize("change", [lambda image: image[:160], lambda image: image.astype("f4")])
def test_a_new_size_or_encoding_restarts_cleanly(change):
    images, _ = ordinary()
    later = [change(image) for image in images[20:]]
    assert positions(run(images[:20] + later)[20:]) == positions(run(later))


def test_a_crop_reports_source_pixels():
    images, labels = ordinary()
    assert score(run(images, input__crop_top=21, input__crop_left=13), labels).misses == 0
    with pytest.raises(InputError, match="leave nothing"):
        run(images, input__crop_top=500)


@pytest.mark.parametrize(("width", "height", "data_rows"), [(160, 120, 2), (256, 192, 192)])
def test_known_data_rows_are_cut_unasked(width, height, data_rows):
    images, _ = footage(target((50, 60)), size=(width, height), frames=30)
    rng = np.random.default_rng(0)
    packed = [np.vstack([x, rng.integers(0, 2**16, (data_rows, width), "u2")]) for x in images]
    expected = positions(run(images, input__crop_top=2 * (data_rows == 2)))
    assert expected[-1]
    assert positions(run(packed)) == expected


@pytest.mark.parametrize("rows", [slice(0, 3), slice(-2, None)])
def test_data_rows_of_an_unknown_camera_start_no_track_and_hide_none(rows):
    images, labels = footage(target((50, 70)), sky=1.2, seed=CLEAR_SKY)
    rng, marked = np.random.default_rng(0), [image.copy() for image in images]
    for number, image in enumerate(marked):
        image[rows] = 0
        image[rows, 20 + number] = image[rows, 100 + rng.integers(3)] = 60000
    assert score(run(marked), labels).f1 > 0.97


def test_a_mask_hides_the_robots_own_frame(tmp_path):
    images, labels = ordinary()
    rng, mask = np.random.default_rng(0), np.full(images[0].shape, 255, np.uint8)
    mask[:40] = 0
    cv2.imwrite(path := str(tmp_path / "mask.png"), mask)
    rotor = [np.where(mask, x, rng.choice([7000, 30000], x.shape, p=[0.99, 0.01])) for x in images]
    assert score(run(rotor, input__mask=path), labels).f1 > 0.98
    with pytest.raises(InputError, match=r"mask.png: the mask is 192×192, and the frame 192×100"):
        run([images[0][:100]], input__mask=path)


def test_both_polarities_or_one():
    images, labels = footage(target((50, 70)), target((140, 130), (-0.7, 0.2), peak=-60))
    assert score(run(images, input__polarity="both"), labels).f1 > 0.95
    for index, polarity in enumerate(["hot", "cold"]):
        own = [frame[index : index + 1] for frame in labels]
        assert score(run(images, input__polarity=polarity), own).f1 > 0.95


def test_a_rendered_scene_without_noise():
    images = [np.full((96, 96), 29315, np.uint16) for _ in range(20)]
    for k, image in enumerate(images):
        cv2.circle(image, (20 + k, 40), 1, 30000, -1)
    (found,) = run(images)[-1].detections
    assert (found.x, found.y) == pytest.approx((39, 40), abs=0.7)
