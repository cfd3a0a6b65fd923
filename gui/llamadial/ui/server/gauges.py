"""The live plots: each card's memory, RAM, CPU and speed, with what was estimated as a dashed line."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtWidgets import QFrame, QGridLayout, QWidget

from llamadial.base.units import size_text
from llamadial.hardware.machine import short_name
from llamadial.hardware.sample import GpuSample
from llamadial.service.servers.observation import Observation
from llamadial.ui.widgets.basics import ElidedLabel, column, described, label, row
from llamadial.ui.widgets.plot import Plot, set_points

_SPANS = {60: "1 min", 180: "3 min", 600: "10 min", 1800: "30 min"}  # seconds in view


@dataclass(frozen=True)
class Trace:
    title: str
    value: str
    note: str
    tip: str
    points: Sequence[float | None]
    top: float
    expected: float | None = None


def traces(telemetry: Observation) -> list[Trace]:
    indices = {card.id: index for index, card in telemetry.cards().items()}
    cards = sorted(telemetry.samples[-1].gpus, key=lambda card: indices.get(card.id, len(indices)))
    gpus = [_vram(telemetry, card, indices.get(card.id)) for card in cards]
    writes = not (telemetry.serving and telemetry.serving.config.embeds)
    return [*gpus, _ram(telemetry), _cpu(telemetry), *([_speed(telemetry)] if writes else [])]


def _vram(telemetry: Observation, card: GpuSample, index: int | None) -> Trace:
    held, expected, launch = telemetry.share_of(card), None, telemetry.serving
    notes = [f"{'Model' if telemetry.facts.router else 'Server'} {size_text(held)}"] if held else []
    if telemetry.facts.serving.sleeping:
        notes.insert(0, "Asleep")
    elif launch and index is not None and not (telemetry.facts.router and telemetry.facts.serving.ended):
        need = launch.estimate.gpus[index].need_mib
        busy = launch.scenario.machine.gpus[index].busy_mib
        others = card.used_mib - (held or 0) if card.used_mib and (held or not need) else busy
        expected = _gib(need + others)
        notes.append(f"estimated {size_text(need)}" if need else "not used by this model")
    used = (next((gpu.used_mib for gpu in sample.gpus if gpu.id == card.id), None) for sample in telemetry.samples)
    return Trace(
        short_name(card.name),
        _share(card.used_mib, card.total_mib),
        " · ".join(notes) or "VRAM in use",
        f"Memory in use on the {card.name}, by all programs. The dashed line is where the estimate puts it.",
        [_gib(mib) for mib in used],
        card.total_mib / 1024,
        expected,
    )


def _ram(telemetry: Observation) -> Trace:
    now, need = telemetry.samples[-1], telemetry.launch.estimate.host.need_mib if telemetry.launch else None
    ours = any(sample.server_ram_mib for sample in telemetry.samples)
    points = [_gib(sample.server_ram_mib if ours else sample.ram_used_mib) for sample in telemetry.samples]
    notes = [f"{size_text(now.ram_total_mib - now.ram_used_mib)} free", need and f"estimated {size_text(need)}"]
    return Trace(
        "RAM",
        f"server {size_text(now.server_ram_mib or 0)}" if ours else _share(now.ram_used_mib, now.ram_total_mib),
        " · ".join(note for note in notes if note),
        "Resident memory, with the part of the model file that is mapped in. The dashed line is the estimate.",
        points,
        1.25 * max(_gib(need) or 0, *(point or 0.1 for point in points)),
        _gib(need) if ours else None,
    )


def _cpu(telemetry: Observation) -> Trace:
    points = [sample.cpu_percent for sample in telemetry.samples]
    tip = "The load on all cores together. Experts and layers on the CPU keep it high while the server works (-t)."
    return Trace("CPU", f"{points[-1]:.0f}%", "All programs", tip, points, 100)


def _speed(telemetry: Observation) -> Trace:
    requests, now = telemetry.facts.serving.requests, telemetry.speeds[-1]
    last = next((request for request in reversed(requests) if request.decode_tps), None)
    expected = telemetry.predicted_speed(last.depth or 0 if last else 0)
    notes = [
        last and f"Last reply {last.decode_tps:,.1f} tok/s",
        expected and f"predicted {expected:,.0f}{'' if last else ' tok/s'}",
    ]
    return Trace(
        "Writing",
        f"{now:,.1f} tok/s" if now else "Idle" if now == 0 else "–",
        " · ".join(note for note in notes if note) or "Shown while the model writes",
        "The tokens a second that all slots together are writing. The dashed line is the prediction for one.",
        telemetry.speeds,
        1.25 * max(expected or 1, *(speed or 0 for speed in telemetry.speeds)),
        expected,
    )


def _gib(mib: float | None) -> float | None:
    return None if mib is None else mib / 1024


def _share(used: float | None, total: float) -> str:
    if used is None:
        return "unknown"
    return f"{used / 1024:.1f} / {total / 1024:.1f} GiB" if total >= 4096 else f"{used:,.0f} / {total:,.0f} MiB"


class Gauge(QFrame):
    def __init__(self, trace: Trace) -> None:
        super().__init__()
        self.setProperty("role", "card")
        described(self, trace.title, trace.tip)
        self.title, self.value, self.note = ElidedLabel(trace.title, "heading"), label(), ElidedLabel(role="muted")
        self._plot, self._span = Plot(trace.title), 0
        self._plot.view.hideAxis("left")
        self._plot.view.getAxis("bottom").setStyle(tickLength=0, tickTextOffset=4)
        self._plot.setFixedHeight(84)
        self.measured = self._plot.line(lambda colors: colors.accent, filled=True)
        self.expected = self._plot.line(lambda colors: colors.muted, dashed=True)
        self.setLayout(column(row((self.title, 1), self.value), self.note, self._plot, spacing=2, margin=10))
        self._top = 0.0

    def show_trace(self, trace: Trace, ago: Sequence[float]) -> None:
        self.value.setText(trace.value)
        self.note.setText(trace.note[:1].upper() + trace.note[1:])
        self.setAccessibleDescription(f"{trace.value}. {trace.note}")
        span = next((span for span in _SPANS if span >= -ago[0]), max(_SPANS))
        top = max(trace.top, trace.expected or 0) * 1.03
        if (span, top) != (self._span, self._top):
            self._span, self._top = span, top
            self._plot.view.setRange(xRange=(-span, 0), yRange=(0, top), padding=0)
            self._plot.view.getAxis("bottom").setTicks([[(-span * 0.85, f"last {_SPANS[span]}")]])
        set_points(self.measured, ago, trace.points)
        set_points(self.expected, [-span, 0], [trace.expected] * 2)


class Gauges(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.gauges: list[Gauge] = []
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(8)
        self._shown: object = None

    def show_watch(self, telemetry: Observation) -> None:
        self.setVisible(bool(telemetry.samples))
        if not telemetry.samples or telemetry.samples[-1] is self._shown:
            return
        self._shown, found = telemetry.samples[-1], traces(telemetry)
        if [trace.title for trace in found] != [gauge.title.text() for gauge in self.gauges]:
            self._rebuild(found)
        ago = [sample.time - telemetry.samples[-1].time for sample in telemetry.samples]
        for gauge, trace in zip(self.gauges, found, strict=True):
            gauge.show_trace(trace, ago)

    def _rebuild(self, found: list[Trace]) -> None:
        for gauge in self.gauges:
            gauge.hide()
            gauge.deleteLater()
        self.gauges = [Gauge(trace) for trace in found]
        across = len(found) if len(found) <= 5 else 3 if len(found) == 6 else 4
        for place, gauge in enumerate(self.gauges):
            self._grid.addWidget(gauge, *divmod(place, across))
        for place in range(5):
            self._grid.setColumnStretch(place, place < across)
