from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from llamadial.app.presets.exporting import Export


def merge(path, name):
    Export("ini", f"[{name}]\nmodel = é.gguf\n", "models.ini", ()).save(path, force=False)


def sections(name):
    line = st.tuples(
        st.sampled_from([b"; ", b"model = "]),
        st.binary(max_size=12).filter(lambda data: b"\n" not in data and b"\r" not in data),
        st.sampled_from([b"\n", b"\r\n"]),
    )
    return st.lists(line.map(b"".join), max_size=3).map(lambda lines: b"".join([name, b"\n", *lines]))


@given(st.sampled_from([b"", b"\xef\xbb\xbf"]), sections(b"[\xc4\xa3\xd0\xcd]"), sections(b"[z]"))
def test_other_sections_keep_every_byte(tmp_path_factory, mark, before, after):
    (path := tmp_path_factory.getbasetemp() / "models.ini").write_bytes(mark + before + b"[a]\nc = 1\n" + after)
    merge(path, "a")
    assert path.read_bytes() in [mark + before + f"[a]\nmodel = é.gguf{end}".encode() + after for end in ("\n", "\r\n")]


def test_merges_at_once_all_arrive(tmp_path):
    (folder := tmp_path / "router").mkdir()
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(merge, [folder / "models.ini"] * 8, range(8)))
    assert (folder / "models.ini").read_text("utf-8").count("[") == 8
    assert len(list(folder.iterdir())) == 1


@pytest.mark.parametrize("content", [b"Dear diary,\n", b"A=1\nB=2\n", b'{"a": 1}', "[a]\n".encode("utf-16")])
def test_a_file_that_is_no_ini_needs_force(cli, tmp_path, content):
    (path := tmp_path / "notes.ini").write_bytes(content)
    assert "--force" in cli("export", "-o", path, "--", "-m", "a.gguf", status=2)
    assert path.read_bytes() == content
    cli("export", "-o", path, "--force", "--", "-m", "a.gguf")
    assert path.read_bytes().startswith(b"[a]\n")
