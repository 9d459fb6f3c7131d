"""A fault that is planted in a plain session's graph is traced to its op and its line."""

import numpy as np
import pytest
import tensorflow as tf2
import tensorflow.compat.v1 as tf

from estimator_debugging import assert_planted
from tensorglass import BreakError
from tensorglass.estimator import Hook


@pytest.fixture(autouse=True)
def graph():
    with tf.Graph().as_default() as graph:
        tf.set_random_seed(0)
        yield graph


@pytest.fixture
def _first_control_flow():
    tf.disable_control_flow_v2()
    yield
    tf.enable_control_flow_v2()


@pytest.fixture
def break_in(tmp_path, viewer):
    """Trains until the hook breaks. Gives the error, and its capture."""

    def train(loss, train_op=None, feed=None, **options):
        if train_op is None:
            train_op = tf.train.AdamOptimizer().minimize(loss, tf.train.get_or_create_global_step())
        hook = Hook(tmp_path, trace_at=None, break_on="nan", **options)
        with pytest.raises(BreakError) as caught:
            take_steps(hook, train_op, feed)
        return caught.value, viewer.saved(caught.value.capture)

    return train


def take_steps(hook, train_op, feed):
    with tf.train.MonitoredTrainingSession(hooks=[hook]) as session:
        for _ in range(10):
            session.run(train_op, feed)


def countdown(**options):
    """Three values, which are 2, 1, 0, -1 and so on from step to step, and depend on a weight."""
    numbers = tf.data.make_one_shot_iterator(tf.data.Dataset.range(2, -99, -1)).get_next()
    weight = tf.get_variable("weight", initializer=[1.0, 2.0, 3.0], **options)
    return tf.multiply(weight, tf.cast(numbers, tf.float32), name="countdown")


@pytest.mark.parametrize("use_resource", [True, False])
def test_a_forward_fault_with_its_inputs_and_its_device(break_in, use_resource):
    logs = tf.log(countdown(use_resource=use_resource), name="logs")  # planted
    error, capture = break_in(tf.reduce_sum(logs) + tf.reduce_sum(tf.square(logs)))
    assert error.step == 3
    assert "logs" in str(error)
    assert_planted(capture.first_bad, "Log")
    assert [row["name"] for row in capture.first_bad["inputs"]] == ["countdown:0"]
    assert capture.first_bad["device"] == "/job:localhost/replica:0/task:0/device:CPU:0"
    assert capture.values("countdown").tolist() == [0, 0, 0]
    assert np.isfinite(capture.values("weights/weight")).all()
    assert [row["node"] for row in capture.tensor("loss")["inputs"]] == ["add"]


@pytest.mark.parametrize("is_taped", [False, True])
def test_a_backward_fault_has_its_forward_ops_line(break_in, is_taped):
    with tf2.GradientTape() as tape:
        roots = tf.sqrt(countdown())  # planted
        loss = tf.reduce_sum(roots)
    weights = tf.trainable_variables()
    gradients = tape.gradient(loss, weights) if is_taped else tf.gradients(loss, weights)
    train = tf.train.AdamOptimizer().apply_gradients(zip(gradients, weights, strict=True))
    error, capture = break_in(loss, train)
    assert error.step == 3
    assert_planted(capture.first_bad, "SqrtGrad", "backward")


def test_the_replay_has_the_steps_own_dropout(break_in, graph):
    weight = tf.get_variable("weight", initializer=np.ones(64, np.float32))
    dropped = tf.identity(tf.nn.dropout(weight, rate=0.5), "dropped")
    loss = tf.reduce_sum(tf.log(dropped))  # planted
    with tf.Session() as plain:
        plain.run(weight.initializer)
        expected = plain.run(dropped)
    _, capture = break_in(loss)
    assert_planted(capture.first_bad, "Log")
    np.testing.assert_array_equal(capture.values("dropped"), expected)


def log(values):
    return tf.log(values)  # planted


def sqrt(values):
    return tf.sqrt(values)  # planted


def in_branch(fault, values):
    return tf.cond(values[0] < 9, lambda: fault(values), lambda: values, name="inside")


def in_case(fault, values):
    return tf.switch_case(
        tf.size(values) - 2, [lambda: values, lambda: fault(values)], name="inside"
    )


def in_loop(fault, values):
    def body(count, total):
        return count + 1, total + fault(values + tf.cast(1 - count, tf.float32))

    return tf.while_loop(lambda count, _: count < 2, body, (0, values), name="inside")[1]


