"""What holds in every row of a table holds in every sample, however little was learned."""

import re

import h5py
import numpy as np
import pandas as pd
import pytest
from program import checkpoint_of, error_of, run, run_json

UNTRAINED = ("--steps", 2, "--width", 8, "--batch", 16, "--loss", "wgan-gp", "--threads", 1)
ROWS = 600


@pytest.fixture
def rng():
    return np.random.default_rng(3)


def saved(folder, columns, name="t.csv"):
    table = pd.DataFrame(columns)
    table["noise"] = np.random.default_rng(9).normal(5000, 10, len(table)).round(1)
    table.to_csv(folder / name, index=False)
    return folder / name


def rules_of(data, *options):
    described = run_json("info", data, *options)
    return described.get("data", described)["rules"]


def drawn(folder, columns, *options, asking=(), **reading):
    run("--data", saved(folder, columns), "--out", folder / "run", *UNTRAINED, *options)
    run("sample", folder / "run", "-n", 3000, "--seed", 1, "-o", folder / "s.csv", *asking)
    return pd.read_csv(folder / "s.csv", **reading)


def pairs(table, *names):
    return set(pd.DataFrame(table)[list(names)].fillna("").itertuples(index=False, name=None))


def assert_within_ranges(samples, columns):
    for name, values in pd.DataFrame(columns).select_dtypes(["number", "datetime"]).items():
        assert samples[name].dropna().between(values.min(), values.max()).all(), name


def blanked(rng, values, share):
    return pd.Series(values).mask(rng.random(len(values)) < share)


def money(rng, size=4.0):
    return rng.lognormal(size, 0.7, ROWS).round(2)


def invoices(rng):
    net, tax = money(rng), money(rng, 2)
    return {"total": (net + tax).round(2), "net": net, "tax": tax}


def test_a_chain_of_dates_stays_in_order_across_missing_links(tmp_path, rng):
    def later(dates, most):
        return dates + pd.to_timedelta(rng.integers(0, most, ROWS), "D")

    ordered = later(pd.Timestamp("2020-01-01"), 900)
    shipped = later(ordered, 5)
    columns = {"ordered": ordered, "shipped": blanked(rng, shipped, 0.2)}
    columns["paid"] = later(shipped, 30)
    s = drawn(tmp_path, columns, parse_dates=list(columns))
    assert not ((s.shipped < s.ordered) | (s.paid < s.shipped) | (s.paid < s.ordered)).any()
    assert (s.shipped - s.ordered).dt.days.max() <= 4
    assert s.shipped.isna().any()
    assert s.paid.notna().all()
    assert_within_ranges(s, columns)


def test_prices_keep_several_bounds(tmp_path, rng):
    first, last = money(rng), money(rng)
    columns = {"open": first, "close": last}
    columns["high"] = (np.maximum(first, last) + money(rng, 0)).round(2)
    columns["low"] = (np.minimum(first, last) * rng.uniform(0.9, 1, ROWS)).round(2)
    s = drawn(tmp_path, columns)
    assert (s.high >= s[["open", "close"]].max(axis=1)).all()
    assert (s.low <= s[["open", "close"]].min(axis=1)).all()
    assert_within_ranges(s, columns)


def test_columns_that_are_never_equal_stay_apart(tmp_path, rng):
    both = np.sort([rng.choice(12, 2, replace=False) for _ in range(ROWS)])
    s = drawn(tmp_path, {"lower": both[:, 0], "upper": both[:, 1]})
    assert (s.upper > s.lower).all()


@pytest.mark.parametrize("condition", ["none", "total", "net", "net,total"])
def test_a_total_is_its_parts(tmp_path, rng, condition):
    columns = invoices(rng)
    s = drawn(tmp_path, columns, "--condition", condition)
    assert np.abs(s.net + s.tax - s.total).max() < 1e-9
    assert_within_ranges(s, columns)


