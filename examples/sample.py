"""Draws samples from a trained model into a NumPy array, through ctypes.

    python3 sample.py RUN COUNT OUT.npy

WGAN_LIBRARY names libwgan.so where the system would not find it.
"""

import ctypes
import itertools
import os
import sys
from ctypes import c_char_p, c_size_t, c_uint64, c_void_p

import numpy as np
from numpy.typing import NDArray

library = ctypes.CDLL(os.environ.get("WGAN_LIBRARY", "libwgan.so"))
library.wgan_open.argtypes, library.wgan_open.restype = [c_char_p], c_void_p
library.wgan_close.argtypes, library.wgan_close.restype = [c_void_p], None
library.wgan_error.restype = c_char_p
library.wgan_extent.argtypes, library.wgan_extent.restype = [c_void_p, c_size_t], c_size_t
library.wgan_sample.argtypes = [c_void_p, c_void_p, c_size_t, c_uint64, c_uint64, *[c_void_p] * 2]


def sample(run: str, count: int, seed: int) -> NDArray[np.float64]:
    model = library.wgan_open(os.fsencode(run))
    if not model:
        raise OSError(library.wgan_error().decode(errors="replace"))
    try:
        extents = (library.wgan_extent(model, axis) for axis in itertools.count())
        samples = np.empty((count, *itertools.takewhile(bool, extents)))
        if library.wgan_sample(model, samples.ctypes.data, count, seed, 0, None, None) != 0:
            raise RuntimeError(library.wgan_error().decode(errors="replace"))
        return samples
    finally:
        library.wgan_close(model)


if __name__ == "__main__":
    run, count, out = sys.argv[1:]
    np.save(out, sample(run, int(count), seed=1))
