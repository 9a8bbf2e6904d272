"""Totals, stationary fields, fields as conditions, and samples of other sizes."""

import h5py
import numpy as np
import pytest
from program import (
    arrays_of,
    assert_same_bits,
    checkpoint_of,
    error_of,
    read_config,
    run,
    run_json,
    scores,
)
from scipy import ndimage, signal

TINY = ["--width", 8, "--batch", 6, "--threads", 1, "--measure-every", 1000]


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def smooth(shape, seed=0):
    """Periodic Gaussian fields along all axes but the first, with a variance of 1."""
    noise = np.random.default_rng(seed).normal(size=shape)
    field = ndimage.gaussian_filter(noise, [0] + [1] * (len(shape) - 1), mode="wrap") + noise / 20
    return field / field.std()


def densities(shape):
    field = np.exp(smooth(shape))
    return (field / field.mean(tuple(range(1, len(shape))), keepdims=True)).astype("f4")


def block_means(maps, size):
    count, height, width = maps.shape
    return maps.reshape(count, height // size, size, width // size, size).mean((2, 4))


def showers(count=1500):
    """Flat samples of 6 x 5 cells, many of them empty, whose total is close to the energy."""
    rng = np.random.default_rng(0)
    energy = 10 ** rng.uniform(2, 4, count)
    shares = np.outer([1, 4, 5, 3, 1, 0.2], 3.0 ** -np.arange(5)).ravel()
    cells = rng.gamma(rng.poisson(energy[:, None] * shares / shares.sum() / 2), 2)
    return np.where(cells < 0.5, 0, cells).astype("f4"), energy


def train(data, *options, out="run", steps=2, ranks=None):
    np.save("data.npy", data)
    return run("--data", "data.npy", *TINY, "--steps", steps, "--out", out, *options, ranks=ranks)


def draw(*options, model="run", ranks=None, output="drawn.npy"):
    run("sample", model, "--seed", 1, "--threads", 1, "-o", output, *options, ranks=ranks)
    if output.endswith(".npy"):
        return np.load(output)
    with h5py.File(output) as file:
        return file["samples"][:]


def found_in(done):
    lines = [line for line in done.stdout.splitlines() if line.startswith("found: ")]
    return lines[0] if lines else ""


def steps_along(samples, axis):
    """The mean square step from each slice to the next, and from the last to the first."""
    squares = (np.roll(samples, -1, axis) - samples) ** 2
    return np.moveaxis(squares, axis, 0).reshape(samples.shape[axis], -1).mean(1)


@pytest.mark.parametrize(
    "part, periodic",
    [(np.s_[:], "hw"), (np.s_[:, :14], "w"), (np.s_[:, :, :13], "h"), (np.s_[:, :12, :12], None)],
)
def test_periodic_axes_are_found(part, periodic):
    found = found_in(train(smooth((80, 20, 20))[part], steps=0))
    assert found == "found: stationary" + (f", periodic along {periodic}" if periodic else "")
    assert read_config("run")["arch"] == "field"


def test_an_axis_that_fades_at_both_ends_is_not_periodic():
    maps = np.exp(smooth((200, 16, 16)) / 2) * np.hanning(18)[1:-1, None]
    assert "periodic along w," in found_in(train(maps, steps=0))


def test_periodic_axes_can_be_given():
    assert "periodic" not in found_in(train(smooth((80, 16, 16)), "--periodic", "none", steps=0))
    assert "along h" in found_in(train(smooth((80, 16, 16)), "--periodic", "H", steps=0, out="h"))
    assert "some of the axes hw" in error_of("--data", "data.npy", "--periodic", "d", status=2)


@pytest.mark.parametrize("bump_in", ["mean", "spread"])
def test_maps_with_a_centre_are_not_stationary(bump_in):
    maps, bump = smooth((200, 16, 16)), np.outer(np.hanning(16), np.hanning(16))
    done = train(maps + bump if bump_in == "mean" else maps * (0.5 + bump), steps=0)
    assert "stationary" not in found_in(done)
    assert read_config("run")["arch"] == "dcgan"
    assert "--arch field" in error_of("sample", "run", "--size", 32, "-o", "s.npy", status=2)


@pytest.mark.parametrize("options", [[], ["--loss", "wgan"], ["--arch", "mlp"]])
@pytest.mark.parametrize("kind", ["density", "contrast", "sparse", "counts", "shares", "channel"])
def test_a_constant_total_is_exact(kind, options):
    density = densities((100, 12, 12)).astype(float)
    sparse = np.where(density < 0.5, 0, density)
    data = {
        "density": density * 1e-20,
        "contrast": density - 1,
        "sparse": sparse / sparse.sum((1, 2), keepdims=True),
        "counts": np.random.default_rng(0).multinomial(500, density[0].ravel() / 144, 100),
        "shares": np.random.default_rng(0).dirichlet([1, 2, 5, 0.5], 100),
        "channel": np.stack([density, smooth((100, 12, 12), 1)], 1),
    }[kind]
    assert "a constant total" in found_in(train(data, *options))
    drawn = draw("-n", 20)
    if kind == "channel":
        assert drawn[:, 1].mean((1, 2)).std() > 1e-3
        data, drawn = data[:, 0], drawn[:, 0]
    means = drawn.reshape(20, -1).mean(1)
    np.testing.assert_allclose(means, data.mean(), rtol=0, atol=1e-5 * data.std())
    assert drawn.min() >= data.min()
    assert drawn.std(0).max() > 0


def test_a_shower_has_the_total_threshold_and_empty_cells_of_its_energy():
    cells, energy = showers()
    np.save("energy.npy", energy)
    options = ["--condition", "energy.npy", "--shape", "6x5", "--width", 32, "--batch", 64]
    train(cells, *options, steps=400)
    assert read_config("run")["arch"] == "profile"
    drawn = draw("--label", "energy.npy")
    assert drawn.shape == cells.shape
    assert drawn[drawn > 0].min() >= cells[cells > 0].min()
    for some in (energy < 300, energy > 3000):
        real, fake = (x[some].sum(1) / energy[some] for x in (cells, drawn))
        assert fake.mean() == pytest.approx(real.mean(), rel=0.03)
        assert fake.std() == pytest.approx(real.std(), rel=0.3)
        assert (drawn[some] == 0).mean() == pytest.approx((cells[some] == 0).mean(), abs=0.05)


def test_flat_showers_keep_their_total_without_a_shape():
    cells, energy = showers()
    np.save("energy.npy", energy)
    done = train(np.tile(cells, 3), "--condition", "energy.npy", steps=0)
    assert "cells that add up to a total" in found_in(done)
    assert draw("--label", 5000, "-n", 200).sum(1).mean() == pytest.approx(15000, rel=0.05)


def test_a_steep_spectrum_comes_back_in_every_band():
    rng = np.random.default_rng(0)
    rumble = signal.sosfilt(signal.butter(4, 0.04, output="sos"), rng.normal(size=256 * 300))
    series = 1e-18 * (rumble + 1e-3 * rng.normal(size=len(rumble)))
    assert "a steep spectrum" in found_in(train(series, "--window", 256, steps=200))
    real, fake = (
        signal.periodogram(windows, window="blackmanharris")[1].mean(0)[1:].reshape(16, -1).mean(1)
        for windows in (series.reshape(-1, 256), draw("-n", 500))
    )
    assert real.max() > 1e5 * real.min()
    np.testing.assert_allclose(fake / real, 1, atol=0.2)


@pytest.mark.parametrize("periodic", ["w", "none"])
def test_a_larger_field_wraps_round_only_where_the_data_does(periodic):
    """That tiles fit together is a unit test."""
    train(smooth((60, 16, 16)), "--periodic", periodic, steps=30)
    drawn = draw("--size", "50x300", "-n", 20)
    for axis, wraps in ((1, False), (2, periodic == "w")):
        first, last = (np.take(drawn, end, axis) for end in (0, -1))
        likeness = np.corrcoef([(x - x.mean(0)).ravel() for x in (first, last)])
        assert likeness[0, 1] > 0.4 if wraps else abs(likeness[0, 1]) < 0.15


def test_a_larger_field_has_the_statistics_of_a_small_one():
    np.save("strengths.npy", np.linspace(1, 2, 200))
    data = densities((200, 16, 16))
    train(data, "--condition", "strengths.npy", steps=100)
    small, large = (draw("--label", 1.5, *size) for size in (["-n", 256], ["--size", 256]))
    assert large.shape == (1, 256, 256)
    assert large.mean() == pytest.approx(1, abs=1e-5)
    for axis in (1, 2):
        steps = [steps_along(np.log(x), axis).mean() for x in (small, large)]
        assert steps[1] == pytest.approx(steps[0], rel=0.1)
    assert "a multiple of 4" in error_of("sample", "run", "--size", 30, "-o", "s.npy", status=2)


def test_ranks_share_a_large_field_with_the_same_result():
    density = densities((60, 16, 16))
    train(np.stack([density, -density], 1))
    alone = draw("--size", "800x700", "-n", 2)
    assert alone.shape == (2, 2, 800, 700)
    np.testing.assert_allclose(alone.mean((2, 3), dtype=float), [[1, -1]] * 2, atol=1e-5)
    np.testing.assert_array_equal(draw("--size", "800x700", "-n", 2, ranks=3), alone)
    second = draw("--size", "800x700", "--offset", 1, ranks=5, output="drawn.h5")
    np.testing.assert_array_equal(second[0], alone[1])
    assert not np.allclose(alone[0], alone[1], atol=0.1)


@pytest.mark.parametrize("stacked, crop", [(False, 8), (False, "8x8x12"), (True, 8)])
def test_a_model_learns_from_pieces_of_a_box(stacked, crop):
    box = smooth((1, 20, 20, 20)).astype("f4")
    assert "periodic along dhw" in found_in(train(box if stacked else box[0], "--crop", crop))
    assert draw("-n", 2).shape == (2, 8, 8, 8 if crop == 8 else 12)
    assert draw("--size", "24x16x32").shape == (1, 24, 16, 32)


@pytest.mark.parametrize("where", [[], ["--memory", "4K"]])
def test_pieces_and_symmetries_give_one_experiment_on_any_ranks(where):
    maps = densities((3, 40, 40))
    np.save("coarse.npy", block_means(maps, 4))
    options = ["--condition", "coarse.npy", "--crop", 16, "--symmetry", "flip,rotate"]
    options += ["--activation", "tanh", "--optimizer", "adam", "--holdout", 0.1]
    train(maps, *options, out="alone")
    train(maps, *options, *where, out="three", ranks=3)
    alone, three = (arrays_of(checkpoint_of(name)) for name in ("alone", "three"))
    for name in (n for n in alone if n.endswith("moment/down1.weight")):
        np.testing.assert_allclose(three[name], alone[name], atol=1e-3 * abs(alone[name]).max())


@pytest.mark.parametrize("factor", [1, 16], ids=["means", "sums"])
def test_samples_keep_the_blocks_of_their_condition(factor):
    maps = densities((120, 16, 24)) * np.linspace(1, 3, 120, dtype="f4")[:, None, None]
    coarse = factor * block_means(maps, 4)
    np.save("coarse.npy", coarse[:100])
    done = train(maps[:100], "--condition", "coarse.npy", "--symmetry", "flip,shift")
    assert "blocks that add up to the condition" in found_in(done)
    np.save("new.npy", coarse[100:])
    np.testing.assert_allclose(
        factor * block_means(draw("--label", "new.npy"), 4), coarse[100:], 1e-4
    )

    np.save("one.npy", coarse[:1])
    answers = draw("--label", "one.npy", "-n", 2)
    assert abs(answers[0] - answers[1]).mean() > 0.01
    np.save("wide.npy", wide := np.tile(coarse[:1], (1, 70, 3)))
    drawn = draw("--label", "wide.npy", "--size", "1120x72")
    np.testing.assert_allclose(factor * block_means(drawn, 4), wide, 1e-4)
    assert "--label FILE" in error_of("sample", "run", "-o", "s.npy", status=2)


def test_one_field_is_translated_into_another():
    source = smooth((300, 12, 12)).astype("f4")
    np.save("source.npy", source)
    target = 5 - source + smooth(source.shape, 1) / 4
    train(
        target, "--condition", "source.npy", "--symmetry", "rotate,shift", "--width", 16, steps=400
    )
    assert np.corrcoef(draw("--label", "source.npy").ravel(), source.ravel())[0, 1] < -0.8
    assert len(scores(checkpoint_of("run").parent, "data.npy", "--condition", "source.npy")) == 300
    assert 0 < run_json("eval", "run")["detector_auc"] <= 1
    run("report", "run")


def test_paired_data_on_disk_trains_and_continues_as_in_memory():
    maps = densities((200, 16, 16))
    np.save("coarse.npy", block_means(maps, 2))
    options = ["--condition", "coarse.npy", "--symmetry", "flip", "--decay-steps", 6]
    train(maps, *options, steps=6, out="memory")
    on_disk = ["--data", "data.npy", *TINY, *options, "--memory", "40K", "--out", "disk"]
    assert "from disk" in run(*on_disk, "--steps", 3).stdout
    run(*on_disk, "--steps", 6)
    assert_same_bits("memory", "disk")
    np.save("coarse.npy", block_means(maps, 2)[::-1])
    assert "is not what the run" in error_of("--out", "disk", "--steps", 7, status=2)


@pytest.mark.parametrize(
    "symmetry, is_even", [("flip=w,shift", False), ("flip", True), ("rotate", True)]
)
def test_a_symmetry_reaches_the_samples(symmetry, is_even):
    """The data rises along h. Samples do too, unless that axis may be reversed."""
    maps = smooth((200, 8, 8)) / 4 + np.linspace(-1, 1, 8)[:, None]
    periodic = "w" if "shift" in symmetry else "none"
    options = ["--symmetry", symmetry, "--periodic", periodic, "--arch", "profile", "--batch", 32]
    train(maps, *options, "--width", 32, steps=1500)
    drawn = draw("-n", 400)
    rising = (drawn[:, 4:].mean((1, 2)) > drawn[:, :4].mean((1, 2))).mean()
    assert rising == pytest.approx(0.5 if is_even else 1, abs=0.15)


def test_a_checkpoint_has_the_spectrum_and_histogram_of_the_data():
    maps = np.exp(smooth((400, 16, 16)))
    train(maps, steps=150)
    drawn = draw("-n", 2000)
    shares = [0.01, 0.2, 0.5, 0.8, 0.99]
    np.testing.assert_allclose(np.quantile(drawn, shares), np.quantile(maps, shares), rtol=0.08)
    for axis in (1, 2):
        steps = [steps_along(np.log(x), axis).mean() for x in (maps, drawn)]
        assert steps[1] == pytest.approx(steps[0], rel=0.08)


@pytest.mark.parametrize(
    "options, cause",
    [
        ("--shape 3x4", "is for flat samples of 12 values, but these are 12 x 16"),
        ("--shape 3x", "as in 64 or 10x4x9"),
        ("--crop 20", "a piece of 20 x 20 does not fit in a sample of 12 x 16"),
        ("--crop 0", "sizes from 1"),
        ("--crop 6 --condition coarse.npy", "a multiple of 4"),
        ("--symmetry rotate", "differ in length"),
        ("--symmetry shift --periodic none", "no axis is periodic"),
        ("--symmetry twist", "flip, rotate or shift"),
        ("--condition odd.npy", "a whole number of times smaller"),
        ("--condition few.npy", "has 9 samples, but"),
        ("--condition coarse.npy --arch dcgan", "needs --arch field"),
    ],
)
def test_wrong_options_name_the_cause(options, cause):
    maps = densities((20, 12, 16))
    for name, array in {
        "data": maps,
        "coarse": block_means(maps, 4),
        "few": block_means(maps[:9], 4),
        "odd": maps[:, :5, :5],
    }.items():
        np.save(name, array)
    status = 1 if "few" in options else 2
    assert cause in error_of("--data", "data.npy", *options.split(), status=status)
