"""A file of labels that names the images is matched by name."""

import h5py
import numpy as np
import pytest
from PIL import Image
from program import error_of, run, run_json, scores

QUICK = ("--arch", "mlp", "--steps", 1, "--width", 8, "--batch", 4, "--critic-warmup", 0)
COUNT = 24
SHUFFLED = np.random.default_rng(0).permutation(COUNT)


def level(i):
    return 0.5 + i * 7 % COUNT


def kind(i):
    return "cat" if i < COUNT // 2 else "dog"


def save_image(path, shade=0):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("L", (4, 4), 10 * shade).save(path)


def lines(form, header="file,level", numbers=SHUFFLED):
    rows = [
        form.format(i=i, kind=kind(i), level=level(i), row=row) for row, i in enumerate(numbers)
    ]
    return "\n".join([header, *rows] if header else rows) + "\n"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """Images, and a run on them whose labels were in their order."""
    folder = tmp_path_factory.mktemp("labels")
    for i in range(COUNT):
        save_image(folder / "photos" / kind(i) / f"{i:03}.png", i)
    (folder / "plain.csv").write_text(lines("{level}", "level", range(COUNT)))
    run("--data", "photos", "--condition", "plain.csv", "--out", "run", *QUICK, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def right_scores(home):
    return scores(home / "run", home / "photos", "--condition", home / "plain.csv")


SPELLINGS = {
    "names": lines("{i:03}.png,{level}"),
    "names last": lines("{level},{i:03}.png", "level,x"),
    "no header": lines("{i:03}.png,{level}", None),
    "blanks": lines("{kind}/{i:03}.png {level}", None),
    "no extension": lines("{i:03},{level}", "x,level"),
    "no zeros": lines("{i},{level}", "id,level"),
    "bare numbers": lines("{i},{level}", None),
    "other extension": lines("{i:03}.TIF,{level}"),
    "folders": lines("./photos/{kind}/{i:03}.png,{level}"),
    "moved": lines("D:\\old\\{kind}\\{i:03}.png,{level}"),
    "index": lines("{row},{i:03}.png,{level}", ",file,level"),
    "identifiers": lines("{i}07,{i:03}.png,{level}", "id,file,level"),
    "two names": lines("m{i}.png,{i:03}.png,{level}", "mask,image,level"),
    "spare rows": lines("{i:03}.png,{level}", numbers=[99, *SHUFFLED, 3, 98]),
    "spare folder": lines("photos/{kind}/{i:03}.png,{level}") + "test/cat/001.png,77.5\n",
}


@pytest.mark.parametrize("content", SPELLINGS.values(), ids=SPELLINGS)
def test_each_image_gets_its_own_label(home, right_scores, tmp_path, content):
    (labels := tmp_path / "labels.csv").write_text(content)
    found = scores(home / "run", home / "photos", "--condition", labels)
    np.testing.assert_array_equal(found, right_scores)


def test_training_and_eval_match_by_name(home, right_scores, tmp_path):
    (labels := tmp_path / "labels.csv").write_text(SPELLINGS["spare rows"])
    data = ("--data", home / "photos", "--condition", labels)
    run(*data, "--out", tmp_path / "run", *QUICK, ranks=2)
    found = scores(tmp_path / "run", *data[1:])
    np.testing.assert_allclose(found, right_scores, rtol=1e-4)
    by_name, in_order = (run_json("eval", home / "run", *words) for words in (data, ()))
    assert {**by_name, "data": None} == {**in_order, "data": None}


@pytest.mark.parametrize("extension", [".png", ""])
def test_an_hdf5_table_is_matched_too(home, right_scores, tmp_path, extension):
    rows = [(f"{i:03}{extension}", level(i)) for i in SHUFFLED]
    with h5py.File(tmp_path / "labels.h5", "w") as file:
        file["labels"] = np.array(rows, [("file", "S9"), ("level", "f8")])
    found = scores(home / "run", home / "photos", "--condition", tmp_path / "labels.h5")
    np.testing.assert_array_equal(found, right_scores)


REFUSALS = {
    "no row for": lines("{i:03}.png,{level}", numbers=[*SHUFFLED[1:], 99]),
    "such as 'x9.png'": lines("x{i}.png,{level}", numbers=range(9, 9 + COUNT)),
    "have other labels": lines("{i:03}.png,{level}") + "003.png,77.5\n",
    "in another folder": lines("{kind}/{i:03}.png,{level}").replace("cat/003", "fox/003"),
    "no column of labels": lines("{i:03}.png", "file"),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_labels_that_do_not_fit_are_refused(home, tmp_path, cause):
    (labels := tmp_path / "labels.csv").write_text(REFUSALS[cause])
    assert cause in error_of("info", home / "photos", "--condition", labels)


def test_equal_names_need_their_folders(tmp_path):
    names = ["0.png", "a/0.png", "b/0.png", "b/0.jpg"]
    for name in names:
        save_image(tmp_path / "photos" / name)
    data = ("info", tmp_path / "photos", "--condition", tmp_path / "labels.csv")
    (tmp_path / "labels.csv").write_text("file,kind\n0.png,x\n")
    assert "could mean" in error_of(*data, ranks=2)
    (tmp_path / "labels.csv").write_text("".join(f"{x},k{i}\n" for i, x in enumerate(names)))
    assert run_json(*data)["condition"]["classes"] == ["k0", "k1", "k2", "k3"]


def test_thousands_of_arrays_are_matched_by_name(tmp_path):
    for i in range(1100):
        np.save(tmp_path / f"s{i}.npy", np.full((2, 2), i, "f4"))
    rows = "".join(f"s{i},{'ab'[i % 2] if i < 1100 else 'spare'}\n" for i in range(1200, -1, -1))
    (tmp_path / "labels.csv").write_text("run,kind\n" + rows)
    words = (tmp_path / "*.npy", "--layout", "hw", "--condition", tmp_path / "labels.csv")
    assert run_json("info", *words)["condition"]["classes"] == ["a", "b"]
    with h5py.File(tmp_path / "labels.h5", "w") as file:
        rows = [(f"s{i}.npy", i / 7) for i in range(1099, -1, -1)]
        file["labels"] = np.array(rows, [("file", "S12"), ("level", "f8")])
    assert "save the labels as CSV" in error_of("info", *words[:-1], tmp_path / "labels.h5")


def test_labels_may_count_the_images(home, tmp_path):
    (labels := tmp_path / "labels.csv").write_text(lines("{i:03}.png,{i}", numbers=range(COUNT)))
    assert "on level, read as" in run("info", home / "photos", "--condition", labels).stdout


@pytest.mark.parametrize(
    ("names", "are_classes"),
    [
        (["John_Smith", "Maria_Garcia", "David_Miller"], False),
        (["golden_retriever", "King_Charles_spaniel", "Border_collie"], True),
        (["n01440764", "n01443537", "n01484850"], True),
    ],
)
def test_subfolders_do_not_name_people(tmp_path, names, are_classes):
    for name in names:
        save_image(tmp_path / name / "0.png")
    classes = run_json("info", tmp_path)["condition"]["classes"]
    assert sorted(classes) == (sorted(names) if are_classes else [])
