"""Finds out which worker of a job this process is."""

from __future__ import annotations

import json
import os
import re
import sys
from typing import NamedTuple

from tensorglass import _notices

# Each launcher's variables for the rank and for the number of ranks. torchrun comes first, since
# Slurm often starts it. Within a step of Slurm's the step's size counts, not the allocation's.
_LAUNCHERS = (
    ("RANK", "WORLD_SIZE"),
    ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
    ("SLURM_PROCID", "SLURM_STEP_NUM_TASKS"),
    ("SLURM_PROCID", "SLURM_NTASKS"),
)


class Worker(NamedTuple):
    # TF_CONFIG's task type, such as "chief", "worker" or "evaluator"; elsewhere "rank".
    role: str
    rank: int

    @property
    def run_name(self) -> str:
        return f"{self.role}-{self.rank}"


def find_worker() -> Worker | None:
    """None for a job of one process."""
    if worker := _from_tf_config():
        return worker
    rank, size = _from_frameworks() or _from_launchers() or (0, 1)
    return Worker("rank", rank) if size > 1 else None


def _from_tf_config() -> Worker | None:
    text = os.environ.get("TF_CONFIG", "").strip()
    try:
        config = json.loads(text or "{}")
        task = config.get("task")
        if not task:
            return None
        worker = Worker(re.sub(r"[^\w-]", "_", task["type"]), int(task.get("index", 0)))
        tasks = sum(len(addresses) for addresses in config.get("cluster", {}).values())
    except (ValueError, TypeError, KeyError, AttributeError):
        _notices.warn(
            "TF_CONFIG is not JSON with a cluster and a task's type and index, so it does not name "
            "this worker's run. Mend it, or pass run= to the hook."
        )
        return None
    return worker if tasks > 1 or worker.role == "evaluator" or worker.rank > 0 else None


def _from_frameworks() -> tuple[int, int] | None:
    """Covers processes that a script spawned itself, with no launcher's variables."""
    torch = sys.modules.get("torch.distributed")
    if torch is not None and torch.is_available() and torch.is_initialized():
        return torch.get_rank(), torch.get_world_size()
    jax = sys.modules.get("jax")
    # Asking for the index any sooner would start JAX, and rule out its distributed set-up.
    if jax is not None and getattr(jax.distributed, "is_initialized", bool)():
        return jax.process_index(), jax.process_count()
    return None


def _from_launchers() -> tuple[int, int] | None:
    for names in _LAUNCHERS:
        rank, size = (os.environ.get(name, "").strip() for name in names)
        if rank.isdecimal() and size.isdecimal():
            return int(rank), int(size)
    return None
