"""`read` as a guest in someone's process: signals, threads, forks, the terminal and libraries."""

import multiprocessing
import os
import pty
import signal
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import events
import program
import tensorglass


def python(script, *arguments):
    return [sys.executable, "-c", textwrap.dedent(script), *map(str, arguments)]


def run(command):
    result = subprocess.run(
        command, capture_output=True, text=True, timeout=program.PATIENCE_SECONDS, check=False
    )
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


@pytest.fixture
def endless(tmp_path):
    """Logs that take minutes to read and little disk: one file, linked into many runs."""
    first = events.write_run(tmp_path / "logs/0", events.many_scalars(np.zeros(2_000_000)))
    for index in range(1, 5000):
        (tmp_path / f"logs/{index}").mkdir()
        os.link(first, tmp_path / f"logs/{index}" / first.name)
    return tmp_path / "logs"


def test_a_long_read_shows_progress_lets_threads_run_and_stops_at_ctrl_c(endless):
    script = """
        import os, signal, sys, threading, time, tensorglass

        signal.signal(signal.SIGINT, signal.default_int_handler)  # Even in a background job.

        def echo():
            print(sys.stdin.readline(), end="", flush=True)

        read = tensorglass.read
        threads = len(os.listdir("/proc/self/task"))
        threading.Thread(target=echo).start()
        try:
            read(sys.argv[1])
        except KeyboardInterrupt:
            while len(os.listdir("/proc/self/task")) > threads:
                time.sleep(0.01)
            print("stopped")
    """
    screen, terminal = pty.openpty()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": terminal}
    with subprocess.Popen(python(script, endless), text=True, **pipes) as child:
        try:
            os.close(terminal)
            shown = b""
            while b" of 5000 runs, " not in shown:
                shown += os.read(screen, 4096)
            print("hello", file=child.stdin, flush=True)
            assert child.stdout.readline() == "hello\n"
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=program.PATIENCE_SECONDS)[0] == "stopped\n"
            assert child.returncode == 0
        finally:
            child.kill()
            os.close(screen)


def test_python_can_exit_while_a_daemon_thread_reads(endless):
    script = """
        import os, sys, threading, time, tensorglass

        read = tensorglass.read
        threads = len(os.listdir("/proc/self/task"))
        threading.Thread(target=read, args=[sys.argv[1]], daemon=True).start()
        while len(os.listdir("/proc/self/task")) < threads + 3:
            time.sleep(0.01)
        print("leaving")
    """
    assert run(python(script, endless)) == "leaving\n"


def test_threads_can_share_logs_and_read_at_once(tmp_path):
    events.write_run(tmp_path, events.scalars(range(100)))
    shared = tensorglass.read(tmp_path)

    def total(_):
        return sum(x.scalars(".", "x").value.sum() for x in (shared, tensorglass.read(tmp_path)))

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(total, range(64))) == [9900] * 64


def test_a_forked_child_can_use_the_parents_logs_and_read_anew(tmp_path):
    events.write_run(tmp_path, events.scalars(range(3)), events.histogram(0))
    inherited = tensorglass.read(tmp_path)
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def work():
        sender.send(
            (inherited.histograms(".", "x")[0], tensorglass.read(tmp_path).scalars(".", "x"))
        )

    child = context.Process(target=work, daemon=True)
    child.start()
    assert receiver.poll(program.PATIENCE_SECONDS)
    histogram, scalars = receiver.recv()
    child.join()
    assert (histogram.count.tolist(), scalars.value.tolist()) == ([3, 4], [0, 1, 2])


def test_reading_loads_no_library_that_a_framework_has_its_own_copy_of():
    script = """
        import sys, tensorglass
        tensorglass.read(sys.argv[1]).hparams()
        print(open("/proc/self/maps").read(), *sys.modules)
    """
    loaded = run(python(script, program.CORPUS / "logs/torch"))
    assert "tensorglass/_engine" in loaded
    for name in ("libprotobuf", "libre2", "libabsl", "google.protobuf", "pandas", "pyarrow"):
        assert name not in loaded.replace(str(Path(sys.prefix)), "")


def test_the_example_summarises_real_logs(tmp_path):
    example = program.ROOT / "examples/read_logs.py"
    printed = run([sys.executable, example, program.CORPUS / "logs/torch", "--save", tmp_path])
    assert "resumed  loss  last 34 at step 16" in printed
    assert "basics  note/text_summary  '**step** 2'" in printed
    assert "sweep/trial-2" in printed
    assert len(list(tmp_path.glob("*.png"))) == 3
    assert (tmp_path / "scalars.parquet").read_bytes().startswith(b"PAR1")


def test_a_folder_that_may_not_be_read_raises(tmp_path):
    events.write_run(tmp_path / "logs", events.scalar(0, 1))
    script = """
        import os, sys, tensorglass

        read = tensorglass.read
        if os.geteuid() == 0:
            os.seteuid(65534)  # Permissions do not bind root.
        try:
            read(sys.argv[1])
        except PermissionError as error:
            print(error)
    """
    (tmp_path / "logs").chmod(0)
    try:
        assert "chmod -R a+rX" in run(python(script, tmp_path / "logs"))
    finally:
        (tmp_path / "logs").chmod(0o700)
