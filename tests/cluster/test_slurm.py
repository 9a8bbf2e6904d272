"""The shipped scripts, unchanged, through real sbatch."""

import csv
import os
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from faults import with_fault
from jobs import ENDLESS, TINY, descendants
from program import PROGRAM, ROOT, assert_same_bits, checkpoint_of, read_config, read_metrics
from slurm_cluster import running_cluster

LAUNCHERS = ["srun", "mpirun"]
FOUR_NODES = "--nodes 4 --ntasks-per-node 1"
EVERY_STEP = [*TINY, "--log-every", 1, "--measure-every", 10**6]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with running_cluster(tmp_path_factory.mktemp("slurm")) as running:
        yield running


def with_each_launcher(test):
    """Side by side, since most of a job's time goes on waiting for SLURM."""
    with ThreadPoolExecutor() as threads:
        list(threads.map(test, LAUNCHERS))


def step_of(folder):
    return int(checkpoint_of(folder).stem.split("-")[1])


def wait_for_training(cluster, job, times=1):
    cluster.wait_for(job, lambda: cluster.log(job).count("\nrun  ") == times)


def test_a_job_that_is_requeued_twice_ends_with_the_same_weights(cluster, tmp_path):
    def test(launcher):
        # How far a job gets before a signal depends on the machine, so its goal is set afterwards.
        goal = tmp_path / f"{launcher}.ini"
        goal.write_text("steps = 100000000")
        options = [*EVERY_STEP, "--config", goal, "--decay-steps", 500, "--out"]
        parts, whole = tmp_path / f"{launcher}-parts", tmp_path / f"{launcher}-whole"
        job = cluster.submit(FOUR_NODES, "train.sbatch", *options, parts, launcher=launcher)
        for times in (1, 2):
            wait_for_training(cluster, job, times)
            cluster.ask("scancel", "--batch", "--signal=USR1", job)
            cluster.wait_for(job, lambda n=times: cluster.log(job).count("Stopped after") == n)
        steps = step_of(parts) + 20
        goal.write_text(f"steps = {steps}")
        quiet = cluster.submit(FOUR_NODES, "train.sbatch", *options, whole, launcher=launcher)
        assert cluster.outcome(quiet) == ("COMPLETED", 0, 0), cluster.log(quiet)
        assert cluster.outcome(job) == ("COMPLETED", 0, 2), cluster.log(job)
        assert "4 ranks x 1 thread on 4 hosts" in cluster.log(job)
        assert_same_bits(parts, whole)
        assert list(read_metrics(parts)["step"]) == list(range(1, steps + 1))

    with_each_launcher(test)


def test_a_run_continues_on_other_nodes_ranks_and_threads(cluster, tmp_path):
    def test(launcher):
        options = [*EVERY_STEP, "--threads", 0, "--out", tmp_path / launcher, "--steps"]
        for steps, shape, machine in [
            (3, "--nodes 3", "3 ranks x 1 thread on 3 hosts"),
            (
                6,
                "--nodes 2 --ntasks-per-node 1 --cpus-per-task 2",
                "2 ranks x 2 threads on 2 hosts",
            ),
        ]:
            job = cluster.submit(shape, "train.sbatch", *options, steps, launcher=launcher)
            assert cluster.outcome(job) == ("COMPLETED", 0, 0), cluster.log(job)
            assert machine in cluster.log(job)
        assert "continuing from step 3" in cluster.log(job)
        assert list(read_metrics(tmp_path / launcher)["step"]) == [1, 2, 3, 4, 5, 6]

    with_each_launcher(test)


