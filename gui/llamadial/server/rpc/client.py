"""Ending a llama-server that is the client of workers."""

import asyncio
import contextlib

from llamadial.config.config import Config
from llamadial.server.process.child import Child

_SETTLE_SECONDS = 0.25


async def stop_client(child: Child, config: Config, grace: float) -> int:
    """Stop a llama-server that may still be loading onto RPC workers, and return its exit status.

    A worker that answers a closed socket can die of SIGPIPE. So the server is first suspended, with its sockets open,
    until its last request has been answered.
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
