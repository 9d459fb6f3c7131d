"""Starts and stops each framework's own profiler, and gives way to the user's."""

from __future__ import annotations

import atexit
import contextlib
import gc
import glob
import importlib
import os
import socket
import tempfile
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Any, ClassVar

from tensorglass._monitoring.guard import Guard
from tensorglass._monitoring.quiet import without_profiler_notices
from tensorglass._writing.files import write_whole

_TASK = "record a profile"


class Recorder(ABC):
    """Records one profile at a time into a run's folder. Its methods warn, and never raise.

    A framework has room for one profiler. So while ours runs, the calls through which the user's
    would start are wrapped, to end and save ours first.
    """

    _running: ClassVar[Recorder | None] = None
    _lock: ClassVar[threading.RLock] = threading.RLock()

    def __init__(self, guard: Guard) -> None:
        self._guard = guard
        self._folder = ""
        self._step = 0
        self._wrapped: list[tuple[Any, str, Any]] = []

    @property
    def is_running(self) -> bool:
        return Recorder._running is self

    def start(self, folder: str, step: int) -> bool:
        """Does nothing if this or another profiler is running. Returns `is_running`."""
        with Recorder._lock, self._guard(_TASK):
            if Recorder._running is None and not self._guard.has_failed(_TASK):
                self._folder, self._step = folder, step
                entrances = [(home, name, getattr(home, name)) for home, name in self._entrances()]
                if self._begin():
                    Recorder._running, self._wrapped = self, entrances
                    atexit.register(self.stop)
                    for home, name, original in entrances:
                        setattr(home, name, self._giving_way(original))
        return self.is_running

    def stop(self) -> None:
        with Recorder._lock, self._guard(_TASK):
            if self.is_running:
                Recorder._running = None
                atexit.unregister(self.stop)
                for home, name, original in self._wrapped:
                    setattr(home, name, original)
                self._end()

    def _giving_way(self, enter: Callable[..., Any]) -> Callable[..., Any]:
        def stop_and_enter(*arguments: Any, **keywords: Any) -> Any:
            self.stop()
            return enter(*arguments, **keywords)

        return stop_and_enter

    def _xplane_path(self) -> str:
        # The step keeps apart two profiles of one second.
        session = f"{time.strftime('%Y_%m_%d_%H_%M_%S')}_step_{self._step}"
        name = f"{socket.gethostname()}.xplane.pb"
        return os.path.join(self._folder, "plugins", "profile", session, name)

    @abstractmethod
    def _entrances(self) -> list[tuple[Any, str]]:
        """The owners and names of the functions that start the framework's profiler."""

    @abstractmethod
    def _begin(self) -> bool:
        """False if the user's profiler is running."""

    @abstractmethod
    def _end(self) -> None:
        """Stops the profiler before it saves, so that a full disk leaves none running."""


class TorchRecorder(Recorder):
    """Writes `HOST_PID.NANOSECONDS.pt.trace.json`. PyTorch profiles the thread that starts it.

    `settings` are those of `torch.autograd.profiler.profile`.
    """

    def __init__(self, guard: Guard, **settings: Any) -> None:
        super().__init__(guard)
        self._settings = settings
        # The latest profile, whose events can be read once it has stopped.
        self.profile: Any = None

    def _entrances(self) -> list[tuple[Any, str]]:
        profiler = importlib.import_module("torch.autograd.profiler")
        legacy = importlib.import_module("torch.autograd.profiler_legacy")
        return [
            (profiler, "_prepare_profiler"),
            (profiler, "_run_on_profiler_start"),
            (legacy, "_enable_profiler_legacy"),
        ]

    def _begin(self) -> bool:
        torch = importlib.import_module("torch")
        self.profile = None
        if _is_torch_profiling(torch):
            return False
        # Asking for a GPU that the training does not use would set it up, and take its memory.
        device = {"use_device": "cuda"} if torch.cuda.is_initialized() else {}
        # Not torch.profiler's class, which imports the compiler: a second or more.
        profile = torch.autograd.profiler.profile(use_kineto=True, **{**device, **self._settings})
        with without_profiler_notices():
            self.profile = profile.__enter__()
        return True

    def _end(self) -> None:
        with without_profiler_notices():
            self.profile.__exit__(None, None, None)
        name = f"{socket.gethostname()}_{os.getpid()}.{time.time_ns()}.pt.trace.json"
        with tempfile.TemporaryDirectory() as scratch:
            self.profile.export_chrome_trace(os.path.join(scratch, name))
            write_whole(os.path.join(self._folder, name), _chunks(os.path.join(scratch, name)))


