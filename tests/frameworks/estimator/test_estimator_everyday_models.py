"""The debugger beside what everyday models have: summaries, layers, clipping and finite input."""

import itertools

import numpy as np
import pytest
import tensorflow.compat.v1 as tf

from estimator_debugging import assert_planted, batches, estimator_in, in_background
from program import wait_for
from tensorglass import BreakError
from tensorglass.estimator import Hook

QUIET = {"trace_at": None}
CHECKS = [{"break_on": "nan"}, {"break_on": "nan", "check": "ops"}]


def canned(folder):
    words = tf.feature_column.categorical_column_with_hash_bucket("word", 8)
    columns = [tf.feature_column.numeric_column("x"), tf.feature_column.embedding_column(words, 2)]
    config = tf.estimator.RunConfig(str(folder), tf_random_seed=0, save_summary_steps=1)
    return tf.estimator.DNNClassifier(
        [4], columns, n_classes=3, activation_fn=tf.tanh, batch_norm=True, config=config
    )


def examples(*xs):
    features = {"x": np.float32(xs), "word": [str(x) for x in xs]}
    labels = np.arange(len(xs)) % 3
    return lambda: tf.data.Dataset.from_tensor_slices((features, labels)).batch(2)


def test_a_canned_estimator_breaks_on_a_step_whose_histograms_are_due(tmp_path, viewer):
    hooks = [Hook(tmp_path, break_on="nan", **QUIET)]
    with pytest.raises(BreakError) as caught:
        canned(tmp_path).train(examples(1, 2, 3, 4, 5, np.nan), hooks=hooks)
    capture = viewer.saved(caught.value.capture)
    assert (caught.value.step, capture.first_bad["op"]) == (3, "IteratorGetNext")
    assert "could not" not in capture.notes


def summarised_steps(hooks, scales, is_held=True):
    with tf.Graph().as_default():
        scale = tf.placeholder(tf.float32, [])
        roots = tf.sqrt(tf.get_variable("weight", initializer=[1.0, 2.0]) * scale)
        loss = tf.reduce_sum(roots)
        histogram = tf.summary.histogram("roots", roots)
        merged = tf.summary.merge([tf.summary.merge([histogram]), tf.summary.scalar("loss", loss)])
        train = tf.train.AdamOptimizer().minimize(loss)
        if not is_held:
            tf.get_default_graph().clear_collection(tf.GraphKeys.TRAIN_OP)
        fetches = {"train": train, "both": (merged, [histogram.name, roots])}
        with tf.train.SingularMonitoredSession(hooks) as session:
            return [session.run(fetches, {scale: one}) for one in scales]


@pytest.mark.parametrize("is_held", [True, False])
def test_a_scripts_own_histograms_are_the_same_and_come_after_a_break(tmp_path, is_held):
    hooks = [Hook(tmp_path, break_on="nan", **QUIET)]
    np.testing.assert_equal(summarised_steps(hooks, [1, 2], is_held), summarised_steps([], [1, 2]))
    with pytest.raises(BreakError, match="Sqrt"):
        summarised_steps(hooks, [1, -1], is_held)


def test_a_summary_that_the_script_fetches_too_is_saved(tmp_path):
    summarised_steps([Hook(tmp_path, **QUIET)], [1])
    [path] = tmp_path.glob("events.*")
    events = tf.train.summary_iterator(str(path))
    [saved] = [one for event in events for one in event.summary.value if one.tag == "roots"]
    assert (saved.histo.num, saved.histo.min) == (2, 1)


@pytest.mark.warns
def test_going_on_leaves_a_histogram_of_nan_its_own_error(tmp_path):
    hooks = [Hook(tmp_path, break_on="nan", on_break="continue", **QUIET)]
    with pytest.raises(tf.errors.InvalidArgumentError, match="Nan in summary histogram"):
        summarised_steps(hooks, [1, -1])
    assert [path.name for path in tmp_path.rglob("*.tgcapture")] == ["step-2.tgcapture"]


def clipped_model_fn(features, mode):
    table = tf.get_variable("table", initializer=np.float32([[1, 2], [3, 5], [8, 13]]))
    rows = tf.nn.embedding_lookup(table, [0, 2]) + features["scale"]
    rows = tf.layers.batch_normalization(rows, training=True)
    loss = tf.reduce_sum(tf.sqrt((rows + 5) * features["scale"]))  # planted
    optimizer = tf.train.AdamOptimizer()
    gradients, weights = zip(*optimizer.compute_gradients(loss), strict=True)
    clipped, _ = tf.clip_by_global_norm(gradients, 0.1)
    pairs = zip(clipped, weights, strict=True)
    update = optimizer.apply_gradients(pairs, tf.train.get_global_step())
    train = tf.group(update, *tf.get_collection(tf.GraphKeys.UPDATE_OPS))
    return tf.estimator.EstimatorSpec(mode, loss=loss, train_op=train)


