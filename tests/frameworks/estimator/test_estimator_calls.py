"""The hook through Estimator's train, evaluate and predict."""

import copy
import json
import pickle
import shutil

import numpy as np
import pytest
import tensorflow.compat.v1 as tf

from estimator_logs import Run, assert_healthy, standing_steps
from graphs import Report
from tensorglass.estimator import Hook


def batches():
    """Batch N holds the number N, from 1."""
    return tf.data.Dataset.range(1, 11).map(lambda number: tf.cast(number, tf.float32))


def model_fn(features, mode, params):
    features = tf.reshape(features, [])
    weight = tf.get_variable("weight", initializer=[1.0, 2.0])
    loss = tf.reduce_sum(weight * features, name="total")
    tf.summary.scalar("batch", features)
    tf.summary.scalar("largest", -features)
    hooks = params["make_hooks"]()
    return tf.estimator.EstimatorSpec(
        mode,
        predictions=weight * features,
        loss=loss,
        train_op=tf.train.GradientDescentOptimizer(0.01).minimize(loss, tf.train.get_global_step()),
        eval_metric_ops={"largest": tf.metrics.mean(tf.constant(7.0))},
        training_hooks=hooks,
        evaluation_hooks=hooks,
    )


def estimator(model_dir, make_hooks=list, **config):
    config = tf.estimator.RunConfig(model_dir=str(model_dir), **config)
    return tf.estimator.Estimator(model_fn, config=config, params={"make_hooks": make_hooks})


def test_another_folder_gets_everything_from_one_reused_hook(tmp_path):
    logs, model = tmp_path / "logs", estimator(tmp_path / "model", save_summary_steps=2)
    hook = Hook(logs, scalars_every=2, histograms_every=4)
    model.train(batches, steps=4, hooks=[hook])
    model.evaluate(batches, hooks=[hook])
    assert len(list(model.predict(batches, hooks=[hook]))) == 20
    model.train(batches, steps=4, hooks=[hook])
    model.evaluate(batches, steps=1, hooks=[hook], name="short")

    run = Run(logs)
    assert run.points("batch") == [(1, 1), (2, 2), (4, 4), (6, 2), (8, 4)]
    assert run.traces() == [("step_3", 3)]
    last = run.Histograms("weights/weight")[-1]
    assert last.step == 8
    assert [last.histogram_value.min, last.histogram_value.max] == list(
        model.get_variable_value("weight")
    )
    assert Run(tmp_path / "model").steps("batch") == [1, 3, 5, 7]
    assert Run(logs / "eval").points("batch") == [(4, 5.5)]
    assert Run(logs / "eval").points("largest") == [(4, 7)]
    assert Run(logs / "eval").points("loss") == Run(tmp_path / "model/eval").points("loss")
    assert Run(logs / "eval_short").points("batch") == [(8, 1)]
    assert Run(logs / "eval_short").traces() == [("step_8", 8)]
    folders = {path.name for path in logs.iterdir() if path.is_dir()}
    assert folders == {"eval", "eval_short", "plugins"}
    assert_healthy(logs)


@pytest.mark.parametrize("steps", [0, None])
def test_the_hook_saves_the_summaries_when_estimator_does_not(tmp_path, steps):
    model = estimator(tmp_path, save_summary_steps=steps)
    model.train(batches, hooks=[Hook(tmp_path, scalars_every=5)])
    assert Run(tmp_path).points("batch") == [(1, 1), (5, 5), (10, 10)]


def test_a_tensorboard_that_follows_the_folder_misses_nothing(tmp_path):
    hook = Hook(tmp_path, scalars_every=1, histograms_every=1)
    hook.writer.add_scalar("before", 1, 0)
    hook.writer.flush()
    followers = {tmp_path: Run(tmp_path)}

    class Follow(tf.train.SessionRunHook):
        def after_run(self, run_context, run_values):
            tf.summary.FileWriterCache.get(str(tmp_path)).flush()
            hook.writer.flush()
            followers[tmp_path].Reload()

    model = estimator(tmp_path, lambda: [Hook(tmp_path, histograms_every=1)], save_summary_steps=1)
    (tmp_path / "eval").mkdir()
    followers["eval"] = Run(tmp_path / "eval")
    for _ in range(2):
        model.train(batches, steps=3, hooks=[Follow()])
        model.evaluate(batches, steps=3)
        followers["eval"].Reload()

    run, evaluation = followers[tmp_path].Reload(), followers["eval"]
    assert run.steps("before") == [0]
    assert run.steps("batch") == run.steps("weights/weight", "Histograms") == [1, 2, 3, 4, 5, 6]
    assert evaluation.points("batch") == [(3, 2), (6, 2)]
    assert evaluation.points("largest") == [(3, 7), (6, 7)]
    assert Report(tmp_path, "--run", ".", "--average").tags() == ["step_3", "step_6"]
    assert_healthy(tmp_path)


