"""The choice of downloading a repository's draft head with its model."""

from collections.abc import Collection

from PySide6.QtWidgets import QCheckBox

from llamadial.base.units import MIB, size_text
from llamadial.models.hub import RemoteQuant
from llamadial.models.names import SIDECARS, sidecar_method
from llamadial.ui.widgets.basics import described


class DraftBox(QCheckBox):
    """A check box for the draft head.

    It starts ticked if `methods` are given, and otherwise offers llama.cpp's preferred head.
    """

    def __init__(self, methods: Collection[str] = ()) -> None:
        super().__init__()
        described(self, "Draft head", "A small file that speeds up replies, and takes some VRAM (--spec-type, -md)")
        self._methods = methods or SIDECARS
        self.setChecked(bool(methods))
        self.hide()

    def offer(self, remote: RemoteQuant) -> None:
        if head := remote.with_draft(self._methods).draft:
            self.setText(f"With the {SIDECARS[sidecar_method(head.name) or '']} draft ({size_text(head.size / MIB)})")
        self.setVisible(head is not None)

    def applied(self, remote: RemoteQuant) -> RemoteQuant:
        return remote.with_draft(self._methods if self.isChecked() else ())