def test_sums_hold_with_factors_rounding_and_empty_cells(tmp_path, rng):
    shares = (100 * rng.dirichlet([2, 3, 4], ROWS)).round(1)
    columns = dict(zip("abc", shares.T, strict=True))
    columns["celsius"] = rng.normal(10, 9, ROWS).round(1)
    columns["fahrenheit"] = (32 + 1.8 * columns["celsius"]).round(1)
    columns |= {"pay": money(rng, 7), "bonus": blanked(rng, money(rng, 5), 0.4)}
    columns["income"] = (columns["pay"] + columns["bonus"].fillna(0)).round(2)
    columns["copy"] = columns["bonus"]
    s = drawn(tmp_path, columns)
    assert np.abs(s.a + s.b + s.c - 100).max() < 0.151
    assert np.abs(32 + 1.8 * s.celsius - s.fahrenheit).max() < 0.141
    assert np.abs(s.pay + s.bonus.fillna(0) - s.income).max() < 1e-9
    assert s["copy"].equals(s.bonus)
    assert_within_ranges(s, columns)


def test_a_total_with_tax_adds_up_to_the_cent(tmp_path, rng):
    net = money(rng)
    tax = np.ceil(19 * net - rng.uniform(0.3, 0.7, ROWS)) / 100
    s = drawn(tmp_path, {"net": net, "tax": tax, "gross": (net + tax).round(2)})
    assert np.abs(s.net + s.tax - s.gross).max() < 1e-9


def test_conditions_that_are_drawn_keep_their_order(tmp_path, rng):
    start = rng.integers(0, 90000, ROWS)
    columns = {"start": start, "end": start + rng.integers(0, 9, ROWS)}
    s = drawn(tmp_path, columns, "--condition", "start,end")
    assert (s.end >= s.start).all()


def test_a_sum_of_floats_is_found(tmp_path, rng):
    a, b = rng.normal(size=(2, ROWS)).astype("float32")
    assert rules_of(saved(tmp_path, {"a": a, "b": b, "c": a + b})) == ["c equals a + b"]


@pytest.mark.parametrize("spelling", [int, bool])
@pytest.mark.parametrize("condition", ["none", "colour_2"])
def test_one_hot_groups_stay_one_hot(tmp_path, rng, spelling, condition):
    colours = pd.get_dummies(rng.integers(0, 5, ROWS), prefix="colour", dtype=spelling)
    sizes = pd.get_dummies(rng.integers(0, 4, ROWS), prefix="size", dtype=spelling, drop_first=True)
    s = drawn(tmp_path, colours.join(sizes), "--condition", condition)
    assert (s[colours.columns].sum(axis=1) == 1).all()
    assert set(s[sizes.columns].sum(axis=1)) == {0, 1}


def test_values_are_missing_or_zero_where_another_column_says_so(tmp_path, rng):
    kind = rng.integers(0, 150, ROWS)
    has_garage, is_weighed = rng.integers(0, 2, (2, ROWS))
    columns = {
        "kind": [f"kind {i}" for i in kind],
        "rent": np.where(kind % 3 == 0, money(rng), np.nan),
        "has_garage": has_garage,
        "garage_area": has_garage * money(rng),
        "mass": np.where(is_weighed, money(rng), np.nan),
        "length": np.where(is_weighed, money(rng), np.nan),
    }
    s = drawn(tmp_path, columns, "--columns", "kind=category")
    assert (s.rent.notna() == (s.kind.str[5:].astype(int) % 3 == 0)).all()
    assert ((s.garage_area > 0) == (s.has_garage == 1)).all()
    assert (s.mass.isna() == s.length.isna()).all()


def zones(rng):
    zone = rng.integers(0, 200, ROWS)
    return {"zone": [f"z{i}" for i in zone], "borough": [f"b{i % 5}" for i in zone]}


@pytest.mark.parametrize("condition", ["none", "zone", "borough"])
def test_a_category_decides_another_with_three_rows_a_level(tmp_path, rng, condition):
    columns = zones(rng)
    s = drawn(tmp_path, columns, "--condition", condition)
    assert pairs(s, "zone", "borough") <= pairs(columns, "zone", "borough")


