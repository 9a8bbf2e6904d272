#!/usr/bin/env python3
"""Times exact W1 beside POT and SciPy, and prints a Markdown table.

usage: OMP_NUM_THREADS=1 experiments/time_distances.py build/wgan_dist    (pip install pot scipy)
"""

import json
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import ot
from numpy.typing import NDArray
from scipy import optimize, spatial

Points = NDArray[np.float64]
REPEATS = 3


def cases() -> dict[str, tuple[Points, Points]]:
    random = np.random.default_rng(1)
    normal = random.standard_normal

    def ring(sigma: float) -> Points:
        angles = random.integers(0, 8, 2000) * np.pi / 4
        centres: Points = np.stack([np.cos(angles), np.sin(angles)], axis=1)
        return centres + sigma * normal((2000, 2))

    return {
        "2-D Gaussians": (normal((2000, 2)), normal((2000, 2))),
        "the same, 1 apart": (normal((2000, 2)), normal((2000, 2)) + [1, 0]),
        "8 Gaussians, sharp and blurred": (ring(0.01), ring(0.1)),
        "8 Gaussians and a collapsed blob": (ring(0.01), 0.02 * normal((2000, 2))),
        "10-D Gaussians": (normal((2000, 10)), normal((2000, 10))),
        "100-D Gaussians": (normal((2000, 100)), normal((2000, 100))),
        "784-D Gaussians": (normal((2000, 784)), normal((2000, 784))),
        "2-D, 2,000 against 1,531": (normal((2000, 2)), normal((1531, 2))),
    }


def costs(a: Points, b: Points) -> Points:
    """By whichever of the two libraries is faster for this many features."""
    few = a.shape[1] <= 10
    return np.asarray(spatial.distance.cdist(a, b) if few else ot.dist(a, b, metric="euclidean"))


def by_pot(a: Points, b: Points) -> float:
    return float(ot.emd2([], [], costs(a, b), numItermax=10**9))


def by_scipy(a: Points, b: Points) -> float:
    matrix = costs(a, b)
    return float(matrix[optimize.linear_sum_assignment(matrix)].mean())


def by_program(*files: Path) -> float:
    line = [sys.argv[1], "distance", *map(str, files), "--json", "--threads", "1"]
    return float(json.loads(subprocess.run(line, check=True, capture_output=True).stdout)["w1"])


def cpu_seconds() -> float:
    """Of this process and its finished children. Other work on the machine hardly changes it."""
    usages = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def timed(solve: Callable[..., float], *inputs: object) -> tuple[float, float]:
    """The result and the best CPU time in milliseconds. What takes seconds is run only once."""
    times: list[float] = []
    while len(times) < REPEATS and sum(times) < 2000:
        began = cpu_seconds()
        result = solve(*inputs)
        times.append(1000 * (cpu_seconds() - began))
    return result, min(times)


def compare(name: str, a: Points, b: Points, folder: Path) -> None:
    np.save(folder / "a.npy", a)
    np.save(folder / "b.npy", b)
    ours, our_time = timed(by_program, folder / "a.npy", folder / "b.npy")
    theirs, pot_time = timed(by_pot, a, b)
    scipy_time = timed(by_scipy, a, b)[1] if len(a) == len(b) else np.inf
    scipy_text = f"{scipy_time:.0f}" if len(a) == len(b) else "cannot"
    ratio = min(pot_time, scipy_time) / our_time
    cells = f"{our_time:.0f} | {pot_time:.0f} | {scipy_text} | {ratio:.1f}"
    print(f"| {name} | {cells} | {abs(ours / theirs - 1):.0e} |", flush=True)


def main() -> None:
    print("| points | wgan_dist, ms | POT, ms | SciPy, ms | times as fast | relative difference |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name, (a, b) in cases().items():
            compare(name, a, b, Path(folder))


if __name__ == "__main__":
    main()
