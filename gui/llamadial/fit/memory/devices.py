"""Which cards llama.cpp uses, and how it divides the layers between them."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, pairwise

from llamadial.config.config import Config
from llamadial.config.endpoints import endpoints_of
from llamadial.errors import UserError
from llamadial.fit.memory.shape import float32
from llamadial.hardware.machine import VISIBLE_DEVICES, Machine

SPLIT_MODES = ("none", "layer", "row", "tensor")
_NUMBER = re.compile(r"\s*\+?([0-9]{1,30}(\.[0-9]*)?|\.[0-9]+)")


def named_cards(machine: Machine, config: Config) -> dict[str, int]:
    """Map each device name that the server will use, such as `CUDA0`, to the card's index in the machine."""
    remote = machine.n_remote
    cards = list(range(len(machine.gpus) - remote))
    visible = config.env.get(VISIBLE_DEVICES[machine.backend])
    if visible is not None and visible != machine.visible and re.fullmatch(r"[-0-9, ]{0,200}", visible):
        cards = [card for card in dict.fromkeys(map(int, re.findall(r"-?[0-9]+", visible))) if card in cards]
    cards = [*range(remote), *(remote + card for card in cards)]
    return {machine.device(position): card for position, card in enumerate(cards)}


def named_buffers(machine: Machine, config: Config) -> dict[str, int]:
    """Map each buffer name that -ot takes to a card's index.

    Each RPC worker counts its own, as in `RPC0[box:50052]`.
    """
    places = [gpu.endpoint for gpu in machine.gpus]
    return {
        f"RPC{places[:card].count(places[card])}[{places[card]}]" if places[card] else name: card
        for name, card in named_cards(machine, config).items()
    }


def uncounted_workers(machine: Machine, config: Config) -> list[str]:
    """Return the endpoints of --rpc whose cards are not known."""
    return [endpoint for endpoint in endpoints_of(config) if all(gpu.endpoint != endpoint for gpu in machine.gpus)]


def card_named(name: str, named: dict[str, int], flag: str) -> int:
    for known, card in named.items():
        if known.lower() == name.lower():
            return card
    raise UserError(f"{flag} names the device “{name[:40]}”, but this machine has {', '.join(named) or 'no GPU'}.")


def cards_in_use(machine: Machine, config: Config) -> tuple[int, ...]:
    """Return the cards that llama.cpp will use, in the order of -ts.

    Follows `llama_prepare_model_devices` in src/llama.cpp.
    """
    named = named_cards(machine, config)
    if (chosen := config.get("device")) == "none":
        return ()
    if chosen:
        cards = list(dict.fromkeys(card_named(name, named, "-dev") for name in chosen.split(",")))
    else:
        remote, local = list(range(machine.n_remote)), list(named.values())[machine.n_remote :]
        preferred = [card for card in local if not machine.gpus[card].integrated] or local
        cards = local + remote if config.get("split-mode") == "tensor" else remote + preferred
    if config.get("split-mode") != "none" or not cards:
        return tuple(cards)
    main = config.integer("main-gpu", 0)
    if main >= len(cards):
        raise UserError(f"-mg {main} names a card that is not there: they are numbered from 0 to {len(cards) - 1}.")
    return (cards[main],) if main >= 0 else ()


def shares_of(config: Config, free_mib: Sequence[float]) -> tuple[float, ...]:
    """Return each card's proportion of the layers: from -ts, or else from its free memory."""
    given = given_shares(config.get("tensor-split"), len(free_mib))
    return given if any(given) else tuple(max(mib, 1) for mib in free_mib)


@lru_cache(maxsize=1024)
def layer_counts(shares: tuple[float, ...], n_layers: int) -> tuple[int, ...]:
    """Return how many of the offloaded layers each card takes.

    Follows `llama_model_base::load_tensors` in src/llama-model.cpp, whose float32 rounding decides the near ties.
    """
    sums = list(accumulate(map(float32, shares), lambda total, share: float32(total + share)))
    ends = [bisect_left(_positions(n_layers), float32(total / sums[-1])) for total in sums]
    return tuple(end - start for start, end in pairwise([0, *ends]))


@lru_cache(maxsize=256)
def _positions(n_layers: int) -> tuple[float, ...]:
    return tuple(float32(layer / n_layers) for layer in range(n_layers))


@lru_cache(maxsize=1024)
def given_shares(text: str, n_cards: int) -> tuple[float, ...]:
    """Parse the value of -ts into one proportion for each card, as its handler in common/arg.cpp does."""
    shares = []
    for word in re.split(r"[,/]+", text.rstrip(",/")) if text else ():
        if not (number := _NUMBER.match(word)):
            raise UserError(f"-ts takes proportions such as 3,1, not “{text[:80]}”.")
        shares.append(float32(float(number[1])))
    return tuple((shares + [0.0] * n_cards)[:n_cards])
