"""The persistent index changes how much is read, and never what is shown."""

import os
import resource
import shutil
import signal
import stat
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

from events import (
    START,
    append,
    histogram,
    many_scalars,
    overwrite,
    points,
    record,
    scalar,
    scalars,
    session_start,
    write_run,
)
from program import (
    BINARY,
    CORPUS,
    codes,
    doctor,
    export,
    exported_points,
    parse_json,
    run,
    wait_for,
)
from servers import Tensorglass

LONG = 100_000


@pytest.fixture(scope="module")
def long_records():
    return many_scalars(np.random.default_rng(0).uniform(0, 1, LONG))


@pytest.fixture
def long_file(logs, long_records):
    return write_run(logs / "run", long_records)


def cache(*words, **options):
    result = run("cache", *words, "--json", **options)
    assert result.returncode == 0, result.stderr
    return parse_json(result.stdout)


def indexed_runs():
    return [Path(entry["log"]).parent.name for entry in cache()["entries"]]


def only_entry():
    (entry,) = cache()["entries"]
    return Path(entry["path"])


def csv(*arguments, **options):
    result = run("export", *arguments, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def bytes_read_to_load(*arguments):
    with Tensorglass(*arguments, "--port", "0") as server:
        counters = Path(f"/proc/{server.process.pid}/io").read_text().split()
        assert server.stop() == 0
    return int(counters[counters.index("rchar:") + 1])


def test_a_second_start_reads_only_what_is_new(logs, long_file):
    size = long_file.stat().st_size
    assert bytes_read_to_load(logs) > size
    assert bytes_read_to_load(logs) < size / 10
    append(long_file, scalars(range(LONG, LONG + 10)))
    assert bytes_read_to_load(logs) < size / 10
    assert bytes_read_to_load(logs, "--no-index") > size
    assert csv(logs) == csv(logs, "--no-index")


def test_an_entry_is_found_behind_hundreds_of_new_logs(logs, long_file):
    csv(logs)
    for index in range(200):
        write_run(logs / f"new{index}", scalars(range(2)))
    assert bytes_read_to_load(logs) < long_file.stat().st_size / 10


def test_what_a_server_followed_is_saved_when_it_stops(logs, long_records):
    path = write_run(logs / "run", scalars(range(5), tag="y"))
    with Tensorglass(logs, "--port", "0") as server:
        append(path, long_records)
        for step in range(5, 10):
            append(path, scalar(step, step, "y"))
            wait_for(lambda: server.points(tag="y"), points(range(step + 1)))
        assert server.stop() == 0
    before = only_entry().read_bytes()
    assert csv(logs) == csv(logs, "--no-index")
    assert only_entry().read_bytes() == before


def test_every_kind_of_value_and_finding_comes_back(logs, tmp_path):
    shutil.copytree(CORPUS / "logs", logs / "corpus")
    damaged = scalar(3, 3.0)[:-1] + b"!"
    restart = session_start(2, START + 10) + scalars(range(2, 6), 0.5)
    write_run(
        logs / "hurt", scalars(range(3)), damaged, record(b"\xff"), restart, histogram(1, "h")
    )
    write_run(logs / "cut", scalars(range(3)), scalar(3, 3.0)[:20])

    def everything(name, *flags):
        folder = tmp_path / name
        csv(logs, "--kind", "all", "-o", folder, *flags)
        files = {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}
        with Tensorglass(logs, "--port", "0", *flags) as server:
            return files, server.tags(), server.findings()

    expected = everything("plain", "--no-index")
    assert {"damaged-record", "bad-event", "superseded-points"} <= set(codes(expected[2]))
    assert cache()["entries"] == []
    csv(logs)
    assert {"hurt", "cut"} <= set(indexed_runs())
    assert everything("restored") == expected


def edit_in_place(path):
    times = path.stat()
    overwrite(path, path.read_bytes().index(scalar(500, 500.0)), scalar(500, -1.0))
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))


def edit_and_grow(path):
    overwrite(path, path.read_bytes().index(scalar(1, 1.0)), scalar(1, -1.0))
    append(path, scalar(2000, 0.0))


def replace_by_rename(path):
    write_run(path.parent, scalars(range(2100), 0.5), name="new").replace(path)


def rewrite_longer(path):
    write_run(path.parent, scalars(range(2100), 0.5))


def truncate(path):
    os.truncate(path, 5000)


@pytest.mark.parametrize(
    "change", [edit_in_place, edit_and_grow, replace_by_rename, rewrite_longer, truncate]
)
def test_a_log_that_changed_while_nothing_ran_is_read_again(logs, change):
    path = write_run(logs / "run", scalars(range(2000)))
    before = csv(logs)
    change(path)
    expected = csv(logs, "--no-index")
    assert not expected.startswith(before)
    assert [csv(logs), csv(logs)] == [expected] * 2


def test_any_edit_of_a_small_log_that_also_grew_is_found(logs):
    path = write_run(logs / "run", scalars(range(2000)))
    csv(logs)
    overwrite(path, path.read_bytes().index(scalar(400, 400.0)), scalar(400, -1.0))
    append(path, scalar(2000, 2000.0))
    assert exported_points(logs)[400] == (400, -1)


