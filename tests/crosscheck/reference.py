"""The networks and losses written plainly in PyTorch, in double, with autograd."""

import math

import h5py
import numpy as np
import torch
import torch.nn.functional as F
from graph import ACTIVATIONS, read_networks
from program import read_config
from program import run as run_program
from torch import nn

torch.set_default_dtype(torch.float64)
torch.set_num_threads(1)


def tensors(path, group):
    with h5py.File(path) as file:
        return {k: torch.tensor(np.array(v)).double() for k, v in file.get(group, {}).items()}


def dense_layers(sizes):
    return lambda i, bias: nn.Linear(sizes[i], sizes[i + 1], bias=bias), len(sizes) - 1


def convolutions(extent, channels, vector, width, extra, transposed):
    """Halves each axis of 6 or more, doubling the channels, then covers what is left."""
    axes, stages = len(extent), []

    def add(out, halve):
        nonlocal extent, channels
        halved = [halve and n >= 6 for n in extent]
        kernel = [4 if h else 3 if n > 1 else 1 for h, n in zip(halved, extent, strict=True)]
        odd = [n % 2 * h for h, n in zip(halved, extent, strict=True)]
        stages.append(
            (channels, out, kernel, [1 + h for h in halved], [min(k - 1, 1) for k in kernel], odd)
        )
        extent, channels = [n >> h for h, n in zip(halved, extent, strict=True)], out

    add(width, True)
    for _ in range(extra):
        add(width, False)
    while max(extent) >= 6:
        add(min(2 * channels, 8 * width), True)
    stages.append((channels, vector, extent, 1, 0, 0))

    def layer(i, bias):
        large, small, kernel, stride, pad, odd = stages[~i if transposed else i]
        if transposed:
            kind = getattr(nn, f"ConvTranspose{axes}d")
            return kind(small, large, kernel, stride, pad, odd, bias=False)
        return getattr(nn, f"Conv{axes}d")(large, small, kernel, stride, pad, bias=False)

    return layer, len(stages)


def stack(layer, count, activation, normed_from, axes):
    modules = []
    for i in range(count - 1):
        normed = normed_from is not None and i >= normed_from
        modules.append(linear := layer(i, not normed))
        if normed:
            outputs = linear.out_channels if axes else linear.out_features
            modules.append(getattr(nn, f"BatchNorm{max(axes, 1)}d")(outputs))
        modules.append(ACTIVATIONS[activation]())
    return nn.Sequential(*modules, layer(count - 1, True))


def draw_category(logits, gumbel, temperature):
    """Gumbel-softmax, or at temperature 0 a hard draw with the ReinMax gradient."""
    if temperature:
        return ((logits + gumbel) / temperature).softmax(1)
    drawn = F.one_hot((logits + gumbel).argmax(1), logits.shape[1])
    halfway = (drawn + logits.softmax(1)) / 2
    surrogate = 2 * ((halfway.log() - logits).detach() + logits).softmax(1) - logits.softmax(1) / 2
    return drawn + surrogate - surrogate.detach()


def augment(image, draws, chance):
    """One image, with channels last. The draws for axes that it lacks come first."""
    shifts, blanks, recolours = draws[:3] < chance
    grid = image.shape[:-1]
    places = torch.stack(torch.meshgrid(*map(torch.arange, grid), indexing="ij"), -1)
    sizes = torch.tensor(grid)
    if shifts:
        longest = (sizes / 8 + 0.5).long()
        by = (draws[3:6][-len(grid) :] * (2 * longest + 1)).long() - longest
        inside = ((places >= by) & (places - by < sizes)).all(-1, keepdim=True)
        image = image.roll(by.tolist(), [*range(len(grid))]).masked_fill(~inside, -1)
    if blanks:
        length = (sizes + 1) // 2
        first = (draws[6:9][-len(grid) :] * sizes).long() - length // 2
        image = image.masked_fill(((places >= first) & (places < first + length)).all(-1, True), -1)
    if recolours:
        brightness, saturation, contrast = 2 * draws[9:] - 1
        image = image + 0.15 * brightness
        image = torch.lerp(image.mean(-1, keepdim=True), image, 1 + 0.3 * saturation)
        image = torch.lerp(image.mean(), image, 1 + 0.2 * contrast)
    return image


