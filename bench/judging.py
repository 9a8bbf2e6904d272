"""`distance`, `eval` and `report`. The peers do only the costliest part of each."""

import json

import numpy as np
import ot
from harness import SCRATCH, command, compare, print_heading, saved
from models import model
from numpy.typing import NDArray
from scipy import optimize, spatial

Points = NDArray[np.float64]


def point_sets() -> dict[str, tuple[Points, Points]]:
    random = np.random.default_rng(1)
    normal = random.standard_normal
    angles = random.integers(0, 8, 2000) * np.pi / 4
    ring = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    return {
        "2,000 points, 2-D": (normal((2000, 2)), normal((2000, 2))),
        "2,000 against 1,531": (normal((2000, 2)), normal((1531, 2))),
        "8 Gaussians against a blob": (ring + 0.01 * normal((2000, 2)), 0.02 * normal((2000, 2))),
        "701 points, 13-D": (normal((701, 13)), normal((701, 13))),
        "2,000 points, 784-D": (normal((2000, 784)), normal((2000, 784))),
    }


def costs(a: Points, b: Points) -> Points:
    """By whichever of the two libraries is faster for this many features."""
    few = a.shape[1] <= 16
    return np.asarray(spatial.distance.cdist(a, b) if few else ot.dist(a, b, metric="euclidean"))


def by_pot(a: Points, b: Points) -> float:
    return float(ot.emd2([], [], costs(a, b), numItermax=10**9))


def by_scipy(a: Points, b: Points) -> float:
    matrix = costs(a, b)
    return float(matrix[optimize.linear_sum_assignment(matrix)].mean())


def distance(title: str, a: Points, b: Points) -> None:
    ours = command("distance", saved("a", a), saved("b", b), "--json")
    np.testing.assert_allclose(json.loads(str(ours()))["w1"], by_pot(a, b), rtol=1e-7)
    peers = {"POT": lambda: by_pot(a, b), "SciPy": lambda: by_scipy(a, b)}
    if len(a) != len(b) or "blob" in title:  # SciPy cannot, or takes ten times as long
        del peers["SciPy"]
    compare(f"`distance`: {title}", ours, {**peers})


def evaluation(kind: str, count: int) -> None:
    m = model(kind)
    real = np.load(m.data)[: 2 * count].reshape(2, count, -1).astype(float)
    fake = m.sample(count)

    def judge() -> object:
        m.torch_sample(count)
        return by_pot(real[0], fake), by_pot(real[0], real[1])

    for name, options in {"eval": [], "report": ["-o", SCRATCH / "report.html"]}.items():
        ours = command(name, m.run, "--samples", count, *options)
        compare(f"`{name}`: {kind}, {count:,}", ours, {"PyTorch, POT": judge})


def run() -> None:
    print_heading("Judging")
    for title, (a, b) in point_sets().items():
        distance(title, a, b)
    evaluation("points", 3000)
    evaluation("32 x 32 images", 2000)
