"""Trains a tiny PyTorch model into LOGDIR. Its backward pass makes NaN at step 5, where it waits.

With RANK, WORLD_SIZE, MASTER_ADDR and MASTER_PORT it is a rank of a job, whose rank 1 is at fault.
"""

import os
import sys

import torch
from torch import distributed, nn

from tensorglass.torch import watch

STEPS = 12
FAULTY_STEP = 5


class Spread(nn.Module):
    """The root of zero is fine, but its slope is not."""

    def forward(self, x, gain):
        return x + torch.sqrt(x.square() * gain)  # planted


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.body = nn.Sequential(nn.Linear(8, 16), nn.Tanh(), nn.Dropout(0.1))
        self.spread = Spread()
        self.head = nn.Linear(16, 2)

    def forward(self, x, gain):
        return self.head(self.spread(self.body(x) + 2, gain))


def main(logdir):
    torch.set_num_threads(1)
    is_job = int(os.environ.get("WORLD_SIZE", "1")) > 1
    model = Net()
    if is_job:
        distributed.init_process_group("gloo")
        model = nn.parallel.DistributedDataParallel(model)
    is_at_fault = not is_job or distributed.get_rank() == 1
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    with watch(model, logdir, break_on="nan", on_break="wait", trace_at=None) as watcher:
        for step in range(1, STEPS + 1):
            gain = 0.0 if is_at_fault and step == FAULTY_STEP else 1.0
            optimizer.zero_grad()
            loss = nn.functional.mse_loss(model(torch.randn(4, 8), gain), torch.randn(4, 2))
            loss.backward()
            # Drops the bad gradients, so that the training can go on.
            for weight in model.parameters():
                weight.grad.nan_to_num_(0.0, 0.0, 0.0)
            optimizer.step()
            if step != FAULTY_STEP:  # The break has written that one.
                watcher.writer.add_scalar("loss", loss, step)
    if is_job:
        distributed.destroy_process_group()
    print("done", flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
