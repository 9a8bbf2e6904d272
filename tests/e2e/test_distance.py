"""The distance command."""

import math

import numpy as np
import pytest
from program import error_of, run, run_json


def save(folder, **arrays):
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array)
    return [folder / f"{name}.npy" for name in arrays]


def points(count, features=2, seed=0):
    return np.random.default_rng(seed).standard_normal((count, features))


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-19, 0), (1e40, 0), (1, 1.8e9)])
def test_a_shift_is_measured_in_the_datas_units(tmp_path, scale, offset):
    a = points(300)
    b = np.concatenate([a, a]) + [3, 4]
    result = run_json("distance", *save(tmp_path, a=a * scale + offset, b=b * scale + offset))
    assert result["w1"] / scale == pytest.approx(5, rel=1e-6)
    assert result["sliced_w1"] / scale == pytest.approx(10 / math.pi, rel=0.1)
    assert not result["subsampled"]


def test_parallel_lines(tmp_path):
    line = np.stack([np.zeros(200), np.linspace(0, 1, 200)], axis=1)
    files = save(tmp_path, a=line, b=line + [0.01, 0])
    result = run_json("distance", *files, "--bins", 10)
    assert result["w1"] == pytest.approx(0.01)
    assert result["tv"] == pytest.approx(1)
    assert result["js"] == pytest.approx(math.log(2))
    assert result["kl"] == "Infinity"
    assert result["bin_width"] == pytest.approx([0.001, 0.1])
    assert "infinite" in run("distance", *files).stdout


def test_a_set_is_no_distance_from_itself(tmp_path):
    images = np.random.default_rng(0).integers(0, 256, (60, 8, 8), dtype=np.uint8)
    result = run_json("distance", *save(tmp_path, a=images, b=images[::-1]))
    assert result["w1"] == 0
    assert result["tv"] is None


def test_a_subsample_is_seeded_and_announced(tmp_path):
    line = ["distance", *save(tmp_path, a=points(900), b=points(200, seed=1))]
    line += ["--exact-samples", 300]
    result = run_json(*line)
    assert result["subsampled"]
    assert result["w1_samples"] == [300, 200]
    assert run_json(*line, ranks=3) == result
    assert run_json(*line, "--seed", 1)["w1"] != result["w1"]
    assert "subsample" in run(*line).stdout


def test_tables_count_categories_and_missing_values(tmp_path):
    def table(name, rows):
        (tmp_path / name).write_text("size,colour\n" + "".join(f"{row}\n" for row in rows * 10))
        return tmp_path / name

    a = table("a.csv", ["1.5,red", "2.5,red", "3.5,blue", "4.5,blue"])
    recoloured = table("b.csv", ["1.5,green", "2.5,red", "3.5,blue", "4.5,blue"])
    emptied = table("c.csv", ["1.5,red", "2.5,red", ",blue", "4.5,blue"])
    assert run_json("distance", a, recoloured)["w1"] == pytest.approx(0.25)
    assert run_json("distance", a, emptied)["w1"] >= 0.25


def test_sets_of_different_shapes_are_refused(tmp_path):
    assert "b.npy" in error_of("distance", *save(tmp_path, a=points(50), b=points(50, 3)))
