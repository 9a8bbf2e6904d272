"""The Python package, as a user of pandas or NumPy calls it."""

import datetime
import decimal
import gc
import os
import pickle
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from program import BUILD, ENVIRONMENT, checkpoint_of, run, run_json

sys.path.insert(0, str(BUILD / "python"))
import wgan_dist  # noqa: E402

ROWS = 300
QUICK = {"steps": 2, "width": 16, "batch": 32, "threads": 1, "progress": False}
pytestmark = pytest.mark.filterwarnings("error::FutureWarning", "error::DeprecationWarning:wgan")


@pytest.fixture(autouse=True)
def share_the_cores(monkeypatch):
    for name, value in ENVIRONMENT.items():
        monkeypatch.setenv(name, value)


def every_type(seed=0):
    rng = np.random.default_rng(seed)

    def pick(*values):
        return [values[i] for i in rng.integers(0, len(values), ROWS)]

    def gaps(column):
        return column.where(rng.random(ROWS) > 0.3)

    seconds = pd.to_timedelta(rng.integers(0, 300 * 86400, ROWS), unit="s")
    moments = pd.Series(pd.Timestamp("2021-01-01") + seconds)
    others = pd.Series(rng.permutation(moments.to_numpy()))
    columns = {
        "real": gaps(pd.Series(rng.normal(size=ROWS))),
        "single": rng.normal(size=ROWS).round(2).astype("float32"),
        "counted": rng.integers(0, 90, ROWS).astype(float),
        "small": rng.integers(-100, 100, ROWS).astype("int8"),
        "huge": np.array(pick(2**63 + 1, 2**63 + 3), dtype="uint64"),
        "nullable": gaps(pd.Series(rng.integers(0, 500, ROWS), dtype="Int32")),
        "nullable real": gaps(pd.Series(rng.normal(size=ROWS), dtype="Float64")),
        "endless": pick(1.5, np.inf),
        "flag": pick(True, False),
        "nullable flag": pd.array(pick(True, False, None), dtype="boolean"),
        "object flag": pick(True, False, None),
        "text": pick("a,b", 'say "hi"', "=1+2", "two\nlines", "né", None),
        "country": pick("NA", "DE", "FR"),
        "blank": pick("", "x"),
        "string": pd.array(pick("007", "042", None), dtype="string"),
        "size": pd.Categorical(pick("S", "M", "L", None), ["XS", "S", "M", "L"], ordered=True),
        "code, old": pd.Categorical(rng.integers(0, 30, ROWS) ** 2),
        "band": pd.cut(rng.random(ROWS), [0, 0.25, 0.5, 1]),
        "moment": gaps(moments),
        "zoned": others.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"),
        "offset": others[::-1].reset_index(drop=True).dt.tz_localize("+05:30"),
        "local day": others.sample(frac=1, random_state=1, ignore_index=True).dt.normalize(),
        "day": pick(*(datetime.date(2020, 2, day) for day in range(1, 30))),
        "clock": pick(*(datetime.time(hour, 30) for hour in range(24))),
        "month": pd.PeriodIndex(pick("2020-01", "2020-02", "2021-07"), freq="M"),
        "stay": gaps(pd.Series(pd.to_timedelta(rng.integers(-(10**5), 10**6, ROWS), unit="s"))),
        "latency": pd.to_timedelta(rng.integers(5, 900, ROWS), unit="us"),
        "price": pick(decimal.Decimal("1.25"), decimal.Decimal("20.5")),
        "nothing": np.nan,
    }
    columns["local day"] = columns["local day"].dt.tz_localize("Europe/Berlin")
    return pd.DataFrame(columns)


def plain(seed=0):
    rng = np.random.default_rng(seed)
    columns = {"kind": rng.choice(["oak", "ash"], ROWS), "mass": rng.lognormal(size=ROWS).round(3)}
    return pd.DataFrame(columns | {"rings": rng.integers(1, 80, ROWS)})


@pytest.fixture(scope="module")
def typed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("python") / "run"
    return wgan_dist.train(every_type(), folder, ranks=2, **QUICK)


def test_samples_have_the_types_and_values_of_the_frame(typed):
    frame, samples = every_type(), wgan_dist.load(typed.path).sample(2000, seed=1)
    pd.testing.assert_series_equal(samples.dtypes, frame.dtypes)
    for name, real in frame.items():
        made = samples[name]
        assert made.isna().any() == real.isna().any(), name
        if real.nunique() <= 20 or name == "code, old":
            assert set(made.dropna()) <= set(real.dropna()), name
            assert made.nunique() > real.nunique() / 2 or name == "nothing", name
        else:
            made, real = made.dropna(), real.dropna()
            assert real.min() <= made.min() < made.max() <= real.max(), name
    assert (samples["local day"].dt.hour == 0).all()
    assert "NA" in set(samples["country"]) and "" in set(samples["blank"])


