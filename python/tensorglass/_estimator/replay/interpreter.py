"""Runs a graph's ops one at a time, eagerly and on copies, so that the session is not touched."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from tensorflow.python.eager import context, execute

from tensorglass._debugging.recording import Input
from tensorglass._estimator.dataflow import VARIABLES, origin_of
from tensorglass._estimator.framework import tf
from tensorglass._estimator.replay import functions
from tensorglass._estimator.replay.origins import is_backward, stack_of
from tensorglass._estimator.replay.plan import Plan, in_order, is_plain
from tensorglass._monitoring.guard import describe_error

if TYPE_CHECKING:
    from tensorglass._debugging.recording import Recording

_MOST_NAMED = 5


class Value(NamedTuple):
    # None if it is not known.
    tensor: Any = None
    # Its id in the recording. A list or an optional is not recorded, and has its contents' ids.
    ids: Any = ()


_UNKNOWN = Value()
# What a Switch gives to the branch that is not taken.
_DEAD = Value(ids=None)
Callers = tuple[Any, ...]


def replay(
    plan: Plan,
    values: Mapping[str, Any],
    recording: Recording,
    results: Mapping[str, Any],
    device_of: Callable[[Any], str],
) -> None:
    """`values` has what was fed and handed over by tensor name, and variables by their op's name.

    `results` has the graph's tensors for the names by which the step's results go.
    """
    with context.eager_mode():
        _Interpreter(plan, values, recording, device_of).run(results)
    if enclosing := plan.enclosing_ops():
        rest = f" and {len(enclosing) - _MOST_NAMED} more" if len(enclosing) > _MOST_NAMED else ""
        recording.note(
            f"The ops inside these are not listed, only what came out: "
            f"{', '.join(enclosing[:_MOST_NAMED])}{rest}. A loop, a branch or a function is run "
            "again only if it draws no random numbers, changes nothing and calls no Python, and a "
            "loop only under TensorFlow 2's control flow."
        )


class _Interpreter:
    def __init__(
        self,
        plan: Plan,
        values: Mapping[str, Any],
        recording: Recording,
        device_of: Callable[[Any], str],
    ) -> None:
        self._plan = plan
        self._given = values
        self._recording = recording
        self._device_of = device_of
        self._bodies: dict[Any, list[Any]] = {}
        # A handle does not keep its variable alive.
        self._copies: dict[int, tuple[Any, Any]] = {}
        self._has_failed = False

    def run(self, results: Mapping[str, Any]) -> None:
        plan = self._plan
        uses = Counter(tensor.name for op in plan.order for tensor in plan.inputs[op])
        uses.update(tensor.name for tensor in results.values())
        known: dict[str, Value] = {}
        dead: set[Any] = set()
        for op in plan.order:
            for tensor in plan.inputs[op]:
                if tensor.name in plan.fed and tensor.name not in known:
                    known[tensor.name] = self._fed(tensor)
            inputs = [known.get(tensor.name, _UNKNOWN) for tensor in plan.inputs[op]]
            if op in plan.sources:
                outputs = self._source(op, inputs)
            else:
                outputs = self._run_unless_dead(op, inputs, (), dead)
            for tensor, value in zip(op.outputs, outputs):
                if uses[tensor.name] and tensor.name not in plan.fed:
                    known[tensor.name] = value
            for tensor in plan.inputs[op]:
                uses[tensor.name] -= 1
                if not uses[tensor.name]:
                    known.pop(tensor.name, None)
        for name, tensor in results.items():
            if isinstance(ids := known.get(tensor.name, _UNKNOWN).ids, int):
                self._recording.has_result(name, ids)

    def _fed(self, tensor: Any) -> Value:
        if not is_plain(tensor):
            return _UNKNOWN
        value = tf.constant(self._given[tensor.name], tensor.dtype.base_dtype)
        return self._record(tensor.op, [], [], [value], (), is_input=True)[0]

    def _source(self, op: Any, inputs: list[Value]) -> list[Value]:
        outputs = [
            tf.constant(self._given[tensor.name], tensor.dtype.base_dtype)
            if tensor.name in self._plan.handed_over
            else None
            for tensor in op.outputs
        ]
        if op.type == "ReadVariableOp":
            return self._record(origin_of(op.inputs[0]), [], [], outputs, (), is_input=True)
        shown = self._plan.stands_for.get(op, op)
        return self._record(shown, self._plan.inputs[op], inputs, outputs, (), is_input=not inputs)

    def _variable(self, op: Any) -> Value:
        if op.name not in self._plan.variables:
            return _UNKNOWN
        tensor = tf.constant(self._given[op.name], self._plan.variables[op.name].dtype.base_dtype)
        [value] = self._record(op, [], [], [tensor], (), is_input=True)
        if op.type != "VarHandleOp":
            return value
        name = context.anonymous_name() if hasattr(context, "anonymous_name") else ""
        handle = tf.raw_ops.VarHandleOp(dtype=tensor.dtype, shape=tensor.shape, shared_name=name)
        tf.raw_ops.AssignVariableOp(resource=handle, value=tensor)
        self._copies[value.ids] = handle, tensor
        return Value(handle, value.ids)

    def _run_unless_dead(
        self, op: Any, inputs: list[Value], callers: Callers, dead: set[Any]
    ) -> list[Value]:
        """This is how a branch of TensorFlow 1 works: every op is reached, and some are dead."""
        kind = op.type.removeprefix("Ref")
        alive = [index for index, value in enumerate(inputs) if value is not _DEAD]
        if kind == "Merge" and alive:
            return [inputs[alive[0]], Value(tf.constant(alive[0]))]
        if len(alive) < len(inputs) or (dead and not dead.isdisjoint(op.control_inputs)):
            dead.add(op)
            return [_DEAD] * len(op.outputs)
        if op.type in functions.SKIPPED or any(value.tensor is None for value in inputs):
            return [_UNKNOWN] * len(op.outputs)
        if kind == "Switch":
            return [_DEAD, inputs[0]] if inputs[1].tensor.numpy() else [inputs[0], _DEAD]
        if op.type in VARIABLES:
            return [self._variable(op)]
        if functions.is_call(op):
            return self._call(op, inputs, (*callers, op))[: len(op.outputs)]
        if op.type == "Identity" and (callers or origin_of(op.inputs[0]).type in VARIABLES):
            return inputs
        return self._run(op, inputs, callers)

    def _call(self, op: Any, inputs: list[Value], callers: Callers) -> list[Value]:
        bodies = functions.bodies_of(op)
        if op.type in functions.WHILES:
            while True:
                [condition] = self._run_body(bodies[0], inputs, callers)
                if condition.tensor is None:
                    return [_UNKNOWN] * len(op.outputs)
                if not condition.tensor.numpy():
                    return inputs
                inputs = self._run_body(bodies[1], inputs, callers)
        if op.type in functions.IFS:
            return self._run_body(bodies[0 if inputs[0].tensor.numpy() else 1], inputs[1:], callers)
        if op.type in functions.CASES:
            index = int(inputs[0].tensor.numpy())
            body = bodies[index if 0 <= index < len(bodies) else -1]
            return self._run_body(body, inputs[1:], callers)
        return self._run_body(bodies[0], inputs, callers)

    def _run_body(self, body: Any, inputs: list[Value], callers: Callers) -> list[Value]:
        if body not in self._bodies:
            ops = [op for op in body.get_operations() if op.type != "Placeholder"]
            self._bodies[body] = in_order(ops, lambda op: [tensor.op for tensor in op.inputs])
        known = {tensor.name: value for tensor, value in zip(body.inputs, inputs)}
        dead: set[Any] = set()
        for op in self._bodies[body]:
            taken = [known.get(tensor.name, _UNKNOWN) for tensor in op.inputs]
            outputs = self._run_unless_dead(op, taken, callers, dead)
            known.update(zip((tensor.name for tensor in op.outputs), outputs))
        return [known.get(tensor.name, _UNKNOWN) for tensor in body.outputs]

    def _run(self, op: Any, inputs: list[Value], callers: Callers) -> list[Value]:
        try:
            outputs = _execute(op, [value.tensor for value in inputs])
        except (tf.errors.OpError, TypeError, ValueError) as error:
            if not self._has_failed:
                self._has_failed = True
                self._recording.note(
                    f"The op {_name_of(op, callers)} could not be run again, so what follows from "
                    f"it is not listed: {describe_error(error)}."
                )
            return [_UNKNOWN] * len(op.outputs)
        if (moved := _ids_if_only_moved(op.type, [value.ids for value in inputs])) is not None:
            return [Value(*pair) for pair in zip(outputs, moved)]
        return self._record(op, list(op.inputs), inputs, outputs, callers, op.type == "Const")

    def _record(
        self,
        op: Any,
        taken: list[Any],
        inputs: list[Value],
        outputs: list[Any],
        callers: Callers,
        is_input: bool,
    ) -> list[Value]:
        if not any(tensor is not None and is_plain(tensor) for tensor in outputs):
            held = [value.ids for value in inputs if _may_hold_numbers(value.tensor)]
            return [Value(tensor, tuple(held)) for tensor in outputs]
        is_of_gradient = any(map(is_backward, (op, *callers)))
        ids = self._recording.add_op(
            _name_of(op, callers),
            op.type,
            [one for pair in zip(taken, inputs) for one in self._to_inputs(*pair)],
            [one if one is not None and is_plain(one) else None for one in outputs],
            pass_="input" if is_input else "backward" if is_of_gradient else "forward",
            device=self._device_of(op if op.device or not callers else callers[0]),
            stack=functools.partial(stack_of, op, callers),
        )
        return [Value(*pair) for pair in zip(outputs, ids)]

    def _to_inputs(self, tensor: Any, value: Value) -> list[Input]:
        if isinstance(value.ids, int):
            held = self._copies[value.ids][1] if value.ids in self._copies else value.tensor
            return [Input(value.ids, held if _has_numbers(held) else None)]
        contents = dict.fromkeys(_flatten(value.ids or ()))
        return [Input(one) for one in contents] or [Input(None, name=tensor.name)]


def _execute(op: Any, inputs: list[Any]) -> list[Any]:
    if op.type == "Const":
        return [tf.constant(tf.make_ndarray(op.get_attr("value")), op.outputs[0].dtype)]
    attributes = [part for one in op.op_def.attr for part in (one.name, op.get_attr(one.name))]
    done = execute.execute(
        op.type.encode(), len(op.outputs), inputs, tuple(attributes), context.context()
    )
    return list(done or ())


def _ids_if_only_moved(op_type: str, ids: list[Any]) -> Any:
    """These keep forward values for the gradient. What comes out is what went in."""
    if op_type == "ReadVariableOp":
        return ids
    if op_type == "OptionalFromValue":
        return [tuple(ids)]
    contents = ids[0] if ids and isinstance(ids[0], tuple) else None
    if op_type == "TensorListPushBack" and contents is not None:
        return [(*contents, ids[1])]
    if op_type == "TensorListPopBack" and contents:
        return [contents[:-1], contents[-1]]
    return contents if op_type == "OptionalGetValue" and contents else None


def _flatten(ids: Any) -> Iterator[int]:
    pending = [ids]
    while pending:
        if isinstance(one := pending.pop(), int):
            yield one
        else:
            pending += reversed(one)


def _may_hold_numbers(tensor: Any) -> bool:
    return tensor is not None and (tensor.dtype.is_floating or tensor.dtype == tf.variant)


def _has_numbers(tensor: Any) -> bool:
    return tensor is not None and is_plain(tensor) and tensor.dtype != tf.string


def _name_of(op: Any, callers: Callers) -> str:
    return "/".join(one.name for one in (*callers, op))
