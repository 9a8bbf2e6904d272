"""The recipes that are named after papers give what the authors' code has."""

import numpy as np
import pytest
from program import ROOT, read_config, run, run_json

# Each row: both architectures, both widths, the latent, batch norm, the critic's activation, the
# batch and both rates.
KEYS = """arch critic-arch width critic-width latent batch-norm critic-activation batch lr
    lr-critic""".split()
AUTHORS = {
    "gan-paper": "dcgan dcgan 128 128 100 both leaky-relu 128 0.0002 0.0002",
    "wgan-gp-paper": "dcgan dcgan 128 128 128 generator leaky-relu 64 0.0001 0.0001",
    "wgan-gp-paper-toys": "mlp mlp 512 512 2 none relu 256 0.0001 0.0001",
    "wgan-paper": "dcgan dcgan 64 64 100 both leaky-relu 64 5e-05 5e-05",
    "wgan-paper-mlp": "mlp dcgan 512 64 100 critic leaky-relu 64 5e-05 5e-05",
    "wgan-sn-paper": "resnet resnet 96 52 128 generator relu 64 0.0002 0.0002",
}


def options_for(folder, recipe, values):
    np.save(folder / "x.npy", values)
    return ["--config", ROOT / f"data/recipes/{recipe}.ini", "--data", folder / "x.npy"]


@pytest.mark.parametrize("recipe", AUTHORS)
@pytest.mark.parametrize("kind", ["u1", "f4"], ids=["images", "fields"])
def test_no_tuned_default_reaches_a_recipe(tmp_path, recipe, kind):
    values = np.random.default_rng(0).integers(0, 256, (40, 8, 8)).astype(kind)
    run(
        *options_for(tmp_path, recipe, values), "--steps", 0, "--threads", 1, "-o", tmp_path / "run"
    )
    config = read_config(tmp_path / "run")
    assert " ".join(config[key] for key in KEYS) == AUTHORS[recipe]
    assert [config[key] for key in ("ema", "fourier", "augment")] == ["0", "0", "none"]


# Weights, biases, and the scales and shifts of batch norm, counted from the authors' shapes.
@pytest.mark.parametrize(
    "recipe, networks, side, generator, critic",
    [
        ("gan-paper", "dcgan-64", 64, 18_885_760, 17_232_768),
        ("wgan-gp-paper", "wgan-gp-32", 32, 5_179_907, 4_114_689),
        ("wgan-sn-paper", "sngan-32", 32, 4_276_739, 1_053_824),
    ],
)
def test_the_authors_networks_have_their_sizes(tmp_path, recipe, networks, side, generator, critic):
    values = np.random.default_rng(0).integers(0, 256, (4, side, side, 3), "u1")
    options = ["--networks", ROOT / f"data/networks/{networks}.txt", "--batch", 2]
    options += "--critic-steps 1 --seconds 0 --threads 1".split()
    facts = run_json("bench", *options_for(tmp_path, recipe, values), *options)
    assert (facts["generator_parameters"], facts["critic_parameters"]) == (generator, critic)
