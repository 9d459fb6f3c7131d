"""The basics through tensorboardX. Needs tensorboardX 2.6, Pillow and soundfile.

Usage: python tensorboardx_writer.py OUTPUT_DIR
"""

import math
import os
import sys

import numpy as np
from tensorboardX import SummaryWriter


def main(out: str) -> None:
    rng = np.random.default_rng(0)
    with SummaryWriter(os.path.join(out, "basics")) as writer:
        writer.add_custom_scalars({"signals": {"loss": ["Multiline", ["train/loss"]]}})
        for step in range(40):
            writer.add_scalar("train/loss", math.exp(-step / 10), step)
            writer.add_scalars(
                "waves", {"sin": math.sin(step / 4), "cos": math.cos(step / 4)}, step
            )
        for step, value in enumerate([1.0, math.nan, 2.0, math.inf, -math.inf, 3.0]):
            writer.add_scalar("non_finite", value, step)
            writer.add_scalar("损失/top 1 (%)", step / 2, step)
            writer.add_scalar(
                "described", step, step, display_name="Shown name", summary_description="A *note*."
            )
        for step in range(3):
            writer.add_histogram("normal", rng.normal(step, 1, 500), step)
            writer.add_image("noise", rng.random((3, 8, 12)), step)
            writer.add_audio("tone", np.sin(np.arange(400) * 0.3) / 2, step, 8000)
            writer.add_text("note", f"**step** {step}", step)
            labels = rng.random(100) > 0.5
            writer.add_pr_curve(
                "pr", labels, np.clip(rng.normal(0.35 + 0.3 * labels, 0.2), 0, 1), step, 11
            )
        writer.add_embedding(
            rng.normal(size=(9, 4)), [f"item{i}" for i in range(9)], global_step=5, tag="items"
        )
        corners = np.array([[[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]], np.float32)
        faces = np.array([[[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]])
        writer.add_mesh("tetrahedron", corners, (corners * 255).astype(int), faces, global_step=0)
    with SummaryWriter(os.path.join(out, "sweep")) as writer:
        for index, (rate, name) in enumerate([(0.1, "sgd"), (0.01, "adam")]):
            hparams = {"rate": rate, "optimizer": name, "bias": index == 0}
            writer.add_hparams(hparams, {"accuracy": 0.5 + index / 8}, name=f"trial-{index}")
    for suffix, purge_step, steps, top in (
        (".a", None, range(20), 100),
        (".b", 12, range(12, 17), 50),
    ):
        with SummaryWriter(
            os.path.join(out, "resumed"), purge_step=purge_step, filename_suffix=suffix
        ) as writer:
            for step in steps:
                writer.add_scalar("loss", top - step, step)


if __name__ == "__main__":
    main(sys.argv[1])
