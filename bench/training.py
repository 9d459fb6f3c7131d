"""What logging costs a trainer. Each script prints JSON, in its framework's environment."""

import functools
import json
import os
import statistics
import subprocess
from collections.abc import Iterator

from bench.report import Row, duration, speedup_row
from bench.settings import ROOT, Settings

# Each hook's name, environment and script.
HOOKS = [
    ("`estimator.Hook`", "estimator", "estimator_hook"),
    ("`keras.Callback`", "keras", "keras_hook"),
    ("`torch.watch`", "torch", "torch_hook"),
    ("`Monitor` under JAX", "keras", "jax_hook"),
]
MOST_HOOK_MICROS = 100
# Each has its Keras backend too, and the prefix of its model's figures.
ARMED_HOOKS = [
    ("PyTorch", "torch", "torch_debug", "", [""]),
    ("Estimator", "estimator", "estimator_debug", "", [""]),
    ("Keras on TensorFlow", "keras", "keras_debug", "tensorflow", ["", "dense_"]),
    ("Keras on JAX", "keras", "keras_debug", "jax", ["", "dense_"]),
]
MOST_ARMED_RATIO = 1.05


def measure_writer(settings: Settings) -> Iterator[Row]:
    seconds = run_script("torch", "writer", settings.rounds)
    for call, what, target in [
        ("scalar", "`add_scalar`, flush included", 50),
        ("histogram", "`add_histogram` of 4 million floats", 5),
    ]:
        ours, theirs = seconds[f"our_{call}"], seconds[f"their_{call}"]
        yield speedup_row(what, ours, theirs, target, note=" (PyTorch's writer)")


def measure_hooks(settings: Settings) -> Iterator[Row]:
    for name, environment, script in HOOKS:
        found = run_script(environment, script, settings.rounds)
        bare_step = duration(found["step_micros_without"] / 1e6)
        yield Row(
            f"Time in {name} a step: {found['steps']:,.0f} steps of {bare_step}, "
            f"{found['parameters']:,.0f} parameters",
            ours=duration(found["micros_per_step"] / 1e6),
            target=f"under {MOST_HOOK_MICROS} µs",
            met=found["micros_per_step"] < MOST_HOOK_MICROS,
        )


def measure_armed_hooks(settings: Settings) -> Iterator[Row]:
    for name, environment, script, backend, prefixes in ARMED_HOOKS:
        found = run_script(environment, script, settings.rounds, backend)
        for prefix in prefixes:
            bare_step = duration(found[f"{prefix}step_micros_without"] / 1e6)
            armed, always_on = found[f"{prefix}armed_ratio"], found[f"{prefix}ops_ratio"]
            yield Row(
                f'{name} with `break_on="nan"`: a step of {bare_step}, '
                f"{found[f'{prefix}parameters']:,.0f} parameters",
                ours=f'{armed:.3f}x as long; {always_on:.1f}x with `check="ops"`',
                target=f"under {MOST_ARMED_RATIO}x",
                met=armed < MOST_ARMED_RATIO,
            )


def run_script(environment: str, script: str, rounds: int, backend: str = "") -> dict[str, float]:
    """The median of each figure."""
    prepare(environment)
    command = [
        ROOT / f"build/frameworks/{environment}/bin/python",
        ROOT / f"bench/hooks/{script}.py",
    ]
    # The installed wheel is measured, not the checkout.
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    if backend:
        variables["KERAS_BACKEND"] = backend
    results = []
    for _ in range(rounds):
        done = subprocess.run(command, env=variables, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise SystemExit(f"{script} failed:\n{done.stderr}")
        results.append(json.loads(done.stdout.splitlines()[-1]))
    return {name: statistics.median(result[name] for result in results) for name in results[0]}


@functools.cache
def prepare(environment: str) -> None:
    for script in ("install-frameworks.sh", "install-wheel.sh"):
        subprocess.run([ROOT / "scripts" / script, environment], check=True)
