"""Which cards are worth using, and in what order.

The order matters. When a prompt is read, weights in RAM are copied to the first card and computed there, and that card
also holds the rest of their blocks. The last card has the output layer and does the drafting.
"""

from collections.abc import Iterator, Mapping

from llamadial.config import groups
from llamadial.config.config import Config
from llamadial.fit import features
from llamadial.fit.memory.devices import named_cards
from llamadial.fit.scenario import Scenario
from llamadial.fit.solver.placement import cards_of, device_list, is_usable, room_of, tried
from llamadial.fit.solver.point import point_of
from llamadial.fit.solver.split import FASTER
from llamadial.fit.speed.turn import Turn
from llamadial.hardware.machine import Gpu

Cards = tuple[int, ...]
_SIMILAR_BANDWIDTH = 1.15  # cards of one generation within this ratio of bandwidths may work on one layer together
_STRONG_INTEGRATED = 150  # GB/s from which an integrated GPU is worth using beside a card, as on Strix Halo
_ROOMIER_MIB = 1024


def usable_cards(scenario: Scenario, config: Config) -> Cards:
    """Return the cards that a plan may use: llama.cpp's default ones and any fast integrated GPU, if they have room."""
    gpus, usual = scenario.machine.gpus, cards_of(scenario, config)
    named = named_cards(scenario.machine, config).values()
    cards = [card for card in named if card in usual or (gpus[card].bandwidth or 0) >= _STRONG_INTEGRATED]
    return tuple(card for card in cards if is_usable(scenario, card)) or usual


def seconds_alone(scenario: Scenario, config: Config, cards: Cards, turn: Turn) -> dict[int, float]:
    """Return the seconds of a turn with the whole model on each card, as if it had the memory."""
    plain = config.without({*groups.PLACEMENT, *groups.DEVICES}).with_flags({"fit": "off"})
    alone = {card: plain.with_flags({"device": device_list(scenario, config, [card])}) for card in cards}
    seconds = {card: point_of(scenario, tried(scenario, flags), turn).seconds for card, flags in alone.items()}
    return seconds if max(seconds.values()) < float("inf") else dict.fromkeys(cards, 1.0)


def rank_cards(scenario: Scenario, seconds: Mapping[int, float]) -> Cards:
    """Return the cards, fastest first. Ties go to the wider PCIe link, and then to the card with more room."""
    gpus = scenario.machine.gpus
    return tuple(sorted(seconds, key=lambda card: (seconds[card], -(gpus[card].pcie or 0), -room_of(scenario, card))))


def line_ups(scenario: Scenario, seconds: Mapping[int, float]) -> Iterator[list[Cards]]:
    """Yield, for each card that may be best in first place, its sets of cards: alone, with the fastest other, and so
    on."""
    ranking = rank_cards(scenario, seconds)
    for rank, lead in enumerate(ranking):
        if all(_leads_better(scenario, lead, faster) for faster in ranking[:rank]):
            others = [card for card in ranking if card != lead]
            yield [(lead, *reversed(others[:count])) for count in range(len(ranking))]


def tensor_groups(scenario: Scenario, seconds: Mapping[int, float]) -> Iterator[Cards]:
    """Yield the sets of similar cards on which -sm tensor is worth trying. Only CUDA has its fast all-reduce."""
    machine, engine = scenario.machine, scenario.engine
    modes = engine.choices.get("split-mode")
    offered = "tensor" in modes if modes else engine.has(features.QUANTIZED_TENSOR_SPLIT)
    if not offered or machine.backend != "cuda" or engine.has(features.OWN_MEMORY_RULES):
        return
    waiting = [card for card in rank_cards(scenario, seconds) if not machine.gpus[card].endpoint]
    while waiting and scenario.model.rules.tensor_split:
        like = [card for card in waiting if _are_alike(machine.gpus[card], machine.gpus[waiting[0]])]
        roomiest = sorted(like, key=lambda card: -room_of(scenario, card))
        yield from (tuple(roomiest[:count]) for count in range(2, len(like) + 1))
        waiting = [card for card in waiting if card not in like]


def _are_alike(gpu: Gpu, other: Gpu) -> bool:
    if not (gpu.bandwidth and other.bandwidth):
        return gpu.name == other.name
    return (
        gpu.generation == other.generation
        and 1 / _SIMILAR_BANDWIDTH < gpu.bandwidth / other.bandwidth < _SIMILAR_BANDWIDTH
    )


def _leads_better(scenario: Scenario, card: int, faster: int) -> bool:
    """Return whether a slower card may be better in first place: it has a wider link or more room, or is local."""
    its, other = scenario.machine.gpus[card], scenario.machine.gpus[faster]
    wider = (its.pcie or 0) > FASTER * (other.pcie or 0)
    roomier = room_of(scenario, card) > room_of(scenario, faster) + _ROOMIER_MIB
    return wider or roomier or bool(other.endpoint and not its.endpoint)
