from program import ROOT
from read_back import conceptual_graph, profiles, run_python, values


def test_the_keras_example_learns(tmp_path):
    run_python(ROOT / "examples/keras_classifier.py", tmp_path, KERAS_BACKEND="jax")
    assert values(tmp_path / "validation", "accuracy")[-1] > 0.9
    assert conceptual_graph(tmp_path / "train")["rings/side"] == ["rings/hidden"]
    assert len(profiles(tmp_path / "train")) == 1


def test_the_jax_example_learns(tmp_path):
    run_python(ROOT / "examples/jax_regression.py", tmp_path)
    losses = values(tmp_path, "loss")
    assert losses[-1] < losses[0] / 10
    assert len(values(tmp_path, "norms/gradients")) == len(losses)
    assert len(profiles(tmp_path)) == 1
