"""Launch to fully loaded, peak memory and spikes shown, as race.py measures them."""

import json
import shlex
import subprocess
import sys
from collections.abc import Iterator

from bench import race
from bench.report import Row, speedup_row
from bench.settings import LOGS, TENSORBOARD, TENSORGLASS, Settings


def measure(settings: Settings) -> Iterator[Row]:
    for workload in settings.workloads:
        ours, theirs = run_race(workload, settings.rounds)
        speedup, megabytes = (4, 100) if workload == "media" else (15, 250)
        yield speedup_row(
            f"Launch to loaded, `{workload}`", ours["loaded_s"], theirs["loaded_s"], speedup
        )
        yield Row(
            f"Peak memory, `{workload}`",
            ours=f"{ours['peak_mb']:.0f} MB",
            theirs=f"{theirs['peak_mb']:.0f} MB",
            ratio=theirs["peak_mb"] / ours["peak_mb"],
            target=f"at most {megabytes} MB",
            met=ours["peak_mb"] <= megabytes,
        )
        yield Row(
            f"Spikes shown, `{workload}`",
            ours=f"{ours['spikes_of_50']:.0f} of 50",
            theirs=f"{theirs['spikes_of_50']:.0f} of 50",
            target="50 of 50",
            met=ours["spikes_of_50"] == 50,
        )


def run_race(workload: str, rounds: int) -> list[dict[str, float]]:
    servers = [shlex.join(TENSORGLASS), shlex.join(TENSORBOARD)]
    arguments = [workload, str(LOGS / workload), *servers, "--rounds", str(rounds)]
    output = subprocess.check_output([sys.executable, race.__file__, *arguments], text=True)
    return [json.loads(line) for line in output.splitlines()]
