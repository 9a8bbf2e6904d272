"""Folders of images, compared with what Pillow makes of them."""

import numpy as np
import pytest
from PIL import Image, ImageOps
from program import error_of, run, run_json

QUICK = ("--arch", "mlp", "--steps", 1, "--width", 8, "--batch", 4, "--critic-warmup", 0)


def photo(width, height, seed=0):
    coarse = np.random.default_rng(seed).integers(0, 256, (4, 4, 3), np.uint8)
    return Image.fromarray(coarse).resize((width, height), Image.BICUBIC)


def mean_error(tmp_path, folder, expected):
    """The exact W1 between two sets of matching images is their mean distance."""
    np.save(tmp_path / "expected.npy", np.stack(expected))
    distance = run_json("distance", tmp_path / "expected.npy", folder)["w1"]
    return distance / np.sqrt(np.asarray(expected[0]).size)


def test_colour_types_decode_as_in_pillow(tmp_path):
    (folder := tmp_path / "images").mkdir()
    for mode in "1", "L", "LA", "P", "RGB", "RGBA":
        photo(12, 9, len(mode)).convert(mode).save(folder / f"{mode}.PNG")
    for mode in "L", "RGB", "CMYK":
        photo(12, 9).convert(mode).save(folder / f"{mode}.JpEg", progressive=mode == "RGB")
    expected = [Image.open(path).convert("RGB") for path in folder.iterdir()]
    (folder / "notes.txt").write_text("not an image")
    (folder / "._RGB.PNG").write_text("left by macOS")
    assert mean_error(tmp_path, folder, expected) < 1e-6
    assert run_json("info", folder)["shape"] == [9, 12, 3]


@pytest.mark.parametrize("extension", ["jpg", "png"])
def test_images_are_turned_scaled_and_cropped(tmp_path, extension):
    (folder := tmp_path / "images").mkdir()
    for orientation in range(1, 9):
        exif = Image.Exif()
        exif[0x0112] = orientation
        image = photo(200, 40 * orientation + 40, orientation)
        image.save(folder / f"{orientation}.{extension}", exif=exif)
    upright = [ImageOps.exif_transpose(Image.open(path)) for path in folder.iterdir()]
    expected = [ImageOps.fit(image, (16, 12), Image.LANCZOS) for image in upright]
    assert mean_error(tmp_path, folder, expected) < 1
    assert run_json("info", folder, "--image-size", "16x12")["shape"] == [12, 16, 3]


def test_subfolders_are_classes_in_and_out(tmp_path):
    for name in "cat", "dog":
        (tmp_path / "pets" / name).mkdir(parents=True)
        for i in range(3):
            photo(20 + i, 20, i).save(tmp_path / "pets" / name / f"{i}.jpg")
    plain = run_json("info", tmp_path / "pets", "--condition", "none")
    assert plain["condition"]["classes"] == []
    model, out = tmp_path / "run", tmp_path / "out"
    run("--data", tmp_path / "pets", "--image-size", 8, "--out", model, *QUICK, ranks=2)
    run("sample", model, "-n", 10, "--seed", 3, "-o", out, ranks=2)
    run("sample", model, "-n", 10, "--seed", 3, "-o", tmp_path / "s.npy")
    header, *labels = (tmp_path / "s.labels.csv").read_text().split()
    assert (header, set(labels)) == ("folder", {"cat", "dog"})
    for i, (label, pixels) in enumerate(zip(labels, np.load(tmp_path / "s.npy"), strict=True)):
        np.testing.assert_array_equal(Image.open(out / label / f"{i}.png"), pixels)
    assert "new or empty" in error_of("sample", model, "-n", 1, "-o", out)
    run("sample", model, "-n", 4, "-o", tmp_path / "grid.png")
    assert Image.open(tmp_path / "grid.png").size == (102, 102)


@pytest.mark.parametrize("name", ["bad.jpg", "bad.png"])
def test_a_damaged_image_is_named(tmp_path, name):
    for path in tmp_path / "a.png", tmp_path / name:
        photo(200, 200).save(path)
    whole = (tmp_path / name).read_bytes()
    (tmp_path / name).write_bytes(whole[: len(whole) // 2])
    assert f"{name}: it is damaged" in error_of("info", tmp_path, ranks=2)


def test_an_array_of_images_is_scaled_like_a_folder(tmp_path):
    images = [photo(30, 20, seed) for seed in range(3)]
    np.save(tmp_path / "a.npy", np.stack(images))
    for i, image in enumerate(images):
        image.save(tmp_path / f"{i}.png")
    run("--data", tmp_path / "a.npy", "--image-size", 8, "--out", tmp_path / "run", *QUICK)
    # A run continues only on the same content.
    again = ("--image-size", 8, "--out", tmp_path / "run", *QUICK, "--steps", 2)
    run("--data", tmp_path / "*.png", *again)
    assert run_json("info", tmp_path / "run")["data"]["shape"] == [8, 8, 3]
