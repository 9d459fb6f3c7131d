"""Writes XPlanes."""

from events import bytes_field, int_field

START_NANOS = 1_798_000_000_123_456_789


class Plane:
    """Builds an XPlane. Times are picoseconds."""

    def __init__(self, name, **stats):
        self._kinds, self._stat_ids = {}, {}
        self._body = bytes_field(2, name) + self._stats(6, stats)

    def _stats(self, field, stats):
        encoded = b""
        for name, value in stats.items():
            stat = int_field(1, self._stat_ids.setdefault(name, len(self._stat_ids) + 1))
            stat += int_field(4, value) if isinstance(value, int) else bytes_field(5, value)
            encoded += bytes_field(field, stat)
        return encoded

    def event(self, name, offset, duration, shown="", shared=None, count=0, repeats=1, **stats):
        kind = bytes_field(2, name) + bytes_field(4, shown) + self._stats(5, shared or {})
        time = int_field(5, count) if count else int_field(2, offset)
        body = int_field(1, self._kinds.setdefault(kind, len(self._kinds) + 1)) + time
        return bytes_field(4, body + int_field(3, duration) + self._stats(4, stats) * repeats)

    def line(self, name, *events):
        self._body += bytes_field(3, bytes_field(2, name) + b"".join(events))

    def encode(self):
        kinds = (
            bytes_field(4, int_field(1, i) + bytes_field(2, k)) for k, i in self._kinds.items()
        )
        names = (
            bytes_field(5, int_field(1, i) + bytes_field(2, bytes_field(2, name)))
            for name, i in self._stat_ids.items()
        )
        return bytes_field(1, self._body + b"".join([*kinds, *names]))


def write_space(logs, *planes, more=b""):
    planes = [*planes, Plane("Task Environment", profile_start_time=START_NANOS)]
    (logs / "host.xplane.pb").write_bytes(b"".join(plane.encode() for plane in planes) + more)
