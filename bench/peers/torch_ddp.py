#!/usr/bin/env python3
"""Times the clipped workloads under DistributedDataParallel, over gloo.

DDP sums the gradients while the backward pass goes on. Batch norm stays within each rank, which
spares PyTorch the sums that wgan_dist makes for it.

    bench/slow-link 1 torch python bench/peers/torch_ddp.py dcgan64 --channels-last
"""

import argparse
import json
import statistics
import time
from collections.abc import Callable

import torch
import torch.distributed as dist
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel
from torch_networks import networks
from workloads import CRITIC_UPDATES, WORKLOADS, Workload

WARM_UP_STEPS = 2  # DDP orders its buckets after the first backward pass


def make_step(w: Workload, channels_last: bool) -> Callable[[], None]:
    generator, critic = networks(w)
    data = torch.rand(2048, *w.shape) * 2 - 1
    if channels_last:
        generator.to(memory_format=torch.channels_last)
        critic.to(memory_format=torch.channels_last)
        data = data.contiguous(memory_format=torch.channels_last)
    batch = w.batch // dist.get_world_size()
    latent_shape = (batch, w.latent, 1, 1) if w.arch == "dcgan" else (batch, w.latent)

    # DDP wants one forward call for each backward pass, and batch norm wants real and fake apart.
    critic_loss = nn.Sequential(critic)
    critic_loss.forward = lambda real, fake: critic(fake).mean() - critic(real).mean()
    shared_loss, shared_generator = (
        DistributedDataParallel(network, broadcast_buffers=False, gradient_as_bucket_view=True)
        for network in (critic_loss, generator)
    )
    critic_optimizer, generator_optimizer = (
        torch.optim.RMSprop(network.parameters(), 5e-5, foreach=True)
        for network in (critic, generator)
    )

    def update(optimizer: torch.optim.Optimizer, loss: Tensor) -> None:
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()

    def step() -> None:
        critic.requires_grad_(True)
        for _ in range(CRITIC_UPDATES):
            with torch.no_grad():
                fake = generator(torch.randn(latent_shape))
            update(critic_optimizer, shared_loss(data[torch.randint(len(data), (batch,))], fake))
            with torch.no_grad():
                for parameter in critic.parameters():
                    parameter.clamp_(-0.01, 0.01)
        critic.requires_grad_(False)
        update(generator_optimizer, -critic(shared_generator(torch.randn(latent_shape))).mean())

    return step


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument(
        "workload", choices=[name for name, w in WORKLOADS.items() if w.loss == "wgan"]
    )
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--steps", type=int, default=3)
    parser.add_argument("--channels-last", action="store_true")
    args = parser.parse_args()
    dist.init_process_group("gloo")
    torch.set_num_threads(args.threads)
    torch.set_flush_denormal(True)
    torch.manual_seed(dist.get_rank())
    step = make_step(WORKLOADS[args.workload], args.channels_last)
    times = []
    for _ in range(WARM_UP_STEPS + args.steps):
        began = time.perf_counter()
        step()
        times.append(time.perf_counter() - began)
    if dist.get_rank() == 0:
        step_ms = round(1e3 * statistics.median(times[WARM_UP_STEPS:]), 2)
        print(json.dumps({**vars(args), "torch": torch.__version__, "step_ms": step_ms}))
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
