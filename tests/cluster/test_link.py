"""Two hosts on a slow link."""

import json
import subprocess

from program import ENVIRONMENT, PROGRAM, ROOT


def test_bench_measures_the_link_between_hosts():
    bench = [PROGRAM, *"bench table-gp --batch 8 --threads 1 --seconds 0 --json".split()]
    line = [ROOT / "bench/slow-link", "0.2", "mpi", *bench]
    result = json.loads(subprocess.check_output(line, env=ENVIRONMENT, timeout=120))
    assert (result["ranks"], result["hosts"]) == (2, 2)
    assert 0.02 < result["link_gbits"] < 0.21
