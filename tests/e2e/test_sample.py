"""The sample command: seeds, offsets, latents, labels and formats."""

import re
from operator import itemgetter

import h5py
import numpy as np
import pandas as pd
import pytest
from program import error_of, run, run_json, scores

QUICK = ("--steps", 2, "--width", 8, "--latent", 3, "--batch", 8, "--loss", "wgan-gp")
RNG = np.random.default_rng(0)
POINTS, CLASSES = RNG.normal(size=(200, 2)).astype("f4"), RNG.choice([3, 7], 200, p=[0.8, 0.2])


def trained(folder, condition):
    np.save(folder / "points.npy", POINTS)
    np.save(folder / "labels.npy", condition)
    data = ("--data", folder / "points.npy", "--condition", folder / "labels.npy")
    run(*data, "--out", folder / "run", *QUICK)
    return folder / "run"


@pytest.fixture(scope="module")
def by_class(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("classes"), CLASSES)


@pytest.fixture(scope="module")
def by_numbers(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("numbers"), RNG.uniform(1, 2, (200, 2)))


def draw(model, *options, ranks=None):
    run("sample", model, "-o", model / "s.npy", *options, ranks=ranks)
    return np.load(model / "s.npy"), np.load(model / "s.labels.npy")


@pytest.mark.parametrize("count", [2, 100_001])
def test_a_seed_gives_the_same_samples_on_any_ranks_and_in_any_format(by_class, count):
    options = ("-n", count, "--seed", 5)
    samples, labels = draw(by_class, *options)
    np.testing.assert_array_equal(draw(by_class, *options, ranks=3)[0], samples)
    run("sample", by_class, *options, "-o", by_class / "s.h5", ranks=3)
    with h5py.File(by_class / "s.h5") as file:
        np.testing.assert_array_equal(file["samples"], samples)
        np.testing.assert_array_equal(file["conditions"], labels)
    run("sample", by_class, *options, "-o", by_class / "s.csv", ranks=2)
    np.testing.assert_array_equal(np.loadtxt(by_class / "s.csv", "f4", delimiter=","), samples)
    assert not list(by_class.glob("*.partial"))


def test_offsets_continue_the_sequence_and_fresh_seeds_are_reported(by_class):
    printed = run("sample", by_class, "-n", 30, "-o", by_class / "fresh.npy", ranks=2).stdout
    seed = re.search(r"--seed (\d+)", printed)[1]
    later = draw(by_class, "-n", 7, "--offset", 23, "--seed", seed)[0]
    np.testing.assert_array_equal(later, np.load(by_class / "fresh.npy")[23:])
    assert not np.array_equal(draw(by_class, "-n", 7, "--offset", 23)[0], later)


def test_labels_are_drawn_as_in_training_or_given(by_class, tmp_path):
    samples, labels = draw(by_class, "-n", 4000, "--seed", 1)
    assert np.mean(labels == 7) == pytest.approx(np.mean(CLASSES == 7), abs=0.03)
    sevens = draw(by_class, "-n", 4000, "--seed", 1, "--label", 7)[0]
    np.testing.assert_array_equal((sevens == samples).all(1), labels == 7)
    np.savetxt(tmp_path / "labels.txt", labels, "%d")
    again = draw(by_class, "--seed", 1, "--label", tmp_path / "labels.txt", ranks=2)[0]
    np.testing.assert_array_equal(again, samples)


def test_latents_replace_the_seed(by_class, tmp_path):
    np.save(tmp_path / "z.npy", np.repeat(RNG.normal(size=(2, 3)), 2, 0))
    samples = draw(by_class, "--latent", tmp_path / "z.npy", "--label", 3, ranks=3)[0]
    assert (samples[0] == samples[1]).all()
    assert (samples[1] != samples[2]).all()


def test_numbers_as_conditions(by_numbers):
    assert draw(by_numbers, "-n", 2, "--label", "1.5,1.25")[1].tolist() == [[1.5, 1.25]] * 2
    far = run("sample", by_numbers, "--label", "1.5,9", "-o", by_numbers / "s.npy")
    assert "outside the training range" in far.stderr
    message = error_of("sample", by_numbers, "--label", 1.5, "-o", by_numbers / "s.npy", status=2)
    assert "1 value, but the model's condition has 2" in message


def test_the_kind_of_condition_is_said_and_can_be_chosen(by_class):
    data = (by_class.parent / "points.npy", "--condition", by_class.parent / "labels.npy")
    assert "read as 2 classes: 3, 7" in run("info", *data).stdout
    assert "read as numbers: 3 to 7" in run("info", *data, "--condition-kind", "numbers").stdout
    assert run_json("info", by_class)["step"] == 2


