"""TIFF and NPZ files give what the same numbers give as NPY."""

import zipfile

import numpy as np
import pytest
import tifffile
from PIL import Image
from program import error_of, run, run_json

QUICK = ("--arch", "mlp", "--steps", 1, "--width", 8, "--batch", 4, "--critic-warmup", 0)
COUNT, HEIGHT, WIDTH = 6, 20, 18


def images(dtype, *channels):
    values = np.random.default_rng(0).uniform(0, 1, (COUNT, HEIGHT, WIDTH, *channels))
    kind = np.dtype(dtype).kind
    return (values - 0.3 if kind == "f" else values * np.iinfo(dtype).max).astype(dtype)


def save(folder, stack, **options):
    folder.mkdir(exist_ok=True)
    for i, image in enumerate(stack):
        tifffile.imwrite(folder / f"{i}.tif", image, **options)
    return folder


def assert_reads_as(data, expected, folder, *options):
    np.save(folder / "expected.npy", expected)
    info = run_json("info", data, *options)
    assert (info["samples"], *info["shape"]) == expected.shape
    assert info["type"] == expected.dtype.name
    assert run_json("distance", data, folder / "expected.npy", *options)["w1"] == 0


@pytest.mark.parametrize(
    ("dtype", "channels", "options"),
    [
        ("u1", (), {}),
        ("u1", (3,), {"compression": "zlib", "predictor": True, "rowsperstrip": 7}),
        ("u2", (), {"byteorder": ">"}),
        ("u2", (3,), {"tile": (16, 16), "bigtiff": True}),
        ("i2", (), {}),
        ("f2", (), {}),
        ("f4", (), {"compression": "zlib", "byteorder": ">"}),
        ("f8", (3,), {"photometric": "rgb", "tile": (16, 16)}),
        ("u2", (4,), {"photometric": "minisblack", "planarconfig": "contig"}),
    ],
)
def test_a_folder_keeps_every_value(dtype, channels, options, tmp_path):
    stack = images(dtype, *channels)
    assert_reads_as(save(tmp_path / "t", stack, **options), stack, tmp_path)


