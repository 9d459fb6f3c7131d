"""Lists the tensors of a model that a viewer can ask for."""

from __future__ import annotations

import weakref
from typing import TYPE_CHECKING, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import Module

from tensorglass._torch import models

if TYPE_CHECKING:
    from tensorglass._monitoring.live import Live, Source

_NEVER_CALLED = (nn.ModuleList, nn.ModuleDict, nn.ParameterList, nn.ParameterDict)


class Place(NamedTuple):
    """Where a parameter is kept. A weak reference to the tensor would break `swap_tensors`."""

    module: weakref.ref[Module]
    key: str

    def find(self) -> Tensor | None:
        module = self.module()
        return None if module is None else module._parameters.get(self.key)


class _Entry(NamedTuple):
    source: Source
    shape: tuple[int, ...] | None = None
    dtype: str | None = None


class Catalog:
    """Its dicts are by the names that viewers see. It does not keep the model alive."""

    def __init__(self, live: Live) -> None:
        self.weights: dict[str, Place] = {}
        self.gradients: dict[str, Place] = {}
        self.activations: dict[str, weakref.ref[Module]] = {}
        self.is_compiled = False
        self._live = live
        self._declared: dict[str, _Entry] = {}

    def update(self, model: Module) -> None:
        """Layers may be added, frozen or thawed in the course of a training."""
        modules = dict(model.named_modules())
        entries = {**self._list_parameters(modules), **self._list_activations(modules)}
        self.is_compiled = models.is_compiled(model)
        for name in self._declared.keys() - entries.keys():
            self._live.forget(name)
        for name, entry in entries.items():
            if self._declared.get(name) != entry:
                self._live.declare(name, *entry, channels="first")
        self._declared = entries

    def _list_parameters(self, modules: dict[str, Module]) -> dict[str, _Entry]:
        weights, gradients, seen = {}, {}, set()
        self.weights, self.gradients = {}, {}
        for path, module in modules.items():
            for key, parameter in module._parameters.items():
                if parameter is None or id(parameter) in seen or nn.parameter.is_lazy(parameter):
                    continue
                seen.add(id(parameter))
                name = models.plain_name(f"{path}.{key}" if path else key)
                place, kind = Place(weakref.ref(module), key), _shape_and_dtype(parameter)
                self.weights[f"weights/{name}"] = place
                weights[f"weights/{name}"] = _Entry("variables", *kind)
                if parameter.requires_grad:
                    self.gradients[f"gradients/{name}"] = place
                    gradients[f"gradients/{name}"] = _Entry("gradients", *kind)
        return {**weights, **gradients}

    def _list_activations(self, modules: dict[str, Module]) -> dict[str, _Entry]:
        self.activations = {}
        for path, module in modules.items():
            # A parametrization computes a weight, and no activation.
            if path and not isinstance(module, _NEVER_CALLED) and "parametrizations." not in path:
                name = models.plain_name(f"{path}.").rstrip(".")
                self.activations.setdefault(f"activations/{name}", weakref.ref(module))
        name = "activations/output"
        while name in self.activations:
            name += "_"
        self.activations[name] = weakref.ref(modules[""])
        return dict.fromkeys(self.activations, _Entry("activations"))


def _shape_and_dtype(parameter: torch.Tensor) -> tuple[tuple[int, ...], str]:
    shard = getattr(parameter, "_local_tensor", parameter)
    return tuple(shard.shape), str(parameter.dtype).removeprefix("torch.")
