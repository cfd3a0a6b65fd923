"""Every released format must open whole. The samples in tests/data/stored fill every field, and are never edited."""

import importlib
import json
import shutil
from pathlib import Path

import pytest

import llamadial
from llamadial.base.stored import StoredFile
from llamadial.zoo.format.preset import Local

SAMPLES = Path(__file__).parents[1] / "data/stored"
PACKAGE = Path(llamadial.__file__).parent
OWNERS = [path.relative_to(PACKAGE) for path in PACKAGE.rglob("*.py") if b"= StoredFile(" in path.read_bytes()]
FILES = [
    value
    for path in OWNERS
    for value in vars(importlib.import_module(".".join(("llamadial", *path.with_suffix("").parts)))).values()
    if isinstance(value, StoredFile) and not value.name.startswith("cache/")  # which each release works out anew
]
DOCUMENTS = {  # where a part of a file is also read by itself, the whole file counts
    file.name: file for file in sorted(FILES, key=lambda file: len(file.kind.__struct_fields__))
} | {"private.json": StoredFile("private.json", Local)}


def values_in(tree):
    branches = tree.values() if isinstance(tree, dict) else tree if isinstance(tree, list) else None
    return {tree} if branches is None else set().union(*map(values_in, branches))


@pytest.mark.parametrize("name", sorted(DOCUMENTS))
def test_every_version_opens_and_loses_no_value(name, home, caplog):
    document = DOCUMENTS[name]
    home.mkdir()
    for version in range(1, document.version + 1):
        sample = json.loads(shutil.copy(SAMPLES / f"v{version}" / name, document.path).read_bytes())
        with document.edit():
            pass
        saved = json.loads(document.path.read_bytes())
        assert values_in(sample | {"version": document.version}) <= values_in(saved)
        assert caplog.records == []
