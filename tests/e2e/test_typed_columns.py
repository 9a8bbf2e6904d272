"""Columns as people type them."""

import unicodedata
from datetime import date

import h5py
import numpy as np
import pandas as pd
import pytest
from program import error_of, run, run_json, scores

ROWS = 200
QUICK = ("--steps", 1, "--width", 32, "--batch", 16, "--threads", 1)
rng = np.random.default_rng(0)
SECONDS = rng.integers(6 * 3600, 20 * 3600, ROWS)
MINUTES = SECONDS // 60
MOMENTS = pd.to_datetime(rng.integers(1.5e9, 1.7e9, ROWS), unit="s")
DAYS, MONTHS = MOMENTS.normalize(), MOMENTS.to_period("M").to_timestamp()
QUARTERS = MOMENTS.to_period("Q").to_timestamp()
BIRTHS = pd.to_datetime(rng.integers(-11000, 11000, ROWS), unit="D")
OLD = pd.to_datetime(rng.integers(-14000, -2000, ROWS), unit="D")
DUE = pd.Timestamp(date.today().year + 2, 1, 1) + pd.to_timedelta(rng.integers(0, 2000, ROWS), "D")
AMOUNTS = rng.uniform(1, 900000, ROWS).round(2)
TINY = [float(f"{x:.2e}") for x in rng.lognormal(-30, 2, ROWS)]


def clock(layout):
    return pd.to_datetime(SECONDS, unit="s").strftime(layout)


def each(spell, values):
    return [spell(value) for value in values]


def lakhs(amount):
    whole = int(amount)
    return f"₹{whole // 100000},{whole // 1000 % 100:02},{whole % 1000:03}"


HMS, HM, DAY = r"\d\d+:[0-5]\d:[0-5]\d", r"\d\d:[0-5]\d", r"\d{4}-\d\d-\d\d"
MONTH = r"20\d\d-(0\d|1[012])"
# The cells, their kind, their values, and the form of samples.
COLUMNS = {
    "clock": (clock("%H:%M:%S"), "time", SECONDS, HMS),
    "short clock": (clock("%-H:%M"), "time", 60 * MINUTES, HM),
    "half days": (clock("%I:%M %p"), "time", 60 * MINUTES, HM),
    "departure": (clock("%-H%M"), "time", 60 * MINUTES, r"\d\d?[0-5]\d"),
    "long": (each(lambda s: f"{s // 60}:{s % 60:02}:00", SECONDS), "time", 60 * SECONDS, HMS),
    "lap": (
        each(lambda s: f"{s // 6000}:{s % 6000 / 100:05.2f}", SECONDS),
        "time",
        SECONDS / 100,
        r"\d\d:[0-5]\d\.\d\d0",
    ),
    "race": (
        each(
            lambda s: f"{s // 3600}:{s // 60 % 60:02}:{s % 60:02}".removeprefix("0:"), SECONDS // 12
        ),
        "time",
        SECONDS // 12,
        rf"{HM}|{HMS}",
    ),
    "worded": (each(lambda m: f"{m // 60}h {m % 60}min", MINUTES), "time", 60 * MINUTES, HMS),
    "iso": (each(lambda m: f"PT{m // 60}H{m % 60}M", MINUTES), "time", 60 * MINUTES, HMS),
    "pandas": (each(str, pd.to_timedelta(9 * SECONDS, "s")), "time", 9 * SECONDS, HMS),
    "month": (MONTHS.strftime("%Y-%m"), "date", MONTHS, MONTH),
    "slashed month": (MONTHS.strftime("%m/%Y"), "date", MONTHS, MONTH),
    "named month": (MONTHS.strftime("%B %Y"), "date", MONTHS, MONTH),
    "sheet month": (MONTHS.strftime("%b-%y"), "date", MONTHS, MONTH),
    "quarter": (MOMENTS.to_period("Q").astype(str), "date", QUARTERS, r"20\d\d-Q[1-4]"),
    "period": (MONTHS.strftime("%Y%m"), "date", MONTHS, MONTH.replace("-", "")),
    "compact": (DAYS.strftime("%Y%m%d"), "date", DAYS, r"20\d\d(0\d|1[012])[0-3]\d"),
    "stamp": (MOMENTS.strftime("%Y%m%d%H%M%S"), "date", MOMENTS, r"20\d{6}[012]\d([0-5]\d){2}"),
    "compact day first": (DAYS.strftime("%d%m%Y"), "date", DAYS, DAY),
    "joined": (BIRTHS.strftime("%m/%d/%y"), "date", BIRTHS, DAY),
    "DOB": (OLD.strftime("%d-%b-%y"), "date", OLD, DAY),
    "due": (DUE.strftime("%d.%m.%y"), "date", DUE, DAY),
    "yen": (each("¥{:,.0f}".format, AMOUNTS), "integer", AMOUNTS.round(), r"¥\d+"),
    "francs": (each("CHF {:.2f}".format, AMOUNTS), "real", AMOUNTS, r"CHF \d+\.\d\d"),
    "zloty": (each("{:.2f}\xa0zł".format, AMOUNTS), "real", AMOUNTS, r"\d+\.\d\d zł"),
    "rupees": (each(lakhs, AMOUNTS + 1e5), "integer", np.floor(AMOUNTS + 1e5), r"₹\d+"),
    "loss": (each("(${:,.2f})".format, AMOUNTS), "real", -AMOUNTS, r"\$-\d+\.\d\d"),
    "minus": (each("\u2212{:.2f}".format, AMOUNTS), "real", -AMOUNTS, r"-\d+\.\d\d"),
    "mass": (each("{} kg".format, MINUTES), "integer", MINUTES, r"\d+ kg"),
    "one third": ([1 / 3, *AMOUNTS[1:]], "real", [1 / 3, *AMOUNTS[1:]], r"\d+\.\d\d"),
    "tiny": ([1e-12 / 3, *TINY[1:]], "real", [1e-12 / 3, *TINY[1:]], r"\d(\.\d\d?)?e-\d\d"),
    "day": (range(1, ROWS + 1), "integer", [1, ROWS], r"\d+"),
}


