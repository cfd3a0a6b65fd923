"""Where the server really put its buffers, and who else holds memory on the cards."""

from collections.abc import Mapping

from PySide6.QtWidgets import QFrame

from llamadial.base.units import size_text
from llamadial.fit.result import GpuUse
from llamadial.hardware.sample import GpuSample
from llamadial.service.servers.observation import Observation
from llamadial.ui.tune.bars import Bar, MemoryBars
from llamadial.ui.widgets.basics import ElidedLabel, column, described, label, row, shortened

_TIP = (
    "The buffers that llama.cpp logged. Overhead is what the process holds beyond them. Weights in RAM count as the "
    "span of the file that is mapped, which can overstate them."
)
_PARTS = {"weights": "Weights", "cache": "Cache", "compute": "Compute", "projector": "Vision", "draft": "Draft"}


class ItemisedBars(MemoryBars):
    """Memory bars that always have a legend each, since different servers may be on each card."""

    _is_compact = False


def measured_bars(watch: Observation, live: bool, titles: Mapping[int, str]) -> list[Bar]:
    """Return a bar for each card and for RAM, from the log and the latest sample.

    `titles` names our servers by process id.
    """
    facts, readings = watch.facts.serving, watch.devices() if live else {}
    bars, freed = [], live and (facts.sleeping or facts.ended)  # `ended` is for a router's model that was unloaded
    for device, logged in facts.gpus().items():
        use = GpuUse() if freed else logged
        parts = [(title, name, getattr(use, f"{name}_mib")) for name, title in _PARTS.items()]
        card, reading = facts.cards.get(device), readings.get(device)
        total = card.total_mib if card else None
        held = (watch.share_of(reading) or 0) if reading else 0
        if reading and reading.used_mib is not None and (held or not use.buffers_mib):
            siblings = (one for one in reading.own if watch.model_ids.get(one.pid, watch.model) != watch.model)
            beside = [(titles[one.pid], one.mib or 0) for one in (*siblings, *reading.others) if one.pid in titles]
            total, others = reading.total_mib, reading.used_mib - held - sum(mib for _, mib in beside)
            parts.append(("Overhead", "overhead", max(held - use.buffers_mib, 0)))
            parts += [(shortened(title, 40), "neighbour", mib) for title, mib in beside]
        else:
            others = total - card.free_mib if card and total and card.free_mib is not None else 0
        parts.append(("Other programs", "other", max(others, 0)))
        spare = total - sum(mib for _, _, mib in parts) if total else None
        bars.append(Bar(facts.card_text(device), parts, total, spare))
    if (host := facts.host()) and not freed:
        sizes = {"weights": host.weights_mib, "cache": host.cache_mib, "compute": host.compute_mib}
        ram = watch.samples[-1].ram_total_mib if watch.samples else None
        bars.append(Bar("RAM", [(name.capitalize(), name, mib) for name, mib in sizes.items()], ram, None))
    return bars


def holders_text(cards: tuple[GpuSample, ...], titles: Mapping[int, str]) -> str:
    lines = []
    for card in cards:
        others = [one for one in card.others if one.pid not in titles]
        named = [f"{one.name} ({size_text(one.mib)})" if one.mib else one.name for one in others[:5]]
        more = [f"{len(others) - 5} more"] if len(others) > 5 else []
        if named:
            lines.append(f"Also on {card.name if len(cards) > 1 else 'the card'}: {', '.join(named + more)}")
    return "\n".join(lines)


class PlacementCard(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.bars = described(ItemisedBars(), "Memory in use", _TIP)
        self.note, self.holders = label(role="muted", wrap=True), label(role="muted", wrap=True)
        self.layers = label(role="muted")
        heading = row((ElidedLabel("Memory in use", "heading"), 1), self.layers)
        self.setLayout(column(heading, self.bars, self.note, self.holders, margin=12))

    def show_placement(self, watch: Observation, live: bool, titles: Mapping[int, str]) -> None:
        bars, layers = measured_bars(watch, live, titles), watch.facts.serving.offloaded()
        if bars != self.bars.bars:
            self.bars.show_bars(bars)
        serving = watch.facts.serving
        idle = ("Asleep" if serving.sleeping else "Unloaded" if serving.ended else "") if live else ""
        self.layers.setText(
            idle or (f"{layers[0]} of {layers[1]} layers on the GPU" if layers and len(bars) > 1 else "")
        )
        logged = serving.ready and not (idle or serving.router)
        why = "The log gives the buffers’ sizes only with -lv 4." if logged else "Nothing is loaded now."
        self.note.setText("" if bars else why)
        self.holders.setText(holders_text(watch.samples[-1].gpus, titles) if live and watch.samples else "")
        self.bars.setVisible(bool(bars))
        for text in self.note, self.holders:
            text.setVisible(bool(text.text()))
