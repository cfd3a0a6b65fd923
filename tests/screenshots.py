"""Photograph every page and dialog in both themes: with nothing loaded, while starting, running and failed.

    xvfb-run -s "-screen 0 2560x1440x24" .venv/bin/python -m tests.screenshots FOLDER

Set QT_SCALE_FACTOR=2 for 200%. The server is the real one, on a virtual GPU with a tiny skeleton model.
"""

import os
import sys
import tempfile
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QEvent

from tests.benchmark.common import LARGE, SERVER, in_window, until
from tests.support.skeleton import MODELS
from tests.support.vgpu import vgpu

SMALL = "tiny-hybrid-moe-Q4_K_M"


async def photograph(application):
    from llamadial.app.presets import library
    from llamadial.app.presets.sets import OnDemand, PresetSet, save_set
    from llamadial.ui import theme
    from tests.support.views import is_working, tour
    from tests.support.window import ask

    window, workspace = application.window, application.workspace

    async def in_both_themes(state, whole=False):
        for look in "light", "dark":
            theme.apply(look)

            def save(name, view, look=look):
                QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
                view.grab().save(str(OUT / f"{state}-{name.lower().replace(' ', '-')}-{look}.png"))

            if whole:
                await tour(window, save, workspace.tasks.busy)
            else:
                await until(lambda: not is_working(window.page(window.page_name)))
                save(window.page_name, window)

    await in_both_themes("empty", whole=True)
    await workspace.app.open_model({"model": f"{LARGE}.gguf"})
    workspace.tuner.edit({"ctx-size": 65536, "parallel": 2, "kv-unified": True, "batch-size": 1024, "n-cpu-moe": 15})
    await until(lambda: not workspace.tasks.busy())
    await in_both_themes("tuned")
    library.save_preset(
        library.preset_from("Daily coding", workspace.tuner.config, workspace.tuner.scenario, workspace.computer.build)
    )
    save_set("Desk", PresetSet(("Daily coding",), OnDemand(port=8123)))
    workspace.app.presets_changed.emit()
    await workspace.app.open_model({"model": f"{SMALL}.gguf"})
    workspace.tuner.edit({"ctx-size": 8192, "parallel": 2, "port": 0})
    server = await workspace.app.start_tuned()
    await in_both_themes("starting")
    await server.wait_ready()
    await ask(server, "/completion", {"prompt": "Hello " * 40, "n_predict": 40, "ignore_eos": True})
    await in_both_themes("running", whole=True)
    await workspace.pool.stop_running()
    too_long = workspace.tuner.config.with_flags({"ctx-size": 2**22, "kv-unified": True})
    await (await workspace.app.start(too_long, "Too long")).wait_ready()
    await in_both_themes("failed")


if __name__ == "__main__":
    OUT = Path(sys.argv[1]).absolute()
    OUT.mkdir(parents=True, exist_ok=True)
    os.environ |= vgpu.environment(["NVIDIA GeForce RTX 4060 Ti:16380:600"])
    vgpu.load_nvml()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for model in LARGE, SMALL:
            MODELS[model]().write(Path(f"{model}.gguf"))
        os.environ |= dict.fromkeys(("HOME", "HF_HOME", "LLAMADIAL_HOME"), folder)
        os.environ |= {"LLAMADIAL_SERVER": str(SERVER), "LLAMADIAL_RELEASES_URL": "off", "HF_HUB_OFFLINE": "1"}
        os.environ["LLAMADIAL_CONDA_CHANNEL"] = Path(folder).as_uri()
        in_window(photograph)
