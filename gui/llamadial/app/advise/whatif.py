"""What an upgrade would buy: the same PC with another card, a second card or more RAM, planned anew."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from llamadial.app.advise.candidates import with_usual_ram
from llamadial.app.advise.choose import CLEAR_GAIN
from llamadial.app.advise.picks import Advice, Pick
from llamadial.app.advise.recommend import recommend
from llamadial.app.advise.survey import Survey
from llamadial.base.units import size_text
from llamadial.config import groups
from llamadial.config.config import Config
from llamadial.errors import UserError
from llamadial.fit.solver.explain import listed
from llamadial.fit.solver.point import NOTICEABLE_GAIN
from llamadial.fit.solver.request import CARD_FLAGS
from llamadial.fit.speed.turn import Use
from llamadial.hardware.cards import find_card, vendor_of
from llamadial.hardware.machine import MAX_GPUS, Backend, Gpu, Machine, short_name


@dataclass(frozen=True)
class Upgrade:
    added: tuple[Gpu, ...] = ()
    swapped: Gpu | None = None  # takes the place of the first card
    ram_mib: float = 0  # the RAM that is added

    @property
    def text(self) -> str:
        """Return words such as `RTX 3090 added and 32.0 GiB more RAM`."""
        parts = [f"{short_name(self.swapped.name)} in place of the first card"] if self.swapped else []
        parts += [f"{short_name(gpu.name)} added" for gpu in self.added]
        return " and ".join([*parts, *([f"{size_text(self.ram_mib)} more RAM"] if self.ram_mib else [])])

    def applied(self, machine: Machine) -> Machine:
        """Return the machine after the upgrade. All else stays: the CPU, the RAM's speed and what programs hold."""
        if self.ram_mib:
            machine = with_usual_ram(machine)
            machine = replace(machine, ram_mib=(machine.ram_mib or 0) + self.ram_mib)
        if not (self.added or self.swapped):
            return replace(machine, hypothetical=True)
        remote = [gpu for gpu in machine.gpus if gpu.endpoint]
        # llama.cpp ignores an integrated GPU if there is a discrete one.
        old = [gpu for gpu in machine.gpus if not (gpu.endpoint or gpu.integrated)]
        first = [_in_place_of(old[0], self.swapped) if old else self.swapped] if self.swapped else old[:1]
        cards = [*first, *old[1:], *self.added]
        if len(remote) + len(cards) > MAX_GPUS:
            raise UserError(f"llama.cpp uses at most {MAX_GPUS} cards.")
        same_make = old and {_vendor(gpu) for gpu in cards} == {_vendor(gpu) for gpu in old}
        backend = machine.backend if same_make else _backend_for(cards)
        return replace(machine, gpus=(*remote, *cards), backend=backend, hypothetical=True, visible=None)


@dataclass(frozen=True)
class Outcome:
    now: Advice
    then: Advice

    @property
    def unlocked(self) -> list[Pick]:
        """Return the models that run only after the upgrade, the ablest first."""
        known = {pick.name for pick in self.now.models}
        fresh = {pick.name: pick for pick in reversed(self.then.models) if pick.name not in known}
        return sorted(fresh.values(), key=lambda pick: pick.rank)

    @property
    def verdict(self) -> str:
        """Return a sentence on how the best model changes."""
        if not (self.now.picks and self.then.picks):
            return f"{self.then.picks[0].name} would run." if self.then.picks else "Still no model would fit."
        now, then = self.now.picks[0], self.then.picks[0]
        gains = []
        if now.ability and then.ability and abs(gain := round(then.ability.mid) - round(now.ability.mid)) >= CLEAR_GAIN:
            gains.append(f"is {abs(gain)} points {'abler' if gain > 0 else 'less able'}")
        gains += filter(None, [time_change(now.seconds, then.seconds)])
        if (then.preview.context or 0) > (now.preview.context or 0):
            gains.append(then.context_text)
        subject = f"The best {'stays' if then.name == now.name else 'becomes'} {then.name}"
        return f"{subject}, which then {listed(gains)}." if gains else f"{subject}, with no gain that you would feel."


def whatif(
    pc: Survey, upgrade: Upgrade, use: Use, tokens: int | None = None, pause: Callable[[], object] = lambda: None
) -> Outcome:
    """Return the advice, with every model that runs, before and after an upgrade. This blocks."""
    upgraded = replace(pc, machine=upgrade.applied(pc.machine))
    if pc.machine.ram_mib is None and not upgrade.ram_mib:  # the RAM that is assumed must not grow with the cards
        upgraded = replace(pc, machine=upgrade.applied(with_usual_ram(pc.machine)))
    return Outcome(recommend(pc, use, tokens, True, pause), recommend(upgraded, use, tokens, True, pause))


def unplaced(config: Config) -> Config:
    """Return the flags without those that tie them to one set of cards, so that they can be planned for another."""
    return config.effective().without({*groups.PLACEMENT, *CARD_FLAGS})


def time_change(now: float | None, then: float | None) -> str:
    """Return words such as `replies 1.8 times as fast`, or none for a change that is unknown or would not be felt."""
    if not (now and then) or 1 / NOTICEABLE_GAIN < now / then < NOTICEABLE_GAIN:
        return ""
    return f"replies {now / then:.1f} times as fast" if then < now else f"takes {then / now:.1f} times as long to reply"


def _in_place_of(old: Gpu, new: Gpu) -> Gpu:
    """Return the new card with the desktop's memory from the old one, and with the old PCIe link if
    the slot limits it.
    """
    usual = card.gpu.pcie if (card := find_card(old.name, old.total_mib)) else None
    narrow = old.pcie and usual and new.pcie and old.pcie < min(usual, new.pcie)
    return replace(
        new, busy_mib=new.busy_mib or min(old.busy_mib, new.total_mib), pcie=old.pcie if narrow else new.pcie
    )


def _vendor(gpu: Gpu) -> str | None:
    return card.vendor if (card := find_card(gpu.name, gpu.total_mib)) else vendor_of(gpu.name)


def _backend_for(cards: list[Gpu]) -> Backend:
    """Return the backend for these cards: Vulkan if they are of several makers, and otherwise the first card's usual
    one.
    """
    card = find_card(cards[0].name, cards[0].total_mib)
    return "vulkan" if len({_vendor(gpu) for gpu in cards} - {None}) > 1 else card.backend if card else "cuda"
