"""The ops that an armed hook adds: they can hold a step between its gradients and its update.

They are all standard ops, and unless a run feeds them a ticket they let it pass. So a saved graph
that has them loads and trains anywhere. A held step waits in a queue, which takes up no thread.
"""

from __future__ import annotations

from typing import Any

from tensorglass._estimator.dataflow import (
    PLACEHOLDERS,
    Dataflow,
    downstream_of,
    variables_written_by,
)
from tensorglass._estimator.debug.finiteness import sign_of
from tensorglass._estimator.debug.results import (
    StepResults,
    find_losses,
    follows_gradients,
    only_computes,
)
from tensorglass._estimator.framework import tf
from tensorglass._estimator.replay.plan import Plan
from tensorglass._estimator.surroundings import Surroundings

SCOPE = "tensorglass_gate"
_ATTRIBUTE = "_tensorglass_gates"


class Gate:
    """For one training op. A ticket above 0 holds a step that is not finite; one below, any."""

    def __init__(
        self, results: StepResults, ran: set[Any], fed: set[str], updates: set[Any]
    ) -> None:
        self.results = results
        # The step up to the gate.
        self.ops = ran - downstream_of(updates, ran)
        plan = Plan(self.ops, fed, results.tensors.values())
        self.offered = {**plan.handed_over, **{t.name: t for t in results.tensors.values()}}
        # The folder of the hook that holds steps here. Only one can.
        self.owner = ""
        place = tf.DeviceSpec.from_string(results.checked[0].device)
        host = tf.DeviceSpec(place.job, place.replica, place.task, "CPU", 0).to_string()
        with tf.control_dependencies(None), tf.device(None), tf.name_scope(SCOPE):
            signs = [sign_of(tensor) for tensor in results.checked]
            with tf.device(host):
                self.passed = self._build(signs)
        for op in updates:
            op._add_control_input(self.passed)

    def _build(self, signs: list[Any]) -> Any:
        never = tf.constant(0, tf.int64)
        self.ticket = tf.placeholder_with_default(never, [], "ticket")
        is_finite = tf.math.is_finite(tf.add_n(signs))
        is_held = tf.where(is_finite, self.ticket < never, tf.not_equal(self.ticket, never))
        free = tf.raw_ops.Switch(data=True, pred=is_held)[0]
        held = tf.raw_ops.Switch(data=self.ticket, pred=is_held)[1]
        offer = [held]
        offer += [tf.raw_ops.Switch(data=one, pred=is_held)[1] for one in self.offered.values()]
        offers = tf.FIFOQueue(-1, [tensor.dtype for tensor in offer], name="offers")
        verdicts = tf.FIFOQueue(-1, [tf.bool], name="verdicts")
        bell = tf.FIFOQueue(-1, [tf.int64], name="bell")
        with tf.control_dependencies([offers.enqueue(offer)]):
            rung = bell.enqueue(held)
        with tf.control_dependencies([rung]):
            verdict = verdicts.dequeue()
        # Feeding this True leaves all the rest out of a run.
        self.bypass = tf.raw_ops.Merge(inputs=[free, verdict])[0]
        # The ticket of a step that is held, or 0 after `ring_off`.
        self.hear_bell = bell.dequeue()
        self.ring_off = bell.enqueue(never)
        self.take_offer = tf.nest.flatten(offers.dequeue())
        self.give_verdict = {True: verdicts.enqueue(True), False: verdicts.enqueue(False)}
        self.verdict_count = verdicts.size()
        self.drop_verdict = verdicts.dequeue()
        return tf.raw_ops.Assert(condition=self.bypass, data=["The debugger stopped this step."])


def gates_of(graph: Any) -> list[Gate]:
    return list(getattr(graph, _ATTRIBUTE, {}).values())


def add_gates(graph: Any, around: Surroundings, owner: str) -> None:
    """Gives one to each training op that has none yet and can have one."""
    if graph.finalized:
        return
    if not hasattr(graph, _ATTRIBUTE):
        # Not in a collection, which would be saved.
        setattr(graph, _ATTRIBUTE, {})
    gates = getattr(graph, _ATTRIBUTE)
    flow = Dataflow(graph)
    losses = find_losses(graph, around)
    is_estimator = around.spec is not None
    trains = [around.spec.train_op] if is_estimator else graph.get_collection(tf.GraphKeys.TRAIN_OP)
    # The collection also has those that were made inside a function.
    for train in flow.elements([one for one in trains if getattr(one, "graph", graph) is graph]):
        if train.name not in gates and (gate := _make_gate(flow, train, losses, is_estimator)):
            gates[train.name] = gate
    for gate in gates.values():
        gate.owner = owner


def _make_gate(flow: Dataflow, train: Any, losses: list[Any], is_estimator: bool) -> Gate | None:
    placeholders = [op for op in flow.graph.get_operations() if op.type in PLACEHOLDERS]
    fed = {op.outputs[0].name for op in placeholders}
    ran = flow.ops_run_by([train], fed)
    if any(op.name.startswith(SCOPE) for op in ran):
        return None
    fed &= {tensor.name for op in ran for tensor in op.inputs}
    for loss in losses:
        # The gradients seldom need the loss itself.
        needed = flow.ops_run_by([loss], fed)
        is_own = not needed.isdisjoint(op for op in ran if op.inputs)
        if is_estimator or (is_own and only_computes(needed - ran)):
            ran |= needed
            fed |= {op.outputs[0].name for op in needed if op.type in PLACEHOLDERS}
            ran -= set(placeholders)
            break
    results = StepResults(flow, ran, fed, losses)
    updates = results.updates
    if not is_estimator:
        # A script may run another write by itself, which must not then compute gradients.
        following = follows_gradients(results, ran)
        updates = {op for op in updates if op in following or "/update_" in op.name}
    # Results that come only after the weights have changed leave nothing to hold.
    is_late = any(flow.trains(op) and variables_written_by(op) for op in ran - results.updates)
    if is_late or not results.checked or not updates or any(map(_is_in_loop, updates)):
        return None
    return Gate(results, ran, fed, updates)


def _is_in_loop(op: Any) -> bool:
    context = op._get_control_flow_context()
    return context is not None and context.GetWhileContext() is not None
