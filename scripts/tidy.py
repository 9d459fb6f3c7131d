"""Runs clang-tidy on the given C++ files, skipping those that have passed with the same inputs.

The inputs are the source, every header it read, the compiler flags, the configuration and
clang-tidy's version. Passes are kept under XDG_CACHE_HOME, with paths relative to the checkout,
so that all clones share them.
"""

import functools
import hashlib
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
CLANG_TIDY = Path(sys.executable).with_name("clang-tidy")
CACHE_HOME = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
PASSES = CACHE_HOME / "tensorglass-lint"

COMPILER_FLAGS = [
    "-Wno-unknown-warning-option",
    # At its default of 225,000 the analyzer takes two thirds of the time, mostly inside libraries.
    *("-Xclang", "-analyzer-config", "-Xclang", "max-nodes=20000"),
]
OPTIONS = ["--quiet", "--warnings-as-errors=*", *(f"--extra-arg={flag}" for flag in COMPILER_FLAGS)]
# For a program that CMake does not build, such as the workload generator.
STANDALONE_FLAGS = ["-std=c++20", f"-I{ROOT / 'include'}"]
# What -H prints for each header: one dot a level of nesting, then the path.
HEADER_LINE = re.compile(r"^\.+ (.+)\n", re.MULTILINE)


def portable(text: str) -> str:
    return text.replace(f"{ROOT}/", "")


@functools.cache
def digest(path: str) -> str:
    try:
        return hashlib.sha256((ROOT / path).read_bytes()).hexdigest()
    except FileNotFoundError:
        return "absent"


@functools.cache
def tool_version() -> str:
    return subprocess.check_output([CLANG_TIDY, "--version"], text=True)


@functools.cache
def compile_commands() -> dict[Path, str]:
    entries = json.loads((BUILD / "compile_commands.json").read_text())
    return {Path(entry["file"]).resolve(): entry["command"] for entry in entries}


def pass_record(source: Path) -> Path:
    """The file that lists the headers with which this source, so configured, last passed."""
    folders = source.relative_to(ROOT).parents
    inputs = [
        tool_version(),
        portable(str(source)),
        digest(str(source)),
        portable(compile_commands().get(source, " ".join(STANDALONE_FLAGS))),
        *OPTIONS,
        *(digest(str(folder / ".clang-tidy")) for folder in folders),
    ]
    return PASSES / hashlib.sha256("\n".join(inputs).encode()).hexdigest()


def has_passed(source: Path) -> bool:
    try:
        headers: dict[str, str] = json.loads(pass_record(source).read_text())
    except (FileNotFoundError, json.JSONDecodeError):
        return False
    return all(digest(path) == expected for path, expected in headers.items())


def check(source: Path) -> bool:
    record = pass_record(source)
    flags = ["-p", str(BUILD)] if source in compile_commands() else ["--", *STANDALONE_FLAGS]
    result = subprocess.run(
        [CLANG_TIDY, *OPTIONS, "--extra-arg=-H", source, *flags],
        capture_output=True,
        text=True,
        check=False,
    )
    title = f"clang-tidy {source.relative_to(ROOT)}"
    if result.returncode != 0:
        print(title, result.stdout + HEADER_LINE.sub("", result.stderr), sep="\n", flush=True)
        return False
    print(title, flush=True)
    headers = {portable(os.path.realpath(path)) for path in HEADER_LINE.findall(result.stderr)}
    record.write_text(json.dumps({path: digest(path) for path in headers}))
    return True


def main(names: list[str]) -> int:
    PASSES.mkdir(parents=True, exist_ok=True)
    # Hashed before any check starts, so that a header edited meanwhile does not count as passed.
    for folder in ("include", "python", "src", "tests"):
        for header in ROOT.glob(f"{folder}/**/*.h"):
            digest(portable(str(header)))
    sources = sorted(Path(name).resolve() for name in names)
    changed = [source for source in sources if not has_passed(source)]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failures = list(pool.map(check, changed)).count(False)
    print(
        f"clang-tidy: {len(changed)} files checked, {failures} with findings, "
        f"{len(sources) - len(changed)} unchanged"
    )
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
