"""Lists what Llamadial's tables lack, or say differently, against a llama.cpp source tree and its llama-server.

    python -m tests.upstream SOURCE_DIR LLAMA_SERVER

Exits 1 when it lists anything.
"""

import ctypes
import re
import subprocess
import sys
from pathlib import Path

from llamadial.config.options import BY_ENV, BY_SPELLING, OPTIONS
from llamadial.fit.memory.attention import CACHE_TYPES
from llamadial.fit.memory.projector import IMAGES
from llamadial.models.architectures import ARCHITECTURES
from llamadial.models.tensors import TYPE_NAMES, TYPES
from llamadial.server.builds.help import engine_of, read_help


def flags(entries):
    for entry in entries:
        if "has been removed" not in entry.text:
            yield from (f"flags.yaml lacks {flag}" for flag in entry.spellings if flag not in BY_SPELLING)
            variables = re.findall(r"\(env: (\w+)\)", entry.text)
            yield from (f"flags.yaml lacks the variable {name}" for name in variables if name not in BY_ENV)
    engine = engine_of(entries, None)
    yield from (f"cache-types.yaml lacks {name}" for name in sorted(engine.cache_types - CACHE_TYPES.keys()))
    methods = sorted(engine.spec_types - set(OPTIONS["spec-type"].choices))
    yield from (f"flags.yaml lacks the --spec-type {name}" for name in methods)


def types(source, library=None):
    """With ggml's library, their sizes are compared too."""
    for name, number in re.findall(r"^ +GGML_TYPE_(\w+) += (\d+),", (source / "ggml/include/ggml.h").read_text(), re.M):
        if name == "COUNT":
            continue
        name, number = name.lower(), int(number)
        row = [number, library.ggml_blck_size(number), library.ggml_type_size(number)] if library else [number]
        if TYPE_NAMES.get(number) != name or row[1:] not in ([], [TYPES[name].block, TYPES[name].size]):
            yield f"tensor-types.yaml should have {name}: {row}"


def architectures(source):
    text = (source / "src/llama-arch.cpp").read_text()

    def listed(function):
        body = re.search(rf"^bool {function}\(.*?^}}", text, re.M | re.S)
        return set(re.findall(r"case LLM_ARCH_(\w+):", body[0])) if body else None

    recurrent = (listed("llm_arch_is_recurrent") or set()) | (listed("llm_arch_is_hybrid") or set())
    rollback, unsplit = listed("llm_arch_supports_rs_rollback"), listed("llm_arch_supports_sm_tensor")
    for symbol, name in re.findall(r'{ *LLM_ARCH_(\w+), *"([\w.-]+)"', text):
        if not (rules := ARCHITECTURES.get(name)):
            yield f"architectures.yaml lacks {name}"
            continue
        if symbol in recurrent and not rules.recurrent and rules.sparse != "dsv4":
            yield f"architectures.yaml should say which blocks of {name} are recurrent"
        if rollback is not None and rules.rollback != (symbol in rollback):
            yield f"architectures.yaml should have rollback: {str(symbol in rollback).lower()} for {name}"
        if unsplit is not None and rules.tensor_split == (symbol in unsplit):
            yield f"architectures.yaml should have tensor_split: {str(symbol not in unsplit).lower()} for {name}"


def projectors(source):
    """Only those whose warm-up image is not the one in their header need a row."""
    names = dict(re.findall(r'{ *PROJECTOR_TYPE_(\w+), *"([\w.-]+)"', (source / "tools/mtmd/clip-impl.h").read_text()))
    cases = re.findall(
        r"((?:case PROJECTOR_TYPE_\w+:\s*)+)(.*?)break;", (source / "tools/mtmd/clip.cpp").read_text(), re.S
    )
    for labels, body in cases:
        for symbol in re.findall(r"PROJECTOR_TYPE_(\w+)", labels) if "set_warmup_n_tokens(" in body else ():
            if names.get(symbol) not in IMAGES:
                yield f"projectors.yaml lacks {names.get(symbol)}"


def ggml_beside(server):
    found = [*server.parent.glob("*ggml-base.[sd]*"), *server.parent.parent.glob("lib/*ggml-base.so")]
    return ctypes.CDLL(str(found[0])) if found else None


def main(source, server):
    source, server = Path(source), Path(server).resolve()
    helped = subprocess.run([server, "--help"], capture_output=True, text=True, check=True, timeout=60)
    entries = read_help(helped.stdout.splitlines())
    lacking = [*flags(entries), *types(source, ggml_beside(server)), *architectures(source), *projectors(source)]
    print(*lacking or ["The tables have everything."], sep="\n")
    return int(bool(lacking))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) == 3 else __doc__)
