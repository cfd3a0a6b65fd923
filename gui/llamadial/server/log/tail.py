"""Follows a log file that another program writes."""

import asyncio
import os
from collections.abc import AsyncIterator
from pathlib import Path

from llamadial.base.files import reason
from llamadial.errors import UserError
from llamadial.server.log.lines import CHUNK, Splitter


async def followed(path: Path) -> AsyncIterator[list[str] | None]:
    """Yield a file's lines and then those that are added, an empty list at each pause, and None if it starts over.

    The file is not held open, so that its writer can replace it on Windows too.
    """
    splitter, position, head, opened = Splitter(), 0, b"", False

    def read() -> tuple[bytes, bytes]:
        with path.open("rb") as file:
            start = file.read(256) if os.fstat(file.fileno()).st_size >= position else b""
            file.seek(position)
            return start, file.read(CHUNK)

    while True:
        try:
            start, chunk = await asyncio.to_thread(read)
        except OSError as error:
            if not opened:
                raise UserError(f"Cannot read {path}: {reason(error)}.") from error
            start, chunk = head, b""
        opened = True
        if not start.startswith(head):
            splitter, position, head = Splitter(), 0, b""
            yield None
        elif chunk:
            position, head = position + len(chunk), start
            if lines := splitter.feed(chunk):
                yield lines
        else:
            yield []
            await asyncio.sleep(0.5)