def in_map(fault, values):
    return tf.map_fn(fault, values, name="inside")


def in_function(fault, values):
    with tf.name_scope("inside"):
        return tf2.function(lambda: fault(values * tf.trainable_variables()[0]), autograph=False)()


@pytest.mark.parametrize("enclose", [in_branch, in_case, in_loop, in_map, in_function])
@pytest.mark.parametrize(
    ("fault", "op", "pass_"), [(log, "Log", "forward"), (sqrt, "SqrtGrad", "backward")]
)
def test_a_fault_inside_a_branch_a_loop_or_a_function(break_in, enclose, fault, op, pass_):
    error, capture = break_in(tf.reduce_sum(enclose(fault, countdown())))
    assert error.step == 3
    assert_planted(capture.first_bad, op, pass_)
    assert "inside" in capture.first_bad["node"]
    assert capture.notes == ""


@pytest.mark.usefixtures("_first_control_flow")
@pytest.mark.parametrize(
    ("fault", "op", "pass_"), [(log, "Log", "forward"), (sqrt, "SqrtGrad", "backward")]
)
def test_a_fault_inside_a_branch_of_the_first_control_flow(break_in, fault, op, pass_):
    _, capture = break_in(tf.reduce_sum(in_branch(fault, countdown())))
    assert_planted(capture.first_bad, op, pass_)


@pytest.mark.usefixtures("_first_control_flow")
def test_a_loop_of_the_first_control_flow_is_named(break_in):
    _, capture = break_in(tf.reduce_sum(in_loop(log, countdown())))
    assert (capture.first_bad["node"], capture.first_bad["op"]) == ("inside/Exit_1", "Exit")
    assert "tf.while_loop" in capture.first_bad["source"]["text"]
    assert "countdown:0" in [row["name"] for row in capture.first_bad["inputs"]]
    assert "not listed, only what came out: inside/Exit_1" in capture.notes


@pytest.mark.parametrize(("enclose", "op"), [(in_branch, "If"), (in_loop, "While")])
def test_what_draws_random_numbers_inside_is_named(break_in, enclose, op):
    def noisy_log(values):
        return tf.log(values * tf.random.uniform([3], 1, 2))

    _, capture = break_in(tf.reduce_sum(enclose(noisy_log, countdown())))
    assert (capture.first_bad["node"], capture.first_bad["op"]) == ("inside", op)
    assert "not listed, only what came out: inside" in capture.notes


def masked_attention(enclose):
    def attend(scores):
        mask = tf.log(tf.constant([1.0, 1.0, 0.0]), name="mask")
        return tf.nn.softmax(scores + mask) * scores

    return tf.reduce_sum(log(enclose(attend, countdown())[:2]))


@pytest.mark.parametrize("enclose", [lambda attend, scores: attend(scores), in_branch])
@pytest.mark.parametrize("allow", [None, "mask", "-inf"])
def test_an_attention_mask_is_blamed_unless_it_is_allowed(break_in, allow, enclose):
    error, capture = break_in(masked_attention(enclose), allow=allow)
    assert error.step == 3
    if allow is None:
        assert capture.first_bad["node"].endswith("mask")
    elif allow == "mask":
        assert_planted(capture.first_bad, "Log")
    else:
        assert capture.first_bad["pass"] == "backward"
        assert capture.first_bad["source"]["text"].endswith("# planted")


def test_always_on_checking_finds_what_never_reaches_the_loss(break_in):
    values = countdown()
    hidden = tf.where(values > 0, log(tf.stop_gradient(values)), values)
    error, capture = break_in(tf.reduce_sum(hidden), check="ops")
    assert error.step == 3
    assert_planted(capture.first_bad, "Log")


def test_feeds_lookups_python_and_batch_norm(break_in):
    rows = tf.placeholder(tf.int32, [None], "rows")
    shift = tf.placeholder_with_default(9.0, [], "shift")
    calls = []
    noise = tf.py_func(lambda: calls.append(1) or np.float32(0), [], tf.float32, name="noise")
    looked_up = tf.nn.embedding_lookup(tf.get_variable("table", [5, 2]), rows)
    normal = tf.layers.batch_normalization(looked_up, training=True)
    loss = tf.reduce_sum(log(normal + shift + noise))
    with tf.control_dependencies(tf.get_collection(tf.GraphKeys.UPDATE_OPS)):
        train = tf.train.AdamOptimizer().minimize(loss)
    _, capture = break_in(loss, train, {"rows:0": [1, 3], shift: 0})
    assert_planted(capture.first_bad, "Log")
    assert capture.values("rows").tolist() == [1, 3]
    assert capture.values("shift") == 0
    assert calls == [1]


