"""Runs the program's commands and parses what they print."""

import json
import os
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("TENSORGLASS_BINARY", ROOT / "build/bin/tensorglass")).resolve()
CORPUS = ROOT / "tests/data/corpus"
# Only ends a test that would otherwise hang. No test asserts how long something takes.
PATIENCE_SECONDS = 30


def run(*arguments, binary=BINARY, **options):
    return subprocess.run(
        [binary, *arguments],
        capture_output=True,
        encoding="utf-8",
        timeout=PATIENCE_SECONDS,
        check=False,
        **options,
    )


def parse_json(text):
    """Parses as strictly as a browser does: Python alone would accept a bare NaN."""

    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    return json.loads(text, parse_constant=refuse)


def export(*arguments, **options):
    result = run("export", *arguments, "--format", "jsonl", **options)
    assert result.returncode == 0, result.stderr
    return [parse_json(line) for line in result.stdout.split("\n")[:-1]]


def exported_points(*arguments):
    return [(row["step"], row["value"]) for row in export(*arguments)]


def doctor(*arguments, **options):
    """The findings, having checked their shape and that the exit status agrees with them."""
    result = run("doctor", *arguments, "--json", **options)
    findings = parse_json(result.stdout)["findings"]
    for finding in findings:
        assert finding.keys() >= {"code", "severity", "path", "message", "fix"}
        assert finding["severity"] in {"info", "warning", "error"}
        assert finding["message"]
        assert finding["fix"]
    assert result.returncode == int(any(f["severity"] == "error" for f in findings))
    return findings


def listed_servers():
    result = run("list", "--json")
    assert result.returncode == 0, result.stderr
    return parse_json(result.stdout)["servers"]


def codes(findings):
    return [finding["code"] for finding in findings]


def problems(findings):
    return [finding for finding in findings if finding["severity"] != "info"]


def wait_for(read, expected):
    """Calls `read` until it returns the expected value, and fails with the last one otherwise."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while (actual := read()) != expected and time.monotonic() < deadline:
        time.sleep(0.01)
    assert actual == expected
