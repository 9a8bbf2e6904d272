"""Tables as people save them, and the samples that come back."""

import gzip

import h5py
import numpy as np
import pandas as pd
import pytest
from program import error_of, run, run_json, scores

QUICK = ("--steps", 2, "--width", 8, "--batch", 16, "--loss", "wgan-gp", "--threads", 1)


def people(rows=60):
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "age": rng.integers(18, 90, rows),
            "weight": rng.normal(1000, 300, rows).round(2),
            "town": rng.choice(["Köln", "Paris, TX", "Oslo"], rows),
            "seen": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, rows), "D"),
        }
    )


def csv(table=None, **options):
    return (people() if table is None else table).to_csv(index=False, **options)


def info(tmp_path, content, *options, name="table.csv"):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return run_json("info", path, *options)


def kinds(description):
    return {column["name"]: column["kind"] for column in description["columns"]}


def grouped():
    return csv(people().assign(weight=people().weight.map("{:,.2f}".format)))


SPELLINGS = {
    "semicolons and decimal commas": lambda: csv(sep=";", decimal=","),
    "quoted decimal commas": lambda: csv(decimal=","),
    "tabs": lambda: csv(sep="\t"),
    "bars": lambda: csv(sep="|"),
    "byte-order mark and CRLF": lambda: "\ufeff" + csv(lineterminator="\r\n"),
    "carriage returns": lambda: csv(lineterminator="\r"),
    "Windows-1252": lambda: csv().encode("cp1252"),
    "UTF-16": lambda: csv(sep="\t").encode("utf-16"),
    "gzip": lambda: gzip.compress(csv().encode()),
    "everything quoted": lambda: csv(quoting=1),
    "spaces after commas": lambda: csv(sep="\t", quoting=2).replace("\t", ", "),
    "blank lines": lambda: "\n" + csv().replace("\n", "\n\n,,,\n", 5) + "\n \n",
    "no last line break": lambda: csv().rstrip(),
    "separator at each end": lambda: csv().replace("\n", ",\n"),
    "title": lambda: "Survey of 2020\n\n" + csv(),
    "padded title": lambda: "Survey,,,\n,,,\n" + csv(),
    "units": lambda: csv().replace("\n", "\nyears,kg,,\n", 1),
    "Excel's hint": lambda: "sep=;\n" + csv(sep=";"),
    "grouped thousands": grouped,
    "day first": lambda: csv(date_format="%d/%m/%Y"),
    "month first": lambda: csv(date_format="%m/%d/%y"),
    "dotted dates": lambda: csv(date_format="%d.%m.%Y"),
    "named months": lambda: csv(date_format="%d-%b-%Y"),
    "midnights": lambda: csv(date_format="%Y-%m-%dT%H:%M:%SZ"),
    "padded decimals": lambda: csv(float_format="%.6f"),
}


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clean")
    description = info(folder, csv())
    run("--data", folder / "table.csv", "--out", folder / "run", "--seed", 3, *QUICK)
    return folder, description


def test_kinds_and_ranges_are_inferred(clean):
    description = clean[1]
    assert description["samples"] == 60
    assert list(kinds(description).values()) == ["integer", "real", "category", "date"]
    age, weight, town, seen = description["columns"]
    assert (age["low"], weight["high"]) == (people().age.min(), people().weight.max())
    assert town["categories"] == ["Köln", "Oslo", "Paris, TX"]
    assert seen["low"] == people().seen.min().timestamp()


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_spellings_read_like_the_clean_file(tmp_path, clean, spelling):
    assert info(tmp_path, SPELLINGS[spelling]()) == clean[1]


