"""The service on a thread of the test's process, and the real command in a process of its own."""

import asyncio
import json
import subprocess
import sys
import threading
import time

from llamadial.link import client, local_socket

_threads = []


def spawn():
    """Stands in for `client.spawn`."""
    from llamadial.service.daemon import Service

    _threads.append(thread := threading.Thread(target=lambda: asyncio.run(Service().run()), daemon=True))
    thread.start()
    return lambda: not thread.is_alive()


def end_all():
    """End the service of the test's home, whichever process it is in."""
    client.close()
    while local_socket.path().exists() or any(thread.is_alive() for thread in _threads):
        if not client.stop_service() and not any(thread.is_alive() for thread in _threads):
            break
        time.sleep(0.005)
    _threads.clear()


def command(*words):
    return [sys.executable, "-m", "llamadial", *map(str, words)]


def llamadial(*words, status=0, **options):
    """Run the real command, and return what it printed: parsed with --json, and its error with status 2."""
    done = subprocess.run(command(*words), capture_output=True, text=True, check=False, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stderr if status == 2 else json.loads(done.stdout) if "--json" in words else done.stdout


def until(reached, seconds=60):
    """Return the first true value that the function gives."""
    deadline = time.monotonic() + seconds
    while not (value := reached()):
        assert time.monotonic() < deadline, "it never came to that"
        time.sleep(0.05)
    return value
