"""Lists the tensors of a training graph that a viewer can ask for."""

from __future__ import annotations

import weakref
from typing import TYPE_CHECKING, Any, NamedTuple

from tensorglass._estimator.dataflow import Dataflow
from tensorglass._estimator.framework import tf
from tensorglass._estimator.step_tensors import StepTensors

if TYPE_CHECKING:
    from tensorglass._monitoring.live import Channels, Live, Source

_STORED = {"VarHandleOp", "VariableV2", "Const"}
_NO_GRADIENT = (
    "No optimiser's op takes its gradient in this step. If your own code or a function applies "
    "it, give the gradient's tensor to the hook's publish()."
)


class Fetch(NamedTuple):
    """What to fetch with the step, for one name."""

    values: Any
    # Of a sparse gradient: its rows, and the variable's shape.
    indices: Any = None
    shape: tuple[int, ...] = ()


# For each name, how one kind of run gives it, or a sentence that says why it cannot.
Plan = dict[str, "Fetch | str"]


class Published:
    """What a hook has offered, across its sessions. It keeps no graph alive."""

    def __init__(self) -> None:
        self.declared: set[str] = set()
        # For each graph and each of the user's names, a tensor's name and its source.
        self.tensors: weakref.WeakKeyDictionary[Any, dict[str, tuple[str, Source]]]
        self.tensors = weakref.WeakKeyDictionary()

    def add(self, name: str, value: Any, is_frame: bool) -> None:
        tensor = value.graph.as_graph_element(value)
        source: Source = "frames" if is_frame else "arrays"
        # A new dict, by which a session in progress sees that there is news.
        self.tensors[value.graph] = {
            **self.tensors.get(value.graph, {}),
            name: (tensor.name, source),
        }

    def remove(self, name: str) -> None:
        for graph, tensors in list(self.tensors.items()):
            if name in tensors:
                self.tensors[graph] = {key: one for key, one in tensors.items() if key != name}

    def __reduce__(self) -> tuple[Any, ...]:
        return Published, ()


def is_in_graph(value: Any) -> bool:
    """Whether it is a tensor or a variable that only a session can give the value of."""
    return isinstance(getattr(value, "op", None), tf.Operation)


class Catalog:
    """Serves one session, whose names replace those of the hook's last."""

    def __init__(self, flow: Dataflow, live: Live, published: Published) -> None:
        self._graph = flow.graph
        self._live = live
        self._published = published
        self._weights = {weight.name.partition(":")[0]: weight for weight in flow.weights}
        # These are read after the step, since a read within it would race with the update.
        self.variables = {f"weights/{name}": weight for name, weight in self._weights.items()}
        while published.declared:
            live.forget(published.declared.pop())
        for name, weight in self._weights.items():
            self._declare(f"weights/{name}", "variables", weight)
        for name, weight in self._weights.items():
            self._declare(f"gradients/{name}", "gradients", weight)

    def users_tensors(self) -> dict[str, tuple[str, Source]] | None:
        return self._published.tensors.get(self._graph)

    def plan(self, step: StepTensors) -> Plan:
        """Also declares what this kind of run adds."""
        plan: Plan = {f"gradients/{name}": _NO_GRADIENT for name in self._weights}
        for name, (values, indices) in step.gradients().items():
            reason = step.why_not(values) or (None if indices is None else step.why_not(indices))
            shape = () if indices is None else tuple(self._weights[name].shape.as_list())
            plan[f"gradients/{name}"] = reason or Fetch(values, indices, shape)
        for tensor in step.activations():
            name = f"activations/{tensor.op.name}"
            plan[name] = step.why_not(tensor) or Fetch(tensor)
            self._declare(name, "activations", tensor)
        for name, (tensor_name, source) in (self.users_tensors() or {}).items():
            tensor = self._graph.get_tensor_by_name(tensor_name)
            if _is_stored(tensor):
                self.variables[name] = tensor
            else:
                plan[name] = step.why_not(tensor) or Fetch(tensor)
            self._declare(name, source, tensor)
        return plan

    def _declare(self, name: str, source: Source, tensor: Any) -> None:
        shape = None if tensor.shape.ndims is None else tensor.shape.as_list()
        self._live.declare(name, source, shape, tensor.dtype.base_dtype.name, _channels(tensor))
        self._published.declared.add(name)


def _is_stored(tensor: Any) -> bool:
    """Whether it is a plain read. One that waits for an update would run that update again."""
    op = tensor.op
    while op.type in ("Identity", "ReadVariableOp") and not op.control_inputs:
        op = op.inputs[0].op
    return op.type in _STORED and not op.control_inputs


def _channels(tensor: Any) -> Channels:
    """An activation function has the format of the op before it."""
    while isinstance(tensor, tf.Tensor):
        attributes = tensor.op.node_def.attr
        if "data_format" in attributes:
            return "first" if attributes["data_format"].s.startswith(b"NC") else "last"
        tensor = tensor.op.inputs[0] if len(tensor.op.inputs) == 1 else None
    return "last"
