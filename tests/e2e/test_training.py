"""Training as a user meets it: what it learns, what it leaves, and how it continues."""

import shutil
import signal
import subprocess

import h5py
import numpy as np
import pytest
from program import (
    ENVIRONMENT,
    arrays_of,
    assert_same_bits,
    checkpoint_of,
    command,
    error_of,
    read_config,
    read_metrics,
    run,
    run_json,
)

TINY = "--width 16 --batch 30 --critic-warmup 0 --threads 1".split()


@pytest.fixture
def images(tmp_path):
    pixels = np.random.default_rng(0).integers(0, 256, (40, 16, 16), dtype=np.uint8)
    np.save(tmp_path / "images.npy", pixels)
    return ["--data", tmp_path / "images.npy"]


@pytest.fixture
def finished(tmp_path):
    run(*TINY, "--out", tmp_path / "run", "--steps", 20, "--checkpoint-every", 10)
    return tmp_path / "run"


def test_learns_a_circle_and_says_where_the_results_are(tmp_path):
    options = "--data circle --loss wgan-gp --width 48 --batch 128 --steps 1000 --threads 1"
    said = run(*options.split(), cwd=tmp_path, ranks=2).stdout
    folder = tmp_path / "runs/circle"
    run("sample", folder, "-n", 2000, "-o", tmp_path / "points.npy", "--seed", 1)
    x, y = np.load(tmp_path / "points.npy").T
    assert np.median(np.abs(np.hypot(x, y) - 1)) < 0.1
    assert np.histogram(np.arctan2(y, x), 8)[0].min() > 125
    assert "2 ranks x 1 thread" in said and "\r" not in said and "\033" not in said
    assert "runs/circle/samples-000001000.png" in said
    metrics = read_metrics(folder)
    assert list(metrics["step"]) == list(range(10, 1001, 10))
    with h5py.File(folder / "best.h5") as best:
        assert best.attrs["step"] == metrics["step"][np.nanargmin(metrics["mismatch"])]


def test_a_continuous_condition_sets_mean_and_spread(tmp_path):
    rng = np.random.default_rng(0)
    energy = rng.uniform(1, 3, 20000)
    np.save(tmp_path / "energy.npy", energy)
    np.save(tmp_path / "x.npy", rng.normal(energy**2, energy / 2, (2, 20000)).T)
    run(
        "--data",
        tmp_path / "x.npy",
        "--condition",
        tmp_path / "energy.npy",
        "--out",
        tmp_path / "run",
        *"--loss wgan-gp --threads 1".split(),
    )
    for value in (1.05, 2, 2.95):
        run(
            "sample",
            tmp_path / "run",
            "-n",
            5000,
            "--label",
            value,
            "--seed",
            0,
            "-o",
            tmp_path / "s.npy",
        )
        samples = np.load(tmp_path / "s.npy")
        assert samples.mean(0) == pytest.approx(value**2, rel=0.1)
        assert samples.std(0) == pytest.approx(value / 2, rel=0.1)


@pytest.mark.parametrize(
    "loss, ranks", [("wgan", 3), ("wgan-gp", None), ("wgan-sn", 2), ("gan", None)]
)
def test_a_continued_run_has_the_same_bits(tmp_path, images, loss, ranks):
    options = [*images, *TINY, "--loss", loss, "--log-every", 1, "--threads", 2]
    run(*options, "--out", tmp_path / "whole", "--steps", 6, ranks=ranks)
    for steps in (2, 6):
        run(*options, "--out", tmp_path / "parts", "--steps", steps, ranks=ranks)
    assert_same_bits(tmp_path / "whole", tmp_path / "parts")
    whole, parts = (read_metrics(tmp_path / name) for name in ("whole", "parts"))
    assert list(parts["step"]) == [1, 2, 3, 4, 5, 6]
    assert list(parts["wasserstein"]) == list(whole["wasserstein"])


def test_a_run_stops_and_continues_inside_a_warm_up_step(tmp_path):
    options = [*TINY, "--critic-warmup", 12, "--steps", 2]
    run(*options, "--out", tmp_path / "whole")
    for updates in (5, 10):
        run(*options, "--out", tmp_path / "parts", "--time-limit", 1e-9, status=75)
        with h5py.File(checkpoint_of(tmp_path / "parts")) as file:
            assert (file.attrs["step"], file.attrs["updates_in_step"]) == (0, updates)
    run(*options, "--out", tmp_path / "parts")
    assert_same_bits(tmp_path / "whole", tmp_path / "parts")


@pytest.mark.parametrize("number", [signal.SIGUSR1, signal.SIGTERM, signal.SIGINT])
def test_a_signal_stops_with_a_checkpoint_and_frees_the_folder(tmp_path, number):
    options = [*TINY, "--out", tmp_path / "run", "--steps", 10**8]
    with subprocess.Popen(command(*options), env=ENVIRONMENT, stdout=subprocess.PIPE) as job:
        try:
            job.stdout.readline()
            assert "another job is training" in error_of(*options)
        finally:
            job.send_signal(number)
        assert b"Stopped after step" in job.communicate(timeout=60)[0]
    assert job.returncode == 75
    assert "continuing from step" in run(*options, "--time-limit", 0.01, status=75).stdout


