"""What a name of data is taken to mean, and what is said of formats that are not read."""

import bz2
import gzip
import io
import lzma
import pickle
import shutil
import sqlite3
import tarfile
import wave

import h5py
import numpy as np
import pytest
from PIL import Image
from program import error_of, read_config, run, run_json

QUICK = ("--arch", "mlp", "--steps", 1, "--width", 8, "--batch", 4, "--critic-warmup", 0)
TABLE = b"a,b\n1,2\n3,5\n4,4\n"


def save_images(folder, count=12, extension="png"):
    folder.mkdir(parents=True, exist_ok=True)
    for i in range(count):
        Image.new("L", (8, 8), 10 * i).save(folder / f"{i}.{extension}")


def as_image(kind):
    Image.new("RGB", (8, 8)).save(content := io.BytesIO(), kind)
    return content.getvalue()


def count_of(data, cwd=None):
    return int(run("info", "--data", data, cwd=cwd).stdout.split(" samples")[0].split()[-1])


FOREIGN = {
    **{name: as_image(name.upper()) for name in ("GIF", "BMP", "PDF")},
    "WebP": b"RIFF\x24\0\0\0WEBPVP8 ",
    "nccopy": b"CDF\1\0\0\0\0",
    "CDF-5": b"CDF\5\0\0\0\0",
    "GRIB": b"GRIB\0\0\0\2",
    "-v7.3": b"MATLAB 5.0 MAT-file".ljust(124) + b"\0\1IM",
    "DICOM": bytes(128) + b"DICM",
    "NIfTI": gzip.compress(b"\x5c\1".ljust(344, b"\0") + b"n+1\0"),
    "ROOT": b"root\0\0\xf3\x00",
    "Feather": b"ARROW1\0\0",
    "pickle": pickle.dumps([1, 2]),
    "xz": lzma.compress(TABLE),
    "bzip2": bz2.compress(TABLE),
    "zstd": b"\x28\xb5\x2f\xfd\x20\x10",
    "R data": gzip.compress(b"X\n\0\0\0\3"),
    "Stata": b"<stata_dta><header>",
    "SPSS": b"$FL2@(#) IBM",
    "SAS": bytes(12) + b"\xc2\xea\x81\x60",
    "JSON": b'{"a": 1, "b": 2}\n',
    "Git LFS": b"version https://git-lfs.github.com/spec/v1\n",
    "it is binary": b"no format\0\1\2",
}


@pytest.mark.parametrize("name", FOREIGN)
def test_an_unread_format_is_named(tmp_path_factory, name):
    (path := tmp_path_factory.mktemp("foreign") / "data").write_bytes(FOREIGN[name])
    assert name in error_of("info", path)