def test_one_row_has_the_same_types(typed):
    for seed in range(3):  # in which columns are missing altogether
        pd.testing.assert_series_equal(typed.sample(1, seed=seed).dtypes, every_type().dtypes)


def test_python_and_the_command_line_draw_the_same(typed, tmp_path):
    run("sample", typed.path, "-n", 50, "--seed", 4, "-o", tmp_path / "s.csv")
    written = pd.read_csv(
        tmp_path / "s.csv", converters={"real": lambda text: float(text or "nan")}
    )
    samples = typed.sample(50, seed=4)
    for name in ("real", "small", "flag"):
        np.testing.assert_array_equal(samples[name], written[name])
    assert list(samples["zoned"]) == list(pd.to_datetime(written["zoned"], utc=True))
    pd.testing.assert_frame_equal(typed.sample(50, seed=4, ranks=2), samples)
    assert not typed.sample(50).equals(typed.sample(50))


def test_scores_stay_in_line_with_the_rows(typed):
    frame = every_type(1).iloc[:20]
    scores = typed.score(frame)
    with_blank = frame.astype({"huge": object}).reindex([0, 99, *range(1, 20)])
    shifted = typed.score(with_blank[with_blank.columns[::-1]])
    assert np.isfinite(scores).all() and np.isnan(shifted[1])
    np.testing.assert_allclose(np.delete(shifted, 1), scores, atol=1e-5)


@pytest.mark.parametrize(
    "labels",
    [
        pd.RangeIndex(3),
        pd.Index(["", " a b ", "=é\n;"], name="what"),
        pd.Index(["x", "x", 2.5]),
        pd.MultiIndex.from_tuples([("a", 1), ("a", 2), ("b", 1)], names=["p", "q"]),
        pd.date_range("2020-01-01", periods=3)._with_freq(None),
    ],
)
def test_column_labels_come_back(labels, tmp_path):
    frame = plain().set_axis(labels, axis="columns")
    samples = wgan_dist.train(frame, tmp_path, **QUICK).sample(5)
    pd.testing.assert_index_equal(samples.columns, frame.columns, exact="equiv")
    assert list(samples.dtypes) == list(frame.dtypes)


def test_an_index_is_learned_if_it_has_a_name(tmp_path):
    frame = plain().set_index(["rings", "kind"])
    samples = wgan_dist.train(frame, tmp_path / "a", **QUICK).sample(50)
    assert samples.index.names == ["rings", "kind"] and list(samples.columns) == ["mass"]
    assert set(samples.index.get_level_values("kind")) == {"oak", "ash"}
    shuffled = plain().sample(frac=1, random_state=0).set_axis([7] * ROWS)
    samples = wgan_dist.train(shuffled, tmp_path / "b", **QUICK).sample(5)
    assert list(samples.index) == list(range(5)) and list(samples) == list(shuffled)


def test_the_run_holds_nothing_that_the_program_withholds(tmp_path):
    frame = plain()
    frame["email"] = pd.Categorical([f"user{i % 40}@example.org" for i in range(ROWS)])
    frame["patient_id"] = pd.Categorical([7654321 + i % 50 for i in range(ROWS)])
    frame["id"] = (np.arange(ROWS) % 100).astype("int8")
    model = wgan_dist.train(frame, tmp_path, **QUICK)
    held = b"".join(path.read_bytes() for path in tmp_path.iterdir())
    assert b"example.org" not in held and b"7654321" not in held
    samples = model.sample(200)
    assert list(samples["id"]) == list(samples["email"]) == list(range(1, 201))

    copy = Path(model.info()["settings"]["data"])
    assert copy.exists() and tmp_path not in copy.parents
    assert len(pickle.loads(pickle.dumps(model)).sample(3)) == 3 and copy.exists()
    del model
    gc.collect()
    assert not copy.exists()


def test_options_name_columns(tmp_path):
    frame = plain().assign(share=1.0, spare=2)
    options = {"condition": ["kind"], "weights": "share", "columns": {"spare": "drop"}}
    model = wgan_dist.train(frame, tmp_path, **options, **QUICK)
    samples = model.sample(30, label="ash", where="rings>40")
    assert list(samples) == ["kind", "mass", "rings"]
    assert (samples["kind"] == "ash").all() and (samples["rings"] > 40).all()
    kinds = pd.Series(["oak", "ash", "ash"], name="kind")
    assert list(model.sample(label=kinds)["kind"]) == list(kinds)


