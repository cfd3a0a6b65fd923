"""What has been observed of one run of a server. The service collects it, and its clients hold a copy."""

from collections import deque
from collections.abc import Mapping

from llamadial.app.launch import Launch
from llamadial.fit.findings import Finding
from llamadial.fit.speed.decode import decode_speed
from llamadial.hardware.sample import GpuSample, Sample
from llamadial.server.facts import Facts
from llamadial.server.log.lines import LogBuffer

HISTORY = 900  # readings


class Observation:
    def __init__(self, launch: Launch | None = None) -> None:
        self.launch = launch
        self.routed: Mapping[str, Launch] = {}  # what our router's models are launched as, by their ids
        self.model_ids: dict[int, str] = {}  # of a router's processes that hold VRAM, by process id
        self.pid: int | None = None
        self.progress: float | None = None  # of the load, from 0 to 1, where that can be told
        self.facts = Facts()
        self.log = LogBuffer()
        self.samples: deque[Sample] = deque(maxlen=HISTORY)
        self.speeds: deque[float | None] = deque(maxlen=HISTORY)  # decode tokens a second, one for each sample
        self.findings: list[Finding] = []
        self.lessons = 0  # how often this run has corrected the estimate or the predicted speeds

    @property
    def model(self) -> str:
        """The id of the router's model that `facts.serving` tells of."""
        return next((name for name, child in self.facts.children.items() if child is self.facts.serving), "")

    @property
    def serving(self) -> Launch | None:
        """The launch that `facts.serving` tells of."""
        return self.launch_of(self.model)

    def launch_of(self, model: str) -> Launch | None:
        """Return what the server, or the router's model with this id, was launched as."""
        return self.launch or self.routed.get(model)

    def cards(self) -> dict[int, GpuSample]:
        """The latest reading of each card of the launch, by its index there."""
        readings = {gpu.id: gpu for gpu in self.samples[-1].gpus} if self.samples else {}
        gpus = self.serving.scenario.machine.gpus if self.serving else ()
        return {index: readings[gpu.monitor_id] for index, gpu in enumerate(gpus) if gpu.monitor_id in readings}

    def devices(self) -> dict[str, GpuSample]:
        """Those of `cards` that the server sees, by its names for them."""
        names = self.serving.devices if self.serving else {}
        return {names[index]: card for index, card in self.cards().items() if index in names}

    def share_of(self, card: GpuSample) -> float | None:
        """What the server holds of a card; under a router, what the model that is shown does."""
        if not self.facts.router:
            return card.server_mib
        return sum(one.mib or 0 for one in card.own if self.model_ids.get(one.pid) == self.model) if card.own else None

    def held_mib(self) -> list[float | None]:
        """What a loaded server holds on each card of its launch."""
        loaded = self.pid and self.facts.ready and not (self.facts.sleeping or self.facts.loading)
        cards, count = self.cards(), len(self.launch.scenario.machine.gpus) if self.launch and loaded else 0
        return [cards[index].server_mib if index in cards else None for index in range(count)]

    def predicted_speed(self, depth: int) -> float | None:
        launch = self.serving
        speed = decode_speed(launch.scenario, launch.config, launch.estimate, depth) if launch else None
        return speed.mid if speed else None