def test_other_ways_to_store_a_picture(tmp_path):
    grey, colour = images("u2"), images("u1", 3)
    planes = save(tmp_path / "planes", colour.transpose(0, 3, 1, 2), photometric="rgb")
    assert_reads_as(planes, colour, tmp_path)
    assert_reads_as(save(tmp_path / "white", ~grey, photometric="miniswhite"), grey, tmp_path)
    sideways = save(tmp_path / "turned", np.rot90(grey, 1, (1, 2)), extratags=[(274, "H", 1, 6)])
    assert_reads_as(sideways, grey, tmp_path)

    for mode, shown, compression in [("P", "RGB", "tiff_lzw"), ("1", "L", "group4")]:
        (tmp_path / mode).mkdir()
        pictures = [Image.fromarray(image).convert(mode) for image in colour]
        for i, picture in enumerate(pictures):
            picture.save(tmp_path / mode / f"{i}.TIFF", compression=compression)
        expected = np.array([np.array(picture.convert(shown)) for picture in pictures])
        assert_reads_as(tmp_path / mode, expected, tmp_path)

    colour = np.concatenate([colour // 3 * 3, np.full_like(colour[..., :1], 85)], axis=-1)
    multiplied = np.concatenate([colour[..., :3] // 3, colour[..., 3:]], axis=-1)
    folder = save(tmp_path / "alpha", multiplied, photometric="rgb", extrasamples=["assocalpha"])
    assert_reads_as(folder, colour, tmp_path)


def test_pages_are_samples_or_slices(tmp_path):
    stack = images("f4")
    with tifffile.TiffWriter(tmp_path / "stack.tif") as file:
        for page in stack:
            file.write(page)
            file.write(page[::2, ::2], subfiletype=1)  # a thumbnail
    assert_reads_as(tmp_path / "stack.tif", stack, tmp_path)
    volumes = save(tmp_path / "volumes", [stack, stack + 1], imagej=True, metadata={"axes": "ZYX"})
    info = run_json("info", volumes / "*.tif", "--layout", "dhw")
    assert (info["samples"], info["shape"]) == (2, [COUNT, HEIGHT, WIDTH])
    assert "--layout dhw" in error_of("info", volumes)

    mixed = stack.reshape(3, 2, HEIGHT, WIDTH)
    for options in ({"imagej": True}, {"ome": True}):
        tifffile.imwrite(tmp_path / "mixed.tif", mixed, metadata={"axes": "TCYX"}, **options)
        assert "2 channels" in error_of("info", tmp_path / "mixed.tif")


def test_floats_train_with_labels_by_name_and_a_mask(tmp_path):
    stack = images("f4")
    stack[:, :3] = -9999.1
    folder = save(tmp_path / "t", stack, extratags=[(42113, "s", 0, "-9999.1")])
    rows = [f"{i}.tif,{'ab'[i % 2]}" for i in reversed(range(COUNT))]
    (tmp_path / "labels.csv").write_text("\n".join(["file,kind", *rows]))
    data = ("--data", folder, "--condition", tmp_path / "labels.csv")
    run(*data, "--out", tmp_path / "run", *QUICK, ranks=2)
    run("sample", tmp_path / "run", "-n", 4, "--label", "b", "-o", tmp_path / "s.npy")
    samples = np.load(tmp_path / "s.npy")
    assert samples.dtype == "f4" and np.isnan(samples[:, :3]).all()
    assert -0.3 <= samples[:, 3:].min() < samples[:, 3:].max() <= 0.7
    run("score", tmp_path / "run", *data, "-o", tmp_path / "scores.npy")
    assert np.isfinite(np.load(tmp_path / "scores.npy")).all()


def test_floats_are_scaled_as_pillow_scales_them(tmp_path):
    stack = images("f4")
    smaller = [Image.fromarray(image).resize((9, 10), Image.LANCZOS) for image in stack]
    np.save(tmp_path / "smaller.npy", np.array([np.array(image) for image in smaller]))
    folder = save(tmp_path / "t", stack)
    options = ("--image-size", "9x10")
    assert run_json("distance", folder, tmp_path / "smaller.npy", *options)["w1"] < 1e-5


def test_what_cannot_be_one_array_is_named(tmp_path):
    folder = save(tmp_path / "t", images("f4"))
    tifffile.imwrite(folder / "3.tif", images("f4")[0, :9])
    assert "3.tif is not: it is 18 x 9" in error_of("info", folder)
    tifffile.imwrite(folder / "3.tif", images("u1")[0])
    assert "3.tif is a picture" in error_of("info", folder, ranks=2)
    tifffile.imwrite(folder / "3.tif", images("f4")[0].astype("c8"))
    assert "complex" in error_of("info", folder)
    (folder / "3.tif").write_bytes((folder / "2.tif").read_bytes()[:-100])
    assert "3.tif: it is damaged" in error_of("info", folder)
    (folder / "2.tif").rename(tmp_path / "raw.dng")
    assert "raw image" in error_of("info", tmp_path / "raw.dng")


@pytest.mark.parametrize("write", [np.savez, np.savez_compressed])
def test_npz_arrays_by_name(write, tmp_path):
    stack, path = images("f4"), tmp_path / "both.npz"
    write(path, x=stack, turned=np.asfortranarray(stack), y=np.arange(COUNT) % 2)
    for name in ("x", "/x", "turned"):
        assert_reads_as(f"{path}:{name}", stack, tmp_path)
    assert "x, turned, y; name one" in error_of("info", path, status=2)
    assert "no array 'z'" in error_of("info", f"{path}:z", status=2)
    data = ("--data", f"{path}:x", "--condition", f"{path}:y")
    run(*data, "--out", tmp_path / "run", "--memory", 2000, *QUICK, ranks=2)
    assert run_json("info", tmp_path / "run")["data"]["condition"]["classes"] == ["0", "1"]

    write(path, stack)
    assert_reads_as(path, stack, tmp_path)
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)
    assert "damaged" in error_of("info", path)
    path.write_bytes(content[:-200])
    assert "truncated" in error_of("info", path)


def test_other_zip_archives_are_named(tmp_path):
    with zipfile.ZipFile(tmp_path / "book.xlsx", "w") as archive:
        archive.writestr("sheet.xml", "<a/>")
    assert "a zip archive" in error_of("info", tmp_path / "book.xlsx")
    np.savez(tmp_path / "objects.npz", x=np.array([{}, {}]))
    assert "is not bool, an integer or a float" in error_of("info", tmp_path / "objects.npz")
