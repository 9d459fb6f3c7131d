"""Gets the ops of a step that tripped a condition while it was not being recorded."""

from __future__ import annotations

import logging
from collections.abc import Callable

from tensorglass._debugging.recording import Recording
from tensorglass._debugging.watch import CannotReplay
from tensorglass._monitoring.guard import describe_error

_OFFER = (
    'To find the op, train with check="ops", which checks every op as it runs. That makes each '
    "step about twice as long in PyTorch, and 3 to 15 times where a step is compiled."
)


def record_again(
    replay: Callable[[Recording], object], make: Callable[[], Recording], expects_fault: bool
) -> Recording:
    """A replay that went otherwise than the step would mislead, so only a note is left of it."""
    recording, offer = make(), _OFFER
    try:
        replay(recording)
        if recording.origins or not expects_fault:
            return recording
        failure = "When the step was run again, no op gave Inf or NaN."
    except CannotReplay as error:
        failure = f"The step could not be run again: {str(error).rstrip('.')}."
        offer = _OFFER if error.offers_ops else ""
    except Exception as error:
        logging.getLogger("tensorglass").debug("Could not replay a step", exc_info=error)
        failure = f"The step could not be run again: {describe_error(error)}."
    empty = make()
    empty.note(f"{failure} So this capture has only its results. {offer}".rstrip())
    return empty
