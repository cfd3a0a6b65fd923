"""One pick as a card, and all that is known of it as a dialog."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QFrame, QWidget

from llamadial.app.advise.picks import Label, Pick
from llamadial.base.units import size_text
from llamadial.fit.ability.abilities import MEANING
from llamadial.ui.widgets.basics import Button, ElidedLabel, column, holder, label, row, set_tone, tooltip
from llamadial.ui.widgets.dialogs import Dialog

Action = Callable[[Pick], object]
_RUN_TIP = "Fetch whatever is missing, fit the model to the PC and start it"
_ELSEWHERE_TIP = "This pick is for the machine that you described. Choose a real one to run a model."
_TUNE_TIP = "Open it on the Tune page with these settings. Nothing is downloaded."


class PickCard(QFrame):
    def __init__(self, place: Label, run: Action, tune: Action, explain: Action) -> None:
        super().__init__()
        self.pick: Pick | None = None
        self._leads = place == "Best for this job"
        self.setProperty("role", "card")
        self.setProperty("leads", self._leads)
        self.setAccessibleName(place)
        self.name, self.file = ElidedLabel(role="title"), ElidedLabel(role="muted")
        self.ability, self.points = ElidedLabel(role="heading"), ElidedLabel(role="muted")
        self.time, self.manner = ElidedLabel(role="heading"), ElidedLabel(role="muted")
        self.reason, self.warning = label(wrap=True), label(wrap=True)
        set_tone(self.warning, "warning")
        self.absent = label(role="muted", wrap=True)
        self.absent.setAlignment(Qt.AlignmentFlag.AlignTop)

        def with_pick(action: Action) -> Callable[[], object]:
            return lambda: self.pick and action(self.pick)

        self.run = Button("Download and run", _RUN_TIP, with_pick(run), "download", "primary" if self._leads else "")
        self.tune = Button("Tune", _TUNE_TIP, with_pick(tune))
        self.why = Button("Why?", "See where its figures come from", with_pick(explain), role="flat")
        facts = (self.name, self.file), (self.ability, self.points), (self.time, self.manner)
        parts = *(column(*pair, spacing=0) for pair in facts), self.reason, self.warning, None
        self._body = holder(column(*parts, row(self.run, self.tune, None, self.why)))
        self.setLayout(column(label(place, "eyebrow"), (self._body, 1), (self.absent, 1), spacing=2, margin=14))
        self.show_absence("")

    def show_pick(self, pick: Pick, runs_here: bool) -> None:
        self.pick = pick
        self.name.setText(pick.name)
        self.file.setText(pick.file_text)
        self.file.setToolTip(tooltip(f"The quant {pick.quant}. Fewer bits make a smaller file, and cost some ability."))
        self.ability.setText(pick.ability_text)
        self.points.setText(pick.points_text)
        self.points.setToolTip(tooltip(MEANING))
        self.time.setText(pick.time_text)
        self.manner.setText(pick.manner_text)
        self.manner.setToolTip(tooltip(pick.turn_text))
        self.reason.setText(pick.reason)
        self.warning.setText(pick.warning)
        self.warning.setVisible(bool(pick.warning))
        _offer_run(self.run, pick, runs_here)
        self._body.show()
        self.absent.hide()

    def show_absence(self, text: str) -> None:
        self.pick = None
        self.absent.setText(text)
        self.absent.show()
        self._body.hide()


class PickDialog(Dialog):
    def __init__(self, pick: Pick, runs_here: bool, run: Action, tune: Action, parent: QWidget) -> None:
        super().__init__("About this model", parent)
        ability, preview = pick.ability, pick.preview
        toll = (
            f" This file and its cache cost about {ability.toll:.0f} of them." if ability and ability.toll >= 1 else ""
        )
        basis = ability.basis if ability else ""
        where = pick.path or f"From {pick.repo} on Hugging Face."
        facts = {
            "Why": pick.reason,
            "Ability": f"{pick.ability_text}: {pick.points_text}.{toll} {basis}",
            "The scale": ability and MEANING,
            "Time": f"{pick.time_text}. {pick.manner_text}.\n{pick.turn_text}",
            "File": f"{pick.file_text}. {where}",
            "Settings": " ".join(
                [preview.explanation, f"It takes {size_text(pick.ram_mib)} of RAM.", *pick.approximate]
            ),
            "Needs": pick.least_build and f"llama.cpp build {pick.least_build} or later.",
        }
        form = QFormLayout(verticalSpacing=10, horizontalSpacing=16)
        for title, text in facts.items():
            if text:
                form.addRow(name := label(title, "muted"), label(text.strip(), wrap=True))
                name.setAlignment(Qt.AlignmentFlag.AlignTop)

        def leaving(action: Action) -> Callable[[], object]:
            return lambda: (self.accept(), action(pick))  # type: ignore[func-returns-value]

        self.run = Button("Download and run", _RUN_TIP, leaving(run), "download", "primary")
        self.tune = Button("Tune", _TUNE_TIP, leaving(tune))
        _offer_run(self.run, pick, runs_here)
        heading = column(label(pick.name, "title", wrap=True), label(pick.summary, "muted", wrap=True), spacing=2)
        self.lay_out(heading, form, None, buttons=(self.tune, self.run))
        self.close_button.setText("Close")
        self.banner.say(pick.warning, "warning")
        self.setMinimumWidth(680)
        self.resize(680, self.heightForWidth(680))


def _offer_run(button: Button, pick: Pick, runs_here: bool) -> None:
    button.setText("Run" if not pick.missing else "Resume and run" if pick.missing < pick.size else "Download and run")
    button.setEnabled(runs_here)
    button.set_icon("download" if pick.missing else "play")
    button.setToolTip(tooltip(_RUN_TIP if runs_here else _ELSEWHERE_TIP))
