from keras_contract import CallbackContract


class TestOnTensorFlow(CallbackContract):
    backend = "tensorflow"
    step_event = "BiasAddGrad:BiasAddGrad"


class TestOnJax(CallbackContract):
    backend = "jax"
    step_event = "PjitFunction(train_step)"
