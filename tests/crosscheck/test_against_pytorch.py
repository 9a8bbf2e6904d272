"""The program's own training, read from its checkpoints, against the same updates in PyTorch."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from program import BUILD, ROOT, checkpoint_of, run
from reference import ChainReference, GraphReference, tensors

LOSSES = ["wgan", "wgan-gp", "wgan-sn", "gan", "gan-minimax", "hinge"]
SHAPES = {"mlp": (7,), "dcgan": (28, 24, 3)}  # large enough for Winograd on 1 and 3 ranks
SMALL = "--width 8 --latent 5 --batch 20 --critic-warmup 0 --clip 0.5 --penalty 10 --lr 1e-3"
# After one update, Adam's first moment is half the gradient.
EXPOSE_GRADIENTS = "--optimizer adam --beta1 0.5 --critic-steps 1 --ema 0"


def make_data(folder, shape, count=50):
    rng = np.random.default_rng(0)
    if len(shape) == 1:
        np.save(folder / "data.npy", rng.normal(size=(count, *shape)))
        return ["--data", folder / "data.npy"]
    np.save(folder / "data.npy", rng.integers(0, 256, (count, *shape), dtype=np.uint8))
    return ["--data", folder / "data.npy", "--layout", "n" + "dhw"[4 - len(shape) :] + "c"]


def start(folder, shape, options):
    """A run at step 0, and its twin in PyTorch."""
    run(*options, "--out", folder / "start", "--steps", 0, "--decay-steps", 2)
    run(folder / "start", folder / "inputs.h5", program=BUILD / "dump_inputs")
    is_chain = not {"resnet", "--networks", "--fourier"} & set(options)
    reference = (ChainReference if is_chain else GraphReference)(
        folder / "start", folder / "inputs.h5", shape
    )
    for name in ("generator", "critic"):
        getattr(reference, name).load_state_dict(tensors(checkpoint_of(folder / "start"), name))
    return reference


def train(folder, steps, ranks, *options):
    out = shutil.copytree(folder / "start", folder / f"ranks-{ranks}")
    run("--out", out, "--steps", steps, *options, ranks=ranks if ranks > 1 else None)
    return checkpoint_of(out)


def gradients(loss, network):
    names, parameters = zip(*network.named_parameters(), strict=True)
    return dict(zip(names, torch.autograd.grad(loss, parameters), strict=True))


def through_spectral_norm(at_normalised, checkpoint):
    """The chain rule from normalised weights to raw ones, with the checkpoint's vectors."""
    vectors = tensors(checkpoint, "training/critic/spectral")
    used, result = tensors(checkpoint, "critic"), dict(at_normalised)
    for name, raw in tensors(checkpoint, "training/critic/parameters").items():
        if raw.dim() > 1:
            matrix = raw.requires_grad_().movedim(1, -1).flatten(1)
            left, right = (vectors[name.replace("weight", side)] for side in ("left", "right"))
            normalised = raw / (right @ matrix @ left)
            assert torch.allclose(normalised, used[name], atol=1e-6)
            assert torch.linalg.matrix_norm(used[name].flatten(1), 2) == pytest.approx(1, abs=0.1)
            (result[name],) = torch.autograd.grad(normalised, raw, at_normalised[name])
    return result


def assert_close(got, expected, tolerance):
    """Each tensor relative to its own size. One that all but cancels, such as the last bias under
    the Wasserstein loss, is measured against a hundredth of the whole."""
    assert got.keys() == expected.keys()
    whole = torch.cat([tensor.flatten() for tensor in expected.values()]).norm()
    assert whole > 0
    for name, tensor in expected.items():
        error = (got[name] - tensor).norm() / max(tensor.norm(), whole / 100)
        assert error < tolerance, name