def test_evaluation_and_report(tmp_path):
    model = wgan_dist.train(plain(), tmp_path / "run", **QUICK)
    plain(1).to_csv(tmp_path / "held.csv", index=False)
    verdict = model.evaluate(plain(1))
    expected = run_json("eval", tmp_path / "run", "--data", tmp_path / "held.csv")
    assert verdict["detector_auc"] == expected["detector_auc"] and verdict["faults"]
    assert "</html>" in model.report(tmp_path / "page.html", plain(1)).read_text()
    del model
    gc.collect()
    loaded = wgan_dist.load(tmp_path / "run")
    with pytest.warns(wgan_dist.WganWarning, match="memorisation is not checked"):
        loaded.evaluate(plain(1))
    assert loaded.evaluate(plain(1), training_data=plain())["faults"] == verdict["faults"]


def test_files_give_a_type_for_each_kind_of_column(tmp_path):
    frame = plain().assign(day=pd.date_range("2020-01-01", periods=ROWS), tall=[True, False] * 150)
    frame.assign(mass="$" + frame["mass"].astype(str)).to_csv(tmp_path / "t.csv", index=False)
    frame.to_excel(tmp_path / "t.xlsx", index=False)
    for name in ("t.csv", "t.xlsx"):
        samples = wgan_dist.train(tmp_path / name, tmp_path / name[2:], **QUICK).sample(40)
        assert [dtype.kind for dtype in samples.dtypes] == ["O", "f", "i", "M", "b"]
        assert samples["day"].between(*frame["day"].iloc[[0, -1]]).all()
        assert set(samples["kind"]) == {"oak", "ash"}


def test_arrays_with_conditions(tmp_path):
    rng = np.random.default_rng(0)
    maps, energies = rng.normal(size=(64, 8, 8)).astype("float32"), rng.uniform(1, 9, 64)
    model = wgan_dist.train(maps, tmp_path / "run", condition=energies, **QUICK)
    run("sample", model.path, "-n", 5, "--seed", 2, "-o", tmp_path / "s.npy")
    samples, conditions = model.sample_with_conditions(5, seed=2)
    assert samples.dtype == maps.dtype
    np.testing.assert_array_equal(samples, np.load(tmp_path / "s.npy"))
    np.testing.assert_array_equal(model.sample(seed=2, label=conditions), samples)
    with pytest.warns(wgan_dist.WganWarning, match="outside the training range"):
        model.sample(1, label=-1)
    assert model.score(maps, condition=energies).shape == (64,)

    named = wgan_dist.train(maps, tmp_path / "named", condition=["oak", "ash"] * 32, **QUICK)
    assert set(named.sample_with_conditions(30, seed=1)[1].iloc[:, 0]) == {"oak", "ash"}


def test_errors_carry_the_programs_message(tmp_path):
    with pytest.raises(wgan_dist.WganError, match="did you mean '?-*steps") as raised:
        wgan_dist.train(plain(), tmp_path / "a", ranks=2, stepz=5)
    assert raised.value.status == 2 and "mpirun" not in str(raised.value)
    with pytest.raises(TypeError, match="column 'tags' holds values of type list"):
        wgan_dist.train(plain().assign(tags=[[1]] * ROWS), tmp_path / "a")
    with pytest.raises(ValueError, match="empty"):
        wgan_dist.train(plain().iloc[:0], tmp_path / "a")
    with pytest.raises(FileNotFoundError, match="neither a run"):
        wgan_dist.load(tmp_path / "a")

    model = wgan_dist.train(plain(), tmp_path / "b", **QUICK)
    with pytest.raises(wgan_dist.WganError, match="not what the run"):
        wgan_dist.train(plain(1).astype({"rings": "int8"}), tmp_path / "b", **QUICK)
    assert model.sample(1)["rings"].dtype == "int64"


@pytest.mark.parametrize("ranks", [1, 2])
def test_ctrl_c_leaves_a_checkpoint_to_go_on_from(ranks, tmp_path):
    frame = plain().astype({"rings": "int16"})
    frame.to_pickle(tmp_path / "frame")
    call = f"train(pandas.read_pickle('frame'), 'run', ranks={ranks}, steps=10**7, threads=1)"
    with subprocess.Popen(
        [sys.executable, "-c", f"import pandas, wgan_dist; wgan_dist.{call}"],
        cwd=tmp_path,
        env=ENVIRONMENT | {"PYTHONPATH": str(BUILD / "python")},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as python:
        assert any(line.startswith("run  ") for line in python.stdout)
        os.killpg(python.pid, signal.SIGINT)  # as a terminal does
        out, errors = python.communicate(timeout=120)
    assert "Stopped after step" in out and "mpirun" not in out
    assert errors.strip().endswith("KeyboardInterrupt")
    step = int(checkpoint_of(tmp_path / "run").stem.split("-")[1])
    assert wgan_dist.load(tmp_path / "run").sample(3)["rings"].dtype == "int16"
    model = wgan_dist.train(frame, tmp_path / "run", steps=step + 1, threads=1, progress=False)
    assert model.info()["step"] == step + 1
