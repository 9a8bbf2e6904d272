"""Kills, full disks, and faults of the file system and the network."""

import contextlib
import ctypes
import fcntl
import os
import random
import signal
import subprocess
import time

import h5py
import numpy as np
import pytest
from faults import with_fault
from jobs import ENDLESS, TINY, Job, wait_until
from program import arrays_of, assert_same_bits, checkpoint_of, read_metrics, run

KILLS = 100


def test_a_hundred_kills_change_nothing(tmp_path):
    chance, folder = random.Random(0), tmp_path / "killed"
    options = [*TINY, *"--checkpoint-every 2 --log-every 1 --measure-every 5".split()]
    options += ["--decay-steps", 500]
    in_checkpoint = 0
    for kill in range(KILLS):
        with Job(*options, *ENDLESS, "--out", folder, ranks=2) as job:
            if kill % 10 == 9:  # while it resumes
                # No sooner: Open MPI 4.1's mpirun can deadlock if a rank dies inside MPI_Init.
                job.wait_until(lambda: job.has_open(0, folder / ".lock"), pause=0.0005)
                time.sleep(chance.uniform(0, 0.04))
            else:
                job.wait_for_training()
                if kill % 4 == 1:  # so that the run gets on, however slow the machine is
                    newest = set(folder.glob("checkpoint-*.h5"))
                    job.wait_until(lambda old=newest: set(folder.glob("checkpoint-*.h5")) - old)
                time.sleep(chance.uniform(0, 0.1))
            if kill % 2 == 0:
                job.wait_until(lambda: list(folder.glob("checkpoint-*.partial")), pause=0.0005)
            assert job.poll() is None, job.stderr.read()
            if victim := chance.choice([job.pid_of(0), job.pid_of(0), job.pid_of(1), None]):
                os.kill(victim, signal.SIGKILL)
            else:
                job.kill_all()
            assert "damaged" not in job.communicate(timeout=60)[1]
            assert job.returncode != 0
        in_checkpoint += kill % 10 != 9 and any(folder.glob("checkpoint-*.partial"))
    steps = int(checkpoint_of(folder).stem.split("-")[1]) + 10
    print(f"{in_checkpoint} of {KILLS} kills left half a checkpoint, in {steps} steps")
    assert in_checkpoint >= 10

    run(*options, "--steps", steps, "--out", folder, ranks=2)
    run(*options, "--steps", steps, "--checkpoint-every", 0, "--out", tmp_path / "quiet", ranks=2)
    assert_same_bits(folder, tmp_path / "quiet")
    np.testing.assert_equal(arrays_of(folder / "best.h5"), arrays_of(tmp_path / "quiet/best.h5"))
    killed, quiet = read_metrics(folder), read_metrics(tmp_path / "quiet")
    assert list(killed["step"]) == list(range(1, steps + 1))
    for column in ("wasserstein", "sliced_w1"):
        np.testing.assert_array_equal(killed[column], quiet[column])
    assert not list(folder.glob("*.partial"))


def test_a_job_killed_while_it_opened_a_file_does_not_block_the_next(tmp_path):
    # Such a job leaves Open MPI's semaphore for that file name taken, for the whole host.
    libc = ctypes.CDLL(None)
    libc.sem_open.restype = ctypes.c_void_p
    drafts = [
        f"{name}.{os.geteuid()}.partial" for name in ("checkpoint-000000777.h5", "blocked.h5")
    ]
    for draft in drafts:
        assert libc.sem_open(f"/OMPIO_{draft}".encode(), os.O_CREAT, 0o644, 0)
    with Job(*TINY, "--steps", 777, "--out", tmp_path, ranks=2) as job:
        job.finish(0)
    with Job("sample", tmp_path, "-n", 10, "-o", tmp_path / "blocked.h5", ranks=2) as job:
        job.finish(0)
    assert not any(os.path.exists(f"/dev/shm/sem.OMPIO_{draft}") for draft in drafts)


