"""Arrays mean what their writers meant: NetCDF and CF, masks, virtual datasets and MATLAB."""

import h5py
import numpy as np
import pytest
from program import PROGRAM, error_of, run, run_json, scores
from test_arrays import samples, train

MAPS = np.random.default_rng(0).integers(1, 250, (24, 5, 6))
NETCDF_FLOAT_FILL = 9.969209968386869e36


def save(path, data, name="x", fillvalue=None, netcdf=False, **attributes):
    with h5py.File(path, "a") as file:
        file.create_dataset(name, data=data, fillvalue=fillvalue).attrs.update(attributes)
        if netcdf:
            file.attrs["_NCProperties"] = "version=2"
    return path


def with_value(data, index, value):
    changed = data.copy()
    changed[index] = value
    return changed


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("maps")
    np.save(folder / "maps.npy", MAPS.astype("f4"))
    train(folder / "maps.npy", folder / "run")
    expected = scores(folder / "run", folder / "maps.npy")
    assert len(set(expected)) == len(MAPS)
    return folder / "run", expected


def assert_reads_as_maps(model, data, *options, left_out=()):
    expected = with_value(model[1], list(left_out), np.nan)
    np.testing.assert_allclose(scores(model[0], data, *options), expected, atol=1e-6)


@pytest.mark.parametrize("memory", ["0", "1K"])
def test_each_file_of_a_pattern_has_its_own_conventions(tmp_path, model, memory):
    first = with_value((MAPS[:8] - 100) * 4, (2, 1, 1), -32767).astype("i2")
    save(tmp_path / "1.nc", first, scale_factor=0.25, add_offset=100.0, _FillValue=np.int16(-32767))
    save(tmp_path / "2.nc", MAPS[8:16].astype("u1").view("i1"), _Unsigned="true")
    save(tmp_path / "3.nc", with_value(MAPS[16:], 1, 1e4).astype("f4"), missing_value=1e4)
    assert_reads_as_maps(model, tmp_path / "*.nc", "--memory", memory, left_out=[2, 17])


@pytest.mark.parametrize(
    ("dtype", "odd", "attributes"),
    [
        ("i2", 999, {"valid_range": [0, 250]}),
        ("f4", -0.5, {"valid_min": 0.0}),
        ("f4", np.inf, {"valid_max": 250}),
        ("i2", -2, {"missing_value": [-1, -2, -3]}),
        ("f4", -9999.9, {"missing_value": "-9999.9"}),
        ("f2", -999.9, {"_FillValue": -999.9}),
        ("f8", np.nan, {"_FillValue": np.nan}),
        ("f4", NETCDF_FLOAT_FILL, {}),
        ("i2", -32767, {"netcdf": True}),
        ("i4", -7, {"fillvalue": -7}),
        ("i1", -1, {"_Unsigned": np.bytes_("true"), "_FillValue": np.int8(-1)}),
        ("i1", -2, {"valid_range": np.int8([0, -4])}),
    ],
)
def test_every_way_to_say_that_a_value_is_missing(tmp_path, model, dtype, odd, attributes):
    save(tmp_path / "a.h5", with_value(MAPS.astype(dtype), (3, 2, 1), odd), **attributes)
    assert_reads_as_maps(model, tmp_path / "a.h5", left_out=[3])


@pytest.mark.parametrize("valid_range", [np.int16([0, 500]), np.float32([0, 250])])
def test_a_valid_range_may_be_packed_or_not(tmp_path, model, valid_range):
    packed = with_value(2 * MAPS, (3, 2, 1), 502).astype("i2")
    save(tmp_path / "a.nc", packed, scale_factor=np.float32(0.5), valid_range=valid_range)
    assert_reads_as_maps(model, tmp_path / "a.nc", left_out=[3])
    assert run_json("info", tmp_path / "a.nc")["type"] == "float32"


