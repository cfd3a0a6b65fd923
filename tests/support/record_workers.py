"""Record a real llama-server that uses real RPC workers, all on virtual cards and on loopback.

    python -m tests.support.record_workers held|traffic BUILD_DIR MODEL_DIR < cases.jsonl > truth.jsonl

A case has `model`, `cards` (MiB of each), `workers` (the cards of each) and `flags`, in which the workers are `box1:1`,
`box2:1` and so on. `held` adds `held_mib`, for each card in llama.cpp's order, once two ubatches have been read.
`traffic` adds the bytes and the round trips of one `token` and of one `ubatch` of 512, each after 600 tokens.
"""

import contextlib
import json
import os
import re
import shlex
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import httpx

from llamadial.server.rpc.worker import free_port
from tests.support.vgpu import vgpu


class Relay:
    """Counts what passes between the server and its workers."""

    def __init__(self):
        self.size, self.trips, self._answered = 0, 0, False

    def in_front_of(self, port):
        listener = socket.create_server(("127.0.0.1", 0))
        in_background(self._accept, listener, port)
        return listener.getsockname()[1]

    def _accept(self, listener, port):
        while True:
            client, worker = listener.accept()[0], socket.create_connection(("127.0.0.1", port))
            in_background(self._pass, client, worker, False)
            in_background(self._pass, worker, client, True)

    def _pass(self, source, sink, answers):
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with contextlib.suppress(OSError):
            while data := source.recv(2**20):
                self.size += len(data)
                self.trips += answers and not self._answered
                self._answered = answers
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)


def in_background(function, *arguments):
    threading.Thread(target=function, args=arguments, daemon=True).start()


def started(stack, argv, cards, **options):
    """The process, and a function that gives what it holds on each of its cards."""
    env = os.environ | vgpu.environment([f"Virtual GPU:{mib}" for mib in cards])
    process = stack.enter_context(subprocess.Popen(argv, env=env, stderr=subprocess.STDOUT, **options))
    stack.callback(process.kill)
    return process, lambda: vgpu.held_mib(env, process.pid, len(cards))


@contextlib.contextmanager
def serving(build, models, case, route=lambda port: port):
    """Gives a function that completes a prompt of some length, and the cards' ledgers."""
    flags, ledgers = case["flags"], []
    with contextlib.ExitStack() as stack:
        for number, cards in enumerate(case["workers"], 1):
            port = free_port("127.0.0.1", 0)
            argv = [build / "ggml-rpc-server", "-p", str(port), "-t", "1"]
            ledgers.append(started(stack, argv, cards, stdout=subprocess.DEVNULL)[1])
            flags = flags.replace(f"box{number}:1", f"127.0.0.1:{route(port)}")
        time.sleep(3)
        argv = [build / "llama-server", "-m", f"{case['model']}.gguf", "--fit", "off", "-t", "1", "--port", "0"]
        argv += ["--no-warmup", "--ctx-checkpoints", "0", "--cache-ram", "0", *shlex.split(flags)]
        server, own = started(stack, argv, case["cards"], cwd=models, stdout=subprocess.PIPE)
        url = next(found[1] for line in server.stdout if (found := re.search(rb"listening on (http\S+)", line)))
        in_background(server.stdout.read)

        def complete(read, written):
            request = {"prompt": [65] * read, "n_predict": written, "ignore_eos": True, "cache_prompt": False}
            httpx.post(f"{url.decode()}/completion", json=request, timeout=600, trust_env=False).raise_for_status()

        yield complete, [*ledgers, own]


def held(build, models, case):
    with serving(build, models, case) as (complete, ledgers):
        complete(1064, 2)
        return {"held_mib": [mib for ledger in ledgers for mib in ledger()]}


def traffic(build, models, case):
    relay, counts = Relay(), []
    with serving(build, models, case, relay.in_front_of) as (complete, _):
        for request in (600, 3), (600, 3), (600, 7), (600, 1), (1112, 1):
            relay.size = relay.trips = 0
            complete(*request)
            counts.append((relay.size, relay.trips))
    _, three, seven, short, long = counts
    return {
        "token": [(more - less) / 4 for less, more in zip(three, seven, strict=True)],
        "ubatch": [more - less for less, more in zip(short, long, strict=True)],
    }


if __name__ == "__main__":
    record = {"held": held, "traffic": traffic}[sys.argv[1]]
    for case in map(json.loads, sys.stdin):
        print(json.dumps(case | record(Path(sys.argv[2]), Path(sys.argv[3]), case)), flush=True)
