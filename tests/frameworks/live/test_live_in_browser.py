"""The page watches real trainings that write to logs/a/run_1, while the server is given logs."""

import re
import signal
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from program import wait_for

RUNS = {"estimator": "a/run_1", "keras": "a/run_1/train", "torch": "a/run_1"}
# In one task of the page, so that the step and its statistics belong together.
READ_CARD = """([selector, after]) => {
  const card = document.querySelector(selector);
  const stats = ["min", "max", "mean"].map((name) => card?.querySelector(`[data-stat=${name}]`));
  if (!stats.every(Boolean) || !(Number(card.dataset.step) > after)) return null;
  const pairs = stats.map(({ dataset }) => [dataset.stat, Number(dataset.value)]);
  return [Number(card.dataset.step), Object.fromEntries(pairs)];
}"""


class LiveView:
    def __init__(self, page, framework):
        self._page = page
        self._run = RUNS[framework]

    def open(self, server, pattern):
        address = f"http://127.0.0.1:{server.port}/#view=live&tensorFilter={quote(pattern)}"
        self._page.goto(address)

    def expect_state(self, state):
        worker = self._page.locator(f'[data-live-worker][data-run="{self._run}"]')
        expect(worker).to_have_attribute("data-state", state)

    def shown(self, name, after=0):
        """The step and statistics on the tensor's card, once it is past the given step."""
        selector = f'[data-tensor="{name}"][data-run="{self._run}"]'
        return self._page.wait_for_function(READ_CARD, arg=[selector, after]).json_value()

    def assert_follows(self, trainer):
        """Each tensor moves on to a step that is yet to come, and has the trainer's values."""
        for name in trainer.wait_until_training():
            step, statistics = self.shown(name, after=max(trainer.steps.copy()))
            assert statistics == approximately(trainer.statistics(step, name)), name

    def wait_for_values_of(self, trainer):
        """Until then a card may hold the last frame of the trainer before, at a higher step."""

        def is_shown(name):
            step, statistics = self.shown(name)
            return step in trainer.steps and statistics == approximately(trainer.steps[step][name])

        wait_for(lambda: all(map(is_shown, trainer.wait_until_training())), True)

    def assert_keeps_a_frame_of(self, trainer):
        for name in trainer.wait_until_training():
            step, statistics = self.shown(name)
            # A trainer that is killed may not get to report the step of its last frame.
            if step != max(trainer.steps) + 1:
                assert statistics == approximately(trainer.steps[step][name]), name


def approximately(statistics):
    return pytest.approx(statistics, rel=1e-6, abs=1e-7)


def pattern_of(names):
    return f"^({'|'.join(map(re.escape, names))})$"


@pytest.mark.parametrize("framework", RUNS)
def test_either_side_starts_first_and_is_killed_and_restarted(framework, page, serve, train):
    view = LiveView(page, framework)

    # The trainer is first.
    trainer = train(framework)
    pattern = pattern_of(trainer.wait_until_training())
    server = serve()
    view.open(server, pattern)
    view.assert_follows(trainer)
    view.expect_state("running")

    # The page stays open while the server is replaced.
    server.stop(signal.SIGKILL)
    server = serve(server.port)
    view.assert_follows(trainer)

    trainer.kill()
    view.expect_state("killed")
    page.reload()
    view.expect_state("killed")
    view.assert_keeps_a_frame_of(trainer)

    # Now the server and the page are first. The steps start again, or from a checkpoint.
    trainer = train(framework)
    trainer.wait_until_training()
    view.expect_state("running")
    view.wait_for_values_of(trainer)
    view.assert_follows(trainer)

    trainer.finish()
    view.expect_state("finished")
    view.assert_keeps_a_frame_of(trainer)


def test_a_training_appears_in_a_page_that_was_opened_on_an_empty_folder(page, serve, train):
    view = LiveView(page, "torch")
    view.open(serve(), r"/3\.weight$|/0(\.weight)?$")
    view.assert_follows(train("torch"))
