"""Fits a sine wave in a plain JAX loop, with weights, gradients and a profile logged.

python jax_regression.py LOGDIR
tensorglass LOGDIR
"""

import argparse

import jax
import jax.numpy as jnp
import numpy as np

import tensorglass

Weights = dict[str, jax.Array]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("logdir")
args = parser.parse_args()

x = np.linspace(-3, 3, 128)[:, None]


def loss_of(weights: Weights) -> jax.Array:
    predicted = jnp.tanh(x @ weights["hidden"] + weights["bias"]) @ weights["output"]
    return jnp.mean((predicted - jnp.sin(x)) ** 2)


def descend(weights: Weights) -> tuple[Weights, Weights, jax.Array]:
    loss, gradients = jax.value_and_grad(loss_of)(weights)
    return jax.tree.map(lambda w, g: w - 0.02 * g, weights, gradients), gradients, loss


train_step = jax.jit(descend, donate_argnums=0)
random = np.random.default_rng(0)
shapes = {"hidden": (1, 32), "bias": (32,), "output": (32, 1)}
weights = {name: jnp.asarray(random.normal(size=shape)) for name, shape in shapes.items()}

with tensorglass.Monitor(args.logdir) as monitor:
    for step in range(2001):
        weights, gradients, loss = train_step(weights)
        # Arrays, not floats: only the steps that are logged wait for the device.
        monitor.step(step, {"weights": weights, "gradients": gradients}, scalars={"loss": loss})
