import contextlib

import pytest

pytest.register_assert_rewrite("browser_fixtures", "program", "servers", "trainers")

from browser_fixtures import *  # noqa: E402, F403 - must follow the registration
from trainers import Trainer  # noqa: E402


@pytest.fixture
def train(logs):
    with contextlib.ExitStack() as stack:
        yield lambda framework: stack.enter_context(Trainer(framework, logs / "a/run_1"))
