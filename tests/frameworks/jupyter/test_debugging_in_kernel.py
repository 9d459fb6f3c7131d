"""A training that pauses inside a real kernel."""

from program import run, wait_for

TRAINING = """
import numpy as np, tensorglass
def train(first, **options):
    with tensorglass.Monitor("logs", **options) as monitor:
        for step in range(first, first + 3):
            monitor.step(step, {"loss": np.float32("nan" if step == 11 else 1)})  # handed in
    print("trained")
"""


def once(act):
    pending = [act]
    return lambda: pending and pending.pop()()


def test_an_interrupt_ends_a_pause_and_the_kernel_can_debug_again(kernel, tmp_path):
    kernel.run(TRAINING)
    interrupt = once(kernel.manager.interrupt_kernel)
    output = kernel.run("train(0, debug=True)", succeeds=False, on_text=interrupt)
    assert "Paused at step 0" in output.text
    assert "KeyboardInterrupt" in output.text
    assert not list(tmp_path.rglob("paused.tgcapture"))

    answers = []

    @once
    def look():
        wait_for(lambda: "paused at step 11" in run("debug", "logs", input="").stdout, True)
        answers.append(run("debug", "logs", input="why\ncontinue\n"))

    assert "trained" in kernel.run("train(10, break_on='nan', on_break='wait')", on_text=look).text
    (answer,) = answers
    assert answer.returncode == 0, answer.stderr
    assert "# handed in" in answer.stdout

    opened = kernel.run("print(tensorglass.debug.open('logs').first_bad.source.text)")
    assert "# handed in" in opened.text
