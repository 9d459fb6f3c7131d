"""A viewer pauses, inspects, steps and continues real trainings."""

import contextlib
import os
import signal
import subprocess
import sys
import threading

import pytest
import torch

from faults import Encoded, assert_culprit, assert_nothing_is_left, assert_same_bits, bad_slope
from program import PATIENCE_SECONDS, ROOT, run, wait_for
from servers import Tensorglass
from tensorglass.torch import watch
from test_torch_checks_harmless import final_state
from torch_viewer import Background, Viewer
from watched import batch, sgd, train

SCRIPT = ROOT / "tests/frameworks/debugger/torch_faulty.py"


@pytest.fixture
def viewer(tmp_path, tmp_path_factory):
    state = str(tmp_path_factory.mktemp("state"))
    private = dict.fromkeys(("XDG_CACHE_HOME", "XDG_STATE_HOME", "TMPDIR"), state)
    with Tensorglass("--logdir", tmp_path, "--port", "0", env=os.environ | private) as server:
        yield Viewer(server)


def test_pauses_leave_the_results_the_same_to_the_bit(tmp_path, viewer, notices):
    expected = final_state(None)
    training = Background(lambda: final_state(tmp_path, debug=True))
    pause, places = viewer.wait_for_pause(), []
    for _ in range(5):
        places.append((pause["mode"], pause["step"]))
        viewer.ask("step")
        pause = viewer.wait_for_pause(pause)
    viewer.ask("continue")
    assert_same_bits(training.result(), expected)
    assert places == [("train", "1"), ("eval", "1"), ("train", "2"), ("eval", "2"), ("train", "3")]
    assert not notices()


def test_a_paused_step_lists_its_ops_and_values(tmp_path, viewer, notices):
    model, inputs = Encoded(), batch()

    def training():
        with watch(model, tmp_path, debug=True):
            train(model, sgd(model), 2, lambda model: model(inputs))
        assert_nothing_is_left(model)

    background = Background(training)
    pause = viewer.wait_for_pause()
    nodes = [row["node"] for row in viewer.rows(pause)]
    expected = [
        "weights/body.0.weight",
        "body/0/addmm",
        "body/2/relu_",
        "planted/tanh",
        "mean",
        "backward/MeanBackward0/div",
        "backward/planted/TanhBackward0/tanh_backward",
        "backward/body/0/AddmmBackward0/mm",
        "loss",
    ]
    assert sorted(expected, key=nodes.index) == expected
    assert viewer.dump(pause)["first_bad"] is None
    assert viewer.inputs(pause, "weights/head.weight") == ["weights/head.weight"]
    assert viewer.inputs(pause, "planted/tanh") == ["body/3/mul"]
    # The weights have not changed yet, and the value is from before the op in place.
    assert (viewer.value(pause, "body/0/addmm") == model.body[0](inputs).detach().numpy()).all()
    assert viewer.value(pause, "body/1/native_batch_norm").min() < 0
    assert (viewer.value(pause, "gradients/head.bias") == model.head.bias.grad.numpy()).all()
    viewer.ask("continue")
    background.result()
    assert not notices()
    wait_for(lambda: viewer.workers()[0]["state"], "finished")
    assert viewer.workers()[0]["debug"]["step"] == "2"


def test_an_idle_watch_is_paused_and_given_a_breakpoint(tmp_path, viewer, notices):
    model, is_over = Encoded(bad_slope), threading.Event()
    optimizer = torch.optim.SGD(model.parameters(), lr=0)

    def training():
        with watch(model, tmp_path, trace_at=None, histograms_every=None):
            while not is_over.wait(0.005):
                train(model, optimizer, 1)

    background = Background(training)
    viewer.wait_for_workers()
    viewer.ask("pause")
    first = viewer.wait_for_pause()
    viewer.ask("step", command={"count": 3})
    second = viewer.wait_for_pause(first)
    assert int(second["step"]) == int(first["step"]) + 3
    model.planted.is_on = True
    viewer.ask("continue", breakpoints=[{"test": "non_finite"}])
    third = viewer.wait_for_pause(second)
    assert (third["cause"], int(third["step"])) == ("breakpoint", int(second["step"]) + 1)
    first_bad = viewer.dump(third)["first_bad"]
    assert_culprit(first_bad, "backward/planted/SqrtBackward0/div", "backward")
    viewer.ask(release=True)
    wait_for(lambda: bool(torch.nn.modules.module._has_any_global_hook()), False)
    is_over.set()
    background.result()
    assert not notices()


