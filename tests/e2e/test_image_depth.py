"""Images with 16 bits or transparency keep what they show."""

import shutil
import struct
import zlib

import h5py
import numpy as np
import pytest
from PIL import Image
from program import ROOT, run, run_json

QUICK = ("--arch", "mlp", "--steps", 1, "--width", 8, "--batch", 4, "--critic-warmup", 0)
COLOUR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}  # of PNG, for each count of channels


def chunk(kind, content):
    body = kind + content
    return struct.pack(">I", len(content)) + body + struct.pack(">I", zlib.crc32(body))


def save(folder, images, first=0):
    """Pillow cannot write colours with 16 bits. `images` is [count, height, width, channels]."""
    folder.mkdir(exist_ok=True)
    for number, image in enumerate(images, first):
        height, width, channels = image.shape
        layout = (width, height, 8 * image.itemsize, COLOUR_TYPES[channels], 0, 0, 0)
        rows = b"".join(b"\0" + row.tobytes() for row in image.astype(f">u{image.itemsize}"))
        chunks = (b"IHDR", struct.pack(">IIBBBBB", *layout)), (b"IDAT", zlib.compress(rows))
        content = b"".join(chunk(*each) for each in (*chunks, (b"IEND", b"")))
        (folder / f"{number}.png").write_bytes(b"\x89PNG\r\n\x1a\n" + content)
    return folder


def error_between(first, second, *options):
    """The mean distance between matching images, for each pixel and channel."""
    size = np.prod(run_json("info", first, *options)["shape"])
    return run_json("distance", first, second, *options)["w1"] / np.sqrt(size)


def saved_array(path, images):
    np.save(path, images)
    return path


def camera_frames(channels, side=8):
    return np.random.default_rng(channels).integers(1000, 4096, (12, side, side, channels), "u2")


def shapes(level, share=0.5):
    """Drawn in alpha alone."""
    images = np.full((12, 8, 8, 4), level, "u1")
    images[..., 3] = 255 * (np.random.default_rng(0).random((12, 8, 8)) < share)
    return images


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_16_bits_survive_training_and_every_output(tmp_path, channels):
    frames = camera_frames(channels)
    folder, model = save(tmp_path / "frames", frames), tmp_path / "run"
    assert error_between(folder, saved_array(tmp_path / "frames.npy", frames)) < 1e-3
    run("--data", folder, "--out", model, *QUICK, ranks=2 if channels == 4 else None)
    for name in "s.npy", "s.h5", "drawn":
        run("sample", model, "-n", 6, "--seed", 1, "-o", tmp_path / name)
    drawn = np.load(tmp_path / "s.npy")
    assert drawn.dtype == np.uint16
    assert 1000 <= drawn.min() < drawn.max() < 4096
    with h5py.File(tmp_path / "s.h5") as file:
        np.testing.assert_array_equal(file["samples"], drawn)
    assert error_between(tmp_path / "drawn", tmp_path / "s.npy") < 1e-3
    if channels in (1, 3):  # 12 bits of 16 must not look black
        assert np.asarray(Image.open(model / "real.png"))[2:50, 2:50].mean() > 100


def test_16_bits_are_scaled_as_in_pillow(tmp_path):
    frames = camera_frames(1, side=20)
    scaled = [
        Image.fromarray(frame[..., 0].astype("f4")).resize((8, 8), Image.LANCZOS)
        for frame in frames
    ]
    expected = saved_array(tmp_path / "expected.npy", np.rint(np.stack(scaled)).astype("u2"))
    for data in save(tmp_path / "frames", frames), saved_array(tmp_path / "a.npy", frames):
        assert error_between(data, expected, "--image-size", 8) < 0.1


def test_8_bits_among_16_keep_their_brightness(tmp_path):
    frames = camera_frames(3)
    narrow = (frames[:5] // 16).astype("u1")
    folder = save(save(tmp_path / "mixed", frames), narrow, first=len(frames))
    expected = np.concatenate([frames, narrow.astype("u2") * 257])
    assert error_between(folder, saved_array(tmp_path / "expected.npy", expected)) < 1e-3


@pytest.mark.parametrize("level", [0, 128, 255])
def test_shapes_in_alpha_are_seen(tmp_path, level):
    thin, bold = (save(tmp_path / str(share), shapes(level, share)) for share in (0.1, 0.9))
    solid = save(tmp_path / "solid", shapes(level)[..., :3])
    assert error_between(thin, bold) > 100
    assert error_between(solid, thin) > 100  # which lays them over a background


def test_every_kind_of_transparency_reads_alike(tmp_path):
    is_drawn = shapes(0)[..., 3] > 0
    expected = saved_array(tmp_path / "a.npy", is_drawn[..., None] * np.uint8([9, 9, 9, 255]))
    for kind in "junk", "palette", "key":
        (tmp_path / kind).mkdir()
    for i, mask in enumerate(is_drawn):
        junk = np.random.default_rng(i).integers(0, 256, (8, 8, 4), "u1") * np.uint8([1, 1, 1, 0])
        junk[mask] = 9, 9, 9, 255
        Image.fromarray(junk).save(tmp_path / "junk" / f"{i}.png")
        indexed = Image.fromarray(mask.astype("u1"), "P")
        indexed.putpalette([255, 0, 255, 9, 9, 9])
        indexed.save(tmp_path / "palette" / f"{i}.png", transparency=0)
        keyed = np.where(mask[..., None], np.uint8(9), np.uint8([0, 255, 0]))
        Image.fromarray(keyed).save(tmp_path / "key" / f"{i}.png", transparency=(0, 255, 0))
    for kind in "junk", "palette", "key":
        assert error_between(tmp_path / kind, expected) < 1e-3


def test_hidden_colours_do_not_bleed_when_scaled(tmp_path):
    images = np.full((4, 16, 16, 4), [0, 255, 0, 0], "u1")
    images[:, :, :6] = 200, 0, 0, 255
    alpha = Image.fromarray(images[0, ..., 3].astype("f4")).resize((8, 8), Image.LANCZOS)
    expected = np.zeros((4, 8, 8, 4), "u1")
    expected[..., 3] = np.rint(np.clip(alpha, 0, 255))
    expected[..., 0] = 200 * (expected[..., 3] > 0)
    folder, array = save(tmp_path / "images", images), saved_array(tmp_path / "a.npy", expected)
    assert error_between(folder, array, "--image-size", 8) < 0.1


def test_alpha_is_a_channel_only_where_it_is_used(tmp_path):
    images = np.random.default_rng(0).integers(0, 200, (30, 8, 8, 4), "u1")
    images[1:, ..., 3] = 255
    folder = save(tmp_path / "images", images)
    assert run_json("info", folder, ranks=2)["shape"] == [8, 8, 3]
    white = Image.new("RGBA", (8, 8), "white")
    expected = [Image.alpha_composite(white, Image.fromarray(x)).convert("RGB") for x in images]
    assert error_between(folder, saved_array(tmp_path / "a.npy", np.stack(expected))) < 0.01


def test_a_run_of_format_1_continues_on_its_images(tmp_path):
    """It was trained on their high bytes without alpha, and knows its data by those."""
    model = shutil.copytree(ROOT / "tests/fixtures/deep-images-format-1", tmp_path / "run")
    levels = np.arange(12 * 10 * 10 * 4, dtype="u2").reshape(12, 10, 10, 4) * 13
    folder = save(tmp_path / "images", levels)
    run("--data", folder, "--out", model, "--steps", 2)
    run("--data", folder, "--out", model, "--steps", 3)
    assert run_json("info", model)["data"]["shape"] == [4, 4, 3]
