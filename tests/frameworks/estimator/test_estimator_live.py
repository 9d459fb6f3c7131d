"""A viewer of a real server sees the values that the session has."""

import contextlib
import copy

import numpy as np
import pytest
import tensorflow.compat.v1 as tf

from live_training import audience_of
from tensorglass._estimator.live_frames import Signatures
from tensorglass.estimator import Hook


@pytest.fixture(autouse=True)
def graph():
    with tf.Graph().as_default() as graph:
        tf.set_random_seed(0)
        yield graph


@pytest.fixture
def audience(tmp_path, tmp_path_factory):
    with audience_of(tmp_path, tmp_path_factory.mktemp("state")) as started:
        yield started


@pytest.fixture
def hook(tmp_path):
    return Hook(tmp_path, trace_at=None)


def next_batch(dtype=tf.float32):
    """Its number, and values that depend on that alone."""
    number = tf.data.make_one_shot_iterator(tf.data.Dataset.range(1, 10**9)).get_next()
    return number, tf.cast(tf.random.stateless_normal([4, 5], [number, number]), dtype)


def layer(name, inputs, **options):
    dtype = inputs.dtype
    kernel = tf.get_variable(f"{name}/kernel", [inputs.shape[1], 3], dtype, **options)
    bias = tf.get_variable(f"{name}/bias", [3], dtype, **options)
    return tf.tanh(tf.nn.bias_add(inputs @ kernel, bias), name=f"{name}/out")


def minimize(loss, optimizer=None):
    """The training op, and the gradients by the names that viewers see."""
    optimizer = optimizer or tf.train.AdamOptimizer(0.01)
    pairs = optimizer.compute_gradients(loss)
    gradients = {f"gradients/{v.op.name}": tf.convert_to_tensor(g) for g, v in pairs}
    return optimizer.apply_gradients(pairs, tf.train.get_or_create_global_step()), gradients


@contextlib.contextmanager
def training(hook, train, own=None, feed=None):
    """Gives a function that trains a step, and returns its number and values."""
    weights = {f"weights/{weight.op.name}": weight for weight in tf.trainable_variables()}
    after = [tf.train.get_global_step(), weights]
    with tf.train.SingularMonitoredSession([hook] if hook else []) as session:

        def step():
            _, within = session.run([train, own or {}], feed)
            number, values = session.raw_session().run(after)
            return number, {name: np.array(v, float) for name, v in (within | values).items()}

        yield step


@pytest.mark.parametrize("use_resource", [True, False])
def test_weights_gradients_and_activations_are_the_sessions_own(
    graph, audience, hook, use_resource
):
    number, inputs = next_batch()
    hidden = layer("first", inputs, use_resource=use_resource)
    train, gradients = minimize(tf.reduce_sum(layer("second", hidden, use_resource=use_resource)))
    own = {**gradients, "activations/first/out": hidden, "number": number}
    with training(hook, train, own) as step:
        assert graph.finalized
        audience.check(
            ["weights/second/kernel", "gradients/first/kernel", "activations/first/out"], step
        )
        last, values = step()
        assert values["number"] == last
    variables = ["first/kernel", "first/bias", "second/kernel", "second/bias"]
    assert list(audience.tensors()) == [
        *(f"weights/{name}" for name in variables),
        *(f"gradients/{name}" for name in variables),
        "activations/first/out",
        "activations/second/out",
    ]
    audience.wait_until_finished(last)


def test_results_are_the_same_to_the_bit(audience, hook):
    # TensorFlow fuses these ops, unless a fetch keeps them apart.
    images = tf.layers.conv2d(tf.reshape(next_batch()[1], [1, 4, 5, 1]), 16, 3, padding="same")
    images = tf.nn.elu(images + tf.layers.conv2d(tf.nn.relu(images), 16, 3, padding="same"))
    images = tf.nn.relu(tf.layers.batch_normalization(images, training=True))
    inputs = tf.nn.dropout(layer("first", tf.reshape(images, [4, 80])), rate=0.5)
    train, _ = minimize(tf.reduce_sum(layer("second", inputs)))
    with training(hook, train) as step:
        step()
        audience.watch(list(audience.tensors()), step, frames=2)
        audience.watch(["activations/first/out"], step, frames=2)
        last, watched = step()
    with training(None, train) as step:
        plain = [step() for _ in range(last)][-1][1]
    np.testing.assert_equal(watched, plain)


@pytest.mark.parametrize("dtype", [tf.bfloat16, tf.float16], ids=lambda dtype: dtype.name)
def test_a_tensor_keeps_its_type(audience, hook, dtype):
    hidden = layer("only", next_batch(dtype)[1])
    train, gradients = minimize(tf.reduce_sum(hidden), tf.train.GradientDescentOptimizer(0.01))
    names = ["weights/only/kernel", "gradients/only/kernel", "activations/only/out"]
    with training(hook, train, {**gradients, names[2]: hidden}) as step:
        tiles = audience.check(names, step)
    assert {tile["dtype"] for tile in tiles.values()} == {dtype.name}


@pytest.mark.parametrize("use_resource", [True, False])
@pytest.mark.parametrize("kind", ["GradientDescent", "Adam", "Adagrad"])
def test_a_sparse_gradient_of_a_partitioned_variable(audience, hook, kind, use_resource):
    halves = tf.fixed_size_partitioner(2)
    table = tf.get_variable("table", [8, 3], partitioner=halves, use_resource=use_resource)
    loss = tf.reduce_sum(tf.sin(tf.nn.embedding_lookup(table, [1, 5, 5, 2])))
    train, gradients = minimize(loss, getattr(tf.train, f"{kind}Optimizer")(0.01))
    with training(hook, train, gradients) as step:
        tiles = audience.check([*gradients, "weights/table/part_1"], step)
    assert tiles["gradients/table/part_1"]["stats"]["zeros"] == 2 * 3


