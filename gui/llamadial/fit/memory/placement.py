"""Where llama.cpp puts each tensor. Sizes are bytes, and a device is a card's index or `HOST`.

Follows `llama_model_base::load_tensors` in src/llama-model.cpp and `create_tensor` in src/llama-model-loader.cpp.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import msgspec

from llamadial.config.config import Config
from llamadial.errors import UserError
from llamadial.fit import features
from llamadial.fit.drafting import drafting_of
from llamadial.fit.memory.block_kinds import Ffn, Kind, kinds_of
from llamadial.fit.memory.devices import SPLIT_MODES, cards_in_use, layer_counts, shares_of
from llamadial.fit.memory.overrides import Rule, first_matches, rules_of
from llamadial.fit.memory.tensor_split import Cut, cut_sizes, cuts_of
from llamadial.fit.result import HOST, LayerPlace
from llamadial.fit.scenario import Scenario
from llamadial.models.layout import Layout, kept_with_layout
from llamadial.models.tensors import Tensor

_INPUTS = ("token_embd.", "position_embd.", "token_types.", "per_layer_token_embd.")
_WITH_FIRST_BLOCK = ("per_layer_model_proj.", "per_layer_proj_norm.", "token_embd_norm.")

Census = tuple[tuple[Kind, int], ...]  # the kinds of block on a device, and how many of each
Caches = tuple[tuple[Kind, int, float], ...]  # as `Census`, with how many whole caches the device's shares add up to
_LAZY_FROM = 4 * 2**30


class Work(NamedTuple):
    """Where one block is computed, when no weights are copied."""

    kind: Kind
    home: int
    feeder: int  # the device of its FFN's matrices; `HOST` if any of them is in RAM
    in_ram: tuple[int, int, int]  # the sizes of the gate, up and down matrices that are on the host


@dataclass(frozen=True, slots=True, eq=False)
class Placement:
    """Where a model's tensors are. A tuple by device has an item for each card of the machine, then one for `HOST`."""

    cards: tuple[int, ...]  # those in use, in the order of -ts
    helper: int  # the first local card in use, to which weights in RAM are copied for a large batch; or `HOST`
    counts: tuple[int, ...]  # the layers that each of `cards` takes
    shares: tuple[float, ...]  # under -sm tensor, each device's fraction of every offloaded layer
    layers: tuple[LayerPlace, ...]  # the blocks, then the output layer
    weights: tuple[float, ...]
    experts: tuple[float, ...]  # the part of `weights` that is experts of the main blocks
    unread: tuple[float, ...]  # the part that a token does not read: embedding tables and MTP blocks
    blocks: tuple[Census, ...]  # without the MTP blocks
    mtp_blocks: tuple[Census, ...]
    caches: tuple[Caches, ...]
    mtp_caches: tuple[Caches, ...]
    work: tuple[Work, ...]  # for each block, without the MTP blocks
    mtp_work: tuple[Work, ...]
    output_device: int  # of the output matrix
    pipelined: bool  # the cards hold whole layers, all of them, so they can work on successive ubatches


class _Part(msgspec.Struct, frozen=True, gc=False, cache_hash=True):
    """The tensors of one layer that go to the same place."""

    device: int | None  # None if they go wherever the layer goes
    size: int
    expert_size: int
    matrices: tuple[int, int, int]  # the sizes of the FFN's gate, up and down among them
    cut: tuple[int, int]  # under -sm tensor, the sizes that are divided by `Cut.mixer` and by `Cut.ffn`