def test_a_long_evaluation_is_paused(tmp_path, viewer, notices):
    model, is_evaluating, is_over = Encoded(), threading.Event(), threading.Event()

    def training():
        with watch(model, tmp_path, trace_at=None), contextlib.ExitStack() as stack:
            train(model, sgd(model), 2)
            is_evaluating.set()
            stack.enter_context(torch.no_grad())
            while not is_over.wait(0.005):
                model.eval()(batch())

    background = Background(training)
    assert is_evaluating.wait(PATIENCE_SECONDS)
    viewer.wait_for_workers()
    viewer.ask("pause")
    first = viewer.wait_for_pause()
    assert (first["mode"], first["step"]) == ("eval", "2")
    assert (viewer.value(first, "activations/output") == viewer.value(first, "head/addmm")).all()
    viewer.ask("step", command={"count": 2})
    assert viewer.wait_for_pause(first)["batch"] == first["batch"] + 2
    viewer.ask("continue")
    is_over.set()
    background.result()
    assert not notices()


@contextlib.contextmanager
def started(*arguments):
    environment = {**os.environ, "GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"}
    command = [sys.executable, *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            yield process
        finally:
            # torchrun passes this on to its workers.
            process.send_signal(signal.SIGTERM)


def wait_for_captures(process, folder, count):
    """Starting PyTorch may take long on a busy machine, so this waits as long as it runs."""
    while len(list(folder.rglob("paused.tgcapture"))) < count:
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.1)


def test_two_workers_tell_whose_fault_it_is(tmp_path, viewer):
    rendezvous = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    launcher = ["-m", "torch.distributed.run", "--nproc-per-node=2", *rendezvous]
    with started(*launcher, SCRIPT, tmp_path) as job:
        wait_for_captures(job, tmp_path, 2)
        viewer.wait_for_workers(2)
        pauses = [viewer.wait_for_pause(index=rank) for rank in (0, 1)]
        assert [(pause["cause"], pause["step"]) for pause in pauses] == [("break_on", "5")] * 2
        healthy, faulty = map(viewer.dump, pauses)
        assert_culprit(faulty["first_bad"], "backward/spread/SqrtBackward0/div", "backward")
        assert healthy["first_bad"]["node"].startswith("backward/from_other_workers/")
        assert any("arrived bad" in note for note in healthy["notes"])
        viewer.ask("step")
        for rank in (0, 1):
            pause = viewer.wait_for_pause(pauses[rank], rank)
            assert (pause["step"], viewer.dump(pause)["first_bad"]) == ("6", None)
            assert "backward/spread/SqrtBackward0/div" in [r["node"] for r in viewer.rows(pause)]
        viewer.ask("continue")
        assert job.communicate(timeout=PATIENCE_SECONDS)[0].count("done") == 2
        assert job.returncode == 0


def test_the_prompt_runs_to_a_bad_op_that_never_reaches_the_loss(tmp_path):
    model = torch.nn.Linear(3, 2)
    gains = iter([1.0, 0.0, 1.0, -1.0, 1.0])

    def forward(model):
        output = model(torch.ones(2, 3))
        torch.sqrt(torch.full([2], next(gains))).log()
        return output

    def training():
        with watch(model, tmp_path, debug=True):
            train(model, sgd(model), 5, forward)

    background = Background(training)
    script = "run -f has_inf_or_nan --ops -fenn ^log$\nwhy\nbreakpoints\ncontinue\n"
    result = run("debug", tmp_path, "--wait", input=script)
    assert result.returncode == 0, result.stderr
    background.result()
    assert "paused at step 2. log has -Inf." in result.stdout
    assert "First bad tensor: sqrt:0 (aten::sqrt), in the forward pass of step 4" in result.stdout
    assert "There are no breakpoints." in result.stdout


def test_the_prompt_inspects_steps_and_continues(tmp_path):
    node = "backward/spread/SqrtBackward0/div"
    with started(SCRIPT, tmp_path) as job:
        wait_for_captures(job, tmp_path, 1)
        script = f"lt -f has_inf_or_nan\nni -t {node}\nrun -t 2\npt gradients/head.bias\ncontinue\n"
        result = run("debug", tmp_path, input=script)
        assert result.returncode == 0, result.stderr
        for text in (node, "# planted", "step 5", "step 7"):
            assert text in result.stdout
        assert job.communicate(timeout=PATIENCE_SECONDS)[0] == "done\n"