def save(path, columns, **options):
    pd.DataFrame({name: list(cells) for name, cells in columns.items()}).to_csv(
        path, index=False, **options
    )
    return path


def columns_of(path, *options):
    return {column["name"]: column for column in run_json("info", path, *options)["columns"]}


def sample(path, count=400):
    run("--data", path, "--out", path.parent / "run", *QUICK)
    run("sample", path.parent / "run", "-n", count, "--seed", 1, "-o", path.parent / "s.csv")
    return pd.read_csv(path.parent / "s.csv", dtype=str)


@pytest.fixture(scope="module")
def typed(tmp_path_factory):
    # Shuffled, so that no column decides another.
    shuffled = {name: rng.permutation(list(column[0])) for name, column in COLUMNS.items()}
    path = save(tmp_path_factory.mktemp("typed") / "t.csv", shuffled | {"day": COLUMNS["day"][0]})
    return path, columns_of(path), sample(path)


@pytest.mark.parametrize("name", COLUMNS)
def test_a_column_is_read_and_written_in_its_kind(typed, name):
    _, kind, values, form = COLUMNS[name]
    found = typed[1][name]
    if kind == "date":
        values = (values - pd.Timestamp(0)).total_seconds()
    assert found["kind"] == kind
    assert [found["low"], found["high"]] == pytest.approx([min(values), max(values)], abs=1e-6)
    assert typed[2][name].str.fullmatch(form).all()


def test_samples_read_back_alike_and_the_run_continues(typed):
    folder = typed[0].parent
    run("sample", folder / "run", "-n", 400, "--seed", 1, "-o", folder / "s.h5", ranks=2)
    np.testing.assert_array_equal(
        scores(folder / "run", folder / "s.h5"), scores(folder / "run", folder / "s.csv")
    )
    run("--data", typed[0], "--out", folder / "run", *QUICK, "--steps", 2)
    assert run_json("info", folder / "run")["step"] == 2


def test_times_and_months_can_be_asked_for(typed):
    folder = typed[0].parent
    tests = ("--where", "clock<13:00", "--where", "month>=2020-09")
    run("sample", folder / "run", "-n", 20, *tests, "-o", folder / "w.csv")
    rows = pd.read_csv(folder / "w.csv")
    assert (rows.clock < "13:00").all()
    assert (rows.month >= "2020-09").all()