def check_gradients(folder, shape, data, options, rank_counts, tolerance=1e-4, machine=()):
    reference = start(folder, shape, [*data, *f"{SMALL} {EXPOSE_GRADIENTS} {options}".split()])
    expected = {"critic": gradients(reference.critic_loss(0, 0), reference.critic)}
    if "wgan-sn" in options:
        expected["critic"] = through_spectral_norm(
            expected["critic"], checkpoint_of(folder / "start")
        )
    for ranks in rank_counts:
        checkpoint = train(folder, 1, ranks, *machine)
        reference.critic.load_state_dict(tensors(checkpoint, "critic"))
        expected["generator"] = gradients(reference.generator_loss(0, 1), reference.generator)
        for name, right in expected.items():
            moments = tensors(checkpoint, f"training/{name}/first_moment")
            assert_close({key: 2 * moment for key, moment in moments.items()}, right, tolerance)


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("arch", SHAPES)
@pytest.mark.parametrize("activation, tolerance", [("tanh", 1e-4), ("relu", 1e-2)])
def test_every_loss(tmp_path, loss, arch, activation, tolerance):
    options = f"--loss {loss} --arch {arch} --activation {activation}"
    data = make_data(tmp_path, SHAPES[arch])
    check_gradients(tmp_path, SHAPES[arch], data, options, [1, 3], tolerance)


@pytest.mark.parametrize("arch", SHAPES)
@pytest.mark.parametrize("activation, tolerance", [("sigmoid", 1e-4), ("leaky-relu", 1e-2)])
def test_penalty_with_the_other_activations(tmp_path, arch, activation, tolerance):
    # Fresh sigmoid units all sit near 1/2, so the real and fake terms cancel to float32's noise,
    # in PyTorch too. A heavy penalty puts the term under test well above that.
    options = f"--loss wgan-gp --arch {arch} --activation {activation} --penalty 1000"
    data = make_data(tmp_path, SHAPES[arch])
    check_gradients(tmp_path, SHAPES[arch], data, options, [1], tolerance)


@pytest.mark.parametrize("loss", ["wgan-gp", "wgan-sn"])
@pytest.mark.parametrize(
    "arch, shape, width", [("mlp", (130,), 256), ("dcgan", (16, 16, 9), 128)], ids=["mlp", "dcgan"]
)
def test_wide_layers(tmp_path, loss, arch, shape, width):
    """They have padded weights, several blocks, and a first layer whose results are mixed."""
    options = f"--loss {loss} --arch {arch} --width {width} --activation tanh"
    check_gradients(tmp_path, shape, make_data(tmp_path, shape), options, [1, 3])


@pytest.mark.parametrize("batch, samples", [(37, 50), (5, 50), (37, 11)])
def test_uneven_and_empty_shards_and_little_data(tmp_path, batch, samples):
    data = make_data(tmp_path, (7,), samples)
    check_gradients(tmp_path, (7,), data, f"--activation tanh --batch {batch}", [1, 2, 3, 4, 17])


@pytest.mark.parametrize("node_ranks", [1, 2])
@pytest.mark.parametrize("options", ["--batch 3", "--norm-group 4", "--norm-group 5"])
def test_batch_norm_across_nodes(tmp_path, options, node_ranks):
    shape, machine = (12, 12, 1), ["--node-ranks", node_ranks, "--threads", 2]
    data = make_data(tmp_path, shape)
    check_gradients(tmp_path, shape, data, f"--activation tanh {options}", [5], machine=machine)


@pytest.mark.parametrize(
    "shape, options",
    [
        ((50, 2), "--loss wgan-gp"),
        ((8, 7, 13, 1), "--loss wgan"),
        ((14, 16, 13, 4), "--loss wgan-gp"),  # large enough for Winograd
        ((30, 5, 2), "--loss wgan-gp --extra-layers 1"),
        ((12, 12, 2), "--arch mlp --critic-arch dcgan --critic-width 8 --batch-norm both"),
        ((12, 12, 2), "--arch dcgan --critic-arch mlp --critic-width 8 --batch-norm both"),
    ],
)
def test_other_shapes_and_networks(tmp_path, shape, options):
    check_gradients(
        tmp_path, shape, make_data(tmp_path, shape), f"--activation tanh {options}", [3]
    )


@pytest.mark.parametrize("arch", SHAPES)
@pytest.mark.parametrize("labels", [np.arange(50) % 3, np.linspace(0, 1, 100).reshape(50, 2)])
def test_conditions(tmp_path, arch, labels):
    np.save(tmp_path / "labels.npy", labels)
    data = [*make_data(tmp_path, SHAPES[arch]), "--condition", tmp_path / "labels.npy"]
    check_gradients(
        tmp_path, SHAPES[arch], data, f"--loss wgan-gp --arch {arch} --activation tanh", [3]
    )