def test_clipping_and_batch_norm_leave_the_blame_where_it_belongs(tmp_path, viewer):
    estimator = tf.estimator.Estimator(clipped_model_fn, str(tmp_path))
    with pytest.raises(BreakError) as caught:
        estimator.train(batches(1, 0), hooks=[Hook(tmp_path, break_on="nan", **QUIET)])
    assert_planted(viewer.saved(caught.value.capture).first_bad, "SqrtGrad", "backward")


@pytest.mark.parametrize("options", CHECKS)
def test_input_that_runs_out_ends_a_training_after_its_last_whole_step(tmp_path, options):
    def train(folder, **arguments):
        estimator = tf.estimator.Estimator(clipped_model_fn, str(folder))
        estimator.train(batches(1, 2, 3), **arguments)
        return {name: estimator.get_variable_value(name) for name in estimator.get_variable_names()}

    armed = train(tmp_path / "armed", hooks=[Hook(tmp_path / "armed", **options, **QUIET)])
    assert armed["global_step"] == 3
    # Without a gate, the step that finds no batch may still decay sparse Adam's moments.
    np.testing.assert_equal(armed, train(tmp_path / "bare", steps=3))


@pytest.mark.parametrize("options", CHECKS)
def test_a_second_input_that_runs_out_while_the_step_is_at_the_gate(tmp_path, options):
    with tf.Graph().as_default():
        loss = tf.square(tf.get_variable("weight", initializer=1.0))
        train = tf.train.AdamOptimizer().minimize(loss)
        with tf.control_dependencies([loss]):
            number = tf.data.make_one_shot_iterator(tf.data.Dataset.range(2)).get_next()
        with tf.train.SingularMonitoredSession([Hook(tmp_path, **options, **QUIET)]) as session:
            assert [session.run([train, number])[1] for _ in range(2)] == [0, 1]
            with pytest.raises(tf.errors.OutOfRangeError):
                session.run([train, number])
            assert 0 < session.run([train, loss])[1] < 1


def test_a_viewer_pauses_and_steps_an_unarmed_evaluation(tmp_path, viewer):
    is_over = []

    def input_fn():
        def scales():
            return itertools.takewhile(lambda _: not is_over, itertools.count(1))

        return tf.data.Dataset.from_generator(scales, tf.float32, []).map(lambda x: {"scale": x})

    estimator = estimator_in(tmp_path).train(batches(1))
    finish = in_background(lambda: estimator.evaluate(input_fn, hooks=[Hook(tmp_path, **QUIET)]))
    try:
        wait_for(lambda: [bool(one["debug"]) for one in viewer.workers()], [True])
        viewer.order("pause")
        first = viewer.paused("eval")
        scale = viewer.capture_of(first).values("IteratorGetNext")
        viewer.order("step")
        second = viewer.paused("eval", after=first)
        assert viewer.capture_of(second).values("IteratorGetNext") == scale + 1
    finally:
        is_over.append(True)
    viewer.order("continue")
    assert finish()["global_step"] == 1


def train_wide_layer(hooks, rows, declared_rows, value, slope):
    """Each value of the gradient is rows * value * slope, and the loss is 0."""
    with tf.Graph().as_default():
        batch = tf.placeholder(tf.float32, [declared_rows, 256])
        kernel = tf.get_variable("kernel", initializer=tf.zeros([256, 256]))
        loss = tf.reduce_sum(tf.matmul(batch, kernel) * slope)
        train = tf.train.GradientDescentOptimizer(1.0).minimize(loss)
        with tf.train.SingularMonitoredSession(hooks) as session:
            session.run([train, loss], {batch: np.full([rows, 256], value)})
            return session.raw_session().run(kernel)


@pytest.mark.parametrize(("rows", "declared_rows"), [(4, 4), (4, None), (256, None)])
def test_a_wide_layer_breaks_just_if_its_gradient_overflows(tmp_path, rows, declared_rows):
    hooks = [Hook(tmp_path, break_on="nan", **QUIET)]
    for value, slope in [(1.0, 2.0), (2.0**100, 2.0**-100)]:
        kernel = train_wide_layer(hooks, rows, declared_rows, value, slope)
        assert (kernel == -rows * value * slope).all()
    with pytest.raises(BreakError, match="MatMul"):
        train_wide_layer(hooks, rows, declared_rows, 2.0**63, 2.0**63)
