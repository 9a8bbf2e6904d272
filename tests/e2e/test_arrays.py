"""Arrays in every type, order and container, in memory and on disk."""

import gzip
import struct

import h5py
import numpy as np
import pytest
from program import error_of, run, run_json, scores

QUICK = ("--arch", "mlp", "--width", 8, "--batch", 6, "--loss", "wgan-gp", "--threads", 1)
MAPS = np.random.default_rng(0).integers(0, 60, (21, 2, 5, 6))


def train(data, out, *options, steps=2, ranks=None):
    return run("--data", data, "--out", out, "--steps", steps, *QUICK, *options, ranks=ranks)


def samples(model, name="s.npy"):
    run("sample", model, "-n", 200, "--seed", 0, "-o", model / name, "--threads", 1)
    return np.load(model / name) if name.endswith(".npy") else h5py.File(model / name)["samples"]


def idx_bytes(array):
    return struct.pack(f">HBB{array.ndim}I", 0, 0x0B, array.ndim, *array.shape) + (
        array.astype(">i2").tobytes()
    )


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("maps")
    np.save(folder / "maps.npy", MAPS)
    train(folder / "maps.npy", folder / "run")
    expected = scores(folder / "run", folder / "maps.npy")
    assert len(set(expected)) == len(MAPS)
    return folder / "run", expected


@pytest.mark.parametrize(
    "dtype", ["u1", "i1", ">u2", "<i2", ">i4", "u4", ">u8", ">f2", "f4", ">f8"]
)
def test_every_type_and_order_reads_alike(tmp_path, model, dtype):
    np.save(tmp_path / "a.npy", np.asfortranarray(MAPS.astype(dtype)))
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("x", data=MAPS.astype(dtype), chunks=(4, 1, 3, 6), compression="gzip")
    for name in "a.npy", "a.h5":
        np.testing.assert_array_equal(scores(model[0], tmp_path / name), model[1])


def test_every_container_reads_alike(tmp_path, model):
    (tmp_path / "plain").write_bytes(idx_bytes(MAPS))
    (tmp_path / "packed.gz").write_bytes(gzip.compress(idx_bytes(MAPS)))
    for number, part in zip([2, 9, 10], np.split(MAPS, [1, 12]), strict=True):
        with h5py.File(tmp_path / f"sim{number}.h5", "w", userblock_size=512) as file:
            file["field"], file["other"] = part, [1, 2]
    for name in "plain", "packed.gz", "sim*.h5:/field":
        np.testing.assert_array_equal(scores(model[0], tmp_path / name), model[1])
    assert "/field  (1 x 2 x 5 x 6)" in error_of("info", tmp_path / "sim2.h5")


@pytest.mark.parametrize("dtype", ["?", "i2", "u8", "f2", "f8"])
def test_samples_have_the_shape_type_and_range_of_each_channel(tmp_path, dtype):
    data = (MAPS % 50 + 1000 * np.arange(2)[:, None, None]).astype(dtype)
    np.save(tmp_path / "a.npy", data)
    train(tmp_path / "a.npy", tmp_path / "run")
    drawn = samples(tmp_path / "run")
    assert (drawn.shape, drawn.dtype) == ((200, 2, 5, 6), data.dtype)
    assert (drawn.min((0, 2, 3)) >= data.min((0, 2, 3))).all()
    assert (drawn.max((0, 2, 3)) <= data.max((0, 2, 3))).all()
    np.testing.assert_array_equal(samples(tmp_path / "run", "s.h5"), drawn)


@pytest.mark.parametrize(("centre", "spread"), [(0, 1e-19), (1e40, 1e39), (1.8e9, 1)])
def test_extreme_scales_survive(tmp_path, centre, spread):
    np.save(tmp_path / "a.npy", np.random.default_rng(0).normal(centre, spread, (300, 3)))
    train(tmp_path / "a.npy", tmp_path / "run")
    drawn = (samples(tmp_path / "run") - centre) / spread
    assert np.abs(drawn).max() < 5
    assert len(np.unique(drawn)) > 500


def test_each_channel_gets_its_own_transform(tmp_path):
    normal = np.random.default_rng(0).normal(size=(40, 8, 8, 4))
    channels = [normal[..., 0], np.exp(3 * normal[..., 1]), np.sinh(3 * normal[..., 2])]
    np.save(tmp_path / "a.npy", np.stack([*channels, channels[1] * (normal[..., 3] > 0)], -1))
    found = run_json("info", tmp_path / "a.npy")["transforms"]
    assert [each["curve"] for each in found] == ["linear", "log", "asinh", "log"]
    assert [each["gap"] > 0 for each in found] == [False, False, False, True]


def test_an_ambiguous_shape_needs_a_layout(tmp_path):
    path = tmp_path / "a.npy"
    np.save(path, np.random.default_rng(0).random((3, 8, 8, 8)))
    assert "--layout ndhw" in error_of("info", path, status=2)
    assert len(run_json("info", path, "--layout", "nchw")["transforms"]) == 8
    assert run_json("info", path, "--layout", "cdhw")["shape"] == [3, 8, 8, 8]
    assert "has 3" in error_of("info", path, "--layout", "nhw", status=2)


