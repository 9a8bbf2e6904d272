"""Names of columns, categories and classes, in another letter case or order."""

import numpy as np
import pandas as pd
import pytest
from program import error_of, run, run_json, scores

QUICK = ("--steps", 2, "--width", 8, "--batch", 16, "--loss", "wgan-gp", "--threads", 1)
RNG = np.random.default_rng(0)
EVENTS = pd.DataFrame(
    {
        "size": RNG.normal(size=60).round(3),
        "énergie": RNG.uniform(10, 20, 60).round(2),
        "angle": RNG.uniform(1, 2, 60).round(2),
        "town": RNG.choice(["Köln", "Oslo", "Αθήνα"], 60),
    }
)


def saved(path, table):
    table.to_csv(path, index=False)
    return path


def trained(folder, table, *options):
    run("--data", saved(folder / "table.csv", table), "--out", folder / "run", *QUICK, *options)
    return folder / "run"


def labelled(model, label, *options):
    run("sample", model, "--label", label, "-o", model / "s.csv", *options)
    return pd.read_csv(model / "s.csv")


@pytest.fixture(scope="module")
def by_numbers(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("numbers"), EVENTS, "--condition", "énergie,angle")


@pytest.fixture(scope="module")
def by_town(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("towns"), EVENTS, "--condition", "town")


@pytest.mark.parametrize(
    "labels",
    [
        "angle,énergie\n1.5,12.5\n",
        "ANGLE,ÉNERGIE\n1.5,12.5\n",
        "angle,E\n1.5,12.5\n",
        "E,theta\n12.5,1.5\n",
        "12.5,1.5\n",
        ",angle,remark,énergie\n0,1.5,calm,12.5\n",
    ],
)
def test_labels_go_to_the_columns_that_they_name(by_numbers, tmp_path, labels):
    (tmp_path / "labels.csv").write_text(labels)
    samples = labelled(by_numbers, tmp_path / "labels.csv")
    assert samples[["énergie", "angle"]].to_numpy().tolist() == [[12.5, 1.5]]


def test_labels_that_name_a_column_twice_are_refused(by_numbers, tmp_path):
    (labels := tmp_path / "labels.csv").write_text("angle,angle\n1.5,1.25\n")
    message = error_of("sample", by_numbers, "--label", labels, "-o", tmp_path / "s.csv")
    assert "two columns named 'angle'" in message


def test_made_up_column_names_do_not_reorder_labels(tmp_path):
    EVENTS.to_csv(table := tmp_path / "table.csv", index=False, header=False)
    run("--data", table, "--condition", "column2,column3", "--out", tmp_path / "run", *QUICK)
    np.save(labels := tmp_path / "labels.npy", [[12.5, 1.5]])
    run("sample", tmp_path / "run", "--label", labels, "-o", tmp_path / "s.npy")
    assert np.load(tmp_path / "s.npy")[0, 1:3].tolist() == [12.5, 1.5]


@pytest.mark.parametrize("header", ["", "TOWN\n"])
def test_classes_match_in_any_case(by_town, tmp_path, header):
    assert list(labelled(by_town, "KÖLN", "-n", 1).town) == ["Köln"]
    (tmp_path / "labels.csv").write_text(header + "oslo\nΑΘΉΝΑ\n")
    assert list(labelled(by_town, tmp_path / "labels.csv").town) == ["Oslo", "Αθήνα"]


def test_a_whole_table_can_give_the_labels(by_town):
    assert list(labelled(by_town, by_town.parent / "table.csv").town) == list(EVENTS.town)


def test_a_header_may_spell_a_class(tmp_path):
    table = EVENTS.assign(spam=RNG.choice(["Spam", "Ham"], 60))
    model = trained(tmp_path, table, "--condition", "spam")
    (tmp_path / "labels.csv").write_text("spam\nHam\nSpam\n")
    assert list(labelled(model, tmp_path / "labels.csv").spam) == ["Ham", "Spam"]


@pytest.mark.parametrize("model", ["by_numbers", "by_town"])
def test_a_table_in_capitals_scores_the_same(model, request, tmp_path):
    model = request.getfixturevalue(model)
    capitals = EVENTS.assign(town=EVENTS.town.str.upper()).rename(columns=str.upper)
    expected = scores(model, model.parent / "table.csv")
    np.testing.assert_array_equal(scores(model, saved(tmp_path / "t.csv", capitals)), expected)


def test_parts_may_differ_in_the_case_of_their_headers(tmp_path):
    saved(tmp_path / "part1.csv", EVENTS[:25])
    saved(tmp_path / "part2.csv", EVENTS[25:].rename(columns=str.upper))
    whole = run_json("info", saved(tmp_path / "whole.csv", EVENTS))
    assert run_json("info", tmp_path / "part*.csv") == whole


def test_categories_that_differ_only_in_case_stay_apart_and_are_named(tmp_path):
    model = trained(tmp_path, EVENTS.assign(gene=["AA", "aa", "b"] * 20), "--condition", "gene")
    table = tmp_path / "table.csv"
    assert "'gene' has both 'AA' and 'aa'" in run("info", table).stderr
    assert run("info", table, "--columns", "gene=category").stderr == ""
    assert list(labelled(model, "aa", "-n", 1).gene) == ["aa"]
    message = error_of("sample", model, "--label", "Aa", "-o", tmp_path / "s.csv", status=2)
    assert "Aa is not one of the model's classes" in message
