import errno
import os

import pytest

from llamadial.base.files import decode, read_text, write_atomic
from llamadial.base.units import parse_tokens, size_text, tokens_text
from llamadial.errors import UserError

TEXT = "name: Zoë’s model\nctx: 8192\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_text_reads_the_same_however_it_was_saved(encoding, line_end):
    assert decode(TEXT.replace("\n", line_end).encode(encoding)) == TEXT


def test_a_stray_byte_spoils_only_itself():
    assert decode(b"# caf\xe9\n" + "-m José.gguf".encode()) == "# caf\ufffd\n-m José.gguf"


def test_a_strict_read_names_the_line_that_is_not_unicode(tmp_path):
    (tmp_path / "preset.yaml").write_bytes(f"# mine\n{TEXT}".encode("cp1252"))
    with pytest.raises(UserError, match=r"Line 2 of preset\.yaml is not UTF-8"):
        read_text(tmp_path / "preset.yaml", strict=True)


def test_a_file_past_the_limit_is_refused(tmp_path):
    (tmp_path / "big.txt").write_bytes(b"x" * (2**20 + 1))
    with pytest.raises(UserError, match="larger than the limit of 1 MiB"):
        read_text(tmp_path / "big.txt", 2**20)


def test_a_full_disk_keeps_the_old_file_and_leaves_no_draft(tmp_path, monkeypatch):
    def full(handle):
        raise OSError(errno.ENOSPC, "No space left on device")

    write_atomic(tmp_path / "preset.yaml", "old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(UserError, match="no space left on device"):
        write_atomic(tmp_path / "preset.yaml", "new")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("preset.yaml", "old")]


@pytest.mark.parametrize(
    ("typed", "tokens"),
    [("65536", 65536), ("65,536", 65536), ("65.536", 65536), (" 64K ", 65536), ("1.5k", 1536), ("1M", 2**20)],
)
def test_token_counts_are_read_as_people_type_them(typed, tokens):
    assert parse_tokens(typed) == tokens


@pytest.mark.parametrize("typed", ["", "lots", "-5", "64kb", "1,5", "9" * 5000])
def test_other_text_is_not_a_token_count(typed):
    with pytest.raises(UserError, match="not a number of tokens"):
        parse_tokens(typed)


def test_sizes_and_counts_are_worded_briefly():
    assert [size_text(640), size_text(1023.6), size_text(15462)] == ["640 MiB", "1.0 GiB", "15.1 GiB"]
    assert [tokens_text(65536), tokens_text(450000)] == ["64k", "450,000"]


@pytest.mark.skipif(os.name != "nt", reason="only Windows refuses to replace an open file")
def test_a_save_waits_for_a_reader_but_not_for_ever(tmp_path, monkeypatch):
    write_atomic(path := tmp_path / "a.json", "old")
    with path.open() as reader:
        with pytest.raises(UserError, match="Cannot save"):
            write_atomic(path, "new")
        monkeypatch.setattr("time.sleep", lambda _: reader.close())
        write_atomic(path, "new")
    assert [one.read_text() for one in tmp_path.iterdir()] == ["new"]
