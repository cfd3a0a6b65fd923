"""The control for one flag, and the folding sections that `resources/controls.yaml` lists."""

from collections.abc import Callable, Sequence

import msgspec
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QGridLayout, QLineEdit, QSizePolicy, QWidget

from llamadial.base.stored import resource
from llamadial.config.config import Value
from llamadial.config.options import OPTIONS
from llamadial.errors import UserError
from llamadial.ui.hosts.picker import pick_host_file
from llamadial.ui.qt.overrides import qt_override
from llamadial.ui.tune.value_edit import ValueEdit
from llamadial.ui.widgets.basics import Button, column, described, label, row
from llamadial.ui.widgets.dialogs import GGUF_FILES
from llamadial.ui.workspace import Workspace


class Control(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    flag: str
    label: str
    default: str | bool
    tip: str
    suggest: tuple[str, ...] = ()
    wide: bool = False
    header: str = ""
    clears: tuple[str, ...] = ()  # flags that would override this one, and are removed when it is set


SECTIONS = resource("controls.yaml", dict[str, list[Control]])


class Field(QWidget):
    """The control for one flag: a check box, a list or a text field. An empty one leaves the flag out."""

    def __init__(self, control: Control, workspace: Workspace) -> None:
        super().__init__()
        self._control, self._workspace, self._option = control, workspace, OPTIONS[control.flag]
        self.editor = self._make_editor()
        described(self.editor, control.label, f"{control.tip} ({', '.join(self._option.flags[:2])})")
        self.editor.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        if isinstance(self.editor, QCheckBox):
            self.editor.setMinimumHeight(self.fontMetrics().height() + 12)
            self.setLayout(column(None, self.editor, spacing=0))
            return
        line = row((self.editor, 1), spacing=4)
        if self._option.kind == "path":
            line.addWidget(Button("", f"Choose a file for: {control.label}", self._browse, "folder"))
        self.setLayout(column(label(control.label, "muted"), line, spacing=2))

    def _make_editor(self) -> QCheckBox | QComboBox | QLineEdit:
        control = self._control
        if isinstance(control.default, bool):
            box = QCheckBox(control.label)
            box.clicked.connect(lambda on: self._set(None if on == control.default else on))
            return box
        if not (self._choices() or control.suggest):
            return self._typed_into(ValueEdit())
        choice = QComboBox()
        if control.suggest:
            choice.setLineEdit(ValueEdit())
        choice.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        choice.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        choice.installEventFilter(self)
        choice.activated.connect(lambda index: self._set(choice.itemText(index) if index else None))
        if line := choice.lineEdit():
            self._typed_into(line)
        return choice

    def _typed_into(self, line: QLineEdit) -> QLineEdit:
        def finish() -> None:
            if line.isModified():
                line.setModified(False)
                self._set(
                    None
                    if line.text().strip() in ("", self._value_in_header() or self._control.default)
                    else line.text().strip()
                )

        line.setPlaceholderText(str(self._control.default))
        if self._option.role == "secret":
            line.setEchoMode(QLineEdit.EchoMode.PasswordEchoOnEdit)
        line.editingFinished.connect(finish)
        return line

    def _choices(self) -> list[str]:
        """Return the flag's values in the flag table, followed by those that the chosen build adds."""
        flag, engine = self._control.flag, self._workspace.computer.engine
        own = engine.cache_types if flag.startswith("cache-type") else engine.spec_types if flag == "spec-type" else ()
        return [*(("on", "off") if self._option.kind == "toggle" else self._option.choices), *sorted(own)]

    def _value_in_header(self) -> str:
        value = self._workspace.tuner.scenario.model.metadata.get(self._control.header)
        return f"{value:g}" if isinstance(value, int | float) else ""

    def refresh(self) -> None:
        control, editor = self._control, self.editor
        value = self._workspace.tuner.config.get(control.flag)
        if isinstance(editor, QCheckBox):
            forced = control.flag == "kv-unified" and self._workspace.tuner.launch.config.integer("parallel", -1) < 0
            editor.setEnabled(not forced)
            editor.setChecked(forced or self._workspace.tuner.config.enabled(control.flag, bool(control.default)))
            return
        line = editor.lineEdit() if isinstance(editor, QComboBox) else editor
        if line and control.header:
            line.setPlaceholderText(f"{own}, the model’s" if (own := self._value_in_header()) else str(control.default))
        if isinstance(editor, QComboBox) and not (line and line.isModified()):
            items = list(dict.fromkeys(filter(None, [str(control.default), *self._choices(), *control.suggest, value])))
            if items != [editor.itemText(index) for index in range(editor.count())]:
                editor.clear()
                editor.addItems(items)
            editor.setCurrentIndex(items.index(value) if value else 0)
        elif line and not line.isModified() and line.text() != value:
            line.setText(value)

    @qt_override
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Ignore the wheel unless the control has the focus, so that scrolling the page changes no setting."""
        if event.type() == QEvent.Type.Wheel and not self.editor.hasFocus():
            event.ignore()
            return True
        return False

    def _browse(self) -> None:
        near = self._workspace.tuner.config.get("model")
        pick_host_file(self, self._control.label, GGUF_FILES, lambda path: self._set(str(path)), near)

    def _set(self, value: Value) -> None:
        try:
            self._workspace.tuner.edit(
                {**dict.fromkeys(self._control.clears if value else ()), self._control.flag: value}
            )
        except UserError as error:
            self._workspace.noticed.emit(str(error), "error")
        self.refresh()


class FieldGrid(QWidget):
    def __init__(self, controls: Sequence[Control], workspace: Workspace, columns: int = 2) -> None:
        super().__init__()
        self.fields = {control.flag: Field(control, workspace) for control in controls}
        grid, cell = QGridLayout(self), 0
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(10)
        for control in controls:
            cell += cell % 2 * control.wide
            grid.addWidget(self.fields[control.flag], cell // columns, cell % columns, 1, 1 + control.wide)
            cell += 1 + control.wide
        for index in range(columns):  # a check box needs more width, since its label is beside it
            grid.setColumnStretch(index, 3 if columns > 2 and isinstance(controls[index].default, bool) else 2)
        workspace.changed.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        for field in self.fields.values():
            field.refresh()


class Section(QWidget):
    """A folding group of fields, which are built when it is first opened. Its heading counts those that are set."""

    def __init__(self, title: str, workspace: Workspace, lead: Callable[[Workspace], QWidget] | None = None) -> None:
        super().__init__()
        self._title, self._workspace, self._lead = title, workspace, lead
        self._body: QWidget | None = None
        self.grid: FieldGrid | None = None
        self.heading = Button(title, f"Show or hide the settings for: {title}", self._toggle, "right", "section")
        self._count = label(role="muted")
        self._layout = column(row((self.heading, 1), self._count), spacing=2)
        self.setLayout(self._layout)
        workspace.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        count = sum(control.flag in self._workspace.tuner.config.flags for control in SECTIONS[self._title])
        self._count.setText(f"{count} flag{'s' if count > 1 else ''}" if count else "")

    def _toggle(self) -> None:
        if self._body is None:
            self.grid = FieldGrid(SECTIONS[self._title], self._workspace)
            self._body = QWidget()
            inside = column(*([self._lead(self._workspace)] if self._lead else []), self.grid)
            inside.setContentsMargins(0, 0, 0, 8)
            self._body.setLayout(inside)
            self._layout.addWidget(self._body)
            self._body.hide()
        self._body.setVisible(self._body.isHidden())
        self.heading.set_icon("right" if self._body.isHidden() else "down")
