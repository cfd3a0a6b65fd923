"""What is known about a running server, from its log and its replies. Sizes are MiB, and None means unknown."""

from collections import deque
from dataclasses import dataclass, field
from typing import Literal

from llamadial.fit.findings import Finding
from llamadial.fit.result import Buffers, GpuUse, HostUse, Shape
from llamadial.hardware.machine import short_name

HOST_BUFFER, METAL = "Host", "Metal"
Part = Literal["weights", "cache", "compute", "projector", "draft"]
Outcome = Literal["running", "finished", "cut", "cancelled", "failed"]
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


@dataclass
class Timeline:
    """The course of one request, finished or not. Times are seconds."""

    number: int  # counts the log's requests from 1
    model: str  # its name under a router
    slot: int
    task: int | None
    evictions: int  # from the prompt cache, up to its start
    outcome: Outcome = "running"
    started: float | None = None  # by the log's clock
    likeness: float | None = None  # the fraction of its prompt that matched what the slot held
    prompt_tokens: int | None = None  # only a verbose log states it
    progress: float | None = None  # through the prompt, from 0 to 1
    waiting_s: float | None = None  # for a free slot
    waking_s: float | None = None  # for the model to load
    switching_s: float | None = None  # for the slot's chat to be saved to the prompt cache, and its own restored
    read_tokens: int | None = None
    reading_s: float | None = None
    written_tokens: int | None = None
    writing_s: float | None = None  # thinking included
    thinking_s: float | None = None
    cancelled_after_s: float | None = None
    depth: int | None = None  # tokens in the context when it ended
    timed: bool = False  # the server has printed its final timings
    no_checkpoint: bool = False  # the server said that it reads the whole prompt for want of one
    shifted: bool = False  # older text was discarded to make room
    alone: bool = True  # no other slot worked meanwhile

    @property
    def prompt_length(self) -> int | None:
        """Return the tokens of the whole prompt, cached ones included. The reply's last token is not in the context."""
        if self.prompt_tokens is None and self.depth and self.written_tokens and self.timed and not self.shifted:
            return max(self.depth - self.written_tokens + 1, self.read_tokens or 0)
        return self.prompt_tokens and max(self.prompt_tokens, self.read_tokens or 0)

    @property
    def is_reading(self) -> bool:
        return self.progress is not None and self.progress < 1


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
    """The latest match of one line of `log_signs.yaml`, and how often it has matched."""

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
    has_experts: bool = False
    freq_scale: float = 1  # below 1, RoPE scaling stretches the context
    capped_from: int | None = None  # what a slot would have had
    flash_attn: bool | None = None
    cache_types: tuple[str, str] | None = None
    layers: tuple[int, int] | None = None  # on the GPUs, and in all
    buffers: dict[tuple[str, Part, str], float] = field(default_factory=dict)  # by device, part and buffer
    forecast: Table = field(default_factory=dict)  # --fit's first table: the flags as given
    shortage: Shortage | None = None
    short_of_room: bool = False  # --fit found that the flags as given do not fit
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
    timelines: dict[int, Timeline] = field(default_factory=dict)  # of recent requests by number, a router's models' too
    evicted_mib: float = 0  # the largest chat that the prompt cache had no room for
    recognised: bool = field(default=False, compare=False)  # a line looked like llama.cpp's
    earlier: Finding | None = field(default=None, compare=False)  # what ended the run before, in the same file
    children: dict[str, "Facts"] = field(default_factory=dict)  # a router's, by model name; the latest is last
    reloaded: deque[str] = field(default_factory=lambda: deque(maxlen=20))  # models wanted soon after their eviction
    # The rest is set only for a router's model.
    loaded_beside: list[str] = field(default_factory=list)  # the models that were loaded when it started
    stop_asked: bool = False
    evicted: bool = False  # it was stopped to stay within --models-max
    evicted_at: float | None = None  # by the router's clock
    exit_status: int | None = None  # if it ended unasked

    @property
    def shape(self) -> Shape:
        return self.load.shape

    @property
    def serving(self) -> "Facts":
        """Return these facts or, under a router, those of the latest model that is loaded, or else of the last one."""
        latest = list(reversed(self.children.values()))
        return next((child for child in latest if not child.ended), latest[0] if latest else self)

    @property
    def is_log(self) -> bool:
        """Return whether anything that was read came from llama.cpp, or is about it."""
        return self.recognised or self != Facts()

    def timelines_of(self, model: str) -> list[Timeline]:
        return [timeline for timeline in self.timelines.values() if timeline.model == model]

    def clear(self) -> None:
        """Forget everything, since a new process has started."""
        vars(self).update(vars(Facts()))

    def gpus(self) -> dict[str, GpuUse]:
        """Return the buffers on each card, idle ones too, in llama.cpp's order. Empty if the log has no sizes."""
        devices = self.devices() if self.load.buffers else []
        parts: tuple[Part, ...] = "weights", "cache", "compute", "projector", "draft"
        return {device: GpuUse(*(self._sum(device, part) for part in parts)) for device in devices}

    def offloaded(self) -> tuple[int, int] | None:
        """Return the counts of layers on cards and in all. With `-dev none`, llama.cpp still logs some as offloaded."""
        layers, gpus = self.load.layers, self.gpus().values()
        return (0, layers[1]) if layers and gpus and not any(use.weights_mib for use in gpus) else layers

    def devices(self) -> list[str]:
        found = [*self.cards, *(device for device, _, _ in self.load.buffers if device != HOST_BUFFER)]
        backends = [device.rstrip("0123456789") for device in found]
        return sorted(
            set(found), key=lambda d: (not d.startswith("RPC"), backends.index(d.rstrip("0123456789")), len(d), d)
        )

    def host(self) -> HostUse | None:
        """Return the buffers in RAM. Mapped weights count as the span of the file, which can overstate them."""
        if not self.load.buffers:
            return None
        other = sum(self._sum(HOST_BUFFER, part) for part in ("compute", "projector", "draft"))
        return HostUse(self._sum(HOST_BUFFER, "weights"), self._sum(HOST_BUFFER, "cache"), other)

    def card_text(self, device: str) -> str:
        """Return a name such as `RTX 4090 (CUDA0)`, or only the device if the log does not name the card."""
        name = self.cards[device].name if device in self.cards else ""
        return f"{short_name(name)} ({device})" if name else device

    def _sum(self, device: str, part: Part) -> float:
        return round(sum(mib for key, mib in self.load.buffers.items() if key[:2] == (device, part)), 2)
