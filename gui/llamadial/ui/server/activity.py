"""What the slots are doing, and how fast requests have been at each depth."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QProgressBar

from llamadial.server.facts import Facts, Slot
from llamadial.ui.widgets.basics import Button, column, described, label, row
from llamadial.ui.widgets.plot import Plot, set_points

_MAX_ROWS = 8


def activity_text(slot: Slot) -> str:
    if not slot.busy:
        return "Idle"
    if slot.decode_tps:
        return f"Writing, {slot.decode_tps:,.1f} tok/s"
    return f"Reading, {slot.progress:.0%}" if slot.progress and slot.progress < 1 else "Working"


class SlotsCard(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.rows: list[tuple[QLabel, QProgressBar, QLabel, QLabel]] = []
        self.note, self._grid = label(role="muted"), QGridLayout()
        self._grid.setColumnStretch(1, 1)
        self._grid.setColumnMinimumWidth(3, self.fontMetrics().horizontalAdvance("Writing, 000.0 tok/s"))
        self._grid.setVerticalSpacing(3)
        self._grid.setHorizontalSpacing(12)
        self.snapshots = Button("Snapshots…", "Save and restore what the slots have read", icon="save")
        self.setLayout(column(row(label("Slots", "heading"), None, self.note, self.snapshots), self._grid, margin=12))

    def show_slots(self, facts: Facts, live: bool) -> None:
        size, count = facts.shape.n_ctx_slot, facts.shape.n_parallel or 0
        self.setVisible(bool(size and count))  # shown even without rows, since it has the Snapshots button
        if not size:
            return
        slots = {number: Slot() for number in range(min(count, _MAX_ROWS))} | facts.slots if live else {}
        shown = sorted(sorted(slots, key=lambda number: not slots[number].busy)[:_MAX_ROWS])
        while len(self.rows) < len(shown):
            self._add_row()
        for place, parts in enumerate(self.rows):
            for part in parts:
                part.setVisible(place < len(shown))
        for number, (name, bar, fill, activity) in zip(shown, self.rows, strict=False):
            slot = slots[number]
            name.setText(f"Slot {number}")
            bar.setValue(round(1000 * min((slot.tokens or 0) / size, 1)))
            fill.setText(f"up to {size:,} tokens" if slot.tokens is None else f"{slot.tokens:,} of {size:,} tokens")
            activity.setText(activity_text(slot))
        cut = f"{_MAX_ROWS} of {count} shown" if count > _MAX_ROWS else ""
        shared = "One cache is shared" if count > 1 and facts.shape.kv_unified else ""
        self.note.setText(" · ".join(filter(None, (cut, shared))) if live else "Not loaded")

    def _add_row(self) -> None:
        bar = described(QProgressBar(maximum=1000), "Slot fill", "The tokens in this slot, of its limit (-c, -np)")
        self.rows.append(parts := (label(), bar, label(role="muted"), label()))
        for place, part in enumerate(parts):
            self._grid.addWidget(part, len(self.rows) - 1, place)


class DepthCard(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.note = label(role="muted")
        prefill, decode = (
            Plot("Reading speed", "Tokens in context", "Reading, tok/s"),
            Plot("Writing speed", "Tokens in context", "Writing, tok/s"),
        )
        described(prefill, "Reading speed", "How fast each prompt was read. Very short prompts are left out.")
        described(decode, "Writing speed", "How fast each reply was written. The dashed line is the prediction.")
        self._plots = prefill, decode
        self.predicted = decode.line(lambda colors: colors.muted, dashed=True)
        self.prefill = prefill.line(lambda colors: colors.accent, dots=True)
        self.decode = decode.line(lambda colors: colors.accent, dots=True)
        for plot in self._plots:
            plot.setFixedHeight(150)
        heading = row(label("Speed as the context fills", "heading"), None, self.note)
        self.setLayout(column(heading, row(prefill, decode), margin=12))
        self._shown: object = None

    def show_requests(self, facts: Facts, predicted: Callable[[int], float | None]) -> None:
        requests = sorted((request for request in facts.requests if request.depth), key=lambda r: r.depth or 0)
        self.setVisible(bool(requests))
        if not requests or (state := (id(facts), facts.request_count, len(requests))) == self._shown:
            return
        self._shown, deepest = state, int((requests[-1].depth or 0) * 1.1)
        prefill = [(r.depth or 0, r.prefill_tps) for r in requests if r.prefill_tps and r.prefill_tokens >= 32]
        decode = [(r.depth or 0, r.decode_tps) for r in requests if r.decode_tps]
        forecast = [(depth, speed) for depth in (0, deepest // 2, deepest) if (speed := predicted(depth))]
        for line, points in (self.prefill, prefill), (self.decode, decode), (self.predicted, forecast):
            set_points(line, [depth for depth, _ in points], [speed for _, speed in points])
        for plot, points in zip(self._plots, (prefill, decode + forecast), strict=True):
            top = max((speed for _, speed in points), default=1)
            plot.view.setRange(xRange=(0, deepest), yRange=(0, top * 1.15), padding=0)
        drafted, accepted = sum(r.drafted for r in facts.requests), sum(r.accepted for r in facts.requests)
        count = f"{len(requests):,} request{'s' if len(requests) > 1 else ''}"
        self.note.setText(f"{count} · {accepted / drafted:.0%} of drafts accepted" if drafted else count)