@pytest.mark.parametrize(
    "shape, options",
    [
        ((13, 20, 3), "--loss hinge --augment strong --anchor 0.5"),
        ((12, 12, 1), "--loss wgan-gp --augment light --arch resnet"),
    ],
)
def test_augmentation_and_the_anchor(tmp_path, shape, options):
    data = make_data(tmp_path, shape)
    check_gradients(tmp_path, shape, data, f"--activation tanh {options}", [1, 3])


def make_table(folder):
    rng = np.random.default_rng(0)
    rows = [
        f"{rng.choice(list('abc'))},{rng.normal():.4f},{rng.choice(list('xy'))}" for _ in range(60)
    ]
    (folder / "table.csv").write_text("\n".join(["kind,size,side", *rows]))
    return ["--data", folder / "table.csv"]


@pytest.mark.parametrize("temperature", [0, 0.5])
def test_the_categories_of_a_table(tmp_path, temperature):
    options = f"--loss wgan-gp --activation tanh --temperature {temperature}"
    check_gradients(tmp_path, (6,), make_table(tmp_path), options, [1, 3])


GRAPHS = {
    "resnet": ((12, 10, 2), "--arch resnet"),
    "periodic": ((16, 16, 1), f"--networks {ROOT}/data/networks/periodic.txt"),
    "every-operation": ((6, 5, 4, 2), f"--networks {ROOT}/tests/crosscheck/every-operation.txt"),
}
NEWER_FORMS = [
    "wgan --margin 0.1",
    "wgan-gp --penalty-form one-sided --margin 1",
    "wgan-gp --penalty-form zero-centred --penalty-every 4",
]


def graph_options(folder, graph):
    """With tanh for every activation, and a class and two numbers as the condition."""
    shape, options = GRAPHS[graph]
    data = make_data(folder, shape)
    if graph == "periodic":
        text = Path(options.split()[1]).read_text().replace("leaky-relu", "tanh")
        text = text.replace("grid=8x8", "grid=2x2").replace("grid=16x16", "grid=4x4")
        text = text.replace("grid=32x32", "grid=8x8").replace("grid=64x64", "grid=16x16")
        (folder / "networks.txt").write_text(text)
        return shape, data, f"--networks {folder}/networks.txt"
    rows = [f"{'abc'[i % 3]},{i / 50},{i * i % 7 + 0.5}" for i in range(50)]
    (folder / "labels.csv").write_text("\n".join(["kind,mass,spin", *rows]))
    return shape, [*data, "--condition", folder / "labels.csv"], f"{options} --activation tanh"


@pytest.mark.parametrize("loss", LOSSES + NEWER_FORMS)
@pytest.mark.parametrize("graph", GRAPHS)
def test_graphs_under_every_loss(tmp_path, graph, loss):
    shape, data, options = graph_options(tmp_path, graph)
    check_gradients(tmp_path, shape, data, f"{options} --loss {loss}", [1, 3])


def test_a_resnet_with_batch_norm(tmp_path):
    shape, data, options = graph_options(tmp_path, "resnet")
    check_gradients(tmp_path, shape, data, f"{options} --loss hinge --batch-norm both", [1, 3])


@pytest.mark.parametrize("arch", ["mlp", "resnet"])
def test_fourier_features_of_a_table(tmp_path, arch):
    options = f"--loss wgan-gp --activation tanh --fourier 3 --arch {arch}"
    check_gradients(tmp_path, (6,), make_table(tmp_path), options, [1, 3])


