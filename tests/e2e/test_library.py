"""libwgan, through its two examples and through ctypes."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from program import BUILD, ENVIRONMENT, ROOT, run

LIBRARY = BUILD / "libwgan.so"
QUICK = ("--steps", 2, "--width", 8, "--batch", 8, "--loss", "wgan-gp")
# A library built with a sanitizer cannot be loaded into a plain Python.
needs_plain_library = pytest.mark.skipif(
    b"__asan_init" in LIBRARY.read_bytes(), reason="the library was built with ASan"
)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """A conditional model of maps with channels first, and what the program draws from it."""
    folder, rng = tmp_path_factory.mktemp("library"), np.random.default_rng(0)
    np.save(folder / "maps.npy", rng.lognormal(size=(40, 2, 8, 8)))
    np.save(folder / "labels.npy", rng.integers(0, 3, 40))
    data = ("--data", folder / "maps.npy", "--condition", folder / "labels.npy")
    run(*data, "--out", folder / "run", *QUICK)
    run("sample", folder / "run", "-n", 6, "--seed", 1, "-o", folder / "s.npy")
    drawn = ("--data", folder / "s.npy", "--condition", folder / "s.labels.npy")
    run("score", folder / "run", *drawn, "-o", folder / "scores.npy")
    return folder / "run", np.load(folder / "s.npy"), np.load(folder / "scores.npy")


def test_the_c_example_matches_the_program(model):
    path, samples, scores = model
    printed = np.loadtxt(run(path, 6, program=BUILD / "examples/sample").stdout.splitlines())
    np.testing.assert_array_equal(printed[:, :-1], samples.reshape(6, -1))
    np.testing.assert_array_equal(printed[:, -1].astype("f4"), scores)
    failed = run(path.parent / "maps.npy", 1, program=BUILD / "examples/sample", status=1)
    assert (failed.stdout, failed.stderr.count("\n")) == ("", 1)


@needs_plain_library
def test_the_python_example_matches_the_program(model, tmp_path):
    line = [sys.executable, ROOT / "examples/sample.py", model[0], "6", tmp_path / "s.npy"]
    subprocess.run(line, env=ENVIRONMENT | {"WGAN_LIBRARY": str(LIBRARY)}, check=True)
    np.testing.assert_array_equal(np.load(tmp_path / "s.npy"), model[1])


def run_python(source, path):
    paths = {"WGAN_LIBRARY": str(LIBRARY), "PYTHONPATH": str(ROOT / "examples")}
    subprocess.run([sys.executable, "-B", "-c", source, path], env=ENVIRONMENT | paths, check=True)


THREADED = """
import sys
from concurrent.futures import ThreadPoolExecutor
from ctypes import byref, c_double
from sample import library, np, sample

shared = library.wgan_open(sys.argv[1].encode())

def work(index):
    out = np.empty((1, 2, 8, 8))
    assert library.wgan_sample(shared, out.ctypes.data, 1, 1, index % 6, None, None) == 0
    assert (out[0] == sample(sys.argv[1], 6, 1)[index % 6]).all()
    assert library.wgan_sample(shared, out.ctypes.data, 1, 1, 0, None, byref(c_double(3 + index)))
    assert library.wgan_error().endswith(b"cannot be %d" % (3 + index))

with ThreadPoolExecutor(4) as threads:
    list(threads.map(work, range(24)))
"""


@needs_plain_library
def test_threads_share_a_model_and_keep_their_own_errors(model):
    run_python(THREADED, model[0])


PIECEMEAL = """
import sys
from sample import library, np

model = library.wgan_open(sys.argv[1].encode())

def draw(first, classes, seed=1):
    out, given = np.empty((len(classes), 2, 8, 8)), np.array(classes, float)
    assert not library.wgan_sample(
        model, out.ctypes.data, len(given), seed, first, None, given.ctypes.data
    )
    return out

classes = np.repeat([0, 2, 1, 1, 0], 31)
whole, other_seed = draw(0, classes), draw(0, classes, seed=2)
for i in [*range(len(classes)), 0, 70, 3, 69]:
    assert (draw(i, classes[i : i + 2]) == whole[i : i + 2]).all()
    if i % 20 == 0:
        assert (draw(i, classes[i : i + 1], seed=2) == other_seed[i]).all()
assert not (whole == other_seed).all(axis=(1, 2, 3)).any()
"""


@needs_plain_library
def test_small_calls_give_the_bits_of_one_large_call(model):
    run_python(PIECEMEAL, model[0])


LONE = """
import sys
from sample import library, np, sample