def place(scenario: Scenario, config: Config, taken_mib: Sequence[float] = ()) -> Placement:
    """Return where these flags put each tensor. Raises `UserError` for flags that llama.cpp refuses.

    `taken_mib` is what a model that was loaded earlier holds on each card.
    """
    model, machine, engine = scenario.model, scenario.machine, scenario.engine
    cards, mode = cards_in_use(machine, config), config.get("split-mode", "layer")
    if mode not in SPLIT_MODES and not engine.fork and mode not in engine.choices.get("split-mode", ()):
        raise UserError(f"-sm takes {', '.join(SPLIT_MODES)}, not “{mode[:40]}”.")
    free = [machine.gpus[c].total_mib - machine.gpus[c].busy_mib - (taken_mib[c] if taken_mib else 0) for c in cards]
    shares = shares_of(config, [1] * len(cards) if mode == "tensor" else free)
    n_layers = gpu_layers(model, config) if cards else 0
    whole_layers = mode in ("layer", "none") or (mode == "row" and machine.backend == "vulkan")
    return _place(
        model,
        len(machine.gpus),
        cards,
        HOST if mode == "tensor" else next((card for card in cards if not machine.gpus[card].endpoint), HOST),
        layer_counts(shares, n_layers),
        () if whole_layers else shares,
        mode,
        rules_of(config, machine),
        bool(model.n_mtp) and _loads_mtp(scenario, config),
        bool(model.rules.lazy) and _reads_lazily(scenario, config, cards),
        engine.has(features.OUTPUT_FIRST),
    )


def gpu_layers(model: Layout, config: Config) -> int:
    """Return how many layers -ngl offloads, the output layer included."""
    asked = config.get("n-gpu-layers")
    return min(int(asked), model.n_blocks + 1) if asked.isdigit() else model.n_blocks + 1


def _loads_mtp(scenario: Scenario, config: Config) -> bool:
    always = scenario.model.rules.mtp_loaded and not scenario.engine.has(features.LAZY_MTP)
    return always or drafting_of(scenario, config).method == "mtp"


def _reads_lazily(scenario: Scenario, config: Config, cards: tuple[int, ...]) -> bool:
    """Return whether the model's lazy tensor stays on disk, which it then does whatever -ot says.

    Follows `lazy_read::add` in src/llama-model-loader.cpp.
    """
    mode = config.get("lazy-mode", "auto") if scenario.engine.has(features.LAZY_TENSORS) else "off"
    if mode != "auto" or any(scenario.machine.gpus[card].integrated for card in cards):
        return mode == "on"
    return _lazy_size(scenario.model) > _LAZY_FROM


@kept_with_layout
def _lazy_size(model: Layout) -> int:
    return sum(tensor.size for tensor in model.tensors if tensor.name == model.rules.lazy)


