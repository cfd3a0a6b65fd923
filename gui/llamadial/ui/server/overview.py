"""The Overview tab of the Server page. A card that has nothing to show is hidden."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from llamadial.editor.servers import ShownServers
from llamadial.fit.findings import Finding
from llamadial.ui.server.activity import DepthCard, SlotsCard
from llamadial.ui.server.command import CommandCard
from llamadial.ui.server.gauges import Gauges
from llamadial.ui.server.placement import PlacementCard
from llamadial.ui.server.requests import RequestsCard
from llamadial.ui.server.shape import ShapeCard
from llamadial.ui.widgets.basics import column, label, row, scrolled
from llamadial.ui.widgets.notices import FindingList


class Overview(QWidget):
    def __init__(self, pool: ShownServers) -> None:
        super().__init__()
        self._pool = pool
        self.findings, self.gauges, self.note = FindingList(), Gauges(), label(role="muted", wrap=True)
        self.shape, self.placement, self.slots, self.speeds = ShapeCard(), PlacementCard(), SlotsCard(), DepthCard()
        self.command, self.requests = CommandCard(), RequestsCard()
        left, right = column(self.shape, None), column(self.placement, self.slots, self.speeds, self.command, None)
        sheet = column(self.findings, self.gauges, self.note, self.requests, (row((left, 1), (right, 1)), 1))
        self.setLayout(column(scrolled(sheet)))

    def refresh(self, findings: Sequence[Finding]) -> None:
        session = self._pool.shown
        facts, watch = session.facts.serving, session.telemetry
        self.findings.show_findings(findings)
        self.findings.setVisible(bool(findings))
        self.gauges.show_watch(watch)
        self.note.setText(watch.samples[-1].note if watch.samples else "")
        self.note.setVisible(bool(self.note.text()))
        loading = session.state in ("starting", "loading")
        self.shape.show_shape(watch.serving.config if watch.serving else None, facts, watch.model, loading)
        self.command.show_command(session.command)
        self.placement.show_placement(watch, session.active, self._pool.titles)
        logged = bool(facts.load.model or facts.load.buffers or facts.shape.n_ctx_slot)
        self.shape.setVisible(logged or (session.active and not (session.routing or facts.router)))
        self.placement.setVisible(logged or session.active)
        self.slots.show_slots(facts, live=session.state == "ready" and not facts.sleeping)
        self.requests.show_requests(watch)
        self.speeds.show_requests(facts, watch.predicted_speed)
