"""TensorFlow's version 1 API, which 1.15 and every 2.x have under the same name."""

try:
    import tensorflow
except ModuleNotFoundError as error:
    if error.name != "tensorflow":
        raise
    raise ModuleNotFoundError(
        "tensorglass.estimator needs TensorFlow, which is not installed. Run "
        "`pip install 'tensorflow<2.16'`: 2.15 is the last version with Estimator.",
        name="tensorflow",
    ) from None

__all__ = ["tf"]

tf = tensorflow.compat.v1
