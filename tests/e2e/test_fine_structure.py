"""Samples keep the heaps, gaps and calendars of their columns, even from an untrained generator."""

import numpy as np
import pandas as pd
import pytest
from program import checkpoint_of, run, scores

ROWS = 900


def made_table():
    rng = np.random.default_rng(0)
    size, draw = rng.lognormal(9, 1, ROWS), lambda: rng.random(ROWS)

    def pick(dates):
        return pd.DatetimeIndex(rng.choice(dates, ROWS))

    def after(dates, first, last, unit):
        return pick(dates) + pd.to_timedelta(rng.integers(first, last, ROWS), unit)

    workdays = pd.bdate_range("2019-01-01", "2022-12-31")
    days = pd.date_range("1990-01-01", "2010-01-01")
    gap = np.where(draw() < 0.5, rng.uniform(0, 9, ROWS), rng.uniform(50, 59, ROWS))
    lone = rng.uniform(10, 90, ROWS).round(2)
    lone[:2] = -200
    return pd.DataFrame(
        {
            "hundreds": np.where(draw() < 0.7, size.round(-2), size.round()),
            "cents": np.where(draw() < 0.9, rng.integers(1, 900, ROWS) + 0.99, 900 * draw()),
            "fare": np.where(draw() < 0.99, rng.poisson(40, ROWS) / 2, 20 + draw()),
            "sentinel": np.where(draw() < 0.04, -200, rng.uniform(10, 90, ROWS).round(1)),
            "lone": lone,
            "gap": gap,
            "office": after(workdays, 9 * 3600, 17 * 3600, "s"),
            "slot": pick(days) + pd.to_timedelta(15 * rng.integers(0, 96, ROWS), "min"),
            "workday": pick(workdays),
            "quarter_end": pick(pd.date_range("1900-02-01", "2200-02-01", freq="QS"))
            - pd.Timedelta(days=1),
            "born": np.where(draw() < 0.4, pick(days[days.day == 1]), pick(days)),
        }
    ).round({"cents": 2, "fare": 2, "gap": 3})


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fine")
    made_table().to_csv(folder / "t.csv", index=False)
    options = ("--steps", 1, "--width", 32, "--batch", 16, "--threads", 1)
    run("--data", folder / "t.csv", "--out", folder / "run", *options)
    run("sample", folder / "run", "-n", 4000, "--seed", 1, "-o", folder / "s.csv")
    return folder


@pytest.fixture(scope="module")
def samples(folder):
    dates = list(made_table().select_dtypes("datetime"))
    return pd.read_csv(folder / "s.csv", parse_dates=dates)


def test_rare_values_heap_as_in_the_data(samples):
    assert samples.hundreds.nunique() > 100
    assert 0.55 < (samples.hundreds % 100 == 0).mean() < 0.85
    assert 0.8 < ((100 * samples.cents).round() % 100 == 99).mean() < 0.97
    assert (samples.fare % 0.5 == 0).mean() > 0.9


def test_gaps_stay_empty(samples):
    assert not samples.sentinel.between(-199.9, 9.9).any()
    assert samples.lone.between(10, 90).all()
    assert not samples.gap.between(9, 50).any()


def test_a_sentinel_is_a_spike(folder):
    assert "a spike at -200.0" in run("info", folder / "run").stdout


def test_dates_keep_their_calendar(samples):
    assert samples.office.dt.hour.between(9, 16).all()
    assert samples.office.dt.date.nunique() > 20
    assert (samples.office.dt.weekday < 5).all()
    assert (samples.workday.dt.weekday < 5).all()
    assert (samples.slot.dt.minute % 15 == 0).all()
    assert samples.quarter_end.dt.is_quarter_end.all()


def test_the_checkpoint_has_no_rare_date(folder):
    stored = checkpoint_of(folder / "run").read_bytes()
    assert b"calendar" in stored
    seconds = (made_table().office - pd.Timestamp(0)).dt.total_seconds()
    assert not any(b"%.1f" % value in stored for value in seconds.sort_values().iloc[[0, -1]])


def test_every_rank_has_the_same_calendar(folder):
    run("sample", folder / "run", "-n", 4000, "--seed", 1, "-o", folder / "two.csv", ranks=2)
    assert (folder / "two.csv").read_text() == (folder / "s.csv").read_text()
    assert np.isfinite(scores(folder / "run", folder / "two.csv")).all()