@pytest.fixture
def disk(tmp_path):
    folder = tmp_path / "disk"
    folder.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=2M", "tmpfs", folder], check=True)
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def fill(disk, leaving=0):
    with open(disk / "ballast", "wb", buffering=0) as file:
        with contextlib.suppress(OSError):
            while True:
                file.write(bytes(1 << 16))
        file.truncate(file.tell() - leaving)


def saved_files(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.h5*")}


@pytest.mark.parametrize("ranks", [None, 1, 2, 3, 4])
def test_a_full_disk_spares_the_earlier_checkpoints(disk, ranks):
    options = [*TINY, "--width", 64, "--out", disk / "run", "--checkpoint-every", 2, "--keep", 0]
    run(*options, "--steps", 4)
    before = saved_files(disk / "run")
    size = checkpoint_of(disk / "run").stat().st_size
    fill(disk, leaving=size * (3 + (ranks or 0)) // 8)
    with Job(*options, "--steps", 100, ranks=ranks) as job:
        message = job.error()
    assert "checkpoint-000000006.h5" in message and "disk full" in message
    assert saved_files(disk / "run") == before
    (disk / "ballast").unlink()
    assert "continuing from step 4" in run(*options, "--steps", 6).stdout


@pytest.mark.parametrize("ranks", [1, 2, 3, 4])
def test_a_full_disk_stops_the_log(disk, ranks):
    options = [*TINY, "--out", disk / "run", "--log-every", 1, "--checkpoint-every", 0]
    run(*options, "--steps", 4)
    before = saved_files(disk / "run")
    with Job(*options, *ENDLESS, ranks=ranks) as job:
        job.wait_for_training()
        fill(disk)
        assert "metrics.csv: No space left" in job.error()
    assert saved_files(disk / "run") == before
    (disk / "ballast").unlink()
    run(*options, "--steps", 8)
    assert list(read_metrics(disk / "run")["step"]) == list(range(1, 9))


@pytest.mark.parametrize(
    "name, ranks", [*(("s.h5", ranks) for ranks in (1, 2, 3, 4)), ("s.npy", 3), ("s.csv", 2)]
)
def test_a_full_disk_leaves_no_wrong_samples(tmp_path, disk, name, ranks):
    run(*TINY, "--out", tmp_path / "run", "--steps", 1)
    (disk / name).write_bytes(b"earlier samples")
    with Job("sample", tmp_path / "run", "-n", 600000, "-o", disk / name, ranks=ranks) as job:
        assert f"cannot write {disk / name}" in job.error()
    assert (disk / name).read_bytes() == b"earlier samples"
    assert [path.name for path in disk.iterdir()] == [name]


@contextlib.contextmanager
def on_another_host():
    subprocess.run(["hostname", "elsewhere"], check=True)
    try:
        yield
    finally:
        subprocess.run(["hostname", "localhost"], check=True)


@pytest.mark.parametrize("fault", ["", "no-locks", "local-locks"])
def test_a_job_on_another_host_is_refused_whatever_locks_do(tmp_path, fault):
    options = [*TINY, *ENDLESS, "--out", tmp_path]
    with Job(*options, **with_fault(fault)) as first:
        first.wait_for_training()
        with on_another_host(), Job(*options, **with_fault(fault)) as second:
            assert "another job is training" in second.error()
        assert first.poll() is None


def test_a_dead_job_does_not_hold_the_folder_where_locks_fail(tmp_path):
    with Job(*TINY, *ENDLESS, "--out", tmp_path, **with_fault("no-locks")) as first:
        first.wait_for_training()
    with Job(*TINY, "--steps", 1, "--out", tmp_path, **with_fault("no-locks")) as second:
        assert "has not released" in second.finish(0)[1]


@pytest.mark.parametrize(
    "host", ["elsewhere/1234abcd", "localhost/1234abcd"], ids=["dead", "rebooted"]
)
def test_the_lock_of_a_dead_host_does_not_hold_the_folder(tmp_path, host):
    (tmp_path / ".lock").write_text(f"{host} 77\n")
    with open(tmp_path / ".lock") as kept_by_the_server:
        fcntl.flock(kept_by_the_server, fcntl.LOCK_EX)
        with Job(*TINY, *ENDLESS, "--out", tmp_path) as requeued:
            requeued.wait_for_training()
            with Job(*TINY, "--out", tmp_path) as third:
                assert "another job is training" in third.error()


def test_a_suspended_job_that_was_taken_for_dead_writes_no_more(tmp_path):
    options = [*TINY, "--out", tmp_path, "--log-every", 1]
    with Job(*options, *ENDLESS, "--checkpoint-every", 0) as first:
        first.wait_for_training()
        first.send_signal(signal.SIGSTOP)
        with Job(*options) as beside_it:
            assert "another job is training" in beside_it.error()
        with on_another_host():
            run(*options, "--steps", 3)
        before = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
        first.send_signal(signal.SIGCONT)
        assert "another job has taken over" in first.error()
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_slow_disk_is_no_stall(tmp_path):
    options = [*TINY, "--steps", 2, "--out", tmp_path, "--stall-timeout", 1]
    with Job(*options, ranks=3, **with_fault("slow-disk")) as job:
        wait_until((tmp_path / ".roll-call").exists)
        job.finish(0)
    assert not (tmp_path / ".roll-call").exists()


@pytest.mark.parametrize(
    "fault, message",
    [
        ("hung-disk", "rank 0 on localhost has stalled"),
        ("hung-network", "the network has stalled"),
        ("hung-network,slow-marks,slow-exit", "the network has stalled"),
        ("wrong-sum", "the weights of rank 1 differ from those of rank 0"),
    ],
)
def test_a_hang_or_drift_ends_the_job(tmp_path, fault, message):
    options = [*TINY, "--steps", 5, "--out", tmp_path, "--stall-timeout", 1, "--node-ranks", 1]
    with Job(*options, ranks=3, **with_fault(fault)) as job:
        assert message in job.error()
    assert not list(tmp_path.glob("*.h5"))


def test_a_file_system_that_hangs_the_roll_call_ends_the_job(tmp_path):
    (tmp_path / ".roll-call").mkdir()
    for rank in range(3):
        os.mkfifo(tmp_path / ".roll-call" / str(rank))  # opening it never ends
    with Job(*TINY, *ENDLESS, "--out", tmp_path, "--stall-timeout", 1, ranks=2) as job:
        job.wait_for_training()
        os.kill(job.pid_of(0), signal.SIGSTOP)
        assert "the file system of the run folder has stalled" in job.error()


def test_64_ranks_give_the_gradients_of_one(tmp_path):
    np.save(tmp_path / "x.npy", np.random.default_rng(0).integers(0, 256, (300, 16, 16), np.uint8))
    # After one update, Adam's first moment is half of the gradient.
    options = [*TINY, "--data", tmp_path / "x.npy", "--batch", 100, "--activation", "tanh"]
    options += "--optimizer adam --beta1 0.5 --lr 1e-9 --critic-steps 1 --steps 1".split()
    options += "--loss wgan --batch-norm both --node-ranks 8".split()
    run(*options, "--out", tmp_path / "one")
    assert "64 ranks" in run(*options, "--out", tmp_path / "many", ranks=64).stdout
    errors = []
    with h5py.File(checkpoint_of(tmp_path / "one")) as one:
        with h5py.File(checkpoint_of(tmp_path / "many")) as many:
            for group in (f"training/{name}/first_moment" for name in ("critic", "generator")):
                for name, exact in one[group].items():
                    error = np.linalg.norm(many[group][name][()] - exact[()])
                    errors.append(error / np.linalg.norm(exact))
    print(f"the worst of {len(errors)} gradients is off by {max(errors):.1e}")
    assert np.max(errors) < 1e-4
