"""The graph of a recorded step, and the health that is laid over it."""

from math import inf, nan

import pytest

from captures import Capture

SOUNDNESS = ["not measured", "finite", "allowed", "inherited", "origin"]


class Step:
    def __init__(self, server, **query):
        [dump] = server.json("/api/debug/dumps")["dumps"]
        self.id = f"step:0:{dump['name']}"
        self.structure, self.health, self.analysis = (
            server.json(f"/api/graph/{route}", graph=self.id, **query)
            for route in ("structure", "health", "analysis")
        )
        assert self.structure["version"] == self.health["version"] == self.analysis["version"]
        self.names = self.structure["nodes"]["name"]
        assert len(set(self.names)) == len(self.names)
        assert self.structure["missing_inputs"] == []
        edges = self.structure["edges"]
        ends = zip(edges["from"], edges["to"], strict=True)
        self.edges = [(self.names[source], self.names[target]) for source, target in ends]
        self.soundness = self.by_name(SOUNDNESS[s] for s in self.health["nodes"]["soundness"])
        self.tensors = self.by_name(self.health["nodes"]["tensor"])
        self.path = [self.names[node] for node in self.health["path"]["nodes"]]
        self.path_edges = {self.edges[edge] for edge in self.health["path"]["edges"]}

    def by_name(self, column):
        return dict(zip(self.names, column, strict=True))


@pytest.fixture
def served(logs, serve):
    def start(capture):
        capture.write(logs / "a:run/plugins/tensorglass/captures/step-7.tgcapture")
        return serve(logs)

    return start


def masked_model():
    """Its mask is -Inf on purpose, and its loss takes the log of zero."""
    capture = Capture()
    x = capture.op("x", "Input", [[1.0, 2.0]], pass_="input")
    mask = capture.op("net/mask", "Fill", [[0.0, -inf]], "shape:0")
    scores = capture.op("net/add", "Add", [[1.0, -inf]], x, mask)
    chances = capture.op("net/softmax", "Softmax", [[1.0, 0.0]], scores)
    logs = capture.op("loss/log", "Log", [[0.0, -inf]], chances)
    loss = capture.op("loss/dot", "Dot", nan, logs, x)
    capture.op("net/SoftmaxBackward", "SoftmaxBackward", [[nan, nan]], loss, pass_="backward")
    return capture


def test_a_step_is_drawn_from_its_executions_with_no_logged_graph(served):
    server = served(masked_model())
    assert server.json("/api/graphs")["graphs"] == []
    step = Step(server)
    assert step.edges == [
        ("shape", "net/mask"),
        ("x", "net/add"),
        ("net/mask", "net/add"),
        ("net/add", "net/softmax"),
        ("net/softmax", "loss/log"),
        ("loss/log", "loss/dot"),
        ("x", "loss/dot"),
        ("loss/dot", "backward/net/SoftmaxBackward"),
    ]
    shapes = step.by_name(step.structure["nodes"]["shapes"])
    assert shapes["x"] == ["1\N{MULTIPLICATION SIGN}2"]
    assert (shapes["loss/dot"], shapes["shape"]) == (["scalar"], [])
    assert (step.soundness["shape"], step.tensors["shape"]) == ("not measured", -1)
    assert [(each["name"], each["nodes"]) for each in step.analysis["devices"]] == [("cpu", 7)]
    assert server.json("/api/graph/node", graph=step.id, node=1)["name"] == "net/mask"
    assert server.json("/api/graph/findings", graph=step.id)["findings"] == []


