"""What the debugger knows of all runs with the same fetches and the same keys in their feed."""

from __future__ import annotations

import functools
from typing import Any

from tensorglass._estimator.dataflow import Dataflow, downstream_of, variables_written_by
from tensorglass._estimator.debug.gate import SCOPE, Gate, gates_of
from tensorglass._estimator.debug.results import StepResults, is_scalar, only_computes
from tensorglass._estimator.debug.step_values import can_replay
from tensorglass._estimator.replay.plan import Plan


class RunKind:
    def __init__(self, flow: Dataflow, losses: list[Any], fetches: Any, feed_keys: Any) -> None:
        # Kinds are looked up by the ids of these, which must not pass to other objects.
        self._parts = fetches, feed_keys
        self._flow = flow
        self._fetches = flow.elements(fetches)
        self._losses = [*losses, *filter(is_scalar, self._fetches)]
        self._fed = {tensor.name for tensor in flow.elements(feed_keys)}
        gates = gates_of(flow.graph)
        ran = flow.ops_run_by(self._fetches, self._fed | {gate.bypass.name for gate in gates})
        met = [gate for gate in gates if gate.passed in ran]
        self._ran = {op for op in ran if not op.name.startswith(SCOPE)}
        self.computes_loss = any(loss.op in self._ran for loss in losses)
        self.gate: Gate | None = None
        # What to feed so that gates which do not fit this run stay out of it.
        self.bypasses: dict[Any, bool] = {}
        if len(met) == 1 and self._fits(met[0]):
            self.gate = met[0]
        else:
            self.bypasses = {gate.bypass: True for gate in met}

    def _fits(self, gate: Gate) -> bool:
        """A run may feed a batch in place of the one that the gate would take from an iterator."""
        if self.computes_loss and "loss" not in gate.results.tensors:
            return False
        # The gate may look at what a gradient is made from, and would miss one that is fed.
        if any(one.name in self._fed and one.op.inputs for one in gate.results.checked):
            return False
        gated = self._flow.ops_run_by(self._fetches, self._fed)
        if not only_computes({op for op in gated - self._ran if not op.name.startswith(SCOPE)}):
            return False
        self.gated_plan = Plan(gate.ops & gated, self._fed, gate.results.tensors.values())
        return self.gated_plan.handed_over.keys() <= gate.offered.keys()

    @functools.cached_property
    def results(self) -> StepResults:
        """For a run that is not held. So are the plans."""
        return StepResults(self._flow, self._ran, self._fed, self._losses)

    @functools.cached_property
    def plan(self) -> Plan:
        return self._make_plan(fetches_all=False)

    @functools.cached_property
    def recording_plan(self) -> Plan:
        """A step that is too large to replay can still be recorded as it runs."""
        return self.plan if can_replay(self.plan) else self._make_plan(fetches_all=True)

    def _make_plan(self, fetches_all: bool) -> Plan:
        before_update = self._ran - downstream_of(self.results.updates, self._ran)
        return Plan(before_update, self._fed, self.results.tensors.values(), fetches_all)

    @functools.cached_property
    def changed(self) -> set[str]:
        """The names of the variables that the run changes."""
        return {variable.name for op in self._ran for variable in variables_written_by(op)}

    @functools.cached_property
    def trains(self) -> bool:
        return any(map(self._flow.trains, self._ran))