@pytest.mark.parametrize("use_resource", [True, False])
def test_an_update_that_cannot_be_held_is_replayed_from_the_earlier_weights(break_in, use_resource):
    loss = tf.reduce_sum(log(countdown(use_resource=use_resource)))
    [weight] = tf.trainable_variables()
    train = tf.group(loss, weight.assign_sub(0 * tf.gradients(loss, weight)[0]))
    _, capture = break_in(loss, [train, loss])
    assert_planted(capture.first_bad, "Log")
    assert capture.values("weights/weight").tolist() == [1, 2, 3]
    assert "update" in capture.notes


def test_a_run_that_only_computes_the_loss_is_an_evaluation(tmp_path, viewer):
    scale = tf.placeholder(tf.float32, [])
    loss = tf.reduce_sum(log(scale * tf.get_variable("weight", initializer=[1.0])))
    train = tf.train.AdamOptimizer().minimize(loss, tf.train.get_or_create_global_step())
    with tf.train.MonitoredTrainingSession(hooks=[Hook(tmp_path, break_on="nan")]) as session:
        session.run(train, {scale: 1})
        with pytest.raises(BreakError) as caught:
            session.run(loss, {scale: -1})
        with pytest.raises(BreakError):
            session.run(train, {scale: -1})
        session.run(train, {scale: 1})
        assert session.run(tf.train.get_global_step()) == 2
    capture = viewer.saved(caught.value.capture)
    assert_planted(capture.first_bad, "Log")
    assert capture.summary["steps"][0]["label"] == "eval"


def test_a_fed_batch_takes_none_from_the_iterator(tmp_path):
    values = countdown()
    fed = tf.placeholder_with_default(tf.stop_gradient(values), [3])
    train = tf.train.AdamOptimizer(0).minimize(tf.reduce_sum(fed * tf.trainable_variables()[0]))
    with tf.train.MonitoredTrainingSession(hooks=[Hook(tmp_path, break_on="nan")]) as session:
        session.run(train, {fed: [5, 5, 5]})
        assert session.run([train, values])[1].tolist() == [2, 4, 6]


def test_two_optimisers_stay_apart(tmp_path):
    inputs = [tf.placeholder(tf.float32, []) for _ in "ab"]
    weights = [tf.get_variable(name, initializer=1.0) for name in "ab"]
    losses = [tf.sqrt(one * weight) for one, weight in zip(inputs, weights, strict=True)]
    trains = [tf.train.GradientDescentOptimizer(1).minimize(loss) for loss in losses]
    with tf.train.MonitoredTrainingSession(hooks=[Hook(tmp_path, break_on="nan")]) as session:
        session.run(trains[0], {inputs[0]: 1})
        with pytest.raises(BreakError):
            session.run(trains[1], {inputs[1]: -1})
        assert session.run(weights) == [0.5, 1]


def test_an_overflow_under_loss_scaling_is_no_fault(tmp_path):
    loss = tf.reduce_sum(countdown()) * 1e35
    optimizer = tf.mixed_precision.MixedPrecisionLossScaleOptimizer(
        tf.train.GradientDescentOptimizer(1), "dynamic"
    )
    train = optimizer.minimize(loss, tf.train.get_or_create_global_step())
    with tf.train.MonitoredTrainingSession(hooks=[Hook(tmp_path, break_on="nan")]) as session:
        session.run([train, loss])
        assert session.run(tf.trainable_variables()[0]).tolist() == [1, 2, 3]


def test_always_on_checking_needs_no_copy_of_the_variables(break_in, monkeypatch):
    monkeypatch.setattr("tensorglass._estimator.debug.step_values.MOST_FETCHED_VALUES", 2)
    _, capture = break_in(tf.reduce_sum(sqrt(countdown())), check="ops")
    assert_planted(capture.first_bad, "SqrtGrad", "backward")


def test_variables_too_large_to_copy_are_explained(break_in, monkeypatch):
    monkeypatch.setattr("tensorglass._estimator.debug.step_values.MOST_FETCHED_VALUES", 2)
    _, capture = break_in(tf.reduce_sum(log(countdown())))
    assert "it reads variables of more than 2 values" in capture.notes
    assert capture.row("loss")["flaws"] == ["-inf"]
