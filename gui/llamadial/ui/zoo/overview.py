"""The Overview tab of a preset: what it lacks on this PC, where it comes from, and what was measured with it."""

from collections.abc import Callable, Iterator

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QGridLayout, QLayout

from llamadial.app.presets.rating import Rating
from llamadial.base.host import name as host_name
from llamadial.base.units import MIB, size_text
from llamadial.fit import features
from llamadial.ui import theme
from llamadial.ui.widgets.basics import Button, Item, column, label, row
from llamadial.ui.widgets.foreign_text import foreign_text, give_way, section
from llamadial.ui.widgets.notices import Banner
from llamadial.ui.zoo.actions import Actions
from llamadial.zoo.format import wording
from llamadial.zoo.format.preset import ModelFile, Preset
from llamadial.zoo.store.private import screened, withheld

_Need = tuple[str, theme.Tone, tuple[str, Callable[[], object]] | None]
_SHOWN_MEASUREMENTS = 12


def overview(rating: Rating, actions: Actions) -> QLayout:
    preset, banners = rating.preset, []
    for need in _needs(rating, actions):
        banners.append(Banner())
        give_way(banners[-1].message)
        banners[-1].say(*need)
    notes = [foreign_text(preset.notes)] if preset.notes else []
    flags = foreign_text(wording.settings(preset.config) or "None", "mono")
    sections: list[Item] = [*banners, *notes, _facts(preset), *_source(preset), *_measurements(preset)]
    layout = column(*sections, section("Flags", flags), None, spacing=10)
    layout.setContentsMargins(0, 10, 4, 0)
    return layout


def _needs(rating: Rating, actions: Actions) -> Iterator[_Need]:
    preset = rating.preset
    for role in rating.missing[:1]:
        others = "".join(f" Neither is its {other}." for other in rating.missing[1:])
        text = f"Its {role} is not on {host_name()}.{others}"
        if rating.substitute:
            text = f"You have its model in another file, {rating.substitute.name}, which Re-fit will use."
            text += "".join(f" Its {other} is not on {host_name()}." for other in rating.missing[1:])
        yield text, "info", ("Get it…", lambda: actions.find(rating.entry))
    if fork := rating.missing_fork:
        text = f"Made for the {features.fork_title(fork)} fork, which is not among your builds. Re-fit does without it."
        yield text, "warning", ("Builds…", actions.open_builds)
    if held := screened(preset)[1]:
        names = ", ".join(one.label for one in held[:6]) + (" and more" if len(held) > 6 else "")
        text = f"Left out until you allow {'it' if len(held) == 1 else 'them'}: {names}."
        yield text, "warning", ("Review…", lambda: actions.review(rating.entry))
    if secrets := withheld(preset):
        yield f"{', '.join(secrets[:6])} stayed on the PC where this was saved. Set your own in Tune.", "warning", None


def _facts(preset: Preset) -> QLayout:
    facts = {role.capitalize(): _file(file) for role, file in preset.files.items()}
    facts |= {"Tuned on": wording.hardware(preset.hardware) or "Not stated", "llama.cpp": wording.build(preset.build)}
    credit = preset.source
    facts |= {"Source": credit.title or "", "File": credit.file or ""}
    facts |= {"Author": credit.author or "", "Licence": credit.licence or ("Not stated" if credit.file else "")}
    grid = QGridLayout()
    grid.setColumnStretch(1, 1)
    grid.setHorizontalSpacing(14)
    for index, (title, fact) in enumerate(item for item in facts.items() if item[1]):
        grid.addWidget(label(title, "muted"), index, 0, Qt.AlignmentFlag.AlignTop)
        grid.addWidget(foreign_text(fact), index, 1)
    return grid


def _file(file: ModelFile) -> str:
    details = file.repo if file.repo and file.repo not in file.label else None, file.size and size_text(file.size / MIB)
    return "\n".join(filter(None, (file.label or "Not named", " · ".join(part for part in details if part))))


def _source(preset: Preset) -> list[Item]:
    if not preset.source.url:
        return []
    url = QUrl(preset.source.url)
    host = url.host(QUrl.ComponentFormattingOption.FullyEncoded)[-40:]
    return [row(Button(f"Read it on {host}", preset.source.url, lambda: QDesktopServices.openUrl(url), "link"), None)]


def _measurements(preset: Preset) -> list[Item]:
    items: list[Item] = []
    for standing, title in ("measured", "Measured here"), ("reported", "Reported by its author"):
        figures = [one for one in preset.measurements if wording.standing(preset, one) == standing]
        if figures:
            items.append(
                section(title, foreign_text("\n".join(map(wording.measurement, figures[-_SHOWN_MEASUREMENTS:]))))
            )
    return items