def test_health_and_path_follow_the_allowance_and_the_tensor(served):
    server = served(masked_model())
    strict = Step(server)
    assert strict.path == ["net/mask", "net/add"]
    assert strict.soundness["net/mask"] == strict.soundness["loss/log"] == "origin"

    path = ["loss/log", "loss/dot", "backward/net/SoftmaxBackward"]
    lenient = Step(server, allow="mask")
    assert lenient.soundness == {
        "shape": "not measured",
        "x": "finite",
        "net/mask": "allowed",
        "net/add": "allowed",
        "net/softmax": "finite",
        "loss/log": "origin",
        "loss/dot": "inherited",
        "backward/net/SoftmaxBackward": "inherited",
    }
    assert lenient.path == path
    assert lenient.path_edges == {(path[0], path[1]), (path[1], path[2])}
    assert lenient.structure == strict.structure

    asked = Step(server, tensor=strict.tensors["loss/dot"])
    assert (asked.path, asked.names[asked.health["focus"]]) == (path, "loss/dot")
    finite = Step(server, tensor=strict.tensors["x"])
    assert (finite.path, finite.names[finite.health["focus"]]) == (strict.path, "x")
    assert Step(server, tensor=10**6).health == strict.health


def test_an_op_that_ran_twice_has_two_nodes_and_a_loop_has_one(served):
    capture = Capture()
    last = capture.op("relu #1", "Input", 1.0, pass_="input")
    for _ in range(2):
        last = capture.op("relu", "Relu", 1.0, last)
    for turn in range(100):
        last = capture.op("cell/mul", "Mul", inf if turn >= 60 else 1.0, last)
        last = capture.op("cell/add", "Add", inf if turn >= 60 else 1.0, last)
    server = served(capture)

    step = Step(server)
    runs = {"relu #1": 1, "relu #2": 1, "relu #3": 1, "cell/mul": 100, "cell/add": 100}
    assert step.by_name(step.structure["nodes"]["runs"]) == runs
    loop = {("cell/mul", "cell/add"), ("cell/add", "cell/mul")}
    chain = {("relu #1", "relu #2"), ("relu #2", "relu #3"), ("relu #3", "cell/mul")}
    assert sorted(step.edges) == sorted(loop | chain)
    assert (step.soundness["cell/mul"], step.tensors["cell/mul"]) == ("origin", 3 + 2 * 60)
    assert (step.path, step.path_edges) == (["cell/mul", "cell/add"], loop)
    assert Step(server, tensor=5).tensors["cell/mul"] == 5


def test_a_huge_step_is_drawn_around_its_fault_or_the_tensor_asked_for(served):
    capture = Capture()
    capture.op("finite", "Input", 1.0, pass_="input")
    capture.op("bad", "Input", nan, pass_="input")
    finite, bad = capture.index["ops"]
    capture.index["ops"] = [
        {**(bad if at >= 55_000 else finite), "name": f"op{at}", "inputs": [at - 1] if at else []}
        for at in range(60_000)
    ]
    server = served(capture)

    step = Step(server)
    counts = step.health["step"]
    assert (counts["tensors"], counts["tensors_drawn"]) == (60_000, 50_000)
    assert step.path == [f"op{at}" for at in range(55_000, 60_000)]
    assert ("op9999 (earlier)", "op10000") in step.edges
    assert len(step.names) == 50_001

    early = server.json("/api/graph/health", graph=step.id, tensor=3)
    assert early["nodes"]["tensor"][early["focus"]] == 3
    assert (early["origin"]["name"], early["origin"]["is_drawn"]) == ("op55000", False)
    assert early["version"] != step.health["version"]


def test_a_wrong_request_says_what_is_wrong(served):
    server = served(masked_model())
    good = Step(server).id
    for query, status, words in [
        ({"graph": "step:x:name"}, 400, b"step:INDEX:DUMP"),
        ({"graph": "step:0"}, 400, b"step:INDEX:DUMP"),
        ({"graph": "graph:1:a"}, 400, b"only a step's graph"),
        ({"graph": "step:0:nowhere"}, 404, b"nowhere"),
        ({"graph": good.replace("step:0", "step:1", 1)}, 404, b"index 1"),
        ({"graph": good, "tensor": "-1"}, 400, b"tensor's id"),
    ]:
        reply = server.request("/api/graph/health", **query)
        assert (reply.status, words in reply.body) == (status, True), reply.body