def test_columns_match_by_name_or_position_in_any_format(tmp_path, clean):
    folder = clean[0]
    expected = scores(folder / "run", folder / "table.csv")
    assert len(set(expected)) == 60
    (tmp_path / "bare.csv").write_text(csv(header=False))
    (tmp_path / "mixed.csv").write_text(
        csv(people().iloc[:, ::-1].assign(spare=1).rename(columns=str.upper))
    )
    (tmp_path / "part1.csv").write_text(csv(people()[:25]))
    (tmp_path / "part2.csv").write_text(csv(people()[25:], sep=";"))
    with h5py.File(tmp_path / "t.h5", "w") as file:
        file["group/age"], file["group/weight"] = people().age, people().weight
        file["group/town"] = people().town.tolist()
        file["group/seen"] = people().seen.astype(str).tolist()
        rows = [(a, w, t.encode(), str(s).encode()) for a, w, t, s in people().to_numpy()]
        types = [("age", ">i2"), ("weight", "f4"), ("town", "S9"), ("seen", "S19")]
        file["rows"] = np.array(rows, types)
    for name in "bare.csv", "mixed.csv", "part*.csv", "t.h5:/group", "t.h5:/rows":
        np.testing.assert_array_equal(scores(folder / "run", tmp_path / name), expected, name)


def test_new_categories_and_ranges_can_be_scored(tmp_path, clean):
    (tmp_path / "new.csv").write_text(csv(people().assign(town="Lima", age=500.5, weight=None)))
    assert np.isfinite(scores(clean[0] / "run", tmp_path / "new.csv")).all()


MANY = "".join(f"{i * 7 % 50}.5,{i % 3}\n" for i in range(50))
REFUSALS = {
    "a,b\n1,2\n3\n5,6\n": "line 3 has 1 field",
    "a,b\n1,2\n3,4,5\n5,6\n": "line 3 has 3 fields",
    'a,b\n1,2\n3,"x\n5,6\n': "line 3: a quote is never closed",
    "a,b\n" + MANY + "1O.5,1\n": "line 52: '1O.5' is not like the numbers",
    "a,b\n" + MANY + "inf,1\n": "line 52: 'inf'",
    "x\n1,5\n2,5\n3,5\n": "line 1 has 1 field, but line 2 has 2",
    "a\tb\n1,234\t1\n2,345\t2\n": "decimal marks or group thousands",
    "a,b\nx,1\ny,2\nTotal,3\n": "line 4 looks like a total",
    "a,b\n": "no rows",
    "": "empty",
    "a,b\n1,2\n1,2\n": "nothing to learn",
    "a,b\n1," + "x" * 2_000_000 + "\n": "past the limit",
    ",".join(["1"] * 10_001): "more than 10000 fields",
    "PK\3\4 and so on": "zip archive",
}


@pytest.mark.parametrize("content", REFUSALS, ids=REFUSALS.values())
def test_refusals_name_the_cause(tmp_path, content):
    (tmp_path / "bad.csv").write_text(content)
    message = error_of("info", tmp_path / "bad.csv")
    assert REFUSALS[content] in message
    assert "bad.csv" in message


def test_ambiguous_dates_need_a_choice(tmp_path):
    content = "day,n\n01/02/2020,1\n03/04/2020,5\n"
    assert info(tmp_path, content, "--columns", "day=mdy")["columns"][0]["low"] == 1577923200
    assert "day=dmy" in error_of("info", tmp_path / "table.csv", status=2)


def test_a_late_cell_changes_the_kind(tmp_path):
    content = "grade,x\n" + "".join(f"{i % 3},{i % 7}\n" for i in range(3000)) + "none of them,1\n"
    assert info(tmp_path, content)["columns"][0]["categories"] == ["0", "1", "2", "none of them"]


def test_kinds_can_be_overridden(tmp_path):
    found = info(tmp_path, csv(), "--columns", "age=category, weight=integer,seen=drop")
    assert kinds(found) == {"age": "category", "weight": "integer", "town": "category"}
    message = error_of("info", tmp_path / "table.csv", "--columns", "agee=drop", status=2)
    assert "did you mean 'age'" in message


