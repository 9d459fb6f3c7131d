"""Reads graphs, traces and placement logs with TensorBoard's protos, as the tests' own truth."""

import re
import struct
from collections import defaultdict
from typing import NamedTuple

from tensorboard.compat.proto.config_pb2 import RunMetadata
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.graph_pb2 import GraphDef


class Cost(NamedTuple):
    micros: float
    bytes: float
    count: float


def read_events(run):
    [path] = run.glob("*tfevents*")
    data, offset = path.read_bytes(), 0
    while offset < len(data):
        (length,) = struct.unpack_from("<Q", data, offset)
        yield Event.FromString(data[offset + 12 : offset + 12 + length])
        offset += length + 16


def logged_graph(run):
    *_, last = (event for event in read_events(run) if event.HasField("graph_def"))
    return GraphDef.FromString(last.graph_def)


def logged_traces(run):
    tagged = [e.tagged_run_metadata for e in read_events(run) if e.HasField("tagged_run_metadata")]
    return {trace.tag: RunMetadata.FromString(trace.run_metadata) for trace in tagged}


def logged_devices(run):
    lines = re.findall(r"(\S+): \(\w+\): (/job:\S+)$", (run / "placement.log").read_text(), re.M)
    return {_without_serial(name): device for name, device in lines}


def _without_serial(name):
    """TensorFlow numbers each body that it inlines: `loop/body/_9/add`."""
    return re.sub(r"/_\d+/", "/", name)


def ops_by_name(graph):
    return {node.name: node.op for node in graph.node}


def producer(spelling):
    return spelling.lstrip("^").partition(":")[0]


def upstream(graph, names):
    """The nodes that those depend on, without themselves."""
    inputs = {node.name: [producer(name) for name in node.input] for node in graph.node}
    reached, pending = set(names), list(names)
    while pending:
        new = set(inputs[pending.pop()]) - reached
        reached |= new
        pending += new
    return reached - set(names)


def executor_records(trace):
    """Pairs of a device and a record, without the host tracer's duplicates."""
    return [
        (device.device, record)
        for device in trace.step_stats.dev_stats
        if device.device.startswith("/job:")
        for record in device.node_stats
    ]


def recorded_costs(trace, names):
    records = defaultdict(list)
    for _, record in executor_records(trace):
        if record.node_name in names:
            records[record.node_name].append(record)
    return {
        name: Cost(
            micros=sum(record.all_end_rel_micros for record in own),
            bytes=sum(memory.total_bytes for record in own for memory in record.memory),
            count=len(own),
        )
        for name, own in records.items()
    }


def recorded_devices(trace, names):
    return {r.node_name: device for device, r in executor_records(trace) if r.node_name in names}
