"""The debugger's steps on TensorFlow, for Keras 2 and 3."""

from __future__ import annotations

import contextlib
import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import tensorflow as tf

from tensorglass._debugging import CannotReplay
from tensorglass._debugging.recording import Recording
from tensorglass._keras import models
from tensorglass._keras.debug.naming import named_data
from tensorglass._keras.debug.python_state import PythonState
from tensorglass._keras.debug.step_taps import results_tapped, scopes_tapped
from tensorglass._keras.debug.stepper import Call, Outcome, State, Stepper
from tensorglass._keras.debug.tensorflow_draws import Drawn, Draws, draws_repeated
from tensorglass._keras.debug.tensorflow_fused import FusedCall, FusedSteps, add_up
from tensorglass._keras.debug.tensorflow_ops import TensorFlowOps
from tensorglass._keras.kept_state import attributes_kept
from tensorglass._keras.obstacles import runs_in_python
from tensorglass._keras.tensorflow_pass import Variables, iterator_over, without_optional
from tensorglass._monitoring.guard import Guard

_DREW_ANEW = (
    "The step has stateful random ops, such as Keras 2's dropout, which drew anew for this "
    "recording. They are repeated exactly if the callback has `break_on` or `debug` from the "
    "model's first fit, without `jit_compile` or `steps_per_execution`."
)


class _State(NamedTuple):
    variables: Variables
    # Empty until a fused call has returned them.
    values: list[Any]
    python: Any


