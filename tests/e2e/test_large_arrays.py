"""Arrays that stay on disk: knowing them again, and reading those that scatter their samples."""

import gzip
import io
import json
import os
import shutil

import h5py
import numpy as np
import program
import pytest
from PIL import Image
from program import checkpoint_of, run, scores
from test_arrays import train

VOLUMES = np.random.default_rng(0).integers(0, 9999, (203, 2, 7, 9)).astype("f4")
ON_DISK = ("--memory", "12K")


def continue_run(data, out, steps, *options, status=0):
    return run("--data", data, "--out", out, "--steps", steps, *options, status=status).stderr


def overwrite_keeping_times(path, offset, new_bytes):
    before = path.stat()
    with open(path, "r+b") as file:
        file.seek(offset)
        file.write(new_bytes)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_a_copy_continues_and_is_scanned_once(tmp_path):
    np.save(tmp_path / "a.npy", VOLUMES)
    train(tmp_path / "a.npy", tmp_path / "run")
    assert "scanning" not in continue_run(tmp_path / "a.npy", tmp_path / "run", 3, *ON_DISK)
    copy = shutil.copy(tmp_path / "a.npy", tmp_path / "b.npy")
    assert "scanning" in continue_run(copy, tmp_path / "run", 4, *ON_DISK)
    assert "scanning" not in continue_run(copy, tmp_path / "run", 5, *ON_DISK)


def test_one_changed_byte_of_a_large_array_is_other_data(tmp_path):
    path, out = tmp_path / "a.npy", tmp_path / "run"
    np.lib.format.open_memmap(path, "w+", "u1", (270_000, 32, 32))[0] = 255
    train(path, out, "--memory", "8M")
    overwrite_keeping_times(path, 3_500_000, b"\1")
    assert "is not what the run" in continue_run(path, out, 3, "--memory", "8M", status=2)


def test_an_edit_of_a_source_or_an_attribute_is_other_data(tmp_path):
    with h5py.File(tmp_path / "part.h5", "w") as part, h5py.File(tmp_path / "a.h5", "w") as file:
        part["x"] = VOLUMES
        layout = h5py.VirtualLayout(VOLUMES.shape, "f4")
        layout[:] = h5py.VirtualSource(part["x"])
        file.create_virtual_dataset("x", layout)
    train(tmp_path / "a.h5", tmp_path / "run", *ON_DISK)
    with h5py.File(tmp_path / "part.h5", "r+") as part:
        part["x"].attrs["missing_value"] = VOLUMES[100, 0, 0, 0]
    assert "is not what the run" in continue_run(
        tmp_path / "a.h5", tmp_path / "run", 3, *ON_DISK, status=2
    )


def test_an_edit_of_any_image_is_other_data(tmp_path):
    folder, out = tmp_path / "images", tmp_path / "run"
    folder.mkdir()
    for i, volume in enumerate(VOLUMES[:40]):
        Image.fromarray(volume[0].astype("i4").astype("u1")).save(folder / f"{i}.png")
    train(folder, out, "--memory", "1K")
    assert "scanning" not in continue_run(folder, out, 3, "--memory", "1K")
    Image.new("L", (9, 7)).save(folder / "23.png")
    assert "is not what the run" in continue_run(folder, out, 4, "--memory", "1K", status=2)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("volumes")
    np.save(folder / "a.npy", VOLUMES)
    train(folder / "a.npy", folder / "run")
    return folder / "run"


def save_scattered(folder, kind):
    if kind.startswith("chunks"):
        chunks = (203, 1, 1, 2) if kind == "chunks" else (70, 2, 3, 4)
        with h5py.File(folder / "a", "w") as file:
            file.create_dataset("x", data=VOLUMES, chunks=chunks, compression="gzip")
        return folder / "a"
    for i, part in enumerate(np.split(VOLUMES, [150])):
        stream = io.BytesIO()
        np.save(stream, np.asfortranarray(part) if "fortran" in kind else part)
        content = stream.getvalue()
        (folder / f"a{i}").write_bytes(gzip.compress(content) if "gzip" in kind else content)
    return folder / "a?"


def fingerprint_of(out):
    with h5py.File(checkpoint_of(out)) as file:
        return json.loads(file["data/facts"][()].tobytes())["scanned_fingerprint"]


@pytest.mark.parametrize("kind", ["chunks", "chunks of some", "fortran", "gzip", "gzip fortran"])
def test_scattered_samples_are_restacked_exactly(tmp_path, model, kind):
    data = save_scattered(tmp_path, kind)
    done = train(data, tmp_path / "disk", *ON_DISK, ranks=3 if kind == "chunks" else None)
    assert "temporary file" in done.stderr
    train(data, tmp_path / "memory", "--memory", "104K", ranks=2 if kind == "fortran" else None)
    assert fingerprint_of(tmp_path / "disk") == fingerprint_of(model)
    assert fingerprint_of(tmp_path / "memory") == fingerprint_of(model)


def test_without_room_for_a_copy_the_file_itself_is_read(tmp_path, model, monkeypatch):
    data = save_scattered(tmp_path, "chunks")
    expected = scores(model, data)
    monkeypatch.setitem(program.ENVIRONMENT, "TMPDIR", str(tmp_path / "absent"))
    assert "set TMPDIR" in run("info", data, *ON_DISK).stderr
    np.testing.assert_array_equal(scores(model, data, *ON_DISK), expected)
