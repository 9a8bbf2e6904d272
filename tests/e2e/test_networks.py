"""Networks as text, the newer optimizer and losses, and starting from another run's weights."""

import re
import resource
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
from program import (
    ENVIRONMENT,
    ROOT,
    arrays_of,
    assert_same_bits,
    checkpoint_of,
    command,
    error_of,
    read_config,
    run,
    scores,
)

SHORT = ["--batch", 12, "--critic-steps", 2, "--decay-steps", 6, "--threads", 1]
TINY = """[generator]
z = latent channels=3
a = dense channels=8 bias tanh
n = noise channels=8
b = inject a n
out = dense channels=sample bias
[critic]
x = sample
a = dense channels=8 bias tanh
b = dense skip=a tanh
score = dense channels=1
"""


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def draw(folder, *options, ranks=None, count=40):
    run("sample", folder, "-n", count, "--seed", 1, "-o", "drawn.npy", *options, ranks=ranks)
    return np.load("drawn.npy")


def save_maps(side=12):
    rng = np.random.default_rng(0)
    np.save("maps.npy", rng.normal(size=(30, side, side)).astype("f4"))
    np.save("labels.npy", np.arange(30) % 3)
    return ["--data", "maps.npy"]


@pytest.mark.parametrize("arch", ["mlp", "dcgan", "resnet"])
def test_printed_networks_train_as_the_built_in_ones_do(tmp_path, arch):
    options = [*save_maps(), "--condition", "labels.npy", "--arch", arch, *SHORT, "--steps", 3]
    run(*options, "--width", 6, "--out", "built-in")
    text = run("info", "built-in", "--networks").stdout
    (tmp_path / "own.txt").write_text(text)
    run(*options, "--networks", "own.txt", "--out", "own")
    assert_same_bits("built-in", "own")
    assert run("info", "own", "--networks").stdout == text


@pytest.mark.parametrize("ranks", [None, 3])
def test_a_run_continues_bit_for_bit_without_its_file(tmp_path, ranks):
    (tmp_path / "own.txt").write_text(TINY)
    options = ["--networks", "own.txt", *SHORT, "--optimizer", "muon", "--loss", "wgan-gp"]
    options += ["--penalty-every", 3, "--margin", 1]
    run(*options, "--steps", 6, "--out", "whole", ranks=ranks)
    run(*options, "--steps", 2, "--out", "pieces", ranks=ranks)
    (tmp_path / "own.txt").write_bytes(
        b"\xef\xbb\xbf# Mine\r" + TINY.replace("\n", " # x\r\n").encode()
    )
    run(*options, "--steps", 4, "--out", "pieces", ranks=ranks)
    (tmp_path / "own.txt").write_text(TINY.replace("skip=a ", ""))
    assert "cannot change" in error_of(*options, "--steps", 6, "--out", "pieces", status=2)
    (tmp_path / "own.txt").unlink()
    run("--steps", 6, "--out", "pieces", "--threads", 1, ranks=ranks)
    assert_same_bits("whole", "pieces")
    run("--init-from", "pieces", "--steps", 0, "--out", "next")
    np.testing.assert_array_equal(draw("next"), draw("whole"))


def test_noise_is_fresh_for_each_sample_and_the_same_on_any_rank_count(tmp_path):
    (tmp_path / "own.txt").write_text(TINY)
    run("--networks", "own.txt", *SHORT, "--steps", 1, "--out", "run")
    whole = draw("run", count=600)
    np.testing.assert_array_equal(draw("run", ranks=3, count=600), whole)
    np.testing.assert_array_equal(draw("run", "--offset", 250, count=9), whole[250:259])
    # A row of --latent is the latent and then the noise, and leaves nothing to the seed.
    np.save("latents.npy", np.zeros((40, 3 + 8), "f4"))
    assert np.ptp(draw("run", "--latent", "latents.npy"), axis=0).max() < 1e-6
    np.save("latents.npy", np.c_[np.zeros((40, 3)), np.random.default_rng(0).normal(size=(40, 8))])
    assert len(np.unique(draw("run", "--latent", "latents.npy"), axis=0)) == 40


def test_the_periodic_networks_have_no_favoured_place():
    run(
        *save_maps(64),
        "--networks",
        ROOT / "data/networks/periodic.txt",
        *SHORT,
        "--loss",
        "wgan-gp",
        "--steps",
        1,
        "--out",
        "run",
    )
    np.save("shifted.npy", np.roll(np.load("maps.npy"), (8, 24), (1, 2)))
    np.save("mirrored.npy", np.load("maps.npy")[:, ::-1])
    plain, shifted, mirrored = (
        scores(Path.cwd() / "run", name) for name in ("maps.npy", "shifted.npy", "mirrored.npy")
    )
    np.testing.assert_allclose(shifted, plain, atol=1e-3 * plain.std())
    assert np.abs(mirrored - plain).max() > 0.1 * plain.std()


