"""“The update made it slower”: one preset on two builds, in turns."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from llamadial.app.host.builds import registry
from llamadial.app.host.builds.discovery import NO_BUILD, PREVIOUS
from llamadial.editor.subjects import tuned_subject
from llamadial.service.measure.builds import BuildComparison, BuildRuns, BuildsRequest, compare_builds, roll_back
from llamadial.ui.measure.runner import Incomplete, Runner
from llamadial.ui.measure.subject_box import SubjectBox
from llamadial.ui.qt.overrides import qt_override
from llamadial.ui.widgets.basics import column, combo, holder, row
from llamadial.ui.widgets.dialogs import Dialog
from llamadial.ui.widgets.measuring import captioned
from llamadial.ui.widgets.notices import Banner, EmptyState
from llamadial.ui.widgets.table import Column, Table
from llamadial.ui.workspace import Workspace

_ABOUT = (
    "An update of llama.cpp keeps the version before it. This runs one preset on both in turns, with the self-test, "
    "and says whether the difference is beyond the noise. Any two of your builds can be compared."
)
_Row = tuple[str, BuildRuns]


class BuildsTab(QWidget):
    def __init__(self, workspace: Workspace, build: str | None = None) -> None:
        super().__init__()
        self._workspace, self._first_build = workspace, build
        self.subject = SubjectBox(workspace, "Run", "What to run on both builds", lambda: tuned_subject(workspace.app))
        self.build, self.against = combo("On", "The build in doubt"), combo("Against", "The build to compare it with")
        boxes = self.subject, self.build, self.against
        fields = row(*((captioned(box.accessibleName(), box), 1) for box in boxes), spacing=14)
        self.runner = Runner(workspace, compare_builds, self._arguments, self._finished, "Compare builds", fields)
        self.tasks = self.runner.tasks
        self._versions: dict[str, str] = {}  # the label of every build that can be chosen, by its name
        self.build.activated.connect(self._list_others)
        for signal in self.subject.changed, self.against.activated:
            signal.connect(self.runner.foresee)
        columns: list[Column[_Row]] = [
            Column("Build", lambda one: one[0], 260),
            Column("Reading, tok/s", lambda one: str(one[1].prefill or "–"), 190, right=True),
            Column("Writing, tok/s", lambda one: str(one[1].decode or "–"), 170, right=True),
            Column("Self-test", partial(_checks, ", ".join), tip=partial(_checks, _with_messages)),
        ]
        self.verdict, self.table = Banner(), Table("Both builds", columns, lambda one: one[0])
        self._body = QStackedWidget()
        self._body.addWidget(EmptyState("Did the update make it slower?", _ABOUT))
        self._body.addWidget(holder(column(self.verdict, (self.table, 1))))
        self.setLayout(column(self.runner, (self._body, 1)))

    @qt_override
    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if not self.tasks.busy("run"):
            self.tasks.run(self._list(self.build.currentData() or self._first_build), "list")

    async def _list(self, wanted: str | None) -> None:
        entries = [entry for entry in await registry.entries() if entry.build or entry.previous_version]
        self._versions = {entry.named.name: f"{entry.named.name} ({entry.version})" for entry in entries}
        self.build.clear()
        for name, text in self._versions.items():
            self.build.addItem(text, name)
        self.build.setCurrentIndex(max(self.build.findData(wanted), 0))
        kept = (entry for entry in entries if entry.previous_version)
        self._versions |= {
            entry.named.name + PREVIOUS: f"{entry.named.name} before its update ({entry.previous_version})"
            for entry in kept
        }
        self._list_others()

    def _list_others(self) -> None:
        build = self.build.currentData()
        self.against.clear()
        for name in sorted(self._versions.keys() - {build}, key=lambda name: (name != f"{build}{PREVIOUS}", name)):
            self.against.addItem(self._versions[name], name)
        self.runner.foresee()

    def _arguments(self) -> tuple[BuildsRequest]:
        if self.tasks.busy("list"):
            raise Incomplete("Looking for your builds…")
        if not self.against.count():
            one = "You have only one build, and no earlier version of it. Its next update will keep this one."
            raise Incomplete(one if self.build.count() else NO_BUILD)
        return (BuildsRequest(self.build.currentData(), self.against.currentData(), self.subject.subject()),)

    def _finished(self, result: BuildComparison) -> None:
        back = f"Go back to {result.previous.version}", lambda: self.tasks.run(self._roll_back(result.present))
        worse = result.verdict not in ("same", "faster") or result.newly_failed
        self.verdict.say(result.summary(), "warning" if worse else "good", back if result.can_roll_back else None)
        self.table.show_rows(list(zip(result.labels, (result.previous, result.present), strict=True)))
        self._body.setCurrentIndex(1)

    async def _roll_back(self, build: BuildRuns) -> None:
        self.verdict.say(await go_back(self._workspace, build.name, build.version), "good")
        self._refresh()


class BuildComparisonDialog(Dialog):
    """The comparison of builds as a dialog, which is offered after an update."""

    def __init__(self, workspace: Workspace, parent: QWidget, build: str | None = None) -> None:
        super().__init__("Compare builds", parent)
        self.comparison = BuildsTab(workspace, build)
        self.lay_out((self.comparison, 1))
        self.resize(960, 460)


async def go_back(workspace: Workspace, name: str, version: str) -> str:
    """Roll a build back from this version, and return a sentence that says so."""
    now = await (await workspace.pool.service()).call(roll_back, name, version)
    await workspace.computer.refresh_builds()
    return f"“{name}” is back at {now}, from the next launch on."


def _checks(worded: Callable[[dict[str, str]], str], row: _Row) -> str:
    runs = row[1]
    return runs.problem or (f"Fails: {worded(runs.failed_checks)}" if runs.failed_checks else "Passes")


def _with_messages(failed: dict[str, str]) -> str:
    return "".join(f"\n{check}: {message}" for check, message in failed.items())
