"""Reading a GGUF header over HTTP ranges.

Nearly all of a header is the vocabulary, some 10 MiB, and it is the same in every quant of a model. So the last one
is kept, and is not fetched again from a file in which it starts and ends with the same bytes.
"""

import os
from collections import deque
from collections.abc import Mapping
from typing import BinaryIO, cast

from llamadial.base import web
from llamadial.models.gguf import Header, read_header

_HEAD, _TAIL, _PROOF = 2**16, 2**18, 2**12
_KEYS = b"tokenizer.ggml."
_vocabulary: deque[bytes] = deque([b""], maxlen=1)


def remote_header(url: str, size: int, name: str, headers: Mapping[str, str]) -> Header:
    file = _RemotePrefix(url, size, headers)
    file.skip(_vocabulary[0])
    header = read_header(cast(BinaryIO, file), name)
    start, end = file.known.find(_KEYS + b"tokens"), file.known.rfind(_KEYS)
    if start >= 0 and end - start > _HEAD:
        _vocabulary.append(bytes(file.known[start:end]))
    return header


class _RemotePrefix:
    """The start of a remote file, which grows as it is read."""

    def __init__(self, url: str, size: int, headers: Mapping[str, str]) -> None:
        self._url, self._size, self._headers, self._position = url, size, headers, 0
        self.known = bytearray(self._fetch(0, _HEAD))

    def skip(self, vocabulary: bytes) -> None:
        if vocabulary and (start := self.known.find(vocabulary[:_PROOF])) >= 0:
            tail = self._fetch(start + len(vocabulary) - _PROOF, _TAIL)
            if tail.startswith(vocabulary[-_PROOF:]):
                self.known[start:] = vocabulary + tail[_PROOF:]

    def read(self, size: int) -> bytes:
        if self._position >= len(self.known):
            self.known += self._fetch(len(self.known), self._position - len(self.known) + size)
        chunk = bytes(self.known[self._position : self._position + size])
        self._position += len(chunk)
        return chunk

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def _fetch(self, start: int, size: int) -> bytes:
        size = min(size, self._size - start)
        return web.fetch_range(self._url, start, size, self._headers) if size > 0 else b""