@pytest.mark.parametrize("folder", ["model", "logs"])
def test_a_restart_supersedes_the_steps_that_were_lost(tmp_path, folder):
    logs, model_dir = tmp_path / folder, tmp_path / "model"
    options = {"scalars_every": 1, "histograms_every": 1}
    model = estimator(model_dir, save_checkpoints_steps=4, save_summary_steps=1)
    hook = Hook(logs, **options)
    model.train(batches, steps=7, hooks=[hook])
    # As if the process had died before its last checkpoint.
    hook.close()
    tf.summary.FileWriterCache.clear()
    tf.train.update_checkpoint_state(str(model_dir), str(model_dir / "model.ckpt-4"))
    model.train(batches, steps=2, hooks=[Hook(logs, **options)])

    for tag in ("batch", "norms/weights"):
        assert standing_steps(logs, tag) == Run(logs).steps(tag) == [1, 2, 3, 4, 5, 6]
    assert Report(logs).tags() == ["step_3"]
    assert_healthy(logs)


def test_copies_and_repeats_of_a_hook_log_once(tmp_path):
    hook = Hook(tmp_path / "logs", scalars_every=2, trace_at=iter([2]))
    copied = pickle.loads(pickle.dumps(hook))
    model = estimator(tmp_path / "model", lambda: [copy.deepcopy(hook)])
    model.train(batches, steps=4, hooks=[copied, copied, hook])
    assert Run(tmp_path / "logs").steps("batch") == [1, 2, 4]
    assert Run(tmp_path / "logs").traces() == [("step_2", 2)]


def test_a_profiler_hook_works_alongside(tmp_path):
    model = estimator(tmp_path, lambda: [tf.train.ProfilerHook(3, output_dir=str(tmp_path))])
    model.train(batches, steps=6, hooks=[Hook(tmp_path, trace_at=[2, 3])])
    run = Run(tmp_path)
    assert [tag for tag, _ in run.traces()] == ["step_2", "step_3", "step_6"]
    assert run.RunMetadata("step_3").partition_graphs
    assert len(list(tmp_path.glob("timeline-*.json"))) == 3
    assert_healthy(tmp_path)


def test_an_evaluator_and_a_hook_for_the_eval_folder_write_beside_the_metrics(
    tmp_path, monkeypatch
):
    model = estimator(tmp_path)
    model.evaluate(batches, hooks=[Hook(model.eval_dir("a"))], name="a")
    cluster = {"chief": ["localhost:0"]}
    config = {"cluster": cluster, "task": {"type": "evaluator", "index": 0}}
    monkeypatch.setenv("TF_CONFIG", json.dumps(config))
    model.evaluate(batches, hooks=[Hook(tmp_path)], name="b")
    runs = {path.parent for path in tmp_path.rglob("*tfevents*")}
    assert runs == {tmp_path / "eval_a", tmp_path / "eval_b"}
    for folder in runs:
        assert Run(folder).points("batch") == [(0, 5.5)]
        assert Run(folder).points("largest") == [(0, 7)]


def test_a_model_dir_can_be_deleted_and_used_again(tmp_path):
    for _ in range(2):
        shutil.rmtree(tmp_path)
        model = estimator(tmp_path)
        model.train(batches, steps=3, hooks=[Hook(tmp_path)])
        assert Run(tmp_path).steps("batch") == [1]
        assert Run(tmp_path).traces() == [("step_3", 3)]
    assert np.allclose(model.get_variable_value("weight"), [0.94, 1.94])


def test_mirrored_variables_are_read_without_a_new_op(tmp_path):
    strategy = tf.distribute.MirroredStrategy(["/cpu:0"], tf.distribute.ReductionToOneDevice())
    model = estimator(tmp_path / "model", train_distribute=strategy, eval_distribute=strategy)
    hook = Hook(tmp_path / "logs", scalars_every=2)
    model.train(lambda: batches().batch(1), steps=4, hooks=[hook])
    model.evaluate(lambda: batches().batch(1), steps=3, hooks=[hook])
    run = Run(tmp_path / "logs")
    assert run.points("batch") == [(1, 1), (2, 2), (4, 4)]
    assert run.steps("weights/weight", "Histograms") == [1]
    assert run.traces() == [("step_3", 3)]
    assert Run(tmp_path / "logs/eval").points("batch") == [(4, 2)]
