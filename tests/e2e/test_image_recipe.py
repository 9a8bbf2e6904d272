"""The default recipe for images, and the changes to them that only the critic sees."""

import numpy as np
import pytest
from program import arrays_of, assert_same_bits, checkpoint_of, error_of, read_config, run, scores

TINY = "--width 8 --latent 8 --threads 1".split()


@pytest.fixture
def data(tmp_path):
    """Plain squares of dull colours, where any black box, border or added contrast would show."""
    colours = np.random.default_rng(0).integers(130, 200, (200, 1, 1, 3), dtype=np.uint8)
    np.save(tmp_path / "images.npy", np.tile(colours, (1, 12, 12, 1)))
    return tmp_path / "images.npy"


def test_the_changes_do_not_show_in_samples(tmp_path, data):
    run("--data", data, *TINY, "--augment", "strong", "--steps", 2500, "--out", tmp_path / "run")
    run("sample", tmp_path / "run", "-n", 500, "--seed", 1, "-o", tmp_path / "samples.npy")
    real, samples = np.load(data), np.load(tmp_path / "samples.npy")
    assert samples.min() > 60
    assert samples.mean() == pytest.approx(real.mean(), abs=5)
    assert samples.mean((1, 2, 3)).std() == pytest.approx(real.mean((1, 2, 3)).std(), rel=0.25)


def test_a_small_set_is_augmented_alike_on_any_ranks_and_when_continued(tmp_path, data):
    options = ["--data", data, *TINY, "--activation", "tanh", "--lr", 1e-4]
    run(*options, "--steps", 3, "--out", tmp_path / "whole")
    config = read_config(tmp_path / "whole")
    assert (config["loss"], config["augment"]) == ("hinge", "strong")
    for steps in (1, 3):
        run(*options, "--steps", steps, "--out", tmp_path / "parts")
    assert_same_bits(tmp_path / "whole", tmp_path / "parts")

    def moments(name, *more, ranks=None):
        run(*options, "--steps", 3, "--out", tmp_path / name, *more, ranks=ranks)
        arrays = arrays_of(checkpoint_of(tmp_path / name))
        return np.concatenate([v.ravel() for k, v in arrays.items() if "second_moment" in k])

    whole = moments("whole")
    assert np.linalg.norm(moments("ranks", ranks=3) - whole) < 1e-3 * np.linalg.norm(whole)
    assert (
        np.linalg.norm(moments("plain", "--augment", "none") - whole) > np.linalg.norm(whole) / 10
    )


def test_scores_are_of_the_images_as_they_are(tmp_path, data):
    for strength in ("none", "strong"):
        options = ["--loss", "wgan-gp", "--augment", strength, "--steps", 0]
        run("--data", data, *TINY, *options, "--out", tmp_path / strength)
    np.testing.assert_equal(scores(tmp_path / "strong", data), scores(tmp_path / "none", data))


def test_a_run_from_old_weights_keeps_the_loss_and_is_augmented_for_its_own_data(tmp_path, data):
    run("--data", data, *TINY, "--augment", "none", "--steps", 1, "--out", tmp_path / "old")
    run("--init-from", tmp_path / "old", "--steps", 1, "--out", tmp_path / "new")
    config = read_config(tmp_path / "new")
    assert (config["loss"], config["augment"]) == ("hinge", "strong")


def test_images_with_negative_weights_get_the_penalty(tmp_path, data):
    np.save(tmp_path / "weights.npy", np.where(np.arange(200) % 10, 1.0, -0.5))
    weights = ["--weights", tmp_path / "weights.npy"]
    run("--data", data, *weights, *TINY, "--steps", 1, "--out", tmp_path / "run")
    assert read_config(tmp_path / "run")["loss"] == "wgan-gp"


def test_other_data_is_refused(tmp_path):
    assert "for images" in error_of("--augment", "light", "--out", tmp_path / "run", status=2)


def test_the_anchor_brings_the_contrast_to_that_of_the_data(tmp_path):
    """This critic never learns, so only the anchor knows anything of the data."""
    pixels = np.random.default_rng(0).normal(127.5, 50, (2000, 12, 12)).clip(0, 255)
    np.save(tmp_path / "images.npy", pixels.astype(np.uint8))

    def contrast(anchor):
        out = tmp_path / str(anchor)
        options = ["--steps", 500, "--lr-critic", 0, "--anchor", anchor]
        run("--data", tmp_path / "images.npy", *TINY, *options, "--out", out)
        run("sample", out, "-n", 500, "--seed", 1, "-o", out / "samples.npy")
        from_grey = np.load(out / "samples.npy") - 127.5
        return np.sqrt(np.mean(from_grey**2)) / pixels.std()

    assert contrast(3) == pytest.approx(1, abs=0.1)
    assert contrast(0) != pytest.approx(1, abs=0.2)
