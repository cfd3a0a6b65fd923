"""What has been observed of one run of a server. The service collects it, and its clients hold a copy."""

from collections import deque
from collections.abc import Mapping

from llamadial.app.launch import Launch
from llamadial.fit.findings import Finding
from llamadial.fit.speed.decode import decode_speed
from llamadial.hardware.sample import GpuSample, Sample
from llamadial.server.facts import Facts
from llamadial.server.log.lines import LogBuffer

HISTORY = 900  # samples that are kept


class Observation:
    def __init__(self, launch: Launch | None = None) -> None:
        self.launch = launch
        self.routed: Mapping[str, Launch] = {}  # the launches of our router's models, by model id
        self.model_ids: dict[int, str] = {}  # by process id, the model of each router child that holds VRAM
        self.pid: int | None = None
        self.progress: float | None = None  # the fraction of the load that is done, if that is known
        self.facts = Facts()
        self.log = LogBuffer()
        self.samples: deque[Sample] = deque(maxlen=HISTORY)
        self.speeds: deque[float | None] = deque(maxlen=HISTORY)  # decode tokens a second, one for each sample
        self.findings: list[Finding] = []
        self.lessons = 0  # how often this run has corrected the estimate or the predicted speeds

    @property
    def model(self) -> str:
        """Return the id of the router's model that `facts.serving` describes, or "" without a router."""
        return next((name for name, child in self.facts.children.items() if child is self.facts.serving), "")

    @property
    def serving(self) -> Launch | None:
        """Return the launch of the model that `facts.serving` describes, if Llamadial launched it."""
        return self.launch_of(self.model)

    def launch_of(self, model: str) -> Launch | None:
        """Return the server's launch or, under a router, the launch of the model with this id."""
        return self.launch or self.routed.get(model)

    def cards(self) -> dict[int, GpuSample]:
        """Return the latest sample of each card, by its index in the launch's machine."""
        readings = {gpu.id: gpu for gpu in self.samples[-1].gpus} if self.samples else {}
        gpus = self.serving.scenario.machine.gpus if self.serving else ()
        return {index: readings[gpu.monitor_id] for index, gpu in enumerate(gpus) if gpu.monitor_id in readings}

    def devices(self) -> dict[str, GpuSample]:
        """Return the latest sample of each card that the server sees, by its device name, such as `CUDA0`."""
        names = self.serving.devices if self.serving else {}
        return {names[index]: card for index, card in self.cards().items() if index in names}

    def share_of(self, card: GpuSample) -> float | None:
        """Return the MiB that the server holds on a card. Under a router, count only the model that is shown."""
        if not self.facts.router:
            return card.server_mib
        return sum(one.mib or 0 for one in card.own if self.model_ids.get(one.pid) == self.model) if card.own else None

    def held_mib(self) -> list[float | None]:
        """Return the MiB that the server holds on each card of its launch, or an empty list if it is not loaded."""
        loaded = self.pid and self.facts.ready and not (self.facts.sleeping or self.facts.loading)
        cards, count = self.cards(), len(self.launch.scenario.machine.gpus) if self.launch and loaded else 0
        return [cards[index].server_mib if index in cards else None for index in range(count)]

    def predicted_speed(self, depth: int) -> float | None:
        launch = self.serving
        speed = decode_speed(launch.scenario, launch.config, launch.estimate, depth) if launch else None
        return speed.mid if speed else None
