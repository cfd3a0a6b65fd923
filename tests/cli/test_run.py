import json
import os
import select
import signal
import subprocess
import sys
import time

import psutil
import pytest

from llamadial.app.presets import library
from llamadial.config.config import Config


@pytest.fixture
def preset(server_binary, skeleton):
    config = Config({"model": str(skeleton("tiny-dense-Q8_0")), "ctx-size": "8192", "port": "0", "warmup": "false"})
    return library.save_preset(library.preset_from("Tiny", config)).preset.name


@pytest.mark.parametrize(("sent", "status"), [("SIGINT", 0), ("SIGKILL", -9)])
def test_a_preset_runs_until_the_command_ends(preset, sent, status):
    command = [sys.executable, "-m", "llamadial", "run", preset, "--json", "--quiet", "--", "-np", "2"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as run:
        ready = next(event for event in map(json.loads, run.stdout) if event["state"] == "ready")
        server = psutil.Process(ready["pid"])
        run.send_signal(getattr(signal, sent))
        run.stdout.read()
    assert (run.returncode, ready["shape"]["n_ctx_slot"]) == (status, 4096)
    assert psutil.wait_procs([server], 10)[1] == [] or server.status() == psutil.STATUS_ZOMBIE


def test_a_failure_is_explained_and_a_key_is_not_printed(preset, cli):
    printed = cli("run", preset, "--", "--api-key", "hunter2", "--no-such-flag", status=1)
    assert "error: This build of llama-server does not know “--no-such-flag”" in printed
    assert "hunter2" not in printed


def test_without_a_preset_or_a_build(preset, cli, monkeypatch, tmp_path):
    assert "no preset or file named" in cli("run", "other", status=2)
    monkeypatch.delenv("LLAMADIAL_SERVER")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "engine install" in cli("run", preset, status=2)


def test_sigterm_ends_it_while_nobody_reads_its_log(preset):
    import fcntl

    reading, writing = os.pipe()
    fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, 4096)
    command = [sys.executable, "-m", "llamadial", "run", preset, "--", "-t", "1"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=writing) as run:
        try:
            while select.select([], [writing], [], 0)[1] and run.poll() is None:
                time.sleep(0.05)
            time.sleep(0.3)
            run.terminate()
            assert run.wait(20) == 0
        finally:
            run.kill()
            os.close(reading)
            os.close(writing)
