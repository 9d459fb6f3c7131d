"""Outputs of a real kernel, rendered in a mock of Colab."""

import pytest
from playwright.sync_api import expect

from jupyter_lab import expect_live_chart
from mock_colab import PROXY_DOMAIN, shown_in_colab
from program import listed_servers

# TensorBoard takes this module for the sign that it runs in Colab.
TENSORBOARD_IN_COLAB = """
%load_ext tensorboard
import sys, types
sys.modules["google.colab"] = types.ModuleType("google.colab")
"""


@pytest.mark.parametrize("flags", ["", "--path_prefix /board"])
def test_the_frame_is_live(kernel, page, event_file, flags):
    (display,) = kernel.run(f"%tensorglass --logdir logs --port 0 {flags}").displays
    with shown_in_colab(page, display) as iframe:
        expect_live_chart(iframe.content_frame, event_file)


def test_tensorboards_magic_needs_the_proxys_name(kernel, page, event_file):
    kernel.run(TENSORBOARD_IN_COLAB)
    magic = "%tensorboard --logdir logs --port 0"
    with shown_in_colab(page, kernel.run(magic).displays[-1]) as iframe:
        expect(iframe.content_frame.locator("body")).to_contain_text("--allow-host")

    kernel.run("%tensorglass stop")
    display = kernel.run(f"{magic} --allow-host *.{PROXY_DOMAIN}").displays[-1]
    with shown_in_colab(page, display) as iframe:
        expect_live_chart(iframe.content_frame, event_file)


@pytest.mark.parametrize(
    ("variables", "flags", "expected"),
    [
        ({"TENSORBOARD": "/theirs/%PORT%"}, "", "/theirs/{port}"),
        ({"TENSORBOARD": "/theirs/", "TENSORGLASS": "/ours/%PORT%/"}, "", "/ours/{port}"),
        ({"TENSORGLASS": "/strips/"}, "--path_prefix /board", "/strips/board"),
        ({"TENSORGLASS": "/keeps/a b/"}, "--path_prefix '/keeps/a b'", "/keeps/a%20b"),
        ({"TENSORBOARD": "/a/token/chosen-by-the-user/"}, "", "/a"),
        ({"TENSORGLASS": "/</script><b>"}, "", "/%3C/script%3E%3Cb%3E"),
    ],
)
def test_a_proxy_url_overrides_what_would_be_found(kernel, page, variables, flags, expected):
    values = {f"{name}_PROXY_URL": url for name, url in variables.items()}
    kernel.run(f"import os; os.environ.update({values}, TENSORGLASS_TOKEN='chosen-by-the-user')")
    (display,) = kernel.run(f"%tensorglass logs --port 0 {flags}").displays
    (server,) = listed_servers()
    with shown_in_colab(page, display) as iframe:
        path = iframe.evaluate("(frame) => new URL(frame.src).pathname")
    assert path == f"{expected.format(**server)}/token/chosen-by-the-user/"
