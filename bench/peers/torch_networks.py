"""wgan_dist's networks in PyTorch. A dcgan's axes must all be halved equally often."""

from torch import nn
from workloads import Workload


def mlp(sizes: list[int]) -> nn.Sequential:
    layers: list[nn.Module] = []
    for fan_in, fan_out in zip(sizes, sizes[1:], strict=False):
        layers += [nn.Linear(fan_in, fan_out), nn.ReLU(True)]
    return nn.Sequential(*layers[:-1])


def dcgan(w: Workload) -> tuple[nn.Sequential, nn.Sequential]:
    large, *extents = w.shape
    down, up, norm = (
        getattr(nn, f"{name}{len(extents)}d") for name in ("Conv", "ConvTranspose", "BatchNorm")
    )
    critic: list[nn.Module] = []
    generator: list[nn.Module] = [nn.Tanh()]
    small = w.width
    while max(extents) >= 6:
        has_norm = bool(critic) and w.loss not in ("wgan-gp", "wgan-sn")
        critic += [down(large, small, 4, 2, 1, bias=False), *[norm(small)] * has_norm]
        critic.append(nn.LeakyReLU(0.2, True))
        odd = [extent % 2 for extent in extents]
        generator[:0] = [norm(small), nn.ReLU(True), up(small, large, 4, 2, 1, odd, bias=False)]
        large, small = small, min(2 * small, 8 * w.width)
        extents = [extent // 2 for extent in extents]
    critic.append(down(large, 1 + w.classes, extents, bias=False))
    generator.insert(0, up(w.latent + w.classes, large, extents, bias=False))
    return nn.Sequential(*generator), nn.Sequential(*critic)


def networks(w: Workload) -> tuple[nn.Sequential, nn.Sequential]:
    """The generator and the critic."""
    if w.arch == "dcgan":
        generator, critic = dcgan(w)
    else:
        hidden = [w.width] * 3
        generator = mlp([w.latent + w.classes, *hidden, w.shape[0]])
        critic = mlp([w.shape[0] + w.classes, *hidden, 1])
    for layer in critic:
        if w.loss == "wgan-sn" and hasattr(layer, "weight"):
            nn.utils.spectral_norm(layer)
    return generator, critic


def latent_shape(w: Workload, count: int) -> tuple[int, ...]:
    return (count, w.latent + w.classes, *[1] * (len(w.shape) - 1))
