"""What a viewer sees of a training on every Keras and backend."""

import os
import pickle
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from read_back import run_python

RATE = 0.125


def find(tensors, source, ending):
    """Keras 3 puts a model's name before some paths."""
    (name,) = (n for n in tensors if n.startswith(f"{source}/") and n.endswith(f"/{ending}"))
    return tensors[name]


def assert_same(shown, own, tolerance=0):
    assert not isinstance(shown, str), shown
    # A vector's picture is padded to a rectangle.
    np.testing.assert_allclose(shown.ravel()[: own.size], own.ravel(), rtol=0, atol=tolerance)


def assert_weights(seen, frame, path):
    assert_same(find(frame.values, "weights", path), seen.weights[frame.step][path])


def assert_gradient(seen, frame, path):
    """Plain SGD moves a weight by the rate times the gradient that the step really had."""
    moved = seen.weights[frame.step - 1][path] - seen.weights[frame.step][path]
    assert_same(find(frame.values, "gradients", path), moved / RATE, 1e-5)


class LiveContract:
    backend = None

    @pytest.fixture(scope="class")
    @classmethod
    def watched(cls, tmp_path_factory):
        root = tmp_path_factory.mktemp(f"live_{cls.backend}")
        script = Path(__file__).with_name("live_trainings.py")
        run_python(
            script,
            root,
            KERAS_BACKEND=cls.backend,
            PYTHONPATH=os.pathsep.join(sys.path),
            # Compiling is most of the time that these take.
            JAX_DISABLE_MOST_OPTIMIZATIONS="1",
        )
        facts = pickle.loads((root / "facts.pickle").read_bytes())

        def get(name, may_warn=False):
            assert "error" not in facts[name], facts[name]["error"]
            assert may_warn or facts[name]["warnings"] == []
            return SimpleNamespace(**facts[name])

        return get

    def test_the_catalogue_lists_weights_gradients_and_layers(self, watched):
        catalogue = watched("values").catalogue
        sources = [tensor["source"] for tensor in catalogue.values()]
        assert sources == ["variables"] * 6 + ["gradients"] * 6 + ["activations"] * 6
        layers = ["batch", "first", "block", "block/norm", "drop", "head"]
        assert list(catalogue)[12:] == [f"activations/{layer}" for layer in layers]
        kernel = find(catalogue, "gradients", "first/kernel")
        assert (kernel["shape"], kernel["dtype"]) == ([4, 5], "float32")

    def test_weights_and_gradients_are_those_of_the_frames_step(self, watched):
        seen = watched("values")
        for frame in seen.frames:
            for path in seen.weights[frame.step]:
                assert_weights(seen, frame, path)
                assert_gradient(seen, frame, path)

    def test_activations_are_those_of_the_steps_batch(self, watched):
        seen = watched("values")
        for frame in seen.frames:
            before = seen.weights[frame.step - 1]
            for given, layer in (("batch", "first"), ("drop", "head")):
                inputs = frame.values[f"activations/{given}"]
                outputs = inputs @ before[f"{layer}/kernel"] + before[f"{layer}/bias"]
                assert_same(frame.values[f"activations/{layer}"], outputs, 1e-5)
            batch = frame.values["activations/batch"].tolist()
            assert all(row in seen.examples for row in batch)
            # In training mode, the batch is normalised by its own mean.
            means = frame.values["activations/block/norm"].mean(axis=0)
            assert_same(means, before["norm/beta"], 1e-5)

    def test_watching_changes_no_bit_and_retraces_nothing(self, watched):
        seen = watched("harmless")
        for frame in seen.frames:
            assert [type(value) for value in frame.values.values()] == [np.ndarray] * 5
        assert seen.watched == seen.alone

    def test_a_subclassed_model_with_sparse_gradients_and_sample_weights(self, watched):
        seen = watched("subclassed")
        frame = seen.frames[-1]
        assert_gradient(seen, frame, "embed/embeddings")
        assert frame.values["activations/rnn"].shape == (8, 3)
        assert_same(frame.values["activations/rnn/output_1"], frame.values["activations/rnn"])
        assert "did not run" in frame.values["activations/idle"]

    def test_a_train_step_of_ones_own_is_shown_if_it_runs_in_python(self, watched):
        fits = watched("own_step")
        for seen, layer, runs_in_python in (
            (SimpleNamespace(**fits.first), "old", self.backend == "torch"),
            (SimpleNamespace(**fits.second), "new", self.backend != "jax"),
        ):
            (frame,) = seen.frames
            assert_weights(seen, frame, f"{layer}/kernel")
            if runs_in_python:
                assert_gradient(seen, frame, f"{layer}/kernel")
                assert frame.values[f"activations/{layer}"].shape[1] == 3
            else:
                assert "own train_step" in find(frame.values, "gradients", f"{layer}/kernel")
                assert "callback.publish" in frame.values[f"activations/{layer}"]

    def test_published_values_are_fetched_only_when_watched(self, watched):
        fits = watched("own_step")
        (frame,) = fits.first["frames"]
        shown = {name.rpartition("/")[2]: value for name, value in frame.values.items()}
        assert_same(shown["table"], np.arange(6))
        assert_same(shown["picture"], np.eye(4))
        assert fits.calls == []

    def test_a_finished_worker_runs_again_with_the_next_models_tensors(self, watched):
        fits = watched("own_step")
        assert "running" in fits.second["states"]
        assert [name for name in fits.second["catalogue"] if "old" in name] == []
        assert [run for run in fits.runs if run.startswith("own_step")] == ["own_step/train"]


class SecondPassContract(LiveContract):
    def test_a_pass_that_fails_is_one_warning_and_leaves_the_weights(self, watched):
        seen = watched("failing", may_warn=True)
        (warning,) = seen.warnings
        assert "Could not run the model for the live view: ZeroDivisionError" in warning
        for frame in seen.frames:
            assert_weights(seen, frame, "only/kernel")
            assert "ZeroDivisionError" in frame.values["activations/only"]


class TensorFlowContract(SecondPassContract):
    backend = "tensorflow"

    def test_a_distributed_training_shows_its_weights(self, watched):
        seen = watched("distributed")
        (frame,) = seen.frames
        assert_weights(seen, frame, "only/kernel")
        assert "distributed" in frame.values["activations/only"]

    def test_tensorflows_own_state_is_kept(self, watched):
        seen = watched("native_state")
        for frame in seen.frames:
            assert find(frame.values, "gradients", "only/kernel").shape == (4, 3)
        assert seen.losses == seen.alone
