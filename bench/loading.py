"""Starting, and reading each format. `info` also checks the values and fits their encoding."""

import gzip
import struct
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
from harness import (
    CORES,
    SCRATCH,
    command,
    compare,
    images,
    print_heading,
    saved,
    saved_table,
    script,
    table,
)
from numpy.typing import NDArray
from PIL import Image, ImageOps


def survey(array: NDArray[np.generic]) -> object:
    """The least that training needs: the range, which also shows any NaN."""
    return array.min(), array.max()


def start_up() -> None:
    compare("Start and end", command("--version"), {"PyTorch, script": script("import torch")})
    small = saved_table("small.csv", table(300, 5, 2))
    reading = script(f"import pandas; pandas.read_csv('{small}')")
    compare("CSV, 300 rows", command("info", small), {"pandas, script": reading})


def tables() -> None:
    for title, path in {
        "100,000 rows of 11 numbers": saved_table("a.csv", table(100_000, 11, 0)),
        "a million rows of 11 numbers": saved_table("b.csv", table(100_000, 11, 0), 10),
        "a million rows of 6 numbers and 9 texts": saved_table("c.csv", table(50_000, 6, 9), 20),
        "20,000 rows of 301 numbers": saved_table("d.csv", table(2000, 301, 0), 10),
    }.items():
        compare(f"CSV, {title}", command("info", path), {"pandas": partial(pd.read_csv, path)})


def read_hdf5(path: Path) -> object:
    with h5py.File(path) as file:
        return survey(file["field"][()])


def read_idx(path: Path) -> object:
    return survey(np.frombuffer(gzip.decompress(path.read_bytes()), np.uint8, offset=16))


def arrays() -> None:
    fields = np.random.default_rng(0).standard_normal((7000, 3, 47, 51), np.float32)
    path = saved("fields", fields)
    compare("NPY, 200 MB", command("info", path), {"NumPy": lambda: survey(np.load(path))})
    for title, array, options in [
        ("200 MB", fields, {}),
        ("57 MB, gzipped", fields[:2000].round(2), {"compression": 1, "chunks": (16, 3, 47, 51)}),
    ]:
        path = SCRATCH / "fields.h5"
        with h5py.File(path, "w") as file:
            file.create_dataset("field", data=array, **options)
        compare(f"HDF5, {title}", command("info", path), {"h5py": partial(read_hdf5, path)})
    path = SCRATCH / "images-idx3-ubyte.gz"
    header = struct.pack(">4I", 0x803, 30_000, 28, 28)
    path.write_bytes(gzip.compress(header + images(30_000, 28, 28, 1).tobytes(), 1))
    compare("IDX, 30,000 images, gzipped", command("info", path), {"NumPy": lambda: read_idx(path)})


def read_image(path: Path, side: int) -> NDArray[np.uint8]:
    with Image.open(path) as image:
        image.draft("RGB", (2 * side, 2 * side))  # the same quality as ours
        return np.asarray(ImageOps.fit(image, (side, side), Image.Resampling.LANCZOS))


def read_folder(folder: Path, side: int, threads: int) -> object:
    with ThreadPoolExecutor(threads) as pool:
        return np.stack([*pool.map(lambda path: read_image(path, side), folder.iterdir())])


def image_folders() -> None:
    for kind, count, width, height, side in [("png", 3000, 40, 40, 40), ("jpg", 300, 701, 523, 72)]:
        folder = SCRATCH / kind
        folder.mkdir()
        pictures = [Image.fromarray(pixels) for pixels in images(20, height, width, 3)]
        for i in range(count):
            pictures[i % 20].save(folder / f"{i}.{kind}")
        compare(
            f"{count:,} .{kind} files of {width} x {height}, to {side} x {side}",
            command("info", folder, "--image-size", side),
            {
                f"Pillow, {threads} at once": partial(read_folder, folder, side, threads)
                for threads in {1, CORES}
            },
        )


def run() -> None:
    print_heading("Starting and loading")
    start_up()
    tables()
    arrays()
    image_folders()
