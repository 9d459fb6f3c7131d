"""`break_on` in real Estimators, with no viewer."""

import subprocess
import sys

import numpy as np
import pytest
import tensorflow.compat.v1 as tf

from estimator_debugging import assert_planted, batches, estimator_in
from tensorglass import BreakError
from tensorglass.estimator import Hook

QUIET = {"trace_at": None}


@pytest.mark.parametrize(
    ("scale", "op", "pass_"), [(-1, "Sqrt", "forward"), (0, "SqrtGrad", "backward")]
)
def test_a_training_breaks_through_train_spec(tmp_path, viewer, scale, op, pass_):
    estimator = estimator_in(tmp_path, save_checkpoints_steps=3)
    hooks = [Hook(tmp_path, break_on="nan", **QUIET)]
    with pytest.raises(BreakError) as caught:
        tf.estimator.train_and_evaluate(
            estimator,
            tf.estimator.TrainSpec(batches(1, 1, 1, 1, 1, scale, 1), hooks=hooks),
            tf.estimator.EvalSpec(batches(1), hooks=hooks),
        )
    assert caught.value.step == 6
    assert_planted(viewer.saved(caught.value.capture).first_bad, op, pass_)
    # A checkpoint was due after the very step that broke.
    assert estimator.get_variable_value("global_step") == 3
    assert np.isfinite(estimator.get_variable_value("weight")).all()


def test_an_evaluation_breaks_through_eval_spec(tmp_path, viewer):
    with pytest.raises(BreakError) as caught:
        tf.estimator.train_and_evaluate(
            estimator_in(tmp_path),
            tf.estimator.TrainSpec(batches(1, 1), 2),
            tf.estimator.EvalSpec(batches(1, -3, 1), hooks=[Hook(tmp_path, break_on="nan")]),
        )
    assert caught.value.step == 2
    capture = viewer.saved(caught.value.capture)
    assert_planted(capture.first_bad, "Sqrt")
    assert capture.values("IteratorGetNext") == -3
    assert [row["node"] for row in capture.tensor("loss")["inputs"]] == ["Sum"]


def test_training_hooks_break_before_estimators_own_check_and_beside_an_unarmed_hook(tmp_path):
    estimator = estimator_in(tmp_path, [Hook(tmp_path, break_on="nan", **QUIET)])
    with pytest.raises(BreakError, match="roots"):
        estimator.train(batches(1, -1), hooks=[Hook(tmp_path, **QUIET)])


@pytest.mark.warns
def test_going_on_leaves_a_nan_loss_to_estimators_own_check(tmp_path, warnings):
    hook = Hook(tmp_path, break_on="nan", on_break="continue", **QUIET)
    with pytest.raises(tf.train.NanLossDuringTrainingError):
        estimator_in(tmp_path).train(batches(1, -1, 1), hooks=[hook])
    [warning] = warnings()
    assert "roots" in warning
    assert [path.name for path in tmp_path.rglob("*.tgcapture")] == ["step-2.tgcapture"]


def test_a_bound_on_a_gradient(tmp_path, viewer):
    condition = {"test": "max", "name": "gradients/weight", "above": 10}
    with pytest.raises(BreakError) as caught:
        estimator_in(tmp_path).train(batches(1, 1, 900), hooks=[Hook(tmp_path, break_on=condition)])
    assert caught.value.step == 3
    gradient = viewer.saved(caught.value.capture).values("gradients/weight")
    np.testing.assert_allclose(gradient, [15, 15 / 2**0.5], rtol=0.01)


def test_a_bound_on_the_loss_or_on_a_logged_scalar(tmp_path, viewer):
    hook = Hook(tmp_path, break_on={"test": "scalar", "above": 50}, **QUIET)
    with pytest.raises(BreakError) as caught:
        estimator_in(tmp_path).train(batches(1, 900), hooks=[hook])
    assert caught.value.step == 2
    assert viewer.saved(caught.value.capture).values("IteratorGetNext") == 900

    class Logs(tf.train.SessionRunHook):
        def after_run(self, run_context, run_values):
            hook.writer.add_scalar("own", 99, 1)

    with pytest.raises(BreakError, match="own"):
        estimator_in(tmp_path).train(batches(1, 1), hooks=[hook, Logs()])


