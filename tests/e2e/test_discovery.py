"""Which folders are runs, and what they are called."""

import os

from events import FILE_NAME, START, points, scalar, scalars, write_run
from program import export, exported_points


def exported_runs(*roots, **options):
    return sorted(row["run"] for row in export(*roots, **options))


def test_every_folder_with_an_event_file_is_a_run_at_any_depth(logs):
    names = [".", "a", "a/nested", "b/" + "deep/" * 40 + "end", "has tfevents in its name"]
    for name in names:
        write_run(logs / name, scalars([0]))
    write_run(logs / "c", scalars([0]), name="checkpoint.bin")
    assert exported_runs(logs) == names


def test_names_do_not_depend_on_how_the_root_is_spelled(logs):
    write_run(logs / "run", scalars([0]))
    for spelling in (".", "./", "../logs/", f"{logs}//"):
        assert exported_runs(spelling, cwd=logs) == ["run"]


def test_several_roots_prefix_their_runs(logs, serve):
    write_run(logs / "first/run", scalars([0]))
    write_run(logs / "second/run", scalars([1]))
    assert exported_runs(logs / "first", logs / "second") == ["first/run", "second/run"]
    server = serve(logs / "first", "--logdir", logs / "second")
    assert server.points("first/run") == points([0])
    assert server.points("second/run") == points([1])


def test_roots_with_the_same_folder_name_keep_their_runs_apart(logs):
    write_run(logs / "a/logs/run", scalars([0]))
    write_run(logs / "b/logs/run", scalars([1]))
    assert len(set(exported_runs(logs / "a/logs", logs / "b/logs"))) == 2


def test_names_that_are_not_utf8_are_escaped(logs, serve):
    write_run(logs / os.fsdecode(b"caf\xe9"), scalar(0, 1, tag=b"\xffloss"))
    write_run(logs / "café", scalar(0, 2, tag="损失"))
    assert sorted((row["run"], row["tag"]) for row in export(logs)) == [
        (r"caf\xe9", r"\xffloss"),
        ("café", "损失"),
    ]
    server = serve(logs)
    assert server.points(r"caf\xe9", r"\xffloss") == [(0, 1)]
    assert server.points("café", "损失") == [(0, 2)]


def test_symlinks_to_a_parent_do_not_read_a_folder_twice(logs, serve):
    write_run(logs / "run", scalars(range(5)))
    (logs / "run/up").symlink_to("..")
    (logs / "run/here").symlink_to(".")
    assert exported_points(logs) == points(range(5))
    assert serve(logs).runs() == ["run"]


def test_a_linked_folder_is_named_after_the_link(logs, tmp_path):
    write_run(tmp_path / "elsewhere", scalars([0]))
    (logs / "best").symlink_to(tmp_path / "elsewhere")
    assert exported_runs(logs) == ["best"]


def test_a_pipe_and_a_dangling_link_do_not_stall_their_run(logs, serve):
    write_run(logs / "run", scalars(range(5)))
    os.mkfifo(logs / "run" / f"{FILE_NAME}.pipe")
    (logs / "run" / f"{FILE_NAME}.link").symlink_to("nowhere")
    assert serve(logs).points() == points(range(5))


def test_runs_are_listed_by_start_time_then_name_with_empty_ones_last(logs, serve):
    for name, time in (("late", START + 9), ("early-b", START), ("early-a", START)):
        write_run(logs / name, scalar(0, 1, time=time), time=time)
    (logs / "blank").mkdir()
    (logs / "blank" / FILE_NAME).touch()
    assert serve(logs).runs() == ["early-a", "early-b", "late", "blank"]
