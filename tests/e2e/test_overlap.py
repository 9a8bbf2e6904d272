"""Gradients that are summed between nodes while others are still being computed."""

import numpy as np
from program import arrays_of, checkpoint_of, run, run_json

# About the smallest critic that has enough work to hide a sum behind. After one update, Adam's
# first moment is half of the gradient.
OPTIONS = """--width 16 --critic-width 768 --batch-norm none --activation tanh --loss gan
    --beta1 0.5 --lr 1e-9 --critic-steps 1 --threads 1""".split()


def test_four_ranks_give_the_gradients_of_one(tmp_path):
    def gradients(name, *options, ranks=None):
        run(*OPTIONS, *options, "--batch", 1800, "--steps", 1, "-o", tmp_path / name, ranks=ranks)
        arrays = arrays_of(checkpoint_of(tmp_path / name))
        return [arrays[f"training/critic/first_moment/{layer}.weight"] for layer in (0, 2, 4, 6)]

    exact = gradients("one")
    for node_ranks in (1, 3):
        summed = gradients(f"by-{node_ranks}", "--node-ranks", node_ranks, ranks=4)
        for ours, theirs in zip(summed, exact, strict=True):
            assert np.linalg.norm(ours - theirs) < 1e-4 * np.linalg.norm(theirs)


def test_shards_of_that_size_overlap_and_small_ones_do_not():
    def overlap_mb(batch):
        options = [*OPTIONS, "--batch", batch, "--seconds", 0, "--node-ranks", 1]
        return run_json("bench", *options, ranks=2)["overlap_mb"]

    assert overlap_mb(900) > 4e-6 * 768 * 768
    assert overlap_mb(16) == 0
