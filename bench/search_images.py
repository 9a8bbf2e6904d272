#!/usr/bin/env python3
"""Compares recipes for images at a fixed CPU time, in the features of a pretrained ResNet-18.

    search_images.py QUEUE FOLDER

Each line of the file QUEUE is one run on one thread. It has options of `wgan_dist train`, and:

    --real FILE.npy  the uint8 images that samples are compared with
    --seconds N      the CPU time that --steps and the decay of the rates are fitted to [60]
    --count N        images on each side of the distance, which compares only at equal counts [2000]

A line that starts with `*` has options for all the lines below it, and `#` starts a comment. The
queue is read again before each run, so it can be changed meanwhile, and lines that have a result
are passed over. FOLDER gets a line of results.jsonl, a run and a picture of samples for each.
This needs torch and timm, which downloads the network's weights.
"""

import argparse
import functools
import json
import resource
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import timm
import torch
from harness import PROGRAM
from numpy.typing import NDArray
from score import frechet, share_inside

JUDGED_SIZE = (96, 96)
COVERAGE_COUNT = 2000  # images on each side of precision and recall
PROBE_SHARE = 0.03  # of the budget, which is spent on timing a step

Features = NDArray[np.float64]


@functools.cache
def judge() -> torch.nn.Module:
    network: torch.nn.Module = timm.create_model("resnet18.a1_in1k", pretrained=True, num_classes=0)
    return network.eval().to(memory_format=torch.channels_last)


def features(images: NDArray[np.uint8]) -> Features:
    mean = torch.tensor(timm.data.IMAGENET_DEFAULT_MEAN)[:, None, None]
    deviation = torch.tensor(timm.data.IMAGENET_DEFAULT_STD)[:, None, None]
    parts = []
    for batch in torch.from_numpy(images).split(20):
        pixels = batch.reshape(*batch.shape[:3], -1).permute(0, 3, 1, 2).expand(-1, 3, -1, -1) / 255
        pixels = torch.nn.functional.interpolate(
            pixels, JUDGED_SIZE, mode="bilinear", antialias=True
        )
        scaled = ((pixels - mean) / deviation).contiguous(memory_format=torch.channels_last)
        with torch.inference_mode():
            parts.append(judge()(scaled).numpy())
    return np.concatenate(parts, dtype=np.float64)


@functools.cache
def real_features(path: Path, count: int) -> Features:
    return features(np.random.default_rng(0).permutation(np.load(path))[:count])


def cpu_seconds(*words: object) -> float:
    """Runs the program. Unlike the time on the clock, this hardly depends on other jobs."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    line = [str(word) for word in (PROGRAM, *words, "--threads", 1)]
    subprocess.run(line, check=True, capture_output=True, text=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def train(run: Path, options: list[str], steps: int) -> float:
    shutil.rmtree(run, ignore_errors=True)
    only_at_the_end = ["--measure-every", 10**9, "--checkpoint-every", 0]
    length = ["--steps", steps, "--decay-steps", steps]
    return cpu_seconds("train", *options, *length, *only_at_the_end, "--out", run)


def steps_that_fit(run: Path, options: list[str], seconds: float) -> int:
    overhead = train(run, options, 1)
    steps = 20
    while (spent := train(run, options, 1 + steps) - overhead) < PROBE_SHARE * seconds / 2:
        steps *= 4
    return int((seconds - overhead) * steps / spent)


def measure(run: Path, line: str) -> dict[str, object]:
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--real", type=Path, required=True)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--steps", type=int)
    own, options = parser.parse_known_args(shlex.split(line))
    steps = own.steps or steps_that_fit(run, options, own.seconds)
    seconds = train(run, options, steps)
    cpu_seconds("sample", run, "-n", 100, "--seed", 1, "-o", run / "grid.png")
    cpu_seconds("sample", run, "-n", own.count, "--seed", 1, "-o", run / "judged.npy")
    real, fake = real_features(own.real, own.count), features(np.load(run / "judged.npy"))
    return {
        "steps": steps,
        "cpu_seconds": round(seconds),
        "frechet": round(frechet(real, fake), 1),
        "precision": round(share_inside(real[:COVERAGE_COUNT], fake[:COVERAGE_COUNT]), 3),
        "recall": round(share_inside(fake[:COVERAGE_COUNT], real[:COVERAGE_COUNT]), 3),
    }


def queued_lines(queue: Path) -> list[str]:
    lines, shared = [], ""
    for text in queue.read_text().splitlines():
        line = text.partition("#")[0].strip()
        if line.startswith("*"):
            shared = line[1:]
        elif line:
            lines.append(f"{shared} {line}".strip())
    return lines


def search(queue: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    results = folder / "results.jsonl"
    results.touch()
    while True:
        done = [json.loads(row)["line"] for row in results.read_text().splitlines()]
        waiting = [line for line in queued_lines(queue) if line not in done]
        if not waiting:
            return
        number = len(done) + 1
        try:
            outcome = measure(folder / str(number), waiting[0])
        except subprocess.CalledProcessError as failure:  # such as a run that diverges
            outcome = {"error": failure.stderr.strip()}
        row = json.dumps({"run": number, **outcome, "line": waiting[0]})
        with results.open("a") as file:
            print(row, file=file)
        print(row, flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    torch.set_num_threads(1)
    search(Path(sys.argv[1]), Path(sys.argv[2]))
