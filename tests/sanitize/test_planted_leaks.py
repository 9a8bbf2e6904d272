"""The sanitized run does fail on a leak: alone, past Open MPI's suppressions, and in Criterion."""

import subprocess

import pytest
from program import BUILD, ENVIRONMENT, command, run


def assert_leak_fails(line):
    done = subprocess.run(line, env=ENVIRONMENT, capture_output=True, text=True, timeout=600)
    assert done.returncode != 0
    assert "LeakSanitizer: detected memory leaks" in done.stderr and "pool.c" in done.stderr


@pytest.mark.parametrize("ranks", [None, 2])
def test_a_leak_in_a_program_fails(ranks):
    how = {"program": BUILD / "leak_in_program", "ranks": ranks}
    run(**how)
    assert_leak_fails(command("leak", **how))


def test_a_leak_in_a_unit_test_fails():
    assert_leak_fails([BUILD / "leak_in_unit_test"])
