#!/usr/bin/env python3
"""Check that an installed or bundled `llamadial` has all its parts, from an empty folder and with no network.

    python packaging/smoke.py PROGRAM [--server LLAMA_SERVER --model GGUF]

With a server and a model, it also plans for them, launches the plan and asks for a reply.
"""

import argparse
import contextlib
import ctypes
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

MACHINE = "--gpu", "NVIDIA GeForce RTX 4060 Ti:16380:600", "--ram", "65536", "--ram-bandwidth", "50"
MODEL = "unsloth/Qwen3.5-35B-A3B-GGUF:Q4_K_M"  # from the catalogue
PATIENCE = 120  # seconds


class Smoke:
    def __init__(self, program, folder):
        self.program, self.folder = program, folder
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("LLAMA", "HF_", "PYTH"))}
        self.env = inherited | {
            "LLAMADIAL_HOME": str(folder / "home"),
            "HF_HOME": str(folder / "hub"),
            "HF_ENDPOINT": "off",
            "LLAMADIAL_CONDA_CHANNEL": (folder / "channel").as_uri(),
        }
        if sys.platform == "linux" and "DISPLAY" not in self.env:
            self.env["QT_QPA_PLATFORM"] = "offscreen"

    @contextlib.contextmanager
    def started(self, program, *words):
        """Gives the process, and a function that reads what it has printed."""
        log = self.folder / "output"
        with log.open("wb") as output:
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": subprocess.STDOUT}
            child = subprocess.Popen([program, *words], cwd=self.folder, env=self.env, **streams)
        try:
            yield child, lambda: log.read_text("utf-8", "replace")
        finally:
            child.terminate()
            child.wait(PATIENCE)

    def says(self, *words, status=0):
        with self.started(self.program, *words) as (child, said):
            check(child.wait(PATIENCE) == status, f"llamadial {words[0]} ends with status {status}", said())
            return said()

    def commands(self):
        names = re.findall(r"(?m)^ {4}(\w+) ", self.says("--help"))
        check("fit" in names, "the help lists the commands", names)
        for name in names:
            self.says(name, "--help")

    def main_job(self):
        solved = json.loads(self.says("solve", *MACHINE, "--json", "--", "-hf", MODEL, "-c", "65536"))
        priced = json.loads(self.says("fit", *MACHINE, "--json", "--", *solved["args"]))
        check(priced["verdict"] == "fits", "the solved placement fits", priced)
        options = json.loads(self.says("plan", *MACHINE, "--json", "--", "-hf", MODEL, "-c", "65536"))["options"]
        check(options[0]["fits"] and options[0]["turn_seconds"], "the plan fits, and has a time", options)
        presets = json.loads(self.says("zoo", "list", *MACHINE, "--json"))["presets"]
        check(len(presets) > 10, "the bundled presets are there", presets)

    def downloaders(self):
        """Each gets as far as its library takes it without a source."""
        said = self.says("models", "search", "qwen", status=2)
        check("not a web address" in said, "the hub's client loads", said)
        said = self.says("engine", "install", "--source", "conda-forge", status=2)
        wine = sys.platform == "win32" and hasattr(ctypes.windll.ntdll, "wine_get_version")  # it may lack a DLL
        check("list of packages" in said or (wine and "DLL load failed" in said), "rattler loads", said)

    def window(self):
        """It opens on the page that it was left on, and soon saves that again, with its geometry."""
        program = shutil.which("llamadial-gui", path=self.program.parent) or self.program
        state = self.folder / "home" / "window.json"
        state.parent.mkdir(exist_ok=True)
        for page in "Server", "Zoo", "Models":
            state.write_text(json.dumps({"version": 1, "page": page, "flags": {"hf-repo": MODEL}}), "utf-8")
            with self.started(program) as (child, said):
                saved = until(lambda: re.search(r'"geometry": "\S+",\s*"page": "(\w+)"', state.read_text()), child)
                check(saved and saved[1] == page and "Traceback" not in said(), f"the {page} page opens", said())

    def launch(self, server, model):
        self.env["LLAMADIAL_SERVER"] = str(server)
        plan = json.loads(self.says("plan", "--json", "--", "-m", model, "-c", "512", "--port", "0"))
        with self.started(self.program, "run", "--quiet", "--", *plan["options"][0]["args"]) as (child, said):
            ready = until(lambda: re.search(r"Ready at (\S+)\. ", said()), child)
            check(ready, "the server starts", said())
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with opener.open(f"{ready[1]}/completion", b'{"prompt": "Hi", "n_predict": 2}', PATIENCE) as reply:
                check((answer := json.load(reply))["tokens_predicted"] == 2, "the server answers", answer)


def until(found, child):
    deadline = time.monotonic() + PATIENCE
    while child.poll() is None and time.monotonic() < deadline:
        with contextlib.suppress(OSError):  # Windows, while a file is being replaced
            if result := found():
                return result
        time.sleep(0.1)
    return None


def check(true, claim, evidence):
    if not true:
        sys.exit(f"Smoke test failed. Expected: {claim}. Got:\n{evidence}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in "program", "--server", "--model":
        parser.add_argument(name, type=lambda text: Path(text).absolute())
    args = parser.parse_args()
    if bool(args.server) != bool(args.model):
        parser.error("--server and --model go together")
    with tempfile.TemporaryDirectory(prefix="smöke test ", ignore_cleanup_errors=True) as folder:
        smoke = Smoke(args.program, Path(folder))
        smoke.commands()
        smoke.main_job()
        smoke.downloaders()
        smoke.window()
        if args.server:
            smoke.launch(args.server, args.model)
    print(f"{args.program} passed the smoke test.")


if __name__ == "__main__":
    main()
