"""The export command's formats, filters and behaviour in a pipeline."""

import csv
import io
import signal
import subprocess

import numpy as np
import pytest

from events import START, many_scalars, scalar, scalars, write_run
from program import BINARY, PATIENCE_SECONDS, export, run

COLUMNS = ["run", "tag", "step", "wall_time", "value", "superseded"]


def parse_csv(data):
    return list(csv.reader(io.StringIO(data.decode(), newline="")))


def export_csv(*arguments):
    return parse_csv(subprocess.check_output([BINARY, "export", *arguments]))


def test_csv_is_the_default_and_nothing_else_is_printed(logs):
    write_run(logs / "run", scalar(3, 0.25, time=START + 0.5))
    result = run("export", logs)
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.splitlines() == [",".join(COLUMNS), "run,x,3,1700000000.5,0.25,false"]


def test_jsonl_has_one_object_a_point(logs):
    write_run(logs / "run", scalar(3, 0.25, time=START + 0.5))
    [row] = export(logs)
    assert row == dict(zip(COLUMNS, ["run", "x", 3, START + 0.5, 0.25, False], strict=True))
    assert row["superseded"] is False


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--run", "train"], ["a/train:acc", "a/train:loss", "b/train:acc", "b/train:loss"]),
        (["--run", "^a/", "--tag", "^lo"], ["a/eval:loss", "a/train:loss"]),
        (["--run", "eval$", "--tag", "acc|loss"], ["a/eval:acc", "a/eval:loss"]),
        (["--tag", "absent"], []),
    ],
)
def test_filters_match_anywhere_in_a_name(logs, flags, expected):
    for name in ("a/train", "a/eval", "b/train"):
        write_run(logs / name, scalars([0], tag="loss"), scalars([0], tag="acc"))
    assert sorted(f"{row['run']}:{row['tag']}" for row in export(logs, *flags)) == expected


@pytest.mark.parametrize("name", ["a,b", 'say "hi"', "two\nlines", "cr\rhere", "back\\slash\x01"])
def test_awkward_names_survive_both_formats(logs, name):
    write_run(logs / name, scalar(0, 1, tag=name))
    assert [row[:2] for row in export_csv(logs)[1:]] == [[name, name]]
    assert [(row["run"], row["tag"]) for row in export(logs)] == [(name, name)]


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1"])
def test_formulas_are_defused_on_request_and_in_the_pages_download(logs, serve, name):
    write_run(logs / name, scalar(0, -2.5, tag=name))
    assert export_csv(logs)[1][:2] == [name, name]
    safe = export_csv(logs, "--spreadsheet-safe")
    assert safe[1][:2] == [f"'{name}", f"'{name}"]
    assert safe[1][4] == "-2.5"
    assert parse_csv(serve(logs).request("/api/scalars/csv", tag=name).body) == safe


def test_a_missing_folder_is_a_failure(logs):
    result = run("export", logs / "absent")
    assert (result.returncode, result.stdout) == (1, "")
    assert str(logs / "absent") in result.stderr


def test_an_empty_folder_gives_the_header_and_a_reason(logs):
    result = run("export", logs)
    assert result.stdout.splitlines() == [",".join(COLUMNS)]
    assert str(logs) in result.stderr


def test_a_reader_that_leaves_early_ends_it_quietly(logs):
    write_run(logs, many_scalars(np.ones(200_000)))
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([BINARY, "export", logs], **pipes) as process:
        assert process.stdout.readline().startswith(b"run,")
        process.stdout.close()
        assert process.wait(PATIENCE_SECONDS) in {0, -signal.SIGPIPE}
        assert process.stderr.read() == b""


def test_a_full_disk_is_a_failure(logs):
    write_run(logs, scalars(range(5)))
    with open("/dev/full", "wb") as full:
        result = subprocess.run(
            [BINARY, "export", logs], stdout=full, stderr=subprocess.PIPE, check=False
        )
    assert result.returncode == 1
    assert result.stderr
