"""The pane that shows the selected preset, with all that can be done with it."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame, QMenu, QTabWidget

from llamadial.app.presets.rating import Rating
from llamadial.base.units import rate_text
from llamadial.fit.result import HOST
from llamadial.hardware.machine import short_name
from llamadial.ui.widgets.basics import LAUNCH_KEYS, Button, add_action, code_box, column, holder, label, row, scrolled
from llamadial.ui.widgets.notices import Banner
from llamadial.ui.workspace import Workspace
from llamadial.ui.zoo.actions import Actions
from llamadial.ui.zoo.compare import CompareView
from llamadial.ui.zoo.overview import overview
from llamadial.ui.zoo.rows import tone_of, verdict_of
from llamadial.zoo.format.listing import MINE, Entry
from llamadial.zoo.format.preset import dump_preset


class DetailPane(QFrame):
    def __init__(self, workspace: Workspace, actions: Actions) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._workspace, self._actions = workspace, actions
        self.rating: Rating | None = None
        self.title, self.verdict = label(role="title", wrap=True), Banner()
        self.title.setMinimumWidth(100)
        self.launch = self._button("Launch", "Start llama-server with this preset", actions.launch, "play")
        self.get = self._button("Get…", "Locate or download the file that it lacks", actions.find, "download")
        self.refit = self._button(
            "Re-fit to my machine",
            "Keep its context, cache, slots and sampling, plan the placement and the rest for your cards, "
            "and save that as a new preset",
            actions.refit,
            "wand",
        )
        self.tune = self._button("Tune", "Load it into the Tune page", actions.tune, "tune")
        self.share = self._button(
            "Share", "See it without keys and paths, as a file or a post", actions.share, "export"
        )
        self.launch.press_on(LAUNCH_KEYS)
        self._steps = {"launch": self.launch, "refit": self.refit, "find": self.get}
        self.more = Button("", "More: pin, export, locate, rename, delete", icon="more")
        self._menu = QMenu(self)
        self.more.clicked.connect(lambda: self.menu().popup(self.more.mapToGlobal(self.more.rect().bottomLeft())))
        self._overview = scrolled(column())
        self.compare = CompareView(workspace)
        self.file = code_box("The preset's file", "The preset as YAML")
        self.tabs = QTabWidget()
        self.tabs.setAccessibleName("Details of the preset")
        file_tab = column(self.file)
        file_tab.setContentsMargins(0, 10, 0, 0)
        for page, name in (self._overview, "Overview"), (self.compare, "Compare"), (holder(file_tab), "File"):
            self.tabs.addTab(page, name)
        self.tabs.currentChanged.connect(self._fill_tab)
        buttons = row(self.launch, self.get, self.refit, self.tune, self.share, None, self.more, spacing=6)
        self.setLayout(column(self.title, self.verdict, buttons, (self.tabs, 1), spacing=10, margin=14))

    def show_rating(self, rating: Rating) -> None:
        if rating is not self.rating:
            self.rating = rating
            self.title.setText(rating.preset.name)
            self.verdict.say(self._verdict(rating), tone_of(rating))
            self._emphasise(rating.next_step)
            self._fill_tab()

    def take_next_step(self, rating: Rating) -> None:
        """Show the preset and press its main button."""
        self.show_rating(rating)
        self._steps[rating.next_step].click()

    def _emphasise(self, step: str) -> None:
        self.launch.setVisible(step != "find")
        self.get.setVisible(step == "find")
        for name, button in self._steps.items():
            button.setProperty("role", "primary" if name == step else "")
            button.style().polish(button)
            button.set_icon(button.property("glyph"))

    def menu(self) -> QMenu:
        """Return the menu of the less common actions for the preset that is shown."""
        self._menu.clear()
        if self.rating:
            actions, entry = self._actions, self.rating.entry
            add_action(self._menu, "Pin to compare", lambda: actions.pin(entry))
            add_action(self._menu, "Export as a script or service…", lambda: actions.export(entry))
            add_action(self._menu, "Use another file for its model…", lambda: actions.choose_file(entry))
            self._menu.addSeparator()
            add_action(self._menu, "Rename…\tF2", lambda: actions.rename(entry)).setEnabled(entry.origin == MINE)
            add_action(self._menu, "Delete\tDel", lambda: actions.delete(entry)).setEnabled(entry.origin == MINE)
        return self._menu

    def _button(self, text: str, tip: str, act: Callable[[Entry], object], icon: str) -> Button:
        return Button(text, tip, lambda: self.rating and act(self.rating.entry), icon)

    def _fill_tab(self) -> None:
        if self.rating is None:
            return
        if self.tabs.currentWidget() is self._overview:
            content = holder(overview(self.rating, self._actions))
            content.setProperty("role", "scrolled")
            if old := self._overview.takeWidget():
                old.deleteLater()  # deleted later, since one of its buttons may be handling this click
            self._overview.setWidget(content)
        elif self.tabs.currentWidget() is self.compare:
            self.compare.show_preset(self.rating.preset)
        else:
            self.file.setPlainText(dump_preset(self.rating.preset))

    def _verdict(self, rating: Rating) -> str:
        estimate, gpus = rating.estimate, rating.gpus
        if estimate is None or estimate.verdict == "invalid":
            return f"{verdict_of(rating)}. {estimate.problem if estimate else rating.caveat}"
        in_ram = estimate.limit == HOST
        text = f"{verdict_of(rating)} {'in RAM' if in_ram else f'on the {short_name(gpus[estimate.limit].name)}'}."
        if estimate.verdict == "over":
            text = f"Too large. {text}"
        elif rating.speed:
            text += f" About {rate_text(rating.speed.low)} to {rate_text(rating.speed.high)} tok/s."
        return f"{text} {rating.caveat}".strip()
