"""Loads what the solver returns on virtual GPUs, then the same with one more block on a card, then llama.cpp's --fit.

    python -m tests.fit.solver_loads LLAMA_SERVER MODEL_DIR

MODEL_DIR holds the skeletons. The server must be build 9222 with Vulkan. Exits 1 when a check fails.
"""

import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

from llamadial.app.launch.scenario import scenario_for
from llamadial.base.units import MIB
from llamadial.config import groups
from llamadial.config.argv import from_args, to_args
from llamadial.fit.compat.pin import pinned
from llamadial.fit.engine import Engine
from llamadial.fit.solver.goals import fastest_placement
from llamadial.fit.solver.placement import best_placement
from llamadial.hardware.cards import gpu_named
from llamadial.hardware.machine import Machine
from tests.support.record import summary
from tests.support.vgpu import vgpu

QWEN, Q8 = "Qwen3.5-35B-A3B-Q4_K_M", "-ctk q8_0 -ctv q8_0"
CASES = [  # model, cards, margin, flags
    (QWEN, ["RTX 4060 Ti:16380:600"], 512, "-c 65536 -np 2 -kvu -b 1024 -ub 512"),
    (QWEN, ["RTX 3060:12288:400"], 256, f"-c 131072 -np 1 {Q8}"),
    (QWEN, ["RTX 4070 Laptop:8188"], 512, "-c 32768 -ub 2048"),
    (QWEN, ["GTX 1650:4096:200"], 256, "-c 131072"),
    (QWEN, ["RTX 5060 Ti:16311"], 1024, "-c 65536 --mmproj mmproj-Qwen3.5-35B-A3B-F16.gguf"),
    (QWEN, ["RTX 3060:12288:600", "RTX 4060:8188"], 512, "-c 65536"),
    (QWEN, ["RTX 4090:24564:600", "RTX 5090:32607"], 512, f"-c 524288 -np 2 {Q8}"),
    ("Qwen3.5-35B-A3B-Q6_K", ["RTX 3090:24576"], 512, "-c 262144 -np 1"),
    ("Qwen3.5-35B-A3B-Q6_K", ["RTX 3070:8192:500", "RTX 3060:12288", "GTX 1060:6144"], 384, "-c 32768"),
    (
        "Qwen3.6-35B-A3B-MTP-Q4_K_M",
        ["RTX 5080:16303"],
        512,
        "-c 32768 -np 1 --spec-type draft-mtp --spec-draft-n-max 3",
    ),
    ("Qwen3-30B-A3B-Q4_K_M", ["RTX 4070:12282:300"], 512, f"-c 40960 {Q8}"),
    ("Qwen3-30B-A3B-Q4_K_M", ["RTX 3070:8192", "RTX 3070:8192"], 256, "-c 32768 -ub 1024"),
    ("gemma-4-26B-A4B-Q4_K_M", ["RTX 4070:12282"], 512, "-c 131072 -np 1"),
    ("gemma-4-26B-A4B-Q4_K_M", ["GTX 1060:6144", "RTX 3080:10240:700"], 512, "-c 32768"),
    ("gpt-oss-20b-MXFP4", ["RTX 4060:8188:450"], 128, "-c 32768"),
    ("gpt-oss-20b-MXFP4", ["GTX 1650:4096"] * 4, 256, "-c 65536"),
    ("GLM-4.7-Flash-Q4_K_M", ["RX 9070 XT:16304:800"], 512, "-c 65536"),
    ("GLM-4.7-Flash-Q4_K_M", ["Arc B580:12216", "Arc A750:8128"], 1024, f"-c 100000 {Q8}"),
    ("gemma-4-31B-Q4_K_M", ["RTX 5080:16303:500"], 512, "-c 16384 -np 1"),
    ("Qwen3.5-27B-IQ3_XXS", ["RTX 3070:8192", "GTX 1650:4096"], 256, f"-c 65536 {Q8}"),
    ("Llama-3.1-8B-Q4_K_M", ["RTX 4060:8188:600"], 512, "-c 65536"),
]