class Muon:
    """Muon on the hidden matrices, and Adam at 0.35 of the rate on the rest."""

    def __init__(self, network, is_critic):
        matrices = [p for p in network.parameters() if p.dim() > 1]
        self.momenta = {p: torch.zeros_like(p) for p in (matrices[:-1] if is_critic else matrices)}
        others = [p for p in network.parameters() if p not in self.momenta]
        self.adam = torch.optim.Adam(others, betas=(0.5, 0.99))
        self.zero_grad, self.param_groups = network.zero_grad, [{}]

    def step(self):
        rate = self.param_groups[0]["lr"]
        self.adam.param_groups[0]["lr"] = 0.35 * rate
        self.adam.step()
        for parameter, momentum in self.momenta.items():
            x = momentum.lerp_(parameter.grad, 0.5).flatten(1)
            x = x / x.norm()
            for _ in range(4):
                gram = x @ x.T
                x = 3.4445 * x + (-4.775 * gram + 2.0315 * gram @ gram) @ x
            parameter.data -= rate * 0.2 * max(x.shape) ** 0.5 * x.view_as(parameter)


@pytest.mark.parametrize(
    "optimizer, shape, more, machine",
    [
        ("rmsprop", (7,), "", []),
        ("adam", (7,), "", []),
        ("adam", (7,), "--loss wgan-gp --penalty-every 4", []),
        ("muon", (7,), "", []),
        ("muon", (7,), "--width 256 --loss wgan-gp", ["--node-ranks", 2, "--threads", 2]),
        ("muon", (12, 10, 2), "--arch resnet --loss wgan-gp", ["--node-ranks", 1]),
    ],
)
def test_three_steps_of_updates_clipping_decay_and_averaging(
    tmp_path, optimizer, shape, more, machine
):
    options = f"{SMALL} --activation tanh --optimizer {optimizer} --beta1 0.5 --beta2 0.99 "
    options += "--critic-steps 2 --clip 0.3 --lr-critic 2e-3 --lr-final 0.5 --ema 0.2 " + more
    reference = start(tmp_path, shape, [*make_data(tmp_path, shape), *options.split()])
    generator, critic = reference.generator, reference.critic
    initial = {
        name: tensors(checkpoint_of(tmp_path / "start"), name) for name in ("generator", "critic")
    }
    average = dict(initial["generator"])

    def optimizer_for(network):
        if optimizer == "muon":
            return Muon(network, network is critic)
        if optimizer == "adam":
            return torch.optim.Adam(network.parameters(), betas=(0.5, 0.99))
        return torch.optim.RMSprop(network.parameters())

    def descend(chosen, loss, rate):
        chosen.param_groups[0]["lr"] = rate
        chosen.zero_grad()
        loss.backward()
        chosen.step()

    for_generator, for_critic = optimizer_for(generator), optimizer_for(critic)
    for step, decay in enumerate([1, 0.75, 0.5]):
        for i in range(2):
            descend(for_critic, reference.critic_loss(2 * step + i, 3 * step + i), 2e-3 * decay)
            for parameter in critic.parameters() if "wgan-gp" not in more else []:
                parameter.data.clamp_(-0.3, 0.3)
        descend(for_generator, reference.generator_loss(step, 3 * step + 2), 1e-3 * decay)
        kept = min(0.2, (step + 1) / (step + 10))
        average = {k: kept * average[k] + (1 - kept) * v for k, v in generator.state_dict().items()}

    checkpoint = train(tmp_path, 3, 3, *machine)
    for group, origin, weights in [
        ("generator", "generator", average),
        ("training/generator/parameters", "generator", generator.state_dict()),
        ("critic", "critic", critic.state_dict()),
    ]:
        moved = [
            {k: w[k] - initial[origin][k] for k in w} for w in (tensors(checkpoint, group), weights)
        ]
        assert_close(*moved, 1e-3)


def test_the_documented_lines_draw_the_same_samples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data = make_data(tmp_path, (32, 32, 3))
    run(*data, "--out", "run", "--width", 8, "--steps", 3, "--critic-warmup", 0, "--lr", 0.01)
    shutil.copy(checkpoint_of(tmp_path / "run"), "checkpoint.h5")
    np.save("latents.npy", np.random.default_rng(1).normal(size=(9, 100)).astype(np.float32))
    run("sample", "run", "--latent", "latents.npy", "-o", "samples.npy")
    (lines,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/checkpoints.md").read_text(), re.S)
    torch.set_default_dtype(torch.float32)
    try:
        exec(lines, names := {})
    finally:
        torch.set_default_dtype(torch.float64)
    ours = np.load("samples.npy")
    assert ours.std() > 10
    assert np.abs(names["images"].numpy() - ours).max() < 0.51