whole = sample(sys.argv[1], 600, 1)
model, out = library.wgan_open(sys.argv[1].encode()), np.empty_like(whole[:3])
rng = np.random.default_rng(0)
for first in [*rng.permutation(np.arange(256, 512)).tolist(), *range(500, 530)]:
    count = 1 if first % 5 else 3
    assert not library.wgan_sample(model, out.ctypes.data, count, 1, first, None, None)
    np.testing.assert_array_equal(out[:count], whole[first : first + count])
"""


@needs_plain_library
@pytest.mark.parametrize("networks", ["mlp 600", "dcgan 16", "resnet 8", "field 8", "profile 32"])
def test_a_lone_sample_has_the_bits_that_it_has_in_bulk(networks, tmp_path):
    arch, width = networks.split()
    np.save(tmp_path / "maps.npy", np.random.default_rng(0).normal(size=(20, 16, 16)))
    options = ("--arch", arch, "--width", width, "--steps", 1, "--batch", 4)
    run("--data", tmp_path / "maps.npy", "--out", tmp_path, *options)
    run_python(LONE, tmp_path)


@pytest.mark.skipif(
    not any(Path("/usr/lib").glob("*/libhdf5_serial.a")) or "WGAN_OWN_LIBRARIES" in os.environ,
    reason="there is no static serial HDF5",
)
@needs_plain_library
def test_the_library_loads_neither_mpi_nor_what_reads_files():
    if (BUILD / "static_hdf5.log").read_text().count("H5"):
        pytest.skip("this system's static HDF5 cannot go into a shared library")
    loaded = subprocess.check_output(["ldd", LIBRARY], text=True)
    assert "libopenblas" in loaded
    assert not re.findall("mpi|hdf5|curl|png|jpeg|tiff|fftw|protobuf", loaded)


OUT_OF_RANGE = """
import sys
from ctypes import c_size_t, c_void_p
from sample import library, np

model = c_void_p(library.wgan_open(sys.argv[1].encode()))
low, high = np.zeros(2), np.zeros(2)
assert library.wgan_condition_range(model, low.ctypes, high.ctypes) == 0
assert list(low) == [0, 10] and list(high) == [1, 30]

def check(*conditions):
    values = np.array(conditions, float)
    return library.wgan_check_conditions(model, values.ctypes, c_size_t(len(values)))

assert check([0, 10], [1, 30]) == 0
assert check([0, 10], [1, -1]) == -1
assert b"energy = -1 is outside the training range, 10 to 30" in library.wgan_error()
assert check([0, 30.5]) == check([2, 20]) == check([0, np.nan]) == -1
assert library.wgan_check_conditions(model, None, c_size_t(1)) == -1
assert library.wgan_condition_range(None, low.ctypes, high.ctypes) == -1
"""


@needs_plain_library
def test_a_caller_can_learn_that_a_condition_is_out_of_range(tmp_path):
    np.save(tmp_path / "x.npy", np.random.default_rng(0).normal(size=(60, 3)))
    rows = [f"{kind},{energy}" for kind in ("photon", "pion") for energy in (10, 20.5, 30)] * 10
    (tmp_path / "c.csv").write_text("\n".join(["particle,energy", *rows]))
    run("--data", tmp_path / "x.npy", "--condition", tmp_path / "c.csv", "--out", tmp_path, *QUICK)
    run_python(OUT_OF_RANGE, tmp_path)


FIELD_OUT_OF_RANGE = """
import sys
from ctypes import c_size_t, c_void_p
from sample import library, np

model, fields = c_void_p(library.wgan_open(sys.argv[1].encode())), np.full((2, 4, 4), 0.5)
assert library.wgan_check_conditions(model, fields.ctypes, c_size_t(2)) == 0
fields[1, 3, 3] = 7
assert library.wgan_check_conditions(model, fields.ctypes, c_size_t(2)) == -1
assert b"sample 1 holds 7" in library.wgan_error()
"""


@needs_plain_library
def test_so_can_one_whose_condition_is_a_field(tmp_path):
    rng = np.random.default_rng(0)
    np.save(tmp_path / "x.npy", rng.normal(size=(30, 8, 8)))
    np.save(tmp_path / "c.npy", rng.uniform(size=(30, 4, 4)))
    run("--data", tmp_path / "x.npy", "--condition", tmp_path / "c.npy", "--out", tmp_path, *QUICK)
    run_python(FIELD_OUT_OF_RANGE, tmp_path)


SCORED_ALONE = """
import sys
from sample import library, np, sample

model, samples = library.wgan_open(sys.argv[1].encode()), sample(sys.argv[1], 70, 1)
library.wgan_score.argtypes = [library.wgan_sample.argtypes[i] for i in (0, 1, 2, 5, 6)]

