"""How -sm tensor cuts a layer across the cards: only between whole heads and whole quant blocks.

Follows `llama_meta_device_get_split_state` in src/llama-model.cpp. Every card holds a whole copy of what is not cut.
"""

import math
import re
from collections import Counter
from itertools import accumulate, pairwise
from typing import NamedTuple

from llamadial.models.blocks import Block
from llamadial.models.layout import Layout, kept_with_layout
from llamadial.models.tensors import TYPES, Tensor

_MIXER = re.compile(r"attn_(q|k|v|qkv|gate|output)\.weight|ssm_(alpha|beta|ba|conv1d|out)\.weight")
_FFN = re.compile(r"ffn_(up|gate|gate_up|down)(_exps)?\.weight|^output\.weight")
_COMPRESSED_MIXER = re.compile(r"attn_(q_b|output_a|output_b)\.weight")  # DeepSeek V4, which also cuts shared experts
_COMPRESSED_FFN = re.compile(r"ffn_(up|gate|down)_(exps|shexp)\.weight")


class Cut(NamedTuple):
    """Each card's fraction of one layer, in the order of -ts."""

    mixer: tuple[float, ...]  # of the matrices of its attention or recurrent step
    ffn: tuple[float, ...]  # of its FFN's matrices, or of the output matrix
    cache: tuple[float, ...]


def cut_sizes(model: Layout, tensors: list[Tensor]) -> tuple[int, int]:
    """Return the bytes of these tensors that are divided by `Cut.mixer`, and those divided by `Cut.ffn`."""
    mixer, ffn = (_COMPRESSED_MIXER, _COMPRESSED_FFN) if model.rules.sparse == "dsv4" else (_MIXER, _FFN)
    return sum(t.size for t in tensors if mixer.search(t.name)), sum(t.size for t in tensors if ffn.search(t.name))


@kept_with_layout
def cuts_of(model: Layout, shares: tuple[float, ...]) -> tuple[Cut, ...]:
    """Return each card's fraction of each block, then of the output layer.

    Among blocks of one type, the card that gets the remainder rotates.
    """
    turns: Counter[tuple[bool, bool]] = Counter()
    cuts, whole = [], (1.0,) * len(shares)
    for block in model.blocks:
        alike = bool(block.state_size), bool(block.window)
        turn, turns[alike] = turns[alike], turns[alike] + 1
        down = block.tensors.get("ffn_down.weight") or block.tensors.get("ffn_down_exps.weight")
        mixer = _fractions(*_mixer_grain(model, block, len(shares)), shares, turn)
        ffn = _fractions(down.shape[0] if down else 0, math.lcm(_quant_block(down), 128), shares, turn)
        mirrored = model.rules.sparse == "dsv4" or (block.state_size and "ssm_out.weight" not in block.tensors)
        cuts.append(Cut(mixer, ffn, whole if mirrored else mixer))
    return (*cuts, Cut(whole, _fractions(model.n_vocab, 1, shares, 0), whole))


def _mixer_grain(model: Layout, block: Block, n_cards: int) -> tuple[int, int]:
    """Return the width of a block's attention or recurrent step, and the unit in which cards share it."""
    if model.rules.sparse == "dsv4":
        return model.keys.number("attention.output_group_count"), 1
    if block.state_size:
        head, grain = model.keys.number("ssm.state_size"), _quant_block(block.tensors.get("ssm_out.weight"))
        return head * model.keys.number("ssm.group_count"), math.lcm(grain, 128, head)
    group = block.heads // (block.kv_heads or 1) * block.key_length
    grain = _quant_block(block.tensors.get("attn_output.weight"))
    while grain < 128 and grain * n_cards < group:
        grain *= 2
    return block.heads * block.key_length, math.lcm(group, grain)


def _quant_block(tensor: Tensor | None) -> int:
    return TYPES[tensor.type].block if tensor and tensor.type in TYPES else 1


def _fractions(width: int, grain: int, shares: tuple[float, ...], turn: int) -> tuple[float, ...]:
    if not width or not grain:
        return tuple(share / sum(shares) for share in shares)
    turn %= len(shares)
    *sums, total = accumulate(shares[turn:] + shares[:turn])
    ends = [int(width * part / total) // grain * grain for part in sums]
    fractions = [(end - start) / width for start, end in pairwise([0, *ends, width])]
    return (*fractions[-turn:], *fractions[:-turn])
