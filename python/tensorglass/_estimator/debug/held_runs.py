"""Runs steps through a gate, in such a way that the caller's thread deals with a hold.

Python sees Ctrl-C only in its main thread, and not during `session.run`. So the step runs in a
thread of ours, and a second listens for the gate's bell.
"""

from __future__ import annotations

import contextlib
import functools
import itertools
import threading
import weakref
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any

from tensorglass._estimator.debug.gate import Gate
from tensorglass._estimator.framework import tf

_MOST_SECONDS_TO_STOP = 10


class _Step:
    def __init__(self, ticket: int, run: Callable[[], Any]) -> None:
        self.ticket = ticket
        self.run = run
        self.is_over = False
        self.value: Any = None
        self.error: BaseException | None = None


class HeldRuns:
    """For one gate in one session. Only the listener refers to that, and ends when it is closed."""

    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        self._tickets = itertools.count(1)
        self._steps: SimpleQueue[_Step | None] = SimpleQueue()
        # The ticket of a step that is held, or None when a step is over or the listener has failed.
        self._news: SimpleQueue[int | None] = SimpleQueue()
        self._is_deaf = threading.Event()
        self._step: _Step | None = None
        self._may_have_stale_verdict = False
        self._listener: threading.Thread | None = None
        _start(_run_steps, self._steps, self._news)
        weakref.finalize(self, self._steps.put, None)

    @property
    def is_usable(self) -> bool:
        return not self._is_deaf.is_set() and (self._step is None or self._step.is_over)

    def run(
        self,
        session: Any,
        run_step: Callable[[dict[Any, Any]], Any],
        always_holds: bool,
        on_hold: Callable[[dict[str, Any]], None],
    ) -> Any:
        """`run_step` takes more to feed. If `on_hold` raises, the step ends without its update."""
        gate = self._gate
        if self._listener is None:
            hear = functools.partial(type(session).run, session, gate.hear_bell)
            self._listener = _start(_listen, hear, self._news, self._is_deaf)
        if self._may_have_stale_verdict:
            for _ in range(session.run(gate.verdict_count)):
                session.run(gate.drop_verdict)
            self._may_have_stale_verdict = False
        ticket = next(self._tickets) * (-1 if always_holds else 1)
        step = self._step = _Step(ticket, functools.partial(run_step, {gate.ticket: ticket}))
        self._steps.put(step)
        may_go_on = False
        try:
            if (offer := self._wait_for_offer(session, step)) is not None:
                on_hold(dict(zip(gate.offered, offer)))
            may_go_on = True
        finally:
            self._finish(session, step, may_go_on)
            if step.error is not None or not may_go_on:
                self.stop_listening(session)
        if step.error is not None:
            raise step.error
        return step.value

    def stop_listening(self, session: Any) -> None:
        """Until the next step. TensorFlow logs a warning if a session closes on a listener."""
        listener, self._listener = self._listener, None
        if listener is not None:
            with contextlib.suppress(tf.errors.OpError):
                session.run(self._gate.ring_off)
            listener.join(_MOST_SECONDS_TO_STOP)
            if listener.is_alive():
                self._is_deaf.set()

    def _wait_for_offer(self, session: Any, step: _Step) -> list[Any] | None:
        while not step.is_over and not self._is_deaf.is_set():
            if self._news.get() == step.ticket:
                # A step that failed while it was held has left its own.
                while (offer := session.run(self._gate.take_offer))[0] != step.ticket:
                    pass
                return list(offer[1:])
        return None

    def _finish(self, session: Any, step: _Step, may_go_on: bool) -> None:
        """Ctrl-C waits for the step, as it does in `session.run`. A second one does not."""
        if not step.is_over:
            # A step that fails for another reason, or is not held after all, leaves it unread.
            self._may_have_stale_verdict = True
            with contextlib.suppress(tf.errors.OpError):
                session.run(self._gate.give_verdict[may_go_on])
        while not step.is_over:
            self._news.get()
        self._step = None


def _start(work: Callable[..., None], *arguments: Any) -> threading.Thread:
    thread = threading.Thread(target=work, args=arguments, name="tensorglass-gate", daemon=True)
    thread.start()
    return thread


def _run_steps(steps: SimpleQueue[_Step | None], news: SimpleQueue[Any]) -> None:
    while (step := steps.get()) is not None:
        try:
            step.value = step.run()
        except BaseException as error:
            step.error = error
        step.is_over = True
        del step
        news.put(None)


def _listen(hear: Callable[[], Any], news: SimpleQueue[Any], is_deaf: threading.Event) -> None:
    # It fails once the session is closed, or has lost its servers.
    with contextlib.suppress(Exception):
        while True:
            with contextlib.suppress(tf.errors.DeadlineExceededError):
                if not (ticket := int(hear())):
                    return
                news.put(ticket)
    is_deaf.set()
    news.put(None)
