"""The three sliders: context, quant and placement."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from llamadial.app.host.models.quants import Variant
from llamadial.base import host
from llamadial.base.units import MIB, parse_tokens, size_text, tokens_text
from llamadial.config.config import Config
from llamadial.errors import UserError
from llamadial.fit.quality import MEANING, quality_of
from llamadial.fit.result import Verdict
from llamadial.fit.solver import sweep
from llamadial.fit.solver.placement import splitting_cards
from llamadial.ui.qt.tasks import Tasks
from llamadial.ui.tune.download_offer import offer_download
from llamadial.ui.tune.slider import VerdictSlider
from llamadial.ui.tune.value_edit import ValueEdit
from llamadial.ui.widgets.basics import Button, ElidedLabel, column, described, label, row
from llamadial.ui.workspace import Workspace

Track = Callable[[], list[Verdict]]
_FOLLOW_SECONDS = 0.03
_TRACK = "\n\nA solid track fits, a dashed one is tight, and a dotted one does not fit."
_TEXTS = {
    sweep.CONTEXT: (
        "Context",
        "How many tokens the server can hold, for all its slots together (-c). Type 64k or 65536.",
    ),
    sweep.EXPERTS: (
        "Experts on CPU",
        "How many layers keep their experts in RAM (--n-cpu-moe). More frees VRAM, and is slower.",
    ),
    sweep.LAYERS: ("GPU layers", "How many layers are on the cards (-ngl). The rest run on the CPU, which is slower."),
    "model": ("Quant", f"How coarsely the weights are stored (-m). Smaller takes less memory. {MEANING}"),
}
_WHERE = {"disk": "downloaded", "hub": "to download", "derived": "approximate"}


class Dial(QWidget):
    """One slider with its name, a note, a field for typing the value, and a lock that the solver respects."""

    typed = Signal(str)

    def __init__(self, flag: str, *extras: QWidget) -> None:
        super().__init__()
        self.name, self.note = label(role="heading"), ElidedLabel(role="muted")
        self.field, self.slider = ValueEdit(), VerdictSlider()
        self.lock = Button(
            "", "Lock this, so that “Fit it for me” and the map leave it alone", icon="unlock", role="flat"
        )
        self.lock.setCheckable(True)
        self.lock.toggled.connect(lambda locked: self.lock.set_icon("lock" if locked else "unlock"))
        self.field.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.field.setFixedWidth(self.fontMetrics().horizontalAdvance("UD-IQ3_XXS") + 24)
        self.field.editingFinished.connect(self._finish_typing)
        self.setLayout(
            column(row(self.name, (self.note, 1), *extras, self.field, self.lock, spacing=6), self.slider, spacing=0)
        )
        self.flag = ""
        self.tasks = Tasks(self)
        self._track_key: object = None
        self._wanted: tuple[object, Track] = None, list
        self.control(flag)

    def control(self, flag: str) -> None:
        if flag != self.flag:
            self.flag = flag
            name, tip = _TEXTS[flag]
            self.name.setText(name)
            described(self.field, name, tip)
            described(self.slider, name, tip + _TRACK)
            self.lock.setAccessibleName(f"Lock {name}")

    def show_track(self, key: object, track: Track, marks: dict[int, str], stop: int, dragging: bool) -> None:
        """Move the slider to `stop`, and recompute its track of verdicts if `key` has changed.

        `key` holds everything that the track depends on. It leaves out the slider's own value, so dragging this slider
        recomputes nothing. While another slider is dragged, the update is delayed by a few frames to keep that drag
        smooth.
        """
        self._wanted = key, track
        if key != self._track_key and not (dragging and self.slider.verdicts):
            self._draw_track()
        elif key != self._track_key and not self.tasks.busy():
            self.tasks.run(self._follow())
        self.slider.show_stop(marks, stop)

    async def _follow(self) -> None:
        await asyncio.sleep(_FOLLOW_SECONDS)
        self._draw_track()

    def _draw_track(self) -> None:
        self._track_key, track = self._wanted
        self.slider.show_verdicts(track())

    def show_value(self, text: str, note: str) -> None:
        if not self.field.isModified():
            self.field.setText(text)
        self.note.setText(note)

    def _finish_typing(self) -> None:
        if self.field.isModified():
            self.field.setModified(False)
            self.typed.emit(self.field.text().strip())


class Dials(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.contexts = self.placements = sweep.Axis("", ())
        tip = f"Download this quant, which is not on {host.name()}"
        self.download = Button("", tip, partial(offer_download, workspace, self), "download", "flat")
        self.context, self.quant, self.placement = (
            Dial(sweep.CONTEXT),
            Dial("model", self.download),
            Dial(sweep.EXPERTS),
        )
        self._connect(self.context, lambda stop: self.contexts.values[stop], self._read_context)
        self._connect(self.placement, lambda stop: self.placements.values[stop], self._read_placement)
        self._connect(self.quant, lambda stop: stop, self._read_quant)
        self.context.lock.toggled.connect(partial(workspace.tuner.lock, "context"))
        self.quant.lock.toggled.connect(partial(workspace.tuner.lock, "quant"))
        self.placement.lock.toggled.connect(partial(workspace.tuner.lock, "placement"))
        self.setLayout(column(self.context, self.quant, self.placement, spacing=6))

    @property
    def point(self) -> tuple[int, int]:
        """Return the context size and the placement slider's value that the launch would really use."""
        launch = self._workspace.tuner.launch
        context = (
            launch.config.integer(sweep.CONTEXT, 0) or launch.estimate.shape.n_ctx or launch.scenario.model.n_ctx_train
        )
        return context, sweep.placement_of(self.placements, launch.config, launch.estimate)

    @property
    def swept(self) -> Config:
        """Return the flags that the tracks and the fit map start from, without a split that follows the sliders."""
        tuner = self._workspace.tuner
        follows = tuner.resplits and splitting_cards(tuner.scenario, tuner.launch.config)
        return tuner.launch.config.without({"tensor-split"} if follows else ())

    def refresh(self) -> None:
        model = self._workspace.tuner.scenario.model
        self.placements = sweep.placement_axis(model, self._workspace.tuner.config)
        context, placement = self.point
        if not self.context.slider.isSliderDown():  # keep the stops fixed during a drag
            self.contexts = sweep.context_axis(model, context)
        self._show_context(context)
        self._show_quant()
        self._show_placement(placement)

    def _connect(self, dial: Dial, value_at: Callable[[int], int], read: Callable[[str], int]) -> None:
        def typed(text: str) -> None:
            try:
                self._set(dial, read(text))
            except UserError as error:
                self._workspace.noticed.emit(str(error), "error")
            self.refresh()

        dial.typed.connect(typed)
        dial.slider.valueChanged.connect(lambda stop: self._set(dial, value_at(stop)))
        dial.slider.sliderReleased.connect(self._workspace.tuner.history.end_gesture)

    def _set(self, dial: Dial, value: int) -> None:
        axis = self.contexts if dial is self.context else self.placements
        changes = self._workspace.tuner.document.variants[value].flags if dial is self.quant else axis.changes(value)
        self._workspace.tuner.slide(changes, dial if dial.slider.isSliderDown() else None)

    def _read_context(self, text: str) -> int:
        return parse_tokens(text) or self._workspace.tuner.scenario.model.n_ctx_train

    def _read_placement(self, text: str) -> int:
        most = self.placements.values[-1]
        if text.lower() != "all" and not (text.isdecimal() and len(text) < 9):
            raise UserError(f"“{text}” is not a number of layers. Write one from 0 to {most}, or “all”.")
        return min(int(text), most) if text.isdecimal() else most

    def _read_quant(self, text: str) -> int:
        quants = [variant.layout.quant for variant in self._workspace.tuner.document.variants]
        if text.upper() not in quants:
            raise UserError(f"“{text}” is not one of this model’s quants: {', '.join(quants)}.")
        return quants.index(text.upper())

    def _show_axis(self, dial: Dial, axis: sweep.Axis, marks: dict[int, str], stop: int) -> None:
        scenario, rest = self._workspace.tuner.scenario, self.swept.with_flags(axis.changes(0))
        resplit = self._workspace.tuner.resplits
        track = partial(sweep.track, scenario, rest, axis, resplit)
        dial.show_track((scenario, rest, axis, resplit), track, marks, stop, self._workspace.tuner.history.in_gesture)

    def _show_context(self, context: int) -> None:
        shape, trained = self._workspace.tuner.launch.estimate.shape, self._workspace.tuner.scenario.model.n_ctx_train
        divided = shape.n_ctx_slot and shape.n_ctx and shape.n_ctx_slot < shape.n_ctx
        self.context.show_value(f"{context:,}", f"{shape.n_ctx_slot:,} tokens a conversation" if divided else "tokens")
        marks = {self.contexts.nearest(trained): f"{tokens_text(trained)} trained"} if trained else {}
        for stop, value in enumerate(self.contexts.values):
            if value.bit_count() == 1 and value >= 8192:
                marks.setdefault(stop, tokens_text(value))
        self._show_axis(self.context, self.contexts, marks, self.contexts.nearest(context))

    def _show_quant(self) -> None:
        variants, current, launch = (
            self._workspace.tuner.document.variants,
            self._workspace.tuner.variant,
            self._workspace.tuner.launch,
        )
        self.quant.show_value(
            current.layout.quant, f"{size_text(current.layout.size_bytes / MIB)}, {_WHERE[current.where]}"
        )
        layouts = [variant.layout for variant in variants]
        scenario, rest = (
            replace(launch.scenario, model=layouts[0]),
            self.swept.with_flags(dict.fromkeys(current.flags)),
        )
        resplit = self._workspace.tuner.resplits
        self.download.setVisible(current.where != "disk")
        self.quant.slider.show_bands([quality_of(layout).word for layout in layouts])
        self.quant.show_track(
            (scenario, rest, layouts, resplit),
            lambda: sweep.quant_track(scenario, rest, layouts, resplit),
            _quant_marks(variants),
            variants.index(current),
            self._workspace.tuner.history.in_gesture,
        )

    def _show_placement(self, placement: int) -> None:
        most = self.placements.values[-1]
        self.placement.control(self.placements.flag)
        forecast = self._workspace.tuner.launch.estimate.forecast
        self.placement.show_value(
            "auto" if forecast else str(placement), "left to llama.cpp" if forecast else f"of {most}"
        )
        marks = {0: "none", most: "all"} | {most * part // 4: str(most * part // 4) for part in (1, 2, 3) if most > 7}
        self._show_axis(self.placement, self.placements, marks, placement)


def _quant_marks(variants: Sequence[Variant]) -> dict[int, str]:
    """Return the label of each stop. Downloaded quants come first, so that their labels win any overlap."""
    stops = sorted(range(len(variants)), key=lambda stop: (variants[stop].where != "disk", stop < len(variants) - 1))
    return {stop: ("✓ " if variants[stop].where == "disk" else "") + variants[stop].layout.quant for stop in stops}
