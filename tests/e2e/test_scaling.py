"""Scaling studies: the arithmetic on made-up timings with a known law, and a real small study."""

import csv
import json
import math
import subprocess
from xml.etree import ElementTree

import pytest
from program import ENVIRONMENT, PROGRAM, ROOT, error_of, run, run_json

CRITIC, GENERATOR, SMALL_SUMS = 1_000_000, 2_000_000, 40


def result(ranks, batch, gbits=1.0, slowed=1.0, **changes):
    """A step of 20 ms + 3 ms a sample on hosts of one rank, 50 us apart."""
    rounds, work = math.ceil(math.log2(ranks)), 20 + 3 * math.ceil(batch / ranks)
    bits = 2 * (ranks - 1) / ranks * 32 * (5 * CRITIC + GENERATOR)
    network = bits / (gbits * 1e6) + 0.05 * rounds * (SMALL_SUMS + 2 * 6)
    return {
        "workload": "toy",
        "loss": "wgan",
        "step_ms": slowed * (work + network),
        "compute_ms": work - 1,
        "communication_ms": network,
        "waiting_ms": 0,
        "data_ms": 1,
        "small_sums": SMALL_SUMS,
        "overlap_mb": 0,
        "overlap_ms": 0,
        "latency_us": 50,
        "link_gbits": gbits if ranks > 1 else 0,
        "ranks": ranks,
        "hosts": ranks,
        "threads": 1,
        "batch": batch,
        "norm_group": 0,
        "critic_steps": 5,
        "critic_parameters": CRITIC,
        "generator_parameters": GENERATOR,
        "oversubscribed": False,
    } | changes


STUDY = [result(1, 64), result(2, 64), result(2, 128), result(4, 64), result(4, 256)]


def analyse(folder, results, *options):
    (folder / "log").write_text("".join(f"a line of a log\n{json.dumps(r)}\n" for r in results))
    return run("scaling", folder / "log", "--out", folder, *options).stdout


def rows_of(path):
    with open(path) as file:
        return {(row["scaling"], int(row["ranks"])): row for row in csv.DictReader(file)}


def test_repeats_give_medians_speed_ups_and_efficiencies(tmp_path):
    analyse(tmp_path, [*STUDY, result(2, 64, slowed=3), result(2, 64, slowed=0.5)])
    rows = rows_of(tmp_path / "measured.csv")
    assert list(rows) == [(kind, ranks) for kind in ("strong", "weak") for ranks in (1, 2, 4)]
    one, two, weak = (STUDY[i]["step_ms"] for i in (0, 1, 4))
    expected = {"step_ms": two, "repeats": 3, "fastest_ms": two / 2, "slowest_ms": 3 * two}
    expected |= {"speedup": one / two, "efficiency": one / two / 2, "io_ms": 1}
    expected |= {"samples_per_second": 5 * 64e3 / two}
    assert {key: float(rows["strong", 2][key]) for key in expected} == pytest.approx(expected, 1e-3)
    assert float(rows["weak", 4]["efficiency"]) == pytest.approx(one / weak, 1e-3)


@pytest.mark.parametrize("options, gbits", [([], 1), (["--link", 25], 25)])
def test_the_model_recovers_the_law_and_labels_its_predictions(tmp_path, options, gbits):
    said = analyse(tmp_path, STUDY, *options)
    rows = rows_of(tmp_path / "predicted.csv")
    assert {row["source"] for row in rows.values()} == {"predicted"}
    for kind, ranks, batch in [("strong", 16, 64), ("strong", 1024, 64), ("weak", 1024, 65536)]:
        expected = result(ranks, batch, gbits)["step_ms"]
        assert float(rows[kind, ranks]["step_ms"]) == pytest.approx(expected, 1e-4)
    assert "20 ms a step + 3 ms a sample" in said
    assert f"{gbits} Gbit/s ({'as given' if options else 'measured'})" in said
    assert f"efficiency is 70% or more up to -np {2 if options else 1};" in said
    for source in ("measured", "predicted"):
        texts = ElementTree.parse(tmp_path / f"toy-{source}.svg").getroot().itertext()
        assert sum(text.startswith(f"toy: {source}") for text in texts) == 4


@pytest.mark.parametrize("gbits, hidden_ms", [(0.5, 30), (10, 16)])
def test_overlap_hides_no_more_than_the_work_beside_it_or_its_own_size(tmp_path, gbits, hidden_ms):
    overlapped = result(2, 64, overlap_mb=20, overlap_ms=30)
    overlapped["step_ms"] -= 30
    analyse(tmp_path, [result(2, 8), overlapped], "--link", gbits)
    rows = rows_of(tmp_path / "predicted.csv")
    for ranks, hidden in [(2, hidden_ms), (16, 0)]:
        expected = result(ranks, 64, gbits)["step_ms"] - hidden
        assert float(rows["strong", ranks]["step_ms"]) == pytest.approx(expected, abs=0.2)


