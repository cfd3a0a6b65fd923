"""The line at the foot of the window: what the server is doing, on every page."""

from collections import deque

from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from llamadial.base import host
from llamadial.ui import theme
from llamadial.ui.qt.overrides import qt_override
from llamadial.ui.server.switcher import tone_of
from llamadial.ui.widgets.basics import Button, ElidedLabel, described, label, row
from llamadial.ui.widgets.notices import ToneIcon
from llamadial.ui.workspace import Workspace

_POINTS = 40


class Sparkline(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.shares: deque[float] = deque(maxlen=_POINTS)
        self.setFixedSize(80, 18)
        described(self, "Recent VRAM use", "How full the cards have been lately.")

    @qt_override
    def paintEvent(self, event: QPaintEvent) -> None:
        step, height = self.width() / (_POINTS - 1), self.height() - 2
        start = self.width() - step * (len(self.shares) - 1)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(self.rect(), QColor(theme.colors().raised))
            painter.setPen(QPen(QColor(theme.colors().accent), 1.5))
            painter.drawPolyline([QPointF(start + i * step, 1 + height * (1 - s)) for i, s in enumerate(self.shares)])


class StatusLine(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._sampled = workspace, 0.0
        self._icon, self._sparkline = ToneIcon(size=16), Sparkline()
        self.state, self.figures = ElidedLabel(), label(role="muted")
        tip = "Stop what Llamadial runs, and free its VRAM"
        self.stop = Button("Stop", tip, lambda: workspace.tasks.run(workspace.pool.stop_running()), "stop", "flat")
        layout = row(self._icon, (self.state, 1), self.figures, self._sparkline, self.stop)
        layout.setContentsMargins(12, 0, 8, 0)
        self.setLayout(layout)
        self.setMinimumHeight(self.stop.sizeHint().height())
        workspace.session_changed.connect(self.refresh)
        workspace.touch_changed.connect(self.refresh)
        unsubscribe = workspace.computer.sharing.changed.subscribe(self.refresh)
        self.destroyed.connect(lambda: unsubscribe())
        self.refresh()

    def refresh(self) -> None:
        if self._workspace.app.touch.is_lost:
            self.state.setText(f"Out of touch with {host.name()}")
            self._icon.show_tone("warning")
            self._sparkline.shares.clear()
            self.figures.clear()
            self._sparkline.hide()
            self.stop.hide()
            return
        running, session = self._workspace.pool.running, self._workspace.session
        session = running[0] if running and session.state == "stopped" else session
        others = [one.title for one in running if one is not session]
        unseen = (one for one in self._workspace.pool.sessions if one is not session and one.source != "pasted")
        failed = [one.title for one in unseen if one.state == "failed"]
        shared = self._workspace.computer.sharing
        self.state.setText(
            (f"On {host.name()}: " if host.other() else "")
            + {
                "stopped": "No server is running",
                "starting": f"Starting {session.title}…",
                "loading": f"Loading {session.title}…",
                "ready": f"{session.title} is {'asleep' if session.asleep else 'running'}"
                + (f" at {session.url}" if session.url else ""),
                "failed": session.failure.message.partition("\n")[0] if session.failure else "The server failed",
            }[session.state]
            + (f" · failed: {', '.join(failed)}" if failed else "")
            + (f" · also running: {', '.join(others)}" if others else "")
            + (f" · this PC’s cards are shared at {shared.host}:{shared.port}" if shared.state != "off" else "")
        )
        self._icon.show_tone("error" if failed else tone_of(session))
        self.stop.setVisible(bool(running))
        self.stop.setText("Stop all" if running[1:] else "Stop")
        latest = (one.samples[-1] for one in self._workspace.pool.sessions if one.samples)
        samples = filter(None, [self._workspace.computer.sample, *latest])
        sample = max(samples, key=lambda sample: sample.time, default=None)
        cards = [card for card in sample.gpus if card.used_mib is not None] if sample else []
        figures = []
        if sample and cards:
            used, total = sum(card.used_mib or 0 for card in cards), sum(card.total_mib for card in cards)
            figures.append(f"VRAM {used / 1024:.1f} / {total / 1024:.1f} GiB")
            if sample.time > self._sampled:
                self._sampled = sample.time
                self._sparkline.shares.append(min(used / max(total, 1), 1))
                self._sparkline.update()
        if session.state == "ready" and session.decode_tps:
            figures.insert(0, f"{session.decode_tps:,.0f} tok/s")
        self.figures.setText(" · ".join(figures))
        self._sparkline.setVisible(bool(cards))
