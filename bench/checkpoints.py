"""Saving and opening checkpoints."""

import copy

import numpy as np
import torch
from harness import (
    PROGRAM,
    SCRATCH,
    command,
    compare,
    compare_timers,
    flush_to_disk,
    milliseconds,
    output_of,
    print_heading,
    script,
)
from models import Model, library, model
from torch.optim.swa_utils import update_bn
from torch_networks import latent_shape, networks

FILE = SCRATCH / "checkpoint.pt"


def our_save(m: Model) -> float:
    """What the log says that each step's checkpoint added to the run."""
    run = SCRATCH / f"saving{len([*SCRATCH.iterdir()])}"
    every_step = ["--checkpoint-every", 1, "--log-every", 1, "--measure-every", 100]
    output_of(PROGRAM, *m.options, *every_step, "--steps", 4, "--out", run)
    log = np.genfromtxt(run / "metrics.csv", delimiter=",", names=True)
    return 1e3 * float(np.median(np.diff(log["io_seconds"])))


def one_model(kind: str) -> None:
    m = model(kind)
    generator, critic = networks(m.w)
    # The averaged generator and the optimizers' moments are as large as the networks.
    state = [copy.deepcopy(net.state_dict()) for net in (generator, critic) * 2 + (generator,)]

    def save() -> None:
        # An averaged generator needs batch-norm statistics of its own.
        update_bn((torch.randn(latent_shape(m.w, 64)) for _ in range(16)), generator)
        torch.save(state, FILE)
        flush_to_disk(FILE)

    def load() -> None:
        states = torch.load(FILE, mmap=True)
        for network, weights in zip(networks(m.w), states, strict=False):
            network.load_state_dict(weights)

    save()
    ours = {"ours": lambda: our_save(m)}
    compare_timers(f"Save: {kind}", ours, {"PyTorch": lambda: milliseconds(save)})
    compare(
        f"`wgan_open`: {kind}",
        lambda: library.wgan_close(library.wgan_open(bytes(m.run))),
        {"PyTorch": load},
    )
    compare(
        f"Continue a run: {kind}",
        command(*m.options, "--steps", 2, "--out", m.run),
        {"PyTorch, script": script(f"import torch; torch.load('{FILE}')")},
    )


def run() -> None:
    print_heading("Checkpoints")
    one_model("points")
    one_model("32 x 32 images")
