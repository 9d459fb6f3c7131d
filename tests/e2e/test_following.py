"""Files and folders that change under a running server."""

import os
import shutil

import pytest
from tensorboardX import SummaryWriter

from events import (
    FILE_NAME,
    START,
    append,
    overwrite,
    points,
    scalar,
    scalars,
    version,
    write_run,
)
from program import codes, problems, wait_for


@pytest.mark.parametrize("cut", [3, 10, 20, -2], ids=["length", "length-crc", "payload", "crc"])
def test_a_record_cut_short_is_awaited_without_a_warning(logs, follow, cut):
    unfinished = scalars([5])
    path = write_run(logs / "run", scalars(range(5)), unfinished[:cut])
    server = follow(logs)
    assert server.points() == points(range(5))
    assert problems(server.findings()) == []

    append(path, unfinished[cut:] + scalars(range(6, 10)))
    wait_for(server.points, points(range(10)))
    wait_for(server.findings, [])


def test_zeros_that_are_later_overwritten_in_place_become_points(logs, follow):
    late = scalars(range(5, 10))
    path = write_run(logs / "run", scalars(range(5)), bytes(len(late)))
    server = follow(logs)
    assert server.points() == points(range(5))

    overwrite(path, path.stat().st_size - len(late), late)
    wait_for(server.points, points(range(10)))
    wait_for(server.findings, [])


def test_a_hole_that_is_filled_after_later_records_loses_nothing(logs, follow):
    before, late = version() + scalars(range(5)), scalars([5])
    path = write_run(logs / "run", scalars(range(5)), bytes(len(late)), scalars(range(6, 10)))
    server = follow(logs)
    assert server.points() == points([0, 1, 2, 3, 4, 6, 7, 8, 9])

    overwrite(path, len(before), late)
    wait_for(server.points, points(range(10)))
    wait_for(server.findings, [])


def test_damage_that_arrives_later_is_reported_and_read_past(logs, follow):
    path = write_run(logs / "run", scalars(range(5)))
    server = follow(logs)

    append(path, bytes(len(scalars([5]))) + scalars(range(6, 10)))
    wait_for(server.points, points([0, 1, 2, 3, 4, 6, 7, 8, 9]))
    wait_for(lambda: codes(server.findings()), ["damaged-record"])


def test_a_longer_copy_renamed_over_the_file_gives_no_point_twice(logs, follow):
    path = write_run(logs / "run", scalars(range(5)))
    server = follow(logs)

    copy = write_run(logs / "run", scalars(range(10)), name=f".{FILE_NAME}.Ab12Cd")
    wait_for(lambda: codes(server.findings()), ["temporary-file"])
    assert server.points() == points(range(5))

    copy.rename(path)
    wait_for(server.points, points(range(10)))
    append(path, scalars([10]))
    wait_for(server.points, points(range(11)))
    wait_for(server.findings, [])


@pytest.mark.parametrize("count", [2, 5, 9], ids=["shorter", "same-size", "longer"])
def test_a_file_rewritten_in_place_shows_only_its_new_points(logs, follow, count):
    write_run(logs / "run", scalars(range(5)))
    server = follow(logs)
    assert server.points() == points(range(5))

    write_run(logs / "run", scalars(range(count), offset=100))
    wait_for(server.points, points(range(count), offset=100))


def test_a_different_file_renamed_over_the_old_one_replaces_its_points(logs, follow, tmp_path):
    path = write_run(logs / "run", scalars(range(5)))
    server = follow(logs)

    write_run(tmp_path / "elsewhere", scalars(range(8), offset=100)).rename(path)
    wait_for(server.points, points(range(8), offset=100))


def test_the_earlier_named_of_two_files_is_still_followed(logs, follow):
    first = write_run(logs / "run", scalars(range(5)), name="events.out.tfevents.1.h")
    second = write_run(logs / "run", scalars(range(5), tag="y"), name="events.out.tfevents.2.h")
    server = follow(logs)

    append(first, scalars(range(5, 10)))
    wait_for(server.points, points(range(10)))
    append(second, scalars(range(5, 10), tag="y"))
    wait_for(lambda: server.points(tag="y"), points(range(10)))


def test_a_deleted_run_goes_and_its_neighbour_stays(logs, follow):
    write_run(logs / "run", scalars(range(5)))
    write_run(logs / "other", scalars(range(5)))
    server = follow(logs)

    shutil.rmtree(logs / "run")
    wait_for(server.runs, ["other"])
    assert server.points() is None
    assert server.points("other") == points(range(5))


