"""Simulated data whose right answers are known, and scores that share no code with wgan_dist.

science.py make TASK            writes the task's files into the current folder
science.py score TASK SAMPLES   prints one JSON line

TASK       Files                                        SAMPLES
showers    showers_{train,test}.h5: /showers, /energy   .npy, for showers_test.h5:/energy
maps       maps_{train,test}.npy                        .npy, of any square size from 32 up
cosmology  cosmology_{train,test}.npy and their         .npy, for cosmology_test_parameters.npy
           _parameters.npy
zoom       those of maps, and coarse_{train,test}.npy   .npy, for coarse_test.npy
events     events.csv, with a column `weight`           .csv
strain     strain.npy, from strain.hdf5: 32 s of LIGO   .npy of windows
           strain at 4,096 Hz, as GWOSC publishes it
"""

import json
import sys
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import h5py
import numpy as np
import pandas as pd
from scipy import signal, special, stats
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import cross_val_score

Array = Any  # NumPy's own types say nothing of shapes, which are what matters here
SPLITS = (("train", 1), ("test", 2))


def detector_auc(real: Array, fake: Array) -> float:
    is_fake = np.repeat([0, 1], [len(real), len(fake)])
    detector = HistGradientBoostingClassifier(max_iter=60, random_state=0)
    aucs = cross_val_score(detector, np.r_[real, fake], is_fake, cv=2, scoring="roc_auc")
    return float(aucs.mean())


def worst(ratios: Array) -> float:
    return float(np.abs(np.asarray(ratios) - 1).max())


def make_showers(layers: int = 10, spot_mev: float = 5.0, seen: float = 1.0) -> None:
    """Electromagnetic showers of 1 GeV to 1 TeV in layers x 4 angles x 9 rings, in MeV."""
    for (split, seed), count in zip(SPLITS, (30000, 10000), strict=True):
        rng = np.random.default_rng(seed)
        energy = 10 ** rng.uniform(3, 6, count)
        y = np.log(energy / 8)
        z = rng.normal(size=(2, count))
        peak = (y - 0.858) * np.exp(z[0] / (1.26 * y - 1.4))
        shape = 1 + (0.21 + 0.52 * y) * np.exp((0.6 * z[0] + 0.8 * z[1]) / (0.86 * y - 0.58))
        depths = np.linspace(0, 32, layers + 1)
        along = np.diff(special.gammainc(shape[:, None], ((shape - 1) / peak)[:, None] * depths))
        age = (depths[1:] + depths[:-1]) / 2 / peak[:, None]
        core = ((0.05 + 0.14 * age) * rng.lognormal(0, 0.15, (count, 1)))[..., None] ** 2
        rings = np.array([0, 0.1, 0.2, 0.35, 0.55, 0.8, 1.2, 1.8, 2.8, 4.5]) ** 2
        outward = np.diff(0.85 * rings / (rings + core) + 0.15 * rings / (rings + 0.8))
        angles = np.arange(4) * np.pi / 2 - rng.uniform(0, 2 * np.pi, (count, 1))
        around = (1 + rng.uniform(0, 0.4, (count, 1)) * np.cos(angles)) / 4
        shares = (along[:, :, None, None] * around[:, None, :, None] * outward[:, :, None]).reshape(
            count, -1
        )
        mean = shares * (seen * energy * rng.normal(1, 0.007, count))[:, None]
        voxels = rng.gamma(rng.poisson(mean / spot_mev), spot_mev)
        with h5py.File(f"showers_{split}.h5", "w") as file:
            file["showers"], file["energy"] = (
                np.where(voxels < 0.5, 0, voxels).astype("f4"),
                energy[:, None],
            )


def score_showers(path: str) -> dict[str, float]:
    with h5py.File("showers_test.h5") as file:
        real, energy = file["showers"][:], file["energy"][:, 0]
    fake = np.load(path).reshape(real.shape)

    def summary(showers: Array) -> Array:
        cells = showers.reshape(len(showers), -1, 4, 9).astype(float)
        total = cells.sum((1, 2, 3)) + 1e-9
        layers, rings = cells.sum((2, 3)) / total[:, None], cells.sum((1, 2)) / total[:, None]
        return np.c_[
            total / energy,
            np.log(energy),
            layers,
            layers @ np.arange(layers.shape[1]),
            rings @ np.arange(9),
            (showers > 0).mean(1),
            showers.max(1) / total,
        ]

    a, b = summary(real), summary(fake)
    bins = [np.digitize(energy, [2e3, 1e4, 1e5, 5e5]) == i for i in range(5)]
    return {
        "response_error": worst([b[i, 0].mean() / a[i, 0].mean() for i in bins]),
        "resolution_error": worst([b[i, 0].std() / a[i, 0].std() for i in bins]),
        "occupancy_error": max(abs(b[i, -2].mean() - a[i, -2].mean()) for i in bins),
        "detector_auc": detector_auc(a, b),
    }