def test_a_failed_or_cancelled_job_is_not_requeued(cluster, tmp_path):
    def test(launcher):
        def submit(*options):
            site = {"launcher": launcher} | with_fault("slow-commit")
            return cluster.submit("--nodes 2", "train.sbatch", *TINY, *options, **site)

        failed = submit("--data", "missing.npy", "--out", tmp_path / f"{launcher}-failed")
        cancelled = submit(*ENDLESS, "--checkpoint-every", 0, "--out", tmp_path / launcher)
        wait_for_training(cluster, cancelled)
        cluster.ask("scancel", cancelled)
        assert cluster.outcome(failed) == ("FAILED", 1, 0)
        assert cluster.log(failed).count("wgan_dist: error:") == 1
        assert cluster.outcome(cancelled)[::2] == ("CANCELLED", 0)
        assert "requeues itself" not in cluster.log(cancelled)

    with_each_launcher(test)
    assert step_of(tmp_path / "srun") > 0  # although srun got TERM too, and the checkpoint was slow


def test_a_job_whose_launcher_is_sent_term_comes_back(cluster, tmp_path):
    def test(launcher):
        goal = tmp_path / f"{launcher}.ini"
        goal.write_text("steps = 100000000")
        options = [*TINY, "--config", goal, "--checkpoint-every", 0, "--out", tmp_path / launcher]
        site = {"launcher": launcher} | with_fault("slow-commit")
        job = cluster.submit("--nodes 1", "train.sbatch", *options, **site)
        wait_for_training(cluster, job)
        goal.write_text("steps = 1")
        cluster.ask("scancel", "--full", "--signal=TERM", job)
        assert cluster.outcome(job) == ("COMPLETED", 0, 1), cluster.log(job)

    with_each_launcher(test)


def test_a_job_starts_although_one_node_is_slow(cluster, tmp_path):
    options = [*TINY, "--steps", 1, "--out", tmp_path]
    job = cluster.submit(FOUR_NODES, "train.sbatch", *options, **with_fault("late-fence"))
    assert cluster.outcome(job) == ("COMPLETED", 0, 0), cluster.log(job)


def test_a_job_that_exports_nothing_keeps_its_settings_and_modules(cluster, tmp_path):
    # The ranks cannot start without what the module sets, nor be found without WGAN_PROGRAM.
    home = tmp_path / "home"
    shutil.copytree(ROOT / "slurm", home / "slurm")
    module = " ".join(f"{name}={value}" for name, value in cluster.site_variables().items())
    with open(home / "slurm/site.sh", "a") as site:
        site.write(f"load_modules() {{ export {module}; }}\n")

    def test(launcher):
        options = [*TINY, "--steps", 1, "--out", tmp_path / launcher]
        shape = "--nodes 2 --export=NONE"
        job = cluster.submit(shape, "train.sbatch", *options, launcher=launcher, home=home)
        assert cluster.outcome(job) == ("COMPLETED", 0, 0), cluster.log(job)
        assert "2 ranks x 1 thread on 2 hosts" in cluster.log(job)

    with_each_launcher(test)


def test_the_ranks_are_counted_without_slurm_ntasks(cluster, tmp_path):
    (tmp_path / "as-in-23.02").write_text("unset SLURM_NTASKS SLURM_NPROCS")
    options = [*TINY, "--steps", 1, "--out", tmp_path / "run"]
    shape = "--nodes 2 --ntasks-per-node 2"
    job = cluster.submit(shape, "train.sbatch", *options, BASH_ENV=tmp_path / "as-in-23.02")
    assert cluster.outcome(job) == ("COMPLETED", 0, 0), cluster.log(job)
    assert "4 ranks x 1 thread on 2 hosts" in cluster.log(job)


def test_a_crashed_rank_ends_the_job(cluster, tmp_path):
    job = cluster.submit("--nodes 2", "train.sbatch", *TINY, *ENDLESS, "--out", tmp_path)
    wait_for_training(cluster, job)
    lines = {pid: Path(f"/proc/{pid}/cmdline").read_text().split("\0") for pid in descendants(1)}
    ranks = [
        pid for pid, line in lines.items() if line[0] == str(PROGRAM) and str(tmp_path) in line
    ]
    os.kill(ranks[-1], signal.SIGKILL)
    assert cluster.outcome(job)[::2] == ("FAILED", 0)


