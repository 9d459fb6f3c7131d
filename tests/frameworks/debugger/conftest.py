import pytest

pytest.register_assert_rewrite("browser_fixtures", "program", "servers")

from browser_fixtures import *  # noqa: E402, F403 - must follow the registration
