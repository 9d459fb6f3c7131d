import logging

import pytest

pytest.register_assert_rewrite("estimator_logs", "program", "graphs")


@pytest.fixture
def warnings(caplog):
    """Gives what tensorglass has warned of so far."""
    return lambda: [
        record.getMessage()
        for record in caplog.get_records("call")
        if record.name == "tensorglass" and record.levelno >= logging.WARNING
    ]


@pytest.fixture(autouse=True)
def _no_unexpected_warning(request, warnings):
    """The hook turns its faults into warnings, which must not pass unseen."""
    yield
    if not request.node.get_closest_marker("warns"):
        assert warnings() == []


def pytest_configure(config):
    config.addinivalue_line("markers", "warns: the hook is meant to warn")
