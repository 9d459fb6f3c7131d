"""Warnings to the user."""

import logging

# Not `warnings`, which a filter can turn into exceptions that would end a training.
_LOGGER = logging.getLogger("tensorglass")


def warn(message: str) -> None:
    _LOGGER.warning("tensorglass: %s", message)