def test_what_only_looks_like_times_or_amounts_keeps_its_spelling(tmp_path):
    labels = {
        "term": ["1 day", "2 days", "7 days"],
        "bottle": ["0.5 l", "1 l"],
        "screen": ["16:10", "16:9"],
        "season": ["2011-12", "2012-13"],
        "option": ["(1)", "(2)"],
        "room": ["RM12", "RM13"],
    }
    path = save(tmp_path / "t.csv", {name: rng.choice(cells, 99) for name, cells in labels.items()})
    assert {name: column["categories"] for name, column in columns_of(path).items()} == labels


@pytest.mark.parametrize("slip", ["about 5", "USD 5.00"])
def test_a_slip_among_worded_amounts_is_named(tmp_path, slip):
    path = save(tmp_path / "t.csv", {"price": [*COLUMNS["francs"][0][1:], slip], "x": SECONDS})
    assert f"line {ROWS + 1}: '{slip}'" in error_of("info", path)


def test_months_can_name_columns(tmp_path):
    path = save(tmp_path / "t.csv", {"2020-01": MINUTES, "2020-02": SECONDS})
    assert list(columns_of(path)) == ["2020-01", "2020-02"]


def test_compact_dates_in_hdf5_may_be_unknown(tmp_path):
    with h5py.File(tmp_path / "t.h5", "w") as file:
        file["t/seen"], file["t/x"] = [0, *DAYS.strftime("%Y%m%d").astype(int)[1:]], AMOUNTS
    seen = columns_of(f"{tmp_path}/t.h5:/t")["seen"]
    assert (seen["kind"], seen["missing_text"]) == ("date", "0")
    assert seen["high"] == DAYS[1:].max().timestamp()


def test_only_counters_and_identifiers_are_numbered(tmp_path):
    rare = np.arange(ROWS) % 10 == 0
    columns = {
        "No.": range(1, ROWS + 1),
        "wavelength": range(380, 380 + ROWS),
        "empty": [""] * ROWS,
        "once": [77] + [""] * (ROWS - 1),
        "email": np.where(rare, [f"user{i}@example.org" for i in range(ROWS)], ""),
        "finding": np.where(rare, [f"x{i}y" for i in range(ROWS)], ""),
        "dimensions": [f"{i % 150}x9" for i in range(ROWS)],
    }
    samples = sample(save(tmp_path / "t.csv", columns))
    assert list(samples["No."].astype(int)) == list(range(1, 401))
    assert samples.wavelength.astype(int).between(380, 380 + ROWS).all()
    assert samples[["empty", "once", "finding", "dimensions"]].isna().all(axis=None)
    assert 0.05 < samples.email.notna().mean() < 0.15


def test_blanks_separate_codes_but_not_the_words_of_one_cell(tmp_path):
    lines = {
        3: [f"A{11 + m % 4} {m} {'yes' if m % 3 else 'no'}" for m in MINUTES],
        1: ["start time", *MOMENTS.strftime("%F %T")],
    }
    for count, content in lines.items():
        (tmp_path / "t.data").write_text("\n".join(content))
        assert len(columns_of(tmp_path / "t.data")) == count


def test_accents_may_be_composed_or_not(tmp_path):
    towns = rng.choice(["Köln", "Besançon", "서울"], ROWS)
    clean = save(tmp_path / "t.csv", {"cité": towns, "x": AMOUNTS})
    lines = clean.read_text().splitlines(keepends=True)
    lines[::2] = [unicodedata.normalize("NFD", line) for line in lines[::2]]
    (tmp_path / "mixed.csv").write_text("".join(lines))
    assert columns_of(tmp_path / "mixed.csv") == columns_of(clean)
    apart = [unicodedata.normalize("NFD", word) for word in ("cité", "Köln")]
    run("--data", clean, "--condition", apart[0], "--out", tmp_path / "run", *QUICK)
    run("sample", tmp_path / "run", "-n", 5, "--label", apart[1], "-o", tmp_path / "s.csv")
    assert set(pd.read_csv(tmp_path / "s.csv")["cité"]) == {"Köln"}