def score(some):
    scores, classes = np.empty(len(some), "f4"), np.ones(len(some))
    addresses = some.ctypes.data, classes.ctypes.data
    assert not library.wgan_score(model, scores.ctypes.data, len(some), *addresses)
    return scores

together = score(samples)
alone = np.concatenate([score(one) for one in samples[:, None]])
assert abs(alone - together).max() < 1e-5 * together.std()
"""


@needs_plain_library
def test_a_score_depends_on_its_neighbours_only_by_rounding(model):
    run_python(SCORED_ALONE, model[0])


MISUSED = """
import sys
from ctypes import c_size_t, c_uint64, c_void_p
from sample import library, np

model, out = c_void_p(library.wgan_open(sys.argv[1].encode())), np.zeros(4 * 128)
room, zero = c_void_p(out.ctypes.data), c_size_t(0)

def refused(result, cause):
    assert result == -1 and cause in library.wgan_error(), library.wgan_error()

for name in "sample_size latent_size condition_size extent".split():
    assert getattr(library, f"wgan_{name}")(None, zero) == 0
for name in "class_name column_name category_name".split():
    assert getattr(library, f"wgan_{name}")(None, zero, zero) == 0
    assert getattr(library, f"wgan_{name}")(model, c_size_t(-1), c_size_t(-1)) == 0
assert library.wgan_open(None) is None
for which, array, count, first, cause in [
    (None, room, 1, 0, b"model is NULL"),
    (model, None, 1, 0, b"output is NULL"),
    (model, room, 2**64 - 1, 0, b"more than any memory"),
    (model, room, 2**61, 0, b"more than any memory"),
    (model, room, 2, 2**64 - 1, b"past the sequence"),
    (model, room, 1, 2**62, b"past the sequence"),
]:
    sizes = c_size_t(count), c_uint64(1), c_uint64(first)
    refused(library.wgan_sample(which, array, *sizes, None, None), cause)
    refused(library.wgan_draw_conditions(which, array, *sizes), cause)
    if first == 0:
        refused(library.wgan_score(which, array, sizes[0], room, room), cause)
refused(library.wgan_score(model, room, c_size_t(1), None, room), b"NULL")
assert not out.any()
assert library.wgan_sample(model, room, 2, 1, 2 * 10**15, None, None) == 0 and out.any()
"""


@needs_plain_library
def test_null_and_absurd_indices_are_refused(model):
    run_python(MISUSED, model[0])


@pytest.fixture(scope="module")
def table_model(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("table"), np.random.default_rng(0)
    rows = [f"{rng.choice(['oak', 'ash'])},{rng.normal():.2f}" for _ in range(200)]
    (folder / "trees.csv").write_text("\n".join(["kind,lean", *rows]))
    run("--data", folder / "trees.csv", "--out", folder, *QUICK)
    return folder


WRONG_CATEGORY = """
import sys
from sample import library, np

model, score = library.wgan_open(sys.argv[1].encode()), np.zeros(1, "f4")
library.wgan_score.argtypes = [library.wgan_sample.argtypes[i] for i in (0, 1, 2, 5, 6)]
for category, result in [(1, 0), (2, 0), (3, -1), (-1, -1), (0.5, -1), (1e18, -1)]:
    row = np.array([category, 0.1])
    assert library.wgan_score(model, score.ctypes.data, 1, row.ctypes.data, None) == result
"""


@needs_plain_library
def test_a_category_must_be_an_index(table_model):
    run_python(WRONG_CATEGORY, table_model)


WITH_DECIMAL_COMMAS = """
import locale, os, sys
from sample import sample

expected = sample(sys.argv[1], 50, 1)
os.environ["LOCPATH"] = sys.argv[1]
locale.setlocale(locale.LC_NUMERIC, "commas")
assert (sample(sys.argv[1], 50, 1) == expected).all()
assert locale.localeconv()["decimal_point"] == ","
"""


@needs_plain_library
def test_the_callers_locale_changes_nothing_and_is_kept(table_model):
    # Few machines have such a locale installed, so the test makes one, of ASCII characters.
    characters = "".join(f"<U{code:04X}> \\x{code:02x}\n" for code in range(128))
    (table_model / "ascii").write_text(f"CHARMAP\n{characters}END CHARMAP\n")
    source = 'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n'
    line = ["localedef", "--force", "--charmap", table_model / "ascii", table_model / "commas"]
    made = subprocess.run(line, input=source, text=True, capture_output=True)
    assert (table_model / "commas/LC_NUMERIC").exists(), made.stderr
    run_python(WITH_DECIMAL_COMMAS, table_model)
