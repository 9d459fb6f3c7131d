"""The routes under /data/, asked of this program and of TensorBoard about the same logs."""

import csv

import pytest

from program import CORPUS, wait_for
from servers import TensorBoard, Tensorglass

SCALARS = "/data/plugin/scalars/scalars"
# Where TensorBoard's Rust loader is wrong. test_corpus.py checks these against the truth.
KNOWN_DIFFERENCES = {
    ("torch/basics", "loss/double"): "it drops float64 scalars",
    ("torch/basics", "no_step"): "it keeps one point a step",
}


def agreed_tags(server):
    return {
        run: {tag: about for tag, about in tags.items() if (run, tag) not in KNOWN_DIFFERENCES}
        for run, tags in server.tags().items()
    }


def all_series(server):
    return sorted((run, tag) for run, tags in agreed_tags(server).items() for tag in tags)


@pytest.fixture(scope="module")
def ours():
    with Tensorglass(CORPUS / "logs", "--port", "0") as server:
        yield server


@pytest.fixture(scope="module")
def theirs():
    with TensorBoard(CORPUS / "logs", "--load_fast=true") as server:
        folders = {path.parent for path in (CORPUS / "logs").rglob("*tfevents*")}
        wait_for(lambda: len(server.runs()), len(folders))
        yield server


@pytest.fixture(scope="module")
def comparable(ours, theirs):
    wait_for(lambda: all_series(theirs), all_series(ours))
    series = all_series(theirs)
    assert len(series) > 40
    return series


def test_runs_come_in_the_same_order(ours, theirs):
    wait_for(theirs.runs, ours.runs())


@pytest.mark.usefixtures("comparable")
def test_tags_are_the_same_but_for_two_descriptions(ours, theirs):
    expected = agreed_tags(theirs)
    # TensorBoard renders the first as Markdown, and loses the second.
    expected["tf2-keras/summaries"]["wave/sin"]["description"] = "<p>A *sine* wave.</p>"
    expected["tensorboardx/basics"]["described"] = {
        "displayName": "Shown name",
        "description": "<p>A *note*.</p>",
    }
    assert agreed_tags(ours) == expected


def test_points_are_the_same(ours, theirs, comparable):
    for run, tag in comparable:
        assert ours.series(run, tag) == theirs.series(run, tag), (run, tag)


def test_csv_is_the_same(ours, theirs, comparable):
    def table(server, run, tag):
        reply = server.request(SCALARS, run=run, tag=tag, format="csv")
        header, *lines, end = reply.body.decode().split("\r\n")
        cells = [[repr(float(cell)) for cell in row] for row in csv.reader(lines)]
        return reply.headers.get_content_type(), header, cells, end

    for run, tag in comparable:
        assert table(ours, run, tag) == table(theirs, run, tag), (run, tag)


@pytest.mark.usefixtures("comparable")
@pytest.mark.parametrize(("run", "tag"), KNOWN_DIFFERENCES)
def test_each_known_difference_is_a_loss_of_tensorboards(ours, theirs, run, tag):
    assert len(theirs.series(run, tag) or []) < len(ours.series(run, tag))


@pytest.mark.parametrize(
    "query",
    [
        {"run": "torch/basics"},
        {"tag": "loss"},
        {"run": "torch/basics", "tag": "absent"},
        {"run": "absent", "tag": "loss"},
        {"run": "torch/basics", "tag": "weights"},
    ],
    ids=["no-tag", "no-run", "unknown-tag", "unknown-run", "histogram"],
)
def test_bad_requests_fail_alike(ours, theirs, query):
    def failure(server):
        reply = server.request(SCALARS, **query)
        return reply.status, reply.headers.get_content_type(), reply.body.split(b":")[0]

    assert failure(ours) == failure(theirs)
