"""The memory of a multimodal projector. Sizes are bytes."""

import math
from functools import lru_cache

import msgspec

from llamadial.base.stored import resource
from llamadial.config.config import Config
from llamadial.fit import features
from llamadial.fit.memory.devices import card_named, named_cards
from llamadial.fit.result import HOST
from llamadial.fit.scenario import Scenario
from llamadial.models.layout import Layout

_AUDIO_POSITIONS = 1500  # thirty seconds


class _Image(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    tokens: int
    merge: int


IMAGES = resource("projectors.yaml", dict[str, _Image])


def projector_device(scenario: Scenario, config: Config) -> int:
    """Return the projector's device, which by default is this PC's first card, whatever -ts and -mg say.

    Follows `common_params_parse_ex` in common/arg.cpp.
    """
    named = named_cards(scenario.machine, config)
    chosen = config.get("mmproj-device") or config.env.get("MTMD_BACKEND_DEVICE")
    if not chosen and scenario.engine.has(features.PROJECTOR_FOLLOWS_DEVICE):
        chosen = config.get("device").partition(",")[0]
    if not config.enabled("mmproj-offload", True) or not named or chosen in ("none", "CPU"):
        return HOST
    if chosen:
        return card_named(chosen, named, "--mmproj-device")
    gpus = scenario.machine.gpus
    return min(named.values(), key=lambda card: (gpus[card].integrated, gpus[card].endpoint is not None))


@lru_cache(maxsize=32)
def projector_compute(projector: Layout, flash_attn: bool, most_tokens: int) -> int:
    """Return the size of the projector's compute buffers: one for its image encoder and one for its audio encoder."""
    return _encoder(projector, "vision", _patches(projector, most_tokens), flash_attn) + _encoder(
        projector, "audio", _AUDIO_POSITIONS, flash_attn
    )


def _patches(projector: Layout, most_tokens: int) -> int:
    """Return the patches of the image that sizes the buffer.

    Follows `set_warmup_n_tokens` in tools/mtmd/clip-model.h.
    """
    keys = projector.keys
    if image := IMAGES.get(str(keys.get("projector_type") or keys.get("vision.projector_type"))):
        merge = keys.number("vision.spatial_merge_size") or keys.number("vision.projector.scale_factor") or image.merge
        tokens = math.isqrt(most_tokens) ** 2 if 0 < most_tokens < image.tokens else image.tokens
        return tokens * merge**2
    return (keys.number("vision.image_size") // (keys.number("vision.patch_size") or 16)) ** 2


def _encoder(projector: Layout, part: str, positions: int, flash_attn: bool) -> int:
    """Return the compute buffer of one encoder, which is what one block of `build_vit` in tools/mtmd/clip.cpp needs.

    The three tensors as wide as the embedding are fitted to Qwen3.5's projector.
    """
    keys = projector.keys
    n_embd, inner = keys.number(f"{part}.embedding_length"), keys.number(f"{part}.feed_forward_length")
    gated = any(tensor.name.startswith(f"{part[0]}.blk.0.ffn_gate") for tensor in projector.tensors)
    width = (3 if gated else 1) * inner + 3 * n_embd
    if not flash_attn:
        width = max(width, keys.number(f"{part}.attention.head_count") * positions + 4 * n_embd)
    window_mask = 6 * positions**2 if keys.number(f"{part}.n_wa_pattern") else 0  # at f32, and cast to f16
    return 4 * positions * width + window_mask
