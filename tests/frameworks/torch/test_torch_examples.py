import os
import subprocess
import sys

from program import ROOT, doctor, problems
from watched import curve, load, nodes

SCRIPT = ROOT / "examples/torch_watch.py"


def run_python(*arguments):
    environment = {**os.environ, "GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"}
    command = [sys.executable, *arguments]
    result = subprocess.run(
        command, capture_output=True, text=True, env=environment, timeout=240, check=False
    )
    assert result.returncode == 0, result.stderr
    assert "tensorglass:" not in result.stderr


def test_a_script_that_never_closes_its_watcher(tmp_path):
    run_python(SCRIPT, tmp_path, "--steps", "4")
    assert list(curve(tmp_path, "loss")) == [1, 2, 3, 4]
    assert nodes(tmp_path)["Net/Sequential[blocks]/Block[0]/add"]["bytes"] == 32 * 16 * 16 * 16 * 4
    assert doctor(tmp_path) == []


def test_two_ranks_under_torchrun(tmp_path):
    rendezvous = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    launcher = ["-m", "torch.distributed.run", "--nproc-per-node=2", *rendezvous]
    run_python(*launcher, SCRIPT, tmp_path, "--steps", "4")
    ranks = sorted(tmp_path.iterdir())
    assert [rank.name for rank in ranks] == ["rank-0", "rank-1"]
    # Each has batches of its own, and both have the gradients' average.
    assert curve(ranks[0], "loss") != curve(ranks[1], "loss")
    assert curve(ranks[0], "norms/gradients/head.bias") == curve(
        ranks[1], "norms/gradients/head.bias"
    )
    for number, rank in enumerate(ranks):
        device = f"/job:rank/replica:0/task:{number}/device:CPU:0"
        assert load(rank).RunMetadata("step_3").step_stats.dev_stats[0].device == device
        assert {(node["device"], node["status"]) for node in nodes(rank).values()} == {
            (device, "ran")
        }
    assert problems(doctor(tmp_path)) == []