def test_a_declared_missing_value_is_not_a_number(tmp_path):
    column = info(tmp_path, "a,b\n" + MANY + "-999.0,1\n", "--missing", "-999")["columns"][0]
    assert (column["low"], column["missing_share"]) == (0.5, pytest.approx(1 / 51))


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    folder, rng, rows = tmp_path_factory.mktemp("awkward"), np.random.default_rng(1), 400
    table = people(rows).assign(
        id=rng.permutation(rows) * 13 + 5000,
        email=[f"user{i}@example.org" for i in range(rows)],
        remark=[f"said {i} things" for i in range(rows)],
        gain=np.where(rng.random(rows) < 0.9, 0, rng.integers(1, 400, rows) * 25),
        tiny=[float(f"{x:.2e}") for x in rng.lognormal(-44, 1, rows)],
        height=np.where(rng.random(rows) < 0.2, np.nan, rng.normal(170, 9, rows).round(1)),
        zip=rng.choice(["02134", "10001"], rows),
        note=rng.choice(["=1+1", "@home", 'say "hi"'], rows),
        price=[f"${x:.2f}" for x in rng.uniform(1, 99, rows)],
        site="north",
        code=lambda rows: rows.zip.map({"02134": 2.5, "10001": 7}),
    )
    (folder / "table.csv").write_text(csv(table, na_rep="NA"))
    run("--data", folder / "table.csv", "--condition", "town", "--out", folder / "run", *QUICK)
    run("sample", folder / "run", "-n", 500, "--seed", 1, "-o", folder / "s.csv")
    return folder, table


def test_samples_keep_the_form_of_the_table(awkward):
    folder, table = awkward
    samples = pd.read_csv(folder / "s.csv", dtype={"zip": str}, parse_dates=["seen"])
    assert list(samples) == list(table)
    for name in "age", "weight", "seen", "gain", "tiny", "height":
        assert samples[name].notna().any(), name
        assert samples[name].dropna().between(table[name].min(), table[name].max()).all(), name
    assert samples.age.dtype == np.int64
    assert (samples.gain % 25 == 0).all()
    assert (samples.weight == samples.weight.round(2)).all()
    assert all(float(f"{x:.2e}") == pytest.approx(x, rel=1e-12, abs=0) for x in samples.tiny)
    assert 0 < samples.height.isna().mean() < 1
    assert samples.price.str.fullmatch(r"\$\d+\.\d\d").all()
    assert (set(samples.zip), set(samples.site)) == ({"02134", "10001"}, {"north"})
    assert set(zip(samples.zip, samples.code, strict=True)) == {("02134", 2.5), ("10001", 7)}
    assert set(samples.note) == {"'=1+1", "'@home", 'say "hi"'}


def test_identifiers_and_free_text_are_not_kept(awkward):
    folder = awkward[0]
    samples = pd.read_csv(folder / "s.csv")
    assert list(samples.id) == list(samples.email) == list(range(1, 501))
    assert samples.remark.isna().all()
    assert run("info", folder / "run").stdout.count("not learned") == 3
    checkpoint = max((folder / "run").glob("checkpoint-*.h5")).read_bytes()
    assert b"Oslo" in checkpoint
    assert b"example.org" not in checkpoint
    assert b"things" not in checkpoint


def test_a_label_gives_rows_of_one_class(awkward):
    folder = awkward[0]
    run("sample", folder / "run", "-n", 9, "--label", "Paris, TX", "-o", folder / "one.csv")
    assert set(pd.read_csv(folder / "one.csv").town) == {"Paris, TX"}
    message = error_of(
        "sample", folder / "run", "--label", "Rome", "-o", folder / "x.csv", status=2
    )
    assert "Köln, Oslo, Paris, TX" in message


@pytest.mark.parametrize("name", ["s.h5", "s.tsv"])
def test_written_samples_read_back_alike(awkward, name):
    folder = awkward[0]
    run("sample", folder / "run", "-n", 500, "--seed", 1, "-o", folder / name, ranks=2)
    np.testing.assert_array_equal(
        scores(folder / "run", folder / name), scores(folder / "run", folder / "s.csv")
    )


def test_a_run_continues_on_a_table_with_overrides_and_repeated_names(tmp_path):
    (tmp_path / "t.csv").write_text(csv().replace("age,", "town,", 1) + "-1,5.5,Oslo,2020-01-01\n")
    options = ("--columns", "weight=integer,seen=drop", "--missing", -1, "--out", tmp_path / "run")
    run("--data", tmp_path / "t.csv", *options, *QUICK)
    run("--data", tmp_path / "t.csv", *options, *QUICK, "--steps", 3)
    assert run_json("info", tmp_path / "run")["step"] == 3
