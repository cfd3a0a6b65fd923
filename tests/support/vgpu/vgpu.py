#!/usr/bin/env python3
"""Run a command on virtual GPUs of any size, on a Linux machine that has none.

    vgpu.py "NAME:TOTAL_MIB[:BUSY_MIB]" ... -- COMMAND ...
    vgpu.py "NVIDIA GeForce RTX 4060 Ti:16380:600" -- llama-server --list-devices

A Vulkan build of llama.cpp sees discrete cards Vulkan0, Vulkan1, ..., allocates on them and runs
out of memory when one is full. NVML reports the same cards and the same allocations. BUSY_MIB is
what a desktop already holds. The cards compute nothing and cost no RAM: placement, sizes and
failures are llama.cpp's own, while generated text and speeds mean nothing.
Needs Debian's gcc, libvulkan-dev and mesa-vulkan-drivers.
"""

import ctypes
import hashlib
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent


def compiled(source: str, target: Path, *flags: str) -> Path:
    if not target.exists():
        draft = target.with_name(f"{os.getpid()}.draft")
        subprocess.run(["gcc", "-O1", "-shared", "-fPIC", *flags, HERE / source, "-o", draft, "-ldl"], check=True)
        draft.replace(target)
    return target


def library_folder() -> Path:
    """The folder of the compiled libraries, with the NVML one in it."""
    sources = b"".join(path.read_bytes() for path in sorted(HERE.glob("*.[ch]")))
    cache = Path(tempfile.gettempdir(), f"virtual-gpus-{os.getuid()}-{hashlib.sha256(sources).hexdigest()[:12]}")
    cache.mkdir(exist_ok=True)
    compiled("nvml.c", cache / "libnvidia-ml.so.1", "-Wl,-soname,libnvidia-ml.so.1")
    return cache


def load_nvml() -> None:
    """For this process, whose LD_LIBRARY_PATH is past changing. Once loaded, a library is found by its soname."""
    ctypes.CDLL(str(library_folder() / "libnvidia-ml.so.1"))


def environment(cards: list[str]) -> dict[str, str]:
    """The variables under which a process sees these cards."""
    cache = library_folder()
    ledger = Path(tempfile.mkdtemp(dir=cache))
    env, manifests = {}, []
    for index, card in enumerate(cards):
        name, total, busy = [*card.split(":"), "0"][:3]
        env |= {f"VGPU_NAME_{index}": name, f"VGPU_TOTAL_{index}": total, f"VGPU_BUSY_{index}": busy}
        driver = compiled("driver.c", cache / f"driver{index}.so", f"-DGPU={index}")
        manifest = ledger / f"driver{index}.json"
        icd = {"library_path": str(driver), "api_version": "1.3.0"}
        manifest.write_text(json.dumps({"file_format_version": "1.0.0", "ICD": icd}))
        manifests.append(str(manifest))
    return env | {
        # Without Vulkan's graph reordering and 1 GiB chunks, compute buffers come out as in CUDA logs.
        "GGML_VK_DISABLE_GRAPH_OPTIMIZE": os.environ.get("GGML_VK_DISABLE_GRAPH_OPTIMIZE", "1"),
        "GGML_VK_SUBALLOCATION_BLOCK_SIZE": os.environ.get("GGML_VK_SUBALLOCATION_BLOCK_SIZE", str(2**40)),
        "VGPU_LEDGER": str(ledger),
        "VK_DRIVER_FILES": ":".join(reversed(manifests)),  # the loader lists the last driver first
        "VK_LOADER_DISABLE_SELECT": "1",
        "NODEVICE_SELECT": "1",
        "LD_LIBRARY_PATH": ":".join(filter(None, [str(cache), os.environ.get("LD_LIBRARY_PATH")])),
    }


def held_mib(env: dict[str, str], pid: int, n_cards: int) -> list[float]:
    """What a process that was started with this `environment` holds on each card."""
    entries = (Path(env["VGPU_LEDGER"], f"{card}.{pid}") for card in range(n_cards))
    return [round(int(path.read_text()) / 2**20, 2) if path.exists() else 0 for path in entries]


def main() -> None:
    if "--" not in sys.argv[2:-1]:
        sys.exit(__doc__)
    split = sys.argv.index("--")
    os.execvpe(sys.argv[split + 1], sys.argv[split + 1 :], os.environ | environment(sys.argv[1:split]))


if __name__ == "__main__":
    main()
