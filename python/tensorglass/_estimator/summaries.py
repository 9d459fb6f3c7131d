"""Computes a graph's summaries without putting the step at risk.

An op that fails takes its whole `session.run` with it, as a histogram of NaN does. So the step only
hands over tensors that it computes anyway, and the summary ops run afterwards, fed with those.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from tensorglass._estimator.dataflow import PLACEHOLDERS, Dataflow, is_repeatable, takes_input
from tensorglass._estimator.framework import tf
from tensorglass._monitoring.guard import Guard

_TASK = "save a summary"


class Source(NamedTuple):
    """A serialised summary, or the value, tag and metadata of one in TensorFlow 2's style."""

    op: Any
    tensors: list[Any]

    def decode(self, results: list[Any]) -> list[Any]:
        """The Summary.Value messages."""
        if len(results) == 1:
            # One that the step computed itself is fed to the later run, and comes back as an array.
            return list(tf.Summary.FromString(np.asarray(results[0], object).item()).value)
        value, tag, metadata = results
        tensor = tf.make_tensor_proto(value, self.tensors[0].dtype)
        metadata = tf.SummaryMetadata.FromString(metadata)
        return [tf.Summary.Value(tag=tag, tensor=tensor, metadata=metadata)]

    def is_scalar(self) -> bool:
        if self.op.type == "WriteSummary":
            return bool(self.tensors[0].shape.ndims == 0)
        return bool(self.op.type == "ScalarSummary")


def find_sources(graph: Any, saved_by_others: Iterable[Any]) -> list[Source]:
    saved = {tensor.name for tensor in _unmerged(map(graph.as_graph_element, saved_by_others))}
    defined = _unmerged(graph.get_collection(tf.GraphKeys.SUMMARIES))
    unsaved = {tensor.name: tensor for tensor in defined if tensor.name not in saved}
    sources = [Source(tensor.op, [tensor]) for tensor in unsaved.values()]
    writes = [op for op in graph.get_operations() if op.type == "WriteSummary"]
    return sources + [Source(op, list(op.inputs)[2:]) for op in writes if graph.is_fetchable(op)]


def to_scalar(value: Any) -> float | None:
    """The number in a Summary.Value, if it is a scalar's."""
    if value.HasField("simple_value"):
        return float(value.simple_value)
    if value.metadata.plugin_data.plugin_name == "scalars":
        return float(np.asarray(tf.make_ndarray(value.tensor)).item())
    return None


class Summaries:
    """How to get summaries out of one kind of run: fetch `fetches` with it, then `compute`."""

    def __init__(
        self, sources: list[Source], flow: Dataflow, ran: set[Any], fed: set[str], guard: Guard
    ) -> None:
        self._flow = flow
        self._ran = ran
        self._fed = fed
        self._guard = guard
        self.fetches: dict[str, Any] = {}
        self._within_step: list[Source] = []
        self._after_step: list[Source] = []
        self._handed_over: set[str] = set()
        for source in sources:
            # A write that the step runs is saved by its own writer.
            if source.op.type != "WriteSummary" or source.op not in ran:
                with guard(_TASK, source.op.name):
                    self._add(source)

    def compute(self, session: Any, fetched: dict[str, Any]) -> list[Any]:
        """The Summary.Value messages."""
        done = [(s, [fetched[tensor.name] for tensor in s.tensors]) for s in self._within_step]
        feed = {name: fetched[name] for name in self._handed_over}
        if self._after_step:
            try:
                results = session.run([source.tensors for source in self._after_step], feed)
                done += zip(self._after_step, results)
            except tf.errors.OpError:
                for source in self._after_step:
                    with self._guard(_TASK, source.op.name):
                        done.append((source, _run_alone(session, source, feed)))
        values = []
        for source, results in done:
            with self._guard(_TASK, source.op.name):
                values += source.decode(results)
        return values

    def _add(self, source: Source) -> None:
        graph = self._flow.graph
        if source.op.graph is not graph or not graph.is_fetchable(source.op):
            raise ValueError("it is inside a loop, a branch or a function. Define it outside")
        handed_over, ops = self._cut(source.tensors)
        for op in ops - self._ran:
            self._check(op)
        if all(is_repeatable(op) and op.type not in PLACEHOLDERS for op in ops & self._ran):
            self._after_step.append(source)
            self._handed_over.update(handed_over)
            self.fetches.update(handed_over)
        else:
            # It waits for an op such as the optimiser's, which must not run twice.
            self._within_step.append(source)
            self.fetches.update({tensor.name: tensor for tensor in source.tensors})

    def _cut(self, outputs: list[Any]) -> tuple[dict[str, Any], set[Any]]:
        """The tensors to take from the step, and the ops that lead from them to the outputs."""
        handed_over = {}
        ops = set()
        pending = list(outputs)
        while pending:
            element = pending.pop()
            is_op = isinstance(element, tf.Operation)
            if not is_op and self._can_hand_over(element):
                handed_over[element.name] = element
            elif (op := element if is_op else element.op) not in ops:
                ops.add(op)
                pending += [*op.inputs, *op.control_inputs]
        return handed_over, ops

    def _can_hand_over(self, tensor: Any) -> bool:
        if tensor.name in self._fed:
            return True
        op, dtype, graph = tensor.op, tensor.dtype, self._flow.graph
        if op not in self._ran or op.type == "Const":
            return False
        is_plain = dtype.is_numpy_compatible and dtype == dtype.base_dtype
        return bool(is_plain and graph.is_fetchable(op) and graph.is_feedable(tensor))

    def _check(self, op: Any) -> None:
        if op.type in PLACEHOLDERS and op.outputs[0].name not in self._fed:
            raise ValueError(f"it needs the placeholder {op.name!r}, which the step does not feed")
        if takes_input(op):
            raise ValueError(
                f"it would use up a batch of {op.name!r}, which the step does not read"
            )
        if self._flow.trains(op):
            raise ValueError(f"it would change the model by running {op.name!r}")


def _run_alone(session: Any, source: Source, feed: dict[str, Any]) -> Any:
    try:
        return session.run(source.tensors, feed)
    except tf.errors.OpError as error:
        # TensorFlow 2 puts the reason after a heading and a traceback. This has it first.
        original = error.__context__ if isinstance(error.__context__, tf.errors.OpError) else error
        raise ValueError(original.message) from error


def _unmerged(summaries: Iterable[Any]) -> Iterator[Any]:
    for summary in summaries:
        if summary.op.type == "MergeSummary":
            yield from _unmerged(summary.op.inputs)
        else:
            yield summary
