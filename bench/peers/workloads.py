"""The training jobs that are timed. A step is 5 critic updates and 1 generator update."""

import argparse
from typing import NamedTuple

CRITIC_UPDATES = 5


class Workload(NamedTuple):
    arch: str
    shape: tuple[int, ...]  # channels first
    latent: int
    width: int
    batch: int
    loss: str
    classes: int = 0


# As in `wgan_dist bench NAME`.
WORKLOADS = {
    "table-gp": Workload("mlp", (10,), 32, 128, 256, "wgan-gp"),
    "mlp": Workload("mlp", (784,), 100, 512, 64, "wgan"),
    "mlp-gp": Workload("mlp", (784,), 100, 512, 64, "wgan-gp"),
    "dcgan32": Workload("dcgan", (1, 32, 32), 100, 64, 64, "wgan"),
    "dcgan32-gp": Workload("dcgan", (1, 32, 32), 100, 64, 64, "wgan-gp"),
    "dcgan64": Workload("dcgan", (3, 64, 64), 100, 64, 64, "wgan"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("workload", choices=WORKLOADS)
    parser.add_argument("--seconds", type=float, default=4)
    changes = parser.add_argument_group("in place of the workload's own")
    changes.add_argument("--batch", type=int)
    changes.add_argument("--width", type=int)
    changes.add_argument("--loss", choices=["wgan", "wgan-gp", "wgan-sn", "gan", "gan-minimax"])
    changes.add_argument("--classes", type=int)
    changes.add_argument("--shape", type=lambda text: tuple(map(int, text.split("x"))))


def chosen_workload(args: argparse.Namespace) -> Workload:
    changes = {name: value for name in Workload._fields if (value := getattr(args, name, None))}
    return WORKLOADS[args.workload]._replace(**changes)