@pytest.mark.parametrize("names", [["a", "b", "c"], [11, 12, 13]])
def test_pairs_that_never_occur_do_not(tmp_path, rng, names):
    species = rng.integers(0, 3, ROWS)
    island = (species + rng.integers(0, 2, ROWS)) % 3
    columns = {"species": np.take(names, species), "island": np.take(names, island)}
    assert pairs(drawn(tmp_path, columns), *columns) == pairs(columns, *columns)


def test_a_payment_often_equals_the_bill(tmp_path, rng):
    bill, habit = money(rng, 7), rng.integers(0, 3, ROWS)
    paid = np.choose(habit, [bill, np.zeros(ROWS), 100 * rng.integers(1, 60, ROWS)])
    s = drawn(tmp_path, {"bill": bill, "paid": paid})
    assert (s.paid == s.bill).mean() > 0.15
    assert (s.paid == 0).mean() > 0.05
    assert (s.paid[s.paid != s.bill] % 100 == 0).mean() > 0.9


def test_a_tip_is_often_a_percentage_of_the_rest_of_the_bill(tmp_path, rng):
    fare, extra = money(rng, 3), rng.choice([0.8, 3.3, 4.3], ROWS)
    rate = rng.choice([0.15, 0.2, np.nan], ROWS)
    tip = np.where(np.isnan(rate), money(rng, 1), rate * (fare + extra)).round(2)
    s = drawn(tmp_path, {"fare": fare, "tip": tip, "total": (fare + tip + extra).round(2)})
    assert set((s.total - s.fare - s.tip).round(2)) == {0.8, 3.3, 4.3}
    for common in (0.15, 0.2):
        assert (np.abs(common * (s.total - s.tip) - s.tip) < 0.0051).mean() > 0.15


def test_a_percentage_may_be_rounded_down_to_five_cents(tmp_path, rng):
    fare, extra = money(rng, 3), rng.choice([0.8, 3.3, 4.3], ROWS)
    fifth = 0.2 * (fare + extra)
    ways = [fifth, np.floor(fifth * 20 + 1e-6) / 20, money(rng, 1)]
    tip = np.choose(rng.integers(0, 3, ROWS), ways).round(2)
    s = drawn(tmp_path, {"fare": fare, "tip": tip, "total": (fare + tip + extra).round(2)})
    short = 0.2 * (s.total - s.tip) - s.tip
    assert (short.between(0.006, 0.05) & ((100 * s.tip).round() % 5 == 0)).mean() > 0.15


def test_a_sum_keeps_factors_that_are_fractions(tmp_path, rng):
    year, month = rng.integers(2000, 2016, ROWS), rng.integers(1, 13, ROWS)
    s = drawn(tmp_path, {"year": year, "month": month, "when": (year + month / 12).round(11)})
    assert (s.when - s.year - s.month / 12).abs().max() < 1e-10


def test_rules_are_found_between_the_ends_of_a_wide_table(tmp_path, rng):
    places, start, price = zones(rng), rng.integers(0, 9000, ROWS), money(rng, 12)
    columns = {"zone": places["zone"], "start": start, "price": price}
    columns |= {f"x{i}": rng.normal(-50, 1, ROWS).round(2) for i in range(1000)}
    columns |= {"borough": places["borough"], "end": start + rng.integers(0, 9, ROWS)}
    found = rules_of(saved(tmp_path, columns | {"cost": price}))
    assert {"zone decides borough", "end is at least start", "cost equals price"} <= set(found)
    assert not any("x" in rule for rule in found)


def test_the_visits_of_a_few_people_prove_nothing_about_them(tmp_path, rng):
    person = np.repeat(np.arange(8), 60)
    columns = {name: rng.choice(list("abc"), 8)[person] for name in ("diet", "town", "job")}
    assert rules_of(saved(tmp_path, columns | {"patient_id": person + 1000})) == []
    assert rules_of(saved(tmp_path, columns)) != []