def test_samples_find_an_edit_of_a_large_log_that_also_grew(logs, long_records):
    path = write_run(logs / "run", scalars(range(5)), long_records)
    csv(logs)
    edit_and_grow(path)
    assert exported_points(logs)[1] == (1, -1)


def test_samples_cover_what_was_read_while_a_log_was_small(logs, long_records):
    path = write_run(logs / "run", scalars(range(2000)))
    with Tensorglass(logs, "--port", "0") as server:
        append(path, long_records + scalar(0, 0.0, "last"))
        wait_for(lambda: server.points(tag="last"), points([0]))
        assert server.stop() == 0
    edit_and_grow(path)
    assert csv(logs) == csv(logs, "--no-index")


def test_a_log_has_one_entry_however_links_lead_to_it(logs, tmp_path):
    path = write_run(logs / "deep" / "run", scalars(range(5)))
    (tmp_path / "root").symlink_to(logs)
    for name, target in {"folder/run": path.parent, "file/run/events.out.tfevents.1": path}.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).symlink_to(target)
    for folder in (logs, tmp_path / "root", tmp_path / "folder", tmp_path / "file", path):
        csv(folder)
        assert [entry["log"] for entry in cache()["entries"]] == [str(path.resolve())]


def test_an_edit_that_a_following_server_missed_is_found_at_the_next_start(logs):
    path = write_run(logs / "run", scalars(range(100)))
    with Tensorglass(logs, "--port", "0") as server:
        # So that it never sees the edit without the growth.
        server.process.send_signal(signal.SIGSTOP)
        os.waitpid(server.process.pid, os.WUNTRACED)
        edit_and_grow(path)
        server.process.send_signal(signal.SIGCONT)
        wait_for(lambda: len(server.points()), 101)
        assert server.stop() == 0
    assert exported_points(logs)[:3] == [(0, 0), (1, -1), (2, 2)]


def test_a_hole_that_was_filled_as_the_log_grew_is_read(logs):
    missing = scalar(700, 700.0)
    path = write_run(
        logs / "run", scalars(range(700)), bytes(len(missing)), scalars(range(701, 3000))
    )
    assert "damaged-record" in codes(doctor(logs))
    overwrite(path, path.read_bytes().index(bytes(len(missing))), missing)
    append(path, scalar(3000, 3000.0))
    assert exported_points(logs) == points(range(3001))


