"""Runs the built program as a user would."""

import json
import os
import subprocess
from pathlib import Path

import h5py
import numpy as np

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("WGAN_BUILD", ROOT / "build"))
PROGRAM = BUILD / "wgan_dist"
# Tests share their cores, so nothing may spin while it waits.
ENVIRONMENT = os.environ | {
    "OMP_WAIT_POLICY": "passive",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
}


def command(*words, ranks=None, program=PROGRAM):
    """The command line: through mpirun if `ranks` is given, and alone otherwise."""
    launcher = [ROOT / "scripts/launch", ranks] if ranks else []
    return [str(word) for word in (*launcher, program, *words)]


def run(*words, ranks=None, status=0, program=PROGRAM, cwd=None):
    """Checks the exit status, and gives the finished process with its stdout and stderr."""
    line = command(*words, ranks=ranks, program=program)
    done = subprocess.run(
        line, env=ENVIRONMENT, cwd=cwd, capture_output=True, text=True, timeout=600
    )
    assert done.returncode == status, f"{line}\n{done.stdout}\n{done.stderr}"
    return done


def run_json(*words, ranks=None):
    return json.loads(run(*words, "--json", ranks=ranks).stdout)


def error_of(*words, ranks=None, status=1):
    """The one error message of a command that must fail."""
    stderr = run(*words, ranks=ranks, status=status).stderr
    assert stderr.count("wgan_dist: error: ") == 1, stderr
    return stderr.split("wgan_dist: error: ")[1].split("\n-----")[0].strip()


def scores(model, data, *options):
    run("score", model, "--data", data, "-o", model / "scores.npy", "--threads", 1, *options)
    values = np.load(model / "scores.npy")
    # Tests compare these, and NumPy takes NaN as equal to NaN.
    assert np.isfinite(values).any()
    return values


def checkpoint_of(folder):
    return sorted(Path(folder).glob("checkpoint-*.h5"))[-1]


def arrays_of(checkpoint):
    """Every array of a checkpoint that is not a setting, by name."""
    arrays = {}

    def keep(name, item):
        if isinstance(item, h5py.Dataset) and not name.startswith("settings/"):
            arrays[name] = item[()]

    with h5py.File(checkpoint) as file:
        file.visititems(keep)
    assert any(name.startswith("generator/") for name in arrays)
    return arrays


def assert_same_bits(folder, other):
    """The newest checkpoints of two runs hold the same."""
    assert checkpoint_of(folder).name == checkpoint_of(other).name
    np.testing.assert_equal(arrays_of(checkpoint_of(folder)), arrays_of(checkpoint_of(other)))


def read_config(folder):
    lines = (Path(folder) / "config.ini").read_text().splitlines()
    pairs = (line.split("=", 1) for line in lines if "=" in line)
    return {key.strip(): value.strip() for key, value in pairs}


def read_metrics(folder):
    return np.atleast_1d(np.genfromtxt(Path(folder) / "metrics.csv", delimiter=",", names=True))
