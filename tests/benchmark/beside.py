"""A large model that was planned beside a small one, loaded together with it."""

import asyncio
import json
import subprocess
import sys

from llamadial.app.presets import library
from llamadial.config.argv import from_args
from llamadial.hardware.monitor import Monitor
from tests.benchmark.common import TINY, model, report
from tests.support.running import running, small_config


def sharing_a_card():
    """The small model's long context makes it a neighbour of over 2 GiB."""
    small = small_config(model(TINY), "-c", 524_288, "--no-warmup")
    library.save_preset(library.preset_from("Small", small))
    flags = "-m", str(model()), "-c", "32768", "--port", "0", "--no-warmup"
    plan = subprocess.check_output(
        [sys.executable, "-m", "llamadial", "plan", "--beside", "Small", "--json", "--", *flags]
    )
    best = json.loads(plan)["options"][0]

    async def load_both():
        async with running(from_args(best["args"])), running(small):
            return Monitor().sample().gpus[0]

    card, planned = asyncio.run(load_both()), best["gpus"][0]
    # A virtual card has no driver, so what each of the two servers was allowed for one is taken off here.
    spare = card.total_mib - card.used_mib - 2 * planned["overhead_mib"]
    figure = f"{spare:,.0f} MiB spare; planned {planned['spare_mib']:,.0f}"
    report("The 35B beside a small model", figure, "512 MiB", spare >= 512)
