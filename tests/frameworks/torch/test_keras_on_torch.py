import json
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "keras"))

from debug_contract import DebugContract
from keras_contract import CallbackContract
from live_contract import LiveContract


class TestOnTorch(CallbackContract):
    backend = "torch"
    step_event = "MmBackward0"

    def count_steps(self, profile):
        events = json.loads(profile.read_text())["traceEvents"]
        return sum(event.get("name") == self.step_event for event in events)


class TestLiveOnTorch(LiveContract):
    backend = "torch"


class TestDebugOnTorch(DebugContract):
    backend = "torch"
