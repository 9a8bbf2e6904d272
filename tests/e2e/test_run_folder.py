"""Training replaces and removes only the files that its run made."""

import shutil
import signal

import h5py
import pytest
from jobs import ENDLESS, TINY, Job
from program import assert_same_bits, checkpoint_of, error_of, read_metrics, run

OFTEN = [*TINY, "--checkpoint-every", 2, "--measure-every", 2, "--keep", 1]
RECORD = ".wgan_dist-files"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name != ".lock"}


@pytest.fixture(scope="module")
def other(tmp_path_factory):
    """A run with another seed, whose files have the names and the look of any run's."""
    folder = tmp_path_factory.mktemp("other")
    run(*OFTEN, "--out", folder, "--steps", 6, "--keep", 0, "--seed", 9)
    return folder


@pytest.fixture(params=["with its record", "without a record"])
def started(request, tmp_path):
    """Version 0.1 kept no record."""
    run(*OFTEN, "--out", tmp_path, "--steps", 4)
    if request.param == "without a record":
        (tmp_path / RECORD).unlink()
    return tmp_path


@pytest.mark.parametrize(
    "name", ["config.ini", "metrics.csv", "best.h5", "real.png", "samples-000000002.png"]
)
def test_a_new_run_refuses_a_folder_where_a_name_is_taken(tmp_path, other, name):
    for content in (b"mine\n", (other / name).read_bytes()):
        (tmp_path / name).write_bytes(content)
        assert f"{name} was not made by this run" in error_of(*OFTEN, "--out", tmp_path)
        assert contents(tmp_path) == {name: content}


def test_someone_elses_lock_is_not_emptied(tmp_path):
    (tmp_path / ".lock").write_text("mine\n")
    assert ".lock was not made by a run" in error_of(*OFTEN, "--out", tmp_path, ranks=2)
    assert (tmp_path / ".lock").read_text() == "mine\n"


def test_similar_names_are_left_alone(tmp_path, other):
    names = ["samples-2023.png", "samples-0000000002.png", "checkpoint-000000002.h5.partial"]
    for name in names:
        (tmp_path / name).write_text("mine")
    shutil.copy(checkpoint_of(other), tmp_path / "checkpoint-1.h5")
    before = contents(tmp_path)
    assert "continuing" not in run(*OFTEN, "--out", tmp_path, "--steps", 4).stdout
    assert before.items() < contents(tmp_path).items()


def test_a_continued_run_renews_its_own_files_and_spares_the_others(started, other):
    names = ["real.png", "checkpoint-000000002.h5", "samples-000000006.png"]
    for name in names:
        shutil.copy(other / name, started)
    for steps in (8, 40):
        run("--out", started, *OFTEN, "--steps", steps)
    assert all(contents(started)[name] == contents(other)[name] for name in names)
    left = sorted(path.name for path in started.glob("checkpoint-*"))
    assert left == ["checkpoint-000000002.h5", "checkpoint-000000040.h5"]
    metrics = read_metrics(started)
    with h5py.File(started / "best.h5") as best:
        assert 4 < best.attrs["step"] == metrics["step"][metrics["mismatch"].argmin()]


def test_a_continued_run_refuses_another_runs_best_model(started, other):
    shutil.copy(other / "best.h5", started)
    before = contents(started)
    assert "best.h5 was not made by this run" in error_of("--out", started, "--steps", 8)
    assert contents(started) == before


def test_read_only_files_stay(started):
    kept = checkpoint_of(started)
    kept.chmod(0o444)
    run("--out", started, *OFTEN, "--steps", 8)
    assert kept.exists()
    (started / "best.h5").chmod(0o444)
    assert "best.h5 is read-only" in error_of("--out", started, "--steps", 10)


def test_what_is_left_of_an_earlier_run_is_not_trained_over(started):
    checkpoint_of(started).unlink()
    before = contents(started)
    assert "best.h5 was not made by this run" in error_of("--out", started, *OFTEN, "--steps", 4)
    assert contents(started) == before


def test_one_damaged_checkpoint_does_not_replace_another(started):
    for content in ("first", "second"):
        (started / "checkpoint-000000006.h5").write_text(content)
        run("--out", started, *OFTEN, "--steps", 4)
    assert sorted(path.read_text() for path in started.glob("*.damaged*")) == ["first", "second"]


def test_a_job_that_died_before_its_first_checkpoint_starts_again(tmp_path):
    options = [*TINY, "--measure-every", 2, "--checkpoint-every", 0, "--decay-steps", 9]
    folder = tmp_path / "killed"
    with Job(*options, *ENDLESS, "--out", folder) as job:
        job.wait_until((folder / "samples-000000006.png").exists)
    assert "best.h5 was not made" in error_of(*options, "--out", folder, "--seed", 5)
    for out in (folder, tmp_path / "whole"):
        run(*options, "--out", out, "--steps", 4)
    assert_same_bits(folder, tmp_path / "whole")
    assert not (folder / "samples-000000006.png").exists()


def test_files_that_turn_up_during_a_job_are_kept(tmp_path):
    with Job(*TINY, *ENDLESS, "--critic-warmup", 10**5, "--out", tmp_path) as job:
        job.wait_for_training()
        for name in ("samples-000000000.png", "checkpoint-000000000.h5"):
            (tmp_path / name).write_text("mine")
        job.send_signal(signal.SIGUSR1)
        job.finish(75)
    for name in ("samples-000000000.png", "checkpoint-000000000.h5.kept"):
        assert (tmp_path / name).read_text() == "mine"
    assert h5py.is_hdf5(checkpoint_of(tmp_path))
