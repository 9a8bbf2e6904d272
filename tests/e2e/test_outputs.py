"""An output replaces the file that -o names and its own earlier side file, and nothing else."""

import os
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from PIL import Image
from program import ROOT, error_of, run

QUICK = "--steps 1 --width 4 --latent 3 --batch 8 --critic-warmup 0 --threads 1".split()
RNG = np.random.default_rng(0)
STUDY = ROOT / "results/scaling/one-host/bench.jsonl"


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def named():
    """The run `run`, whose classes have names, so that they go beside samples as CSV."""
    np.save("digits.npy", RNG.normal(size=(20, 4)))
    Path("digits.labels.csv").write_text("kind\n" + "cat\ndog\n" * 10)
    run("--data", "digits.npy", "--condition", "digits.labels.csv", "--out", "run", *QUICK)


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def refusal(line, ranks=None):
    """The message of a command that must be refused and leave every file as it was."""
    before = files()
    message = error_of(*line.split(), ranks=ranks, status=2)
    assert files() == before
    return message


def test_inputs_are_spared_under_any_name(named):
    np.save("z.npy", np.zeros((4, 3)))
    run(*"sample run -n 4 -o s.npy".split())
    os.symlink("digits.npy", "soft.npy")
    os.link("digits.npy", "hard.npy")
    os.symlink("digits.npy", "soft.html")
    for line, cause in [
        ("sample run -o run/../digits.npy", "--data"),
        ("sample run -o soft.npy", "--data"),
        ("sample run -o hard.npy", "--data"),
        ("report run -n 10 -o soft.html", "--data"),
        ("sample run -o digits.labels.csv", "--condition"),
        ("sample run --latent z.npy -o z.npy", "--latent"),
        ("sample run --label s.labels.csv -o s.labels.csv", "--label"),
        ("sample run --label s.labels.csv -o s.npy", "--label"),
        ("score run --data s.np* --condition s.labels.csv -o s.npy", "--data"),
        ("score run --data s.npy --condition s.labels.csv -o digits.labels.csv", "--condition"),
    ]:
        assert cause in refusal(line)
    assert "digits.labels.csv" in refusal("sample run -o digits.csv", ranks=2)


def test_the_data_of_a_project_that_has_moved_is_spared(named, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path.rename(tmp_path.with_name(f"{tmp_path.name}-moved")))
    assert "may be what the run read" in refusal("sample run -o digits.npy")


def test_training_images_are_spared():
    for folder in ("photos/cats", "originals"):
        Path(folder).mkdir(parents=True)
        Image.fromarray(RNG.integers(0, 255, (8, 8), "u1")).save(f"{folder}/a.png")
    os.symlink("../../originals/a.png", "photos/cats/b.png")
    run("--data", "photos", "--out", "run", *QUICK)
    for name in ("photos/cats/a.png", "originals/a.png"):
        assert "--data" in refusal(f"sample run -o {name}")
    for _ in range(2):
        run(*"sample run -n 4 -o photos/grid.png".split())
    before = files()
    assert "must be new or empty" in error_of(*"sample run -o photos/".split())
    assert files() == before


def test_the_files_of_any_run_are_spared(named):
    shutil.copytree("run", "older")
    Path("older/.wgan_dist-files").unlink()
    os.symlink("run/metrics.csv", "link.csv")
    names = "best.h5 metrics.csv real.png samples-000000001.png checkpoint-000000007.h5".split()
    for path in [
        "link.csv",
        *(f"{folder}/{name}" for folder in ("run", "older") for name in names),
    ]:
        assert "uses that name" in refusal(f"sample run -o {path}")
    run(*"sample run -o real.png".split())


@pytest.mark.parametrize("name", ["s.npy", "s.labels.csv"])
def test_read_only_files_are_spared(named, name):
    run(*"sample run -n 4 -o s.npy".split())
    Path(name).chmod(0o444)
    assert f"{name} is read-only" in refusal("sample run -o s.npy")


def test_a_pipe_is_not_replaced(named):
    os.mkfifo("pipe.csv")
    assert "not a regular file" in refusal("sample run -o pipe.csv")