def wavenumbers(side: int) -> Array:
    """In cycles over 32 pixels."""
    axis = 32 * np.fft.fftfreq(side)
    return np.hypot(axis[:, None], axis)


def web_map(rng: np.random.Generator, sigma: float, slope: float) -> Array:
    """A periodic 32 x 32 density with a mean of exactly 1, by Zel'dovich's approximation."""
    axis = 64 * np.fft.fftfreq(64)
    k = np.hypot(axis[:, None], axis) + 1e-9
    amplitude = (k > 0.5) * k**-slope * np.exp(-(k**2) / 200)
    modes = (
        np.fft.fft2(rng.normal(size=(64, 64))) * sigma * amplitude / np.sqrt((amplitude**2).mean())
    )
    shifts = [
        np.fft.ifft2(1j * along * modes / k**2).real * 16 / np.pi for along in (axis[:, None], axis)
    ]
    cells, parts = np.divmod((np.indices((64, 64)) / 2 + shifts).reshape(2, -1), 1)
    mass = np.zeros(32 * 32)
    for i, j in np.ndindex(2, 2):  # each particle is shared among four cells
        cell = (cells[0] + i) % 32 * 32 + (cells[1] + j) % 32
        mass += np.bincount(
            cell.astype(int), abs(1 - i - parts[0]) * abs(1 - j - parts[1]), 32 * 32
        )
    return (0.05 + 0.95 * mass.reshape(32, 32) / 4).astype("f4")


def coarsen(maps: Array) -> Array:
    return maps.reshape(-1, 8, 4, 8, 4).mean((2, 4))


def make_maps(sigma: float = 1.2, slope: float = 0.8) -> None:
    for (split, seed), count in zip(SPLITS, (8000, 2000), strict=True):
        rng = np.random.default_rng(seed)
        maps = np.stack([web_map(rng, sigma, slope) for _ in range(count)])
        np.save(f"maps_{split}.npy", maps)
        np.save(f"coarse_{split}.npy", coarsen(maps))


def map_statistics(maps: Array) -> dict[str, Array]:
    logs, k = np.log(maps.clip(1e-6)), wavenumbers(maps.shape[1])
    edges = (0.5, 1.5, 3.5, 6.5, 10.5, 16.5, 23)
    shells = [(k > low) & (k <= high) for low, high in pairwise(edges)]
    modes, log_modes = np.fft.fft2(maps - 1), np.fft.fft2(logs, norm="ortho")
    is_peak = np.all(
        [logs > np.roll(logs, (i, j), (1, 2)) for i in (-1, 0, 1) for j in (-1, 0, 1) if i or j], 0
    )
    steps = ((logs - np.roll(logs, 1, 1)) ** 2).mean(2) + ((logs - np.roll(logs, 1, 2)) ** 2).mean(
        1
    )
    return {
        "spectrum": np.stack([(abs(log_modes[:, s]) ** 2).mean(1) for s in shells], 1),
        "bispectrum": np.stack(
            [(np.fft.ifft2(modes * s).real ** 3).mean((1, 2)) for s in shells[1:4]], 1
        ),
        "peaks": np.stack(
            [
                (is_peak & (maps > a) & (maps <= b)).mean((1, 2))
                for a, b in ((1, 2), (2, 4), (4, 1e9))
            ],
            1,
        ),
        "steps": np.c_[steps[:, 0], steps[:, 1:].mean(1)],
    }


def score_maps(path: str) -> dict[str, float]:
    fake = np.load(path)[:2000]
    a, b = map_statistics(np.load("maps_test.npy")), map_statistics(fake)
    scores = {
        f"{name}_error": worst(b[name].mean(0) / a[name].mean(0))
        for name in ("spectrum", "bispectrum", "peaks")
    }
    scores |= {
        "seam": b["steps"][:, 0].mean() / b["steps"][:, 1].mean(),
        "mass_error": worst(fake.mean((1, 2))),
    }
    if fake.shape[1] == 32:
        scores["detector_auc"] = detector_auc(np.hstack([*a.values()]), np.hstack([*b.values()]))
    return scores


def score_zoom(path: str) -> dict[str, float]:
    coarse_error = np.log(coarsen(np.load(path)) / np.load("coarse_test.npy"))
    return score_maps(path) | {"coarse_error": np.sqrt((coarse_error**2).mean())}


def make_cosmology(
    lowest: tuple[float, float] = (0.5, 0.4), highest: tuple[float, float] = (1.5, 1.2)
) -> None:
    for (split, seed), count in zip(SPLITS, (8000, 2000), strict=True):
        rng = np.random.default_rng(seed)
        parameters = rng.uniform(lowest, highest, (count, 2))
        np.save(f"cosmology_{split}.npy", np.stack([web_map(rng, *pair) for pair in parameters]))
        np.save(f"cosmology_{split}_parameters.npy", parameters)


