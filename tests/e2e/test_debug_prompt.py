"""`tensorglass debug` on dumps: in one call, scripted, and at a terminal."""

import contextlib
import fcntl
import os
import pty
import select
import struct
import subprocess
import termios
from pathlib import Path

import numpy as np
import pytest

from captures import Capture
from program import BINARY, CORPUS, PATIENCE_SECONDS, parse_json, run

TFDBG = CORPUS / "logs/tf1-tfdbg"
GRID = np.arange(24, dtype="float32").reshape(2, 3, 4)
SOURCE = "import model\nscores = mask(x)\nloss = log(scores)\n"


def script(path, *lines, flags=(), **options):
    return run("debug", path, *flags, input="\n".join(lines) + "\n", **options)


def output_of(path, *lines, **options):
    result = script(path, *lines, **options)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def first_bad(path, *flags):
    result = run("debug", path, "--first-bad", "--json", *flags)
    assert result.returncode == 0, result.stderr
    return parse_json(result.stdout)["first_bad"]


def listed(text):
    return [line.split()[1] for line in text.splitlines() if line.lstrip().startswith("#")]


@pytest.fixture
def capture(logs):
    made = Capture(sources={"/project/train.py": SOURCE})
    grid = made.op("grid", "Input", GRID, pass_="input")
    masked = made.op(
        "mask", "Where", np.float32([1, -np.inf]), grid, stack=[["/project/train.py", 2, "step"]]
    )
    log = made.op(
        "log", "Log", np.float32([0, np.nan]), masked, stack=[["/project/train.py", 3, "step"]]
    )
    made.op("loss", "Sum", np.float32(np.nan), log, "weight:0")
    made.op("big", "Const", np.int64([2**62 + 1]))
    made.op("loop", "Add", np.int32(10))
    made.op("loop", "Add", np.int32(20))
    made.op("long", "Range", np.arange(5000, dtype="int32"))
    return made.write(logs / "run/plugins/tensorglass/captures/step-7.tgcapture")


@pytest.mark.parametrize("name", ["hook", "wrapper"])
def test_first_bad_of_the_corpus(name):
    for found in first_bad(TFDBG / name), first_bad(TFDBG, "--dump", name):
        assert (found["node"], found["op"], found["step"]) == ("loss/log", "Log", 3)
        assert found["path_on_disk"] == str(TFDBG / name)
    assert "loss/log" in run("debug", TFDBG / name, "--first-bad").stdout


def test_first_bad_from_any_level_and_with_allowances(capture):
    for path in capture, *list(capture.parents)[:5]:
        assert first_bad(path)["node"] == "mask"
    assert first_bad(capture, "--allow-negative-infinity")["node"] == "log"
    assert first_bad(capture, "--allow", "Where|Log") is None


def test_what_cannot_be_judged_is_never_called_finite(logs):
    def refusal(*flags):
        result = run("debug", logs, "--first-bad", "--json", *flags)
        assert (result.returncode, result.stdout) == (1, "")
        return result.stderr

    assert "no debug dump" in refusal()
    fine = Capture()
    fine.op("x", "Input", 1.0)
    fine.write(logs / "fine.tgcapture")
    assert first_bad(logs) is None
    assert "No dump's name matches" in refusal("--dump", "other")

    (logs / "cut.tgcapture").write_bytes(fine.encode()[:40])
    assert "cut.tgcapture" in refusal()
    assert first_bad(logs, "--dump", "fine") is None
    assert script(logs / "cut.tgcapture", "lt").returncode == 1

    Capture().write(logs / "empty.tgcapture")
    assert "not known" in refusal("--dump", "empty")


def test_the_usual_tfdbg_session():
    assert listed(output_of(TFDBG / "wrapper", "lt -f has_inf_or_nan")) == []
    found = output_of(TFDBG / "wrapper", "run -f has_inf_or_nan")
    assert found.startswith("Step 3")
    assert listed(found)[0] == "loss/log:0"
    stepped = output_of(TFDBG / "wrapper", "run", "run -t 2", "lt -f has_inf_or_nan")
    assert listed(stepped) == listed(found)
    assert "loss/log:0" not in output_of(TFDBG / "wrapper", "run -f has_inf_or_nan -fenn loss/log")
    assert "nan" in output_of(TFDBG / "wrapper", "why", "pt loss/log:0").splitlines()[-2]

    turned = output_of(TFDBG, "dumps wrapper", "run to 2", "steps", "dumps").splitlines()
    marked = [line.split() for line in turned if line.startswith("*")]
    assert [marked[0][1], marked[1][2]] == ["2", "wrapper"]


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("lt -f has_inf_or_nan", ["mask:0", "log:0", "loss:0"]),
        ("list_tensors --node_name_filter=^lo -t 'Log|Sum' -r", ["loss:0", "log:0"]),
        ("lt -n ^[bgm] -s tensor_name", ["big:0", "grid:0", "mask:0"]),
        ("lt -n ^[bgm] -s op_type -r", ["mask:0", "grid:0", "big:0"]),
        ("lt -n ^[bgm] -s dump_size", ["big:0", "mask:0", "grid:0"]),
        ("allow -inf\nlt -f has_inf_or_nan", ["log:0", "loss:0"]),
        ("why loss", ["mask:0", "log:0", "loss:0"]),
    ],
)
def test_lists(capture, line, names):
    assert listed(output_of(capture, line)) == names


