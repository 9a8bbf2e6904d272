"""sample --where: the rows of a seed's sequence that meet some tests."""

import numpy as np
import pandas as pd
import pytest
from program import error_of, run

QUICK = ("--steps", 2, "--width", 32, "--latent", 16, "--batch", 32, "--loss", "wgan-gp")
RNG = np.random.default_rng(0)
ROWS = 1000
SECONDS = pd.to_timedelta(RNG.integers(0, 6 * 86400, ROWS), "s")
TABLE = pd.DataFrame(
    {
        "id": np.arange(ROWS) + 1,
        "Town": RNG.choice(["Köln", "Washington, D.C.", "Trinidad and Tobago"], ROWS),
        "income": RNG.choice(["<=50K", ">50K"], ROWS),
        "age": RNG.integers(18, 70, ROWS),
        "age>40": RNG.choice(["yes", "no"], ROWS),
        "bill": np.where(RNG.random(ROWS) < 0.3, np.nan, RNG.normal(0, 20, ROWS).round(2)),
        "seen": pd.Timestamp("2024-03-10") + SECONDS,
    }
)


def trained(folder, *options):
    TABLE.to_csv(folder / "t.csv", index=False)
    run("--data", folder / "t.csv", "--out", folder / "run", "--threads", 1, *QUICK, *options)
    return folder / "run"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("plain"))


@pytest.fixture(scope="module")
def conditional(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("conditional"), "--condition", "Town,age")


def draw(model, count, *options, ranks=None):
    words = ("-n", count, "--seed", 3, "-o", model / "s.csv", "--threads", 1, *options)
    run("sample", model, *words, ranks=ranks)
    return pd.read_csv(model / "s.csv")


@pytest.fixture(scope="module")
def sequence(model):
    return draw(model, 20000)


def where(tests):
    return [word for test in tests for word in ("--where", test)]


@pytest.mark.parametrize(
    ("tests", "meets"),
    [
        (["town=KÖLN"], lambda t: t.Town == "Köln"),
        (["Town != 'Köln'"], lambda t: t.Town != "Köln"),
        (["Town=Washington, D.C.,age<40"], lambda t: t.Town.str.contains(",") & (t.age < 40)),
        (["Town=trinidad and tobago and age>=40"], lambda t: (t.Town.str[0] == "T") & (t.age > 39)),
        (["income=<=50K"], lambda t: t.income == "<=50K"),
        (
            ["income==>50k", "age > 30 & age <= 50"],
            lambda t: (t.income > "=") & t.age.between(31, 50),
        ),
        (["age>40=yes"], lambda t: t["age>40"] == "yes"),
        (["age>40"], lambda t: t.age > 40),
        (["age=44"], lambda t: t.age == 44),
        (["bill<-2.5"], lambda t: t.bill < -2.5),
        (["bill="], lambda t: t.bill.isna()),
        (["bill!=NA"], lambda t: t.bill.notna()),
        (["bill!=0"], lambda t: t.bill != 0),
        (["seen=2024-03-13"], lambda t: t.seen.str.startswith("2024-03-13")),
        (["seen>2024-03-12"], lambda t: t.seen >= "2024-03-13"),
        (["seen<=13/03/2024"], lambda t: t.seen < "2024-03-14"),
        (["seen<2024-03-13 06:30"], lambda t: t.seen < "2024-03-13 06:30"),
    ],
)
def test_the_rows_are_those_of_the_sequence_that_meet_the_tests(model, sequence, tests, meets):
    expected = sequence[meets(sequence)][:50].assign(id=range(1, 51)).reset_index(drop=True)
    pd.testing.assert_frame_equal(draw(model, 50, *where(tests)), expected)


def test_ranks_and_offsets_cut_up_the_same_rows(model):
    tests = where(["income=>50K", "bill>0"])
    rows = draw(model, 20000, *tests)
    assert len(rows) == 20000
    pd.testing.assert_frame_equal(draw(model, 20000, *tests, ranks=3), rows)
    later = draw(model, 2, "--offset", 9000, *tests, ranks=3)
    pd.testing.assert_frame_equal(later, rows[9000:9002].reset_index(drop=True))
    run("sample", model, "-o", model / "s.png", *tests, ranks=2)
    assert (model / "s.png").read_bytes().startswith(b"\x89PNG")


def test_conditions_are_narrowed_or_given(conditional):
    rows = draw(conditional, 500, "--where", "age<25,Town!=Köln,bill>0")
    assert set(rows.Town) == set(TABLE.Town) - {"Köln"}
    assert (rows.age < 25).all() and rows.age.nunique() > 3 and (rows.bill > 0).all()
    rows = draw(conditional, 500, "--label", "Köln,80", "--where", "age>75,bill>0")
    assert (rows.Town == "Köln").all() and (rows.age == 80).all() and (rows.bill > 0).all()

    words = ("sample", conditional, "-o", conditional / "no.csv", "--where", "age>75")
    assert "--label gives" in error_of(*words, status=2)
    assert "with this --label" in error_of(*words, "--label", "Köln,30", status=2)
    labels = conditional.parent / "labels.csv"
    TABLE[["Town", "age"]].to_csv(labels, index=False)
    assert "a row for each sample" in error_of(*words, "--label", labels, status=2)


@pytest.mark.parametrize(
    ("tests", "cause"),
    [
        ([""], "needs a test"),
        (["age"], "COLUMN=VALUE"),
        (["agee>3"], "did you mean 'age'"),
        (["age>30", "bil<3"], "did you mean 'bill'"),
        (["age>30", "bill"], "'30,bill' is not"),
        (["Town=Bonn"], "Köln"),
        (["income>50K"], "'income=>50K'"),
        (["age>old"], "holds numbers"),
        (["age>500"], "run from"),
        (["age=40.5"], "no value of 'age'"),
        (["age>50", "age<40"], "no value of 'age'"),
        (["income=>50K", "income=<=50K"], "no value of 'income'"),
        (["age="], "never missing"),
        (["bill<NA"], "missing value"),
        (["seen>03/04/2024"], "day or its month first"),
        (["id=3"], "identifiers"),
    ],
)
def test_tests_that_cannot_be_met_are_refused(model, tests, cause):
    assert cause in error_of("sample", model, "-o", model / "no.csv", *where(tests), status=2)
    assert not list(model.glob("*no.csv*"))


def test_a_hopeless_search_ends_alike_on_any_ranks(model):
    words = ("sample", model, "-o", model / "no.csv", "--threads", 1)
    message = error_of(*words, "--where", "bill=0.005", status=2)
    assert "0 of 500000 rows" in message
    assert error_of(*words, "--where", "bill=0.005", status=2, ranks=2) == message
    assert not list(model.glob("*no.csv*"))
    assert "own --seed" in error_of(*words, "--where", "age>30", "--offset", 1e12, status=2)


def test_a_model_of_arrays_has_no_columns(tmp_path):
    run("--data", "circle", "--out", tmp_path, *QUICK)
    words = ("sample", tmp_path, "-o", tmp_path / "s.npy", "--where", "x>0")
    assert "columns of a table" in error_of(*words, status=2)
