"""The verdict of eval. Samples with one known fault stand in for a model's, through --generated."""

import re

import h5py
import numpy as np
import pandas as pd
import pytest
from program import error_of, read_metrics, run, run_json

TINY = ["--steps", 1, "--width", 8, "--batch", 16, "--critic-warmup", 0, "--threads", 1]


def save(path, data):
    """A table, an array, or an array with its conditions. Gives their two names."""
    if isinstance(data, pd.DataFrame):
        data.to_csv(path.with_suffix(".csv"), index=False)
        return path.with_suffix(".csv"), None
    if not isinstance(data, tuple):
        np.save(path.with_suffix(".npy"), data)
        return path.with_suffix(".npy"), None
    with h5py.File(path.with_suffix(".h5"), "w") as file:
        file["samples"], file["energy"] = data
    return f"{path}.h5:/samples", f"{path}.h5:/energy"


def flags(data_flag, condition_flag, names):
    return [data_flag, names[0], *([condition_flag, names[1]] if names[1] else [])]


def judge(folder, make, *options, count=1200, ranks=None, **fault):
    """Evaluates make(..., **fault) against make(...), for a run on more of the latter."""
    random = np.random.default_rng(0)
    training, real = (save(folder / name, make(random, count)) for name in ("training", "real"))
    generated = save(folder / "generated", make(random, count, **fault))
    run(*flags("--data", "--condition", training), "--out", folder / "run", *TINY, *options)
    return run_json(
        "eval",
        folder / "run",
        *flags("--data", "--condition", real),
        *flags("--generated", "--generated-condition", generated),
        ranks=ranks,
    )


def number_in(pattern, texts):
    found = re.search(pattern.replace("#", r"([\d.,]+)"), "\n".join(texts))
    assert found, texts
    return float(found[1].replace(",", ""))


def tells(result):
    return [tell["text"] for tell in result["tells"]]


def showers(random, count, low_gain=1.0, resolution=0.02):
    energy = 10 ** random.uniform(3, 6, count)
    total = energy * random.normal(1, resolution, count) * np.where(energy < 5600, low_gain, 1)
    return total[:, None] * random.dirichlet(np.arange(1, 25), count), energy


def maps(random, count, seam=False, responses=(1, 1)):
    """Periodic fields whose amplitude and slope are two parameters."""
    parameters = random.uniform(1, 2, (count, 2))
    amplitude, slope = (1.5 + (parameters - 1.5) * responses).T[..., None, None]
    side = 24 if seam else 16
    k = np.hypot(*np.meshgrid(*[np.fft.fftfreq(side)] * 2)) + 0.1
    modes = np.fft.fft2(random.normal(size=(count, side, side))) * amplitude * (4 * k) ** -slope
    return np.fft.ifft2(modes).real[:, :16, :16].astype("f4"), parameters


def signals(random, count, noise=1.0):
    phases = random.uniform(0, 2 * np.pi, (count, 1))
    return 1e3 * np.sin(0.07 * np.arange(256) + phases) + random.normal(0, noise, (count, 256))


def trips(random, count, clock_error=0, round_fares=True):
    start = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 3e6, count), "s")
    seconds = random.gamma(3, 300, count) + random.normal(0, clock_error, count)
    zone = random.integers(0, 30, count)
    fare = random.gamma(4, 300, count)
    return pd.DataFrame(
        {
            "start": start,
            "end": start + pd.to_timedelta(seconds.round(), "s"),
            "zone": [f"zone {i}" for i in zone],
            "district": [f"district {i // 10}" for i in zone],
            "fare": np.where(
                round_fares & (random.random(count) < 0.8), fare.round(-2), fare.round()
            ),
        }
    )


def crossed(random, count, sign=1):
    """Each column alone is the same for either sign, and none goes with another alone."""
    a, b, c = random.normal(size=(3, count))
    return pd.DataFrame({"a": a, "b": b, "c": sign * np.sign(a * b) * abs(c)}).round(3)


@pytest.mark.parametrize("make", [showers, maps, signals, trips, crossed])
def test_more_real_data_is_indistinguishable(tmp_path, make):
    result = judge(tmp_path, make)
    assert (result["verdict"], result["faults"], result["tells"]) == ("indistinguishable", [], [])
    assert result["detector_auc"] == pytest.approx(0.5, abs=3 * result["detector_auc_error"])
    assert 0.01 < result["detector_auc_error"] < 0.03


def test_few_samples_get_no_all_clear(tmp_path):
    result = judge(tmp_path, trips, count=200)
    assert (result["verdict"], result["faults"]) == ("too_little_data", [])


