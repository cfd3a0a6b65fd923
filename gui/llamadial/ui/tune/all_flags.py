"""The dialog that searches and sets every flag of the build, and edits the environment variables."""

import re
from dataclasses import dataclass

from PySide6.QtWidgets import QTabWidget, QWidget

from llamadial.config import groups
from llamadial.config.options import BY_SPELLING, OPTIONS
from llamadial.errors import UserError
from llamadial.server.builds.probe import Build
from llamadial.ui.qt.overrides import qt_override
from llamadial.ui.widgets.basics import Button, code_box, column, combo, holder, label, row, search_box
from llamadial.ui.widgets.dialogs import Dialog
from llamadial.ui.widgets.table import Column, Table
from llamadial.ui.workspace import Workspace
from llamadial.zoo.store.private import masked

_NO_HELP = "Choose or install a llama.cpp build to read its help here."


@dataclass(frozen=True)
class Flag:
    name: str
    spellings: str
    help: str
    choices: tuple[str, ...] = ()


def flags_of(build: Build | None) -> dict[str, Flag]:
    """Return the flags in the build's help by name. Without a build's help, return those of the flag table."""
    if build is None or not build.help:
        return {name: _flag(name, option.flags + option.negated, _NO_HELP) for name, option in OPTIONS.items()}
    flags = {}
    for entry in build.help:
        known = [BY_SPELLING[spelling] for spelling in entry.spellings if spelling in BY_SPELLING]
        name = known[0] if known else min(entry.spellings, key=lambda flag: flag[1] != "-").removeprefix("--")
        flags[name] = _flag(name, entry.spellings, entry.text, switch=not entry.value)
    return flags


def _flag(name: str, spellings: tuple[str, ...], help: str, switch: bool = False) -> Flag:
    choices: tuple[str, ...] = ("true",) if switch else ()
    if option := OPTIONS.get(name):
        choices = {"switch": ("true", "false"), "toggle": ("on", "off", "auto")}.get(option.kind, option.choices)
    return Flag(name, ", ".join(spellings), help, choices)


class AllFlagsDialog(Dialog):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__("All flags", parent)
        self._workspace, self._flags = workspace, flags_of(workspace.computer.build)
        self.search = search_box("Search flags and their help", "Every word must be in a flag's name or help.")
        self.table = Table[Flag](
            "Flags",
            [
                Column("Flag", lambda flag: flag.spellings, 280),
                Column("Value", lambda flag: masked(workspace.tuner.config).get(flag.name), 140),
                Column("Help", lambda flag: " ".join(flag.help.split())),
            ],
        )
        self.help = code_box("Help", "What the build says about the selected flag.")
        self.help.setFixedHeight(92)
        self.value = combo("Value", "The selected flag's value; a switch takes true or false. Enter sets it.")
        self.value.setEditable(True)
        self.value.setInsertPolicy(self.value.InsertPolicy.NoInsert)
        self.set = Button("Set", "Give the selected flag this value", self._set, role="primary")
        self.unset = Button("Unset", "Leave the selected flag out of the command", lambda: self._change(None))
        self.env = code_box("Environment variables", "One NAME=value a line.", read_only=False)
        self.env.setPlainText("\n".join(f"{name}={value}" for name, value in workspace.tuner.config.env.items()))
        self.env.setPlaceholderText("CUDA_VISIBLE_DEVICES=1,0")
        editor = row(label("Value"), (self.value, 1), self.set, self.unset)
        about_env = label("Variables for the server, one NAME=value a line. They apply when you close this.", "muted")
        self.tabs = QTabWidget()
        self.tabs.addTab(holder(column(self.search, (self.table, 1), self.help, editor, margin=6)), "Flags")
        self.tabs.addTab(holder(column(about_env, self.env, margin=6)), "Environment")
        self.lay_out((self.tabs, 1))
        self.resize(940, 600)
        self.set.setDefault(True)
        self.search.textChanged.connect(self._list)
        self.table.selected.connect(self._show_selected)
        self.table.activated.connect(lambda: self.value.setFocus())
        self._list()
        self.search.setFocus()

    @qt_override
    def done(self, result: int) -> None:
        try:
            self._workspace.tuner.set_config(
                self._workspace.tuner.config.with_env(_variables(self.env.toPlainText())).effective()
            )
        except UserError as error:
            self.tabs.setCurrentIndex(1)
            self.banner.say(str(error))
        else:
            super().done(result)

    def _list(self) -> None:
        """List the flags that match the search: name matches before help matches, and within each, set flags first."""
        words, given = self.search.text().lower().split(), self._workspace.tuner.config.flags
        absent = {
            name: Flag(name, name if name[0] == "-" else f"--{name}", "This build does not list it.") for name in given
        }
        found = [
            flag
            for name, flag in (absent | self._flags).items()
            if name not in groups.MODEL and not (name in OPTIONS and OPTIONS[name].role == "exits")
            if all(word in f"{flag.spellings} {flag.help}".lower() for word in words)
        ]
        found.sort(key=lambda flag: (not all(word in flag.spellings for word in words), flag.name not in given))
        self.table.show_rows(found)
        if self.table.current() is None or words:
            self.table.selectRow(0)

    def _show_selected(self) -> None:
        flag = self.table.current()
        for widget in self.value, self.set, self.unset:
            widget.setEnabled(flag is not None)
        self.help.setPlainText(flag.help if flag else "No flag matches. Try fewer words.")
        self.value.clear()
        if flag:
            self.value.addItems(flag.choices)
            self.value.setEditText(self._workspace.tuner.config.get(flag.name))

    def _set(self) -> None:
        if self.value.currentText() or not self.search.hasFocus():
            self._change(self.value.currentText() or None)
        self.value.setFocus()

    def _change(self, value: str | None) -> None:
        if flag := self.table.current():
            try:
                self._workspace.tuner.edit({flag.name: value})
            except UserError as error:
                self.banner.say(str(error))
            else:
                self.banner.hide()
                self.table.show_rows(self.table.rows)


def _variables(text: str) -> dict[str, str]:
    variables = {}
    for number, line in enumerate(text.splitlines(), 1):
        if match := re.fullmatch(r"\s*([A-Za-z_]\w*)\s*=(.*)", line, re.ASCII):
            variables[match[1]] = match[2].strip()
        elif line.strip():
            raise UserError(f"Line {number} of the environment is not NAME=value.")
    return variables
