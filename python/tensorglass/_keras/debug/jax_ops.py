"""Evaluates a jaxpr so that every equation's values are seen, and records them."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import jax
import jax.numpy as jnp
from jax.extend.core import ClosedJaxpr, Literal, jaxpr_as_fun

from tensorglass._debugging.recording import Recording
from tensorglass._keras.debug.naming import Frame, OpNames, is_machinery, telling_frames, to_input
from tensorglass._keras.debug.step_taps import UNRECORDED

_ALWAYS_ENTERED = {"remat2", "checkpoint", "closed_call", "core_call"}
_CONTROL_FLOW = {"scan", "while", "cond"}
# As in "transpose(jvp(<block>))/block/<dense>". Some versions of Keras add scopes of their own.
_OWN_SCOPE = re.compile(r"<([^<>]+)>")


def scope(name: str) -> Any:
    return jax.named_scope(f"<{name}>")


@dataclass(eq=False)
class Value:
    array: Any
    made_by: Op | None = None
    # The whole of which this is one turn's slice.
    part_of: Value | None = None
    id: int | None = None


@dataclass(eq=False)
class Op:
    equation: Any
    # JAX's stack of scopes and transforms.
    path: str
    inputs: list[Value]
    outputs: list[Value] = field(default_factory=list)


class Evaluator:
    """Each jaxpr is compiled once, with all of its values as outputs.

    A function of JAX's own, such as `softmax`, is one op: many make a NaN and then discard it.
    A loop or branch is one op too, unless it is where bad values begin.
    """

    def __init__(self) -> None:
        self._programs: dict[Any, tuple[list[Any], Any]] = {}

    def evaluate(
        self, closed: Any, arguments: Sequence[Value], ops: list[Op], outer: str = ""
    ) -> list[Value]:
        """Appends to `ops`."""
        jaxpr, constants = getattr(closed, "jaxpr", closed), getattr(closed, "consts", [])
        made, program = self._program(jaxpr, constants)
        arrays = dict(zip(made, program(*(argument.array for argument in arguments))))
        known = dict(zip((*jaxpr.constvars, *jaxpr.invars), (*map(Value, constants), *arguments)))

        def read(atom: Any) -> Value:
            return Value(atom.val) if isinstance(atom, Literal) else known[atom]

        for equation in jaxpr.eqns:
            path = f"{outer}/{equation.source_info.name_stack}"
            op = Op(equation, path, [read(atom) for atom in equation.invars])
            op.outputs = [Value(arrays.get(variable), op) for variable in equation.outvars]
            inner = None if UNRECORDED in path else self._enter(op, ops)
            if inner is None:
                ops.append(op)
            known.update(zip(equation.outvars, op.outputs if inner is None else inner))
        return [read(atom) for atom in jaxpr.outvars]

    def _program(self, jaxpr: Any, constants: Sequence[Any]) -> tuple[list[Any], Any]:
        if jaxpr not in self._programs:
            results = {atom for atom in jaxpr.outvars if not isinstance(atom, Literal)}
            shown = [e for e in jaxpr.eqns if UNRECORDED not in str(e.source_info.name_stack)]
            results.update(v for e in shown for v in e.invars if not isinstance(v, Literal))
            results.update(v for e in shown for v in e.outvars if type(v).__name__ != "DropVar")
            made = [v for e in jaxpr.eqns for v in e.outvars if v in results]
            whole = ClosedJaxpr(jaxpr.replace(outvars=made), constants)
            self._programs[jaxpr] = made, jax.jit(jaxpr_as_fun(whole))
        return self._programs[jaxpr]

    def _enter(self, op: Op, ops: list[Op]) -> list[Value] | None:
        kind, parameters = op.equation.primitive.name, op.equation.params
        if kind not in _CONTROL_FLOW:
            body = _body(op.equation)
            if body is None or not (kind in _ALWAYS_ENTERED or _is_users(body)):
                return None
            return self.evaluate(body, op.inputs, ops, op.path)
        if _any(jnp.isnan, op.inputs) or not _any(lambda x: ~jnp.isfinite(x), op.outputs):
            return None
        if kind == "cond":
            index, *operands = op.inputs
            return self.evaluate(parameters["branches"][int(index.array)], operands, ops, op.path)
        return self._scan(op, ops) if kind == "scan" else self._loop(op, ops)

    def _scan(self, op: Op, ops: list[Op]) -> list[Value]:
        parameters = op.equation.params
        fixed, carried = parameters["num_consts"], parameters["num_carry"]
        constants, carry = op.inputs[:fixed], op.inputs[fixed : fixed + carried]
        stacks = [Op(op.equation, op.path, [], [output]) for output in op.outputs[carried:]]
        for turn in range(parameters["length"])[:: -1 if parameters["reverse"] else 1]:
            slices = [Value(x.array[turn], part_of=x) for x in op.inputs[fixed + carried :]]
            results = self.evaluate(parameters["jaxpr"], constants + carry + slices, ops, op.path)
            carry = results[:carried]
            for stack, result in zip(stacks, results[carried:]):
                stack.inputs.append(result)
        for stack in stacks:
            stack.outputs[0].made_by = stack
        ops += stacks
        return carry + op.outputs[carried:]

    def _loop(self, op: Op, ops: list[Op]) -> list[Value]:
        parameters = op.equation.params
        split, end = parameters["cond_nconsts"], parameters["body_nconsts"]
        of_test, of_body = op.inputs[:split], op.inputs[split : split + end]
        carry = op.inputs[split + end :]
        while self.evaluate(parameters["cond_jaxpr"], of_test + carry, [])[0].array:
            carry = self.evaluate(parameters["body_jaxpr"], of_body + carry, ops, op.path)
        return carry


def record(
    recording: Recording,
    ops: Sequence[Op],
    loss: Value | None,
    gradients: Iterable[Value],
    judges_backward: bool,
) -> None:
    """JAX computes each op's derivative right after the op, as part of its forward pass.

    So the backward pass is taken to be whatever only the gradients need, and is recorded last.
    """
    backward = _ancestors(gradients) - _ancestors([loss]) if loss is not None else set()
    names = OpNames()
    for op in ops:
        if "transpose(" in op.path or any(value in backward for value in _wholes(op.inputs)):
            backward.update(op.outputs)
    for is_backward in (False, True):
        for op in ops:
            outputs = [value for value in op.outputs if value.array is not None]
            outputs = [value for value in outputs if (value in backward) == is_backward]
            if not outputs or UNRECORDED in op.path:
                continue
            scopes = _OWN_SCOPE.findall(op.path)
            op_type = _op_type(op.equation)
            ids = recording.add_op(
                names.make(*scopes, *["backward"] * is_backward, op_type),
                op_type,
                [to_input(v.id, _readable(v.array)) for v in _wholes(op.inputs)],
                [_readable(value.array) for value in outputs],
                pass_="backward" if is_backward else "forward",
                device=device_of(outputs[0].array),
                stack=functools.partial(_stack, op.equation),
                is_judged=op_type != "empty" and (judges_backward or not is_backward),
            )
            for value, found in zip(outputs, ids):
                value.id = found


def device_of(array: Any) -> str:
    devices = array.devices() if isinstance(array, jax.Array) else ()
    return str(next(iter(devices))) if len(devices) == 1 else ""


def _wholes(values: Iterable[Value]) -> Iterable[Value]:
    for value in values:
        whole = value
        while whole.part_of is not None:
            whole = whole.part_of
        yield whole


def _ancestors(values: Iterable[Value]) -> set[Value]:
    found: set[Value] = set()
    pending = list(values)
    while pending:
        if (value := pending.pop()) not in found and value.made_by is not None:
            found.add(value)
            pending += _wholes(value.made_by.inputs)
    return found


def _body(equation: Any) -> Any:
    """Of an equation that only calls a function."""
    is_call = equation.primitive.name in ("jit", "pjit", *_ALWAYS_ENTERED)
    return equation.params.get("call_jaxpr") or (equation.params.get("jaxpr") if is_call else None)


def _source(body: Any) -> tuple[str, str]:
    """The function's name, and its file and line."""
    about = getattr(body, "jaxpr", body).debug_info
    name, _, place = str(getattr(about, "func_src_info", "")).partition(" at ")
    return name, place


def _is_users(body: Any) -> bool:
    place = _source(body)[1]
    return bool(place) and not is_machinery(place)


def _op_type(equation: Any) -> str:
    body = _body(equation)
    name = "" if body is None else equation.params.get("name") or _source(body)[0]
    return str(name.lstrip("_") or equation.primitive.name)


def _stack(equation: Any) -> list[Frame]:
    traceback = equation.source_info.traceback
    frames = traceback.frames if traceback else ()
    return telling_frames((f.file_name, f.line_num, f.function_name.split(".")[-1]) for f in frames)


def _readable(array: Any) -> Any:
    """Random keys hold no numbers."""
    dtype = getattr(array, "dtype", float)
    return array if jnp.issubdtype(dtype, jnp.number) or dtype == jnp.bool_ else None


def _any(test: Any, values: Iterable[Value]) -> bool:
    arrays = (value.array for value in values if hasattr(value.array, "dtype"))
    return any(test(x).any() for x in arrays if jnp.issubdtype(x.dtype, jnp.inexact))
