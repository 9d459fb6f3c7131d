"""Reads logs through TensorBoard's own loader, and runs the scripts that write them."""

import json
import os
import subprocess
import sys

from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tensorboard.plugins.graph.keras_util import keras_model_to_graph_def


def run_python(*arguments, **environment):
    result = subprocess.run(
        [sys.executable, *arguments],
        env={**os.environ, **environment},
        capture_output=True,
        encoding="utf-8",
        timeout=600,
        check=False,
    )
    assert result.returncode == 0, result.stderr
    return result


def load(run):
    everything = {"scalars": 0, "histograms": 0, "tensors": 0}
    return EventAccumulator(str(run), everything, purge_orphaned_data=False).Reload()


def points(run, tag):
    return [(event.step, event.value) for event in load(run).Scalars(tag)]


def steps(run, tag):
    return [step for step, _ in points(run, tag)]


def values(run, tag):
    return [value for _, value in points(run, tag)]


def histograms(run, tag):
    return {event.step: event.histogram_value for event in load(run).Histograms(tag)}


def conceptual_graph(run):
    """Each node's inputs, as TensorBoard's graph plugin works them out."""
    logs = load(run)
    assert logs.PluginTagToContent("graph_keras_model") == {"keras": b"1"}
    (event,) = logs.Tensors("keras")
    graph = keras_model_to_graph_def(json.loads(event.tensor_proto.string_val[0]))
    return {node.name: list(node.input) for node in graph.node}


def profiles(run):
    """In the order of their steps."""
    planes = run.glob("plugins/profile/*/*.xplane.pb")
    return [*sorted(planes, key=first_step_of), *sorted(run.glob("*.pt.trace.json"))]


def first_step_of(profile):
    return int(profile.parent.name.rpartition("_step_")[2].replace("_", ""))
