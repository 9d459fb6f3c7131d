"""Builds graphs and traces by hand, for cases that no logged run has."""

from tensorboard.compat.proto.config_pb2 import RunMetadata
from tensorboard.compat.proto.graph_pb2 import GraphDef
from tensorboard.compat.proto.node_def_pb2 import NodeDef
from tensorboard.compat.proto.step_stats_pb2 import NodeExecStats

from events import START, bytes_field, event

TASK = "/job:localhost/replica:0/task:0"
CPU0, CPU1, GPU0 = (f"{TASK}/device:{name}" for name in ("CPU:0", "CPU:1", "GPU:0"))


def node(name, op, *inputs, device="", colocated_with=None):
    result = NodeDef(name=name, op=op, input=inputs, device=device)
    if colocated_with:
        result.attr["_class"].list.s.append(f"loc:@{colocated_with}".encode())
    return result


def graph_bytes(*nodes):
    return GraphDef(node=nodes).SerializeToString()


def graph_event(*nodes):
    return event(bytes_field(4, graph_bytes(*nodes)))


def ran(name, micros, start=0, allocated=(), label=""):
    """One record of a node. `allocated` has the bytes taken from each allocator."""
    record = NodeExecStats(
        node_name=name,
        all_start_micros=int(START * 1e6) + start,
        op_end_rel_micros=micros,
        all_end_rel_micros=micros,
        timeline_label=label,
    )
    for index, size in enumerate(allocated):
        record.memory.add(allocator_name=f"allocator{index}", total_bytes=size)
    return record


def step_trace(records_by_device):
    trace = RunMetadata()
    for device, records in records_by_device.items():
        trace.step_stats.dev_stats.add(device=device, node_stats=records)
    return trace


def tagged_event(tag, payload, step=1):
    return event(bytes_field(8, bytes_field(1, tag) + bytes_field(2, payload)), step)


def trace_event(tag, records_by_device, step=1):
    return tagged_event(tag, step_trace(records_by_device).SerializeToString(), step)
