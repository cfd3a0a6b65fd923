import json
from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest

from llamadial.base.stored import StoredFile
from llamadial.errors import UserError


class Counter(msgspec.Struct):
    count: int = 0


COUNTER = StoredFile("counter.json", Counter)


def add_one(_=None):
    with COUNTER.edit() as counter:
        counter.count += 1


def test_a_document_states_its_version():
    add_one()
    assert json.loads(COUNTER.path.read_text()) == {"version": 1, "count": 1}


def test_simultaneous_edits_lose_nothing():
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_one, range(20)))
    assert COUNTER.load().count == 20


def test_an_older_version_is_upgraded():
    add_one()
    doubled = StoredFile("counter.json", Counter, upgrades=(lambda fields: {"count": fields["count"] * 2},))
    with doubled.edit():
        pass
    assert json.loads(doubled.path.read_text()) == {"version": 2, "count": 2}
    assert doubled.load().count == 2


def test_a_newer_version_is_never_overwritten(home, caplog):
    home.mkdir()
    COUNTER.path.write_text(newer := '{"version": 7, "count": {"new": "shape"}}')
    assert COUNTER.load().count == 0
    assert "newer Llamadial" in caplog.text
    with pytest.raises(UserError, match="newer Llamadial"):
        add_one()
    assert COUNTER.path.read_text() == newer


@pytest.mark.parametrize(
    "damage",
    ["", '{"version": 1, "cou', "[]", '{"count": 1}', '{"version": 1, "count": "x"}', '{"a":' + "[" * 100_000],
    ids=range(6),
)
def test_a_damaged_file_is_kept_aside(home, caplog, damage):
    home.mkdir()
    COUNTER.path.write_text(damage)
    add_one()
    assert COUNTER.load().count == 1
    assert [path.read_text() for path in home.glob("counter.json.damaged-*")] == [damage]
    assert "was damaged" in caplog.text


def test_a_home_that_cannot_be_written_is_named(home):
    home.write_text("a file, where the folder should be")
    assert COUNTER.load().count == 0
    with pytest.raises(UserError, match=r"Cannot save .*counter\.json"):
        add_one()
