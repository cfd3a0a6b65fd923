"""From a server's bytes to clean lines, and a bounded store for them."""

import contextlib
import io
import json
import re
from collections import deque
from itertools import islice

import webencodings

MAX_LINE = 2000  # characters; the rest of a longer line is dropped
MAX_LINES = 20_000
CHUNK = 32 * 1024  # bytes that are read and parsed between two turns of the event loop
_MAX_PENDING = 8 * MAX_LINE
_ESCAPES = re.compile(r"\x1b\[[0-9;?]{0,20}[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f\ufeff]")


class Splitter:
    """Decodes chunks that may end anywhere. Colours are removed, and JSON log records are unwrapped.

    llama.cpp writes UTF-8, and PowerShell's `>` saves it as UTF-16 with a byte-order mark.
    """

    def __init__(self) -> None:
        self._decoder = io.IncrementalNewlineDecoder(webencodings.IncrementalDecoder("utf-8"), translate=True)
        self._pending = ""

    def feed(self, chunk: bytes) -> list[str]:
        """Return the lines that this chunk completes. An empty chunk ends the stream."""
        *lines, last = (self._pending + self._decoder.decode(chunk, not chunk)).split("\n")
        self._pending = last[:_MAX_PENDING] if chunk else ""
        return [_cleaned(line) for line in (lines if chunk or not last else [*lines, last])]


def _cleaned(line: str) -> str:
    line = line.rstrip()
    if line.endswith("}") and '"msg"' in line:
        line = _unwrapped(line)
    elif line.startswith('{"log":"'):  # Docker's own log file
        with contextlib.suppress(ValueError, RecursionError, AttributeError):
            line = json.loads(line)["log"].rstrip().encode(errors="replace").decode()
    return _ESCAPES.sub("", line[:MAX_LINE])


def _unwrapped(line: str) -> str:
    """Return a record of `--log-jsonl` as a plain line, keeping the port that a router puts before it."""
    start = line.find("{")
    try:
        record = json.loads(line[start:])
        text = f"{line[:start]}{str(record.get('level', 'I'))[:1].upper()} {' '.join(record['msg'].splitlines())}"
    except (ValueError, RecursionError, KeyError, AttributeError):
        return line
    return text.encode(errors="replace").decode()


class LogBuffer:
    """The latest lines. `total` counts all that were ever added, so that a view can ask for what is new."""

    def __init__(self) -> None:
        self.lines: deque[str] = deque(maxlen=MAX_LINES)
        self.total = 0

    def extend(self, lines: list[str]) -> None:
        self.lines.extend(lines)
        self.total += len(lines)

    def since(self, total: int) -> list[str]:
        """Return the lines that came after the first `total`, as far as they are still kept."""
        return list(islice(reversed(self.lines), max(self.total - total, 0)))[::-1]
