"""Reads what a framework's own writer logs, in one process with that framework.

Usage: python read_beside.py tensorflow|torch engine-first|framework-first LOGDIR
"""

import importlib
import sys

import numpy as np

import tensorglass


def log_with_tensorflow(tf, logdir):
    with tf.summary.create_file_writer(logdir).as_default():
        tf.summary.scalar("loss", 1.5, 3)
        tf.summary.histogram("weights", [0.0, 1.0, 1.0], 3)
        tf.summary.image("picture", np.ones((1, 3, 4, 3)), 3)
        tf.summary.text("note", "hello", 3)
        tf.summary.write("plain", tf.constant([[1, 2]], tf.bfloat16), 3)
        tf.summary.flush()


def log_with_torch(torch, logdir):
    with importlib.import_module("torch.utils.tensorboard").SummaryWriter(logdir) as writer:
        writer.add_scalar("loss", 1.5, 3)
        writer.add_histogram("weights", torch.tensor([0.0, 1.0, 1.0]), 3)
        writer.add_image("picture", np.ones((3, 3, 4)), 3)
        writer.add_text("note", "hello", 3)
        writer.add_tensor("plain", torch.tensor([[1, 2]]), 3)


def main(name, order, logdir):
    if order == "engine-first":
        importlib.import_module("tensorglass._engine")
    log = {"tensorflow": log_with_tensorflow, "torch": log_with_torch}[name]
    log(importlib.import_module(name), logdir)

    logs = tensorglass.read(logdir)
    assert logs.scalars(".", "loss").value.tolist() == [1.5]
    assert logs.histograms(".", "weights").at(3).count.sum() == 3
    assert [(image.width, image.height) for image in logs.images(".", "picture").at(3)] == [(4, 3)]
    assert logs.text(".", "note").at(3) == "hello"
    assert logs.tensors(".", "plain").at(3).tolist() == [[1, 2]]


if __name__ == "__main__":
    main(*sys.argv[1:])
