"""The training step, beside PyTorch and JAX."""

import argparse
import functools
import json
import os
import sys
from collections.abc import Callable

import numpy as np
from harness import (
    BUILD,
    CORES,
    ONLY,
    PROGRAM,
    ROOT,
    best_of,
    compare_timers,
    figure,
    in_turn,
    output_of,
    print_heading,
    print_row,
    ratio,
    saved,
)
from workloads import CRITIC_UPDATES, WORKLOADS, add_arguments, chosen_workload

# The arithmetic of a step, counted as direct convolution does it.
GFLOP = {
    "table-gp": 1.1,
    "mlp": 4.3,
    "mlp-gp": 6.6,
    "dcgan32": 87,
    "dcgan32-gp": 131,
    "dcgan64": 528,
}
VARIANTS = [
    "table-gp --width 75 --batch 500",
    "table-gp --width 256 --batch 8",
    "table-gp --width 512 --batch 1024",
    "mlp --width 300 --batch 50",
    "mlp --width 1024 --batch 256",
    "mlp --batch 2",
    "mlp-gp --width 200 --batch 17",
    "mlp --loss wgan-sn",
    "mlp --loss gan-minimax --classes 7",
    "dcgan32 --width 24 --batch 100",
    "dcgan32 --width 90 --batch 21",
    "dcgan32 --batch 16",
    "dcgan32 --batch 2",
    "dcgan32-gp --width 40 --batch 8",
    "dcgan64 --width 32 --batch 12",
    "dcgan32 --loss wgan-sn --width 48 --shape 3x28x28",
    "dcgan32 --loss gan --width 32 --classes 10",
    "dcgan32-gp --width 20 --batch 24 --shape 5x45x37",
    "dcgan32 --width 16 --batch 4 --shape 1x128x128",
    "dcgan32 --width 32 --batch 32 --shape 2x500",
    "dcgan32 --width 16 --batch 8 --shape 1x24x24x24",
    "dcgan32 --width 32 --batch 8 --shape 1x32x32x32",
]

Timers = dict[str, Callable[[], float]]


def step_ms(*words: object) -> float:
    return float(json.loads(output_of(*words, "--seconds", 1).splitlines()[-1])["step_ms"])


def parse(job: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser()
    add_arguments(parser)
    return parser.parse_args(job.split())


def our_options(job: str) -> list[object]:
    """Other samples than the workload's need files, and then every setting spelled out."""
    args = parse(job)
    if not (args.shape or args.classes or args.loss):
        return [*job.split()]
    w, random = chosen_workload(args), np.random.default_rng(0)
    data = saved("samples", random.random((512, *w.shape), np.float32))
    options: list[object] = ["--data", data, "--layout", "nc" + "dhw"[4 - len(w.shape) :]]
    if w.classes:
        options += ["--condition", saved("labels", random.integers(0, w.classes, 512))]
    critic_has_norm = w.loss not in ("wgan-gp", "wgan-sn")
    norm = "none" if w.arch == "mlp" else "both" if critic_has_norm else "generator"
    for name in ("arch", "latent", "width", "batch", "loss"):
        options += [f"--{name}", getattr(w, name)]
    options += ["--critic-width", w.width, "--critic-arch", w.arch, "--batch-norm", norm]
    return [*options, "--critic-steps", CRITIC_UPDATES]


def timers(lines: dict[str, list[object]]) -> Timers:
    return {name: functools.partial(step_ms, *line) for name, line in lines.items()}


def ours(job: str) -> Timers:
    bench = [PROGRAM, "bench", "--json", *our_options(job), "--threads"]
    ranks = [ROOT / "scripts/launch", CORES, *bench, 1]
    return timers({"ranks": ranks, "threads": [*bench, CORES]})


def peer_lines(job: str, every_form: bool) -> dict[str, list[object]]:
    w = chosen_workload(parse(job))
    script: list[object] = [ROOT / "bench/peers/torch_wgan.py", *job.split(), "--channels-last"]
    torch = [sys.executable, *script, "--threads", CORES]
    lines = {"PyTorch": torch}
    if len(w.shape) > 2:
        lines["PyTorch, channels first"] = [word for word in torch if word != "--channels-last"]
    if w.arch == "mlp" and w.loss in ("wgan", "wgan-gp") and not w.classes:
        lines["JAX"] = [sys.executable, ROOT / "bench/peers/jax_wgan.py", *job.split()]
    if python := os.environ.get("OPENBLAS_TORCH_PYTHON"):
        lines["PyTorch on OpenBLAS"] = [python, *torch[1:]]
    if every_form:
        launch = ["torch.distributed.run", "--nproc-per-node", CORES, "--master-addr", "127.0.0.1"]
        lines["torch.compile"] = [*torch, "--compile"]
        lines["PyTorch, gloo"] = [sys.executable, "-m", *launch, *script]
    return lines


def has_bf16() -> bool:
    """Without these instructions, a step in bf16 takes minutes."""
    with open("/proc/cpuinfo") as cpus:
        return "bf16" in cpus.read()


def standard() -> None:
    peak = float(output_of(BUILD / "bench/peak"))
    print_heading(
        "The standard workloads",
        *("Workload", f"{CORES} ranks, ms", f"{CORES} threads, ms", "Fastest peer", "Its ms"),
        *("Times as fast", f"Share of the peak, {peak:.0f} GFLOP/s", "PyTorch in bf16, ms"),
    )
    for name in (name for name in WORKLOADS if ONLY in name):
        own, lines = ours(name), peer_lines(name, every_form=True)
        bf16 = {"bf16": [*lines["PyTorch"], "--bf16"]} if has_bf16() else {}
        rounds = in_turn(own | timers(lines | bf16))
        times = [best_of(rounds, [form])[1] for form in own]
        peer, peer_ms = best_of(rounds, [*lines])
        print_row(
            *(f"`{name}`", *map(figure, times), peer, figure(peer_ms)),
            f"**{ratio(rounds, [*lines], [*own]):.2f}**",
            f"{1e3 * GFLOP[name] / min(times) / peak:.0%}",
            figure(best_of(rounds, ["bf16"])[1]) if bf16 else "not on this CPU",
        )


def variants() -> None:
    print_heading("Other sizes, losses and shapes")
    for job in VARIANTS:
        compare_timers(f"`{job}`", ours(job), timers(peer_lines(job, every_form=False)))
