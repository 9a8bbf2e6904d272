"""Drawing and scoring samples, through the command line and the C API."""

import itertools
from functools import partial
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import torch
from harness import SCRATCH, command, compare, flush_to_disk, print_heading, script
from models import KINDS, TABLE, Model, model
from numpy.typing import NDArray
from PIL import Image

BULK = {"points": 10**6, "table": 10**6, "32 x 32 images": 10_000, "56 x 56 x 3 images": 5000}
QUANTILES = TABLE.quantile(np.linspace(0, 1, 256), numeric_only=True)
CATEGORIES = {name: TABLE[name].unique() for name in TABLE if name not in QUANTILES}


def as_table(outputs: torch.Tensor) -> pd.DataFrame:
    """Numbers through their quantiles, and categories by the Gumbel trick."""
    columns, at = {}, len(QUANTILES.columns)
    for i, name in enumerate(QUANTILES):
        scores = np.linspace(-3, 3, len(QUANTILES))
        columns[name] = np.interp(outputs[:, i].numpy(), scores, QUANTILES[name]).round(i % 5)
    for name, levels in CATEGORIES.items():
        logits, at = outputs[:, at : at + len(levels)], at + len(levels)
        drawn = (logits - torch.rand(logits.shape).log_().neg_().log_()).argmax(1)
        columns[name] = pd.Categorical.from_codes(drawn.numpy(), levels)
    return pd.DataFrame(columns)


def torch_samples(m: Model, count: int) -> NDArray[np.generic] | pd.DataFrame:
    outputs = m.torch_sample(count)
    if m.w.arch == "dcgan":
        return np.asarray((outputs * 127.5 + 128).to(torch.uint8).permute(0, 2, 3, 1))
    return as_table(outputs) if m.data.suffix == ".csv" else np.asarray(outputs)


def as_doubles(samples: NDArray[np.generic] | pd.DataFrame) -> object:
    """Which is what the C API gives."""
    return samples if isinstance(samples, pd.DataFrame) else samples.astype(np.float64)


def torch_write(m: Model, count: int, path: Path) -> None:
    samples = torch_samples(m, count)
    if isinstance(samples, pd.DataFrame):
        samples.to_csv(path, index=False)
    elif path.suffix == ".npy":
        np.save(path, samples)
    elif path.suffix == ".h5":
        with h5py.File(path, "w") as file:
            file["samples"] = samples
    else:
        path.mkdir(exist_ok=True)
        for i, pixels in enumerate(samples):
            Image.fromarray(pixels).save(path / f"{i}.png")
        return
    flush_to_disk(path)


def to_files() -> None:
    def one(kind: str, count: int, suffix: str, peer: str) -> None:
        m, names = model(kind), itertools.count()
        compare(
            f"`sample`: {kind}, {count:,} to {suffix or 'PNG files'}",
            lambda: command(
                *("sample", m.run, "-n", count, "-o"),
                SCRATCH / (f"ours{suffix}" if suffix else f"ours{next(names)}"),
            )(),
            {peer: lambda: torch_write(m, count, SCRATCH / f"theirs{suffix}")},
        )

    line = command("sample", model("32 x 32 images").run, "-n", 1, "-o", SCRATCH / "one.npy")
    compare("`sample`: one image", line, {"PyTorch, import alone": script("import torch")})
    one("points", BULK["points"], ".npy", "PyTorch")
    one("table", BULK["table"], ".csv", "PyTorch, pandas")
    one("32 x 32 images", BULK["32 x 32 images"], ".npy", "PyTorch")
    one("56 x 56 x 3 images", BULK["56 x 56 x 3 images"], ".h5", "PyTorch, h5py")
    one("56 x 56 x 3 images", 1000, "", "PyTorch, Pillow")


def in_memory(kind: str) -> None:
    m, calls, count = model(kind), itertools.count(), BULK[kind] // 2
    peer = {"PyTorch": lambda: m.torch_sample(1)}
    compare(f"`wgan_sample`: {kind}, one", lambda: m.sample(1, seed=next(calls)), peer)
    compare(
        f"`wgan_sample`: {kind}, 256 in a row, one a call",
        lambda: [m.sample(1, first=next(calls)) for _ in range(256)],
        {"PyTorch": lambda: [m.torch_sample(1) for _ in range(256)]},
    )
    compare(
        f"`wgan_sample`: {kind}, {count:,}",
        lambda: m.sample(count),
        {"PyTorch": lambda: as_doubles(torch_samples(m, count))},
    )


def scoring(kind: str, count: int) -> None:
    m = model(kind)
    ours, theirs = m.sample(count), m.torch_sample(count)
    for some in (1, count):
        compare(
            f"`wgan_score`: {kind}, {some:,}",
            partial(m.score, ours[:some]),
            {"PyTorch": partial(m.torch_score, theirs[:some])},
        )
    if m.w.arch == "dcgan":
        compare(
            f"`score`: {kind}, {count:,}",
            command("score", m.run, "--data", m.data, "-o", SCRATCH / "scores.npy"),
            {"PyTorch": lambda: m.torch_score(theirs)},
        )


def run() -> None:
    print_heading("Sampling and scoring")
    to_files()
    for kind in KINDS:
        in_memory(kind)
    scoring("points", 200_000)
    scoring("32 x 32 images", 4000)
