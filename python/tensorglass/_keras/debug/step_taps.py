"""Tells which layer a step is in, and hears its loss and gradients."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import keras

from tensorglass._keras import models
from tensorglass._keras.taps import call_method, gradients_tapped, replaced

Scope = Callable[[str], contextlib.AbstractContextManager[Any]]

# The scope of metrics and optimizers. Their ops would bury the model's, and some divide 0 by 0.
UNRECORDED = "tensorglass_unrecorded"
_UPDATES = ("apply_gradients", "apply", "stateless_apply")
_SCALINGS = ("scale_loss", "get_scaled_loss", "get_unscaled_gradients")


class Scopes(list[str]):
    """The names of the scopes that are open, outermost first."""

    @contextlib.contextmanager
    def entered(self, name: str) -> Iterator[None]:
        self.append(name)
        try:
            yield
        finally:
            self.pop()


@contextlib.contextmanager
def scopes_tapped(model: Any, scope: Scope) -> Iterator[None]:
    """Runs each layer within a scope of its name, and the loss function within "loss"."""
    scoped = [(model, "compute_loss", "loss"), (model, "compute_metrics", UNRECORDED)]
    for layer in model._flatten_layers(include_self=False):
        if not isinstance(layer, keras.metrics.Metric):
            scoped.append((layer, call_method(layer), layer.name))
    for metric in model.metrics:
        scoped += [(metric, method, UNRECORDED) for method in ("update_state", "result")]
    for optimizer in models.optimizers(model):
        methods = _UPDATES + _SCALINGS if hasattr(optimizer, "inner_optimizer") else _UPDATES
        scoped += [(optimizer, name, UNRECORDED) for name in methods if hasattr(optimizer, name)]
    with contextlib.ExitStack() as stack:
        for owner, method, name in scoped:
            tap = _within(scope, name, getattr(owner, method))
            stack.enter_context(replaced(owner, method, tap))
        yield


def _within(scope: Scope, name: str, method: Any) -> Any:
    @functools.wraps(method)
    def scoped(*arguments: Any, **keywords: Any) -> Any:
        with scope(name):
            return method(*arguments, **keywords)

    return scoped


@contextlib.contextmanager
def results_tapped(
    model: Any, weights: dict[str, Any], can_leave: Callable[[Any], bool] = lambda _: True
) -> Iterator[dict[str, Any]]:
    """Fills the dict with `loss` and `gradients/PATH`, of the values that can leave a trace."""
    results: dict[str, Any] = {}
    names = {id(variable): gradient_name(name) for name, variable in weights.items()}

    def hear(name: str | None, value: Any) -> None:
        if name is not None and value is not None and can_leave(value):
            results.setdefault(name, value)

    def hear_gradients(optimizer: Any, pairs: Iterable[tuple[Any, Any]]) -> None:
        for gradient, variable in pairs:
            hear(names.get(id(variable)), gradient)

    def compute_loss(*arguments: Any, **keywords: Any) -> Any:
        loss = own_compute_loss(*arguments, **keywords)
        hear("loss", loss)
        return loss

    def update_state(values: Any, *arguments: Any, **keywords: Any) -> Any:
        hear("loss", values)
        return own_update_state(values, *arguments, **keywords)

    with contextlib.ExitStack() as stack:
        own_compute_loss = model.compute_loss
        stack.enter_context(replaced(model, "compute_loss", compute_loss))
        # On JAX the loss is first seen here outside the function that is differentiated.
        if models.backend() == "jax" and (tracker := model._loss_tracker) is not None:
            own_update_state = tracker.update_state
            stack.enter_context(replaced(tracker, "update_state", update_state))
        for optimizer in models.optimizers(model):
            stack.enter_context(gradients_tapped(optimizer, hear_gradients))
        yield results


def gradient_name(weight_name: str) -> str:
    return "gradients" + weight_name.removeprefix("weights")
