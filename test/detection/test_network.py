import numpy as np
import pytest
import torch
from staging import scene
from torch.utils.flop_counter import FlopCounterMode

from irst_ros.detection.architecture import BUNDLED, read_detector
from irst_ros.detection.network.alignment import homography_flow, warp_by_flow
from irst_ros.detection.network.build import load_network
from irst_ros.detection.network.layers import CrissCrossAttention, TemporalAdaptiveModule
from irst_ros.detection.network.paper import PaperNetwork
from irst_ros.imaging.conditioning import condition


def test_paper_has_the_published_size_and_cost():
    with torch.device("meta"):
        network = PaperNetwork().eval()
        with FlopCounterMode(display=False) as counter:
            history = network.encode(torch.zeros(3, 1, 256, 256))  # the paper caches nothing
            network(torch.zeros(1, 1, 256, 256), history)
    assert sum(p.numel() for p in network.parameters()) == pytest.approx(4.62e6, rel=0.05)
    assert counter.get_total_flops() / 2 == pytest.approx(43e9, rel=0.05)


def test_the_bundled_weights_are_small():
    assert BUNDLED.stat().st_size < 5e6


@torch.no_grad()
def test_criss_cross_attention_takes_one_softmax_over_the_row_and_the_column():
    torch.manual_seed(0)
    attention, x = CrissCrossAttention(16), torch.randn(1, 16, 4, 5)
    attention.gain.fill_(1)
    query, key, value = (f(x)[0] for f in (attention.query, attention.key, attention.value))
    cross = torch.zeros(4, 5, dtype=torch.bool)
    cross[1] = cross[:, 3] = True
    expected = value[:, cross] @ (query[:, 1, 3] @ key[:, cross]).softmax(0)
    torch.testing.assert_close(attention(x)[0, :, 1, 3], expected)


@torch.no_grad()
def test_the_temporal_module_gates_and_then_convolves_in_time():
    torch.manual_seed(0)
    module, x = TemporalAdaptiveModule(8, 4).eval(), torch.randn(1, 8, 4, 2, 3)
    summary = x.mean((3, 4))
    gated = x * module.gate(summary)[..., None, None]
    kernel = module.kernel(summary[0]).reshape(8, 1, 3, 1, 1)
    expected = torch.nn.functional.conv3d(gated, kernel, padding=(1, 0, 0), groups=8)
    torch.testing.assert_close(module(x, summary), expected)


def test_flow_bases_are_orthogonal_with_a_peak_of_one_pixel():
    bases = homography_flow(torch.eye(8), 64, 96).flatten(1)
    unit = bases / bases.norm(dim=1, keepdim=True)
    torch.testing.assert_close(unit @ unit.T, torch.eye(8), atol=1e-3, rtol=0)
    torch.testing.assert_close(bases.abs().amax(1), torch.ones(8), atol=0.03, rtol=0)


@torch.no_grad()
def test_the_trained_estimator_reduces_a_misalignment():
    current = torch.from_numpy(condition(scene(0.0, 3).pictures[0][:128, :128]))[None, None]
    rough = warp_by_flow(current, homography_flow(torch.tensor([[0.6, -0.5] + [0] * 6]), 128, 128))
    refined = load_network(read_detector()).estimator(rough, current)
    before, after = (
        np.abs((x - current).numpy()[..., 4:-4, 4:-4]).mean() for x in (rough, refined)
    )
    assert after < 0.85 * before
