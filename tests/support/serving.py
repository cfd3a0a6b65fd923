"""Helpers for tests that launch a server: the real one, or a stand-in for faults that it cannot be made to have."""

import asyncio
import contextlib
import functools
import io
import shlex
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from llamadial.app.host.builds.discovery import open_build
from llamadial.app.host.machine import this_machine
from llamadial.app.launch import Command, prepare
from llamadial.app.launch.scenario import scenario_for
from llamadial.config.argv import from_args
from llamadial.config.config import Config
from llamadial.hardware.monitor import Monitor
from llamadial.server.builds.probe import Build
from llamadial.server.log.parser import read_log
from llamadial.service.servers.session import Session

LOGS = Path(__file__).parents[1] / "data" / "logs"
_STAND_IN = """
import http.server, os, sys, threading, time

class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b'{"status": "ok"}')

    def log_message(self, *_):
        pass

server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
threading.Thread(target=server.serve_forever, daemon=True).start()
print(f"main: server is listening on http://127.0.0.1:{server.server_port}", flush=True)
"""


def asynchronous(test):
    """Run a test that is a coroutine."""

    @functools.wraps(test)
    def run(*args, **kwargs):
        asyncio.run(test(*args, **kwargs))

    return run


def facts_of(text):
    return read_log(io.BytesIO(text.encode()))


def ids(findings):
    return [finding.id for finding in findings]


async def launch_of(model, flags="", sleep_after=None):
    """On this machine, and on a port that the system chooses unless the flags name one."""
    build = await open_build()
    config = from_args(["-m", str(model), "--port", "0", "--no-warmup", "-t", "1", *shlex.split(flags)])
    machine = await asyncio.to_thread(this_machine, build, Monitor().sample())
    return prepare(scenario_for(config, machine, build.engine), config, build, sleep_after)


@dataclass(frozen=True)
class _StandIn(Command):
    script: str

    @property
    def argv(self):
        return [sys.executable, "-S", "-c", self.script]


def stand_in(then="time.sleep(600)"):
    """A command that answers `/health`, and goes on with some Python."""
    return _StandIn(
        Config({"host": "127.0.0.1", "port": "0"}), Build("stand-in", Path(sys.executable)), _STAND_IN + then
    )


@contextlib.asynccontextmanager
async def serving(command=None, ready=True):
    """A session, with `command` launched and ready or failed, as `ready` says."""
    session = Session(Monitor())
    try:
        if command:
            await session.start(command, "test")
            assert await session.wait_ready() == ready, session.failure
        yield session
    finally:
        await session.stop()


async def eventually(reached, seconds=30):
    deadline = time.monotonic() + seconds
    while not reached():
        assert time.monotonic() < deadline, "it never came to that"
        await asyncio.sleep(0.02)