def test_default_fills_are_data_in_bytes_and_outside_netcdf(tmp_path):
    save(tmp_path / "a.nc", with_value(MAPS, (3, 2, 1), 255).astype("u1"), fillvalue=255)
    save(tmp_path / "a.h5", with_value(MAPS, (3, 2, 1), -32767).astype("i2"))
    for name in "a.nc", "a.h5":
        assert run_json("info", tmp_path / name)["samples"] == len(MAPS)


def test_coordinates_are_not_the_data(tmp_path, model):
    path = save(tmp_path / "a.nc", MAPS, "heat", coordinates="lat lon", grid_mapping="crs")
    save(path, np.arange(24), "time", CLASS=np.bytes_("DIMENSION_SCALE"), bounds="time_bnds")
    for name, shape in {"time_bnds": (24, 2), "lat": (5, 6), "lon": (5, 6), "crs": ()}.items():
        save(path, np.ones(shape), name)
    assert_reads_as_maps(model, path)
    save(path, MAPS, "rain")
    assert "2 datasets" in error_of("info", path)


def test_conditions_follow_the_conventions(tmp_path):
    path = save(tmp_path / "a.nc", MAPS)
    save(path, np.arange(24, dtype="i2"), "wind", scale_factor=0.25, add_offset=7.0)
    save(path, with_value(np.arange(24.0), 5, -999), "holed", _FillValue=-999.0)
    save(path, 7 + np.arange(24) / 4, "plain")
    packed, plain = (
        run_json("info", f"{path}:/x", "--condition", f"{path}:/{name}")["condition"]
        for name in ("wind", "plain")
    )
    assert packed["numbers"][0]["high"] < 15
    assert packed == plain
    assert "sample 5" in error_of("info", f"{path}:/x", "--condition", f"{path}:/holed")


def sea(dtype="f4", land=np.nan):
    """Channels first, with land in one corner and a dead channel."""
    field = np.random.default_rng(0).integers(270, 290, (40, 3, 8, 8)).astype(dtype)
    field[:, :, :2, :3] = field[:, 1] = land
    return field


@pytest.mark.parametrize(("dtype", "land"), [("f4", 1e20), ("i2", -999), ("f2", np.nan)])
def test_cells_that_no_sample_has_come_back_as_nan(tmp_path, dtype, land):
    field = sea(dtype, land)
    field[7, 0, 5, 5], field[7, 0, 6, 6], field[9] = land, 999, land
    path = save(tmp_path / "sea.h5", field, _FillValue=field[0, 0, 0, 0])
    found = run_json("info", path, "--memory", "8K", ranks=3)
    assert (found["samples"], found["masked_cells"]) == (38, 76)
    assert [each["high"] for each in found["transforms"]] == [289, 0, 289]
    train(path, tmp_path / "run")
    drawn = samples(tmp_path / "run")
    assert (np.isnan(drawn) == np.isnan(sea()[0])).all()
    assert 270 <= np.nanmin(drawn) < np.nanmax(drawn) <= 289
    assert (np.nanmax(drawn % 1) == 0) == (dtype == "i2")
    np.testing.assert_array_equal(samples(tmp_path / "run", "s.h5"), drawn)
    assert np.flatnonzero(np.isnan(scores(tmp_path / "run", path))).tolist() == [7, 9]


def test_every_command_takes_masked_data(tmp_path):
    path, model = tmp_path / "sea.npy", tmp_path / "run"
    np.save(path, sea())
    np.save(tmp_path / "filled.npy", sea(land=5))
    train(path, model, ranks=2)
    np.testing.assert_array_equal(scores(model, path), scores(model, tmp_path / "filled.npy"))
    run("sample", model, "-n", 200, "--seed", 0, "-o", model / "s.csv", "--threads", 1)
    as_text = np.loadtxt(model / "s.csv", "f4", delimiter=",")
    np.testing.assert_array_equal(as_text, samples(model).reshape(200, -1))
    assert np.isfinite(scores(model, model / "s.csv")).all()
    assert run_json("distance", path, tmp_path / "filled.npy")["w1"] == pytest.approx(0, abs=0.1)
    assert 1 < run_json("distance", model / "s.npy", path)["w1"] < 300
    assert "nan" not in run("eval", model, "--threads", 1).stdout.split()


