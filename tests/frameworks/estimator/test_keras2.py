import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "keras"))

from debug_contract import TensorFlowDebugContract
from keras_contract import CallbackContract
from live_contract import TensorFlowContract


class TestOnKeras2(CallbackContract):
    backend = "tensorflow"
    follows_subclassed_models = False
    step_event = "train_function"


class TestLiveOnKeras2(TensorFlowContract):
    pass


class TestDebugOnKeras2(TensorFlowDebugContract):
    pass