def _is_torch_profiling(torch: Any) -> bool:
    profiler = torch.autograd.profiler
    if torch.autograd._profiler_enabled() or profiler._is_profiler_enabled:
        return True
    # One that is warming up sets no flag, so it is looked for, if the script has made any at all.
    return "ProfilerStep" in profiler.KinetoStepTracker._step_dict and any(
        type(found) is profiler.profile
        and getattr(found, "entered", False)
        and found.kineto_results is None
        for found in gc.get_objects()
    )


class JaxRecorder(Recorder):
    """Holds a session of its own, as `jax.profiler.stop_trace` also spends time on a JSON copy."""

    _session: Any = None
    is_worth_saving = True

    def _entrances(self) -> list[tuple[Any, str]]:
        return [(self._native(), "ProfilerSession")]

    @staticmethod
    def _native() -> Any:
        profiler = importlib.import_module("jax._src.profiler")
        return getattr(profiler, "_profiler", None) or profiler.xla_client.profiler

    def _begin(self) -> bool:
        if importlib.import_module("jax._src.profiler")._profile_state.profile_session is not None:
            return False
        options = self._native().ProfileOptions()
        options.python_tracer_level = 0
        _wait_for_jax()  # Or the profile would hold earlier steps.
        with without_profiler_notices():
            self._session = self._native().ProfilerSession(options)
        return True

    def _end(self) -> None:
        session, self._session = self._session, None
        try:
            _wait_for_jax()
        finally:
            with without_profiler_notices():
                profile = session.stop()
                del session  # It prints as it is torn down.
        if self.is_worth_saving:
            write_whole(self._xplane_path(), [profile])


def _wait_for_jax() -> None:
    """For all results, since a loop need not log the last that it computes."""
    for array in importlib.import_module("jax").live_arrays():
        # A computation that failed is for the training to hear of, when it reads the result.
        with contextlib.suppress(Exception):
            array.block_until_ready()


class TensorFlowRecorder(Recorder):
    """Holds a session of its own: `tf.profiler` starts the user's under the lock of its `stop`."""

    _session: Any = None
    _scratch: tempfile.TemporaryDirectory[str]

    def _entrances(self) -> list[tuple[Any, str]]:
        return [(self._profiler()._pywrap_profiler, "ProfilerSession")]

    @staticmethod
    def _profiler() -> Any:
        return importlib.import_module("tensorflow.python.profiler.profiler_v2")

    def _begin(self) -> bool:
        profiler = self._profiler()
        if profiler._profiler is not None:
            return False
        self._scratch = tempfile.TemporaryDirectory()
        session = profiler._pywrap_profiler.ProfilerSession()
        # The profiler's server may be recording, for a remote viewer.
        with contextlib.suppress(profiler.errors.AlreadyExistsError), without_profiler_notices():
            session.start(self._scratch.name, {})
            self._session = session
        if self._session is None:
            self._scratch.cleanup()
        return self._session is not None

    def _end(self) -> None:
        session, self._session = self._session, None
        with self._scratch as scratch:
            with without_profiler_notices():
                session.export_to_tb()
                del session  # It prints as it is torn down.
            (path,) = glob.glob(os.path.join(glob.escape(scratch), "plugins/profile/*/*.xplane.pb"))
            write_whole(self._xplane_path(), _chunks(path))


# By the names that Keras gives its backends.
RECORDERS: dict[str, Callable[[Guard], Recorder]] = {
    "jax": JaxRecorder,
    "tensorflow": TensorFlowRecorder,
    "torch": TorchRecorder,
}


def _chunks(path: str) -> Iterator[bytes]:
    with open(path, "rb") as file:
        while chunk := file.read(1 << 20):
            yield chunk
