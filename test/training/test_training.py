import pickle
from pathlib import Path

import cv2
import numpy as np
import pytest
import torch
from staging import footage, ordinary, run, scene, target

from irst_ros import InputError
from irst_ros.detection.architecture import Architecture, read_detector
from irst_ros.detection.candidates import non_max_suppression
from irst_ros.detection.crops import decode_boxes
from irst_ros.detection.heatmap import Heatmap
from irst_ros.imaging.geometry import is_inside
from irst_ros.io.sequences import ReadOptions
from irst_ros.models.modules import tensors_of
from irst_ros.training import loop, losses
from irst_ros.training.batches import sample_maker, validation_batches
from irst_ros.training.detector_samples import DetectorSamples
from irst_ros.training.flights import random_flight
from irst_ros.training.footage import Scenes, load_sources
from irst_ros.training.labels import label_maps
from irst_ros.training.loop import Trainer
from irst_ros.training.recipe import read_recipe
from irst_ros.training.sources import held_out_sequences, open_sources
from irst_ros.training.tasks import task_for
from irst_ros.training.verifier_loss import candidate_labels


@pytest.mark.parametrize("preset", ["fast", "paper"])
def test_labels_decode_to_the_target(preset):
    architecture = Architecture(preset=preset)
    maps = label_maps(np.array([[20.3, 41.9, 6, 3, -1, 0]]), 64, architecture.stride)
    peaks = Heatmap(maps, architecture.stride, (64, 64)).peaks(0.9, 99)
    (peak,) = peaks[non_max_suppression(peaks, 1, 0)]
    np.testing.assert_allclose(peak[:5], [20.3, 41.9, 6, 3, -1], atol=1e-4)


def test_the_verifier_learns_whole_targets_and_nothing_of_ignored_ones():
    objects = np.array(
        [
            [50, 50, 40, 20, 1, 0, 1, 1],
            [100, 20, 10, 10, 1, -1, -1, -1],
            [20, 100, 6, 14, 1, -2, 0, 0],
        ]
    )
    # The whole target, its wing, an unlabelled mover, a person at rest, and nothing.
    candidates = np.array(
        [
            [53, 49, 34, 22, 1],
            [66, 50, 4, 4, 1],
            [101, 22, 3, 3, 1],
            [20, 99, 6, 12, 1],
            [9, 9, 3, 3, 1],
        ]
    )
    truth, codes = candidate_labels(candidates, objects)
    assert truth.tolist() == [[1, 1], [0, 0], [-1, -1], [0, 0], [0, 0]]
    np.testing.assert_allclose(decode_boxes(codes[:, :4], candidates)[0], objects[0, :4], atol=1e-4)


def test_a_raw_targets_peak_is_not_clipped(tmp_path):
    """It lies far above the frame's 99.5th percentile."""
    images, labels = footage(target((96, 96), (0.5, 0), peak=2000), frames=12)
    (tmp_path / "clip").mkdir()
    for number, image in enumerate(images):
        cv2.imwrite(str(tmp_path / "clip" / f"{number}.png"), image)
    rows = (f"{number},{t.x},{t.y}\n" for number, (t,) in enumerate(labels))
    (tmp_path / "clip.csv").write_text("frame,x,y\n" + "".join(rows))
    data = loaded(small("fine-tune", 1), tmp_path / "clip")
    rng, peaks = np.random.default_rng(0), []
    for _ in range(40):
        flight = random_flight(rng, data.training.footage[0], 64)
        if not flight.layers and is_inside(flight.targets(0)[-1, :2], (60, 60)):
            peaks.append(flight.render(0).max())
    assert len(peaks) > 10
    assert min(peaks) > 300


def test_the_masked_loss_worked_by_hand():
    loss = losses.masked_loss(torch.zeros(1, 2), torch.tensor([[1.0, 0.1]]))
    assert loss.item() == pytest.approx(0.5**2 + 0.3 * 0.4**2)


def test_the_triplet_loss_is_bounded_and_ignores_unseen_pixels():
    current, seen = torch.zeros(1, 2), torch.tensor([[True, False]])
    good, bad = torch.tensor([[0.0, 9]]), torch.tensor([[1e6, 0]])
    assert losses.triplet_loss(good, bad, current, seen).item() == pytest.approx(-1)
    assert losses.triplet_loss(bad, good, current, seen).item() == pytest.approx(1)


def test_a_samples_references_are_aligned():
    rng, make, agreement = np.random.default_rng(0), DetectorSamples(Architecture()), []
    for _ in range(30):
        *_, older, _, _, _, newest = make(rng, scene(0.0, 3), 64).planes.astype(float)
        if (seen := np.isfinite(older)).sum() > 500:
            agreement.append(np.corrcoef(older[seen], newest[seen])[0, 1])
    assert np.median(agreement) > 0.6  # without alignment it is about 0.4


def small(name, steps, **more):
    sizes = {"batch": 4, "synthetic_scenes": 2, "validation_batches": 4, "checkpoint_steps": 2}
    sizes |= {"compile": False, "wide_every": 0}
    return read_recipe(name, steps=steps, **sizes | more)


def loaded(recipe, *paths):
    *_, data = load_sources(recipe, open_sources(recipe, list(paths), ReadOptions()))
    return data


