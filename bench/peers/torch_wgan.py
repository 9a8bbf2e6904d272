#!/usr/bin/env python3
"""Times WGAN training in PyTorch: the peer that wgan_dist is measured against.

One step is 5 critic updates and 1 generator update. The loop is written the way a
careful PyTorch user would write it: data in memory, no graph kept for the generator
during critic updates, no critic weight gradients during the generator update.

    torch_wgan.py dcgan32 --threads 2 --compile
    torchrun --nproc-per-node 2 --master-addr 127.0.0.1 torch_wgan.py dcgan32 --threads 1

Prints one JSON line.
"""

import argparse
import json
import os
import resource
import statistics
import time

import torch
import torch.distributed as dist
from torch import Tensor, nn
from torch.nn.functional import one_hot, softplus
from torch_networks import latent_shape, networks
from workloads import CRITIC_UPDATES, Workload, add_arguments, chosen_workload

SAMPLES = 2048


def critic_loss(loss: str, fake: Tensor, real: Tensor) -> Tensor:
    if loss.startswith("gan"):
        return softplus(fake).mean() + softplus(-real).mean()
    return fake.mean() - real.mean()


def generator_loss(loss: str, fake: Tensor) -> Tensor:
    if loss == "gan":
        return softplus(-fake).mean()
    return -(softplus(fake) if loss == "gan-minimax" else fake).mean()


class Training:
    def __init__(self, w: Workload, args: argparse.Namespace, ranks: int) -> None:
        self.w, self.ranks, self.batch, self.bf16 = w, ranks, w.batch // ranks, args.bf16
        self.generator, self.critic = networks(w)
        self.data = torch.rand(SAMPLES, *w.shape) * 2 - 1
        if args.channels_last and len(w.shape) > 2:
            layout = torch.channels_last if len(w.shape) == 3 else torch.channels_last_3d
            self.generator.to(memory_format=layout)
            self.critic.to(memory_format=layout)
            self.data = self.data.contiguous(memory_format=layout)
        self.g_opt, self.c_opt = (
            torch.optim.RMSprop(net.parameters(), 5e-5, foreach=True)
            if w.loss == "wgan"
            else torch.optim.Adam(net.parameters(), 1e-4, (0.0, 0.9), fused=True)
            for net in (self.generator, self.critic)
        )
        self.eager_critic = self.critic  # torch.compile cannot differentiate twice
        if args.compile:
            self.generator = torch.compile(self.generator, dynamic=False)
            self.critic = torch.compile(self.critic, dynamic=False)

    def precision(self) -> torch.autocast:
        return torch.autocast("cpu", torch.bfloat16, self.bf16)

    def fakes(self, count: int) -> tuple[Tensor, Tensor]:
        """With their one-hot classes, which have no columns if there are none."""
        latents = torch.randn(latent_shape(self.w, count))
        labels = latents.flatten(1)[:, self.w.latent :]
        if self.w.classes:
            labels.copy_(one_hot(torch.randint(self.w.classes, (count,)), self.w.classes))
        return self.generator(latents).float(), labels

    def score(self, critic: nn.Module, samples: Tensor, labels: Tensor) -> Tensor:
        if not self.w.classes:
            return critic(samples)
        if self.w.arch == "mlp":
            return critic(torch.cat([samples, labels], 1))
        outputs = critic(samples).flatten(1)
        return outputs[:, 0] + (outputs[:, 1:] * labels).sum(1)

    def penalty(self, real: Tensor, fake: Tensor, labels: Tensor) -> Tensor:
        mix = torch.rand(self.batch, *[1] * len(self.w.shape))
        between = (mix * real + (1 - mix) * fake).requires_grad_()
        total = self.score(self.eager_critic, between, labels).sum()
        (slope,) = torch.autograd.grad(total, between, create_graph=True)
        return 10 * (slope.flatten(1).norm(dim=1) - 1).square().mean()

    def update(self, optimizer: torch.optim.Optimizer, loss: Tensor) -> None:
        optimizer.zero_grad()
        loss.backward()
        if self.ranks > 1:
            grads = [p.grad for p in optimizer.param_groups[0]["params"]]
            for work in [dist.all_reduce(g, async_op=True) for g in grads]:
                work.wait()
            torch._foreach_div_(grads, self.ranks)
        optimizer.step()

    def update_critic(self, fake: Tensor, labels: Tensor) -> None:
        real = self.data[torch.randint(SAMPLES, (self.batch,))]
        with self.precision():
            if self.w.arch == "dcgan" and self.w.loss not in ("wgan-gp", "wgan-sn"):
                # Batch norm sees real and fake apart.
                scores = [self.score(self.critic, each, labels) for each in (fake, real)]
            else:
                twice = torch.cat([labels, labels]) if self.w.classes else labels
                scores = self.score(self.critic, torch.cat([fake, real]), twice).chunk(2)
            loss = critic_loss(self.w.loss, *scores)
            if self.w.loss == "wgan-gp":
                loss = loss + self.penalty(real, fake, labels)
        self.update(self.c_opt, loss)
        if self.w.loss == "wgan":
            with torch.no_grad():
                for p in self.c_opt.param_groups[0]["params"]:
                    p.clamp_(-0.01, 0.01)

    def step(self) -> None:
        with torch.no_grad(), self.precision():
            if self.w.arch == "mlp":  # no batch norm, so one pass serves every critic update
                made = self.fakes(CRITIC_UPDATES * self.batch)
                fakes = list(zip(*(each.split(self.batch) for each in made), strict=True))
            else:
                fakes = [self.fakes(self.batch) for _ in range(CRITIC_UPDATES)]
        self.eager_critic.requires_grad_(True)
        for fake, labels in fakes:
            self.update_critic(fake, labels)
        self.eager_critic.requires_grad_(False)
        with self.precision():
            loss = generator_loss(self.w.loss, self.score(self.critic, *self.fakes(self.batch)))
        self.update(self.g_opt, loss)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    add_arguments(parser)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--compile", action="store_true")
    parser.add_argument("--channels-last", action="store_true")
    parser.add_argument("--bf16", action="store_true")
    args = parser.parse_args()

    ranks = int(os.environ.get("WORLD_SIZE", 1))
    if ranks > 1:
        os.environ.setdefault("GLOO_SOCKET_IFNAME", "lo")
        dist.init_process_group("gloo")
    torch.set_num_threads(args.threads)
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    step = Training(chosen_workload(args), args, ranks).step
    if ranks > 1:
        torch.manual_seed(1 + dist.get_rank())

    def timed_step() -> float:
        start = time.perf_counter()
        step()
        return time.perf_counter() - start

    warm_up = [timed_step() for _ in range(2)]
    count = torch.tensor(max(3, int(args.seconds / warm_up[-1])))
    if ranks > 1:
        dist.broadcast(count, 0)
    times = [timed_step() for _ in range(count)]
    if ranks == 1 or dist.get_rank() == 0:
        peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        step_ms = round(1e3 * statistics.median(times), 2)
        result = {**vars(args), "ranks": ranks, "step_ms": step_ms, "peak_mb": peak_mb}
        print(json.dumps(result), flush=True)
    if ranks > 1:
        dist.barrier()
        os._exit(0)  # gloo's threads sometimes abort while Python shuts down


if __name__ == "__main__":
    main()