def test_training_data_gives_no_all_clear(tmp_path):
    judge(tmp_path, crossed)
    result = run_json("eval", tmp_path / "run", "--generated", tmp_path / "generated.csv")
    assert (result["verdict"], result["held_out"]) == ("too_little_data", False)
    assert "--holdout" in result["advice"]


def test_a_slight_fault_is_close(tmp_path):
    result = judge(tmp_path, showers, count=4000, resolution=0.024)
    assert (result["verdict"], result["faults"]) == ("close", [])


def test_a_wrong_total_is_named_with_its_place(tmp_path):
    result = judge(tmp_path, showers, low_gain=2.3)
    assert result["verdict"] == "clearly_different"
    pattern = r"Where energy is up to [\d,]+, the total is # times the real one"
    assert number_in(pattern, tells(result)[:1]) == pytest.approx(2.3, abs=0.05)


def test_a_spread_is_seen_beside_a_condition_that_spans_decades(tmp_path):
    result = judge(tmp_path, showers, resolution=0.06)
    assert number_in("total varies # times", result["fault_texts"]) == pytest.approx(3, abs=0.5)
    assert result["detector_auc"] > 0.7


def test_noise_far_below_a_signals_strongest_line_is_seen(tmp_path):
    result = judge(tmp_path, signals, "--layout", "nw", "--transform", "linear", count=100, noise=5)
    assert "spectrum" in result["faults"]
    assert number_in("power at .* is # times", tells(result)) == pytest.approx(25, rel=0.2)


def test_a_seam_in_periodic_maps_is_named(tmp_path):
    assert "the seam" in " ".join(tells(judge(tmp_path, maps, seam=True))[:2]).lower()


@pytest.mark.parametrize(("second", "fault"), [(0, "ignores_condition"), (0.7, "wrong_response")])
def test_each_part_of_a_condition_is_judged_by_itself(tmp_path, second, fault):
    result = judge(tmp_path, maps, responses=(1, second))
    uses = [part["use"] for part in result["conditions"]["parts"]]
    assert uses == pytest.approx([1, second], abs=0.1)
    assert result["conditions"]["use"] == min(uses)
    assert fault in result["faults"]


def test_trips_that_end_before_they_start_break_a_rule(tmp_path):
    result = judge(tmp_path, trips, clock_error=3000)
    broken = {rule["rule"]: rule["broken"] for rule in result["rules"]}
    assert broken == pytest.approx(
        {"end is not before start": 0.38, "zone decides district": 0}, abs=0.04
    )
    assert result["faults"][0] == "broken_rule"
    assert result["tells"][0]["summary"] == "end - start"


def test_prices_that_are_not_round_give_samples_away(tmp_path):
    texts = tells(judge(tmp_path, trips, round_fares=False))
    assert number_in("fare is a multiple of 100 in .* and #% of real", texts) == pytest.approx(
        80, abs=4
    )


def test_the_detector_sees_what_no_summary_does_on_any_ranks(tmp_path):
    result = judge(tmp_path, crossed, sign=-1)
    assert (result["tells"], result["faults"][0]) == ([], "detectable")
    assert result["detector_auc"] > 0.9
    assert judge(tmp_path, crossed, sign=-1, ranks=3)["detector_auc"] == result["detector_auc"]


def test_weighted_real_data_is_judged_as_what_it_stands_for(tmp_path):
    def events(random, count, mean=None):
        if mean:
            return pd.DataFrame({"pt": random.exponential(mean, count), "y": random.random(count)})
        drawn = events(random, count, mean=2)
        return drawn.assign(weight=np.exp(-drawn.pt / 2))  # which make the mean 1

    def verdict(mean):
        return judge(tmp_path, events, "--weights", "weight", count=2000, mean=mean)["verdict"]

    assert (verdict(1), verdict(2)) == ("indistinguishable", "clearly_different")


def test_masked_cells_take_no_part(tmp_path):
    def coast(random, count, gain=1.0):
        values = gain * random.lognormal(0, 0.3, (count, 8, 8))
        values[:, :3, :4] = np.nan
        return values

    assert judge(tmp_path, coast)["verdict"] == "indistinguishable"
    texts = tells(judge(tmp_path, coast, gain=1.1))
    assert number_in("The total is # times", texts) == pytest.approx(1.1, abs=0.01)


def test_a_few_noisy_copies_of_large_arrays_are_found(tmp_path):
    def noise(random, count, copied=0):
        values = random.normal(size=(count, 36, 36)).astype("f4")
        if copied:
            values[:copied] = np.load(tmp_path / "training.npy")[:copied] + 0.3 * values[:copied]
        return values

    assert judge(tmp_path, noise, count=300)["faults"] == []
    result = judge(tmp_path, noise, count=300, copied=30)
    assert result["verdict"] == "copies"


