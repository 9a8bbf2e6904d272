"""The eval command, on models that are trained to be good or to have one fault."""

import os
import subprocess

import numpy as np
import pytest
from program import ENVIRONMENT, command, error_of, run, run_json

QUICK = "--loss wgan-sn --width 48 --batch 128 --latent 8 --lr 2e-3 --lr-final 0"
CORNERS = np.array([[0, 0], [0, 4], [4, 0], [4, 4]])


def blobs(path, count, seed, corners=4, spread=0.5):
    """Saves points round some corners of a square, and beside them the corners' numbers."""
    random = np.random.default_rng(seed)
    labels = random.integers(0, corners, count)
    np.save(path, CORNERS[labels] + spread * random.standard_normal((count, 2)))
    np.save(labels_of(path), labels)
    return path


def labels_of(path):
    return path.with_suffix(".labels.npy")


def train(data, *options, steps=1200):
    out = data.with_suffix(".run")
    length = ["--steps", steps, "--decay-steps", steps]
    run("--data", data, "--out", out, "--threads", 1, *length, *QUICK.split(), *options)
    return out


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("eval")


@pytest.fixture(scope="module")
def held_out(folder):
    return blobs(folder / "held_out.npy", 1600, seed=1)


@pytest.fixture(scope="module")
def good(folder):
    """Its blobs overlap. Between separate ones, so short a run leaves bridges on most seeds."""
    return train(blobs(folder / "good.npy", 2000, seed=2, spread=1.5))


def test_a_good_model_has_no_fault(folder, good):
    held_out = blobs(folder / "like_good.npy", 1600, seed=1, spread=1.5)
    result = run_json("eval", good, "--data", held_out)
    assert result["faults"] == []
    assert min(result["precision"], result["recall"]) > 0.85
    assert result["w1"] < 3 * result["floor"]["w1"]
    assert result["memorisation"]["nearer_training"] == pytest.approx(2000 / 3600, abs=0.07)
    assert "no fault" in run("eval", good, "--data", held_out).stdout


def test_a_collapsed_model_has_low_recall(folder, held_out):
    collapsed = train(blobs(folder / "two.npy", 2000, seed=3, corners=2))
    result = run_json("eval", collapsed, "--data", held_out)
    assert {"low_recall", "far", "detectable"} <= set(result["faults"])
    assert result["recall"] < 0.6 < 0.85 < result["precision"]


def test_a_model_that_copies_is_caught(folder):
    random = np.random.default_rng(4)
    np.save(folder / "few.npy", random.standard_normal((24, 8)))
    np.save(folder / "others.npy", random.standard_normal((200, 8)))
    result = run_json("eval", train(folder / "few.npy"), "--data", folder / "others.npy")
    assert "copies" in result["faults"]
    assert result["memorisation"]["copied"] > 0.5


def test_ranks_and_threads_do_not_change_the_figures(good, held_out):
    line = ["eval", good, "--data", held_out]
    assert run_json(*line, "--threads", 1) == run_json(*line, "--threads", 2, ranks=3)


@pytest.mark.parametrize("kind", ["classes", "numbers"])
@pytest.mark.parametrize("follows", [True, False])
def test_a_model_that_ignores_its_condition_fails(tmp_path, held_out, kind, follows):
    data = blobs(tmp_path / "data.npy", 2000, seed=5)
    if not follows:
        np.save(labels_of(data), np.load(labels_of(data))[::-1])
    condition = ["--condition", labels_of(data), "--condition-kind", kind]
    model = train(data, *condition, "--loss", "wgan-gp", "--batch", 64, steps=500)
    line = ["eval", model, "--data", held_out]
    result = run_json(*line, "--condition", labels_of(held_out))
    assert ("ignores_condition" in result["faults"]) != follows
    assert result["conditions"]["use"] == pytest.approx(float(follows), abs=0.25)
    assert "--condition" in error_of(*line, status=2)


def test_training_data_that_has_moved_is_known_by_content(tmp_path, held_out):
    data = blobs(tmp_path / "data.npy", 200, seed=6)
    line = ["eval", train(data, steps=2), "--data", held_out]
    moved = data.rename(tmp_path / "moved.npy")
    assert "--training-data" in run(*line).stderr
    assert run_json(*line, ranks=2)["memorisation"] is None
    assert run_json(*line, "--training-data", moved)["memorisation"]["training_samples"] == 200
    assert "not the data" in error_of(*line, "--training-data", held_out)


def test_training_data_is_not_taken_for_held_out_data(folder, good):
    result = run_json("eval", good, "--data", folder / "good.npy")
    assert not result["held_out"]
    assert result["memorisation"] is None


def test_a_tables_wrong_column_stands_out(tmp_path):
    def table(name, shift):
        rows = points + [0, shift]
        np.savetxt(tmp_path / name, rows, "%.3f", ",", header="kept,moved", comments="")
        return tmp_path / name

    points = np.random.default_rng(7).standard_normal((1000, 2))
    model = train(table("train.csv", 0), steps=300)
    errors = run_json("eval", model, "--data", table("test.csv", 2))["columns"]
    assert [column["name"] for column in errors] == ["kept", "moved"]
    assert errors[0]["error"] < 0.15
    assert errors[1]["error"] == pytest.approx(0.68, abs=0.12)  # KS of Gaussians 2 apart


def test_images_get_a_frechet_distance_and_a_spectrum(tmp_path):
    data = tmp_path / "noise.npy"
    np.save(data, np.random.default_rng(8).integers(0, 256, (800, 8, 8), dtype=np.uint8))
    result = run_json("eval", train(data, "--holdout", 0.5, "--arch", "mlp", steps=1))
    assert result["held_out"]
    assert result["frechet"] > 3 * result["floor"]["frechet"]
    assert result["spectrum"]["real"] == pytest.approx([1 / 3] * 4, rel=0.15)
    assert result["floor"]["spectrum_error"] < 0.15 < result["spectrum_error"]


@pytest.mark.parametrize(("columns", "levels"), [(60, 300), (8200, 0)])
def test_memory_does_not_grow_with_the_square_of_a_tables_width(tmp_path, columns, levels):
    random = np.random.default_rng(9)
    if levels:
        cells = np.char.add("v", random.integers(0, levels, (4000, columns)).astype(str))
    else:
        cells = random.standard_normal((60, columns)).round(2)
    data = tmp_path / "wide.csv"
    np.savetxt(
        data, cells, "%s", ",", header=",".join(f"c{i}" for i in range(columns)), comments=""
    )
    model = train(data, "--width", 8, "--batch", 16, steps=1)
    for words in (
        ["eval", model],
        ["report", model, "-o", tmp_path / "r.html"],
        ["distance", data, data],
    ):
        child = subprocess.Popen(command(*words, "-n", 30, "--threads", 1), env=ENVIRONMENT)
        _, status, usage = os.wait4(child.pid, 0)
        assert status == 0
        assert usage.ru_maxrss < 400_000  # in KB; two covariances would take 530 MB or more
