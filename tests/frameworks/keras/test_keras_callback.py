from debug_contract import DebugContract, TensorFlowDebugContract
from keras_contract import CallbackContract
from live_contract import SecondPassContract, TensorFlowContract


class TestOnTensorFlow(CallbackContract):
    backend = "tensorflow"
    step_event = "BiasAddGrad:BiasAddGrad"


class TestOnJax(CallbackContract):
    backend = "jax"
    step_event = "PjitFunction(train_step)"


class TestLiveOnTensorFlow(TensorFlowContract):
    pass


class TestLiveOnJax(SecondPassContract):
    backend = "jax"

    def test_a_layer_within_a_compiled_loop_says_so(self, watched):
        assert "compiled loop" in watched("subclassed").frames[-1].values["activations/rnn/cell"]


class TestDebugOnTensorFlow(TensorFlowDebugContract):
    pass


class TestDebugOnJax(DebugContract):
    backend = "jax"
