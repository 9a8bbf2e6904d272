"""Stalls, signals and vanishing files. Faults that need root are in tests/cluster."""

import os
import signal
import time

import numpy as np
import pytest
from jobs import ENDLESS, TINY, Job, wait_until
from program import checkpoint_of, error_of, read_metrics, run


def assert_continues(folder, *options):
    done = run(*options, "--out", folder, "--time-limit", 1e-9, status=75)
    assert "continuing from step" in done.stdout and "damaged" not in done.stderr
    steps = list(read_metrics(folder)["step"])
    assert steps == list(range(1, len(steps) + 1))


@pytest.mark.parametrize("stalled", [0, 2])
def test_a_stalled_rank_is_named_and_ends_the_job(tmp_path, stalled):
    options = [*TINY, *ENDLESS, "--checkpoint-every", 5, "--log-every", 1]
    with Job(*options, "--out", tmp_path, "--stall-timeout", 2, ranks=3) as job:
        wait_until(lambda: list(tmp_path.glob("checkpoint-*.h5")))
        os.kill(job.pid_of(stalled), signal.SIGSTOP)
        # MPICH's launcher exits with the signal that it ended the stopped rank with.
        message = job.error(statuses=(1, signal.SIGKILL))
    assert message.startswith(f"rank {stalled} on {os.uname().nodename[:63]} has stalled for 2s")
    assert_continues(tmp_path, *options)


def test_one_rank_reports_a_stall_however_slow_the_launcher_is(tmp_path):
    options = [*TINY, *ENDLESS, "--out", tmp_path, "--stall-timeout", 2]
    for stalled in (2, 0):  # the second job must not take the first one's verdict for its own
        with Job(*options, ranks=3) as job:
            job.wait_for_training()
            os.kill(job.pid_of(stalled), signal.SIGSTOP)
            job.send_signal(signal.SIGSTOP)
            wait_until(lambda: sum(bool(job.pid_of(rank)) for rank in range(3)) <= 1)
            job.send_signal(signal.SIGCONT)
            assert job.error(statuses=(1, signal.SIGKILL)).startswith(f"rank {stalled} on ")
    run(*options, "--stall-timeout", 600, "--time-limit", 1e-9, ranks=3, status=75)
    assert not (tmp_path / ".roll-call").exists()


def test_a_suspended_job_has_not_stalled(tmp_path):
    with Job(*TINY, *ENDLESS, "--out", tmp_path, "--stall-timeout", 2, ranks=2) as job:
        job.wait_for_training()
        ranks = [job.pid_of(0), job.pid_of(1)]
        for number, pause in [(signal.SIGSTOP, 3), (signal.SIGCONT, 0.5)]:
            for pid in ranks:
                os.kill(pid, number)
            time.sleep(pause)
        job.send_signal(signal.SIGUSR1)
        assert "Stopped after step" in job.finish(75)[0]
    assert not (tmp_path / ".roll-call").exists()


def test_a_signal_to_one_rank_stops_them_all_inside_a_warm_up_step(tmp_path):
    with Job(*TINY, *ENDLESS, "--critic-warmup", 100000, "--out", tmp_path, ranks=3) as job:
        job.wait_for_training()
        os.kill(job.pid_of(2), signal.SIGTERM)
        assert "Stopped after step 0" in job.finish(75)[0]
    assert checkpoint_of(tmp_path).name == "checkpoint-000000000.h5"
    assert (tmp_path / "samples-000000000.png").exists()


@pytest.mark.parametrize("number, ranks", [(signal.SIGINT, None), (signal.SIGUSR1, 2)])
def test_a_signal_during_start_up_ends_the_job_at_once(tmp_path, number, ranks):
    os.mkfifo(tmp_path / ".wgan_dist-files")  # reading it never ends
    with Job(*TINY, "--out", tmp_path, ranks=ranks) as job:
        wait_until((tmp_path / ".lock").exists)
        job.send_signal(number)
        assert job.finish(75)[0].count("Stopped before the first step") == 1


def test_checkpoints_are_written_by_the_clock(tmp_path):
    options = ["--checkpoint-every", 0, "--checkpoint-interval", 0.05, "--keep", 0]
    with Job(*TINY, *ENDLESS, *options, "--out", tmp_path):
        wait_until(lambda: len(list(tmp_path.glob("checkpoint-*.h5"))) >= 3)


@pytest.fixture
def pieces(tmp_path):
    for name in "abcd":
        np.save(tmp_path / f"{name}.npy", np.random.default_rng(0).normal(size=(2000, 40)))
    return [
        *TINY,
        *ENDLESS,
        "--data",
        tmp_path / "*.npy",
        "--checkpoint-every",
        5,
        "--log-every",
        1,
    ]


def test_data_in_memory_outlives_its_files(tmp_path, pieces):
    with Job(*pieces, "--out", tmp_path / "run", ranks=2) as job:
        job.wait_for_training()
        for path in tmp_path.glob("*.npy"):
            path.unlink()
        logged = (tmp_path / "run/metrics.csv").read_text().count("\n")
        wait_until(lambda: (tmp_path / "run/metrics.csv").read_text().count("\n") > logged + 60)
        job.send_signal(signal.SIGUSR1)
        job.finish(75)
    newest = checkpoint_of(tmp_path / "run")
    assert "*.npy" in error_of(*pieces, "--out", tmp_path / "run", ranks=2)
    assert checkpoint_of(tmp_path / "run") == newest


@pytest.mark.parametrize("loss", [os.unlink, lambda path: os.truncate(path, 1000)])
def test_losing_data_that_is_read_from_disk_loses_no_checkpoint(tmp_path, pieces, loss):
    options, content = [*pieces, "--memory", "200K"], (tmp_path / "c.npy").read_bytes()
    with Job(*options, "--out", tmp_path / "run", ranks=2) as job:
        wait_until(lambda: list(tmp_path.glob("run/checkpoint-*.h5")))
        loss(tmp_path / "c.npy")
        assert "c.npy" in job.error()
    (tmp_path / "c.npy").write_bytes(content)
    assert_continues(tmp_path / "run", *options)