def test_gaps_that_are_not_in_every_sample_are_no_mask(tmp_path):
    np.save(tmp_path / "stray.npy", with_value(sea(), (17, 0, 5, 5), np.nan))
    assert "sample 17" in error_of("info", tmp_path / "stray.npy", ranks=2)
    clouds = with_value(MAPS, (np.arange(24), np.arange(24) % 5), -1)
    assert "every sample" in error_of("info", save(tmp_path / "a.h5", clouds, _FillValue=-1))


def save_virtual(folder, mapped=(0, 1, 2), **attributes):
    layout = h5py.VirtualLayout(MAPS.shape, "f8")
    for i in mapped:
        save(folder / f"part{i}.h5", MAPS[8 * i : 8 * i + 8], **attributes)
        layout[8 * i : 8 * i + 8] = h5py.VirtualSource(f"part{i}.h5", "x", (8, 5, 6))
    with h5py.File(folder / "all.h5", "w") as file:
        file.create_virtual_dataset("x", layout)
    return folder / "all.h5"


def test_unmapped_samples_of_a_virtual_dataset_are_left_out(tmp_path, model):
    assert_reads_as_maps(model, save_virtual(tmp_path, (0, 2)), left_out=range(8, 16))


def test_unmapped_and_unwritten_cells_are_masked(tmp_path):
    layout = h5py.VirtualLayout((24, 5, 8), "f8")
    layout[:, :, 2:] = h5py.VirtualSource(save(tmp_path / "part.h5", MAPS), "x", MAPS.shape)
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_virtual_dataset("virtual", layout)
        file.create_dataset("sparse", (24, 5, 8), "f4", chunks=(4, 5, 2))[:, :, 2:] = MAPS
    for name in "virtual", "sparse":
        found = run_json("info", tmp_path / f"a.h5:/{name}")
        assert (found["samples"], found["masked_cells"]) == (24, 10)
        assert found["transforms"][0]["low"] == 1


@pytest.mark.parametrize("fault", ["missing", "has no x", "mapped", "written", "scale_factor"])
def test_a_faulty_source_of_a_virtual_dataset_is_named(tmp_path, fault):
    path, part = save_virtual(tmp_path), tmp_path / "part1.h5"
    part.unlink()
    if fault == "has no x":
        save(part, MAPS[:8], "y")
    elif fault == "mapped":
        save(part, MAPS[:7])
    elif fault == "scale_factor":
        save(part, MAPS[:8], scale_factor=2.0)
    elif fault == "written":
        with h5py.File(part, "w") as file:
            file.create_dataset("x", (8, 5, 6), "f8", chunks=(2, 5, 6))[:4] = MAPS[:4]
    message = error_of("info", path)
    assert "part1.h5" in message
    assert fault in message


def test_a_virtual_dataset_has_the_fills_of_its_sources(tmp_path, model):
    holed = np.flatnonzero((MAPS == 7).any((1, 2)))
    assert 0 < len(holed) < len(MAPS)
    assert_reads_as_maps(model, save_virtual(tmp_path, _FillValue=7), left_out=holed)


def test_external_files_must_be_whole(tmp_path, model):
    raw = tmp_path / "values.bin"
    raw.touch()
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("x", data=MAPS, external=[(raw, 0, MAPS.nbytes)])
    assert_reads_as_maps(model, tmp_path / "a.h5")
    raw.write_bytes(raw.read_bytes()[:-8])
    assert "values.bin is truncated" in error_of("info", tmp_path / "a.h5")
    raw.unlink()
    assert "values.bin, which is missing" in error_of("info", tmp_path / "a.h5")


