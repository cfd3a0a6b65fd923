"""Record what each virtual card holds when a real llama-server uses real RPC workers, on loopback.

    python -m tests.support.record_workers BUILD_DIR MODEL_DIR < cases.jsonl > truth.jsonl

A case has `model`, `cards` (MiB of each), `workers` (the cards of each) and `flags`, in which the workers are `box1:1`,
`box2:1` and so on. It gains `held_mib`, for each card in llama.cpp's order, once a prompt of two ubatches is served.
"""

import contextlib
import json
import os
import re
import shlex
import subprocess
import sys
import threading
import time
from pathlib import Path

import httpx

from llamadial.server.rpc.worker import free_port
from tests.support.vgpu import vgpu


def started(stack, argv, cards, **options):
    """The process, and where each of its cards notes what it holds."""
    env = os.environ | vgpu.environment([f"Virtual GPU:{mib}" for mib in cards])
    process = stack.enter_context(subprocess.Popen(argv, env=env, stderr=subprocess.STDOUT, **options))
    stack.callback(process.kill)
    return process, [Path(env["VGPU_LEDGER"], f"{card}.{process.pid}") for card in range(len(cards))]


def held_mib(build, models, case):
    flags, ledgers = case["flags"], []
    with contextlib.ExitStack() as stack:
        for number, cards in enumerate(case["workers"], 1):
            port = free_port("127.0.0.1", 0)
            argv = [build / "ggml-rpc-server", "-p", str(port), "-t", "1"]
            ledgers += started(stack, argv, cards, stdout=subprocess.DEVNULL)[1]
            flags = flags.replace(f"box{number}:1", f"127.0.0.1:{port}")
        time.sleep(3)
        argv = [build / "llama-server", "-m", f"{case['model']}.gguf", *shlex.split(flags), "--fit", "off", "-t", "1"]
        argv += ["--port", "0", "--no-warmup", "--ctx-checkpoints", "0"]
        server, own = started(stack, argv, case["cards"], cwd=models, stdout=subprocess.PIPE)
        url = next(found[1] for line in server.stdout if (found := re.search(rb"listening on (http\S+)", line)))
        threading.Thread(target=server.stdout.read, daemon=True).start()
        request = {"prompt": [65] * 1064, "n_predict": 2, "temperature": 0}
        httpx.post(f"{url.decode()}/completion", json=request, timeout=600, trust_env=False).raise_for_status()
        return [round(int(path.read_text()) / 2**20, 2) if path.exists() else 0 for path in ledgers + own]


if __name__ == "__main__":
    for case in map(json.loads, sys.stdin):
        print(json.dumps(case | {"held_mib": held_mib(Path(sys.argv[1]), Path(sys.argv[2]), case)}), flush=True)
