"""Files with very much of one thing, whose cost must not grow with the square of their size.

Work that did would take many times the processor time that the cap allows.
"""

import numpy as np
import pytest

import crowded_files as crowded
from caps import capped
from crowded_files import category, chart, layout, one_event, scalar_tags, text_value
from events import START, append, bytes_field, event, histogram, scalars, session_start, write_run
from graph_events import CPU0, graph_event, node, ran, trace_event
from hparam_events import trial
from program import codes, doctor, wait_for

SECONDS = 5
MANY = 20_000


def capped_doctor(logs, *records):
    write_run(logs, scalars([0]), *records)
    return doctor(logs, preexec_fn=capped(SECONDS))


@pytest.fixture
def serve_records(logs, serve):
    def start(*records):
        write_run(logs, scalars([0]), *records)
        return serve(logs, preexec_fn=capped(SECONDS))

    return start


def test_many_tags_in_one_event(logs):
    assert capped_doctor(logs, one_event(text_value(f"t{n}", "a") for n in range(MANY))) == []


def test_many_values_of_a_tag_in_one_event(serve_records):
    server = serve_records(one_event(text_value("t", str(n)) for n in range(MANY)))
    texts = server.json("/data/plugin/text/text", run=".", tag="t", markdown="false")
    assert [entry["text"] for entry in texts] == [str(n) for n in range(MANY)]


def test_a_value_of_a_crowded_event_is_still_checked_against_its_file(logs, serve):
    def write(word):
        values = [text_value("long", "a" * 5000), text_value("t", word)]
        return write_run(logs, one_event(values))

    def texts():
        found = server.json("/data/plugin/text/text", run=".", tag="t", markdown="false")
        return [entry["text"] for entry in found]

    write("before")
    server = serve(logs, "--reload_interval", "0")
    assert texts() == ["before"]
    path = write("second")
    assert texts() == ["second"]
    path.write_bytes(path.read_bytes().replace(b"second", b"broken"))
    assert texts() == []


def test_a_tag_of_many_plugins(logs):
    tensor = bytes_field(8, crowded.one_string("a"))
    plugins = [crowded.value("t", tensor + crowded.named_plugin(f"{n:05}")) for n in range(60_000)]
    records = (one_event(plugins[at : at + 4]) for at in range(0, len(plugins), 4))
    assert capped_doctor(logs, *records) == []


def test_many_restarts_of_many_tags(logs):
    tags = scalar_tags(f"t{n}" for n in range(60_000))
    restarts = (session_start(n + 1, START + n) for n in range(60_000))
    assert capped_doctor(logs, tags, *restarts) == []


def test_many_restarts_are_judged_anew_for_each_run_and_as_it_grows(logs, follow):
    def restarted(last_step):
        earlier = b"".join(session_start(9, START + n) for n in range(100))
        return scalars(range(5)), earlier, session_start(last_step, START + 100)

    path = write_run(logs / "a", *restarted(4))
    write_run(logs / "b", *restarted(2))
    server = follow(logs)
    for _ in range(8):
        assert [len(server.points(run)) for run in "ab"] == [4, 2]
    append(path, session_start(1, START + 101))
    wait_for(lambda: len(server.points("a")), 1)


def test_many_starts_of_one_trial(logs):
    assert capped_doctor(logs, *(trial({f"h{n}": [1]}) for n in range(MANY))) == []


def test_many_functions_in_one_trace_are_all_listed_and_can_be_opened(logs, serve_records):
    server = serve_records(crowded.traced_functions(10_000))
    assert doctor(logs, preexec_fn=capped(SECONDS)) == []
    graphs = server.json("/api/graphs")["graphs"]
    assert len(graphs) == 10_000
    structure = server.json("/api/graph/structure", graph=graphs[-1]["id"])
    assert structure["nodes"]["name"] == ["f9998a", "f9998b"]


def test_many_traces_of_functions(logs):
    traces = (crowded.traced_functions(1, f"t{n}", "graph_run_metadata") for n in range(MANY))
    assert capped_doctor(logs, *traces) == []


def test_many_traces_after_many_graphs_in_another_file(logs):
    graphs = [graph_event(node("a", "Const"))] * (3 * MANY)
    write_run(logs, *graphs, name="events.out.tfevents.0.h")
    traces = [trace_event("step", {CPU0: [ran("a", 1)]})] * MANY
    assert capped_doctor(logs, *traces) == []


def test_many_keys_of_a_long_series(serve_records):
    server = serve_records(*[histogram(0, "h")] * 50_000)
    keys = server.json("/api/card/steps", kind="histograms", tag="h", runs=0)["runs"][0]["keys"]
    ask = "/api/card/histograms?tag=h&values="
    known = f"0:{keys[-1]},0:{keys[0]}"
    unknown = "".join(f"0:{key}," for key in range(50_000))
    reply = server.request(ask + unknown + known)
    assert reply.body.index(b"%d" % keys[-1]) < reply.body.index(b"%d" % keys[0])
    assert reply.body == server.request(ask + known).body


