"""Saves, pauses, interrupts and deletions leave the user's files and the watching intact."""

import os
import shutil
import stat
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from live_client import Viewer, workers
from live_loop import Loop
from program import run, wait_for

ONES = {"t": np.ones((2, 2))}
CHANNEL = "plugins/tensorglass/main"


def save(loop, logs, path):
    with ThreadPoolExecutor(1) as pool:
        result = pool.submit(run, "live", logs, "--save", "t", "-o", path)
        wait_for(lambda: loop.step() or result.done(), True)
        return result.result()


def test_a_save_keeps_the_files_neighbours_link_and_permissions(live_server, tmp_path):
    loop = Loop(live_server, tmp_path, ONES, "run")
    out = tmp_path / "out"
    out.mkdir()
    names = ["link.npy.tmp", "t.npy", "t.npy.tmp"]
    for name in names:
        (out / name).write_text("mine")
    (out / "t.npy").chmod(0o600)
    (out / "link.npy").symlink_to("t.npy")
    os.mkfifo(out / "pipe.npy")

    assert save(loop, tmp_path, out / "link.npy").returncode == 0
    assert "not a plain file" in save(loop, tmp_path, out / "pipe.npy").stderr
    assert np.load(out / "t.npy").sum() == 4
    assert stat.S_IMODE((out / "t.npy").stat().st_mode) == 0o600
    assert (out / "link.npy").is_symlink()
    assert [path.read_text() for path in out.glob("*.tmp")] == ["mine", "mine"]
    assert sorted(os.listdir(out)) == sorted([*names, "link.npy", "pipe.npy"])


@pytest.mark.parametrize("closes_at_once", [False, True])
def test_a_saved_tensor_does_not_become_the_last_frame(live_server, tmp_path, closes_at_once):
    loop = Loop(live_server, tmp_path, ONES)
    frames = tmp_path / CHANNEL / "frames"
    loop.watch("t")
    loop.viewer.leave()
    wait_for(lambda: os.listdir(frames), [])
    if closes_at_once:
        (frames.with_name("requests") / "saver001.json").write_text(
            '{"version": 1, "lease": 1, "fps": 0, "views": [{"name": "t", "mode": "raw"}]}'
        )
        wait_for(lambda: loop.step() or (frames / "saver001.frame").exists(), True)
        whole = (frames / "saver001.frame").read_bytes()
    else:
        assert save(loop, tmp_path, tmp_path / "t.npy").returncode == 0
        wait_for(lambda: os.listdir(frames), [])
    loop.monitor.close()
    assert Viewer(live_server).poll("t").tiles["t"]["stats"]["mean"] == 1

    if closes_at_once:
        # As a trainer leaves it that is killed during the save.
        frames.with_name("last.frame").write_bytes(whole)
        assert Viewer(live_server).poll("t") is None


def test_one_long_pause_during_a_copy_is_not_charged_in_full(live_server, tmp_path):
    pauses = []

    def read():
        if not pauses:
            return np.zeros(2)
        time.sleep(pauses.pop())
        return np.ones(2)

    loop = Loop(live_server, tmp_path, {"t": read})
    loop.watch("t")
    pauses.append(1)
    frame = loop.watch("t", until=lambda frame: frame.tiles["t"]["values"].any())
    # The rate that the trainer will keep to. The whole second would leave at most 0.16.
    assert frame.header["fps"] > 0.3


def test_frames_go_on_after_an_interrupt_whose_traceback_is_kept(live_server, tmp_path):
    interrupts = [KeyboardInterrupt]

    def read():
        if interrupts:
            raise interrupts.pop()
        return np.ones(2)

    loop = Loop(live_server, tmp_path, {"t": read})
    with pytest.raises(KeyboardInterrupt) as kept:
        loop.watch("t")
    assert loop.watch("t").tiles["t"]["values"].sum() == 2
    assert kept.tb is not None


def test_a_deleted_folder_stays_deleted_when_the_trainer_only_closes(live_server, tmp_path):
    loop = Loop(live_server, tmp_path, ONES, "run")
    loop.step()
    (tmp_path / "run").rename(tmp_path / "trash")
    loop.monitor.close()
    assert not (tmp_path / "run").exists()


def test_a_trainer_whose_requests_were_deleted_stays_one_worker(live_server, tmp_path):
    loop = Loop(live_server, tmp_path, ONES)
    shutil.rmtree(tmp_path / CHANNEL / "requests")
    wait_for(lambda: loop.step() or (tmp_path / CHANNEL / "requests").exists(), True)
    assert loop.watch("t").tiles["t"]["values"].sum() == 4
    assert list(workers(live_server)) == [(".", "main")]


def test_copies_of_ever_new_sizes_do_not_pile_up(live_server, tmp_path):
    # Over 32 MB, so that malloc gives each copy back to the system.
    values = np.ones(8_500_000, np.float32)
    loop = Loop(live_server, tmp_path, lambda step: {"t": values[step:]})
    view = {"name": "t", "size": [8, 8]}

    def resident_copies():
        pages = int(Path("/proc/self/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / values.nbytes

    loop.watch(view)
    before = resident_copies()
    for _ in range(11):
        loop.watch(view)
    assert resident_copies() - before < 9


def test_a_request_for_far_more_than_a_screen_is_cut_short(live_server, tmp_path):
    loop = Loop(live_server, tmp_path, {"t": np.zeros((2048, 2048))})
    frame = loop.watch(*["t"] * 9, fps=0)
    problems = [tile["problem"] for tile in frame.header["tiles"]]
    assert problems == [None] * 8 + ["The frame is full. Show fewer tensors at once."]
