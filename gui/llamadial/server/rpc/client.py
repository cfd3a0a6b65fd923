"""Ending a llama-server that is the client of workers."""

import asyncio
import contextlib

from llamadial.config.config import Config
from llamadial.server.process.child import Child

_SETTLE_SECONDS = 0.25


async def stop_client(child: Child, config: Config, grace: float) -> int:
    """For a process that may be loading. A worker that is left to answer a closed socket can die of SIGPIPE.

    So the client is first held still, with its sockets open, until its last question has been answered.
    """
    if "rpc" not in config.flags:
        return await child.stop(grace)
    import psutil  # slow to import

    try:
        with contextlib.suppress(psutil.Error):
            if (process := psutil.Process(child.pid)).ppid() == psutil.Process().pid:  # or it has ended
                process.suspend()
                await asyncio.sleep(_SETTLE_SECONDS)
    finally:
        status = await child.stop(grace=0)
    return status