def test_a_signal_is_cut_into_windows(tmp_path):
    signal = np.random.default_rng(0).normal(size=1000)
    np.save(tmp_path / "long.npy", signal)
    np.save(tmp_path / "cut.npy", signal[:992].reshape(62, 16))
    train(tmp_path / "long.npy", tmp_path / "run", "--window", 16)
    cut = scores(tmp_path / "run", tmp_path / "cut.npy")
    np.testing.assert_array_equal(scores(tmp_path / "run", tmp_path / "long.npy"), cut)


@pytest.mark.parametrize("memory", ["0", "2K"])
def test_fill_values_and_unwritten_chunks_are_left_out(tmp_path, model, memory):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        array = file.create_dataset("x", MAPS.shape, "f4", chunks=(4, 1, 5, 6))
        array[:4], array[4:8, 0], array[8:18] = MAPS[:4], MAPS[4:8, 0], MAPS[8:18]
        array[1, 0, 0, 0] = array.attrs["_FillValue"] = 1e20
    expected = model[1].copy()
    expected[[1, 4, 5, 6, 7, 18, 19, 20]] = np.nan
    np.testing.assert_array_equal(scores(model[0], tmp_path / "a.h5", "--memory", memory), expected)
    found = run_json("info", tmp_path / "a.h5", "--memory", memory, ranks=3)
    assert (found["samples"], found["transforms"][0]["high"]) == (13, 59)


@pytest.mark.parametrize("ranks", [None, 3])
def test_training_from_disk_equals_training_from_memory(tmp_path, ranks):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        data = np.random.default_rng(0).lognormal(size=(101, 6, 6))
        file.create_dataset("x", data=data, chunks=(16, 6, 6), compression="gzip")
    options = ("--holdout", 0.1)
    train(tmp_path / "a.h5", tmp_path / "memory", *options, steps=9, ranks=ranks)
    options += ("--memory", "12K")
    first = train(tmp_path / "a.h5", tmp_path / "disk", *options, steps=4, ranks=ranks)
    again = train(tmp_path / "a.h5", tmp_path / "disk", *options, steps=9, ranks=ranks)
    assert "read from disk" in first.stdout
    assert "scanning" in first.stderr
    assert "scanning" not in again.stderr
    np.testing.assert_array_equal(samples(tmp_path / "disk"), samples(tmp_path / "memory"))


def test_bad_files_get_one_message(tmp_path):
    holed = MAPS.astype(float)
    holed[17, 1, 2, 3] = np.nan
    np.save(tmp_path / "nan.npy", holed)
    np.save(tmp_path / "complex.npy", MAPS * 1j)
    np.save(tmp_path / "empty.npy", MAPS[:0])
    (tmp_path / "short.npy").write_bytes((tmp_path / "nan.npy").read_bytes()[:-8])
    (tmp_path / "short.gz").write_bytes(gzip.compress(idx_bytes(MAPS))[:-200])
    (tmp_path / "huge").write_bytes(struct.pack(">HBB3I", 0, 8, 3, 2**32 - 1, 28, 28))
    (tmp_path / "text.h5").write_text("1,2,3\n4,5,6\n")
    with h5py.File(tmp_path / "blank.h5", "w") as file:
        file.create_dataset("x", (10**9, 64), "f4")
    for name, cause in {
        "nan.npy": "sample 17",
        "complex.npy": "two channels",
        "empty.npy": "no samples",
        "short.npy": "truncated",
        "short.gz": "truncated",
        "huge": "claims 4294967295 rows",
        "text.h5": "not HDF5",
        "blank.h5": "nothing was ever written",
        "absent.npy": "No such file",
    }.items():
        message = error_of("info", tmp_path / name, ranks=2 if name == "nan.npy" else None)
        assert cause in message
        assert name in message


@pytest.mark.parametrize("layout, axis", [("nchw", 1), ("nhwc", 3)])
def test_each_channel_and_condition_has_its_own_range(tmp_path, layout, axis):
    rng = np.random.default_rng(0)
    fields = rng.normal(size=(301, 7, 9, 3)) * [1, 10, 100]
    numbers = rng.normal(size=(301, 3)) + [0, 50, -70]
    np.save(tmp_path / "fields.npy", np.moveaxis(fields, 3, axis))
    np.save(tmp_path / "numbers.npy", numbers)
    options = ("--layout", layout, "--condition", tmp_path / "numbers.npy")
    found = run_json("info", tmp_path / "fields.npy", *options)
    pixels = fields.reshape(-1, 3)
    for transforms, lows, highs in [
        (found["transforms"], pixels.min(0), pixels.max(0)),
        # A condition's range is rounded outward, so that it tells no one's value.
        (found["condition"]["numbers"], np.floor(numbers.min(0)), np.ceil(numbers.max(0))),
    ]:
        np.testing.assert_allclose([each["low"] for each in transforms], lows, rtol=1e-9)
        np.testing.assert_allclose([each["high"] for each in transforms], highs, rtol=1e-9)
