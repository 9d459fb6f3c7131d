"""What is measured, and where its files are."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
OUTPUT = ROOT / "build/bench"
LOGS = OUTPUT / "logs"
BINARY = os.environ.get("TENSORGLASS_BINARY", str(ROOT / "build/bin/tensorglass"))

TENSORGLASS = [BINARY]
TENSORBOARD = [str(Path(sys.executable).with_name("tensorboard")), "--load_fast=true"]


@dataclass(frozen=True)
class Settings:
    workloads: list[str]
    rounds: int
