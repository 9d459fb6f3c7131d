"""What the program says of a graph, through `tensorglass graph` and through the page's routes."""

import shutil

from graph_protos import Cost
from program import CORPUS, ROOT, parse_json, run

DISTRIBUTED = CORPUS / "logs/tf1-distributed"
ESTIMATOR = CORPUS / "logs/tf1-estimator"
FROZEN = CORPUS / "logs/tf1-frozen"
GRAPH_ONLY = CORPUS / "logs/tf1-graph-only"
PLACEMENT = CORPUS / "logs/tf1-placement"
FIXTURES = ROOT / "tests/data/graphs"
CALLS = FIXTURES / "tensorflow-2.15/calls"
SESSION = FIXTURES / "tensorflow-2.15/session"

# In the order of their numbers in the routes' replies.
SOURCES = ["measured", "partition", "log", "inferred", "requested", "unknown"]
STATUSES = ["ran", "optimized", "unrecorded", "not_run"]


class Report:
    """The JSON of `tensorglass graph`, checked for the rules that hold for every graph."""

    def __init__(self, *arguments):
        result = run("graph", *arguments, "--json")
        assert result.returncode == 0, result.stderr
        self.json = parse_json(result.stdout)
        self.nodes = self.by_name("nodes")
        for node in self.nodes.values():
            assert node["device_source"] in SOURCES
            assert (node["device"] is None) == (node["device_source"] == "unknown"), node
            assert node["status"] in (STATUSES if self.json["traces"] else [None]), node
            assert {node[key] is not None for key in Cost._fields} == {node["status"] == "ran"}

    def by_name(self, section):
        entries = {entry["name"]: entry for entry in self.json[section]}
        assert len(entries) == len(self.json[section])
        return entries

    def column(self, key):
        return {name: node[key] for name, node in self.nodes.items()}

    def where(self, key, *values):
        return {name for name, node in self.nodes.items() if node[key] in values}

    def placement(self, name):
        return self.nodes[name]["device"], self.nodes[name]["device_source"]

    def costs(self):
        return {
            name: Cost(*(self.nodes[name][key] for key in Cost._fields))
            for name in self.where("status", "ran")
        }

    def tags(self):
        return [trace["tag"] for trace in self.json["traces"]]


class ServedGraph:
    """One entry of api/graphs: by default, the first."""

    def __init__(self, server, **wanted):
        self._server = server
        self.entry = next(entry for entry in listed(server) if wanted.items() <= entry.items())
        self.structure = server.json("/api/graph/structure", graph=self.entry["id"])
        self.names = self.structure["nodes"]["name"]

    def edges(self):
        """Triples of producer, consumer and slot."""
        edges = self.structure["edges"]
        columns = zip(edges["from"], edges["to"], edges["slot"], strict=True)
        return [(self.names[source], self.names[target], slot) for source, target, slot in columns]

    def links(self):
        return {(source, target) for source, target, _ in self.edges()}

    def column(self, key):
        return dict(zip(self.names, self.structure["nodes"][key], strict=True))

    def analysis(self, *tags):
        ids = {trace["tag"]: trace["id"] for trace in self.structure["traces"]}
        traces = [ids[tag] for tag in tags]
        return self._server.json("/api/graph/analysis", graph=self.entry["id"], trace=traces)

    def findings(self):
        return self._server.json("/api/graph/findings", graph=self.entry["id"])["findings"]

    def attributes(self, name):
        reply = self._server.json(
            "/api/graph/node", graph=self.entry["id"], node=self.names.index(name)
        )
        assert reply["name"] == name
        return {attribute["name"]: attribute["value"] for attribute in reply["attributes"]}


def listed(server):
    return server.json("/api/graphs")["graphs"]


def copy_events(run, folder):
    """Copies a run without its placement log."""
    folder.mkdir(exist_ok=True)
    for path in run.glob("*tfevents*"):
        shutil.copy(path, folder)
    return folder


def refusal(*arguments):
    """The message with which `tensorglass graph` fails."""
    result = run("graph", *arguments)
    assert (result.returncode, result.stdout) == (1, "")
    return result.stderr
