"""Keeps histogram summaries out of a watched step until the debugger has seen it.

One of NaN fails the whole run, and the batch that a capture needs goes with it. So the step gives
their inputs, and they run afterwards: to the same bytes, or to the same error.
"""

from __future__ import annotations

from typing import Any

from tensorflow.python.util import nest

from tensorglass._estimator.debug.interception import Run
from tensorglass._estimator.framework import tf


class LateHistograms:
    def __init__(self, graph: Any) -> None:
        self._graph = graph
        # For each summary that is or merges a histogram, by name: the tensors that stand in for it.
        self._inputs: dict[str, dict[str, Any]] = {}
        for op in graph.get_operations():
            is_merge = op.type == "MergeSummary" and any(t.name in self._inputs for t in op.inputs)
            # What it waits for, such as the update, must not run twice.
            if (is_merge or op.type == "HistogramSummary") and not op.control_inputs:
                self._add(op)

    def take_out(self, run: Run) -> tuple[Run, dict[Any, Any]]:
        """The run without them, and the fetches that were changed, by whose they are."""
        if not self._inputs:
            return run, {}
        fetches = run.arguments["fetches"]
        taken = {
            owner: own
            for owner, own in fetches.items()
            if any(map(self._inputs_of, nest.flatten(own)))
        }
        changed = {
            owner: nest.map_structure(lambda fetch: self._inputs_of(fetch) or fetch, own)
            for owner, own in taken.items()
        }
        return run._replace(arguments={**run.arguments, "fetches": {**fetches, **changed}}), taken

    def put_back(self, session: Any, taken: dict[Any, Any], outputs: dict[Any, Any]) -> None:
        def finish(fetch: Any, value: Any) -> Any:
            return session.run(fetch, value) if self._inputs_of(fetch) else value

        for owner, own in taken.items():
            outputs[owner] = nest.map_structure_up_to(
                own, finish, own, outputs[owner], check_types=False
            )

    def _add(self, op: Any) -> None:
        inputs = {}
        for tensor in op.inputs:
            inputs.update(self._inputs.get(tensor.name, {tensor.name: tensor}))
        graph = self._graph
        if all(graph.is_feedable(one) and graph.is_fetchable(one.op) for one in inputs.values()):
            self._inputs[op.outputs[0].name] = inputs

    def _inputs_of(self, fetch: Any) -> dict[str, Any] | None:
        name = fetch.name if isinstance(fetch, tf.Tensor) else fetch
        return self._inputs.get(name) if isinstance(name, str) else None
