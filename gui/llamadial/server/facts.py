"""What is known about a running server, from its log and its replies. Sizes are MiB, and None means unknown."""

from collections import deque
from dataclasses import dataclass, field
from typing import Literal

from llamadial.fit.findings import Finding
from llamadial.fit.result import Buffers, GpuUse, HostUse, Shape
from llamadial.hardware.machine import short_name

HOST_BUFFER, METAL = "Host", "Metal"
Part = Literal["weights", "cache", "compute", "projector", "draft"]
Table = dict[str, Buffers]  # llama.cpp's memory table: device to model, context and compute


@dataclass
class LoggedCard:
    name: str = ""
    total_mib: float | None = None
    free_mib: float | None = None  # before the load
    pci: str | None = None
    chosen: bool = False  # llama.cpp may put layers on it


@dataclass
class Slot:
    busy: bool = False
    tokens: int | None = None  # in its context
    prompt: int | None = None  # the length of the prompt in hand
    progress: float | None = None  # through that prompt, from 0 to 1
    decoded: int | None = None  # tokens of the reply so far
    decode_tps: float | None = None  # just now
    alone: bool = True  # no other slot has worked during its task

    def generated(self, tokens: int) -> None:
        self.decoded, self.progress = tokens, None
        if self.prompt is not None:
            self.tokens = self.prompt + tokens


@dataclass
class Request:
    """One finished request."""

    depth: int | None = None  # tokens in the context when it ended
    prefill_tokens: int = 0
    prefill_tps: float | None = None
    decode_tokens: int = 0
    decode_tps: float | None = None
    drafted: int = 0
    accepted: int = 0
    alone: bool = True  # no other slot worked meanwhile


@dataclass(frozen=True)
class Shortage:
    """An allocation that failed."""

    device: str | None = None  # such as CUDA0, or `HOST_BUFFER`
    mib: float | None = None
    purpose: str = ""
    survived: bool = False  # the load went on
    oversized: bool = False  # it was over the driver's limit for one buffer


@dataclass
class Seen:
    """A line of `log_signs.yaml` that matched, as of the last time."""

    fields: dict[str, str]
    count: int
    in_trial: bool = False  # it came from --fit's trial load
    survived: bool = False  # the start went on past it


@dataclass
class Load:
    """What one load of the model reported. A server that wakes from sleep loads again."""

    model: str | None = None
    shape: Shape = field(default_factory=Shape)
    architecture: str | None = None
    n_ctx_train: int | None = None
    freq_scale: float = 1  # below 1, RoPE scaling stretches the context
    capped_from: int | None = None  # what a slot would have had
    flash_attn: bool | None = None
    cache_types: tuple[str, str] | None = None
    layers: tuple[int, int] | None = None  # on the GPUs, and in all
    buffers: dict[tuple[str, Part, str], float] = field(default_factory=dict)  # by device, part and buffer
    forecast: Table = field(default_factory=dict)  # --fit's first table: the flags as given
    shortage: Shortage | None = None
    kept_from_fitting: str = ""  # the flag for which --fit left the layers where they were


@dataclass
class Facts:
    load: Load = field(default_factory=Load)
    version: str | None = None
    address: str | None = None  # where it says that it listens
    loading: bool = False
    ready: bool = False
    sleeping: bool = False
    ended: bool = False
    router: bool = False
    cards: dict[str, LoggedCard] = field(default_factory=dict)  # by device, such as CUDA0
    slots: dict[int, Slot] = field(default_factory=dict)
    requests: deque[Request] = field(default_factory=lambda: deque(maxlen=500))
    request_count: int = 0
    last_slot: int = 0  # the one that most recently took a request
    prompt_cache_mib: float | None = None
    signs: dict[str, Seen] = field(default_factory=dict)
    errors: list[str] = field(default_factory=list)  # the latest error lines that no sign explains
    rereads: deque[int | None] = field(default_factory=lambda: deque(maxlen=500))  # prompts read again, in tokens
    earlier: Finding | None = field(default=None, compare=False)  # what ended the run before, in the same file
    children: dict[str, "Facts"] = field(default_factory=dict)  # a router's, by model name; the latest is last

    @property
    def shape(self) -> Shape:
        return self.load.shape

    @property
    def serving(self) -> "Facts":
        """Its own facts; under a router, those of the latest model that is still loaded, or else of the last."""
        latest = list(reversed(self.children.values()))
        return next((child for child in latest if not child.ended), latest[0] if latest else self)

    def clear(self) -> None:
        """Start over, for a new process."""
        vars(self).update(vars(Facts()))

    def gpus(self) -> dict[str, GpuUse]:
        """Each card in llama.cpp's order, idle ones too. Empty when the log has no buffer sizes."""
        devices = self.devices() if self.load.buffers else []
        parts: tuple[Part, ...] = "weights", "cache", "compute", "projector", "draft"
        return {device: GpuUse(*(self._sum(device, part) for part in parts)) for device in devices}

    def offloaded(self) -> tuple[int, int] | None:
        """The layers on cards, and all of them. With `-dev none`, llama.cpp still logs them as offloaded."""
        layers, gpus = self.load.layers, self.gpus().values()
        return (0, layers[1]) if layers and gpus and not any(use.weights_mib for use in gpus) else layers

    def devices(self) -> list[str]:
        found = [*self.cards, *(device for device, _, _ in self.load.buffers if device != HOST_BUFFER)]
        backends = [device.rstrip("0123456789") for device in found]
        return sorted(
            set(found), key=lambda d: (not d.startswith("RPC"), backends.index(d.rstrip("0123456789")), len(d), d)
        )

    def host(self) -> HostUse | None:
        """Mapped weights count as the span of the file, which can overstate them."""
        if not self.load.buffers:
            return None
        other = sum(self._sum(HOST_BUFFER, part) for part in ("compute", "projector", "draft"))
        return HostUse(self._sum(HOST_BUFFER, "weights"), self._sum(HOST_BUFFER, "cache"), other)

    def card_text(self, device: str) -> str:
        """`RTX 4090 (CUDA0)`, as far as that is known."""
        name = self.cards[device].name if device in self.cards else ""
        return f"{short_name(name)} ({device})" if name else device

    def _sum(self, device: str, part: Part) -> float:
        return round(sum(mib for key, mib in self.load.buffers.items() if key[:2] == (device, part)), 2)
