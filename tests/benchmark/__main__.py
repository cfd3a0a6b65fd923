"""Measure every speed and memory target beside its baseline, and exit 1 if one is missed.

    .venv/bin/python -m tests.benchmark [PART ...]

It needs what `python3 tests/run.py` installs, and an otherwise idle machine. Under `xvfb-run` the window is painted
through X; without a display it is painted offscreen. Each part runs in a fresh process, on a virtual RTX 4060 Ti.
"""

import os
import platform
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.benchmark import beside, common, core, picks, remote, scale, service, window
from tests.support.skeleton import MODELS
from tests.support.vgpu import vgpu

PARTS = {
    "estimate": core.estimating,
    "solve": core.solving,
    "plan": core.planning,
    "picks": picks.choosing,
    "header": core.reading,
    "cli": core.command_line,
    "slider": window.dragging,
    "start": window.starting,
    "idle": window.idling,
    "beside": beside.sharing_a_card,
    "presets": scale.presets,
    "models": scale.models,
    "log": scale.log_lines,
    "service": service.serving,
    "remote": remote.driving_a_box,
}


def main(names):
    if unknown := set(names) - set(PARTS):
        sys.exit(f"No such part: {', '.join(unknown)}. There are: {', '.join(PARTS)}.")
    if common.FOLDER in os.environ:
        PARTS[names[0]]()
        return int(bool(common.missed))
    print(f"Python {platform.python_version()}, {os.cpu_count()} cores, {platform.platform()}", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        for name in common.LARGE, common.TINY:
            MODELS[name]().write(Path(folder, f"{name}.gguf"))
        env = os.environ | vgpu.environment(["NVIDIA GeForce RTX 4060 Ti:16380:600"])
        env |= {common.FOLDER: folder, "LLAMADIAL_SERVER": str(common.SERVER), "HOME": folder, "HF_HOME": folder}
        env.setdefault("QT_QPA_PLATFORM", "xcb" if "DISPLAY" in env else "offscreen")
        statuses = [
            subprocess.call([sys.executable, "-m", __package__, name], env=env | {"LLAMADIAL_HOME": f"{folder}/{name}"})
            for name in names or PARTS
        ]
    return int(any(statuses))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
