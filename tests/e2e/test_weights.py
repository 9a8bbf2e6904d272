"""--weights: samples follow the weighted data, and carry no weights themselves."""

import json

import h5py
import numpy as np
import pandas as pd
import pytest
from PIL import Image
from program import (
    arrays_of,
    assert_same_bits,
    checkpoint_of,
    error_of,
    read_config,
    run,
    scores,
)

QUICK = ("--steps", 4, "--width", 8, "--latent", 3, "--batch", 16, "--threads", 1)
LEARN = (
    *("--loss", "wgan-gp", "--penalty-form", "zero-centred", "--penalty", 1, "--critic-steps", 2),
    *("--optimizer", "adam", "--lr", 2e-3, "--lr-critic", 4e-3, "--ema", 0.95),
    *("--steps", 800, "--decay-steps", 800, "--width", 32, "--latent", 8, "--batch", 256),
)
RNG = np.random.default_rng(0)
ROWS = 400
TABLE = pd.DataFrame({"x": RNG.normal(size=ROWS).round(3), "kind": RNG.choice(["a", "b"], ROWS)})
SIGNED = RNG.integers(0, 9, ROWS) * RNG.choice([1, -1], ROWS, p=[0.85, 0.15])


def saved(folder, table=TABLE, name="t.csv", **columns):
    table.assign(**columns).to_csv(folder / name, index=False)
    return folder / name


def trained(out, data, *options, ranks=None):
    run("--data", data, "--out", out, *QUICK, *options, ranks=ranks)
    return out


def drawn(model, count=8000):
    run("sample", model, "-n", count, "--seed", 1, "-o", model / "s.csv", "--threads", 1)
    return pd.read_csv(model / "s.csv")


def networks_of(folder):
    arrays = arrays_of(checkpoint_of(folder))
    return {name: array for name, array in arrays.items() if not name.startswith("data/")}


@pytest.mark.parametrize("condition", ["none", "kind"])
def test_negative_weights_take_away_what_positive_ones_add(tmp_path, condition):
    # Kind a is even on 0..1 but for a third that is taken away below 0.5. Kind b is twice as heavy.
    x = np.r_[np.linspace(0, 1, 3000), np.linspace(0, 0.5, 1000), np.linspace(0, 1, 1500)]
    kind, weight = np.repeat(["a", "a", "b"], [3000, 1000, 1500]), [1, -1, 2]
    table = pd.DataFrame({"x": x, "w": np.repeat(weight, [3000, 1000, 1500]), "kind": kind})
    options = ("--weights", "w", "--condition", condition)
    samples = drawn(trained(tmp_path / "run", saved(tmp_path, table), *LEARN, *options))
    assert list(samples) == ["x", "kind"]
    # Without the signs these would be 0.57 and 0.62, and without the weights 0.73 and 0.62.
    assert (samples.kind == "a").mean() == pytest.approx(0.4, abs=0.05)
    assert (samples.x[samples.kind == "a"] < 0.5).mean() == pytest.approx(0.25, abs=0.08)
    assert (samples.x[samples.kind == "b"] < 0.5).mean() == pytest.approx(0.5, abs=0.08)


def test_numeric_conditions_are_drawn_as_weighted(tmp_path):
    energy = np.r_[np.linspace(0, 1, 9000), np.linspace(0, 0.5, 3000)]
    table = pd.DataFrame({"energy": energy, "x": RNG.normal(size=len(energy))})
    data = saved(tmp_path, table, w=np.r_[np.where(energy[:9000] < 0.5, 1, 3), [-1] * 3000])
    model = trained(tmp_path / "run", data, "--weights", "w", "--condition", "energy")
    assert (drawn(model).energy < 0.5).mean() == pytest.approx(0.1, abs=0.03)


def test_quantiles_are_those_of_the_weighted_rows(tmp_path):
    x = np.linspace(0, 10, 60000)
    data = saved(tmp_path, pd.DataFrame({"x": x, "w": np.exp(-x)}))
    with h5py.File(checkpoint_of(trained(tmp_path / "run", data, "--weights", "w"))) as file:
        column = json.loads(file["data/codec"][()])["columns"][0]
    median = np.interp(0, column["knot_scores"], column["knot_values"])
    assert median == pytest.approx(np.log(2), abs=0.05)


def test_rows_of_weight_zero_do_not_stretch_the_samples(tmp_path):
    is_bad = np.arange(ROWS) % 20 == 0
    data = saved(tmp_path, x=np.where(is_bad, 1e6 + np.arange(ROWS), TABLE.x), w=1 - is_bad)
    model = trained(tmp_path / "run", data, "--weights", "w")
    refusal = error_of("sample", model, "-o", tmp_path / "s.csv", "--where", "x>5", status=2)
    assert "the samples of 'x' run from" in refusal


def test_equal_weights_are_no_weights(tmp_path):
    plain = trained(tmp_path / "plain", saved(tmp_path))
    equal = trained(tmp_path / "equal", saved(tmp_path, w=2.5), "--weights", "w")
    np.testing.assert_equal(networks_of(equal), networks_of(plain))


def test_a_column_a_file_and_a_dataset_give_the_same_run(tmp_path):
    first = trained(tmp_path / "first", saved(tmp_path, name="w.csv", W=SIGNED), "--weights", "w")
    np.save(tmp_path / "w.npy", SIGNED.astype("i2"))
    pd.Series(SIGNED * 4.0, name="weight").to_csv(tmp_path / "series.csv")
    np.savetxt(tmp_path / "plain.txt", SIGNED)
    with h5py.File(tmp_path / "w.h5", "w") as file:
        file["w"] = SIGNED[:, None].astype("f4")
    for i, name in enumerate(["w.npy", "series.csv", "plain.txt", "w.h5:/w"]):
        other = trained(tmp_path / f"run{i}", saved(tmp_path), "--weights", tmp_path / name)
        assert_same_bits(other, first)