def train(recipe, out):
    return Trainer(recipe, out).run(loaded(recipe))


def test_the_written_weights_are_the_moving_average_even_after_resuming(tmp_path):
    recipe = small("fast", 4, crop=32, average_share=0.5, checkpoint_steps=2)
    name, out, data = "decoder.1.weight", tmp_path / "w.safetensors", loaded(recipe)
    trainer = Trainer(recipe, out)
    expected = tensors_of(trainer.network)[name]
    for _ in range(2):
        trainer.best = np.inf  # so that the next checkpoint is written
        for progress in trainer.run(data):
            expected = (expected + tensors_of(trainer.network)[name]) / 2
            if progress.step == 2:
                trainer = Trainer(recipe, out)
                break
    np.testing.assert_allclose(read_detector(str(out)).tensors[name], expected, atol=1e-6)
    assert np.abs(tensors_of(trainer.network)[name] - expected).max() > 1e-4


def test_fine_tuning_writes_weights_halfway_from_its_start(tmp_path):
    recipe = small("fine-tune", 2, crop=32, average_share=0)
    name, trainer = "decoder.1.weight", Trainer(recipe, out := tmp_path / "w.safetensors")
    for _ in trainer.run(loaded(recipe)):
        trainer.best = np.inf  # so that the next checkpoint is written
    start, end = read_detector().tensors[name], tensors_of(trainer.network)[name]
    assert np.abs(end - start).max() > 1e-4
    np.testing.assert_allclose(read_detector(str(out)).tensors[name], (start + end) / 2, atol=1e-6)


def test_a_recipe_from_the_first_release_still_opens(tmp_path):
    fields = (
        "steps: 9, batch: 4, crop: 48, learning_rate: 0.1, made_up_share: 0.5, made_up_scenes: 7"
    )
    (tmp_path / "r.yaml").write_text(f"{{{fields}}}")
    recipe = read_recipe(str(tmp_path / "r.yaml"))
    assert (recipe.synthetic_share, recipe.synthetic_scenes) == (0.5, 7)


def first_batch_again(recipe, maker, steps, cluster):
    return validation_batches(recipe, maker)[:1] * len(steps)


@pytest.mark.parametrize(
    ("name", "steps", "crop", "setting"),
    [("fast", 120, 48, "detector"), ("paper", 12, 32, "detector"), ("tracker", 60, 48, "tracker")],
)
def test_each_recipe_learns_and_its_weights_run(tmp_path, monkeypatch, name, steps, crop, setting):
    out = tmp_path / "w.safetensors"
    if name == "paper":  # in so few steps, it can learn only a batch that it sees again and again
        monkeypatch.setattr(loop, "training_batches", first_batch_again)

    def late_loss(rate, out):
        changes = {"learning_rate": rate, "final_learning_rate": rate / 10}
        changes["heatmap_loss"] = "focal"  # the paper's own loss barely moves in so few steps
        course = train(small(name, steps, crop=crop, checkpoint_steps=steps, **changes), out)
        return np.mean([progress.loss for progress in course][steps // 2 :])

    # The control sees the same batches, and no weight moves in it.
    assert late_loss(0.005, out) < 0.8 * late_loss(1e-12, tmp_path / "control.safetensors")
    images = [image[:48, :48] for image in ordinary()[0][:3]]
    assert np.isfinite(run(images, **{f"{setting}__weights": str(out)})[-1].heatmap.cells).all()


def test_an_interrupted_run_resumes_and_a_finished_one_is_not_overwritten(tmp_path):
    out, recipe = tmp_path / "w.safetensors", small("fast", 6, crop=32)
    for progress in train(recipe, out):
        if progress.step == 3:
            break
    with pytest.raises(InputError, match="another recipe"):
        Trainer(small("fast", 7, crop=32), out)
    assert [progress.step for progress in train(recipe, out)] == [3, 4, 5, 6]
    with pytest.raises(InputError, match="exists"):
        Trainer(recipe, out)


def test_fine_tuning_that_only_does_harm_keeps_the_weights_it_started_from(tmp_path):
    out = tmp_path / "w.safetensors"
    first, *_, last = train(small("fine-tune", 4, crop=32, learning_rate=3.0), out)
    assert not last.validation_loss < first.validation_loss
    images = ordinary()[0][:3]
    kept, bundled = run(images, detector__weights=str(out))[-1], run(images)[-1]
    np.testing.assert_allclose(kept.heatmap.scores(), bundled.heatmap.scores(), atol=1e-3)


@pytest.mark.parametrize(("count", "held"), [(1, []), (2, ["1"]), (7, ["6", "1"])])
def test_whole_sequences_are_held_out_and_one_is_left_to_learn(count, held):
    paths = [Path(f"{k}.mp4") for k in range(count)]
    assert [path.stem for path in held_out_sequences(read_recipe("fine-tune"), paths)] == held


@pytest.mark.parametrize("name", ["fast", "tracker"])
def test_what_the_workers_get_can_be_pickled(name):
    recipe = small(name, 1)
    maker = sample_maker(recipe, task_for(recipe), Scenes(synthetic=[scene(0.0, 3)]))
    one, other = (
        m(np.random.default_rng(0), 48) for m in (maker, pickle.loads(pickle.dumps(maker)))
    )
    np.testing.assert_array_equal(one[0], other[0])