def test_mistakes_are_refused(by_class, tmp_path):
    np.save(short := tmp_path / "short.npy", CLASSES[:5])
    out, points = ("-o", tmp_path / "s.npy"), by_class.parent / "points.npy"
    for words, status, cause in [
        (("sample", by_class, *out, "--label", 4), 2, "not one of the model's classes: 3, 7"),
        (("sample", by_class, *out, "--label", short, "-n", 6), 2, "5 rows, but 6"),
        (("sample", by_class, *out, "--latent", points), 2, "takes vectors of 3"),
        (("sample", by_class, "-o", tmp_path / "s.xyz"), 2, "format"),
        (("sample", by_class, "-o", points), 2, "would replace"),
        (("sample", by_class, "-o", tmp_path / "no/s.h5"), 1, "No such file"),
        (("sample", by_class, *out, "-n", 10**15), 1, "MB free"),
        (("score", by_class, *out, "--data", points), 2, "give --condition"),
        (("info", points, "--condition", short), 1, "5 rows, but"),
    ]:
        assert cause in error_of(*words, status=status)
    assert list(tmp_path.iterdir()) == [short]


@pytest.mark.parametrize("columns, ranks", [(900, None), (1000, None), (2000, 3)])
def test_a_wide_table_goes_to_hdf5_and_reads_back(tmp_path, columns, ranks):
    names = ["index", "mg/l", *(f"gene_{columns - i}" for i in range(columns))]
    table = pd.DataFrame(RNG.normal(size=(30, len(names))).round(3), columns=names)
    table.insert(1, "tissue", RNG.choice(["liver", "skin"], 30))
    table.to_csv(tmp_path / "genes.csv", index=False)
    run("--data", tmp_path / "genes.csv", "--out", tmp_path, *QUICK, "--threads", 1)
    for name in ("s.csv", "s.h5", "s.h5"):
        run("sample", tmp_path, "-n", 2, "--seed", 1, "-o", tmp_path / name, ranks=ranks)
    expected = pd.read_csv(tmp_path / "s.csv")
    with h5py.File(tmp_path / "s.h5") as file:
        assert isinstance(file["samples"], h5py.Group) == (columns > 900)
        assert list(file["samples"]["gene_7"]) == list(expected["gene_7"])
        assert [text.decode() for text in file["samples"]["tissue"]] == list(expected["tissue"])
    read_back = scores(tmp_path, tmp_path / "s.h5")
    assert read_back[0] != read_back[1]
    np.testing.assert_array_equal(read_back, scores(tmp_path, tmp_path / "s.csv"))


def test_the_members_of_a_compound_type_read_as_their_text_does(tmp_path):
    table = pd.DataFrame({"size": RNG.integers(0, 50, 40), "mass": RNG.integers(0, 99, 40) / 4})
    for name in ("short", "long"):
        table[name] = RNG.choice(["ash", "oak", "yew"], 40)
    table["dry"] = RNG.choice(["FALSE", "TRUE"], 40)
    table.to_csv(tmp_path / "t.csv", index=False)
    types = [("size", "u1"), ("mass", ">f4"), ("short", "S3"), ("long", h5py.string_dtype())]
    rows = np.zeros(40, [("pixels", "f8", (9,)), *types, ("dry", "?")])
    for name, _ in types:
        rows[name] = table[name]
    rows["dry"] = table.dry == "TRUE"
    with h5py.File(tmp_path / "t.h5", "w") as file:
        file["rows"] = rows
    assert "pixels=drop" in error_of("info", tmp_path / "t.h5")
    found = run_json("info", tmp_path / "t.h5", "--columns", "pixels=drop")
    facts = itemgetter("name", "kind", "categories", "low", "high", "step")
    expected = run_json("info", tmp_path / "t.csv")
    assert list(map(facts, found["columns"])) == list(map(facts, expected["columns"]))


def test_score_reads_data_as_the_run_did(tmp_path):
    rows = [f"{-999 if i % 5 == 0 else i / 7:.6g},{i % 9}.5" for i in range(100)]
    (tmp_path / "t.csv").write_text("\n".join(["a,b", *rows]))
    (tmp_path / "blank.csv").write_text((tmp_path / "t.csv").read_text().replace("-999", ""))
    run("--data", tmp_path / "t.csv", "--missing", -999, "--out", tmp_path, *QUICK)
    np.testing.assert_array_equal(
        scores(tmp_path, tmp_path / "t.csv"), scores(tmp_path, tmp_path / "blank.csv")
    )
