"""Trains a small residual network, watched by one line.

python examples/torch_watch.py logs/resnet
torchrun --standalone --nproc-per-node 2 examples/torch_watch.py logs/resnet   # a run for each rank
"""

import argparse
import os

import torch
from torch import Tensor, nn

import tensorglass


class Block(nn.Module):  # type: ignore[misc]
    def __init__(self, width: int) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(width, width, 3, padding=1, bias=False)
        self.norm = nn.BatchNorm2d(width)
        self.conv2 = nn.Conv2d(width, width, 3, padding=1)
        self.relu = nn.ReLU(inplace=True)

    def forward(self, x: Tensor) -> Tensor:
        return self.relu(x + self.conv2(self.relu(self.norm(self.conv1(x)))))


class Net(nn.Module):  # type: ignore[misc]
    def __init__(self, width: int = 16) -> None:
        super().__init__()
        self.stem = nn.Conv2d(1, width, 3, padding=1)
        self.blocks = nn.Sequential(Block(width), nn.MaxPool2d(2), Block(width))
        self.head = nn.Linear(width, 2)

    def forward(self, images: Tensor) -> Tensor:
        return self.head(self.blocks(self.stem(images)).mean(dim=(2, 3)))


def make_batch(size: int = 32) -> tuple[Tensor, Tensor]:
    """Noisy images, of which those in class 1 have a bright stripe."""
    labels = torch.randint(2, (size,))
    images = torch.randn(size, 1, 16, 16)
    images[:, 0, 8] += 2 * labels[:, None]
    return images, labels


def train(logdir: str, steps: int) -> None:
    model = Net()
    if torch.distributed.is_initialized():
        model = nn.parallel.DistributedDataParallel(model)
    optimizer = torch.optim.Adam(model.parameters())

    watcher = tensorglass.torch.watch(model, logdir)

    for _ in range(steps):
        images, labels = make_batch()
        loss = nn.functional.cross_entropy(model(images), labels)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        watcher.writer.add_scalar("loss", loss, watcher.step)  # Optional.


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("logdir")
    parser.add_argument("--steps", type=int, default=300)
    arguments = parser.parse_args()
    if "RANK" in os.environ:
        torch.distributed.init_process_group("gloo")
    torch.manual_seed(int(os.environ.get("RANK", "0")))
    train(arguments.logdir, arguments.steps)
    if torch.distributed.is_initialized():
        torch.distributed.destroy_process_group()
