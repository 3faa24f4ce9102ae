"""An exponential moving average of a network's weights, which is steadier than its latest step."""

import copy

from torch import Tensor, nn
from torch.optim.swa_utils import get_ema_multi_avg_fn


class WeightAverage:
    """Holds the average in a copy of the network, batch normalization's statistics included."""

    def __init__(self, network: nn.Module, steps: float, start_share: float = 0.0) -> None:
        """`steps` is the time constant. With 1 or less, the average equals the latest weights.

        The average keeps `start_share` of the network's present weights.
        """
        self.network = copy.deepcopy(network).eval()
        self._averaged, self._latest = _floats(self.network), _floats(network)
        self._start_share = start_share
        self._start = [x.clone() for x in self._latest] if start_share else []
        self._blend = get_ema_multi_avg_fn(1 - 1 / max(steps, 1))

    def update(self) -> None:
        latest = self._latest
        if share := self._start_share:
            latest = [x.lerp(start, share) for x, start in zip(latest, self._start, strict=True)]
        self._blend(self._averaged, latest, None)


def _floats(network: nn.Module) -> list[Tensor]:
    return [tensor for tensor in network.state_dict().values() if tensor.is_floating_point()]
