"""A damaged file yields a finding and all its good records, and never harms another run."""

import random
import re

import pytest

from events import FILE_NAME, bytes_field, points, record, scalars, tensor, version, write_run
from program import codes, doctor, export, exported_points, run

ALL_BUT_FIVE = [0, 1, 2, 3, 4, 6, 7, 8, 9]


def flip_bit(data, index):
    damaged = bytearray(data)
    damaged[index] ^= 0x10
    return bytes(damaged)


DAMAGE = {
    "zeroed": lambda data: bytes(len(data)),
    "length": lambda data: flip_bit(data, 0),
    "huge-length": lambda data: flip_bit(data, 6),
    "length-crc": lambda data: flip_bit(data, 9),
    "value": lambda data: flip_bit(data, -6),
    "payload-crc": lambda data: flip_bit(data, -1),
    "half-missing": lambda data: data[: len(data) // 2],
    "long-noise": lambda _: random.Random(0).randbytes(3_000_000),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_one_bad_record_costs_one_point_and_is_located(logs, serve, damage):
    bad = DAMAGE[damage](scalars([5]))
    path = write_run(logs / "run", scalars(range(5)), bad, scalars(range(6, 10)))
    offset = len(version() + scalars(range(5)))

    assert exported_points(logs) == points(ALL_BUT_FIVE)
    [finding] = doctor(logs)
    assert (finding["code"], finding["severity"]) == ("damaged-record", "warning")
    assert finding["path"] == str(path)
    assert re.search(rf"\b{offset}\b", finding["message"])
    server = serve(logs)
    assert server.points() == points(ALL_BUT_FIVE)
    assert server.findings() == [finding]


def test_a_damaged_first_record_does_not_condemn_the_file(logs):
    (logs / FILE_NAME).write_bytes(flip_bit(version(), 2) + scalars(range(5)))
    assert exported_points(logs) == points(range(5))
    assert codes(doctor(logs)) == ["damaged-record"]


def test_a_payload_that_is_no_event_is_reported_and_read_past(logs):
    write_run(logs, scalars(range(5)), record(b"\xff" * 20), scalars(range(6, 10)))
    assert exported_points(logs) == points(ALL_BUT_FIVE)
    assert codes(doctor(logs)) == ["bad-event"]


def test_a_scalar_that_is_no_number_is_reported_and_read_past(logs):
    text = tensor(5, dtype=7, data_fields=bytes_field(8, "high"))
    write_run(logs, scalars(range(5)), text, scalars(range(6, 10)))
    assert exported_points(logs) == points(ALL_BUT_FIVE)
    assert codes(doctor(logs)) == ["bad-scalar"]


def test_a_file_of_another_kind_is_an_error_that_harms_no_other_run(logs, serve):
    write_run(logs / "run", scalars(range(5)))
    (logs / "broken").mkdir()
    (logs / "broken" / FILE_NAME).write_text("<html>Sign in to download this file</html>\n" * 9)

    [finding] = doctor(logs)
    assert (finding["code"], finding["severity"]) == ("not-an-event-file", "error")
    assert finding["path"] == str(logs / "broken" / FILE_NAME)
    assert serve(logs).points() == points(range(5))


def test_export_warns_of_damage_on_standard_error_only(logs):
    path = write_run(logs, scalars(range(5)), flip_bit(scalars([5]), -6), scalars(range(6, 10)))
    result = run("export", logs)
    assert result.returncode == 0
    assert len(result.stdout.splitlines()) == 1 + 9
    assert path.name in result.stderr


def test_damage_to_any_one_byte_costs_exactly_its_record(logs):
    victim = scalars([5])
    for index in range(len(victim)):
        bad = flip_bit(victim, index)
        write_run(logs / f"byte{index}", scalars(range(5)), bad, scalars(range(6, 10)))

    rows = export(logs)
    for index in range(len(victim)):
        assert [row["step"] for row in rows if row["run"] == f"byte{index}"] == ALL_BUT_FIVE
