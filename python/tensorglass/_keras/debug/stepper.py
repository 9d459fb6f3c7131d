"""What the debugger needs of a backend: to run a step, to run it again, and to take it back."""

from __future__ import annotations

import abc
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from tensorglass._arrays import to_number
from tensorglass._keras import models

if TYPE_CHECKING:
    from tensorglass._debugging.recording import Recording

# The values of everything that a step changes, in a form of the backend's choosing.
State = Any


class Call(NamedTuple):
    """A call of the train or test function, caught on its way."""

    before: State
    size: int
    batch: Callable[[int], Any]
    # For the function, to which they give the same batches.
    arguments: tuple[Any, ...]


class Outcome(NamedTuple):
    after: State
    logs: Any
    # `loss` and `gradients/PATH`, where the step showed them. Gradients are still scaled.
    results: dict[str, Any]
    # Where a recording has those and the weights.
    ids: Mapping[str, int] = {}


class Stepper(abc.ABC):
    """The step that trains is always Keras's own, as it was compiled, so no bit can differ.

    It cannot be stopped between its gradients and its update. So the state is kept as it was
    before the step, for a replay to start from and for a break to go back to.
    """

    def __init__(self, model: Any, is_training: bool) -> None:
        self.model = model
        self.is_training = is_training
        self.weights: dict[str, Any] = {}
        self.non_trainable: dict[str, Any] = {}
        # A gradient that is not finite leaves its mark in one of these.
        self.updated: list[Any] = []
        self._scale: Any = None

    def survey(self) -> None:
        """Lists the variables, once they exist."""
        self.weights = models.named_variables("weights", self.model.trainable_weights)
        others = self.model.non_trainable_weights
        self.non_trainable = models.named_variables("non_trainable", others)
        if self.is_training:
            self.updated = [*self.weights.values(), *models.gradient_accumulators(self.model)]
            self._scale = models.dynamic_scale(self.model)

    @property
    def step_function(self) -> Any:
        return self.model.train_step if self.is_training else self.model.test_step

    def loss_scale(self, state: State) -> float:
        if self._scale is not None:
            return to_number(self.value(state, self._scale))
        return float(getattr(self.model.optimizer, "loss_scale_factor", None) or 1)

    def may_overflow(self, state: State) -> bool:
        """With a dynamic loss scale that is normal: the optimizer skips the step, and lowers it."""
        return self._scale is not None and self.loss_scale(state) > 1

    def hides_bad_gradients(self, state: State) -> bool:
        """The optimizer would skip those too, though no scaling is left to explain them."""
        return self._scale is not None and self.loss_scale(state) <= 1

    def inputs(self, state: State) -> dict[str, Any]:
        variables = {**self.weights, **self.non_trainable}
        return {name: self.value(state, variable) for name, variable in variables.items()}

    def logs(self, result: Any) -> Any:
        """From what the function returned."""
        return result

    def runs_ahead(self, function: Any) -> bool:
        """Whether a call returns before its step has run, and spares the last one's state."""
        return False

    @abc.abstractmethod
    def take(self, arguments: tuple[Any, ...]) -> Sequence[Any]:
        """Draws the call's data. What this raises, the call would have raised."""

    @abc.abstractmethod
    def hand_back(
        self, function: Any, arguments: tuple[Any, ...], data: Sequence[Any]
    ) -> tuple[Any, ...]:
        """Arguments that give the function what was taken."""

    @abc.abstractmethod
    def prepare(self, function: Any, arguments: tuple[Any, ...], data: Sequence[Any]) -> Call:
        """Keeps the state. The arguments are those of `hand_back`."""

    def run(
        self, function: Any, call: Call, recording: Recording | None
    ) -> tuple[Any, Outcome | None]:
        """Gives the function's result, and an outcome if the step was recorded as it ran."""
        return function(*call.arguments), None

    @abc.abstractmethod
    def repeat(
        self, state: State, batch: Any, recording: Recording | None, is_routine: bool
    ) -> Outcome:
        """Changes nothing that the training depends on. A routine repeat is worth compiling."""

    @abc.abstractmethod
    def sum_updated(self, result: Any) -> float:
        """Adds up `updated` after a call: the quickest way to see that all of it is finite."""

    @abc.abstractmethod
    def state_after(self, result: Any) -> State: ...

    @abc.abstractmethod
    def value(self, state: State, variable: Any) -> Any: ...

    @abc.abstractmethod
    def restore(self, state: State) -> None:
        """Puts the state in the model, as the call is about to raise."""
