"""Loads what `llamadial plan` recommends on virtual GPUs, and has it read a prompt longer than its micro-batch.

    python -m tests.fit.plan_loads LLAMA_SERVER MODEL_DIR [CASE_NUMBER ...]

MODEL_DIR holds the skeletons. The plan is not checked by a dry run. Exits 1 when an option fails, breaks its margin, or
makes the running server warn about the cards.
"""

import asyncio
import os
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import httpx

from llamadial.app.advise.plan import plan
from llamadial.config.argv import to_args
from llamadial.fit.solver.brief import CHOSEN, Brief
from llamadial.fit.speed.turn import USES
from llamadial.hardware.monitor import Monitor
from tests.support.serving import ids, launch_of, serving
from tests.support.vgpu import vgpu

QWEN, DENSE = "Qwen3.5-35B-A3B-Q4_K_M", "Qwen3.5-27B-IQ3_XXS"
MARGIN_MIB = 512
DESKTOP = {"ram_mib": 65536, "ram_busy_mib": 0, "ram_bandwidth": 55, "cores": 8}  # a skeleton takes next to no RAM
ABOUT_CARDS = {"cards-unbalanced", "vram-full", "vram-spill"}
CASES = [  # model, cards, use, context
    (DENSE, ["RTX 4060 Ti:16380:600"], "chat", 102400),
    (QWEN, ["RTX 4060 Ti:16380:600"], "agent", 65536),
    (QWEN, ["RTX 4070 Laptop:8188"], "documents", 32768),
    ("Qwen3.5-35B-A3B-Q6_K", ["RTX 3090:24576:600", "RTX 3060:12288"], "agent", 200000),
    ("Qwen3.6-35B-A3B-MTP-Q4_K_M", ["RTX 5090:32607:800"], "chat", 131072),
    ("Qwen3-30B-A3B-Q4_K_M", ["RTX 3070:8192:500", "RTX 3070:8192"], "agent", 40960),
    ("gemma-4-26B-A4B-Q4_K_M", ["RTX 4070:12282:300"], "documents", 131072),
    ("gemma-4-31B-Q4_K_M", ["RTX 3090:24576:600"], "agent", 65536),
    ("gpt-oss-20b-MXFP4", ["RTX 3060:12288:600"], "agent", 65536),
    ("GLM-4.7-Flash-Q4_K_M", ["RTX 5060 Ti:16311:800"], "chat", 65536),
    ("Llama-3.1-8B-Q4_K_M", ["RTX 4060:8188:600"], "documents", 32768),
    (DENSE, ["RTX 3060:12288:600"], "agent", 49152),
    (DENSE, ["RTX 3070:8192:500", "GTX 1060:6144", "GTX 1650:4096"], "chat", 65536),
    (QWEN, ["RTX 3090:24576:600", "RTX 3060:12288"], "agent", 200000),
    ("Qwen3.5-35B-A3B-Q6_K", ["GTX 1660:6144:500", "RTX 4080:16376"], "documents", 65536),
    ("Llama-3.3-70B-Q4_K_M", ["RTX 3090:24576:600", "RTX 3090:24576"], "chat", 32768),
]


async def served(model, use, tokens, margin_mib=MARGIN_MIB):
    """On the cards that are plugged in: the option, the tokens read, the least that a card has free, and warnings."""
    launch = await launch_of(model)
    ram = replace(launch.scenario.machine, **DESKTOP)
    launch = launch.with_scenario(replace(launch.scenario, machine=ram, margin_mib=margin_mib))
    option = (await plan(launch, Brief(USES[use], tokens))).options[0]
    prompt = [5] * (option.launch.estimate.shape.n_ubatch + 40)
    async with serving(option.launch) as session, httpx.AsyncClient(timeout=900, trust_env=False) as client:
        reply = await client.post(f"{session.url}/completion", json={"prompt": prompt, "n_predict": 2})
        free = min(card.total_mib - card.used_mib for card in Monitor().sample().gpus)
        await session.telemetry.examine()
        warnings = ABOUT_CARDS.intersection(ids(session.telemetry.findings))
    return option, reply.json()["timings"]["prompt_n"], free, warnings


def main(server, models, *numbers):
    vgpu.load_nvml()
    passed = []
    for model, cards, use, tokens in [CASES[int(number)] for number in numbers] or CASES:
        with tempfile.TemporaryDirectory() as home:  # so that no load teaches the next, or the user's own estimates
            os.environ |= vgpu.environment(cards) | {"LLAMADIAL_SERVER": server, "LLAMADIAL_HOME": home}
            option, read, free, warnings = asyncio.run(served(Path(models, f"{model}.gguf"), use, tokens))
        chosen = " ".join(to_args(option.launch.config.only({*CHOSEN, "device"})))
        estimate = option.launch.estimate
        passed.append(option.fits and read > estimate.shape.n_ubatch and free >= MARGIN_MIB and not warnings)
        print(
            f"{'ok  ' if passed[-1] else 'FAIL'} {model} on {' + '.join(cards)} for {use} at {tokens}: "
            f"{chosen}. Read {read} tokens, and had {free:.0f} MiB free against "
            f"{min(estimate.gpu_spare_mib):.0f} planned. {' '.join(warnings)}",
            flush=True,
        )
    return not all(passed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) >= 3 else __doc__)
