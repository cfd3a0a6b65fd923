"""A server that this process itself is observing."""

from llamadial.fit.findings import Finding
from llamadial.hardware.monitor import Monitor
from llamadial.server.api.client import Client
from llamadial.service.servers.status import Status
from llamadial.service.servers.telemetry import Telemetry


class Watched(Status):
    telemetry: Telemetry

    def __init__(self, monitor: Monitor) -> None:
        super().__init__()
        self.monitor, self.telemetry = monitor, Telemetry(monitor)
        self.client: Client | None = None  # None for a server that is known only by its log
        self.hidden = False  # whether no client shows it, so that it can be sampled less often

    async def connect(self) -> Client | None:
        return self.client if self.state == "ready" else None

    async def fail(self, failure: Finding) -> None:
        await self.telemetry.examine(failure)
        self.failure = self.findings[0]  # it may have gained a fix
        self.become("failed")
