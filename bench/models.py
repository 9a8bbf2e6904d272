"""Barely trained models, each as a run, through the C API, and with twins in PyTorch."""

import ctypes
import functools
from ctypes import c_char_p, c_size_t, c_uint64, c_void_p

import numpy as np
import torch
from harness import BUILD, PROGRAM, SCRATCH, images, output_of, saved, saved_table, table
from numpy.typing import NDArray
from torch import Tensor, nn
from torch_networks import latent_shape, networks
from workloads import Workload

library = ctypes.CDLL(str(BUILD / "libwgan.so"))
library.wgan_open.argtypes, library.wgan_open.restype = [c_char_p], c_void_p
library.wgan_close.argtypes, library.wgan_close.restype = [c_void_p], None
library.wgan_sample_size.argtypes, library.wgan_sample_size.restype = [c_void_p], c_size_t
library.wgan_sample.argtypes = [c_void_p, c_void_p, c_size_t, c_uint64, c_uint64, *[c_void_p] * 2]
library.wgan_score.argtypes = [c_void_p, c_void_p, c_size_t, c_void_p, c_void_p]

TABLE = table(12_000, 6, 4)
TABLE_FEATURES = 6 + sum(TABLE[f"c{i}"].nunique() for i in range(4))
KINDS = {
    "points": Workload("mlp", (2,), 8, 128, 64, "wgan"),
    "table": Workload("mlp", (TABLE_FEATURES,), 32, 200, 64, "wgan-gp"),
    "32 x 32 images": Workload("dcgan", (1, 32, 32), 100, 64, 64, "wgan"),
    "56 x 56 x 3 images": Workload("dcgan", (3, 56, 56), 100, 40, 16, "wgan-gp"),
}


def for_inference(network: nn.Sequential) -> nn.Module:
    """As fast as we know how: channels last, and batch norm folded into the weights."""
    layers: list[nn.Module] = []
    for layer in network.eval():
        if isinstance(layer, nn.BatchNorm2d):
            layer = nn.utils.fuse_conv_bn_eval(layers[-1], layer, layers.pop().transposed)
        layers.append(layer)
    return nn.Sequential(*layers).to(memory_format=torch.channels_last).requires_grad_(False)


class Model:
    def __init__(self, kind: str) -> None:
        self.w = w = KINDS[kind]
        name = str([*KINDS].index(kind))
        if kind == "table":
            self.data = saved_table(f"{name}.csv", TABLE)
        elif kind == "points":
            self.data = saved(name, np.random.default_rng(0).random((12_000, 2), np.float32))
        else:
            self.data = saved(name, images(4000, w.shape[1], w.shape[2], w.shape[0]))
        self.run = SCRATCH / f"run{name}"
        self.options: list[object] = ["--data", self.data, "--critic-warmup", 0]
        for option in ("arch", "latent", "width", "batch", "loss"):
            self.options += [f"--{option}", getattr(w, option)]
        self.options += ["--critic-width", w.width]
        self.options += ["--batch-norm", "none"] if w.arch == "mlp" else []
        output_of(PROGRAM, *self.options, "--steps", 2, "--out", self.run)
        self.handle = library.wgan_open(bytes(self.run))
        self.generator, self.critic = map(for_inference, networks(w))
        self.block = 128 if w.arch == "dcgan" else 2048  # PyTorch's fastest

    def sample(self, count: int, seed: int = 0, first: int = 0) -> NDArray[np.float64]:
        samples = np.empty((count, library.wgan_sample_size(self.handle)))
        if library.wgan_sample(self.handle, samples.ctypes.data, count, seed, first, None, None):
            raise RuntimeError("wgan_sample failed")
        return samples

    def score(self, samples: NDArray[np.float64]) -> NDArray[np.float32]:
        scores = np.empty(len(samples), np.float32)
        addresses = scores.ctypes.data, samples.ctypes.data
        if library.wgan_score(self.handle, addresses[0], len(samples), addresses[1], None):
            raise RuntimeError("wgan_score failed")
        return scores

    def torch_sample(self, count: int) -> Tensor:
        sizes = [min(self.block, count - first) for first in range(0, count, self.block)]
        with torch.inference_mode():
            blocks = [self.generator(torch.randn(latent_shape(self.w, size))) for size in sizes]
            return torch.cat(blocks) if count > self.block else blocks[0]

    def torch_score(self, samples: Tensor) -> Tensor:
        with torch.inference_mode():
            return torch.cat([self.critic(block) for block in samples.split(self.block)])


model = functools.cache(Model)
