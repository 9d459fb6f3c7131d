"""add_graph of a small network with six equal residual blocks.

Usage: python torch_resnet.py OUTPUT_DIR
"""

import sys
from pathlib import Path

import torch
from host_name import rename_event_files
from torch import nn
from torch.utils.tensorboard import SummaryWriter

CHANNELS = 4


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(CHANNELS, CHANNELS, 3, padding=1, bias=False)
        self.norm = nn.BatchNorm2d(CHANNELS)
        self.conv2 = nn.Conv2d(CHANNELS, CHANNELS, 3, padding=1, bias=False)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return torch.relu(x + self.conv2(torch.relu(self.norm(self.conv1(x)))))


class ResNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Conv2d(1, CHANNELS, 3)
        self.blocks = nn.Sequential(*(Block() for _ in range(6)))
        self.head = nn.Linear(CHANNELS, 10)

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        return self.head(self.blocks(self.stem(images)).mean((2, 3)))


def main(out: Path) -> None:
    with SummaryWriter(out / "resnet") as writer:
        writer.add_graph(ResNet(), torch.zeros(2, 1, 8, 8))
    rename_event_files(out)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