@pytest.mark.parametrize("deleted", ["run", "."], ids=["run-folder", "log-folder"])
def test_a_folder_deleted_and_made_again_shows_only_the_new_data(logs, follow, deleted):
    write_run(logs / "run", scalars(range(5)), scalars(range(5), tag="old"))
    server = follow(logs)

    shutil.rmtree(logs / deleted)
    path = write_run(logs / "run", scalars(range(20), offset=100))
    wait_for(server.points, points(range(20), offset=100))
    assert list(server.tags()["run"]) == ["x"]
    append(path, scalars([20], offset=100))
    wait_for(server.points, points(range(21), offset=100))


def test_a_renamed_folder_is_followed_under_its_new_name(logs, follow):
    write_run(logs / "before/run", scalars(range(5)))
    server = follow(logs)

    (logs / "before").rename(logs / "after")
    wait_for(server.runs, ["after/run"])
    append(logs / "after/run" / FILE_NAME, scalars([5]))
    wait_for(lambda: server.points("after/run"), points(range(6)))


def test_a_run_that_appears_deep_down_is_found(logs, follow):
    server = follow(logs)
    write_run(logs / "a/b/c/d", scalars(range(5)))
    wait_for(lambda: server.points("a/b/c/d"), points(range(5)))


def test_a_linked_folder_is_followed(logs, follow, tmp_path):
    path = write_run(tmp_path / "elsewhere", scalars(range(5)))
    (logs / "run").symlink_to(path.parent)
    server = follow(logs)

    append(path, scalars([5]))
    wait_for(server.points, points(range(6)))


def test_a_linked_file_is_polled_since_its_folder_hears_nothing(logs, serve, tmp_path):
    path = write_run(tmp_path / "elsewhere", scalars(range(5)))
    (logs / "run").mkdir()
    (logs / "run" / FILE_NAME).symlink_to(path)
    server = serve(logs, "--reload_interval", "0.05")

    append(path, scalars([5]))
    wait_for(server.points, points(range(6)))


def test_the_server_says_what_it_waits_for_until_the_first_point(logs, follow):
    root = logs / "not/yet"
    server = follow(root)
    assert server.runs() == []
    assert codes(server.findings()) == ["path-not-found"]

    root.mkdir(parents=True)
    wait_for(lambda: codes(server.findings()), ["no-event-files"])
    (root / FILE_NAME).touch()
    wait_for(lambda: codes(server.findings()), ["nothing-flushed"])
    append(root / FILE_NAME, version() + scalars([0]))
    wait_for(lambda: server.points("."), points([0]))
    wait_for(server.findings, [])


def test_a_restart_while_serving_supersedes_the_old_tail(logs, follow):
    write_run(logs / "run", scalars(range(10)))
    server = follow(logs)

    resumed = (scalar(step, step + 100, time=START + 50 + step) for step in (5, 6, 7))
    write_run(logs / "run", *resumed, name="events.out.tfevents.2.h", time=START + 50)
    wait_for(server.points, points(range(5)) + points(range(5, 8), offset=100))


def test_a_file_that_is_held_open_and_written_in_odd_pieces_loses_nothing(logs, follow):
    path = write_run(logs / "run")
    server = follow(logs)

    data = scalars(range(3000))
    with path.open("ab", buffering=0) as file:
        for offset in range(0, len(data), 997):
            file.write(data[offset : offset + 997])
            seen = server.points() or []
            assert seen == points(range(len(seen)))
        wait_for(server.points, points(range(3000)))
    assert problems(server.findings()) == []


def test_new_points_are_announced_for_their_run_only(logs, follow):
    path = write_run(logs / "run", scalars(range(5)))
    write_run(logs / "other", scalars(range(5)))
    server = follow(logs)

    with server.event_stream() as stream:
        first = next(stream)
        append(path, scalars([5]))
        change = next(event for event in stream if event["changed_runs"])
    assert change["changed_runs"] == [server.run_id("run")]
    assert change["catalog_revision"] == first["catalog_revision"]
    assert server.points() == points(range(6))


def test_a_real_writer_is_followed_through_a_restart(logs, follow):
    server = follow(logs)
    folder = os.fspath(logs / "run")

    def flushed_points(writer):
        # A flush does not wait for the writer's own queue, so it may need repeating.
        writer.flush()
        return server.points(tag="loss")

    with SummaryWriter(folder, filename_suffix=".a") as writer:
        for step in range(10):
            writer.add_scalar("loss", step, step)
            wait_for(lambda: flushed_points(writer), points(range(step + 1)))
    with SummaryWriter(folder, filename_suffix=".b", purge_step=6) as writer:
        writer.add_scalar("loss", 106, 6)
        wait_for(lambda: flushed_points(writer), points(range(6)) + points([6], offset=100))
