"""The Server page: what is running, how it is doing, and the tools that work on it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLayout, QStackedWidget, QTabWidget, QWidget

from llamadial.fit.findings import Finding, Fix
from llamadial.server.diagnose.from_log import fix_text
from llamadial.ui.measure.answers import AnswersTab
from llamadial.ui.measure.autotune import AutotuneTab
from llamadial.ui.measure.benchmark import BenchTab
from llamadial.ui.measure.builds import BuildsTab, go_back
from llamadial.ui.measure.probe import ProbeTab
from llamadial.ui.measure.quality import QualityTab
from llamadial.ui.qt.overrides import qt_override
from llamadial.ui.qt.tasks import Tasks
from llamadial.ui.server.always_on.tab import AlwaysOnTab
from llamadial.ui.server.attach import AttachDialog
from llamadial.ui.server.connect import ConnectTab
from llamadial.ui.server.header import ServerHeader
from llamadial.ui.server.log_view import LogView
from llamadial.ui.server.overview import Overview
from llamadial.ui.server.selftest import SelfTestTab
from llamadial.ui.snapshots.dialog import SnapshotsDialog
from llamadial.ui.widgets.basics import Button, column, holder, tooltip
from llamadial.ui.widgets.notices import EmptyState, Toast
from llamadial.ui.widgets.sections import Sections
from llamadial.ui.workspace import Workspace

_Parts = dict[str, tuple[str, Callable[[Workspace], QWidget]]]
_TABS: dict[str, tuple[str, _Parts]] = {
    "Connect": (
        "Settings for your coding agent or chat program, and a test of what they need",
        {
            "Programs": ("Settings for your coding agent or chat program", ConnectTab),
            "Self-test": ("Check tools, JSON, the cache and long context", SelfTestTab),
        },
    ),
    "Measure": (
        "Find out how it really does",
        {
            "Benchmark": ("Measure the running server with prompts of several lengths", BenchTab),
            "Probe": ("Find out how fast a model will be, before you download it", ProbeTab),
            "Auto-tune": ("Try real launches to find the fastest settings", AutotuneTab),
            "Quality": ("Measure what a quant, a cache type or YaRN costs", QualityTab),
            "Answers": ("Compare two presets on your own prompts, without their names", AnswersTab),
            "Builds": ("Find out whether an update of llama.cpp made it slower", BuildsTab),
        },
    ),
    "Always on": ("Sets of presets, loading on demand, and starting at login", {"Always on": ("", AlwaysOnTab)}),
}


class ServerPage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self.tasks = workspace, Tasks(self)
        self.header, self.banner = ServerHeader(workspace, self.open_attach), Toast(self)
        self.overview, self.log = Overview(workspace.pool), LogView(workspace.pool)
        self.overview.findings.fix_chosen.connect(lambda fix: self.tasks.run(self._apply(fix)))
        self.overview.slots.snapshots.clicked.connect(self.open_snapshots)
        self._empty = EmptyState(
            "No server is running",
            "Launch the configuration that you are tuning to see its memory, speed and settings here. "
            "You can also watch a server that is already running, or look into a log.",
            Button("Go to Tune", "Choose a model and fit it", lambda: workspace.page_requested.emit("Tune"), "tune"),
            Button("Attach or paste a log…", "Watch a server that Llamadial did not start", self.open_attach, "link"),
            Button("Snapshots…", "See or delete the saved contents of slots", self.open_snapshots, "save"),
        )
        self._first = QStackedWidget()
        self._first.addWidget(self._empty)
        self._first.addWidget(self.overview)
        self.tabs = QTabWidget()
        self._made: dict[str, Sections] = {}
        self._layouts: dict[str, QLayout] = {}
        self.tabs.setAccessibleName("Server views")
        self._add_tab("Overview", "Findings, live readings, the settings in effect and the memory in use", self._first)
        self._add_tab("Log", "What the server prints", self.log)
        for name, (tip, _) in _TABS.items():
            self._add_tab(name, tip)
        self.tabs.currentChanged.connect(self._tab_chosen)
        self.setLayout(column(self.header, (self.tabs, 1), spacing=6))
        self._telemetry = self._workspace.session.telemetry
        workspace.session_changed.connect(self.refresh)
        workspace.tool_requested.connect(self.show_tool)
        self.refresh()

    def tool(self, name: str) -> QWidget:
        """Return one part of a tab, such as the benchmark."""
        return self._sections(_tab_of(name)).part(name)

    def show_tool(self, name: str) -> None:
        """Open a tab, or one part of a tab."""
        tab = name if name in self._layouts else _tab_of(name)
        self.tabs.setCurrentIndex(list(self._layouts).index(tab))
        if name != tab:
            self._sections(tab).show_part(name)

    def open_snapshots(self) -> SnapshotsDialog:
        dialog = SnapshotsDialog(self._workspace, self)
        dialog.open()
        return dialog

    def open_attach(self) -> AttachDialog:
        dialog = AttachDialog(self._workspace, self)
        dialog.accepted.connect(lambda: self.tabs.setCurrentIndex(0))
        dialog.open()
        return dialog

    def refresh(self) -> None:
        session = self._workspace.session
        if session.telemetry is not self._telemetry:
            self._telemetry = session.telemetry
            self.banner.hide()
        self.header.refresh()
        self._first.setCurrentWidget(self.overview if session.source else self._empty)
        if self.overview.isVisible() and not self._workspace.pool.hidden:
            self.overview.refresh([self._with_usable_fix(finding) for finding in session.findings])
        if self.log.isVisible():
            self.log.refresh()

    @qt_override
    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def _add_tab(self, name: str, tip: str, content: QWidget | None = None) -> None:
        layout = self._layouts[name] = column(*[content] if content else [])
        layout.setContentsMargins(0, 10, 0, 0)
        self.tabs.setTabToolTip(self.tabs.addTab(holder(layout), name), tooltip(tip))

    def _sections(self, tab: str) -> Sections:
        """Return a tab's content, which is made when it is first needed."""
        if tab not in self._made:
            parts = {name: (tip, partial(self._make, make)) for name, (tip, make) in _TABS[tab][1].items()}
            self._made[tab] = Sections(parts)
            self._layouts[tab].addWidget(self._made[tab])
            self._made[tab].show()  # otherwise Qt shows it in the next turn of its loop, and first paints an empty tab
        return self._made[tab]

    def _make(self, make: Callable[[Workspace], QWidget]) -> QWidget:
        if isinstance(part := make(self._workspace), SelfTestTab):
            part.fix_chosen.connect(lambda fix: self.tasks.run(self._apply(fix)))
        return part

    def _tab_chosen(self, index: int) -> None:
        if (name := self.tabs.tabText(index)) in _TABS:
            self._sections(name)
        self.refresh()

    def _with_usable_fix(self, finding: Finding) -> Finding:
        """Return the finding unchanged if its fix can be a button, and otherwise with the fix added to its message."""
        if finding.fix is None or finding.fix.opens or self._workspace.session.launch:
            return finding
        return replace(finding, message=f"{finding.message}\n{fix_text(finding.fix)}", fix=None)

    async def _apply(self, fix: Fix) -> None:
        """Apply a fix. A failed server is relaunched at once, and for a running one the restart is offered."""
        app = self._workspace.app
        if fix.opens == "builds":
            app.build_needed.emit()
            return
        if fix.opens == "models":
            self._workspace.page_requested.emit("Models")
            return
        if fix.opens == "rollback":
            await self._roll_back()
            return
        self.setFocus()  # the fix's button is about to disappear, and must not keep the focus
        await app.tune_with(fix)

        def relaunch() -> None:
            app.tasks.run(app.start_again(fix))

        if self._workspace.session.active:
            text = f"{fix_text(fix)}. That is now set in Tune, and applies from the next launch."
            self.banner.say(text, "info", ("Restart with it", relaunch))
        else:
            relaunch()

    async def _roll_back(self) -> None:
        app = self._workspace.app
        if (launch := app.session.telemetry.serving) and launch.build:
            text = await go_back(self._workspace, launch.build.name, launch.build.version)
            self.banner.say(text, "info", ("Restart with it", lambda: app.tasks.run(app.start_again())))


def _tab_of(part: str) -> str:
    return next(tab for tab, (_, parts) in _TABS.items() if part in parts)
