"""Reads back what the writer wrote, with TensorBoard's own loader."""

import subprocess
import sys
import textwrap

from tensorboard.backend.event_processing.event_accumulator import (
    STORE_EVERYTHING_SIZE_GUIDANCE,
    EventAccumulator,
)
from tensorboard.backend.event_processing.event_file_loader import LegacyEventFileLoader


def accumulate(folder):
    return EventAccumulator(str(folder), STORE_EVERYTHING_SIZE_GUIDANCE).Reload()


def events_in(folder):
    files = sorted(folder.glob("*tfevents*"))
    return [event for file in files for event in LegacyEventFileLoader(str(file)).Load()]


def values_in(folder, tag):
    """Each (step, Summary.Value) of the tag, from all of the run's files."""
    return [
        (event.step, value)
        for event in events_in(folder)
        for value in event.summary.value
        if value.tag == tag
    ]


def scalars_in(folder, tag):
    return [(step, value.simple_value) for step, value in values_in(folder, tag)]


def steps_in(folder, tag):
    return [step for step, _ in values_in(folder, tag)]


def run_script(code, *arguments, **options):
    """Runs the code in a new Python, with `tensorglass` imported and `logdir` its argument."""
    start = "import os, sys, tensorglass\nlogdir = sys.argv[1]\n"
    command = [sys.executable, "-c", start + textwrap.dedent(code), *arguments]
    return subprocess.run(
        command, capture_output=True, text=True, timeout=120, check=False, **options
    )