def test_a_column_named_by_its_path_is_not_learned(tmp_path):
    with h5py.File(tmp_path / "e.h5", "w") as file:
        file["events/x"], file["events/y"], file["events/w"] = TABLE.x, TABLE.x**2, SIGNED
    data = ("--data", "e.h5:/events", "--weights", "e.h5:/events/w")
    run(*data, "--out", "run", *QUICK, cwd=tmp_path)
    run("--out", tmp_path / "run", "--steps", 6)
    assert list(drawn(tmp_path / "run", 5)) == ["x", "y"]


def test_ranks_disk_and_continuing_leave_the_experiment_as_it_is(tmp_path):
    np.save(tmp_path / "x.npy", RNG.normal(size=(ROWS, 6)).astype("f4"))
    np.save(tmp_path / "w.npy", SIGNED**3)
    np.save(tmp_path / "c.npy", np.arange(ROWS) % 2)
    data = (tmp_path / "x.npy", "--condition", tmp_path / "c.npy", "--holdout", 0.2)
    options = (*data, "--weights", tmp_path / "w.npy", "--loss", "wgan-gp", "--steps", 12)
    whole = trained(tmp_path / "whole", *options)
    assert_same_bits(trained(tmp_path / "disk", *options, "--memory", "4K"), whole)
    parts = trained(tmp_path / "parts", *options, "--steps", 5)
    run("--out", parts, "--steps", 12, "--threads", 1)
    assert_same_bits(parts, whole)
    spread = networks_of(trained(tmp_path / "ranks", *options, ranks=3))
    for name, array in networks_of(whole).items():
        if name.startswith(("generator/", "critic/")) and array.dtype.kind == "f":
            np.testing.assert_allclose(spread[name], array, atol=1e-3, err_msg=name)

    np.save(tmp_path / "w.npy", SIGNED)
    assert "--weights is not what the run" in error_of("--out", parts, "--steps", 14, status=2)


def test_weights_of_images_are_matched_by_name_and_keep_batch_norm_out_of_the_critic(tmp_path):
    (tmp_path / "images").mkdir()
    table = pd.DataFrame({"file": [f"p{i}.png" for i in range(40)], "w": SIGNED[:40]})
    for name in table.file:
        Image.fromarray(RNG.integers(0, 256, (16, 16), "u1")).save(tmp_path / "images" / name)
    options = (tmp_path / "images", "--loss", "wgan", "--arch", "dcgan", "--weights")
    ordered = trained(tmp_path / "a", *options, saved(tmp_path, table))
    backwards = trained(tmp_path / "b", *options, saved(tmp_path, table[::-1], "back.csv"))
    assert_same_bits(backwards, ordered)
    assert read_config(ordered)["batch-norm"] == "generator"
    both = ("--data", *options, tmp_path / "t.csv", "--batch-norm", "both", "--out", tmp_path / "c")
    assert "negative --weights" in error_of(*both, *QUICK, status=2)


def test_other_commands_read_data_with_or_without_the_column(tmp_path):
    weighted, plain = saved(tmp_path, w=SIGNED), saved(tmp_path, name="plain.csv")
    model = trained(tmp_path / "run", weighted, "--weights", "w")
    np.testing.assert_array_equal(scores(model, weighted), scores(model, plain))
    scoring = ("score", model, "--data", weighted, "-o", tmp_path / "s.npy", "--weights", "w")
    assert "--weights is for training" in error_of(*scoring, status=2)
    again = trained(tmp_path / "again", weighted, "--init-from", model)
    assert read_config(again)["weights"] == "w"
    done = run("--data", plain, "--init-from", model, "--out", tmp_path / "tuned", *QUICK)
    assert "without weights" in done.stderr
    assert read_config(tmp_path / "tuned")["weights"] == ""


def changed(row, value):
    weights = np.ones(ROWS, object)
    weights[row] = value
    return weights


@pytest.mark.parametrize(
    ("weights", "options", "status", "cause"),
    [
        (changed(7, None), (), 1, "sample 7 (counting from 0) is missing"),
        (changed(7, np.inf), (), 1, "inf"),
        (changed(7, "heavy"), (), 1, "heavy"),
        (0, (), 1, "all zero"),
        (changed(7, -ROWS), (), 1, "positive total"),
        (changed(7, 2 - ROWS), (), 1, "less than one sample"),
        (np.where(TABLE.kind == "a", 5, -1), ("--condition", "kind"), 1, "class 'b'"),
        (np.eye(ROWS)[0], ("--holdout", 0.5), 1, "samples are all zero"),
        (SIGNED, ("--loss", "gan"), 2, "negative --weights"),
        (SIGNED, ("--loss", "hinge"), 2, "negative --weights"),
        (SIGNED, ("--columns", "weight=category"), 2, "holds the weights"),
        (SIGNED, ("--weights", "wieght"), 2, "did you mean 'weight'"),
    ],
)
def test_weights_that_cannot_be_right_are_refused(tmp_path, weights, options, status, cause):
    data = saved(tmp_path, weight=weights)
    words = ("--data", data, "--weights", "weight", "--out", tmp_path / "run", *QUICK, *options)
    assert cause in error_of(*words, status=status)


def test_a_file_of_the_wrong_length_is_refused_once_on_several_ranks(tmp_path):
    np.save(tmp_path / "w.npy", SIGNED[1:])
    words = ("info", saved(tmp_path), "--weights", tmp_path / "w.npy")
    assert "399 rows, but the data has 400" in error_of(*words, ranks=2)
