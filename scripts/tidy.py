"""Runs clang-tidy on the given C++ files, skipping those that have passed with the same inputs.

The files of a folder are checked as one unit, since most of the time goes into the libraries'
headers, which they share.

The inputs are the sources, every header they read, the compiler flags, the configuration and
clang-tidy's version. Passes are kept under XDG_CACHE_HOME, with paths relative to the checkout,
so that all clones share them.
"""

import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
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
STANDALONE_FLAGS = ("-std=c++20", f"-I{ROOT / 'include'}", f"-I{ROOT / 'src'}")
# Only under this name does the analyzer look into the sources that a file includes.
UNIT_NAME = "UnifiedSource.cc"
# What -H prints for each header: one dot a level of nesting, then the path.
HEADER_LINE = re.compile(r"^\.+ (.+)\n", re.MULTILINE)
INCLUDE_LINE = re.compile(r'^#include "(.+)"$', re.MULTILINE)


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


@dataclass
class Unit:
    """Sources of one folder that are compiled with the same flags."""

    folder: Path
    flags: tuple[str, ...]
    sources: list[Path]

    def configurations(self) -> list[Path]:
        """The nearest first."""
        folders = [self.folder, *self.folder.parents]
        candidates = [folder / ".clang-tidy" for folder in folders if folder.is_relative_to(ROOT)]
        return [path for path in candidates if path.exists()]


def sources_of(compiled: Path) -> list[Path]:
    """The file itself, or those that it includes if it is a unit that CMake wrote."""
    if compiled.parent.name != "Unity":
        return [compiled]
    return [Path(name) for name in INCLUDE_LINE.findall(compiled.read_text())]


@functools.cache
def build_flags() -> dict[Path, tuple[str, ...]]:
    flags = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        for source in sources_of(Path(entry["file"])):
            flags[source.resolve()] = tuple(words[1 : words.index("-o")])
    return flags


def make_units(sources: list[Path]) -> list[Unit]:
    """The largest first, so that no core is left with one at the end."""
    units: list[Unit] = []
    shared: dict[tuple[Path, tuple[str, ...]], list[Path]] = {}
    for source in sources:
        if source in build_flags():
            shared.setdefault((source.parent, build_flags()[source]), []).append(source)
        else:
            units.append(Unit(source.parent, STANDALONE_FLAGS, [source]))
    units += [Unit(folder, flags, members) for (folder, flags), members in shared.items()]
    return sorted(units, key=lambda unit: -len(unit.sources))


def pass_record(unit: Unit) -> Path:
    """The file that lists all that this unit, so configured, read when it last passed."""
    inputs = [
        tool_version(),
        *(portable(str(source)) for source in unit.sources),
        *(portable(flag) for flag in unit.flags),
        *OPTIONS,
        *(digest(str(path)) for path in unit.configurations()),
    ]
    return PASSES / hashlib.sha256("\n".join(inputs).encode()).hexdigest()


def has_passed(unit: Unit) -> bool:
    try:
        read: dict[str, str] = json.loads(pass_record(unit).read_text())
    except (FileNotFoundError, json.JSONDecodeError):
        return False
    return all(digest(path) == expected for path, expected in read.items())


def run_clang_tidy(unit: Unit) -> subprocess.CompletedProcess[str]:
    # Within the checkout, so that a folder's configuration inherits the project's.
    with tempfile.TemporaryDirectory(dir=BUILD) as scratch:
        whole = Path(scratch, UNIT_NAME)
        whole.write_text(
            "".join(
                f'#include "{source}"  // NOLINT(bugprone-suspicious-include)\n'
                for source in unit.sources
            )
        )
        options = [*OPTIONS, f"--config-file={unit.configurations()[0]}", "--extra-arg=-H"]
        return subprocess.run(
            [CLANG_TIDY, *options, whole, "--", *unit.flags],
            capture_output=True,
            text=True,
            check=False,
        )


def check(unit: Unit) -> bool:
    record = pass_record(unit)
    result = run_clang_tidy(unit)
    title = f"clang-tidy {unit.folder.relative_to(ROOT)}: {len(unit.sources)} files"
    if result.returncode != 0:
        print(title, result.stdout + HEADER_LINE.sub("", result.stderr), sep="\n", flush=True)
        return False
    print(title, flush=True)
    read = {portable(os.path.realpath(path)) for path in HEADER_LINE.findall(result.stderr)}
    record.write_text(json.dumps({path: digest(path) for path in read}))
    return True


def main(names: list[str]) -> int:
    PASSES.mkdir(parents=True, exist_ok=True)
    sources = sorted(Path(name).resolve() for name in names)
    # Hashed before any check starts, so that a file edited meanwhile does not count as passed.
    folders = ("include", "python", "src", "tests")
    headers = [header for folder in folders for header in ROOT.glob(f"{folder}/**/*.h")]
    for path in sources + headers:
        digest(portable(str(path)))
    units = make_units(sources)
    changed = [unit for unit in units if not has_passed(unit)]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failures = list(pool.map(check, changed)).count(False)
    print(
        f"clang-tidy: {len(changed)} units checked, {failures} with findings, "
        f"{len(units) - len(changed)} unchanged"
    )
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
