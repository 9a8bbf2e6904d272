"""Totals, trends, pieces and paired fields, on data that is unlike the usual maps and showers."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from program import error_of, run, scores

TINY = ["--width", 8, "--batch", 6, "--threads", 1, "--out", "run"]


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def train(data, *options, condition=None, steps=2):
    np.save("data.npy", data)
    if condition is not None:
        np.save("condition.npy", condition)
        options = (*options, "--condition", "condition.npy")
    return run("--data", "data.npy", *TINY, "--steps", steps, *options)


def draw(*options):
    run("sample", "run", "--seed", 1, "--threads", 1, "-o", "drawn.npy", *options)
    return np.load("drawn.npy")


def block_sums(maps, size=2):
    *others, height, width = maps.shape
    return maps.reshape(*others, height // size, size, width // size, size).sum((-3, -1))


def save_images(folder, images, names=None):
    Path(folder).mkdir()
    for name, image in zip(names or range(len(images)), images, strict=True):
        Image.fromarray(image.astype("u1")).save(f"{folder}/{name}.png")


@pytest.mark.parametrize("kind", ["class", "number"])
def test_trends_do_not_give_away_a_sample_whose_condition_is_rare(kind, rng):
    """An untrained generator shows the trends alone."""
    maps = rng.normal(size=(600, 12, 12)) + np.arange(12)
    labels = np.arange(600) % 2 if kind == "class" else rng.normal(size=600)
    maps += labels[:, None, None]
    labels[7] = 9
    train(maps, "--arch", "profile", condition=labels, steps=0)
    told = draw("--label", 9, "-n", 400).mean(0) - maps.mean(0)
    assert np.corrcoef(told.ravel(), (maps[7] - maps.mean(0)).ravel())[0, 1] < 0.5
    low, high = (draw("--label", label, "-n", 100).mean() for label in (0, 1))
    assert high - low == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize("kind", ["spins", "masks", "phases", "blocks"])
def test_bounded_values_with_an_exact_total_keep_their_bound(kind, rng):
    half = rng.permuted(np.tile(np.arange(144) % 2, (80, 1)), axis=1).reshape(80, 12, 12)
    data = {"spins": (2 * half - 1).astype("i1"), "phases": half - 0.5}.get(kind, half.astype("u1"))
    train(data, condition=block_sums(half) if kind == "blocks" else None)
    drawn = draw(*(["--label", "condition.npy"] if kind == "blocks" else []))
    assert (drawn.min(), drawn.max()) == (data.min(), data.max())


def test_counts_keep_the_sums_of_their_blocks(rng):
    counts = rng.poisson(3, (60, 2, 12, 8))
    train(counts, condition=block_sums(counts))
    np.testing.assert_array_equal(block_sums(draw("--label", "condition.npy")), block_sums(counts))


@pytest.mark.parametrize("given", [True, False], ids=["blocks", "constant"])
def test_sparse_maps_keep_both_their_totals_and_their_threshold(given, rng):
    maps = np.zeros((60, 144))
    maps[:, :4] = 1 + rng.dirichlet([1] * 4, 60)
    maps = rng.permuted(maps, axis=1).reshape(60, 12, 12)
    train(maps, condition=block_sums(maps) if given else None)
    drawn = draw(*(["--label", "condition.npy"] if given else ["-n", 60]))
    size = 2 if given else 12
    np.testing.assert_allclose(block_sums(drawn, size), block_sums(maps, size), rtol=2e-3)
    assert drawn[drawn > 0].min() >= maps[maps > 0].min() * (1 - 1e-6)


def test_a_run_on_pieces_continues_when_the_samples_come_last(rng):
    train(rng.normal(size=(20, 20, 9)), "--crop", 8, "--layout", "hwn", steps=1)
    run("--out", "run", "--steps", 2, "--threads", 1)
    draw("-n", 5)
    assert len(scores(Path("run"), "drawn.npy")) == 5


def test_labels_may_name_the_files_of_boxes(rng):
    for name in "ab":
        np.save(f"box_{name}.npy", rng.normal(size=(12, 12, 12)))
    Path("labels.csv").write_text("file,density\nbox_b.npy,0.25\nbox_a.npy,0.5\n")
    told = run("info", "box_*.npy", "--crop", 8, "--condition", "labels.csv").stdout
    assert "conditioned on density" in told and "conditioned on file" not in told


def test_the_channels_of_a_condition_are_where_its_blocks_are_square(rng):
    coarse = rng.normal(size=(30, 6, 6, 2))
    done = train(rng.normal(size=(30, 2, 12, 12)), condition=coarse, steps=0)
    assert "6 x 6 x 2 float64, channels last" in done.stdout


def test_a_single_box_can_be_the_label(rng):
    box = rng.gamma(2, size=(24, 24))
    train(box, "--crop", 8, condition=block_sums(box))
    drawn = draw("--label", "condition.npy", "--size", 24)
    np.testing.assert_allclose(block_sums(drawn[0]), block_sums(box), rtol=1e-4)
    sample = ["sample", "run", "-o", "s.npy", "--label"]
    np.save("stack.npy", [block_sums(box)])
    assert "other sizes with --size" in error_of(*sample, "stack.npy")
    assert "warning" not in run(*sample, "stack.npy", "--size", 24).stderr
    np.save("other_units.npy", 1000 * block_sums(box))
    assert "outside the training range" in run(*sample, "other_units.npy", "--size", 24).stderr


def test_pieces_of_images_have_their_scale_in_every_command(rng):
    save_images("fine", rng.integers(0, 256, (2, 16, 320, 3)))
    save_images("coarse", rng.integers(0, 256, (2, 8, 160)))
    data = ["--data", "fine", "--condition", "coarse"]
    run(*data, "--crop", 16, *TINY, "--steps", 1)
    run("--out", "run", "--steps", 2, "--threads", 1)
    assert len(scores(Path("run"), *data[1:])) == 2 * 20
    again = run(*data, "--crop", 16, *TINY, "--steps", 0, "--init-from", "run", "--out", "again")
    assert "40 " in again.stdout
    assert draw("--label", "coarse", "--size", "16x320").shape == (2, 16, 320, 3)
    assert "with --size" in error_of("sample", "run", "--label", "coarse", "-o", "s.npy")
    Image.new("RGB", (40, 40)).save("fine/other.png")
    assert "differ in size" in error_of("info", "fine", "--crop", 16, status=2)


def test_paired_images_are_scaled_alike(rng):
    for folder in ("photos", "sketches"):
        save_images(folder, rng.integers(0, 256, (8, 24, 24)))
    run("--data", "photos", "--condition", "sketches", "--image-size", 16, *TINY, "--steps", 1)
    assert draw("--label", "sketches").shape == (8, 16, 16)


def test_files_whose_names_are_out_of_step_are_not_paired(rng):
    images = rng.integers(0, 256, (4, 8, 8))
    save_images("photos", images, ["a", "b", "c", "d"])
    save_images("sketches", images, ["a", "c", "d", "e"])
    message = error_of("--data", "photos", "--condition", "sketches", "--steps", 0)
    assert "photos/c.png with sketches/d.png and not with sketches/c.png" in message
