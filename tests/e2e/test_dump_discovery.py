"""Which folders and files count as debug dumps."""

import pytest

from captures import Capture
from events import scalars, write_run
from program import codes, doctor, run, wait_for
from tfdbg_dumps import V1Run, V2Files


def listed(server):
    return {dump["name"]: dump["kind"] for dump in server.json("/api/debug/dumps")["dumps"]}


def write_dumps(logs):
    v1 = V1Run(logs / "old/dump")
    v1.value("events.out.tfevents/x", 1, [1.0])
    V1Run(logs / "bare", is_bare=True).value("x", 1, [1.0])
    v2 = V2Files(logs / "new")
    capture = Capture()
    capture.write(logs / "old/step.tgcapture")
    return {
        "v1": v1.folder.parent,
        "v1 run": v1.folder,
        "v2": logs / "new",
        "v2 file": v2.paths["execution"],
        "capture": logs / "old/step.tgcapture",
    }


def test_dumps_are_found_as_they_appear(follow, logs):
    server = follow(logs)
    assert codes(server.findings()) == ["no-event-files"]
    write_dumps(logs)
    expected = {
        "old/dump": "tfdbg-v1",
        "bare": "tfdbg-v1",
        "new": "tfdbg-v2",
        "old/step.tgcapture": "capture",
    }
    wait_for(lambda: listed(server), expected)
    assert server.json("/api/catalog")["has_debug"]
    assert server.runs() == []
    assert server.findings() == []
    assert "and 4 debug dumps: no problem found" in run("doctor", logs).stdout


@pytest.mark.parametrize("root", ["v1", "v1 run", "v2", "v2 file", "capture"])
def test_a_dump_can_be_the_root(serve, logs, root):
    path = write_dumps(logs)[root]
    kind = "capture" if root == "capture" else f"tfdbg-{root[:2]}"
    assert listed(serve(path)) == {".": kind}
    assert doctor(path) == []


def test_two_dumps_in_one_folder_have_two_names(serve, logs):
    V1Run(logs)
    V2Files(logs)
    assert listed(serve(logs)) == {".": "tfdbg-v2", ". (2)": "tfdbg-v1"}


@pytest.mark.parametrize("name", ["run_1", "run_20240101_120000", "run_1700000000000000_0"])
def test_a_run_that_is_named_like_a_dump_stays_a_run(serve, logs, name):
    (logs / name).mkdir()
    server = serve(logs, "--reload_interval", "0.05")
    write_run(logs / name, scalars(range(2)))
    wait_for(lambda: (server.runs(), listed(server)), ([name], {}))


def test_doctor_reports_dumps_that_cannot_be_opened(logs):
    (logs / "step.tgcapture").write_bytes(b"not a capture")
    (logs / "tfdbg_events.1.h.execution.gz").write_bytes(b"")
    findings = doctor(logs)
    assert codes(findings) == ["bad-dump", "bad-dump"]
    assert "Unpack" in findings[0]["message"]
    assert findings[1]["path"] == str(logs / "step.tgcapture")
