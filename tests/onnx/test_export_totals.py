"""An exported generator keeps exact totals in the way that the program does."""

import numpy as np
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


def test_a_peak_may_pass_the_range_before_it_is_scaled_to_the_total(tmp_path):
    maps = periodic_maps()
    train(tmp_path, maps / maps.mean((1, 2), keepdims=True))
    session = export(tmp_path)
    wild = rng.normal(0, 5, (COUNT, *session.get_inputs()[0].shape[1:])).astype("f4")
    np.save(tmp_path / "wild.npy", wild)
    run("sample", tmp_path / "run", "--latent", tmp_path / "wild.npy", "-o", tmp_path / "s.npy")
    (samples,) = session.run(["samples"], {"latent": wild})
    np.testing.assert_allclose(samples, np.load(tmp_path / "s.npy"), rtol=1e-3, atol=1e-3)