def test_the_gradient_of_an_optimiser_made_of_arithmetic(audience, hook):
    weights = [tf.get_variable(name, [5, 5]) for name in "ab"]
    loss = tf.reduce_sum(tf.sin(next_batch()[1] @ weights[0] @ weights[1] @ weights[0]))
    gradients = tf.gradients(loss, weights)
    updates = [w.assign(w - 0.01 * g) for w, g in zip(weights, gradients, strict=True)]
    train = tf.group(updates, tf.train.get_or_create_global_step().assign_add(1))
    own = {"gradients/a": gradients[0], "gradients/b": gradients[1]}
    with training(hook, train, own) as step:
        audience.check(list(own), step)


@pytest.fixture
def _first_control_flow():
    tf.disable_control_flow_v2()
    yield
    tf.enable_control_flow_v2()


@pytest.mark.usefixtures("_first_control_flow")
@pytest.mark.parametrize("is_imported", [False, True])
def test_what_is_inside_a_loop_or_a_branch_is_explained(audience, hook, is_imported):
    def build(inputs):
        _, looped = tf.while_loop(
            lambda i, x: i < 2, lambda i, x: (i + 1, tf.sigmoid(x)), (0, inputs), name="loop"
        )
        is_large = tf.reduce_sum(looped) > 1e9
        return tf.cond(is_large, lambda: tf.nn.relu(looped), lambda: looped, name="branch")

    if is_imported:
        with tf.Graph().as_default() as other:
            result = build(tf.placeholder(tf.float32, [4, 5], "x"))
        mapping = {"x": next_batch()[1]}
        [result] = tf.import_graph_def(other.as_graph_def(), mapping, [result.name], name="")
    else:
        result = build(next_batch()[1])
    hidden = layer("after", tf.ensure_shape(result, [4, 5]))
    optimizer = tf.mixed_precision.MixedPrecisionLossScaleOptimizer(
        tf.train.AdamOptimizer(), "dynamic"
    )
    train, gradients = minimize(tf.reduce_sum(hidden), optimizer)
    with training(hook, train, {**gradients, "activations/after/out": hidden}) as step:
        audience.check(["gradients/after/kernel", "activations/after/out"], step)
        tiles = audience.watch(["activations/loop/Sigmoid", "activations/branch/Relu"], step)
    assert all("inside a loop or a branch" in tile["problem"] for tile in tiles.values())


def test_the_user_publishes_arrays_and_tensors(audience, hook):
    inputs = tf.placeholder(tf.float32, [None, 5])
    doubled = 2 * layer("only", inputs)
    counts = tf.get_variable("counts", initializer=[[1, 2, 3]], trainable=False)
    train, _ = minimize(tf.reduce_sum(tf.sin(doubled)))
    hook.publish("doubled", doubled)
    hook.publish("counts", counts)
    hook.publish("another batch", next_batch()[1])
    hook.publish("array", lambda: np.eye(2))
    feed = {inputs: np.ones((2, 5))}
    with training(
        hook, train, {"doubled": doubled, "inputs": inputs, "counts": counts}, feed
    ) as step:
        step()
        hook.publish("inputs", inputs, frame=True)
        audience.check(["doubled", "counts", "inputs"], step)
        tiles = audience.watch(["another batch", "array"], step)
    assert tiles["another batch"]["problem"] == "The training step does not compute it."
    assert tiles["array"]["stats"]["mean"] == 0.5
    assert audience.tensors()["inputs"]["source"] == "frames"
    assert copy.deepcopy(hook)._published.declared == set()


def test_a_variable_too_large_to_fetch_is_explained(audience, hook, monkeypatch):
    train, _ = minimize(tf.reduce_sum(layer("only", next_batch()[1])))
    with training(hook, train) as step:
        step()
        monkeypatch.setattr("tensorglass._estimator.live_frames.MOST_FETCHED_VALUES", 10)
        tiles = audience.watch(["weights/only/kernel", "weights/only/bias"], step)
    assert "Watch fewer at once" in tiles["weights/only/kernel"]["problem"]
    assert tiles["weights/only/bias"]["stats"]["count"] == 3


def test_only_a_training_has_a_channel(tmp_path, audience, hook):
    def input_fn():
        return tf.data.Dataset.from_tensors(({"x": [[1.0, 2.0]]}, [[1.0]])).repeat(3)

    columns = [tf.feature_column.numeric_column("x", 2)]
    estimator = tf.estimator.DNNRegressor([4], columns, str(tmp_path))
    estimator.train(input_fn, hooks=[hook])
    estimator.evaluate(input_fn, hooks=[hook])
    audience.wait_until_finished(3)
    assert {"gradients/dnn/logits/kernel/part_0", "activations/dnn/hiddenlayer_0/Relu"} < {
        *audience.tensors()
    }


def test_the_sets_of_fetches_are_bounded():
    signatures, names = Signatures(), [str(number) for number in range(40)]
    chosen = [signatures.choose([name], names) for name in names]
    assert all(name in fetched for name, (fetched, _) in zip(names, chosen, strict=True))
    assert sum(is_new for _, is_new in chosen) == 13
    assert signatures.choose(["0"], names) == (["0"], False)
