"""What 8 ranks ask of the file system, as strace sees it."""

import gzip
import io
import re

import h5py
import numpy as np
import pytest
from PIL import Image
from program import PROGRAM, run

RANKS = 8
SMALL = "--arch mlp --width 4 --loss wgan --critic-warmup 0 --batch-norm none --threads 1".split()
# The shell names each rank's traces after the rank.
TRACED = 'exec strace -ff -qq -y -s0 --seccomp-bpf -e "trace=$0" -o "$TRACES/$PMIX_RANK" "$@"'


def calls_of_each_rank(calls, folder, *options):
    traces = folder / "traces"
    traces.mkdir()
    line = [f"TRACES={traces}", "sh", "-c", TRACED, calls, PROGRAM, *SMALL, *options]
    run(*line, "--out", "run", ranks=RANKS, program="env", cwd=folder)
    return ["".join(path.read_text() for path in traces.glob(f"{r}.*")) for r in range(RANKS)]


def save(stem, kind, values):
    path = stem.with_suffix(f".{kind}")
    if kind == "png":
        Image.fromarray(values[0]).save(path)
    elif kind == "h5":
        with h5py.File(path, "w") as file:
            file["x"] = values
    else:
        stream = io.BytesIO()
        np.save(stream, values)
        path.write_bytes(gzip.compress(stream.getvalue()) if kind == "gz" else stream.getvalue())


@pytest.mark.parametrize("kind", ["npy", "h5", "png", "gz"])
def test_one_rank_looks_at_the_files_and_one_reads_each(tmp_path, kind):
    (tmp_path / "data").mkdir()
    for i, values in enumerate(np.random.default_rng(0).integers(0, 256, (16, 40, 8, 8), "u1")):
        save(tmp_path / f"data/part{i}", kind, values)
    options = ["--data", "data" if kind == "png" else "data/part*", "--steps", 0]
    if kind == "gz":  # so little that the files are restacked, and training needs none of them
        options += ["--memory", "4K"]
    traces = calls_of_each_rank("%file,getdents64", tmp_path, *options)
    listing = [bool(re.search(r"getdents64\(\d+<\S*/data>", trace)) for trace in traces]
    assert listing == [True] + [False] * (RANKS - 1)
    for rank in range(1, RANKS):
        assert set(re.findall(r"data/part(\d+)", traces[rank])) == {
            str(2 * rank),
            str(2 * rank + 1),
        }


@pytest.mark.parametrize(
    "shape, chunks",
    [
        ((2048, 32, 32), "npy"),
        ((2048, 32, 32), (256, 32, 32)),
        ((512, 64, 64), (64, 16, 64)),
        ((16384, 128), None),
    ],
    ids=["npy", "chunks", "chunks of parts", "short rows"],
)
def test_streaming_reads_at_most_twice_a_ranks_share(tmp_path, shape, chunks):
    values = np.random.default_rng(0).random(shape, "f4")
    with open(tmp_path / "samples", "w+b") as stream:
        if chunks == "npy":
            np.save(stream, values)
        else:
            with h5py.File(stream, "w") as file:
                file.create_dataset("x", data=values, chunks=chunks)
    epochs = 4
    options = ["--data", "samples", "--memory", "7M", "--holdout", 0, "--critic-steps", 1]
    options += ["--batch", len(values) // 4, "--steps", 4 * epochs, "--measure-every", 100]
    traces = calls_of_each_rank("read,pread64", tmp_path, *options)
    share = (1 + epochs) * values.nbytes / RANKS  # with the scan at the start
    read = [sum(map(int, re.findall(r"/samples>.* = (\d+)", trace))) for trace in traces]
    print("read, over the share:", *(f"{each / share:.2f}" for each in read))
    # Rank 0 also reads the samples that the model is measured against.
    assert all(share <= each <= 2 * share for each in read[1:])
