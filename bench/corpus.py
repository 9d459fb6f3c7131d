"""Whether `export` gives exactly the expected scalars of the logs that real frameworks wrote."""

import json
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from bench.report import Row
from bench.settings import BINARY, ROOT, Settings

CORPUS = ROOT / "tests/data/corpus"

# The [step, value] pairs of each run and tag.
Scalars = dict[tuple[str, str], list[list[float | str]]]


def measure(_: Settings) -> Iterator[Row]:
    matches = []
    for answer in sorted((CORPUS / "expected").glob("*.json")):
        wanted, found = expected(answer), exported(CORPUS / "logs" / answer.stem)
        matches += [found.get(series) == wanted.get(series) for series in {*wanted, *found}]
    yield Row(
        "`export` on the corpus",
        ours=f"{sum(matches)} of {len(matches)} series equal",
        target="all equal",
        met=bool(matches) and all(matches),
    )


def expected(answer: Path) -> Scalars:
    runs = json.loads(answer.read_bytes())["runs"]
    return {(run, tag): points for run in runs for tag, points in runs[run]["scalars"].items()}


def exported(logdir: Path) -> Scalars:
    command = [BINARY, "export", str(logdir), "--format", "jsonl"]
    output = subprocess.run(command, capture_output=True, check=True).stdout
    scalars: Scalars = defaultdict(list)
    for row in map(json.loads, output.splitlines()):
        scalars[row["run"], row["tag"]].append([row["step"], row["value"]])
    return scalars
