"""Every torch.utils.tensorboard call, and profiler traces of two ranks.

Needs PyTorch 2.10, TensorBoard, matplotlib.
Usage: python torch_writer.py OUTPUT_DIR
"""

import glob
import gzip
import math
import os
import re
import socket
import sys

import torch
import torch.distributed as dist
from matplotlib.figure import Figure
from torch import nn
from torch.utils.tensorboard import SummaryWriter


def make_model() -> nn.Module:
    return nn.Sequential(nn.Linear(6, 8), nn.ReLU(), nn.Linear(8, 1))


def basics(out: str) -> None:
    model, x = make_model(), torch.randn(32, 6)
    optimizer = torch.optim.SGD(model.parameters(), 0.05)
    with SummaryWriter(out) as writer:
        writer.add_graph(model, x)
        writer.add_custom_scalars(
            {"signals": {"losses": ["Multiline", ["loss/old_style", "loss/new_style"]]}}
        )
        for step in range(40):
            optimizer.zero_grad()
            loss = (model(x) - x.sum(1, keepdim=True)).square().mean()
            loss.backward()
            optimizer.step()
            writer.add_scalar("loss/old_style", loss.item(), step)
            writer.add_scalar("loss/new_style", loss.item(), step, new_style=True)
            writer.add_scalar(
                "loss/double", 1 + step * 1e-12, step, new_style=True, double_precision=True
            )
            writer.add_scalars(
                "waves", {"sin": math.sin(step / 4), "cos": math.cos(step / 4)}, step
            )
        for step, value in enumerate([1.0, math.nan, 2.0, math.inf, -math.inf, 3.0]):
            writer.add_scalar("non_finite", value, step)
            writer.add_scalar("损失/précision", step / 2, step)
        writer.add_scalar("no_step", 1.0)
        writer.add_scalar("no_step", 2.0)
        for step in range(3):
            writer.add_histogram("weights", model[0].weight * (step + 1), step)
            writer.add_image("noise", torch.rand(3, 8, 12), step)
            writer.add_images("grid", torch.rand(4, 1, 6, 6), step)
            writer.add_audio("tone", torch.sin(torch.arange(400) * 0.3) / 2, step, 8000)
            writer.add_text("note", f"**step** {step}", step)
            labels = torch.rand(100) > 0.5
            writer.add_pr_curve(
                "pr", labels, (0.35 + 0.3 * labels + torch.randn(100) / 5).clamp(0, 1), step, 11
            )
        figure = Figure((2, 1.5), dpi=60)
        figure.subplots().plot([0, 1, 4, 9])
        writer.add_figure("figure", figure, 0)
        writer.add_embedding(
            torch.randn(9, 4), [f"item{i}" for i in range(9)], torch.rand(9, 3, 4, 4), 5, "items"
        )
        corners = torch.tensor([[[0.0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]])
        faces = torch.tensor([[[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]])
        writer.add_mesh("tetrahedron", corners, (corners * 255).int(), faces, global_step=0)


def sweep(out: str) -> None:
    with SummaryWriter(out) as writer:
        for index, (rate, name) in enumerate([(0.1, "sgd"), (0.01, "adam"), (0.001, "adam")]):
            hparams = {"rate": rate, "optimizer": name, "layers": index + 1, "bias": index != 1}
            writer.add_hparams(
                hparams, {"hparam/accuracy": 0.5 + index / 8}, run_name=f"trial-{index}"
            )


def resumed(out: str) -> None:
    with SummaryWriter(out) as writer:
        for step in range(20):
            writer.add_scalar("loss", 100 - step, step)
    with SummaryWriter(out, purge_step=12) as writer:
        for step in range(12, 17):
            writer.add_scalar("loss", 50 - step, step)


def profile_rank(rank: int, out: str, port: int) -> None:
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    dist.init_process_group("gloo", f"tcp://127.0.0.1:{port}", rank=rank, world_size=2)
    model = nn.parallel.DistributedDataParallel(make_model())
    optimizer = torch.optim.SGD(model.parameters(), 0.05)
    handler = torch.profiler.tensorboard_trace_handler(out, f"rank{rank}", use_gzip=rank == 1)
    schedule = torch.profiler.schedule(wait=1, warmup=1, active=2, repeat=1)
    with torch.profiler.profile(
        schedule=schedule, on_trace_ready=handler, record_shapes=True, profile_memory=True
    ) as p:
        for _ in range(4):
            optimizer.zero_grad()
            model(torch.randn(16, 6)).square().mean().backward()
            optimizer.step()
            p.step()
    dist.destroy_process_group()


def profile(out: str) -> None:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    torch.multiprocessing.spawn(profile_rank, (out, port), nprocs=2)
    for path in glob.glob(os.path.join(out, "*.gz")):
        # With use_gzip, traceName is the absolute path of a temporary file.
        with gzip.open(path) as file:
            trace = re.sub(
                rb'("traceName": ")([^"]*)', lambda m: m[1] + m[2].replace(b"/", b"_"), file.read()
            )
        with gzip.open(path, "wb") as file:
            file.write(trace)


def main(out: str) -> None:
    torch.manual_seed(0)
    for part in (basics, sweep, resumed, profile):
        part(os.path.join(out, part.__name__))


if __name__ == "__main__":
    main(sys.argv[1])
