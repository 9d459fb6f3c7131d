"""Prints, as JSON, what TensorBoard's own loader reads from a log folder. Needs TensorBoard 2.20.

Usage: python oracle.py LOG_DIR > expected.json

Nothing is sampled or purged. The files of a run are read in name order, and
the first metadata seen for a tag in a run decides its plugin. graph_nodes
counts the last graph of the run; a device's count is its number of node stats.
"""

import json
import math
import os
import struct
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from tensorboard import data_compat, dataclass_compat
from tensorboard.backend.event_processing import event_file_loader, io_wrapper
from tensorboard.compat.proto import config_pb2, event_pb2, graph_pb2, tensor_pb2, types_pb2
from tensorboard.util import tensor_util


def migrated_events(paths: list[str]) -> Iterator[event_pb2.Event]:
    first_metadata: dict[str, Any] = {}
    for path in paths:
        for event in event_file_loader.LegacyEventFileLoader(path).Load():
            yield from dataclass_compat.migrate_event(
                data_compat.migrate_event(event), first_metadata
            )


def scalar_value(tensor: tensor_pb2.TensorProto) -> float:
    if tensor.dtype == types_pb2.DT_BFLOAT16:
        # TensorBoard raises TypeError on this dtype. It is the top half of a float32.
        bits = (
            int.from_bytes(tensor.tensor_content, "little")
            if tensor.tensor_content
            else tensor.half_val[0]
        )
        return struct.unpack("<f", struct.pack("<I", bits << 16))[0]
    return float(tensor_util.make_ndarray(tensor).item())


def json_number(value: float) -> float | str:
    if math.isnan(value):
        return "NaN"
    if math.isinf(value):
        return "Infinity" if value > 0 else "-Infinity"
    return value


def describe_run_metadata(blob: bytes) -> dict[str, Any]:
    metadata = config_pb2.RunMetadata.FromString(blob)
    devices: Counter[str] = Counter()
    for device in metadata.step_stats.dev_stats:
        devices[device.device] += len(device.node_stats)
    return {"devices": devices, "partition_graphs": len(metadata.partition_graphs)}


def describe_run(paths: list[str]) -> dict[str, Any]:
    plugins: dict[str, str] = {}
    scalars: dict[str, list[Any]] = defaultdict(list)
    other: dict[str, Counter[str]] = defaultdict(Counter)
    run_metadata: dict[str, Any] = {}
    graph_nodes = None
    for event in migrated_events(paths):
        for value in event.summary.value:
            plugin = plugins.setdefault(value.tag, value.metadata.plugin_data.plugin_name)
            if plugin == "scalars":
                scalars[value.tag].append([event.step, json_number(scalar_value(value.tensor))])
            elif plugin == "graphs":
                graph_nodes = len(graph_pb2.GraphDef.FromString(value.tensor.string_val[0]).node)
            elif plugin == "graph_tagged_run_metadata":
                run_metadata[value.tag] = describe_run_metadata(value.tensor.string_val[0])
            else:
                other[plugin][value.tag] += 1
    return {
        "scalars": scalars,
        "other": other,
        "graph_nodes": graph_nodes,
        "run_metadata": run_metadata,
    }


def main(logdir: str) -> None:
    runs = {}
    for folder, _, names in os.walk(logdir):
        paths = [os.path.join(folder, name) for name in sorted(names)]
        paths = [path for path in paths if io_wrapper.IsSummaryEventsFile(path)]
        if paths:
            runs[os.path.relpath(folder, logdir)] = describe_run(paths)
    print(json.dumps({"runs": runs}, sort_keys=True, ensure_ascii=False, allow_nan=False))


if __name__ == "__main__":
    main(sys.argv[1])
