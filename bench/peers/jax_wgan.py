#!/usr/bin/env python3
"""Times the dense workloads in JAX, with a whole step compiled by XLA.

    jax_wgan.py table-gp

Prints one JSON line. It uses every core that the process may run on.
"""

import argparse
import json
import resource
import statistics
import time
from typing import Any

import jax
import jax.numpy as jnp
from jax import random, tree
from workloads import CRITIC_UPDATES, add_arguments, chosen_workload

Array = Any
Layers = list[tuple[Array, Array]]  # weights and biases
Net = tuple[Layers, Layers]  # parameters, and their mean squared gradients
State = tuple[Net, Net, Array]  # generator, critic, random key

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
add_arguments(parser)
args = parser.parse_args()
arch, shape, latent, width, batch, loss_name, classes = chosen_workload(args)
if arch != "mlp" or classes or loss_name not in ("wgan", "wgan-gp"):
    parser.error("only dense networks without classes, with clipping or the penalty")
columns, penalised = shape[0], loss_name == "wgan-gp"


def network(key: Array, sizes: list[int]) -> Net:
    keys = random.split(key, len(sizes) - 1)
    layers = [
        (random.uniform(k, (m, n), minval=-1) / m**0.5, jnp.zeros(n))
        for k, m, n in zip(keys, sizes, sizes[1:], strict=False)
    ]
    return layers, tree.map(jnp.zeros_like, layers)


def forward(layers: Layers, x: Array) -> Array:
    for weight, bias in layers[:-1]:
        x = jax.nn.relu(x @ weight + bias)
    return x @ layers[-1][0] + layers[-1][1]


def descend(net: Net, grads: Layers) -> Net:
    """RMSProp; Adam with beta1 = 0 costs the same."""
    layers, squares = net
    squares = tree.map(lambda s, g: 0.99 * s + 0.01 * g * g, squares, grads)
    layers = tree.map(lambda p, g, s: p - 5e-5 * g / (jnp.sqrt(s) + 1e-8), layers, grads, squares)
    return layers, squares


def critic_loss(layers: Layers, real: Array, fake: Array, key: Array) -> Array:
    scores = forward(layers, jnp.concatenate([fake, real]))
    loss = scores[:batch].mean() - scores[batch:].mean()
    if penalised:
        mix = random.uniform(key, (batch, 1))
        slope = jax.grad(lambda x: forward(layers, x).sum())(mix * real + (1 - mix) * fake)
        loss += 10 * jnp.mean((jnp.sqrt((slope**2).sum(1) + 1e-12) - 1) ** 2)
    return loss


def step(state: State, data: Array) -> State:
    generator, critic, key = state
    key, noise = random.split(key)
    for fake in forward(generator[0], random.normal(noise, (CRITIC_UPDATES, batch, latent))):
        key, pick, mix = random.split(key, 3)
        real = data[random.randint(pick, (batch,), 0, len(data))]
        critic = descend(critic, jax.grad(critic_loss)(critic[0], real, fake, mix))
        if not penalised:
            critic = tree.map(lambda p: p.clip(-0.01, 0.01), critic[0]), critic[1]
    key, noise = random.split(key)
    z = random.normal(noise, (batch, latent))
    grads = jax.grad(lambda layers: -forward(critic[0], forward(layers, z)).mean())(generator[0])
    return descend(generator, grads), critic, key


keys = random.split(random.key(0), 4)
state = (
    network(keys[0], [latent, width, width, width, columns]),
    network(keys[1], [columns, width, width, width, 1]),
    keys[2],
)
data = random.uniform(keys[3], (2048, columns), minval=-1)
compiled = jax.jit(step, donate_argnums=0)
times: list[float] = []
while len(times) < 6 or sum(times[3:]) < args.seconds:
    start = time.perf_counter()
    state = jax.block_until_ready(compiled(state, data))
    times.append(time.perf_counter() - start)
peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
print(
    json.dumps(
        {**vars(args), "step_ms": round(1e3 * statistics.median(times[3:]), 2), "peak_mb": peak_mb}
    )
)