def test_a_canned_estimator_with_feature_columns(tmp_path, viewer):
    def input_fn():
        features = {"x": np.float32([[1], [2], [np.inf]]), "word": [["a"], ["b"], ["a"]]}
        return tf.data.Dataset.from_tensor_slices((features, [[0], [1], [0]])).batch(1)

    words = tf.feature_column.categorical_column_with_vocabulary_list("word", ["a", "b"])
    columns = [tf.feature_column.numeric_column("x"), tf.feature_column.embedding_column(words, 2)]
    estimator = tf.estimator.DNNClassifier([4], columns, str(tmp_path), dropout=0.1)
    with pytest.raises(BreakError) as caught:
        estimator.train(input_fn, hooks=[Hook(tmp_path, break_on="nan", **QUIET)])
    capture = viewer.saved(caught.value.capture)
    assert (caught.value.step, capture.first_bad["op"]) == (3, "IteratorGetNext")
    assert "could not" not in capture.notes
    assert capture.row("gradients/dnn/hiddenlayer_0/kernel/part_0")["blame"] == "inherited"


def test_one_thread_for_ops_is_enough(tmp_path):
    config = tf.ConfigProto(inter_op_parallelism_threads=1, use_per_session_threads=True)
    estimator = estimator_in(tmp_path, session_config=config)
    with pytest.raises(BreakError, match="roots"):
        estimator.train(batches(1, -1), hooks=[Hook(tmp_path, break_on="nan", **QUIET)])


def test_only_an_armed_hook_adds_ops_and_only_to_an_open_graph(tmp_path):
    with tf.Graph().as_default() as graph:
        loss = tf.sqrt(tf.get_variable("weight", initializer=-1.0))
        train = tf.train.AdamOptimizer().minimize(loss)
        scaffold = tf.train.Scaffold().finalize()
        graph._unsafe_unfinalize()
        before = graph.as_graph_def()
        with tf.train.MonitoredTrainingSession(
            scaffold=scaffold, hooks=[Hook(tmp_path)]
        ) as session:
            session.run(train)
        graph.finalize()
        creator = tf.train.ChiefSessionCreator(scaffold)
        hooks = [Hook(tmp_path, break_on="nan")]
        with tf.train.MonitoredSession(creator, hooks) as session, pytest.raises(BreakError):
            session.run([train, loss])
        assert graph.as_graph_def() == before


ELSEWHERE = """
import sys
import tensorflow.compat.v1 as tf

checkpoint, exported = sys.argv[1:]
with tf.Graph().as_default() as graph, tf.Session() as session:
    tf.train.import_meta_graph(checkpoint + ".meta").restore(session, checkpoint)
    assert any(op.name.startswith("tensorglass_gate/") for op in graph.get_operations())
    session.run(tf.get_collection(tf.GraphKeys.TRAIN_OP), {"IteratorGetNext:0": -1})
    print(session.run("weight/Read/ReadVariableOp:0"))
with tf.Graph().as_default() as graph, tf.Session() as session:
    tf.saved_model.load(session, ["serve"], exported)
    assert not any("tensorglass" in op.name for op in graph.get_operations())
    print(session.run("roots:0", {"scale:0": 0}))
assert "tensorglass" not in sys.modules
"""


def test_the_checkpoints_graph_and_an_export_work_without_the_hook(tmp_path):
    def receiver():
        features = {"scale": tf.placeholder(tf.float32, [], "scale")}
        return tf.estimator.export.ServingInputReceiver(features, features)

    estimator = estimator_in(tmp_path, [Hook(tmp_path, break_on="nan", **QUIET)])
    estimator.train(batches(1, 1))
    exported = estimator.export_saved_model(str(tmp_path / "export"), receiver)
    command = [sys.executable, "-c", ELSEWHERE, estimator.latest_checkpoint(), exported]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
    assert done.stdout == "[nan nan]\n[0. 0.]\n", done.stderr
