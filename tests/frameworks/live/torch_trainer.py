"""Trains a tiny PyTorch model into LOGDIR until its input closes, and reports each step."""

import json
import select
import sys

import torch
from torch import nn

from tensorglass.torch import watch

STEP_SECONDS = 0.05


def describe(tensor):
    values = tensor.detach().double()
    return {"min": values.min().item(), "max": values.max().item(), "mean": values.mean().item()}


def main(logdir):
    torch.set_num_threads(1)
    model = nn.Sequential(
        nn.Conv2d(2, 4, 3), nn.ReLU(inplace=True), nn.Flatten(), nn.Linear(4 * 6 * 6, 3)
    )
    optimizer = torch.optim.SGD(model.parameters(), lr=0.05)
    watcher = watch(model, logdir, trace_at=None)
    while not select.select([sys.stdin], [], [], STEP_SECONDS)[0]:
        images, targets = torch.randn(4, 2, 8, 8), torch.randn(4, 3)
        with torch.no_grad():
            tensors = {"activations/0": describe(model[0](images))}
        optimizer.zero_grad()
        nn.functional.mse_loss(model(images), targets).backward()
        optimizer.step()
        tensors["weights/3.weight"] = describe(model[3].weight)
        tensors["gradients/0.weight"] = describe(model[0].weight.grad)
        print(json.dumps({"step": watcher.step, "tensors": tensors}), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