def test_any_rank_count_continues_the_same_experiment(tmp_path, images):
    options = [*images, *TINY, "--activation", "tanh", "--lr", 1e-4, "--optimizer", "adam"]
    run(*options, "--out", tmp_path / "one", "--steps", 3)
    for steps, ranks, node_ranks in [(1, 4, 0), (2, 3, 1), (3, 7, 3)]:
        run(
            *options,
            "--out",
            tmp_path / "many",
            "--steps",
            steps,
            "--node-ranks",
            node_ranks,
            ranks=ranks,
        )
    one, many = (arrays_of(checkpoint_of(tmp_path / name)) for name in ("one", "many"))
    names = [name for name in one if name.endswith(("weight", "running_var"))]
    assert len(names) > 10
    for name in names:
        assert np.linalg.norm(many[name] - one[name]) <= 3e-4 * np.linalg.norm(one[name]), name


def test_config_ini_repeats_the_run(tmp_path, finished):
    run("--config", finished / "config.ini", "--out", tmp_path / "again")
    assert_same_bits(finished, tmp_path / "again")


def test_raising_steps_keeps_the_schedule_and_prunes(tmp_path):
    options = [*TINY, "--out", tmp_path, "--lr-final", 0.1, "--checkpoint-every", 1, "--keep", 2]
    for steps in (4, 8):
        run(*options, "--steps", steps)
    assert read_config(tmp_path)["decay-steps"] == "4"
    kept = sorted(path.name for path in tmp_path.glob("checkpoint-*"))
    assert kept == ["checkpoint-000000007.h5", "checkpoint-000000008.h5"]


@pytest.mark.parametrize("change", ["--lr 0.5", "--seed 3", "--data circle", "--loss gan"])
def test_a_change_is_refused_by_name(finished, change):
    before = {path: path.read_bytes() for path in finished.iterdir()}
    message = error_of(*TINY, "--out", finished, "--steps", 30, *change.split(), status=2)
    assert change.split()[0] in message and f"--init-from {finished}" in message
    assert before == {path: path.read_bytes() for path in finished.iterdir()}


def test_data_is_known_by_content(tmp_path, images):
    run(*images, *TINY, "--out", tmp_path / "run", "--steps", 1)
    moved = shutil.move(images[1], tmp_path / "staged.npy")
    run("--data", moved, "--out", tmp_path / "run", "--steps", 2)
    pixels = np.load(moved)
    pixels[17, 3, 3] ^= 1
    np.save(moved, pixels)
    assert "--data" in error_of("--data", moved, "--out", tmp_path / "run", "--steps", 3, status=2)


def test_init_from_takes_the_weights(tmp_path, finished):
    run("--init-from", finished, "--out", tmp_path / "new", "--loss", "wgan-gp", "--steps", 0)
    old, new = (arrays_of(checkpoint_of(folder)) for folder in (finished, tmp_path / "new"))
    for name in ("generator/2.weight", "critic/0.bias"):
        np.testing.assert_array_equal(new[name], old[name])


@pytest.mark.parametrize("damage", ["truncate", "flip"])
def test_a_damaged_checkpoint_gives_way_to_the_one_before(tmp_path, finished, damage):
    intact = shutil.copytree(finished, tmp_path / "intact")
    newest = checkpoint_of(finished)
    with h5py.File(newest) as file:
        offset = file["critic/2.weight"].id.get_offset()
    content = bytearray(newest.read_bytes())
    content[offset] ^= 1
    newest.write_bytes(content[: len(content) // 2] if damage == "truncate" else content)
    done = run("--out", finished, "--threads", 1)
    assert "is damaged" in done.stderr and "continuing from step 10" in done.stdout
    assert_same_bits(intact, finished)
    assert list(read_metrics(finished)["step"]) == [10, 20]


def test_a_run_with_only_damaged_checkpoints_is_left_alone(finished):
    for path in finished.glob("checkpoint-*"):
        path.write_bytes(b"rubbish")
    assert "every checkpoint" in error_of("--out", finished)


def test_a_newer_format_is_refused(finished):
    with h5py.File(checkpoint_of(finished), "r+") as file:
        file.attrs["format_version"] = 99
    assert "format_version 99" in error_of("--out", finished)


def test_divergence_names_the_step_and_keeps_only_good_checkpoints(tmp_path):
    options = [*TINY, "--loss", "gan", "--depth", 6, "--out", tmp_path, "--lr", 1e12]
    run(*options, "--steps", 0)
    message = error_of(*options, "--steps", 50, "--checkpoint-every", 1, ranks=2)
    assert "diverged at step 1" in message and checkpoint_of(tmp_path).name in message
    assert np.isfinite(arrays_of(checkpoint_of(tmp_path))["generator/0.weight"]).all()


def test_bench_reports_the_step_and_its_phases():
    result = run_json(
        "bench", "table-gp", "--seconds", 0.05, "--batch", 10, "--threads", 1, ranks=2
    )
    assert (result["ranks"], result["threads"], result["batch"]) == (2, 1, 10)
    assert 0 < result["step_ms_p10"] <= result["step_ms"] <= result["step_ms_p90"]
    assert result["critic_parameters"] == 11 * 128 + 2 * 129 * 128 + 129
    assert (
        min(result[f"{phase}_ms"] for phase in ("compute", "communication", "waiting", "data")) > 0
    )
