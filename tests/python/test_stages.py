import subprocess
import sys

import numpy as np
import pytest

from program import ROOT
from tensorglass import SummaryWriter
from tensorglass._writing.metrics import Auc
from written import scalars_in, steps_in


@pytest.fixture
def writer(tmp_path):
    with SummaryWriter(tmp_path) as writer:
        yield writer


def result(writer, metric, *batches, **options):
    with writer.stage("test") as stage:
        for batch in batches:
            getattr(stage, metric)("m", *batch, **options)
    return stage.results()["m"]


def pairwise_auc(labels, scores, weights):
    wins = np.sign(scores[labels][:, None] - scores[~labels]) / 2 + 0.5
    return np.average(wins, weights=np.outer(weights[labels], weights[~labels]))


def test_each_stage_has_its_own_curve_and_starts_afresh(writer, tmp_path):
    again = writer.stage("test")
    for epoch in (1, 2):
        with writer.stage("train") as stage:
            for batch in range(10):
                stage.add_scalar("rate", 0.1, 10 * epoch + batch)
                stage.mean("loss", epoch)
        with writer.stage("train-eval") as stage:
            stage.mean("loss", [10 * epoch, 30 * epoch])
        with again as stage:
            stage.mean("loss", 100 * epoch)
    writer.flush()
    assert scalars_in(tmp_path / "train", "loss") == [(19, 1), (29, 2)]
    assert scalars_in(tmp_path / "train-eval", "loss") == [(19, 20), (29, 40)]
    assert scalars_in(tmp_path / "test", "loss") == [(19, 100), (29, 200)]


def test_steps_count_the_entries_when_nothing_else_tells(writer, tmp_path):
    writer.add_scalar("parameters", 5, 0)
    for step in (None, None, None, 50):
        with writer.stage("test", step) as stage:
            stage.mean("loss", 1)
    writer.flush()
    assert steps_in(tmp_path / "test", "loss") == [0, 1, 2, 50]


def test_an_interrupted_stage_writes_no_metrics(writer, tmp_path):
    def interrupted():
        with writer.stage("test") as stage:
            stage.mean("loss", 1)
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    writer.flush()
    assert steps_in(tmp_path / "test", "loss") == []


def test_a_mean_is_over_examples_rather_than_batches(writer):
    assert result(writer, "mean", ([1, 1, 1],), (5,)) == 2
    assert result(writer, "mean", (1.0, 30), (5.0, 10)) == 2
    assert result(writer, "mean", ([2, np.nan], [1, 0])) == 2


def test_two_classes_from_probabilities_classes_or_scores(writer):
    labels = [1, 1, 1, 0, 0]
    chances = np.array([0.9, 0.6, 0.2, 0.7, 0.8])
    forms = [chances, chances[:, None], chances > 0.5, np.stack([1 - chances, chances], axis=1)]
    for predictions in forms:
        batches = (labels[:2], predictions[:2]), (labels[2:], predictions[2:])
        assert result(writer, "accuracy", *batches) == 2 / 5
        assert result(writer, "precision", *batches) == 2 / 4
        assert result(writer, "recall", *batches) == 2 / 3
    assert result(writer, "recall", (labels, chances), threshold=0.1) == 1
    assert (
        result(writer, "auc", (labels, forms[0]))
        == result(writer, "auc", (labels, forms[3]))
        == 2 / 6
    )


def test_many_classes_are_averaged_unless_one_is_named(writer):
    batches = ([0, 1], [0, 0]), ([2, 2], np.eye(3)[[2, 1]])
    assert result(writer, "accuracy", *batches) == 0.5
    assert result(writer, "precision", *batches) == (1 / 2 + 0 + 1) / 3
    assert result(writer, "recall", *batches, positive=2) == 0.5


def test_auc_is_exact_with_ties_weights_and_logits(writer):
    random = np.random.default_rng(0)
    labels = random.random(600) < 0.3
    scores, weights = np.round(20 * random.normal(labels)), random.random(600)
    batches = zip(*(np.split(column, 6) for column in (labels, scores, weights)), strict=True)
    assert result(writer, "auc", *batches) == pytest.approx(pairwise_auc(labels, scores, weights))
    assert np.isnan(result(writer, "auc", ([1, 1], [0.1, 0.2])))


def test_auc_stays_close_when_it_has_to_join_scores(writer, monkeypatch):
    monkeypatch.setattr(Auc, "MOST_SCORES", 256)
    random = np.random.default_rng(0)
    labels = random.random(5000) < 0.5
    scores = random.normal(labels)
    found = result(writer, "auc", *zip(np.split(labels, 50), np.split(scores, 50), strict=True))
    assert found == pytest.approx(pairwise_auc(labels, scores, np.ones(5000)), abs=1 / 256)


@pytest.mark.parametrize(
    ("metric", "batch", "cause"),
    [
        ("accuracy", ([0, 1], [0, 1, 1]), "do not fit predictions"),
        ("accuracy", ([0, 2], [0.1, 0.9]), "labels must be 0 or 1"),
        ("auc", ([0, 1], np.ones((2, 3))), "one class's column"),
        ("mean", ([1, 2], [1, 2, 3]), "weights of shape"),
        ("mean", (np.ones((2, 3)), np.ones((3, 2))), "weights of shape"),
        ("accuracy", (np.ones((2, 3), int), np.ones((3, 2), int)), "order their axes alike"),
        ("recall", (np.ones((2, 3), int), np.ones((3, 2, 5))), "order their axes alike"),
        ("auc", (np.ones((2, 3)), np.ones((3, 2))), "order their axes alike"),
        ("mean", (1, -1), "weights must be 0 or more"),
    ],
)
def test_a_wrong_batch_names_the_tag(writer, metric, batch, cause):
    with pytest.raises(ValueError, match=f"Cannot log 'm': .*{cause}"):
        result(writer, metric, batch)


@pytest.mark.parametrize("metric", ["precision", "recall"])
def test_a_wrong_positive_class_raises_at_the_call(writer, metric):
    with writer.stage("test") as stage, pytest.raises(TypeError, match=r"'m': positive must"):
        getattr(stage, metric)("m", [1], [1], positive="cat")


def test_a_tag_is_one_kind_of_metric(writer):
    with writer.stage("test") as stage:
        stage.accuracy("m", [1], [1])
        with pytest.raises(ValueError, match=r"already has it as accuracy\(\)"):
            stage.mean("m", 1)


@pytest.mark.parametrize("name", ["", "..", "/abs", "a/../..", 5])
def test_a_stage_stays_inside_the_log_folder(writer, name):
    with pytest.raises(ValueError, match="needs a name"):
        writer.stage(name)


def test_the_example_learns(tmp_path):
    subprocess.run([sys.executable, ROOT / "examples/numpy_stages.py", tmp_path], check=True)
    assert steps_in(tmp_path / "train-eval", "recall") == [100, 200, 300, 400, 500]
    assert scalars_in(tmp_path / "test", "auc")[-1][1] > 0.95
