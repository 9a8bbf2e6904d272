"""Categories with many levels keep their shares, and the rest of a row follows them."""

import numpy as np
import pandas as pd
import pytest
from program import ROOT, error_of, run

ROWS = 2000
QUICK = ("--width", 32, "--batch", 64, "--threads", 1, "--ema", 0.9)
DISTANCES = pd.Series(np.random.default_rng(0).permutation(40) * 10.0, [f"t{i}" for i in range(40)])


def trips(towns=DISTANCES.index):
    rng = np.random.default_rng(1)
    town = rng.choice(towns, ROWS)
    return pd.DataFrame(
        {
            "goods": rng.choice(list("abcd"), ROWS, p=[0.8, 0.15, 0.04, 0.01]),
            "town": town,
            "distance": (DISTANCES[town].to_numpy() + rng.normal(0, 5, ROWS)).round(1),
        }
    )


def trained(folder, table, steps, *options, ranks=None):
    folder.mkdir(exist_ok=True)
    table.to_csv(folder / "t.csv", index=False)
    length = ("--steps", steps, "--decay-steps", max(steps, 1))
    run("--data", folder / "t.csv", "--out", folder / "run", *QUICK, *length, *options, ranks=ranks)
    run("sample", folder / "run", "-n", 10000, "--seed", 1, "-o", folder / "s.csv")
    return pd.read_csv(folder / "s.csv")


def following(samples):
    return np.corrcoef(samples.distance, DISTANCES[samples.town])[0, 1]


def share_error(samples, shares):
    return samples.value_counts(normalize=True).sub(shares, fill_value=0).abs().max()


@pytest.fixture(scope="module")
def learned(tmp_path_factory):
    folder = tmp_path_factory.mktemp("learned")
    return folder / "run", trained(folder, trips(), 400)


def test_numbers_follow_the_lead_and_all_levels_keep_their_shares(learned):
    _, samples = learned
    assert following(samples) > 0.97
    for name in ("goods", "town"):
        assert share_error(samples[name], trips()[name].value_counts(normalize=True)) < 0.012


def test_shares_are_by_weight(tmp_path):
    table = trips()
    table["w"] = table.town.map({"t0": 20, "t1": 0}).fillna(1) * np.resize([1, 1, 1, -1], ROWS)
    samples = trained(tmp_path, table, 2, "--weights", "w", "--levels", "balanced")
    assert share_error(samples.town, table.groupby("town").w.sum() / table.w.sum()) < 0.015
    assert "t1" not in set(samples.town)


def test_a_run_from_old_weights_has_the_new_levels_and_keeps_what_goes_with_them(tmp_path, learned):
    towns = DISTANCES.index[::2]
    samples = trained(tmp_path, trips(towns), 0, "--init-from", learned[0])
    assert set(samples.town) == set(towns)
    assert following(samples) > 0.95


def test_under_a_condition_nothing_leads(tmp_path):
    trained(tmp_path, trips(), 2, "--condition", "goods")
    networks = run("info", tmp_path / "run", "--networks").stdout
    assert "= logits" in networks and "= lead" not in networks


@pytest.mark.parametrize("arch", ["mlp", "resnet"])
def test_ranks_make_the_same_samples(tmp_path, arch):
    one, three = (trained(tmp_path / str(n), trips(), 3, "--arch", arch, ranks=n) for n in (1, 3))
    assert one.town.equals(three.town)
    assert (one.goods == three.goods).mean() > 0.99
    assert (one.distance - three.distance).abs().median() < 0.2


def test_other_data_has_no_lead(tmp_path, learned):
    (tmp_path / "n.txt").write_text(run("info", learned[0], "--networks").stdout)
    options = ("--networks", tmp_path / "n.txt", "--out", tmp_path / "r")
    message = error_of("--data", "circle", *options, status=2)
    assert "a table that has a category" in message


def test_weights_from_before_the_option_can_start_a_run_on_many_levels(tmp_path):
    old = ROOT / "tests/fixtures/format-2/table"
    table = pd.read_csv(old / "data.csv").sample(ROWS, replace=True, random_state=0)
    table.assign(species=trips().town.to_numpy()).to_csv(tmp_path / "t.csv", index=False)
    run("--data", tmp_path / "t.csv", "--init-from", old, "--out", tmp_path / "run", "--steps", 1)
    assert "= logits" not in run("info", tmp_path / "run", "--networks").stdout
