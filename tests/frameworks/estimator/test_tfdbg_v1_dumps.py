"""tfdbg v1 dumps that TensorFlow writes here, with its own DebugDumpDir as the reference."""

import os
from collections import Counter

import numpy as np
import pytest
import tensorflow.compat.v1 as tf
from tensorflow.python.debug.lib.debug_data import DebugDumpDir
from tensorflow.python.debug.wrappers.dumping_wrapper import DumpingDebugWrapperSession
from tensorflow.python.debug.wrappers.framework import WatchOptions

from program import doctor
from servers import Tensorglass
from tfdbg_dumps import Inspector

WATCHES = {
    "values": WatchOptions(["DebugIdentity"]),
    "all": WatchOptions(
        ["DebugIdentity", "DebugNumericSummary", "DebugNanCount"],
        tensor_dtype_regex_allowlist="float32",
        tolerate_debug_op_creation_failures=True,
    ),
    "few": WatchOptions(["DebugNumericSummary"], op_type_regex_allowlist="Sub|Log|AddV2|Square"),
}


def build_loop():
    """The log goes wrong in the third iteration, and the NaN then crosses to another device."""

    def body(i, level, total):
        level = tf.subtract(level, 1.0, name="lower")
        return i + 1, level, total + tf.log(level, name="log")

    start = tf.placeholder("float32", [2], name="start")
    had_v2 = tf.control_flow_v2_enabled()
    tf.disable_control_flow_v2()
    try:
        with tf.device("/cpu:0"):
            loop = tf.while_loop(lambda i, *_: i < 4, body, [0, start, tf.zeros(2)], name="loop")
    finally:
        if had_v2:
            tf.enable_control_flow_v2()
    with tf.device("/cpu:1"):
        return start, tf.square(loop[2], name="loss")


def dumping(folder, watch):
    config = tf.ConfigProto(device_count={"CPU": 2})
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    return DumpingDebugWrapperSession(tf.Session(config=config), str(folder), lambda *_: watch)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("dumps")
    for name, watch in WATCHES.items():
        with tf.Graph().as_default(), dumping(path / name, watch) as session:
            start, loss = build_loop()
            for level in (9.0, 2.5):
                session.run(loss, {start: [level, 9.0]})
    with tf.Graph().as_default(), dumping(path / "variables", WATCHES["values"]) as session:
        tf.Variable([1.0, 2.0], name="old", use_resource=False)
        weight = tf.Variable([0.0], name="new", use_resource=True)
        (gradient,) = tf.gradients(tf.sqrt(weight), [weight])
        session.run(tf.global_variables_initializer())
        session.run(gradient)
    return path


@pytest.fixture(scope="module")
def server(folder, tmp_path_factory):
    state = str(tmp_path_factory.mktemp("state"))
    variables = {**os.environ, "XDG_STATE_HOME": state, "TMPDIR": state}
    with Tensorglass(folder, "--port", "0", env=variables) as started:
        yield started


def test_every_tensor_is_as_tensorflow_reads_it(server, folder):
    dump = Inspector(server, "values")
    reference = DebugDumpDir(str(max((folder / "values").iterdir())), validate=False)
    rows = dump.rows(step=1)
    assert len(rows) == reference.size
    seen = Counter()
    for row in rows:
        node, slot, device = row["node"], row["slot"], row["device"]
        value = reference.get_tensors(node, slot, "DebugIdentity", device)[seen[row["name"]]]
        seen[row["name"]] += 1
        assert row["op"] == reference.node_op_type(node, device)
        np.testing.assert_array_equal(dump.value(row), value, strict=True)
    assert seen["loop/log:0"] == 4


@pytest.mark.parametrize("name", WATCHES)
def test_the_fault_is_found_in_its_iteration_and_followed_to_the_other_device(server, name):
    dump = Inspector(server, name)
    overview = dump.overview()
    first = overview["first_bad"]
    assert (first["node"], first["step"], first["occurrences"]) == ("loop/log", 1, 4)
    assert first["id"] == dump.rows(step=1, name="loop/log")[2]["id"]
    assert [(row["node"], row["health"]["min"]) for row in first["inputs"]] == [
        ("loop/lower", -0.5)
    ]
    assert [alert["node"] for alert in overview["alerts"]] == ["loop/log"] * 2
    (loss,) = [row for row in dump.rows(step=1) if row["node"] == "loss"]
    assert (loss["blame"], loss["device"][-5:]) == ("inherited", "CPU:1")
    assert overview["steps"][1]["label"] == "loss:0"


def test_variables_and_gradients(server, folder):
    dump = Inspector(server, "variables")
    before = {row["node"]: row for row in dump.rows(step=0)}
    assert "not initialised" in before["old"]["no_value"]
    assert "resource" in before["new"]["no_value"]
    first = dump.overview()["first_bad"]
    assert (first["op"], first["pass"], first["step"]) == ("SqrtGrad", "backward", 1)
    assert doctor(folder) == []
