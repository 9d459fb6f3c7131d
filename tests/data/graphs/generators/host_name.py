"""Keeps the machine's name and process ids out of the fixtures."""

from pathlib import Path


def rename_event_files(out: Path) -> None:
    for folder in {path.parent for path in out.rglob("*tfevents*")}:
        for index, path in enumerate(sorted(folder.glob("*tfevents*")), 1):
            path.rename(folder / f"events.out.tfevents.{index}.host")
