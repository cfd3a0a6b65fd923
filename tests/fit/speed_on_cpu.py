"""Predicted beside measured speeds on one core: `python -m tests.fit.speed_on_cpu LLAMA_SERVER MODEL[:TOKENS]...`.

Times are the server's CPU time, which other programs disturb less than they do the clock.
"""

import socket
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import httpx
import psutil

from llamadial.config.argv import from_args
from llamadial.fit.estimate import estimate
from llamadial.fit.scenario import Scenario
from llamadial.fit.speed import decode_speed, prefill_speed
from llamadial.fit.speed.calibration import factors_from
from llamadial.fit.speed.measured import taught_by
from llamadial.hardware.bandwidth import measure_ram_bandwidth
from llamadial.hardware.machine import Machine
from llamadial.models.layout import load_layout

FLAGS = ["-c", "2048", "-np", "1", "-t", "1", "-dev", "none"]


def measured(binary, model, read):
    """The speeds of reading this many tokens, and of writing an eighth as many after them."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    server = psutil.Popen([binary, "-m", model, "--port", str(port), *FLAGS], **quiet)

    def seconds(tokens, written):
        before = sum(server.cpu_times()[:2])
        body = {"prompt": list(range(300, 300 + tokens)), "n_predict": written, "ignore_eos": True, "temperature": 0}
        httpx.post(f"http://127.0.0.1:{port}/completion", json=body, timeout=3600).raise_for_status()
        return sum(server.cpu_times()[:2]) - before

    try:
        while server.poll() is None:
            try:
                seconds(1, 1)
                break
            except httpx.HTTPError:
                time.sleep(1)
        return read / seconds(read, 1), read // 8 / seconds(read, read // 8)
    finally:
        server.terminate()
        server.wait()


def main(binary, *models):
    with patch("time.perf_counter", time.process_time):
        machine, config = Machine(ram_bandwidth=measure_ram_bandwidth(), cores=1), from_args(FLAGS)
    print(f"RAM: {machine.ram_bandwidth} GB/s. In brackets: after calibrating on the model before.")
    lessons = []
    for model in models:
        path, _, length = model.partition(".gguf:")
        path, read = Path(f"{path}.gguf" if length else path), int(length or 256)
        scenario = Scenario(load_layout(path), machine)
        priced, taught = estimate(scenario, config), replace(scenario, speed_factors=factors_from(lessons))
        prefill, decode = measured(binary, path, read)
        reads = (prefill_speed(one, config, priced, 0, read).mid for one in (scenario, taught))
        writes = (decode_speed(one, config, priced, read).mid for one in (scenario, taught))
        print(
            f"{path.stem}, {read} tokens: reads {prefill:.3g}, predicted {next(reads):.3g} ({next(reads):.3g});",
            end=" ",
        )
        print(f"writes {decode:.3g}, predicted {next(writes):.3g} ({next(writes):.3g})", flush=True)
        speeds = ("prefill", prefill, 0, read), ("decode", decode, read)
        lessons = [lesson for speed in speeds if (lesson := taught_by(scenario, config, priced, *speed))]


if __name__ == "__main__":
    main(*sys.argv[1:])
