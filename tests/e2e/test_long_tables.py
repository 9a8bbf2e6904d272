"""Threads read a long table in stretches, on the guess that nothing new turns up in them."""

import h5py
import pytest
from program import ENVIRONMENT, checkpoint_of, error_of, run

ROWS, LATE = 120_000, 90_001
NOTE = '"one\n' + "7,8.5,red,2020-01-01,9\n" * 30_000 + 'two"'  # across stretches


def write_table(path, late_row=None):
    colours = ["red", "green", "blue"]
    lines = ["size,price,colour,day,note"] + [
        f"{i * 7919 % 1009},{i * 31 % 997 / 10},{colours[i % 3]},2020-01-{1 + i % 28:02},n{i % 5}"
        for i in range(ROWS)
    ]
    lines[LATE] = late_row or lines[LATE]
    path.write_text("\n".join(lines) + "\n")
    return path


def as_read(path, threads, monkeypatch):
    monkeypatch.setitem(ENVIRONMENT, "OMP_NUM_THREADS", str(threads))
    folder = path.with_name(f"run{threads}")
    run("--data", path, "--steps", 0, "--width", 4, "--out", folder)
    with h5py.File(checkpoint_of(folder)) as file:
        return file.attrs["data_fingerprint"], file["data/codec"][()]


@pytest.mark.parametrize(
    "late_row",
    [
        None,
        "5,1.2345,red,2020-01-01,n0",
        "5,$1.5,red,2020-01-01,n0",
        "NA,1.5,mauve,2020-01-01,n0",
        "007,1.5,red,2020-01-01,n0",
        f"5,1.5,red,2020-01-01,{NOTE}",
    ],
    ids=["plain", "decimals", "currency", "missing and new", "code", "long quote"],
)
def test_threads_read_what_one_thread_reads(tmp_path, monkeypatch, late_row):
    path = write_table(tmp_path / "long.csv", late_row)
    assert as_read(path, 3, monkeypatch) == as_read(path, 1, monkeypatch)


@pytest.mark.parametrize(
    "late_row, complaint",
    [("5,1.5,red", " has 3 fields"), ("5,oops,red,2020-01-01,n0", ": 'oops' is not like")],
)
def test_a_late_fault_is_named_by_its_line(tmp_path, monkeypatch, late_row, complaint):
    monkeypatch.setitem(ENVIRONMENT, "OMP_NUM_THREADS", "3")
    path = write_table(tmp_path / "long.csv", late_row)
    assert f"line {LATE + 1}{complaint}" in error_of("info", path)
