"""Wasserstein GANs for DataFrames and arrays, trained by the program wgan_dist on MPI ranks.

model = wgan_dist.train(frame, out="runs/a", ranks=2)
synthetic = model.sample(1000, seed=1)
"""

from .model import Model, load, train
from .program import WganError, WganWarning

__all__ = ["Model", "WganError", "WganWarning", "load", "train"]