def scenario_of(config, cards, margin_mib):
    gpus = tuple(gpu_named(name, *map(float, sizes)) for name, *sizes in (card.split(":") for card in cards))
    scenario = scenario_for(config, Machine(gpus, "vulkan", windows=False), Engine(9222))
    return replace(scenario, margin_mib=margin_mib, overheads={})


def loaded(server, cards, words):
    """What each card holds, by kind, once the server listens; None if it did not get that far."""
    command = [server, *words, "--no-warmup", "-lv", "4", "--host", "127.0.0.1", "--port", "0"]
    env, lines = os.environ | vgpu.environment(cards), []
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        for raw in process.stdout:
            lines.append(raw.decode(errors="replace"))
            if "fitting params to free memory took" in lines[-1]:  # the loads so far were its trials
                lines.clear()
            elif "listening on" in lines[-1]:
                process.kill()
                break
    devices = summary(lines).get("devices")
    return devices and [devices.get(f"Vulkan{card}", {}) for card in range(len(cards))]


def real_spare_mib(server, cards, scenario, config, estimate):
    """The least on any card: its free memory, less the logged buffers and a real driver's overhead."""
    held = loaded(server, cards, to_args(pinned(scenario, config)))
    if held is None:
        return -float("inf")
    rows = zip(scenario.machine.gpus, held, estimate.gpus, strict=True)
    return min(gpu.total_mib - gpu.busy_mib - sum(mib.values()) - use.overhead_mib for gpu, mib, use in rows)


def one_more_block(scenario, config):
    """With the best split for it, or None if all is on the cards."""
    layers, experts = config.integer("n-gpu-layers", 0), config.integer("n-cpu-moe", 0)
    if layers > scenario.model.n_blocks and not experts:
        return None
    more = {"n-gpu-layers": layers + 1} if layers <= scenario.model.n_blocks else {"n-cpu-moe": experts - 1}
    return best_placement(scenario, config.with_flags(more), groups.PLACEMENT - {"tensor-split"})


def edge(server, model, cards, margin_mib, flags):
    """The solution, what it really leaves spare, and what one more block really would."""
    config = from_args(["-m", str(model), *flags.split()])
    scenario = scenario_of(config, cards, margin_mib)
    solution = fastest_placement(scenario, config)
    more = one_more_block(scenario, solution.config)
    spare = real_spare_mib(server, cards, scenario, solution.config, solution.estimate)
    return solution, spare, more and real_spare_mib(server, cards, scenario, *more)


def beside_fit(server, margin_mib):
    """MiB of weights on a 16 GB card by the solver and by --fit, and the size of one block's experts."""
    cards, config = ["RTX 4060 Ti:16380:600"], from_args(["-m", f"{QWEN}.gguf", "-c", "65536"])
    scenario = scenario_of(config, cards, margin_mib)
    ours = to_args(pinned(scenario, fastest_placement(scenario, config).config))
    theirs = [*to_args(config), "--fit", "on", "--fit-target", str(margin_mib)]
    weights = [loaded(server, cards, words)[0]["model"] for words in (ours, theirs)]
    return *weights, scenario.model.blocks[0].expert_size / MIB


def main(server, models):
    server = Path(server).absolute()
    os.chdir(models)
    passed = []
    for model, cards, margin, flags in CASES:
        solution, spare, more = edge(server, f"{model}.gguf", cards, margin, flags)
        passed.append(solution.fits and spare >= 0 and (more is None or more < margin))
        chosen = {name: value for name, value in solution.config.flags.items() if name in groups.PLACEMENT}
        print(
            f"{'ok  ' if passed[-1] else 'FAIL'} {model} on {' + '.join(cards)}, {flags}: {chosen}; margin {margin}, "
            f"spare {solution.estimate.spare_mib:.0f} estimated and {spare:.0f} real, "
            f"with one more block {'-' if more is None else format(more, '.0f')}",
            flush=True,
        )
    for margin in 256, 512, 1024:
        ours, theirs, block = beside_fit(server, margin)
        passed.append(0 < theirs <= ours + block)
        print(
            f"{'ok  ' if passed[-1] else 'FAIL'} margin {margin}: {ours:.0f} MiB of weights on the card, "
            f"{theirs:.0f} with --fit; a block is {block:.0f}",
            flush=True,
        )
    return not all(passed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) == 3 else __doc__)
