"""Works out which parts of which blocks each device computes, in order, leaving out steps that repeat.

Follows `ggml_backend_sched_backend_id_from_cur` and `ggml_backend_sched_split_graph` in ggml/src/ggml-backend.cpp.
"""

from functools import lru_cache
from typing import Literal, NamedTuple

from llamadial.fit.memory.block_kinds import Ffn, Kind
from llamadial.fit.memory.placement import Placement, Work
from llamadial.fit.result import HOST

Offload = Literal["all", "experts", "none"]  # the weights in RAM that are copied to the first card to be used there
_NOTHING = (0, 0, 0)


class MixerStep(NamedTuple):
    """A block's attention or recurrent step."""

    kind: Kind
    in_ram: bool  # the block, and so its cache, is on the host
    brings: int | None = None  # the window whose attention mask is allocated during this step


class FfnStep(NamedTuple):
    """A block's FFN."""

    ffn: Ffn
    in_ram: bool
    copied: tuple[int, int, int]  # the bytes of the gate, up and down matrices that come from RAM
    foreign: bool  # the rest of the block runs on another device
    last: bool  # no block follows, on any device
    brings: int | None = None


class Route(NamedTuple):
    """The steps that one device computes for a ubatch, and the attention masks that they need."""

    windows: tuple[int, ...]  # the window of each attention mask that the device needs; 0 is the whole context
    at_start: tuple[int, ...]  # the windows whose masks are allocated before any step
    first_to_use: tuple[int, ...]  # the windows whose masks no other device needs earlier
    steps: tuple[MixerStep | FfnStep, ...]


@lru_cache(maxsize=4096)
def routes_of(placement: Placement, mtp: bool, offload: Offload, caches_on_cards: bool) -> tuple[Route, ...]:
    """Return the steps that each device computes: those of the main blocks or, with `mtp`, of the MTP blocks."""
    helper = HOST if offload == "none" else placement.helper
    blocks = placement.mtp_work if mtp else placement.work
    steps: list[list[MixerStep | FfnStep]] = [[] for _ in placement.weights]
    first_users: dict[int, int] = {}
    for index, work in enumerate(blocks, 1):
        mixer, mix, feeder, feed = _steps(work, helper, offload, index == len(blocks))
        steps[mixer].append(mix)
        if feed:
            steps[feeder].append(feed)
        if work.kind.block.heads:
            first_users.setdefault(work.kind.block.window, mixer % len(steps))
    return tuple(
        _route(own, caches_on_cards, tuple(window for window, user in first_users.items() if user == device))
        for device, own in enumerate(steps)
    )


@lru_cache(maxsize=4096)
def _steps(work: Work, helper: int, offload: Offload, last: bool) -> tuple[int, MixerStep, int, FfnStep | None]:
    """Return the device and step of a block's attention, followed by the device and step of its FFN."""
    kind, home, feeder, in_ram = work
    mixer = helper if home == HOST and offload == "all" else home
    if feeder == HOST and (offload == "all" or (kind.ffn and kind.ffn.suffix)):
        feeder = helper
    feed = kind.ffn and FfnStep(kind.ffn, home == HOST, _NOTHING if feeder == HOST else in_ram, feeder != mixer, last)
    return mixer, MixerStep(kind.inner or kind, home == HOST), feeder, feed


def _route(steps: list[MixerStep | FfnStep], caches_on_cards: bool, first_to_use: tuple[int, ...]) -> Route:
    """Return one device's route: its steps without repeats, and the step at which each mask is allocated.

    A mask is allocated with the last tensor that is copied before its first use, and then stays in place. That changes
    the buffer's holes, so a step that came before the mask counts again after it. Any other repeat can be dropped,
    since a step frees all that it allocates.
    """
    windows: list[int] = []
    at_start: list[int] = []
    kept: list[MixerStep | FfnStep] = []
    since_mask: dict[MixerStep | FfnStep, None] = {}
    last_copy = None
    for step in steps:
        if isinstance(step, FfnStep):
            last_copy = last_copy if step.copied == _NOTHING else step
        elif step.kind.block.heads and (window := step.kind.block.window) not in windows:
            windows.append(window)
            if bringer := step if step.in_ram or not caches_on_cards else last_copy:
                kept += *(earlier for earlier in since_mask if earlier != bringer), bringer._replace(brings=window)
                since_mask = {}
                if bringer is step:
                    continue
            else:
                at_start.append(window)
        since_mask[step] = None
    return Route(tuple(windows), tuple(at_start), first_to_use, (*kept, *since_mask))
