"""Networks from their text, as docs/networks.md describes them. Tensors have channels first."""

import math

import torch
import torch.nn.functional as F
from torch import nn

ACTIVATIONS = {
    "relu": nn.ReLU,
    "leaky-relu": lambda: nn.LeakyReLU(0.2),
    "tanh": nn.Tanh,
    "sigmoid": nn.Sigmoid,
}
FLAGS = {"bias", "wrap", "penalty-here", *ACTIVATIONS}


def flat(x):
    return x.movedim(1, -1).flatten(1)


def shaped(x, grid):
    return x.reshape(len(x), *grid, -1).movedim(-1, 1)


def spread(second, first):
    """A flat vector at every point of a grid."""
    if second.dim() == first.dim():
        return second
    return second.reshape(*second.shape, *[1] * (first.dim() - 2)).expand(-1, -1, *first.shape[2:])


def convolve(x, weight, stride, pad, wraps):
    for axis, (width, wrap) in enumerate(zip(pad, wraps, strict=True), 2):
        if width:
            ends = x.narrow(axis, -width, width), x.narrow(axis, 0, width)
            x = torch.cat([ends[0] * wrap, x, ends[1] * wrap], axis)
    return getattr(F, f"conv{len(pad)}d")(x, weight, stride=stride)


def cell_means(x, grid):
    """Over the cells that nearest-neighbour interpolation from `grid` would fill."""
    for axis, size in enumerate(grid, 2):
        cells = F.one_hot(torch.arange(x.shape[axis]) * size // x.shape[axis]).to(x.dtype)
        x = (x.movedim(axis, -1) @ (cells / cells.sum(0))).movedim(-1, axis)
    return x


class Layer(nn.Module):
    """One line. It makes its parameters when it first runs."""

    def __init__(self, line, before, sample_shape):
        super().__init__()
        self.name, _, self.operation, *words = line.split()
        self.settings = dict(word.split("=") for word in words if "=" in word)
        self.flags = FLAGS & set(words)
        self.inputs = [word for word in words if "=" not in word and word not in FLAGS] or [before]
        own = {"grid": "x".join(map(str, sample_shape[:-1])), "channels": str(sample_shape[-1])}
        self.settings |= {
            key: own[key] for key, value in self.settings.items() if value == "sample"
        }

    def sizes(self, key, axes=1, usual=None):
        given = [int(n) for n in self.settings.get(key, "").split("x") if n]
        if not given:
            return [] if usual is None else [usual] * axes
        return given * axes if len(given) == 1 else given

    def parameter(self, name, *shape):
        if not hasattr(self, name):
            self.register_parameter(name, nn.Parameter(torch.ones(shape)))
        return getattr(self, name)

    def channels(self, x):
        return self.sizes("channels", usual=x.shape[1])[0]

    def with_bias(self, x):
        return (
            x + spread(self.parameter("bias", x.shape[1])[None], x) if "bias" in self.flags else x
        )

    def geometry(self, axes):
        kernel = self.sizes("kernel", axes, 3)
        pad = self.sizes("pad", axes) or [(k - 1) // 2 for k in kernel]
        named = "dhw" if "wrap" in self.flags else self.settings.get("wrap", "")
        return kernel, (self.sizes("stride", axes, 1), pad, [a in named for a in "dhw"[-axes:]])

    def dense(self, x):
        grid = self.sizes("grid")
        weight = self.parameter("weight", self.channels(x) * math.prod(grid), x[0].numel())
        return shaped(self.with_bias(flat(x) @ weight.T), grid)

    def conv(self, x):
        kernel, geometry = self.geometry(x.dim() - 2)
        weight = self.parameter("weight", self.channels(x), x.shape[1], *kernel)
        return self.with_bias(convolve(x, weight, *geometry))

    def deconv(self, x):
        """The adjoint of a convolution."""
        grid = self.sizes("grid")
        kernel, geometry = self.geometry(len(grid))
        weight = self.parameter("weight", x.shape[1], self.channels(x), *kernel)
        large = torch.zeros(len(x), self.channels(x), *grid, requires_grad=True)
        small = convolve(large, weight, *geometry)
        (out,) = torch.autograd.grad(small, large, x.view_as(small), create_graph=True)
        return self.with_bias(out)

    def batchnorm(self, x):
        weight, bias = (self.parameter(name, x.shape[1]) for name in ("weight", "bias"))
        for name in ("running_mean", "running_var"):
            self.register_buffer(name, torch.zeros(x.shape[1]))
        self.register_buffer("num_batches_tracked", torch.tensor(0))
        return F.batch_norm(x, None, None, weight, bias, training=True)

    def add(self, x, y):
        return x + spread(y, x)

    def concat(self, x, y):
        return torch.cat([x, spread(y, x)], 1)

    def reshape(self, x):
        return shaped(flat(x), self.sizes("grid")) if self.settings.keys() - {"skip"} else x

    def upsample(self, x):
        factor = self.sizes("factor", x.dim() - 2, 2)
        grid = self.sizes("grid") or [n * f for n, f in zip(x.shape[2:], factor, strict=True)]
        return F.interpolate(x, grid, mode="nearest")

    def downsample(self, x):
        factor = self.sizes("factor", x.dim() - 2, 2)
        grid = self.sizes("grid") or [n // f for n, f in zip(x.shape[2:], factor, strict=True)]
        return cell_means(x, grid)

    def mean(self, x):
        return x.flatten(2).mean(2)

    def inject(self, x, noise):
        return x + spread(self.parameter("weight", x.shape[1])[None], x) * noise

    def modulate(self, x, style):
        scale, shift = spread(style, x).chunk(2, 1)
        return x * (1 + scale) + shift

    def project(self, scores, classes):
        return flat(scores)[:, :1] + (flat(scores)[:, 1:] * classes).sum(1, keepdim=True)

    def fourier(self, x, waved):
        frequencies = [2 << i for i in range(self.sizes("frequencies", usual=4)[0])]
        waves = [w(f * x[:, waved]) / f**0.5 for f in frequencies for w in (torch.sin, torch.cos)]
        return torch.cat([x, *waves], 1)


class Graph(nn.Module):
    def __init__(self, lines, shape, classes, one_hots):
        super().__init__()
        self.shape, self.class_count, name = shape, classes, None
        self.waved = [
            c for c in range(shape[-1]) if not any(r.start <= c < r.stop for r in one_hots)
        ]
        self.order = []
        for line in lines:
            self.order.append(layer := Layer(line, name, shape))
            self.add_module(name := layer.name, layer)
        views = [n for n in self.order if n.operation == "sample" or "penalty-here" in n.flags]
        self.view_layer = views[-1] if views else None

    def compute(self, layer, values):
        inputs = [values[name] for name in layer.inputs]
        more = [self.waved] if layer.operation == "fourier" else []
        x = getattr(layer, layer.operation)(*inputs, *more)
        if "skip" in layer.settings:
            x = x + values[layer.settings["skip"]]
        for name in layer.flags & ACTIVATIONS.keys():
            x = ACTIVATIONS[name]()(x)
        return x

    def view(self, sample):
        """What the penalty is taken at, flat. The lines before it depend on the sample alone."""
        values = {self.order[0].name: shaped(sample, self.shape[:-1])}
        for layer in self.order[1 : self.order.index(self.view_layer) + 1]:
            values[layer.name] = self.compute(layer, values)
        self.view_grid = values[self.view_layer.name].shape[2:]
        return flat(values[self.view_layer.name])

    def forward(self, condition, latent=None, noise=None, view=None):
        parts = {"condition": condition, "classes": condition[:, : self.class_count]}
        parts["numbers"] = condition[:, self.class_count :]
        values, first = {}, 0
        if self.view_layer:
            values[self.view_layer.name] = shaped(view, self.view_grid)
            first = self.order.index(self.view_layer) + 1
        for layer in self.order[first:]:
            grid = layer.sizes("grid")
            if layer.operation == "latent":
                values[layer.name] = shaped(latent, grid)
            elif layer.operation == "noise":
                count = math.prod(grid) * layer.sizes("channels")[0]
                values[layer.name], noise = shaped(noise[:, :count], grid), noise[:, count:]
            elif layer.operation in parts:
                values[layer.name] = parts[layer.operation]
            else:
                values[layer.name] = self.compute(layer, values)
        return flat(values[layer.name])


def read_networks(text, shape, classes, conditions, one_hots):
    sections = text.removeprefix("[generator]").split("[critic]")
    lines = [[line.split("#")[0] for line in part.strip().splitlines()] for part in sections]
    generator, critic = (Graph(some, shape, classes, one_hots) for some in lines)
    condition, plenty = torch.zeros(2, conditions), torch.zeros(2, 1 << 16)
    latent = next(layer for layer in generator.order if layer.operation == "latent")
    size = math.prod(latent.sizes("grid")) * latent.sizes("channels")[0]
    samples = generator(condition, latent=plenty[:, :size], noise=plenty)
    critic(condition, view=critic.view(samples))
    return generator, critic