@pytest.mark.parametrize(
    "old, new, line, words",
    [
        ("channels=sample", "channels=5", 6, "ends in 5, but a sample is 2"),
        ("dense channels=1", "dense channels=2", 11, "ends in 2, but a score is 1"),
        ("dense skip=a", "dense channels=7 skip=a", 10, "gives 7, but its skip a is 8"),
        ("noise channels=8", "noise grid=2x2 channels=8", 5, "inputs are 8 and 2x2x8"),
        ("inject a n", "inject a", 5, "takes 2 layers"),
        ("inject a n", "inject a m", 5, "'m' is not an earlier layer"),
        ("inject a n", "injekt a n", 5, "did you mean inject"),
        ("inject a n", "dense a", 4, "no later layer reads it"),
        ("dense skip=a", "conv skip=a", 10, "flat vector of 8"),
        ("dense skip=a", "dense kernel=3", 10, "dense takes no kernel"),
        ("dense skip=a", "dense chanels=3", 10, "did you mean channels"),
        ("dense skip=a", "dense channels=-3", 10, "whole number"),
        ("dense skip=a", "dense channels=99999999999999999999", 10, "whole number"),
        ("dense skip=a", "dense channels=999999999", 10, "parameters"),
        ("dense skip=a", "dense penalty-here", 10, "fixed features"),
        ("b = dense", "a = dense", 10, "named a already"),
        ("b = dense", "b/c = dense", 10, "cannot name a layer"),
        ("b = dense", "dense", 10, "expected 'name = operation'"),
        ("x = sample", "x = classes", 8, "the data has no classes"),
        ("x = sample", "x = noise channels=2", 8, "only the generator"),
        ("[critic]", "[discriminator]", 7, "expected the heading"),
    ],
)
def test_a_wrong_file_is_refused_with_the_line_and_the_shapes(tmp_path, old, new, line, words):
    assert old in TINY
    (tmp_path / "own.txt").write_text(TINY.replace(old, new))
    message = error_of("--networks", "own.txt", "--out", "run", status=2)
    assert f"own.txt, line {line} " in message and words in message


def test_networks_that_ignore_the_condition_are_refused(tmp_path):
    (tmp_path / "own.txt").write_text(TINY)
    np.save("points.npy", np.random.default_rng(0).normal(size=(30, 2)))
    np.save("labels.npy", np.arange(30) % 3)
    options = ["--data", "points.npy", "--condition", "labels.npy", "--networks", "own.txt"]
    assert "without reading its classes" in error_of(*options, ranks=2, status=2)


def test_the_manuals_networks_train(tmp_path):
    (text,) = re.findall(r"```ini\n(.*?)```", (ROOT / "docs/networks.md").read_text(), re.S)
    (tmp_path / "own.txt").write_text(text)
    run(*save_maps(16), "--networks", "own.txt", *SHORT, "--steps", 1, "--out", "run")
    assert draw("run").shape == (40, 16, 16)


@pytest.mark.parametrize("options", ["--batch 16777216", "--width 4096 --depth 32"])
def test_a_job_that_cannot_fit_is_refused_with_its_size(options):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))

    done = subprocess.run(
        command(*options.split(), "--out", "run"),
        env=ENVIRONMENT,
        preexec_fn=limit,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 2
    assert re.search(r"needs [\d.]+ GB for minibatches and [\d.]+ GB for weights", done.stderr)


def test_a_job_too_large_for_any_host_is_refused_on_several_ranks():
    message = error_of("--batch", 1 << 24, "--width", 8192, "--out", "run", ranks=2, status=2)
    assert re.search(r"needs \d{5}\.\d GB .* on this host", message)


@pytest.mark.parametrize("options", [[], ["--fourier", 2, "--arch", "resnet"]])
def test_init_from_follows_columns_and_categories_to_their_new_places(options):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "town": rng.choice(["Bergen", "Oslo"], 200),
            "price": rng.normal(100, 10, 200).round(2),
            "kind": rng.choice(["flat", "house"], 200),
            "area": rng.normal(50, 5, 200).round(2),
        }
    )
    table.to_csv("old.csv", index=False)
    run("--data", "old.csv", "--condition", "kind", *options, *SHORT, "--steps", 2, "--out", "old")
    newer = table.copy()
    newer.loc[:40, "town"] = "Alta"
    newer.loc[30:70, "kind"] = "cabin"
    newer[["area", "kind", "price", "town"]].to_csv("new.csv", index=False)
    run("--data", "new.csv", "--init-from", "old", "--steps", 0, "--out", "new")

    # Ties are broken by noise that depends on a column's place, so a few rows score otherwise.
    before, after = (scores(Path.cwd() / name, "old.csv") for name in ("old", "new"))
    assert np.median(np.abs(after - before)) < 1e-5 * before.std()
    old, new = (arrays_of(checkpoint_of(name)) for name in ("old", "new"))
    last = "generator/out.weight" if options else "generator/9.weight"
    # From Bergen, Oslo, price, area to area, price, Alta, Bergen, Oslo.
    np.testing.assert_array_equal(new[last][[3, 4, 1, 0]], old[last])


@pytest.mark.parametrize(
    "change", [["--width", 5], ["--depth", 2], ["--latent", 3], ["--arch", "resnet"]]
)
def test_init_from_refuses_another_generator(change):
    run("--width", 4, "--steps", 0, "--out", "old")
    assert "same shape" in error_of("--init-from", "old", *change, "--out", "new")


def test_a_checkpoint_of_format_1_gains_the_text_of_its_networks():
    old = checkpoint_of(ROOT / "tests/fixtures/format-1/images")
    text = run("info", old, "--networks").stdout
    assert "batchnorm tanh" in text
    data = old.with_name("data.npy")
    run("--init-from", old, "--data", data, "--steps", 0, "--out", "new")
    with h5py.File(checkpoint_of("new")) as file:
        assert file["networks"][()].tobytes().decode().rstrip("\0") == text


def test_only_the_built_in_sets_clip_by_default():
    np.save("points.npy", np.random.default_rng(0).normal(size=(30, 2)))
    for name, data, loss in [("own", "points.npy", "wgan-gp"), ("toy", "circle", "wgan")]:
        run("--data", data, "--steps", 0, "--out", name)
        assert read_config(name)["loss"] == loss
