"""Runs the examples, and reads runs back through TensorBoard's own loader."""

import runpy

import tensorflow.compat.v1 as tf
from tensorboard.backend.event_processing.event_accumulator import (
    STORE_EVERYTHING_SIZE_GUIDANCE,
    EventAccumulator,
)

from program import ROOT, doctor, export, problems

EXAMPLES = ROOT / "examples"


def run_example(name, logdir):
    runpy.run_path(str(EXAMPLES / f"estimator_{name}.py"))["main"](str(logdir))
    return logdir


class Run(EventAccumulator):
    def __init__(self, folder):
        super().__init__(str(folder), STORE_EVERYTHING_SIZE_GUIDANCE)
        self.folder = folder
        self.Reload()

    def points(self, tag):
        return [(event.step, event.value) for event in self.Scalars(tag)]

    def steps(self, tag, kind="Scalars"):
        return [event.step for event in getattr(self, kind)(tag)]

    def events(self):
        files = sorted(self.folder.glob("*tfevents*"))
        return [event for path in files for event in tf.train.summary_iterator(str(path))]

    def traces(self):
        """Pairs of tag and step. The accumulator drops the step, and any repeat."""
        events = [event for event in self.events() if event.HasField("tagged_run_metadata")]
        return [(event.tagged_run_metadata.tag, event.step) for event in events]


def standing_steps(logdir, tag, run="."):
    """By tensorglass's own rules for restarts."""
    rows = [row for row in export(logdir) if (row["run"], row["tag"]) == (run, tag)]
    return [row["step"] for row in rows if not row["superseded"]]


def assert_healthy(logdir):
    findings = doctor(logdir)
    assert problems(findings) == []
    assert not {"no-trace", "trace-of-earlier-graph"} & {finding["code"] for finding in findings}