def test_a_checkpoint_holds_no_rare_value_or_difference(tmp_path, rng):
    net, fee = money(rng, 8), blanked(rng, money(rng, 5), 0.005)
    product = rng.integers(0, 200, ROWS)
    columns = {"net": net, "fee": fee, "total": (net + fee.fillna(77.77) + money(rng, 3)).round(2)}
    columns |= {"product": [f"p{i}" for i in product], "price": money(rng, 9)[product]}
    drawn(tmp_path, columns)
    with h5py.File(checkpoint_of(tmp_path / "run")) as file:
        text = file["data/codec"][()].decode()
    table = pd.DataFrame(columns)
    extra = (table.total - table.net - table.fee).round(2)
    secrets = [extra.max(), *table.total[table.fee.isna()], table.total.max()]
    secrets += list(table.price.value_counts().loc[lambda rows: rows == 1].index)
    numbers = np.array(re.findall(r"\d+\.\d+", text), float)
    assert "product decides price" in rules_of(tmp_path / "run")
    assert [value for value in secrets if np.abs(numbers - value).min() < 1e-6] == []


def test_a_user_adds_rules_that_a_few_rows_break(tmp_path, rng):
    columns = invoices(rng) | zones(rng) | {"first day": rng.integers(0, 900, ROWS)}
    columns["last-day"] = columns["first day"] + rng.integers(0, 900, ROWS)
    columns["last-day"][:9] = -5
    columns["total"][:9] += 1
    columns["borough"][:9] = ["b0"] * 9
    columns["colour"] = rng.choice(["red", "dark red"], ROWS)
    stated = "first day <= last-day, Total = net + tax, zone decides borough"
    s = drawn(tmp_path, columns, "--rules", f"{stated}, never colour=dark red and borough=b1")
    assert (s["last-day"] >= s["first day"]).all()
    assert np.abs(s.net + s.tax - s.total).max() < 1e-9
    assert s.groupby("zone").borough.nunique().max() == 1
    assert ("dark red", "b1") not in pairs(s, "colour", "borough")


def test_a_user_drops_rules(tmp_path, rng):
    data = saved(tmp_path, invoices(rng) | zones(rng))
    assert len(rules_of(data)) == 2
    assert rules_of(data, "--rules", "no total") == ["zone decides borough"]
    assert rules_of(data, "--rules", "no net and zone") == rules_of(data)
    assert rules_of(data, "--rules", "none, total >= net") == ["total is at least net"]


@pytest.mark.parametrize(
    ("stated", "cause"),
    [
        ("totl >= net", "'totl >= net' does not start with the name of a column"),
        ("total > net", "does not start with >="),
        ("total >= 0", "at least one other"),
        ("zone >= net", "'zone' holds no numbers"),
        ("net decides zone", "'net' is no category"),
        ("net >= total", "600 of the 600 rows break it"),
        ("never borough=b9 and zone=z1", "a value of the column"),
        ("no", "it ends where the name of a column should come"),
    ],
)
def test_a_bad_rule_is_refused(tmp_path, rng, stated, cause):
    data = saved(tmp_path, invoices(rng) | zones(rng))
    assert cause in error_of("info", data, "--rules", stated, status=2)


def test_a_row_that_breaks_a_rule_scores_lowest(tmp_path, rng):
    columns = invoices(rng)
    drawn(tmp_path, columns)
    columns["total"][7] += 1
    run("score", tmp_path / "run", "--data", saved(tmp_path, columns), "-o", tmp_path / "s.npy")
    assert list(np.flatnonzero(np.load(tmp_path / "s.npy") < -50)) == [7]


def test_rules_survive_other_rank_counts_and_a_new_start(tmp_path, rng):
    columns = invoices(rng) | zones(rng)
    alone = drawn(tmp_path, columns, "--condition", "borough")
    run("sample", tmp_path / "run", "-n", 3000, "--seed", 1, "-o", tmp_path / "3.csv", ranks=3)
    assert pd.read_csv(tmp_path / "3.csv").equals(alone)
    other = saved(tmp_path, dict(reversed(columns.items())), "other.csv")
    again = tmp_path / "again"
    run("--data", other, "--out", again, "--init-from", tmp_path / "run", *UNTRAINED, ranks=2)
    run("sample", again, "-n", 500, "-o", again / "s.csv")
    s = pd.read_csv(again / "s.csv")
    assert np.abs(s.net + s.tax - s.total).max() < 1e-9
    assert rules_of(again) == rules_of(other)
