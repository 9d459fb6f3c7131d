"""The demo, whose logs come from the program's own event writer."""

import io
import math
import re
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest
from tensorboard import data_compat
from tensorboard.backend.event_processing.event_file_loader import LegacyEventFileLoader
from tensorboard.util import tensor_util

from debug_client import DebugClient
from graph_protos import logged_graph, logged_traces, ops_by_name, recorded_costs
from graphs import Report, ServedGraph
from program import codes, doctor, export, problems, run, wait_for
from recording_client import RecordingClient
from trace_client import Opened


def read_with_tensorboard(logs):
    """Its Python loader checks both checksums, and stops at the first bad record."""
    series = defaultdict(list)
    for path in sorted(logs.rglob("*tfevents*")):
        events = list(LegacyEventFileLoader(str(path)).Load())
        assert events[0].file_version == "brain.Event:2"
        for event in map(data_compat.migrate_event, events):
            for value in event.summary.value:
                if value.metadata.plugin_data.plugin_name != "scalars":
                    continue
                number = float(tensor_util.make_ndarray(value.tensor))
                name = str(path.parent.relative_to(logs))
                series[name, value.tag].append((event.wall_time, event.step, repr(number)))
    return series


def test_tensorboard_reads_every_point_of_the_demo(logs, serve):
    assert serve("demo", "--logdir", logs).stop() == 0

    exported = defaultdict(list)
    for row in export(logs):
        point = (row["wall_time"], row["step"], repr(float(row["value"])))
        exported[row["run"], row["tag"]].append(point)
    assert len(exported) > 1
    assert read_with_tensorboard(logs) == exported
    # One run diverges and another has a bad batch, on purpose.
    findings = doctor(logs)
    assert set(codes(problems(findings))) == {"non-finite", "spike", "stall"}
    assert "no-trace" not in codes(findings)


def test_a_capture_of_an_ended_run_does_not_drive_the_live_one(logs, serve):
    serve("demo", "--logdir", logs)
    wait_for(lambda: "live/train" in run("live", logs).stdout, True)
    result = run("debug", logs, input="run -f has_inf_or_nan\nwhy\n")
    assert (result.returncode, "loss/Log" in result.stdout) == (0, True), result.stderr


def test_the_demo_has_every_kind_of_card(serve):
    catalog = serve("demo").json("/api/catalog")
    kinds = {"histograms", "images", "audio", "text", "pr_curves", "mesh", "tensors"}
    assert {card["kind"] for card in catalog["cards"]} == kinds
    assert [catalog[f"has_{name}"] for name in ("layouts", "hparams", "embeddings")] == [True] * 3


def test_the_demo_keeps_training_while_it_serves(serve):
    server = serve("demo")
    with server.event_stream() as stream:
        [live, *_] = next(event["changed_runs"] for event in stream if event["changed_runs"])
    name = next(run["name"] for run in server.json("/api/catalog")["runs"] if run["id"] == live)

    def point_count():
        return sum(len(server.points(name, tag)) for tag in server.tags()[name])

    before = point_count()
    wait_for(lambda: point_count() > before, True)


def test_the_demo_has_a_graph_with_statistics(logs, serve):
    served = ServedGraph(serve("demo", "--logdir", logs))
    run, tag = served.entry["run"], served.structure["traces"][0]["tag"]
    names = ops_by_name(logged_graph(logs / run))
    assert served.names == list(names)

    costs = Report(logs, "--run", run, "--trace", tag).costs()
    assert costs.keys() == recorded_costs(logged_traces(logs / run)[tag], names).keys()
    assert sum(cost.micros for cost in costs.values()) > 0
    assert sum(cost.bytes for cost in costs.values()) > 0