def score_cosmology(path: str) -> dict[str, float]:
    """How strongly the maps respond to each parameter, over how strongly the real ones do."""
    parameters, k = np.load("cosmology_test_parameters.npy"), wavenumbers(32)

    def responses(maps: Array) -> Array:
        logs = np.log(maps.clip(1e-6))
        power = abs(np.fft.fft2(logs)) ** 2
        tilt = np.log(power[:, (k > 1.5) & (k < 4)].mean(1) / power[:, (k > 7) & (k < 12)].mean(1))
        return np.array(
            [
                np.polyfit(parameters[:, 0], logs.std((1, 2)), 1)[0],
                np.polyfit(parameters[:, 1], tilt, 1)[0],
            ]
        )

    return dict(
        zip(
            ("sigma_response", "slope_response"),
            responses(np.load(path)) / responses(np.load("cosmology_test.npy")),
            strict=True,
        )
    )


def make_events(drawn_pt: float = 60.0) -> None:
    """Z to two muons, with too much momentum. The weights undo that, and a tenth are negative."""
    rng, count = np.random.default_rng(1), 50000
    low, high = stats.cauchy.cdf([60, 120], 91.19, 1.25)
    mass = stats.cauchy.ppf(rng.uniform(low, high, count), 91.19, 1.25)
    pt, rapidity, phi = (
        rng.exponential(drawn_pt, count),
        rng.normal(0, 1.2, count),
        rng.uniform(-np.pi, np.pi, count),
    )
    boson = np.c_[pt * np.cos(phi), pt * np.sin(phi), np.hypot(mass, pt) * np.sinh(rapidity)]
    energy = np.hypot(mass, pt) * np.cosh(rapidity)
    direction = stats.uniform_direction(3).rvs(count, rng)
    columns: dict[str, Array] = {}
    for muon, sign in ((1, 1), (2, -1)):
        at_rest = sign * direction * mass[:, None] / 2
        p = (
            at_rest
            + boson * (((at_rest * boson).sum(1) / (energy + mass) + mass / 2) / mass)[:, None]
        )
        across = np.hypot(p[:, 0], p[:, 1])
        columns |= {
            f"pt{muon}": across,
            f"eta{muon}": np.arcsinh(p[:, 2] / across),
            f"phi{muon}": np.arctan2(p[:, 1], p[:, 0]),
        }
    columns["weight"] = np.exp(pt / drawn_pt - pt / 15) * np.where(rng.random(count) < 0.1, -1, 1)
    pd.DataFrame(columns).to_csv("events.csv", index=False, float_format="%.6g")


def score_events(path: str) -> dict[str, float]:
    """Each figure over its true value."""
    d = pd.read_csv(path)
    mass = np.sqrt(2 * d.pt1 * d.pt2 * (np.cosh(d.eta1 - d.eta2) - np.cos(d.phi1 - d.phi2)))
    pt = abs(d.pt1 * np.exp(1j * d.phi1) + d.pt2 * np.exp(1j * d.phi2))
    return {
        "mean_pt": pt.mean() / 15,
        "tail": (pt > 60).mean() / np.exp(-4),
        "peak_width": stats.iqr(mass) / 2.40,
    }


def make_strain() -> None:
    with h5py.File("strain.hdf5") as file:
        np.save("strain.npy", file["strain/Strain"][:])


def score_strain(path: str) -> dict[str, float]:
    """The median ratio of the samples' power to the data's, in each band."""
    fake, strain = np.load(path), np.load("strain.npy")
    fake = fake.reshape(len(fake), -1)
    real = strain[: len(strain) // fake.shape[1] * fake.shape[1]].reshape(-1, fake.shape[1])
    (hertz, a), (_, b) = (
        signal.periodogram(windows, 4096, "blackmanharris") for windows in (real, fake)
    )
    bands = ((4, 20), (20, 60), (60, 300), (300, 1000), (1000, 1600))
    return {
        f"{low}-{high} Hz": np.median((b.mean(0) / a.mean(0))[(hertz >= low) & (hertz < high)])
        for low, high in bands
    }


TASKS: dict[str, tuple[Callable[[], None], Callable[[str], dict[str, float]]]] = {
    "showers": (make_showers, score_showers),
    "maps": (make_maps, score_maps),
    "zoom": (make_maps, score_zoom),
    "cosmology": (make_cosmology, score_cosmology),
    "events": (make_events, score_events),
    "strain": (make_strain, score_strain),
}

if __name__ == "__main__":
    match sys.argv[1:]:
        case ["make", task] if task in TASKS:
            TASKS[task][0]()
        case ["score", task, samples] if task in TASKS:
            print(
                json.dumps(
                    {name: float(f"{value:.4g}") for name, value in TASKS[task][1](samples).items()}
                )
            )
        case _:
            sys.exit(__doc__)
