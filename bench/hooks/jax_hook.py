"""Time inside Monitor at its defaults, in a JAX loop that gives it the weights and the loss."""

import json
import tempfile
import time
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

import tensorglass

STEPS = 10_000
STEPS_WITHOUT = 2000
WIDTH = 500


def loss_of(layers: Any, batch: Any) -> Any:
    x = batch
    for layer in layers:
        x = jnp.tanh(x @ layer["kernel"] + layer["bias"])
    return jnp.mean((x - batch) ** 2)


def descend(layers: Any, batch: Any) -> Any:
    loss, gradients = jax.value_and_grad(loss_of)(layers, batch)
    return jax.tree.map(lambda w, g: w - 0.001 * g, layers, gradients), loss


def main() -> None:
    random = np.random.default_rng(0)

    def normal(*shape: int) -> Any:
        return jnp.asarray(random.normal(scale=WIDTH**-0.5, size=shape))

    layers = [{"kernel": normal(WIDTH, WIDTH), "bias": normal(WIDTH)} for _ in range(4)]
    batch = normal(2, WIDTH)
    train_step = jax.jit(descend, donate_argnums=0)
    layers, loss = jax.block_until_ready(train_step(layers, batch))

    # Each step is waited for, or the monitor would be charged for the steps still in the queue.
    start = time.perf_counter()
    for _ in range(STEPS_WITHOUT):
        layers, loss = jax.block_until_ready(train_step(layers, batch))
    without = (time.perf_counter() - start) / STEPS_WITHOUT

    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        monitor = tensorglass.Monitor(folder)
        inside = time.perf_counter() - start
        for step in range(STEPS):
            layers, loss = jax.block_until_ready(train_step(layers, batch))
            entered = time.perf_counter()
            monitor.step(step, {"weights": layers}, scalars={"loss": loss})
            inside += time.perf_counter() - entered
        entered = time.perf_counter()
        monitor.close()
        end = time.perf_counter()
        inside += end - entered
        points = len(tensorglass.read(folder).scalars(".", "norms/weights"))
        profiles = list(Path(folder).rglob("*.xplane.pb"))
    if points < STEPS // 100 or len(profiles) != 1:
        raise SystemExit(f"The monitor wrote {points} norms and {len(profiles)} profiles")
    result = {
        "micros_per_step": 1e6 * inside / STEPS,
        "steps": STEPS,
        "parameters": sum(leaf.size for leaf in jax.tree.leaves(layers)),
        "step_micros_without": 1e6 * without,
        "step_micros_with": 1e6 * (end - start) / STEPS,
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main()