def test_a_preempted_job_comes_back(cluster, tmp_path):
    jobs = {}
    for launcher in LAUNCHERS:
        (tmp_path / f"{launcher}.ini").write_text("steps = 100000000")
        options = [*TINY, "--config", tmp_path / f"{launcher}.ini", "--out", tmp_path / launcher]
        shape = "--nodes 2 --partition spare"
        site = {"launcher": launcher} | with_fault("slow-commit")
        jobs[launcher] = cluster.submit(shape, "train.sbatch", *options, **site)
    for launcher, job in jobs.items():
        wait_for_training(cluster, job)
        (tmp_path / f"{launcher}.ini").write_text("steps = 1")
    cluster.ask("sbatch", "--nodes=4", "--exclusive", "--output=/dev/null", "--wrap=true")
    for job in jobs.values():
        assert cluster.outcome(job) == ("COMPLETED", 0, 1), cluster.log(job)
    assert "Stopped after step" in cluster.log(jobs["srun"])


def test_a_job_near_its_time_limit_is_warned_and_requeued(cluster, tmp_path):
    goal = tmp_path / "goal.ini"
    goal.write_text("steps = 100000000")
    job = cluster.submit(
        "--time 60", "train.sbatch", *TINY, "--config", goal, "--out", tmp_path / "run"
    )
    wait_for_training(cluster, job)
    goal.write_text("steps = 1")
    cluster.ask("scontrol", "update", f"JobId={job}", "TimeLimit=2")
    assert cluster.outcome(job) == ("COMPLETED", 0, 1), cluster.log(job)
    assert "Stopped after step" in cluster.log(job)


def test_sweeps_over_seeds_and_settings(cluster, tmp_path):
    # Each task of the second sweep stops after a step, and must requeue itself alone.
    settings = "--lr 0.01 --time-limit 1e-9\r--loss 'gan'\r\n"
    (tmp_path / "settings").write_bytes(settings.encode("utf-16"))
    options = [*TINY, "--steps", 2]
    seeds = cluster.submit("--array 3,4", "sweep.sbatch", tmp_path, "seeds", *options)
    lines = cluster.submit("--array 1-3", "sweep.sbatch", tmp_path, tmp_path / "settings", *options)
    for task, requeues in {
        f"{seeds}_3": 0,
        f"{seeds}_4": 0,
        f"{lines}_1": 1,
        f"{lines}_2": 0,
    }.items():
        assert cluster.outcome(task) == ("COMPLETED", 0, requeues), cluster.log(task)
    assert [read_config(tmp_path / f"seed-{seed}")["seed"] for seed in (3, 4)] == ["3", "4"]
    assert read_config(tmp_path / "line-1")["lr"] == "0.01"
    assert read_config(tmp_path / "line-2")["loss"] == "gan"
    assert cluster.outcome(f"{lines}_3")[0] == "FAILED"
    assert "has no options" in cluster.log(f"{lines}_3")


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_a_scaling_study_across_nodes(cluster, tmp_path, launcher):
    options = "table-gp --width 16 --batch 8 --repeats 1 --seconds 0.05".split()
    shape = "--nodes 2 --ntasks-per-node 2"
    job = cluster.submit(shape, "scaling.sbatch", tmp_path, *options, launcher=launcher)
    assert cluster.outcome(job) == ("COMPLETED", 0, 0), cluster.log(job)
    with open(tmp_path / "measured.csv") as file:
        weak = [row for row in csv.DictReader(file) if row["scaling"] == "weak"]
    np.testing.assert_equal(
        [[int(row[name]) for name in ("ranks", "hosts", "batch")] for row in weak],
        [[1, 1, 8], [2, 1, 16], [4, 2, 32]],
    )
    assert (tmp_path / "predicted.csv").exists()