def test_values(capture, tmp_path):
    def values(line):
        return output_of(capture, line).split("\n", 1)[1]

    assert values("pt grid") == f"{GRID.astype(int)}\n"
    assert values("pt grid:0[1, ::2, -1]") == "[1, ::2, -1] has shape [2]\n[15 23]\n"
    assert values("pt big") == f"[{2**62 + 1}]\n"
    assert values("pt loop -n 1") == "20\n"
    assert values("pt long").startswith("[   0    1    2 ... 4997 4998 4999]")
    assert values("pt long -a").strip("[]\n").split() == [str(n) for n in range(5000)]
    assert values("pt grid -s").splitlines()[3].split()[:3] == ["0", "23", "11.5"]
    assert sum(int(row.split()[-1]) for row in values("pt long -H").splitlines()) == 5000
    assert values("pt log -m").splitlines()[0].endswith("NN")

    output_of(capture, "pt grid[:, 1] -w 'my part'", cwd=tmp_path)
    np.testing.assert_array_equal(np.load(tmp_path / "my part.npy"), GRID[:, 1])


def test_neighbours_and_source(capture):
    def tree(line):
        return [
            row.split("  ")[0] for row in output_of(capture, line).replace("   ", "..").split("\n")
        ]

    assert tree("li loss")[:-1] == ["loss:0", "├─ log:0", "└─ weight:0"]
    assert "grid:0" in output_of(capture, "li -r loss")
    assert "grid:0" not in output_of(capture, "li -r -d 2 -t loss")
    assert tree("lo -r mask")[:-1] == ["mask:0", "└─ log:0", "..└─ loss:0"]
    assert "/project/train.py:3 in step\n    loss = log(scores)" in output_of(capture, "ni -t log")
    assert "/project/train.py" in output_of(capture, "ls")
    assert "loss = log(scores)\n        └ log:0" in output_of(capture, "ps train.py -b 3")
    assert ">    2  scores = mask(x)" in output_of(capture, "ps")


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("pt gird", "grid"),
        ("pt grid[9]", "9"),
        ("pt grid[0", "closing bracket"),
        ("pt grid -w /no/such/folder/x.npy", "Cannot write"),
        ("pt", "Usage: pt"),
        ("lt -n (", "not a regular expression"),
        ("lt -f other", "has_inf_or_nan"),
        ("lt -x", "no option -x"),
        ("lt -n 'open", "quote"),
        ("run -t 0", "at least 1"),
        ("run", "ends at step 7"),
        ("pause", "No job runs"),
        ("break max loss above", "needs a number"),
        ("ps other.py", "`ls`"),
        ("launch", "`help`"),
    ],
)
def test_a_failed_command_fails_the_script_but_not_the_rest(capture, line, complaint):
    result = script(capture, line, "pt loop -n 1")
    assert result.returncode == 1
    assert complaint in result.stderr
    assert result.stdout.endswith("\n20\n")


def test_every_command_has_help(capture):
    rows = output_of(capture, "# a comment", "", "help", "quit", "nonsense").splitlines()
    names = [row.split()[0] for row in rows if row.startswith("  ")]
    assert {"lt", "pt", "ni", "li", "lo", "ls", "ps", "run", "break", "workers"} <= set(names)
    assert "--till_filter_pass" in output_of(capture, *(f"help {name}" for name in names))


def test_names_cannot_command_the_terminal(logs):
    name = "a\x1b[2Jb"
    made = Capture(notes=[name], sources={name: name})
    made.op(name, name, [np.nan], name, stack=[[name, 1, name]])
    made.write(logs / f"{name}.tgcapture")
    lines = ["info", "dumps", "why", "lt", "pt #0", "ni -t #0", "li #0", "ls", "ps", "pt a"]
    for result in script(logs, *lines), run("debug", logs, "--first-bad"):
        assert "[2Jb" in result.stdout
        assert "\x1b" not in result.stdout + result.stderr


class Terminal:
    def __init__(self, screen):
        self.screen = screen
        self.unread = b""

    def type(self, keys, expected):
        """Returns what was shown up to the expected text."""
        os.write(self.screen, keys.encode())
        while expected.encode() not in self.unread:
            assert select.select([self.screen], [], [], PATIENCE_SECONDS)[0], self.unread
            self.unread += os.read(self.screen, 4096)
        shown, _, self.unread = self.unread.partition(expected.encode())
        return shown.decode()

    def command(self, keys, expected):
        shown = self.type(keys, expected)
        self.type("", "step 7> ")
        return shown


@contextlib.contextmanager
def terminal(path, **environment):
    screen, device = pty.openpty()
    fcntl.ioctl(device, termios.TIOCSWINSZ, struct.pack("4H", 20, 100, 0, 0))
    process = subprocess.Popen(
        ["setsid", "--ctty", BINARY, "debug", path],
        stdin=device,
        stdout=device,
        stderr=device,
        env={**os.environ, "TERM": "xterm", "NO_COLOR": "", **environment},
    )
    try:
        opened = Terminal(screen)
        opened.type("", "step 7> ")
        yield opened
        os.write(screen, b"\x04")
        assert process.wait(PATIENCE_SECONDS) == 0
    finally:
        process.kill()
        process.wait()
        os.close(screen)
        os.close(device)


def test_completion_history_colour_and_paging(capture):
    with terminal(capture, PAGER="sed s/^/paged:/") as keys:
        keys.command("print_t\tbi\t\r", str(2**62 + 1))
        assert "long" in keys.command("pt lo\t", "loss")
        keys.command("o\t--numb\t1\r", "\r\n20\r\n")
        keys.command("lt -f \t\r", "\x1b[1;31m#1")
        keys.command("help\r", "paged:  quit")
        keys.command("pt grid[1, 2]\r", "[20 21 22 23]")
    assert (Path(os.environ["XDG_STATE_HOME"]) / "tensorglass/debug_history").is_file()

    with terminal(capture) as keys:
        keys.command("\x1b[A\r", "[20 21 22 23]")
        keys.type("quit", "quit")
        keys.type("\x03", "step 7> ")
        keys.command("pt loop\r", "\r\n10\r\n")
