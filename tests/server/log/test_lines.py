import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from llamadial.server.log.lines import MAX_LINE, MAX_LINES, LogBuffer, Splitter


def split(data, size):
    splitter = Splitter()
    chunks = [data[start : start + size] for start in range(0, len(data), size)]
    return [line for chunk in [*chunks, b""] for line in splitter.feed(chunk)]


@pytest.mark.parametrize("size", [1, 3, 1000])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_any_encoding_and_line_end_decodes_wherever_chunks_end(encoding, ending, size):
    lines = ["loading 'C:\\Modèles\\é.gguf'", "", "no newline at the end"]
    assert split(ending.join(lines).encode(encoding), size) == lines


def test_a_cut_character_does_not_spoil_the_rest_of_its_line():
    assert split("模型 ".encode() + b"\xe6\xa8...\n", 100) == ["模型 \ufffd..."]


def test_colours_are_removed():
    assert split(b"\x1b[34m0.00.1\x1b[0m \x1b[32mI \x1b[0mready\n", 5) == ["0.00.1 I ready"]


def test_json_records_are_unwrapped():
    record = json.dumps({"level": "warn", "msg": "loading model 'C:\\m.gguf'\n"})
    assert split(f"[ 4242] {record}\n".encode(), 50) == ["[ 4242] W loading model 'C:\\m.gguf'"]


def test_an_endless_line_is_cut():
    assert split(b"x" * 5_000_000 + b"\nnext\n", 32768) == ["x" * MAX_LINE, "next"]


@given(st.binary(max_size=200), st.integers(1, 20))
def test_chunking_never_changes_the_lines(data, size):
    assert split(data, size) == split(data, 1000)


def test_the_buffer_keeps_the_latest_lines():
    log = LogBuffer()
    log.extend([str(number) for number in range(MAX_LINES + 5)])
    assert (log.total, len(log.lines), log.lines[0]) == (MAX_LINES + 5, MAX_LINES, "5")
    assert log.since(log.total - 2) == [str(MAX_LINES + 3), str(MAX_LINES + 4)]
    assert log.since(log.total) == []
