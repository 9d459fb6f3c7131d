"""The debugger's part in a trainer, as the hooks use it."""

from tensorglass._break_error import BreakError
from tensorglass._debugging.debugger import Debugger
from tensorglass._debugging.recording import Input, Recording
from tensorglass._debugging.values import Summary
from tensorglass._debugging.watch import CannotReplay, Watch

__all__ = ["BreakError", "CannotReplay", "Debugger", "Input", "Recording", "Summary", "Watch"]
