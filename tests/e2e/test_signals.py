"""A signal never lands on a thread that computes, and a stopped run loses nothing."""

import os
import random
import signal
import time

import h5py
import pytest
from jobs import ENDLESS, TINY, Job
from program import BUILD, PROGRAM, assert_same_bits, checkpoint_of, run

INTERRUPTING = [
    f"LD_PRELOAD={BUILD / 'interrupt_products.so'}",
    "OMP_NUM_THREADS=2",
    f"ASAN_OPTIONS={os.environ.get('ASAN_OPTIONS', '')}:verify_asan_link_order=0",
]
STOPS = int(os.environ.get("WGAN_TEST_STOPS", 6))


def run_interrupted(*words, ranks=None):
    assert "signals were handled" in run(*INTERRUPTING, *words, ranks=ranks, program="env").stderr


@pytest.mark.parametrize("ranks", [None, 2])
def test_no_handler_runs_inside_a_product_of_the_program(tmp_path, ranks):
    options = ["--out", tmp_path, "--steps", 3, "--critic-warmup", 0, "--batch", 512]
    run_interrupted(PROGRAM, *options, ranks=ranks)
    run_interrupted(PROGRAM, "eval", tmp_path, "-n", 200, ranks=ranks)


def test_no_handler_of_a_host_program_runs_inside_a_product_of_the_library(tmp_path):
    run(*TINY, "--out", tmp_path, "--steps", 1)
    for count in (1, 3000):  # on the calling thread, and on OpenMP's too
        run_interrupted(BUILD / "examples/sample", tmp_path, count)


@pytest.mark.parametrize("threads, ranks", [(1, None), (2, None), (1, 2)])
def test_warnings_at_random_moments_leave_the_bits_of_an_unbroken_run(tmp_path, threads, ranks):
    options = ["--threads", threads, "--decay-steps", 1000, "--critic-warmup", 0]
    moments, step = random.Random(threads), 0
    for _ in range(STOPS // (ranks or 1)):
        with Job(*options, *ENDLESS, "--out", tmp_path / "parts", ranks=ranks) as job:
            job.wait_for_training()
            time.sleep(moments.uniform(0, 0.03))
            job.send_signal(signal.SIGUSR1)
            job.finish(75)
        with h5py.File(checkpoint_of(tmp_path / "parts")) as file:
            assert file.attrs["step"] > step
            step = file.attrs["step"]
    run(*options, "--steps", step, "--out", tmp_path / "whole", ranks=ranks)
    assert_same_bits(tmp_path / "whole", tmp_path / "parts")
