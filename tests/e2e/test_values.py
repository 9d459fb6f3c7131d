"""Steps and values come back exactly, however they were encoded."""

import csv
import math
import random
import struct

import numpy as np
import pytest

from events import (
    START,
    bytes_field,
    double_field,
    event,
    float_field,
    histogram,
    int_field,
    points,
    scalar,
    scalars,
    tensor,
    varint,
    write_run,
)
from program import doctor, export, exported_points, problems, run

FLOAT32_TENTH = 0.10000000149011612
# name: DataType, the raw element, its field in the typed lists, the value
DTYPES = {
    "float32": (1, struct.pack("<f", 0.1), float_field(5, 0.1), FLOAT32_TENTH),
    "float64": (2, struct.pack("<d", 0.1), double_field(6, 0.1), 0.1),
    "int32": (3, struct.pack("<i", -(2**31)), int_field(7, -(2**31)), -(2**31)),
    "uint8": (4, b"\xff", int_field(7, 255), 255),
    "int16": (5, struct.pack("<h", -30000), int_field(7, -30000), -30000),
    "int8": (6, b"\x80", int_field(7, -128), -128),
    "int64": (9, struct.pack("<q", 1 - 2**53), int_field(10, 1 - 2**53), 1 - 2**53),
    "bool": (10, b"\x01", int_field(11, 1), 1),
    "bfloat16": (14, struct.pack("<H", 0xC049), int_field(13, 0xC049), -3.140625),
    "uint16": (17, b"\xff\xff", int_field(7, 65535), 65535),
    "float16": (19, struct.pack("<H", 0x3555), int_field(13, 0x3555), 0.333251953125),
    "float16-subnormal": (19, struct.pack("<H", 1), int_field(13, 1), 2**-24),
    "uint32": (22, b"\xff" * 4, int_field(16, 2**32 - 1), 2**32 - 1),
    "uint64": (23, struct.pack("<Q", 2**63), int_field(17, 2**63), 2.0**63),
}


def packed(field):
    """The same one-element list, packed. Every key here is one varint."""
    key_length = 2 if field[0] & 0x80 else 1
    return bytes([field[0] & ~7 | 2]) + field[1:key_length] + _with_length(field[key_length:])


def _with_length(data):
    return varint(len(data)) + data


@pytest.mark.parametrize("name", DTYPES)
def test_every_dtype_is_exact_in_every_encoding(logs, serve, name):
    dtype, raw, field, value = DTYPES[name]
    encodings = [bytes_field(4, raw), field, packed(field), b""]
    write_run(logs / "run", *(tensor(step, dtype, data) for step, data in enumerate(encodings)))

    # TensorFlow reads an empty list as zeros.
    expected = [(0, value), (1, value), (2, value), (3, 0)]
    served = serve(logs).points()
    for found in (exported_points(logs), served):
        assert [(step, float(value)) for step, value in found] == expected


def test_random_doubles_and_times_read_back_bit_for_bit(logs, serve):
    chance = random.Random(0)
    candidates = struct.unpack("<5000d", chance.randbytes(40_000))
    values = [-0.0, 5e-324, 1.7976931348623157e308, *filter(math.isfinite, candidates)]
    times = [START + step + chance.random() for step in range(len(values))]
    write_run(logs / "run", *(tensor(i, 2, double_field(6, v)) for i, v in enumerate(values)))
    write_run(logs / "timed", *(scalar(i, 0, time=time) for i, time in enumerate(times)))

    def bits(numbers):
        return [float(number).hex() for number in numbers]

    rows = list(csv.DictReader(run("export", logs).stdout.splitlines()))
    assert bits(row["value"] for row in rows if row["run"] == "run") == bits(values)
    assert bits(row["wall_time"] for row in rows if row["run"] == "timed") == bits(times)
    assert bits(row["value"] for row in export(logs, "--run", "run")) == bits(values)
    server = serve(logs)
    assert bits(value for _, value in server.points()) == bits(values)
    assert [row[0] for row in server.series("timed", "x")] == times


def test_metadata_belongs_to_the_first_value_of_a_tag(logs):
    first = tensor(0, 1, float_field(5, 0))
    later = (tensor(step, 1, float_field(5, step), plugin=None) for step in (1, 2))
    unnamed = tensor(0, 1, float_field(5, 7), tag="not_a_scalar", plugin=None)
    write_run(logs, first, *later, unnamed)
    assert exported_points(logs) == points(range(3))


def test_one_event_may_hold_many_values_and_unknown_fields(logs):
    def value(tag, number):
        return bytes_field(1, float_field(2, number) + int_field(99, 1) + bytes_field(1, tag))

    body = bytes_field(99, "future") + bytes_field(5, value("a", 1) + value("b", 2))
    write_run(logs, event(body, step=7))
    rows = [(row["tag"], row["step"], row["value"]) for row in export(logs)]
    assert rows == [("a", 7, 1), ("b", 7, 2)]


@pytest.mark.parametrize("histogram_first", [False, True])
def test_a_histogram_under_a_scalars_tag_is_a_series_of_its_own(logs, serve, histogram_first):
    opening = histogram(0) if histogram_first else b""
    write_run(logs / "run", opening, scalars(range(5)), histogram(5), scalars([6]))
    assert serve(logs).points() == points([0, 1, 2, 3, 4, 6])
    assert problems(doctor(logs)) == []


def test_non_finite_values_are_kept_and_do_not_harm_smoothing(logs, serve):
    values = [1, math.nan, math.inf, -math.inf, 2]
    write_run(logs / "run", *(scalar(step, value) for step, value in enumerate(values)))

    spelled = list(enumerate([1, "NaN", "Infinity", "-Infinity", 2]))
    assert exported_points(logs) == spelled
    rows = list(csv.DictReader(run("export", logs).stdout.splitlines()))
    assert [row["value"] for row in rows[1:4]] == ["NaN", "Infinity", "-Infinity"]
    server = serve(logs)
    assert server.points() == spelled
    [line] = server.chart(smoothing=0.6)
    np.testing.assert_array_equal(line.values, values)
    assert line.smoothed[[0, 4]] == pytest.approx([1, (0.6 * 0.4 * 1 + 0.4 * 2) / (1 - 0.6**2)])


def test_extreme_steps_are_exact(logs, serve):
    steps = [-1, 2**31, 2**53 + 1, 2**63 - 1]
    write_run(logs / "run", *(scalar(step, 1, time=START + i) for i, step in enumerate(steps)))

    assert [row["step"] for row in export(logs)] == steps
    rows = csv.DictReader(run("export", logs).stdout.splitlines())
    assert [int(row["step"]) for row in rows] == steps
    server = serve(logs)
    assert [step for step, _ in server.points()] == steps
    assert server.chart()[0].steps.tolist() == steps


def test_a_constant_stays_exactly_flat_under_smoothing(logs, serve):
    write_run(logs / "run", *(scalar(step, 1e-4) for step in range(5000)))
    server = serve(logs)
    for weight in (0.6, 0.999):
        [line] = server.chart(smoothing=weight)
        assert set(line.smoothed) == set(line.values) == {float(np.float32(1e-4))}


def test_a_narrow_range_keeps_its_distinct_values(logs, serve):
    values = np.linspace(5.5444, 5.5456, 13, dtype=np.float32).tolist()
    write_run(logs / "run", *(scalar(step, value) for step, value in enumerate(values)))
    [line] = serve(logs).chart()
    assert line.values.tolist() == values
