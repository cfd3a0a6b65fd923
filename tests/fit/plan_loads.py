"""Loads what `llamadial plan` recommends on virtual GPUs, and has it read a prompt longer than its micro-batch.

    python -m tests.fit.plan_loads LLAMA_SERVER MODEL_DIR [CASE_NUMBER ...]

MODEL_DIR holds the skeletons. The plan is not checked by a dry run. Exits 1 when an option fails, breaks its margin, or
makes the running server warn about the cards, or when a case of `KINDS` no longer gets its kind of option. Pinned
weights take real RAM, up to 20 GiB in some of `CASES`.
"""

import asyncio
import os
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import httpx

from llamadial.app.advise.plan import plan
from llamadial.app.host.models.quants import variant_in, variants_here
from llamadial.config.argv import from_args, to_args
from llamadial.fit.solver.request import CHOSEN, PlanRequest
from llamadial.fit.speed.turn import USES
from llamadial.hardware.monitor import Monitor
from tests.support.serving import ids, launch_of, serving
from tests.support.skeleton import MODELS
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
MTP, WITH_HEAD = "Qwen3.6-35B-A3B-MTP-Q4_K_M", "Headed-35B-A3B-Q4_K_M"
KINDS = [  # the same, then the option's label and what its flags must hold; for a CUDA build with all of these
    ("gpt-oss-20b-MXFP4", ["RTX 4070:12282:600"], "agent", 65536, "Recommended", "--load-mode none"),
    (f"{QWEN} --load-mode mmap", ["RTX 4060 Ti:16380:600"], "documents", 65536, "Recommended", "-ub 8192"),
    (DENSE, ["RTX 5060 Ti:16311:600", "RTX 5060 Ti:16311"], "agent", 131072, "Recommended", "-sm tensor"),
    ("gemma-4-31B-Q4_K_M", ["RTX 4060 Ti:16380:5000", "RTX 4060 Ti:16380"], "chat", 32768, "Recommended", "-sm tensor"),
    ("Llama-3.1-8B-Q4_K_M", ["Tesla P100:16384", "RTX 4070:12282:600"], "agent", 40960, "Recommended", "-dev CUDA1 "),
    (MTP, ["RTX 4080:16376:600", "RTX 3060:12288"], "chat", 65536, "Recommended", "-dev CUDA1,CUDA0"),
    (MTP, ["RTX 3090:24576:600"], "chat", 131072, "Recommended", "--spec-type draft-mtp"),
    (WITH_HEAD, ["RTX 3090:24576:600"], "chat", 32768, "Recommended", "mtp-Headed"),
    (DENSE, ["RTX 3060:12288:600"], "agent", 65536, "Recommended", "-ncffn"),
    ("Qwen3.5-35B-A3B-Q6_K", ["RTX 3090:24576:600"], "agent", 65536, "Fastest", "Q4_K_M"),
]


def write_with_head(folder):
    """Write the 35B without MTP blocks and, beside it, its MTP block as a separate head."""
    MODELS[QWEN]().write(path := Path(folder, f"{WITH_HEAD}.gguf"))
    head = MODELS[MTP]()
    head.tensors = {name: one for name, one in head.tensors.items() if "blk." not in name or "blk.40." in name}
    head.write(path.with_name(f"mtp-{path.name}"))
    return path


async def served(model, use, tokens, margin_mib=MARGIN_MIB, label="Recommended", flags=""):
    """On the cards that are plugged in: the option, the tokens read, the least that a card has free, and warnings."""
    launch = await launch_of(model, flags)
    ram = replace(launch.scenario.machine, **DESKTOP)
    launch = launch.with_scenario(replace(launch.scenario, machine=ram, margin_mib=margin_mib))
    files = [] if label == "Recommended" else list(variants_here(variant_in(launch.asked)))
    options = (await plan(launch, PlanRequest(USES[use], tokens, set(from_args(flags.split()).flags)), files)).options
    option = next((one for one in options if one.label == label), options[0])
    least = 8192 if launch.scenario.machine.backend == "cuda" else 0  # a virtual Vulkan card really computes
    prompt = [5] * (max(option.launch.estimate.shape.n_ubatch, least) + 40)
    async with serving(option.launch) as session, httpx.AsyncClient(timeout=900, trust_env=False) as client:
        reply = await client.post(f"{session.url}/completion", json={"prompt": prompt, "n_predict": 2})
        free = min(card.total_mib - card.used_mib for card in Monitor().sample().gpus)
        await session.telemetry.examine()
        warnings = ABOUT_CARDS.intersection(ids(session.telemetry.findings))
    return option, reply.json()["timings"]["prompt_n"], free, warnings


def main(server, models, *numbers):
    vgpu.load_nvml()
    passed = []
    cases = [*((*case, "Recommended", "") for case in CASES), *KINDS]
    for model, cards, use, tokens, label, wanted in [cases[int(number)] for number in numbers] or cases:
        with tempfile.TemporaryDirectory() as home:  # so that no load teaches the next, or the user's own estimates
            for key in [key for key in os.environ if key.startswith(("VGPU_NAME", "VGPU_TOTAL", "VGPU_BUSY"))]:
                del os.environ[key]  # or a case would see the further cards of the one before
            os.environ |= vgpu.environment(cards) | {"LLAMADIAL_SERVER": server, "LLAMADIAL_HOME": home}
            name, _, flags = model.partition(" ")
            path = write_with_head(home) if name == WITH_HEAD else Path(models, f"{name}.gguf")
            option, read, free, warnings = asyncio.run(served(path, use, tokens, label=label, flags=flags))
        shown = to_args(option.launch.config.only({*CHOSEN, "spec-draft-model"}))
        chosen, estimate = " ".join([option.launch.scenario.model.quant, *shown]), option.launch.estimate
        served_well = option.fits and read > estimate.shape.n_ubatch and free >= MARGIN_MIB and not warnings
        passed.append(served_well and wanted in chosen)
        print(
            f"{'ok  ' if passed[-1] else 'FAIL'} {model} on {' + '.join(cards)} for {use} at {tokens}: "
            f"{chosen}. Read {read} tokens, and had {free:.0f} MiB free against "
            f"{min(estimate.gpu_spare_mib):.0f} planned. {' '.join(warnings)}",
            flush=True,
        )
    return not all(passed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) >= 3 else __doc__)
