"""The checkpoints that earlier builds wrote still open, sample the same and resume."""

import shutil

import h5py
import numpy as np
import pandas as pd
import pytest
from fixture_runs import FIXTURES, data_options, resume, write_samples, write_scores
from generate import KINDS
from program import checkpoint_of, error_of, run

# As a share of the values' range. Other CPUs and BLAS kernels add up in another order.
TOLERANCE = 1e-3
every_fixture = pytest.mark.parametrize(
    "fixture", sorted(FIXTURES.glob("format-*/*")), ids=lambda path: str(path.relative_to(FIXTURES))
)


def assert_close(values, kept, last_digit=0):
    assert (values.dtype, values.shape) == (kept.dtype, kept.shape)
    spread = float(np.nanmax(kept)) - float(np.nanmin(kept))
    assert spread > 0
    np.testing.assert_allclose(values * 1.0, kept, rtol=0, atol=TOLERANCE * spread + last_digit)


def assert_same_table(path, kept_path):
    table, kept = (pd.read_csv(name, parse_dates=["planted"]) for name in (path, kept_path))
    assert list(table) == list(kept)
    assert list(table.species) == list(kept.species)
    assert_close(table.height.to_numpy(), kept.height.to_numpy(), last_digit=0.001)
    assert_close(table.rings.to_numpy(), kept.rings.to_numpy(), last_digit=1)
    assert (table.planted - kept.planted).abs().max().days <= 1


def assert_as_kept(path, fixture):
    if path.suffix == ".csv":
        assert_same_table(path, fixture / path.name)
    else:
        values = np.load(path)
        assert_close(values, np.load(fixture / path.name), last_digit=values.dtype == np.uint8)


@every_fixture
def test_it_samples_and_scores_the_same(fixture, tmp_path):
    checkpoint = checkpoint_of(fixture)
    assert_as_kept(write_samples(fixture, checkpoint, tmp_path / "samples"), fixture)
    assert_as_kept(write_scores(fixture, checkpoint, tmp_path / "scores"), fixture)


@every_fixture
def test_it_resumes_the_same(fixture, tmp_path):
    resumed = resume(fixture, tmp_path / "run", ranks=2)
    assert_as_kept(write_samples(fixture, resumed, tmp_path / "resumed-samples"), fixture)


@every_fixture
def test_the_tolerance_is_finer_than_the_resumed_steps(fixture, tmp_path):
    samples = next(fixture.glob("samples.*"))
    unmoved = shutil.copy(samples, tmp_path / f"resumed-{samples.name}")
    with pytest.raises(AssertionError):
        assert_as_kept(unmoved, fixture)


def test_the_released_format_has_its_fixtures():
    assert len(list(FIXTURES.glob("format-1/*/checkpoint-*.h5"))) == 6


def test_the_current_format_has_every_kind(tmp_path):
    run("--out", tmp_path, "--steps", 1, "--width", 4)
    with h5py.File(checkpoint_of(tmp_path)) as file:
        folder = FIXTURES / f"format-{file.attrs['format_version']}"
    assert {path.name for path in folder.glob("*")} == set(KINDS), "run: make fixtures"


def test_a_newer_format_is_refused_by_name(tmp_path):
    fixture = FIXTURES / "format-1/points"
    checkpoint = shutil.copy(checkpoint_of(fixture), tmp_path)
    with h5py.File(checkpoint, "r+") as file:
        file.attrs.modify("format_version", 999)
    for words in (
        ["sample", checkpoint, "-o", tmp_path / "samples.npy"],
        ["info", tmp_path],
        [*data_options(fixture), "--out", tmp_path, "--steps", 20],
    ):
        message = error_of(*words)
        assert checkpoint in message and "format_version 999" in message