class TensorFlowStepper(Stepper):
    def __init__(self, model: Any, is_training: bool, guard: Guard) -> None:
        super().__init__(model, is_training)
        self._guard = guard
        self._is_eager = runs_in_python(model)
        self._call_size = models.batches_per_call(model)
        self._draws = Draws(model, is_training)
        self._python = PythonState(model) if self._is_eager else None
        self._variables: Variables | None = None
        self._places: dict[int, int] = {}
        self._sum: Any = None
        self._fused_call: FusedCall | None = None
        self._fused_sum: Any = None
        self._is_settled = False
        self._compiled = tf.function(self._trace, autograph=False)

    def take(self, arguments: tuple[Any, ...]) -> Sequence[Any]:
        if len(arguments) != 1 or not isinstance(arguments[0], (tf.data.Iterator, Iterator)):
            raise CannotReplay("the model's step is given no plain batches")
        count = models.batches_per_call(self.model) if models.IS_KERAS_2 else self._call_size
        return list(itertools.islice(arguments[0], count))

    def hand_back(
        self, function: Any, arguments: tuple[Any, ...], data: Sequence[Any]
    ) -> tuple[Any, ...]:
        if hasattr(function, "get_concrete_function") or self._call_size > 1:
            # Slower to make, but another kind of iterator would get another compiled function.
            with self._guard("hand a batch back"):
                return (iterator_over(list(data), arguments[0].element_spec),)
        return (iter(data),)

    def prepare(self, function: Any, arguments: tuple[Any, ...], data: Sequence[Any]) -> Call:
        if not self._is_settled:
            # An eager step makes its variables only as it first runs.
            self._is_settled = not self._is_eager or self._variables is not None
            self._find_variables(function, arguments, data[0])
        self._fused_call, self._fused_sum = self._fuse(function, data[0]), None
        assert self._variables is not None
        before = _State(self._variables, [], None) if self._fused_call else self.state_after(None)
        return Call(before, len(data), data.__getitem__, arguments)

    def run(
        self, function: Any, call: Call, recording: Recording | None
    ) -> tuple[Any, Outcome | None]:
        fused_call, self._fused_call = self._fused_call, None
        if fused_call is not None:
            call.before.values[:], logs, self._fused_sum = fused_call()
            return logs, None
        with self._draws.noted():
            if recording is None or not self._is_eager:
                return function(*call.arguments), None
            batch = tf.nest.map_structure(without_optional, call.batch(0))
            with self._recorded(call.before, batch, recording) as (results, ids):
                logs = _unconverted(function, *call.arguments)
        return logs, Outcome(self.state_after(logs), logs, results, ids)

    def repeat(
        self, state: State, batch: Any, recording: Recording | None, is_routine: bool
    ) -> Outcome:
        if any(id(variable) not in self._places for variable in self.model.weights):
            raise CannotReplay("the model made its weights within it")
        batch = tf.nest.map_structure(without_optional, batch)
        drawn = self._draws.latest() if self._call_size == 1 else {}
        with contextlib.ExitStack() as stack:
            stack.callback(self.restore, self.state_after(None))
            stack.enter_context(attributes_kept(self.model))
            self.restore(state)
            if recording is None and is_routine and not self._is_eager:
                logs, results = self._compiled(batch, drawn)
                return Outcome(self.state_after(logs), logs, results)
            stack.enter_context(_functions_run_eagerly())
            anew = stack.enter_context(draws_repeated(drawn))
            with self._recorded(state, batch, recording) as (results, ids):
                logs = _unconverted(self.step_function, batch)
            if anew and recording is not None:
                recording.note(_DREW_ANEW)
            return Outcome(self.state_after(logs), logs, results, ids)

    def sum_updated(self, result: Any) -> float:
        if self._fused_sum is not None:
            return float(self._fused_sum)
        return float(self._sum()) if self.updated else 0.0

    def state_after(self, result: Any) -> State:
        assert self._variables is not None
        python = self._python.read() if self._python else None
        return _State(self._variables, self._variables.read(), python)

    def value(self, state: State, variable: Any) -> Any:
        return state.values[self._places[id(variable)]]

    def restore(self, state: State) -> None:
        if state.values:
            state.variables.write(state.values)
        if self._python:
            self._python.write(state.python)

    def _fuse(self, function: Any, batch: Any) -> FusedCall | None:
        if models.IS_KERAS_2 or self._is_eager or self._call_size > 1:
            return None
        if not models.is_keras_function(function):
            return None
        assert self._variables is not None
        with self._draws.noted():
            return FusedSteps.of(function, self._variables, self.updated).bind(batch)

    def _find_variables(self, function: Any, arguments: tuple[Any, ...], batch: Any) -> None:
        handles = [] if self._is_eager else self._trace_own_step(function, arguments, batch)
        if self._is_eager and self.is_training:
            models.build_optimizer(self.model)
        self.survey()
        known = [*models.state_variables(self.model), *_native_variables(self.model)]
        own = {id(variable): models.local_value(variable).handle for variable in known}
        self._variables = Variables({h._id: h for h in (*own.values(), *handles)}.values())
        places = {handle._id: i for i, (handle, _) in enumerate(self._variables.handles)}
        self._places = {key: places[handle._id] for key, handle in own.items()}
        total = tf.function(functools.partial(add_up, self.updated), autograph=False)
        self._sum = total.get_concrete_function()

    def _trace_own_step(self, function: Any, arguments: tuple[Any, ...], batch: Any) -> list[Any]:
        """Gives all that the step touches. The trace is the one that Keras's call would make."""
        with self._draws.noted():
            if hasattr(function, "get_concrete_function"):
                traced = function.get_concrete_function(*arguments)
            else:
                # Keras 3 has its compiled step within a function of Python's.
                outer = tf.function(lambda batch: function(iter([batch])), autograph=False)
                traced = outer.get_concrete_function(batch)
        return list(traced.captured_inputs)

    def _trace(self, batch: Any, drawn: Drawn) -> tuple[Any, dict[str, Any]]:
        graph = tf.compat.v1.get_default_graph()
        tapped = results_tapped(self.model, self.weights, lambda value: value.graph is graph)
        with draws_repeated(drawn), tapped as results:
            logs = tf.autograph.to_graph(_call)(self.step_function, batch)
        return logs, results

    @contextlib.contextmanager
    def _recorded(
        self, state: State, batch: Any, recording: Recording | None
    ) -> Iterator[tuple[dict[str, Any], dict[str, int]]]:
        ids: dict[str, int] = {}
        with contextlib.ExitStack() as stack:
            results = stack.enter_context(results_tapped(self.model, self.weights))
            if recording is None:
                yield results, ids
                return
            ops = TensorFlowOps(recording, self._guard, not self.may_overflow(state))
            for name, value in named_data(batch).items():
                ops.add_input(name, "Data", value)
            for name, variable in {**self.weights, **self.non_trainable}.items():
                handle = models.local_value(variable).handle
                ids[name] = ops.add_input(name, "Variable", self.value(state, variable), handle)
            stack.enter_context(scopes_tapped(self.model, ops.scope))
            stack.enter_context(ops.listening())
            yield results, ids
        found = {name: ops.id_of(value) for name, value in results.items()}
        ids.update({name: value for name, value in found.items() if value is not None})


def _call(function: Any, batch: Any) -> Any:
    return function(batch)


def _unconverted(function: Any, *arguments: Any) -> Any:
    """Even in an eager step Keras 2 has AutoGraph rewrite a loss, whose lines would be lost."""
    return tf.autograph.experimental.do_not_convert(_call)(function, *arguments)


def _native_variables(model: Any) -> Iterator[Any]:
    """Keras 3 does not list those of TensorFlow's that a layer holds."""
    for layer in model._flatten_layers():
        for value in vars(layer).values():
            if isinstance(value, tf.random.Generator):
                yield value.state
            elif isinstance(value, tf.Variable):
                yield value


@contextlib.contextmanager
def _functions_run_eagerly() -> Iterator[None]:
    """So that the ops within a `tf.function` of the user's are seen too."""
    before = tf.config.functions_run_eagerly()
    tf.config.run_functions_eagerly(True)
    try:
        yield
    finally:
        tf.config.run_functions_eagerly(before)
