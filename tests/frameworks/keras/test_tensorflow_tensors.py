"""TensorFlow's tensors and Keras's variables, given to SummaryWriter."""

import keras
import pytest
import tensorflow as tf

from read_back import histograms, points, profiles
from tensorglass import Monitor, SummaryWriter


@pytest.fixture
def writer(tmp_path):
    with SummaryWriter(tmp_path) as opened:
        yield opened


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16", "int64"])
@pytest.mark.parametrize("make", [tf.constant, tf.Variable, keras.Variable])
def test_tensors_and_variables(tmp_path, writer, make, dtype):
    writer.add_scalar("one", make(tf.cast(3, dtype), dtype=dtype), tf.Variable(7))
    writer.add_histogram("many", make(tf.cast([[-1, 2], [3, 4]], dtype), dtype=dtype), 7)
    writer.flush()
    assert points(tmp_path, "one") == [(7, 3)]
    histogram = histograms(tmp_path, "many")[7]
    assert (histogram.num, histogram.min, histogram.sum) == (4, -1, 8)


def test_sparse_and_ragged_tensors(tmp_path, writer):
    gradient = tf.IndexedSlices(tf.ones((2, 2)), tf.constant([1, 1]), tf.constant([3, 2]))
    writer.add_histogram("slices", gradient)
    writer.add_histogram("sparse", tf.SparseTensor([[1, 1], [0, 0]], [2.0, 1.0], [2, 2]))
    writer.add_histogram("ragged", tf.ragged.constant([[1.0, 2.0], [0.0]]))
    writer.flush()
    found = [histograms(tmp_path, tag)[0] for tag in ("slices", "sparse", "ragged")]
    assert [(histogram.num, histogram.max) for histogram in found] == [(6, 2), (4, 2), (3, 2)]


def test_values_in_a_graph_are_refused_by_their_tag(writer):
    variable = tf.Variable(1.0)
    with pytest.raises(TypeError, match=r"'loss'.*symbolic"):
        tf.function(lambda x: writer.add_scalar("loss", x), autograph=False)(tf.ones(()))
    with pytest.raises(TypeError, match=r"'rate'.*outside the tf.function"):
        tf.function(lambda: writer.add_scalar("rate", variable), autograph=False)()
    with pytest.raises(TypeError, match=r"'input'.*symbolic"):
        writer.add_histogram("input", keras.Input((2,)))


def test_a_keras_variable_with_no_value_is_refused(writer):
    with keras.StatelessScope():
        variable = keras.Variable(keras.initializers.RandomNormal(), shape=(2,))
        with pytest.raises(ValueError, match=r"'kernel'.*empty"):
            writer.add_histogram("kernel", variable)


def test_the_monitor_takes_an_eager_loop(tmp_path):
    variable = tf.Variable([3.0, 4.0])
    with Monitor(tmp_path) as monitor:
        for step in range(4):
            monitor.step(step, {"w": variable}, scalars={"loss": tf.reduce_sum(variable)})
    assert points(tmp_path, "norms/w") + points(tmp_path, "loss") == [(0, 5), (0, 7)]
    assert profiles(tmp_path) == []