def visits(random, count, people=None):
    """Twelve rows for each person, whose height and year of birth stay the same."""
    if people is None:
        size = count // 12
        people = pd.DataFrame(
            {
                "email": [f"user{i}@mail.example" for i in random.integers(0, 1e9, size)],
                "height": random.normal(170, 10, size).round(1),
                "born": random.integers(1930, 2010, size),
            }
        )
    rows = people.iloc[np.arange(count) % len(people)]
    return rows.assign(**{f"test{i}": random.normal(size=count).round(2) for i in range(8)})


def test_copies_of_a_persons_fixed_fields_are_found(tmp_path):
    honest = judge(tmp_path, visits)
    assert honest["faults"] == []
    assert honest["group_copies"]["fields"] == ["height", "born"]
    people = pd.read_csv(tmp_path / "training.csv")[["email", "height", "born"]].drop_duplicates()
    copied = judge(tmp_path, visits, people=people)
    assert copied["verdict"] == "copies"
    assert "copies_groups" in copied["faults"]


@pytest.mark.parametrize("spell", [lambda i: 100 + 7 * i, lambda i: f"plot {i}"])
def test_the_holdout_takes_whole_groups_of_a_named_column(tmp_path, spell):
    random = np.random.default_rng(3)
    table = visits(random, 600).drop(columns="email").assign(site=np.arange(600) % 50)
    data, _ = save(tmp_path / "sites", table.assign(site=table.site.map(spell)))
    line = ["--data", data, "--holdout", 0.2, *TINY]
    run(*line, "--group", "site", "--out", tmp_path / "run", ranks=2)
    found = run_json("eval", tmp_path / "run")["group_copies"]
    assert (found["training_groups"], found["held_out_groups"]) == (40, 10)
    assert "did you mean 'site'" in error_of(
        *line, "--group", "sit", "--out", tmp_path / "x", status=2
    )


def test_a_model_that_writes_identifiers_is_faulted(tmp_path):
    data, _ = save(tmp_path / "visits", visits(np.random.default_rng(1), 600))
    run("--data", data, "--columns", "email=category", "--out", tmp_path / "run", *TINY)
    result = run_json("eval", tmp_path / "run")
    assert (result["verdict"], result["faults"][0]) == ("copies", "copies_identifiers")


def test_held_out_data_is_read_as_the_run_read_its_own(tmp_path):
    random = np.random.default_rng(2)
    training, held_out = (
        crossed(random, 300).mask(random.random((300, 3)) < [0.2, 0, 0]) for _ in "12"
    )
    training.to_csv(tmp_path / "training.csv", index=False, na_rep="-999")
    run("--data", tmp_path / "training.csv", "--missing", -999, "--out", tmp_path / "run", *TINY)

    def w1(spelling, *options):
        held_out.to_csv(tmp_path / "held_out.csv", index=False, na_rep=spelling)
        return run_json("eval", tmp_path / "run", "--data", tmp_path / "held_out.csv", *options)[
            "w1"
        ]

    assert w1("") == w1("-999") == w1("-1000", "--missing", -1000) != w1("-1000")


@pytest.mark.parametrize("ranks", [None, 2])
def test_training_ends_with_a_verdict_on_held_out_data(tmp_path, ranks):
    data, _ = save(tmp_path / "trips", trips(np.random.default_rng(4), 1000))
    line = ["--data", data, "--holdout", 0.3, "--out", tmp_path / "run", *TINY]
    verdict, advice = run(*line, ranks=ranks).stdout.splitlines()[-2:]
    assert re.match("verdict +clearly different from real data: .* held-out samples", verdict)
    assert re.match(r" +\S.*\. Try ", advice)


def test_the_best_checkpoint_is_the_one_of_least_mismatch_also_after_an_older_log(tmp_path):
    line = ["--out", tmp_path, *TINY, "--measure-every", 10]
    run(*line, "--steps", 20)
    log = tmp_path / "metrics.csv"
    older = "".join(row.rsplit(",", 1)[0] + "\n" for row in log.read_text().splitlines())
    log.write_text(older)
    (tmp_path / ".wgan_dist-files").unlink()  # as older runs have none
    run(*line, "--steps", 60)
    metrics = read_metrics(tmp_path)
    assert np.isnan(metrics["mismatch"]).tolist() == [True] * 2 + [False] * 4
    with h5py.File(tmp_path / "best.h5") as best:
        assert best.attrs["step"] == metrics["step"][np.nanargmin(metrics["mismatch"])]