class Reference:
    """The losses. `shape` is one sample's, channels last. Samples are passed around flat in that
    order."""

    def __init__(self, run, inputs, shape):
        self.config = read_config(run)
        self.inputs, self.shape = inputs, shape
        with h5py.File(inputs) as file:
            self.bounded, self.classes = file.attrs["bounded"], int(file.attrs["classes"])
        self.one_hots = [
            slice(int(one_hot[0, 0]), int(one_hot.sum()))
            for one_hot in tensors(inputs, "one_hot").values()
        ]

    def input(self, name, index):
        return tensors(self.inputs, name)[str(index)]

    def generate(self, update, condition):
        x = self.run_generator(update, condition).clone()
        gumbel = -(-self.input("category_noise", update).log()).log()
        for run in self.one_hots:
            temperature = float(self.config["temperature"])
            x[:, run] = draw_category(x[:, run].clone(), gumbel[:, run], temperature)
        return x

    def augmented(self, x, minibatch):
        chance = {"light": 0.3, "strong": 0.9}.get(self.config["augment"])
        if not chance:
            return x
        pairs = zip(x.reshape(-1, *self.shape), self.input("augmentation", minibatch), strict=True)
        return torch.stack([augment(image, draws, chance).flatten() for image, draws in pairs])

    def penalty(self, critic_update, real, fake, condition):
        share = self.input("mixing", critic_update)
        mixed = (share * self.view(real) + (1 - share) * self.view(fake)).requires_grad_()
        (slope,) = torch.autograd.grad(self.score(mixed, condition).sum(), mixed, create_graph=True)
        norm = slope.norm(dim=1)
        excess = {"two-sided": norm - 1, "one-sided": (norm - 1).relu(), "zero-centred": norm}
        return float(self.config["penalty"]) * excess[self.config["penalty-form"]].square().mean()

    def critic_loss(self, critic_update, update):
        real, condition = (self.input(name, critic_update) for name in ("real", "real_condition"))
        fake = self.generate(update, condition).detach()
        squares = fake.square().sum(), real.square().sum()
        self.excess = (squares[0] - squares[1]) / sum(squares)
        fake, real = self.augmented(fake, 2 * update), self.augmented(real, 2 * update + 1)
        on_real, on_fake = (self.score(self.view(x), condition) for x in (real, fake))
        if self.config["loss"].startswith("gan"):
            return F.softplus(-on_real).mean() + F.softplus(on_fake).mean()
        loss = on_fake.mean() - on_real.mean()
        if margin := float(self.config["margin"]):
            loss = (margin + on_fake).relu().mean() + (margin - on_real).relu().mean()
        every = int(self.config["penalty-every"])
        if self.config["loss"] == "wgan-gp" and critic_update % every == 0:
            loss = loss + every * self.penalty(critic_update, real, fake, condition)
        return loss

    def generator_loss(self, step, update):
        condition = self.input("drawn_condition", step)
        fake = self.generate(update, condition)
        pull = float(self.config["anchor"]) * self.excess * F.normalize(fake.detach(), dim=(0, 1))
        fake.register_hook(lambda gradient: gradient + gradient.norm() * pull)
        scores = self.score(self.view(self.augmented(fake, 2 * update)), condition)
        terms = {"gan": F.softplus(-scores), "gan-minimax": -F.softplus(scores)}
        return terms.get(self.config["loss"], -scores).mean()


class GraphReference(Reference):
    """Any networks, from their text."""

    def __init__(self, run, inputs, shape):
        super().__init__(run, inputs, shape)
        conditions = self.input("real_condition", 0).shape[1]
        text = run_program("info", run, "--networks").stdout
        self.generator, self.critic = read_networks(
            text, shape, self.classes, conditions, self.one_hots
        )

    def run_generator(self, update, condition):
        latent, noise = self.input("latent", update), self.input("noise", update)
        return self.generator(condition, latent=latent, noise=noise)

    def view(self, x):
        return self.critic.view(x)

    def score(self, view, condition):
        return self.critic(condition, view=view)[:, 0]


class ChainReference(Reference):
    """An mlp or a dcgan as a torch.nn.Sequential, from the options alone."""

    def __init__(self, run, inputs, shape):
        super().__init__(run, inputs, shape)
        conditions = self.input("real_condition", 0).shape[1]
        self.projected = self.classes if self.config["critic-arch"] == "dcgan" else 0
        self.generator = self.build("", int(self.config["latent"]) + conditions, 0)
        self.critic = self.build("critic-", 1 + self.projected, conditions - self.projected)

    def build(self, prefix, vector, appended):
        config, is_generator = self.config, not prefix
        width, axes = int(config[prefix + "width"]), 0
        if config[prefix + "arch"] == "mlp":
            sizes = [math.prod(self.shape) + appended, *[width] * int(config["depth"]), vector]
            layers = dense_layers(sizes[::-1] if is_generator else sizes)
        else:
            *extent, channels = self.shape
            extra, axes = int(config["extra-layers"]), len(extent)
            layers = convolutions(extent, channels + appended, vector, width, extra, is_generator)
        normed = config["batch-norm"] in ("both", "generator" if is_generator else "critic")
        normed_from = int(not is_generator) if normed else None
        return stack(*layers, config[prefix + "activation"], normed_from, axes)

    def in_groups(self, network, x):
        return torch.cat(
            [network(part) for part in x.split(int(self.config["norm-group"]) or len(x))]
        )

    def run_generator(self, update, condition):
        x = torch.cat([self.input("latent", update), condition], 1)
        if self.config["arch"] == "dcgan":
            x = x.reshape(*x.shape, *[1] * (len(self.shape) - 1))
        x = self.in_groups(self.generator, x).movedim(1, -1).flatten(1)
        return x.tanh() if self.bounded else x

    def view(self, x):
        return x

    def score(self, x, condition):
        classes, appended = condition[:, : self.projected], condition[:, self.projected :]
        if self.config["critic-arch"] == "dcgan":
            x = x.reshape(len(x), -1, self.shape[-1])
            x = torch.cat([x, appended[:, None].expand(-1, x.shape[1], -1)], 2)
            x = x.reshape(len(x), *self.shape[:-1], -1).movedim(-1, 1)
        else:
            x = torch.cat([x, appended], 1)
        outputs = self.in_groups(self.critic, x).flatten(1)
        return outputs[:, 0] + (outputs[:, 1:] * classes).sum(1)
