import logging

import pytest

pytest.register_assert_rewrite("estimator_debugging", "estimator_logs", "program", "graphs")


@pytest.fixture
def warnings(caplog):
    """Gives what tensorglass has warned of so far."""
    return lambda: [
        record.getMessage()
        for record in caplog.get_records("call")
        if record.name == "tensorglass" and record.levelno >= logging.WARNING
    ]


@pytest.fixture
def viewer(tmp_path, tmp_path_factory):
    from estimator_debugging import viewer_of

    with viewer_of(tmp_path, tmp_path_factory.mktemp("state")) as started:
        yield started


@pytest.fixture(autouse=True)
def _no_unexpected_warning(request, warnings):
    """The hook turns its faults into warnings, which must not pass unseen."""
    yield
    if not request.node.get_closest_marker("warns"):
        assert warnings() == []


def pytest_configure(config):
    config.addinivalue_line("markers", "warns: the hook is meant to warn")