@pytest.mark.parametrize("place", ["header", "points", "notes", "cut", "zeros"])
def test_a_damaged_entry_is_rebuilt(logs, place):
    write_run(logs / "run", many_scalars(np.random.default_rng(0).uniform(0, 1, 10_000)))
    expected = csv(logs)
    entry = only_entry()
    sound = entry.read_bytes()
    offset = {"header": 9, "points": len(sound) // 2, "notes": len(sound) - 20}.get(place)
    if offset is None:
        entry.write_bytes(sound[:-1] if place == "cut" else bytes(len(sound)))
    else:
        overwrite(entry, offset, bytes([sound[offset] ^ 1]))
    assert csv(logs) == expected
    # The header and the record's head name the file's generation, which may be new.
    assert entry.read_bytes()[1000:] == sound[1000:]


def test_clearing_or_spoiling_it_under_a_server_loses_nothing(logs, serve):
    paths = [write_run(logs / name, scalars(range(2000))) for name in ("a", "b")]
    csv(logs)
    server = serve(logs)
    spoilt = Path(cache(logs / "a")["entries"][0]["path"])
    spoilt.write_bytes(bytes(spoilt.stat().st_size))
    cache("clear", logs / "b")
    for path in paths:
        assert server.points(path.parent.name) == points(range(2000))
        append(path, scalar(2000, 2000.0))
    wait_for(lambda: [server.points("a"), server.points("b")], [points(range(2001))] * 2)


def test_a_server_deletes_the_entries_of_logs_that_it_sees_deleted(logs, follow):
    paths = {name: write_run(logs / name, scalars(range(5))) for name in ("file", "folder", "kept")}
    follow(logs)
    wait_for(lambda: sorted(indexed_runs()), ["file", "folder", "kept"])
    paths["file"].unlink()
    shutil.rmtree(logs / "folder")
    wait_for(indexed_runs, ["kept"])


def test_two_servers_share_it(logs, long_file, long_records):
    with Tensorglass(logs, "--port", "0") as one, Tensorglass(logs, "--port", "0") as other:
        append(long_file, scalars(range(5), tag="y"))
        for server in (one, other):
            wait_for(lambda server=server: server.points(tag="y"), points(range(5)))
        assert [one.stop(), other.stop()] == [0, 0]
    assert bytes_read_to_load(logs) < len(long_records) / 10
    assert csv(logs) == csv(logs, "--no-index")


def test_a_kill_while_it_is_written_does_no_harm(logs, long_records):
    for number in range(40):
        write_run(logs / f"run{number}", scalars(range(number + 1)))
    write_run(logs / "long", long_records)
    expected = csv(logs, "--no-index")
    folder = Path(cache()["folder"])
    for _ in range(3):
        cache("clear")
        with subprocess.Popen([BINARY, logs, "--port", "0"], stderr=subprocess.DEVNULL) as server:
            try:
                wait_for(lambda: any(folder.glob("*.index")), True)
            finally:
                server.send_signal(signal.SIGKILL)
        assert csv(logs) == expected


def test_the_least_recently_used_make_room(logs):
    for name in "abcd":
        write_run(logs / name, many_scalars(np.random.default_rng(0).uniform(0, 1, 10_000)))
    csv(logs / "a")
    limit = ("--index-limit", str(int(cache()["bytes"] * 3.5)))
    csv(logs / "b", logs / "c", *limit)
    for age, entry in enumerate(cache()["entries"]):
        os.utime(entry["path"], (time.time() - 1000 + age,) * 2)
    csv(logs / "a", *limit)
    csv(logs / "d", *limit)
    assert indexed_runs() == ["a", "c", "d"]


def test_entries_unused_for_a_month_go_when_another_is_written(logs):
    for name, days in (("old", 31), ("recent", 29), ("new", 0)):
        write_run(logs / name, scalars(range(5)))
        csv(logs / name)
        (entry,) = cache(logs / name)["entries"]
        os.utime(entry["path"], (time.time() - days * 86400,) * 2)
    assert indexed_runs() == ["new", "recent"]


def test_logs_too_large_for_the_limit_are_shown_whole(logs, serve, long_file):
    server = serve(logs, env={**os.environ, "TENSORGLASS_INDEX_LIMIT": "10K"})
    wait_for(lambda: codes(server.findings()).count("index-unusable"), 1)
    assert len(server.points()) == LONG
    assert cache()["bytes"] <= 10 * 1024


def test_a_write_that_fails_is_a_finding(logs, serve, long_file):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    assert codes(doctor(logs, preexec_fn=limit_file_size)).count("index-unusable") == 1
    server = serve(logs, preexec_fn=limit_file_size)
    wait_for(lambda: codes(server.findings()).count("index-unusable"), 1)
    assert len(server.points()) == LONG


def test_a_folder_that_cannot_be_made_is_a_finding(logs, tmp_path, monkeypatch):
    write_run(logs / "run", scalars(range(5)))
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    (finding,) = doctor(logs)
    assert finding["code"] == "index-unusable"
    assert "XDG_CACHE_HOME" in finding["fix"]
    assert doctor(logs, "--no-index") == []
    assert exported_points(logs) == points(range(5))


def test_more_entries_than_descriptors(logs):
    for number in range(100):
        write_run(logs / f"run{number}", scalars(range(3)))

    def limit_descriptors():
        resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))

    first = export(logs, preexec_fn=limit_descriptors)
    assert len(first) == 3 * len(indexed_runs()) == 300
    assert export(logs, preexec_fn=limit_descriptors) == first


def test_an_object_is_not_downloaded_twice(bucket, long_file):
    bucket.put(f"run/{long_file.name}", long_file.read_bytes())
    environment = {**os.environ, **bucket.environment}
    expected = csv(bucket.url(""), env=environment)
    with bucket.proxy() as proxy:
        assert csv(bucket.url(""), env={**environment, **proxy.environment}) == expected
        assert proxy.downloads() == []
        bucket.put(f"run/{long_file.name}", long_file.read_bytes() + scalar(LONG, 1.0))
        grown = csv(bucket.url(""), env={**environment, **proxy.environment})
        assert 0 < sum(request.bytes for request in proxy.downloads()) < 20_000
    assert grown.count("\n") == expected.count("\n") + 1


def test_it_is_private(logs):
    write_run(logs / "run", scalars(range(5)))
    csv(logs, umask=0)
    assert stat.S_IMODE(only_entry().stat().st_mode) == 0o600
    assert stat.S_IMODE(only_entry().parent.stat().st_mode) == 0o700


def test_cache_shows_and_clears_all_or_some_logs(logs):
    assert "holds nothing" in run("cache").stdout
    for name in ("a", "ab", "b"):
        write_run(logs / name, scalars(range(5)))
    csv(logs)
    shown = run("cache").stdout
    assert f"{logs}/ab\n" in shown
    assert "for 3 event files. The limit is 10G." in shown
    assert cache()["bytes"] == sum(p.stat().st_size for p in Path(cache()["folder"]).iterdir())

    shutil.rmtree(logs / "a")
    assert run("cache", "clear", "a", cwd=logs).stdout == "Cleared 1K for 1 event file.\n"
    assert indexed_runs() == ["ab", "b"]
    slip = run("cache", "clean")
    assert (slip.returncode, indexed_runs()) == (2, ["ab", "b"])
    assert "[show|clear]" in slip.stderr
    assert run("cache", "clear").returncode == 0
    assert indexed_runs() == []


def test_a_bad_limit_is_a_usage_error(logs):
    result = run("export", logs, env={**os.environ, "TENSORGLASS_INDEX_LIMIT": "lots"})
    assert result.returncode == 2
    assert "TENSORGLASS_INDEX_LIMIT: give a size" in result.stderr
