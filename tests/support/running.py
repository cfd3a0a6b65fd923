"""Sessions with the real llama-server, for tests that are plain asyncio."""

import contextlib
import os
from pathlib import Path

from llamadial.app.host.builds.discovery import open_build
from llamadial.app.host.machine import this_machine
from llamadial.app.launch import Target, assemble
from llamadial.config.argv import from_args
from llamadial.hardware.monitor import Monitor
from llamadial.service.servers.session import Session

SMALL = "-c", "1024", "-t", "1", "--port", "0"  # one thread, since more of them spin on a busy machine


def small_config(model, *flags):
    return from_args(["-m", str(model), *SMALL, *map(str, flags)])


async def launch_for(config):
    build = await open_build()
    return assemble(config, Target(this_machine(build, Monitor().sample()), build))


@contextlib.asynccontextmanager
async def running(config=None, title="Test"):
    """Gives a session whose server is ready; without `config`, one that has none yet."""
    session = Session(Monitor())
    try:
        if config:
            await session.start(await launch_for(config), title)
            assert await session.wait_ready(), session.failure
        yield session
    finally:
        await session.stop()


def hold_vram(card, pid, mib):
    """Make a process hold memory on a virtual card."""
    Path(os.environ["VGPU_LEDGER"], f"{card}.{pid}").write_text(str(int(mib * 2**20)))