def charts_of(reply):
    return [each for group in reply["categories"] for each in group["charts"]]


def test_a_layout_that_replaces_a_chart_again_and_again(serve_records):
    first = layout([category("c", [chart(str(n)) for n in range(MANY)])])
    server = serve_records(first, layout([category("c", [chart("0", ["x"])])] * MANY))
    charts = charts_of(server.json("/api/card/layouts"))
    assert [each["title"] for each in charts] == [*map(str, range(1, MANY)), "0"]


def test_many_patterns_for_many_tags(serve_records):
    tags = [f"t{n}/loss" for n in range(5000)]
    patterns = [f"t{n}/l.ss" for n in range(5000)]
    server = serve_records(scalar_tags(tags), layout([category("c", [chart("all", patterns)])]))
    (found,) = charts_of(server.json("/api/card/layouts"))
    assert ([series["tag"] for series in found["series"]], found["problems"]) == (tags, [])


def test_patterns_match_only_so_many_tags(serve_records):
    charts = [chart(str(n), ["t"]) for n in range(5000)]
    server = serve_records(
        scalar_tags(f"t{n}" for n in range(5000)), layout([category("c", charts)])
    )
    found = charts_of(server.json("/api/card/layouts"))
    assert [len(each["series"]) for each in found] == [5000] * 20 + [0] * 4980
    assert all("may match 100000 tags" in each["problems"][0] for each in found[20:])


def test_patterns_have_a_time_limit(logs, serve):
    bits = np.random.default_rng(1).integers(2**60, size=1000).tolist()
    slow = chart("slow", ["(?:[01]?){500}z"] * 5000)
    write_run(logs, scalar_tags(f"{n:060b}" for n in bits), layout([category("c", [slow])]))
    (found,) = charts_of(serve(logs, preexec_fn=capped()).json("/api/card/layouts"))
    assert "may take 3 seconds" in found["problems"][-1]


def test_layouts_add_up_only_so_far(serve_records):
    def many_lines(title):
        return layout([category("c", [chart(title, [""] * 60_000)])])

    server = serve_records(many_lines("kept"), many_lines("left out"))
    reply = server.json("/api/card/layouts")
    assert [each["title"] for each in charts_of(reply)] == ["kept"]
    assert "may have 100000 categories" in reply["findings"][0]["message"]


def list_of_tensors(pair):
    tensors = b",".join([pair] * 4_000_000)
    return b'node{name:"a" op:"b" attr{key:"k" value{list{tensor:[%s]}}}}' % tensors


def graph_with(fields):
    return bytes_field(1, bytes_field(1, "a") + bytes_field(2, "b") + fields)


# Each would take about as much memory as the cap allows, or more.
def graph_with_list(name, items):
    return graph_with(bytes_field(5, bytes_field(1, name) + bytes_field(2, bytes_field(1, items))))


SWELLING = {
    "braces": ("graph.pbtxt", lambda: list_of_tensors(b"{}")),
    "angles": ("graph.pbtxt", lambda: b'# "\n' + list_of_tensors(b"<>")),
    "strings": ("graph.pbtxt", lambda: b"node{input:[%s'']}" % (b"''," * 10_000_000)),
    "attributes": ("graph.pb", lambda: graph_with(bytes_field(5, b"") * 12_000_000)),
    "shapes": (
        "graph.pb",
        lambda: graph_with_list("_output_shapes", bytes_field(7, b"") * 6_000_000),
    ),
    "functions": (
        "graph.pb",
        lambda: graph_with_list("k" * 256, bytes_field(9, bytes_field(1, "f")) * 3_000_000),
    ),
    "config": ("projector_config.pbtxt", lambda: b"embeddings:[%s{}]" % (b"{}," * 6_000_000)),
}


@pytest.mark.parametrize(("name", "content"), SWELLING.values(), ids=SWELLING)
def test_a_protobuf_that_swells_is_weighed_before_it_is_parsed(tmp_path, name, content):
    (tmp_path / name).write_bytes(content())
    findings = doctor(tmp_path, preexec_fn=capped(SECONDS))
    assert any("needs a --memory-limit of" in finding["message"] for finding in findings), findings


def test_braces_in_strings_and_comments_weigh_nothing(tmp_path):
    braces = "{" * 500_000
    text = f'node {{ name: "a" op: "b" attr {{ value {{ s: "\\"{braces}" }} }} }} # {braces}'
    (tmp_path / "graph.pbtxt").write_text(text)
    assert codes(doctor(tmp_path, preexec_fn=capped(SECONDS))) == []


def test_a_graph_that_swells_is_not_printed_as_text(serve_records):
    tensors = bytes_field(2, bytes_field(1, bytes_field(8, b"") * 600_000))
    server = serve_records(event(bytes_field(4, graph_with(bytes_field(5, tensors)))))
    reply = server.request("/data/plugin/graphs/graph", run=".")
    assert (reply.status, b"needs a --memory-limit of" in reply.body) == (422, True)