@kept_with_layout
def _place(
    model: Layout,
    n_gpus: int,
    cards: tuple[int, ...],
    helper: int,
    counts: tuple[int, ...],
    shares: tuple[float, ...],
    mode: str,
    rules: tuple[Rule, ...],
    loads_mtp: bool,
    lazy: bool,
    output_first: bool,
) -> Placement:
    if any(rule.device not in (*cards, HOST) for rule in rules):
        raise UserError("-ot puts tensors on a card that -dev or -sm none leaves out.")
    homes = [card for card, count in zip(cards, counts, strict=True) for _ in range(count)]
    if not output_first and len(homes) <= model.n_blocks:
        homes.append(HOST)
    homes = [HOST] * (model.n_blocks + 1 - len(homes)) + homes
    *parts, inputs = _parts(model, rules, lazy, mode == "tensor")
    n_main, kinds, devices = model.n_blocks - model.n_mtp, kinds_of(model), [*range(n_gpus), HOST]
    fractions = dict(zip(cards, (share / sum(shares) for share in shares), strict=False))
    cuts = cuts_of(model, shares) if mode == "tensor" and cards else ()
    weights, experts, unread = ([0.0] * (n_gpus + 1) for _ in range(3))
    for index, (home, layer) in enumerate(zip(homes, parts, strict=True)):
        is_mtp = n_main <= index < model.n_blocks
        for part in () if is_mtp and not loads_mtp else layer:
            held: Iterable[tuple[int, float, float]]  # a device, its bytes, and the experts among them
            if part.device is not None or home == HOST or not fractions:
                held = ((home if part.device is None else part.device, part.size, part.expert_size),)
            elif cuts:
                held = _cut_part(part, cuts[index], cards)
            else:
                held = ((card, part.size * share, part.expert_size * share) for card, share in fractions.items())
            for device, size, expert_size in held:
                weights[device] += size
                (unread if is_mtp else experts)[device] += size if is_mtp else expert_size
    layers = tuple(map(_layer_place, homes, parts))
    censuses = _census(homes[:n_main], kinds[:n_main], n_gpus), _census(homes[n_main:-1], kinds[n_main:], n_gpus)
    if cuts:  # every card computes every layer, so the first stands for them all
        homes = [home if home == HOST else cards[0] for home in homes]
    output = parts[-1][0]
    output_device = homes[-1] if output.device is None else output.device
    for part in inputs:
        device = HOST if part.device is None else part.device
        # A tied output matrix is a second copy of the embeddings, unless both are on the same device.
        shared = _tied_size(model) if device == output_device and part is inputs[0] else 0
        weights[device] += part.size - shared
        unread[device] += part.size - shared
    work = tuple(map(_work, kinds, homes, parts))
    return Placement(
        cards=cards,
        helper=helper,
        counts=counts,
        shares=tuple(fractions.get(device, 0) for device in devices) if mode == "tensor" and cards else (),
        layers=layers,
        weights=tuple(weights),
        experts=tuple(experts),
        unread=tuple(unread),
        blocks=censuses[0],
        mtp_blocks=censuses[1],
        caches=_caches(censuses[0], kinds[:n_main], homes, cuts, cards),
        mtp_caches=_caches(censuses[1], kinds[n_main:], homes[n_main:], cuts[n_main:], cards),
        work=work[:n_main],
        mtp_work=work[n_main:],
        output_device=output_device,
        pipelined=mode == "layer" and len(cards) > 1 and HOST not in homes and not rules,
    )


def _cut_part(part: _Part, cut: Cut, cards: tuple[int, ...]) -> Iterator[tuple[int, float, float]]:
    in_mixer, in_ffn = part.cut
    for card, mixer, ffn in zip(cards, cut.mixer, cut.ffn, strict=True):
        yield card, part.size - in_mixer * (1 - mixer) - in_ffn * (1 - ffn), part.expert_size * ffn


def _caches(
    census: tuple[Census, ...], kinds: Sequence[Kind], homes: Sequence[int], cuts: Sequence[Cut], cards: tuple[int, ...]
) -> tuple[Caches, ...]:
    held = [tuple((kind, count, float(count)) for kind, count in own) for own in census]
    for position, card in enumerate(cards if cuts else ()):
        layers = zip(kinds, homes, cuts, strict=False)
        held[card] = tuple((kind, 1, cut.cache[position]) for kind, home, cut in layers if home != HOST)
    return tuple(held)


def _census(homes: Sequence[int], kinds: Sequence[Kind], n_gpus: int) -> tuple[Census, ...]:
    found: list[list[tuple[Kind, int]]] = [[] for _ in range(n_gpus + 1)]
    for (home, kind), count in Counter(zip(homes, kinds, strict=True)).items():
        found[home].append((kind, count))
    return tuple(map(tuple, found))


@lru_cache(maxsize=4096)
def _work(kind: Kind, home: int, parts: tuple[_Part, ...]) -> Work:
    feeders = [(home if part.device is None else part.device, part.matrices) for part in parts if any(part.matrices)]
    gate, up, down = (sum(matrices[index] for device, matrices in feeders if device == HOST) for index in range(3))
    return Work(kind, home, min((device for device, _ in feeders), default=home), (gate, up, down))


@lru_cache(maxsize=4096)
def _layer_place(home: int, parts: tuple[_Part, ...]) -> LayerPlace:
    experts: Counter[int] = Counter()
    others = set()
    for part in parts:
        device = home if part.device is None else part.device
        if part.expert_size:
            experts[device] += part.expert_size
        if part.size > part.expert_size:
            others.add(device)
    return LayerPlace(
        home, experts.most_common(1)[0][0] if experts else None, len(experts) > 1 or bool(others - {home})
    )