def test_the_run_that_diverges_is_captured_with_its_true_values_and_source(logs, serve):
    server = serve("demo", "--logdir", logs)
    [dump] = server.json("/api/debug/dumps")["dumps"]
    losses = {
        row["step"]: float(row["value"])
        for row in export(logs, "--run", "diverged/train", "--tag", "^loss$")
    }
    first_bad_step = min(step for step, loss in losses.items() if not math.isfinite(loss))
    assert (dump["run"], int(dump["step"])) == ("diverged/train", first_bad_step)

    def values(tensor):
        reply = server.request("/api/debug/npy", dump=dump["name"], id=tensor["id"])
        return np.load(io.BytesIO(reply.body))

    log = server.json("/api/debug/dump", dump=dump["name"])["first_bad"]
    assert (log["node"], log["flaws"]) == ("loss/Log", ["-inf"])
    with np.errstate(divide="ignore"):
        np.testing.assert_allclose(values(log), np.log(values(log["inputs"][0])), rtol=1e-5)

    file = log["source"]["file"]
    source = server.json("/api/debug/source", dump=dump["name"], file=file, step=0)
    assert file == "src/cli/demo/spiral_net.cc"
    assert source["lines"] == (Path(__file__).parents[2] / file).read_text().splitlines()
    rows = server.json("/api/debug/tensors", dump=dump["name"])["tensors"]
    for row in rows:
        frame = server.json("/api/debug/tensor", dump=dump["name"], id=row["id"])["source"]
        assert ("tape.Read(" if row["op"] == "VariableV2" else f'"{row["node"]}"') in frame["text"]
    assert {row["pass"] for row in rows} == {"input", "forward", "backward", "update"}


def test_the_demo_has_a_profile_of_two_workers_with_all_their_ops(logs, serve):
    server = serve("demo", "--logdir", logs)
    # The page opens on the last.
    listing = server.json("/api/profiles")["profiles"][-1]
    assert [trace["run"] for trace in listing["traces"]] == ["parallel/rank-0", "parallel/rank-1"]

    opened = Opened(server, [trace["id"] for trace in listing["traces"]])
    assert (opened.profile["alignment"], opened.profile["findings"]) == ("one-host", [])
    for worker in opened.profile["workers"]:
        assert [int(step["number"]) for step in worker["steps"]] == list(range(300, 306))
    counts = {name: count for (name, _), (count, _) in opened.ops().items()}
    assert (counts["all_reduce"], counts["MatMul"]) == (2 * 6, 2 * 6 * 5)
    assert int(listing["step"]) == 300


def test_the_live_run_pauses_steps_breaks_and_records(logs, serve):
    server = serve("demo", "--logdir", logs)
    with DebugClient(server) as viewer:
        first = viewer.pause()
        weights = viewer.value(first["dump"], "weights/hidden/kernel")
        second = viewer.step()
        assert int(second["step"]) == int(first["step"]) + 1
        # A step reads the weights that the one before it left.
        np.testing.assert_array_equal(viewer.value(second["dump"], "hidden/kernel"), weights)

        viewer.break_on(
            {"test": "non_finite"},
            {"test": "scalar", "name": "^loss$", "below": 0},
            {"test": "norm", "name": "^weights/logits", "above": 0.1},
        )
        viewer.resume()
        tripped = viewer.wait_until_paused()
        assert (tripped["cause"], int(tripped["step"])) == ("breakpoint", int(second["step"]) + 1)
        said = re.fullmatch(r"The norm of (\S+) is (\S+), above 0.1.", tripped["reason"])
        norm = np.linalg.norm(viewer.value(tripped["dump"], said[1]))
        assert float(said[2]) == pytest.approx(norm, rel=1e-4)

        recorder = RecordingClient(server)
        recording = recorder.ask(3, "live/train")
        viewer.break_on()
        viewer.resume()
        steps = [int(tripped["step"]) + count for count in (1, 2, 3)]
        assert recorder.outcome("live/train")[0] == "done"
        assert recorder.marked_steps(recording) == [steps]

        viewer.pause()
        assert server.stop() == 0
