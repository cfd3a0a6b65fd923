"""Draws cases for `record.py`: every skeleton in turn, with random flags and cards.

python -m tests.support.random_cases SEED COUNT [current]

`current` adds the models and flags that build 9222 lacks, and leaves out --no-op-offload, under which
`record.py --held` would wait for the CPU to read the prompt. A case whose cache and buffers in RAM are estimated at
over 4 GiB is drawn again, since those are really allocated.
"""

import random
import sys
from itertools import cycle, islice

from tests.fit.memory_accuracy import priced
from tests.support import further_skeletons, skeleton, sparse_skeletons

MODELS = {
    name: build
    for name, build in (skeleton.MODELS | further_skeletons.MODELS | sparse_skeletons.MODELS).items()
    if not name.startswith(("mmproj", "tiny", "mtp-", "dflash-", "dspark-"))
}
SMALL = "-md dense-0.6B-Q4_K_M.gguf --spec-type draft-simple"
DRAFTS = {
    "Qwen3.5-35B-A3B-Q4_K_M": ["-md mtp-Qwen3.6-35B-A3B-Q4_K_M.gguf", "-md dflash-Qwen3.5-35B-A3B-Q4_K_M.gguf"],
    "Qwen3.5-27B-Q4_K_M": ["", "-md dspark-Qwen3.5-27B-Q4_K_M.gguf"],
    "gemma-4-26B-A4B-Q4_K_M": ["", "-md mtp-gemma-4-26B-A4B-Q4_K_M.gguf --spec-type draft-mtp"],
    "Qwen3-30B-A3B-Q4_K_M": ["", SMALL, f"{SMALL} --spec-draft-n-max 16 -ctkd q8_0 -ctvd q8_0"],
    "Qwen3-32B-Q4_K_M": ["", "-md Qwen3-0.6B-Q4_K_M.gguf --spec-type draft-simple"],
}
EXTRAS = ["--spec-type ngram-mod", "--spec-type ngram-simple", "--embeddings --pooling last", "-bs", *[""] * 14]
CACHES = ["", "", "", "", *["-ctk q8_0 -ctv q8_0"] * 3, "-ctk q4_0 -ctv q4_0", "-fa off"]
CURRENT_CACHES = ["-ctk q8_0 -ctv q4_0", "-ctk bf16 -ctv bf16", "-ctk q8_0"]


def placement(draw, blocks, moe, current):
    some = draw.randint(1, blocks)
    experts = [
        f"-ncmoe {some}",
        f"-ncmoe {some}",
        "-cmoe",
        f"-cmoe -ngl {some}",
        r"-ot 'blk\.[12][0-9]\.ffn_(up|down)_exps=CPU'",
    ]
    dense = [f"-ngl {some}", r"-ot 'blk\.\d*[05]\.ffn_(up|gate|down)\.=CPU'", *[f"-ncffn {some}"] * current]
    return draw.choice(["", "", "", f"-ngl {some}", *(experts if moe else dense)])


def case(draw, name, current):
    model = MODELS[name]().layout(name)
    cards = draw.choice([1, 1, 1, 1, 1, 2, 2, 3])
    cache = draw.choice(CACHES + CURRENT_CACHES * (current and bool(model.widest_values[1])))
    contexts = [4096, 8192, 16384] if "off" in cache else [8192, 20000, 32768, 50000, 65536, 100000, 131072]
    flags = [
        f"-c {draw.choice(contexts)}",
        draw.choice(["", "", "-np 1", "-np 1", "-np 1", "-np 1", "-np 2", "-np 3", "-np 2 -kvu", "-np 8"]),
        draw.choice(["", "", "", "-ub 128", "-ub 256", "-ub 768", "-ub 1024", "-ub 2048", "-b 4096 -ub 4096"]),
        cache,
        placement(draw, model.n_blocks, model.is_moe, current),
        draw.choice(["-nkvo", "--swa-full", "" if current else "--no-op-offload", *[""] * 17]),
    ]
    if current and cards > 1 and "off" not in cache and model.rules.tensor_split and draw.random() < 0.4:
        flags[4:] = ["-sm tensor"]
    flags.append(f"-ts {','.join(str(draw.randint(1, 5)) for _ in range(cards))}" if cards > 1 else "")
    if not model.rules.cache:
        flags.append("--embeddings --pooling mean")
    elif "MTP" in name:
        flags.append(f"--spec-type draft-mtp --spec-draft-n-max {draw.randint(1, 4)}")
    elif current:
        flags.append(draw.choice(DRAFTS.get(name, EXTRAS)))
    text = " ".join(filter(None, flags))
    host = priced({"model": name, "cards": [200000] * cards, "flags": text}, "cuda", 11434 if current else 9222).host
    if host.cache_mib + host.compute_mib > 4096:
        return case(draw, name, current)
    return f"{name} | {' '.join(['200000'] * cards)} | {text}"


def main(seed, count, current=""):
    draw = random.Random(int(seed))
    names = [name for name in MODELS if current or name not in sparse_skeletons.MODELS]
    for name in islice(cycle(names), int(count)):
        print(case(draw, name, bool(current)))


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) in (3, 4) else sys.exit(__doc__)
