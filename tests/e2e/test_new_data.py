"""A continued run has the same data, and a run from --init-from has the facts of its own."""

import numpy as np
import pandas as pd
import pytest
from program import error_of, run, run_json

QUICK = ("--steps", 2, "--width", 8, "--batch", 16, "--loss", "wgan-gp", "--threads", 1)


def sales(mean=100, towns=("Oslo", "Bergen"), shares=None):
    rng = np.random.default_rng(mean)
    return pd.DataFrame(
        {
            "id": range(1, 201),
            "town": rng.choice(towns, 200, p=shares),
            "price": np.where(rng.random(200) < 0.1, -1, rng.normal(mean, 5, 200).round(2)),
            "weight": rng.normal(mean / 10, 1, 200).round(2),
        }
    )


def saved(path, table, **options):
    table.to_csv(path, index=False, **options)
    return path


def drawn(folder):
    run("sample", folder, "-n", 400, "--seed", 1, "-o", folder / "s.csv")
    return pd.read_csv(folder / "s.csv")


@pytest.fixture
def old(tmp_path):
    data = saved(tmp_path / "t.csv", sales())
    run("--data", data, "--condition", "town", "--missing", -1, "--out", tmp_path / "old", *QUICK)
    return tmp_path / "old"


CHANGES = {
    "added": (lambda table: table.assign(tax=table.price / 4), "column 'tax'"),
    "added text": (lambda table: table.assign(kind="a"), "column 'kind'"),
    "removed": (lambda table: table.drop(columns="weight"), "column 'weight'"),
    "identifier removed": (lambda table: table.drop(columns="id"), "column 'id'"),
    "renamed": (lambda table: table.rename(columns={"price": "cost"}), "column 'price'"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_other_columns_are_other_data(tmp_path, old, change):
    edit, complaint = CHANGES[change]
    saved(tmp_path / "t.csv", edit(sales()))
    ranks = 2 if change == "added" else None
    assert complaint in error_of("--out", old, "--steps", 3, status=2, ranks=ranks)


def test_a_table_that_is_only_saved_another_way_is_the_same_data(tmp_path, old):
    saved(tmp_path / "t.csv", sales().iloc[:, ::-1], sep=";", lineterminator=";\n")
    run("--out", old, "--steps", 3)
    assert run_json("info", old)["step"] == 3


@pytest.mark.parametrize("name", ["t.csv", "new.csv"])
def test_init_from_learns_the_range_and_mix_of_new_data(tmp_path, old, name):
    table = sales(200, shares=(0.9, 0.1))
    saved(tmp_path / name, table)
    data = () if name == "t.csv" else ("--data", tmp_path / name)
    run(*data, "--init-from", old, "--out", tmp_path / "new", *QUICK)
    samples = drawn(tmp_path / "new")
    assert samples.price[samples.price != -1].between(180, 220).all()
    assert (samples.town == "Oslo").mean() > 0.8


def test_init_from_refuses_data_that_it_cannot_match(tmp_path, old):
    np.save(tmp_path / "a.npy", np.random.default_rng(0).normal(size=(50, 3)))
    np.save(tmp_path / "b.npy", np.random.default_rng(0).normal(size=(50, 4)))
    run("--data", tmp_path / "a.npy", "--out", tmp_path / "array", *QUICK)
    other = saved(tmp_path / "other.csv", sales().add_prefix("x_"))
    for source, data, complaint in (
        (tmp_path / "array", tmp_path / "b.npy", "its samples are 3, but those of the data are 4"),
        (tmp_path / "array", other, "the data is a table"),
        (old, other, "none of the columns"),
    ):
        words = ("--data", data, "--condition", "none", "--init-from", source)
        assert complaint in error_of(*words, "--out", tmp_path / "new", *QUICK)