def _parts(model: Layout, rules: tuple[Rule, ...], lazy: bool, cut: bool) -> list[tuple[_Part, ...]]:
    """Return the tensors of each block, the output layer and the inputs, grouped by where the overrides send them.

    Patterns are matched for the whole model and cut off at each rule's block afterwards, so that every position of
    the -ncmoe slider reuses the same two results.
    """
    parts: list[tuple[_Part, ...]] = []
    for end in [*sorted(min(r.blocks, model.n_blocks) for r in rules if r.blocks is not None), model.n_blocks + 2]:
        holding = tuple(
            (r.pattern, r.device) for r in rules if r.blocks is None or min(r.blocks, model.n_blocks) >= end
        )
        parts += _matched_parts(model, holding, lazy, cut)[len(parts) : end]
    return parts


@kept_with_layout
def _matched_parts(
    model: Layout, rules: tuple[tuple[str, int], ...], lazy: bool, cut: bool
) -> tuple[tuple[_Part, ...], ...]:
    matches = first_matches(tuple(pattern for pattern, _ in rules), tuple(tensor.name for tensor in model.tensors))
    layers: list[dict[int | None, list[Tensor]]] = [{} for _ in range(model.n_blocks + 2)]
    output = "token_embd.weight" if _tied_size(model) else "output.weight"
    # The output matrix and the embeddings come first in their layers, where `_place` looks for them.
    ordered = sorted(zip(model.tensors, matches, strict=True), key=lambda pair: pair[0].name != output)
    last = model.n_blocks - 1
    for tensor, match in ordered:
        if lazy and tensor.name == model.rules.lazy:
            continue
        device = None if match is None else rules[match][1]
        layer = _end_layer(tensor, last + 1) if tensor.block is None else tensor.block if tensor.block < last else last
        layers[layer].setdefault(device, []).append(tensor)
        if tensor.name == output and _tied_size(model):
            layers[-2].setdefault(device, []).append(tensor)
    layers[-2] = layers[-2] or {None: []}
    ffns = [*(kind.ffn for kind in kinds_of(model)), None, None]
    return tuple(
        tuple(_part(model, device, tensors, ffn, cut) for device, tensors in by_device.items())
        for by_device, ffn in zip(layers, ffns, strict=True)
    )


def _part(model: Layout, device: int | None, tensors: list[Tensor], ffn: Ffn | None, cut: bool) -> _Part:
    sizes, size, expert_size, matrices = {}, 0, 0, (0, 0, 0)
    for tensor in tensors:
        sizes[tensor.short_name] = tensor.size
        size += tensor.size
        expert_size += tensor.size if tensor.is_expert else 0
    if ffn:
        end = f"{ffn.suffix}.weight"
        up = sizes.get(f"ffn_up{end}") or sizes.get(f"ffn_gate_up{end}", 0)
        matrices = sizes.get(f"ffn_gate{end}", 0), up, sizes.get(f"ffn_down{end}", 0)
    return _Part(device, size, expert_size, matrices, cut_sizes(model, tensors) if cut else (0, 0))


def _end_layer(tensor: Tensor, n_blocks: int) -> int:
    """Return the layer of a tensor outside the blocks: the inputs, the first block or the output layer."""
    if tensor.name.startswith(_INPUTS):
        return n_blocks + 1
    return 0 if tensor.name.startswith(_WITH_FIRST_BLOCK) else n_blocks


@kept_with_layout
def _tied_size(model: Layout) -> int:
    """Return the size of the embeddings if they serve as the output matrix too, or else 0."""
    sizes = {tensor.name: tensor.size for tensor in model.tensors}
    ties = model.rules.cache or model.rules.loads_output
    return sizes.get("token_embd.weight", 0) if ties and "output.weight" not in sizes else 0