def test_hdf5_is_replaced_only_if_it_is_all_ours(named):
    for name in ("s.h5", "s.h5", "extended.h5", "annotated.h5"):
        run("sample", "run", "-n", 4, "-o", name)
    with h5py.File("extended.h5", "r+") as file:
        file["analysis"] = [1, 2]
    with h5py.File("annotated.h5", "r+") as file:
        file["samples"].attrs["remark"] = "good ones"
    with h5py.File("similar.h5", "w", userblock_size=512) as file:
        file["samples"] = np.zeros((4, 4))
    shutil.copy("run/best.h5", "model.npy")
    Path("cut.h5").write_bytes(Path("similar.h5").read_bytes()[:700])
    for name in ("extended.h5", "annotated.h5", "similar.h5", "model.npy", "cut.h5"):
        assert "it is HDF5" in refusal(f"sample run -o {name}")


def test_a_side_file_replaces_only_its_own_earlier_self(named):
    for count in (3, 5):
        run("sample", "run", "-n", count, "-o", "s.csv")
        assert Path("s.labels.csv").read_text().count("\n") == count + 1
    Path("s.labels.csv").write_text("kind\n" + "cow\n" * 5)
    assert "s.labels.csv" in refusal("sample run -o s.csv")
    np.save("test.npy", np.zeros((4, 4)))
    Path("test.labels.csv").write_text("kind\n" + "cat\n" * 4)
    assert "test.labels.csv" in refusal("sample run -n 4 -o test.npy")


def test_a_side_file_of_numbers_replaces_only_its_own_earlier_self():
    np.save("x.npy", RNG.normal(size=(20, 4)))
    for name in ("y.npy", "test.labels.npy"):
        np.save(name, np.arange(20) % 2)
    run("--data", "x.npy", "--condition", "y.npy", "--out", "run", *QUICK)
    assert "test.labels.npy" in refusal("sample run -n 20 -o test.npy")
    for count in (3, 5):
        run("sample", "run", "-n", count, "-o", "s.npy")
        assert len(np.load("s.labels.npy")) == count


def test_two_formats_of_one_name_each_keep_their_labels(named):
    for name, count in [("s.npy", 2), ("s.csv", 3), ("s.npy", 4), ("s.csv", 5)]:
        said = run("sample", "run", "-n", count, "-o", name).stderr
    assert "s.csv.labels.csv" in said
    lines = [Path(name).read_text().count("\n") for name in ("s.labels.csv", "s.csv.labels.csv")]
    assert lines == [5, 6]


def test_labels_that_version_0_1_left_beside_npy_are_replaced(named):
    for count in (3, 5):
        run("sample", "run", "-n", count, "-o", "s.npy")
        Path(".s.labels.csv.wgan_dist").unlink()
    Path("s.labels.csv").write_text("kind\n" + "cow\n" * 5)
    os.utime("s.labels.csv", (0, Path("s.npy").stat().st_ctime + 1))
    assert "s.labels.csv" in refusal("sample run -o s.npy")


def test_a_report_without_a_name_replaces_only_a_report(named):
    Path("report.html").write_text("<p>My thesis</p>" * 20)
    assert "report.html" in refusal("report run -n 10")
    run(*"report run -n 10 -o report.html".split())
    run(*"report run -n 10".split())


@pytest.mark.parametrize("name", ["predicted.csv", "dcgan64-measured.svg"])
def test_a_scaling_study_replaces_only_an_earlier_study(name):
    shutil.copy(STUDY, "bench.jsonl")
    for _ in range(2):
        run("scaling", "bench.jsonl", "--out", "study")
    Path("study", name).write_text("mine")
    assert name in refusal("scaling bench.jsonl --out study --link 3")


def test_each_class_gets_a_folder_of_its_own_inside_the_output():
    np.save("x.npy", RNG.integers(0, 255, (30, 8, 8), "u1"))
    Path("y.csv").write_text("kind\n" + "a/b\na_b\n../c\n" * 10)
    run("--data", "x.npy", "--condition", "y.csv", "--out", "run", *QUICK)
    run(*"sample run -n 60 --seed 1 -o out/".split())
    assert {path.parent.name for path in Path("out").glob("*/*.png")} == {"a_b", "a_b (2)", "_.._c"}
