"""Weights in pinned memory, which cross to a card faster than mapped ones but which the system can never page out."""

from llamadial.config.config import Config, Value
from llamadial.fit.engine import Engine
from llamadial.fit.result import HOST, Estimate
from llamadial.fit.scenario import Scenario

_UNMAPPED_MODES = ("none", "mlock", "dio")
_RESERVE_MIB = 2048  # for the system and for programs that start later
_USUAL_GROWTH_MIB = 4096  # of checkpoints and the prompt cache; the finding `ram-growth` covers their worst case


def pins_weights(config: Config) -> bool:
    """Return whether weights in RAM go into a card's pinned host buffer, which they do unless the file is mapped.

    Follows `make_cpu_buft_list` in src/llama-model.cpp and `create_tensor` in src/llama-model-loader.cpp.
    """
    if mode := config.get("load-mode"):
        unmapped = mode in _UNMAPPED_MODES
    else:
        unmapped = not config.enabled("mmap", True) or config.enabled("direct-io")
    return unmapped and not config.enabled("no-host") and "GGML_CUDA_NO_PINNED" not in config.env


def pinning_flags(engine: Engine) -> dict[str, Value]:
    """Return the change of flags that pins the weights in RAM, spelled as this build accepts it."""
    return {"load-mode": "none", "mmap": None} if engine.accepts("load-mode") else {"mmap": False, "load-mode": None}


def room_to_pin(scenario: Scenario, estimate: Estimate) -> bool:
    """Return whether a card computes with weights that are in RAM, and there is enough RAM to pin them.

    It is false when the size of the RAM is unknown. Windows, and the Linux drivers for AMD and Intel, let a card
    address at most half of the RAM.
    """
    machine, spare = scenario.machine, estimate.host_spare_mib
    cards = (gpu for gpu, use in zip(machine.gpus, estimate.gpus, strict=True) if use.need_mib)
    if spare is None or not machine.ram_mib or all(gpu.integrated or gpu.endpoint for gpu in cards):
        return False
    if not any(layer.divided or HOST in (layer.device, layer.experts) for layer in estimate.layers):
        return False
    if (machine.windows or machine.backend != "cuda") and estimate.host.need_mib > machine.ram_mib / 2:
        return False
    return spare >= _RESERVE_MIB + min(estimate.host.growth_mib, _USUAL_GROWTH_MIB)