def save_matlab(path, **variables):
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, value in variables.items():
            file[name] = value.T.astype("f8")
            file[name].attrs["MATLAB_class"] = np.bytes_("double")
    with open(path, "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
    return path


def test_matlabs_axes_are_matlabs(tmp_path, model):
    path = save_matlab(tmp_path / "a.mat", X=MAPS, y=np.arange(24)[None] + 0.5)
    assert_reads_as_maps(model, f"{path}:/X")
    assert "/X  (24 x 5 x 6)" in error_of("info", path)
    assert run_json("info", f"{path}:/X", "--condition", f"{path}:/y")["shape"] == [5, 6]


def test_samples_may_lie_along_the_last_axis(tmp_path, model):
    last = np.moveaxis(MAPS, 0, -1)
    np.save(tmp_path / "last.npy", last.copy())
    assert_reads_as_maps(model, tmp_path / "last.npy", "--layout", "hwn")
    path = save_matlab(tmp_path / "a.mat", X=last)
    train(path, tmp_path / "run", "--layout", "hwn")
    assert samples(tmp_path / "run").shape == (200, 5, 6)
    np.save(tmp_path / "first.npy", MAPS)
    expected = scores(tmp_path / "run", tmp_path / "first.npy")
    np.testing.assert_array_equal(scores(tmp_path / "run", path), expected)


@pytest.mark.parametrize("options", [{}, {"shuffle": True, "fletcher32": True}])
def test_lzf_is_read(tmp_path, model, options):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        dataset = file.create_dataset("x", data=MAPS, compression="lzf", **options)
        assert dataset.id.get_storage_size() < MAPS.nbytes
    assert_reads_as_maps(model, tmp_path / "a.h5")


def test_a_missing_filter_is_named_with_the_way_out(tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        options = {"chunks": (4, 4), "compression": 32026, "allow_unknown_filter": True}
        file.create_dataset("x", (4, 4), "u1", **options).id.write_direct_chunk((0, 0), b"packed")
    message = error_of("info", tmp_path / "a.h5")
    assert "blosc2" in message
    assert "HDF5_PLUGIN_PATH" in message


def test_a_broken_link_is_named(tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file["x"] = h5py.ExternalLink("gone.h5", "y")
    assert "gone.h5" in error_of("info", tmp_path / "a.h5:/x")


def test_a_lone_coordinate_is_the_data(tmp_path):
    path = save(tmp_path / "a.h5", np.arange(50.0), CLASS=np.bytes_("DIMENSION_SCALE"))
    assert run_json("info", path)["samples"] == 50


def test_more_sources_than_open_files_are_never_zeros(tmp_path):
    layout = h5py.VirtualLayout((90, 4), "f8")
    for i in range(90):
        layout[i] = h5py.VirtualSource(save(tmp_path / f"{i}.h5", np.full(4, i + 1.0)), "x", (4,))
    with h5py.File(tmp_path / "all.h5", "w") as file:
        file.create_virtual_dataset("x", layout)
    words = (PROGRAM, "info", tmp_path / "all.h5")
    assert "0: 1 to 90" in run("--nofile=50:500", *words, program="prlimit").stdout
    assert "ulimit" in run("--nofile=50:50", *words, program="prlimit", status=1).stderr


def test_a_source_may_be_open_beside_its_virtual_dataset(tmp_path):
    path = save_virtual(tmp_path, (1,))
    assert run_json("distance", tmp_path / "part1.h5", path)["w1"] == pytest.approx(0, abs=0.1)


def test_a_growing_virtual_dataset_ends_where_a_source_does(tmp_path):
    layout = h5py.VirtualLayout((24, 5, 6), "f8", maxshape=(None, 5, 6))
    for i, length in enumerate([12, 7]):
        with h5py.File(tmp_path / f"{i}.h5", "w") as file:
            file.create_dataset("x", data=MAPS[:length], maxshape=(None, 5, 6))
        source = h5py.VirtualSource(f"{i}.h5", "x", (12, 5, 6), maxshape=(None, 5, 6))
        layout[i : h5py.h5s.UNLIMITED : 2] = source[: h5py.h5s.UNLIMITED]
    with h5py.File(tmp_path / "all.h5", "w") as file:
        file.create_virtual_dataset("x", layout)
    found = run_json("info", tmp_path / "all.h5")
    assert (found["samples"], found["transforms"][0]["low"]) == (15, 1)
