"""Reads NVIDIA GPUs through the driver's own library, so that no package is needed."""

from __future__ import annotations

import ctypes
from typing import Any

_SUCCESS = 0
_CORE_SENSOR = 0


class Gpus:
    """All of the machine's GPUs, numbered as nvidia-smi numbers them."""

    def __init__(self, library: ctypes.CDLL) -> None:
        self._library = library
        self._devices: dict[int, ctypes.c_void_p] = {}
        count = self._ask("nvmlDeviceGetCount_v2", ctypes.c_uint())
        for index in range(count.value if count else 0):
            if device := self._ask("nvmlDeviceGetHandleByIndex_v2", ctypes.c_void_p(), index):
                self._devices[index] = device

    @staticmethod
    def open() -> Gpus | None:
        """None on a machine with no driver."""
        try:
            library = ctypes.CDLL("libnvidia-ml.so.1")
        except OSError:
            return None
        return Gpus(library) if library.nvmlInit_v2() == _SUCCESS else None

    def sample(self) -> dict[str, float]:
        return {
            f"gpu{index}/{name}": value
            for index, device in self._devices.items()
            for name, value in self._sample_device(device).items()
        }

    def _sample_device(self, device: ctypes.c_void_p) -> dict[str, float]:
        """Leaves out what the device does not report, as a partitioned one its utilization."""
        values = {}
        rates = self._ask("nvmlDeviceGetUtilizationRates", (ctypes.c_uint * 2)(), device)
        if rates is not None:
            values["utilization_percent"] = rates[0]
        memory = self._ask("nvmlDeviceGetMemoryInfo", (ctypes.c_ulonglong * 3)(), device)
        if memory is not None:
            total, _, used = memory
            values["memory_mb"] = used / 1e6
            values["memory_percent"] = 100 * used / max(total, 1)
        milliwatts = self._ask("nvmlDeviceGetPowerUsage", ctypes.c_uint(), device)
        if milliwatts is not None:
            values["power_watts"] = milliwatts.value / 1000
        degrees = self._ask("nvmlDeviceGetTemperature", ctypes.c_uint(), device, _CORE_SENSOR)
        if degrees is not None:
            values["temperature_celsius"] = degrees.value
        return values

    def _ask(self, function: str, answer: Any, *arguments: Any) -> Any:
        """The filled-in answer, or None."""
        call = getattr(self._library, function, None)
        return answer if call and call(*arguments, ctypes.byref(answer)) == _SUCCESS else None