def test_formats_that_take_more_to_write(tmp_path):
    with wave.open(str(tmp_path / "a"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
    sqlite3.connect(tmp_path / "b").execute("create table t (x)").connection.close()
    with h5py.File(tmp_path / "x.h5", "w") as file:
        file["x"] = np.ones((9, 2))
    with tarfile.open(tmp_path / "c", "w", format=tarfile.USTAR_FORMAT) as archive:
        archive.add(tmp_path / "x.h5", "x.h5")
    (tmp_path / "d").mkdir()
    (tmp_path / "d" / ".zgroup").write_text("{}")
    (tmp_path / "e.dta").write_bytes(b"\x72\2\1\0")
    formats = {"a": "WAV", "b": "SQLite", "c": "tar archive", "d": "Zarr", "e.dta": "Stata"}
    for name, expected in formats.items():
        assert expected in error_of("info", tmp_path / name)


@pytest.mark.parametrize("heading", ["BMI", "GRIB", "PAR1", "root", "SIMPLE"])
def test_a_heading_is_no_signature(tmp_path, heading):
    (tmp_path / "t.txt").write_bytes(TABLE.replace(b"a", heading.encode()))
    assert count_of(tmp_path / "t.txt") == 3


def test_a_folder_does_not_lose_its_other_images(tmp_path):
    save_images(tmp_path, 20)
    save_images(tmp_path, 1, "gif")
    assert "0.gif is a GIF image" in run("info", tmp_path).stderr
    save_images(tmp_path, 20, "bmp")
    (tmp_path / "1.2.840.7").write_bytes(FOREIGN["DICOM"])
    assert "22 of its 42 images" in error_of("info", tmp_path, ranks=2)
    assert count_of(tmp_path / "*.png") == 20
    (tmp_path / "3.png").write_bytes(FOREIGN["WebP"])
    assert "3.png: it is a WebP image" in error_of("info", tmp_path / "*.png")


@pytest.mark.parametrize("out", ["runs/first", "."])
def test_what_we_wrote_is_not_read_as_images(tmp_path, out):
    save_images(tmp_path / "a")
    run("--data", ".", "--out", out, *QUICK, cwd=tmp_path)
    for name in "grid.png", "a/grid.png", "drawn", f"{out}/more/":
        run("sample", out, "-n", 4, "-o", name, cwd=tmp_path)
    run("--data", ".", "--out", out, "--steps", 2, cwd=tmp_path, ranks=2)
    assert count_of(tmp_path) == count_of("a/*.png", tmp_path) == 12
    assert count_of(tmp_path / "drawn") == 4
    # Older runs' pictures have no mark, nor has a user's plot of a run.
    for path in (tmp_path / out).glob("[rs]*.png"):
        Image.open(path).save(path)
    if out != ".":
        save_images(tmp_path / out, 1)
    assert count_of(tmp_path) == 12


def test_images_beside_a_run_or_among_samples_are_kept(tmp_path):
    save_images(tmp_path / "data" / "a")
    shutil.copy(tmp_path / "data" / "a" / "0.png", tmp_path / "data" / "real.png")
    run("--data", tmp_path / "data", "--out", tmp_path / "data" / "a", *QUICK)
    run("sample", tmp_path / "data" / "a", "-n", 1, "-o", tmp_path / "drawn")
    shutil.copy(tmp_path / "drawn" / "0.png", tmp_path / "data" / "a" / "added.png")
    assert count_of(tmp_path / "data") == 14


@pytest.mark.parametrize("name", ["12:30", "T[K]", "a:", "b\\c*"])
def test_patterns_work_under_odd_folders(tmp_path, name):
    (folder := tmp_path / name).mkdir()
    for i in 1, 2:
        with h5py.File(folder / f"x[{i}].h5", "w") as file:
            file["t:0"] = np.random.default_rng(i).normal(size=(50, 3))
    assert count_of(folder / "*.h5") == count_of(f"{folder}/*.h5:/t:0") == 100
    assert count_of(f"{folder}/x[1].h5:/t:0") == count_of(folder / "x[2]*") == 50
    run("--data", "*.h5:/t:0", "--out", tmp_path / "run", *QUICK, cwd=folder)
    run("--out", tmp_path / "run", "--steps", 2)


def test_a_users_data_wins_over_a_built_in_set(tmp_path):
    save_images(tmp_path / "circle")
    (tmp_path / "8gaussians").write_bytes(TABLE)
    assert (count_of("circle", tmp_path), count_of("8gaussians", tmp_path)) == (12, 3)
    assert count_of("builtin:circle", tmp_path) == 200_000
    run("--data", "circle", "--out", "own", *QUICK, cwd=tmp_path)
    assert run_json("info", tmp_path / "own")["data"]["kind"] == "images"
    run(*QUICK, cwd=tmp_path)
    assert read_config(tmp_path / "runs" / "8gaussians")["data"] == "8gaussians"


@pytest.mark.parametrize("out", ["circle", "circle/first", "run"])
def test_a_run_on_a_built_in_set_goes_on(tmp_path, out):
    run("--data", "circle", "--out", out, *QUICK, cwd=tmp_path)
    if out == "run":
        save_images(tmp_path / "circle")
    else:
        run("--data", "circle", "--out", "circle/second", *QUICK, cwd=tmp_path)
    run("--data", "circle", "--out", out, "--steps", 2, cwd=tmp_path)
    run("--out", out, "--steps", 3, cwd=tmp_path)
    assert read_config(tmp_path / out)["data"] == "circle"
