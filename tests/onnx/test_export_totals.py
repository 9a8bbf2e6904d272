"""An exported generator keeps exact totals in the way that the program does."""

import numpy as np
import pytest
from program import run
from test_export import COUNT, compare, export, periodic_maps, train

rng = np.random.default_rng(0)


def test_counts_keep_the_sums_of_their_blocks(tmp_path):
    counts = rng.poisson(5 * periodic_maps()).astype("i2")
    coarse = counts.reshape(-1, 4, 4, 8, 2).sum((2, 4))
    train(tmp_path, counts, condition=coarse)
    np.save(tmp_path / "label.npy", coarse[:COUNT])
    samples = compare(tmp_path, np.ptp(counts), label=tmp_path / "label.npy")[2]
    np.testing.assert_array_equal(samples.reshape(-1, 4, 4, 8, 2).sum((2, 4)), coarse[:COUNT])


@pytest.mark.parametrize("size", [2, 12], ids=["blocks", "constant"])
def test_sparse_maps_fill_as_many_cells_as_their_totals_allow(size, tmp_path):
    maps = np.zeros((60, 144), "f4")
    maps[:, :4] = 1 + rng.dirichlet([1] * 4, 60)
    maps = rng.permuted(maps, axis=1).reshape(60, 12, 12)
    blocks = (-1, 12 // size, size, 12 // size, size)
    sums = maps.reshape(blocks).sum((2, 4))
    train(tmp_path, maps, condition=sums if size == 2 else None)
    np.save(tmp_path / "label.npy", sums[:COUNT])
    samples = compare(tmp_path, 5, label=tmp_path / "label.npy" if size == 2 else None)[2]
    np.testing.assert_allclose(samples.reshape(blocks).sum((2, 4)), sums[:COUNT], rtol=2e-3)


def test_a_peak_may_pass_the_range_before_it_is_scaled_to_the_total(tmp_path):
    maps = periodic_maps()
    train(tmp_path, maps / maps.mean((1, 2), keepdims=True))
    session = export(tmp_path)
    wild = rng.normal(0, 5, (COUNT, *session.get_inputs()[0].shape[1:])).astype("f4")
    np.save(tmp_path / "wild.npy", wild)
    run("sample", tmp_path / "run", "--latent", tmp_path / "wild.npy", "-o", tmp_path / "s.npy")
    (samples,) = session.run(["samples"], {"latent": wild})
    np.testing.assert_allclose(samples, np.load(tmp_path / "s.npy"), rtol=1e-3, atol=1e-3)
