"""Launchers, transports, file systems and hosts that other sites have."""

import json
import os
import re

import h5py
import numpy as np
import pytest
from faults import with_fault, with_system_files
from jobs import TINY, Job
from program import PROGRAM, arrays_of, checkpoint_of, run
from test_overlap import OPTIONS as OVERLAPPING

CORES = sorted(os.sched_getaffinity(0))
BRIEF_BENCH = "bench table-gp --width 16 --seconds 0 --json".split()
needs_two_cores = pytest.mark.skipif(len(CORES) < 2, reason="there is only one core")


def output_of(*words, **keywords):
    with Job(*words, **keywords) as job:
        return job.finish(0)[0]


@pytest.mark.parametrize(
    "transport, release, overlaps",
    [
        ("ucx", "4.1.6", False),
        ("ucx", "5.0.3", False),
        ("ucx", "5.0.10", True),
        ("ob1", "4.1.6", True),
    ],
)
def test_no_second_thread_enters_a_single_threaded_ucx(transport, release, overlaps):
    site = with_fault("") | {"FAULT_MPI": f"Open MPI v{release}", "OMPI_MCA_pml": transport}
    site |= {"OMPI_MCA_pml_ucx_tls": "any", "OMPI_MCA_pml_ucx_devices": "any", "UCX_TLS": "self,sm"}
    options = [*OVERLAPPING, "--batch", 900, "--seconds", 0, "--node-ranks", 1, "--json"]
    result = json.loads(output_of("bench", *options, ranks=2, **site))
    assert (result["overlap_mb"] > 0) == overlaps


@pytest.mark.parametrize("mpi_io", ["ompio", "^ompio"], ids=["OMPIO", "ROMIO"])
@pytest.mark.parametrize(
    "name, fault",
    [("12:30", ""), ("x" * 240, ""), ("run", "nfs,no-locks")],
    ids=["colon", "long", "NFS without locks"],
)
def test_mpi_io_writes_to_any_folder(tmp_path, mpi_io, name, fault):
    site = with_fault(f"{fault},told-opens") | {"OMPI_MCA_io": mpi_io}
    folder = tmp_path / name
    with Job(*TINY, "--steps", 1, "--out", folder, ranks=2, **site) as job:
        said = job.finish(0)[1]
    assert re.search(r"MPI-IO: .*/checkpoint-000000001\.h5", said)
    assert not re.search(r"no lock on .*partial\n", said)  # which some releases pass over
    output_of("sample", folder, "-n", 99, "-o", folder / f"{name}.h5", ranks=2, **site)
    with h5py.File(folder / f"{name}.h5") as file:
        assert file["samples"].shape == (99, 2)
    assert not list(folder.glob("*partial*"))


def test_ranks_that_only_srun_announces_work_together(tmp_path):
    site = with_fault("pmi-1") | {"SLURM_STEP_NUM_TASKS": 2}
    assert "2 ranks x" in output_of(*TINY, "--steps", 1, "--out", tmp_path, ranks=2, **site)


def test_a_rank_that_mpi_has_not_joined_to_the_others_does_not_train_alone(tmp_path):
    options = [*TINY, "--steps", 1, "--out", tmp_path / "run"]
    with Job(*options, SLURM_STEP_NUM_TASKS=4, OMPI_MCA_plm_rsh_agent="false") as job:
        assert "the launcher started 4 ranks" in job.error()
    assert not (tmp_path / "run").exists()
    # These are alone on purpose: in the shell of srun --pty, and under an mpirun within a job.
    assert "1 rank x" in output_of(*options, SLURM_STEP_NUM_TASKS=4, SLURM_PTY_PORT=1)
    assert "1 rank x" in output_of(*options, ranks=1, SLURM_STEP_NUM_TASKS=4)


def version_1(quota):
    files = {"cpuacct/job/cpu.cfs_quota_us": quota, "cpuacct/job/cpu.cfs_period_us": 50000}
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    return files | {"proc/self/cgroup": "4:memory:/\n2:cpuacct,cpu:/job"}


def version_2(quota):
    files = {
        "sys/fs/cgroup/job/cpu.max": f"{quota} 50000",
        "sys/fs/cgroup/job/step/cpu.max": "max 1",
    }
    return files | {"proc/self/cgroup": "0::/job/step"}


@needs_two_cores
@pytest.mark.parametrize("version, unlimited", [(version_1, -1), (version_2, "max")])
def test_threads_keep_within_a_quota_of_cpu_time(tmp_path, version, unlimited):
    def plan(quota, *options, ranks=None):
        site = with_system_files(tmp_path, version(quota))
        line = ["-u", "OMP_NUM_THREADS", *(f"{name}={value}" for name, value in site.items())]
        done = run(*line, PROGRAM, *BRIEF_BENCH, *options, ranks=ranks, program="env")
        return [json.loads(done.stdout)[key] for key in ("threads", "oversubscribed")]

    assert plan(unlimited) == [len(CORES), False]
    assert plan(100000) == [2, False]
    assert plan(75000) == plan(10000) == [1, False]
    assert plan(50000, "--threads", 2) == [2, True]
    assert plan(50000, ranks=2) == [1, True]


@needs_two_cores
@pytest.mark.parametrize(
    "options",
    [
        [*TINY, "--optimizer", "muon", "--loss", "gan"],
        [*OVERLAPPING, "--batch", 2700, "--node-ranks", 5],
    ],
    ids=["one node", "two nodes with overlap"],
)
def test_gradients_are_summed_socket_by_socket(tmp_path, options):
    def moments(name, sockets):
        topology = "sys/devices/system/cpu/cpu{}/topology/physical_package_id"
        files = {
            topology.format(core): socket for core, socket in zip(CORES, sockets, strict=False)
        }
        site = [f"{key}={value}" for key, value in with_system_files(tmp_path, files).items()]
        # Ranks take the sockets in turns, as mpirun binds them.
        bind = f'exec taskset -c $((PMIX_RANK % 2 ? {CORES[1]} : {CORES[0]})) env "$@"'
        words = [*options, "--lr", 1e-9, "--steps", 1, "--out", tmp_path / name]
        run("-c", bind, "sh", *site, PROGRAM, *words, ranks=6, program="sh")
        arrays = arrays_of(checkpoint_of(tmp_path / name))
        return np.concatenate([a.ravel() for key, a in arrays.items() if "first_moment" in key])

    one, two = moments("one", [0, 0]), moments("two", [7, 3])
    # The order of the terms shows in the rounding, and only there.
    assert 0 < np.linalg.norm(one - two) < 1e-5 * np.linalg.norm(one)


@pytest.mark.parametrize("nodes", [3, 4, 8])
def test_no_piece_of_a_sum_is_large_enough_for_a_tcp_handshake(tmp_path, nodes):
    counting = {"enable": 2, "enable_output": 3, "filename": tmp_path / "sent"}
    site = {f"OMPI_MCA_pml_monitoring_{name}": value for name, value in counting.items()}
    options = [*BRIEF_BENCH, "--width", 512, "--batch", 8, "--critic-steps", 1, "--threads", 1]
    output_of(*options, "--node-ranks", 1, ranks=nodes, **site)
    # For each peer, Open MPI counts the messages of no bytes, and then of each power of two.
    lines = "".join(path.read_text() for path in tmp_path.glob("sent.*"))
    counts = [row.split(",") for row in re.findall(r"msgs sent\t([\d,]+\d)", lines)]
    largest = np.flatnonzero(np.array(counts, int).sum(axis=0)).max() - 1
    assert 2**largest == 32768
