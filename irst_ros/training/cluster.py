"""This process's rank and device, when torchrun starts several."""

import os
from dataclasses import dataclass
from typing import TypeVar

import torch
from torch import distributed, nn

from irst_ros.detection.engines import usable_cores

Value = TypeVar("Value")


@dataclass(frozen=True)
class Cluster:
    rank: int
    size: int
    device: torch.device
    cores: int
    """The number of CPU cores that this process may use."""

    @classmethod
    def join(cls) -> "Cluster":
        device = torch.device("cpu")
        if torch.cuda.is_available():
            device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
            torch.cuda.set_device(device)
        cores = max(usable_cores() // int(os.environ.get("LOCAL_WORLD_SIZE", 1)), 1)
        if not distributed.is_torchelastic_launched():
            return cls(0, 1, device, cores)
        if not distributed.is_initialized():
            distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
        return cls(distributed.get_rank(), distributed.get_world_size(), device, cores)

    @property
    def is_leader(self) -> bool:
        """Only the leader reads and writes checkpoints, so the machines need no shared disk."""
        return self.rank == 0

    @property
    def sampling_processes(self) -> int:
        return max(self.cores - 1 if self.device.type == "cuda" else self.cores // 2, 1)

    def broadcast(self, value: Value) -> Value:
        """The value that the leader passed."""
        shared = [value]
        if self.size > 1:
            distributed.broadcast_object_list(shared)
        return shared[0]

    def replicated(self, module: nn.Module) -> nn.Module:
        if self.size == 1:
            return module
        return nn.parallel.DistributedDataParallel(module)

    def leave(self) -> None:
        if distributed.is_torchelastic_launched():
            distributed.barrier()
            distributed.destroy_process_group()
