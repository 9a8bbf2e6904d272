"""Makes lognormal random fields, and compares samples with them.

fields.py make fields.npy
fields.py compare fields.npy samples.npy
"""

import json
import sys

import numpy as np
from numpy.typing import NDArray

SIDE, COUNT, LOG_DEVIATION = 64, 4000, 1.5
FREQUENCIES = np.fft.fftfreq(SIDE) * SIDE
WAVENUMBERS = np.hypot(FREQUENCIES[:, None], FREQUENCIES)


def make(path: str) -> None:
    """The logarithm is Gaussian, with power 1 / (k^2 + 4) and no mean."""
    amplitude = np.where(WAVENUMBERS > 0, 1 / np.sqrt(WAVENUMBERS**2 + 4), 0)
    noise = np.random.default_rng(0).normal(size=(COUNT, SIDE, SIDE))
    gaussian = np.fft.ifft2(np.fft.fft2(noise) * amplitude).real
    np.save(path, np.exp(LOG_DEVIATION * gaussian / gaussian.std()).astype(np.float32))


def radial_power(fields: NDArray[np.float64]) -> NDArray[np.float64]:
    """In bins of one wavenumber, from 1 out to the corners."""
    power = (np.abs(np.fft.fft2(fields)) ** 2).mean(0)
    bins = np.rint(WAVENUMBERS).astype(int)
    return np.bincount(bins.ravel(), power.ravel())[1:].astype(np.float64)


def compare(real_path: str, samples_path: str) -> None:
    real, samples = (np.log(np.load(path).astype(float)) for path in (real_path, samples_path))
    shares = np.linspace(0, 1, 2001)
    below = np.searchsorted(np.sort(samples, None), np.quantile(real, shares)) / samples.size
    ratios = radial_power(samples) / radial_power(real)
    figures = {
        "pixel_ks": round(float(np.abs(below - shares).max()), 4),
        "worst_power_error": round(float(np.abs(ratios - 1).max()), 3),
        "power_ratios": ratios.round(2).tolist(),
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["make", path]:
            make(path)
        case ["compare", real_path, samples_path]:
            compare(real_path, samples_path)
        case _:
            sys.exit(__doc__)
