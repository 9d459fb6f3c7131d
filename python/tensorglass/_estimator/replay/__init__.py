"""Runs a step of a TensorFlow graph again, op by op. Nothing here depends on Estimator."""
