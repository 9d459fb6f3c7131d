"""Gets the ops of a step that tripped a condition while it was not being recorded."""

from __future__ import annotations

import logging
from collections.abc import Callable

from tensorglass._debugging.recording import Recording
from tensorglass._debugging.watch import CannotReplay
from tensorglass._monitoring.guard import describe_error

_OFFER = (
    'So this capture has only its results. To find the op, train with check="ops", which checks '
    "every op as it runs and makes each step slower, by about half in a large model and by more "
    "in a small one."
)


def record_again(
    replay: Callable[[Recording], object], make: Callable[[], Recording], expects_fault: bool
) -> Recording:
    """A replay that went otherwise than the step would mislead, so only a note is left of it."""
    recording = make()
    try:
        replay(recording)
        if recording.origins or not expects_fault:
            return recording
        failure = "When the step was run again, no op gave Inf or NaN."
    except CannotReplay as error:
        failure = f"The step could not be run again: {str(error).rstrip('.')}."
    except Exception as error:
        logging.getLogger("tensorglass").debug("Could not replay a step", exc_info=error)
        failure = f"The step could not be run again: {describe_error(error)}."
    empty = make()
    empty.note(f"{failure} {_OFFER}")
    return empty