def test_muons_directions_are_summed_as_well(tmp_path):
    def with_muon(ranks, batch, gbits=1.0):
        plain = result(ranks, batch, gbits, critic_directions=500_000, generator_directions=10**6)
        bits = 2 * (ranks - 1) / ranks * 32 * (5 * 500_000 + 10**6)
        second_sums = bits / (gbits * 1e6) + 0.05 * math.ceil(math.log2(ranks)) * 2 * 6
        return plain | {"step_ms": plain["step_ms"] + second_sums}

    analyse(tmp_path, [with_muon(each["ranks"], each["batch"]) for each in STUDY], "--link", 25)
    predicted = float(rows_of(tmp_path / "predicted.csv")["strong", 64]["step_ms"])
    assert predicted == pytest.approx(with_muon(64, 64, 25)["step_ms"], 1e-4)


def test_bench_counts_muons_directions():
    options = "bench table-gp --width 16 --seconds 0 --threads 1 --optimizer".split()
    muon, adam = run_json(*options, "muon"), run_json(*options, "adam")
    # Muon takes two matrices of 16 x 16 in each, and the first one; a generator's last one too.
    assert muon["critic_directions"] >= (10 + 2 * 16) * 16
    assert muon["generator_directions"] >= (32 + 2 * 16 + 10) * 16
    assert adam["critic_directions"] == adam["generator_directions"] == 0


def test_oversubscribed_points_are_flagged_and_not_fitted(tmp_path):
    said = analyse(tmp_path, [*STUDY, result(8, 64, slowed=10, oversubscribed=True)])
    flags = {key: row["oversubscribed"] for key, row in rows_of(tmp_path / "measured.csv").items()}
    assert [key for key, flag in flags.items() if flag == "yes"] == [("strong", 8)]
    assert said.count("  oversubscribed") == 1 and "20 ms a step + 3 ms a sample" in said
    assert "oversubscribed" in (tmp_path / "toy-measured.svg").read_text()


def test_predicted_efficiency_counts_what_a_full_host_loses(tmp_path):
    full = [result(2, batch, hosts=1, step_ms=batch, latency_us=0) for batch in (16, 128)]
    analyse(tmp_path, [each | {"compute_ms": 1} for each in (result(1, 64, step_ms=96), *full)])
    assert float(rows_of(tmp_path / "predicted.csv")["weak", 2]["efficiency"]) == 96 / 128


def test_the_faster_thread_count_is_advised(tmp_path):
    ranks = [result(2, batch, hosts=1, step_ms=batch, compute_ms=1) for batch in (16, 64)]
    threads = [result(1, batch, threads=2, step_ms=batch / 2, compute_ms=1) for batch in (16, 64)]
    said = analyse(tmp_path, ranks + threads)
    assert "--threads 2 is fastest" in said and "100 Gbit/s (assumed)" in said


def test_experiments_stay_apart_and_their_names_stay_text(tmp_path):
    named = [each | {"workload": "=../a,<b>"} for each in STUDY]
    analyse(tmp_path, named + [each | {"loss": "gan"} for each in named])
    assert {path.name for path in tmp_path.glob("*-measured.svg")} == {
        "a--b--measured.svg",
        "a--b--2-measured.svg",
    }


@pytest.mark.parametrize(
    "text, cause",
    [
        ("", "holds no results"),
        (json.dumps(STUDY[0]) + json.dumps(STUDY[1])[:80], "result 2 of"),
        (json.dumps(result(2, 64, step_ms="slow")), "result 1 of"),
        (json.dumps(result(2, 64, hosts=0)), "cannot be right"),
    ],
    ids=["empty", "cut", "text", "no hosts"],
)
def test_wrong_results_are_refused(tmp_path, text, cause):
    (tmp_path / "bench.jsonl").write_text(text)
    message = error_of("scaling", tmp_path, "--out", tmp_path / "out")
    assert cause in message and "bench.jsonl" in message
    assert not (tmp_path / "out").exists()


def test_a_study_is_one_command(tmp_path):
    options = "table-gp --width 16 --batch 16 --seconds 0.02 --ranks 1,2 --repeats=1".split()
    environment = ENVIRONMENT | {"WGAN_PROGRAM": str(PROGRAM), "SLURM_JOB_ID": ""}
    del environment["OMPI_MCA_hwloc_base_binding_policy"]  # the script binds the ranks
    subprocess.run([ROOT / "slurm/scaling-study", tmp_path, *options], env=environment, check=True)
    batches = {key: row["batch"] for key, row in rows_of(tmp_path / "measured.csv").items()}
    assert batches == {
        ("strong", 1): "16",
        ("strong", 2): "16",
        ("weak", 1): "16",
        ("weak", 2): "32",
        ("single", 2): "4",
    }
