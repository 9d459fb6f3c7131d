"""Stands between a MonitoredSession and the session that it wraps, for one run.

A hook's `after_run` is too late: by then earlier hooks have saved a checkpoint or raised on the
loss. And `before_run` is too early to see what later hooks feed.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

_CALLERS_FETCHES = "caller"
_OUR_FETCHES = "tensorglass"


class Run(NamedTuple):
    """A run that is about to be made, with the fetches and the feeds of all hooks."""

    session: Any
    call: Callable[..., Any]
    arguments: dict[str, Any]

    @property
    def callers_fetches(self) -> Any:
        return self.arguments["fetches"][_CALLERS_FETCHES]

    @property
    def feed(self) -> dict[Any, Any]:
        return self.arguments.get("feed_dict") or {}

    def make(self, more_feed: dict[Any, Any], more_fetches: Any = None) -> tuple[Any, Any]:
        """What the MonitoredSession is waiting for, and the values of `more_fetches`."""
        fetches = self.arguments["fetches"]
        # Another hook of ours may stand in line.
        key = (_OUR_FETCHES, id(self))
        if more_fetches:
            fetches = {**fetches, key: more_fetches}
        feed = {**self.feed, **more_feed}
        outputs = self.call(**{**self.arguments, "fetches": fetches, "feed_dict": feed})
        return outputs, outputs.pop(key, {})


def intercept_next_run(context: Any, handle: Callable[[Run], Any]) -> None:
    """To be called within `before_run`. `handle` must make the run, and return its outputs."""
    session = context.session
    earlier = vars(session).get("run")
    # One that was left by a run which another hook's error prevented.
    while getattr(earlier, "context", context) is not context:
        earlier = earlier.earlier
    call = earlier or type(session).run.__get__(session)

    def run(*positional: Any, **arguments: Any) -> Any:
        fetches = arguments.get("fetches")
        if not (isinstance(fetches, dict) and _CALLERS_FETCHES in fetches):
            return call(*positional, **arguments)
        if earlier is None:
            del session.run
        else:
            session.run = earlier
        return handle(Run(session, call, arguments))

    vars(run).update(context=context, earlier=earlier)
    session.run = run
