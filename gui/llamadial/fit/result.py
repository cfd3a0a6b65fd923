"""What an estimate says. Sizes are MiB."""

from dataclasses import dataclass
from typing import Literal

Verdict = Literal["fits", "tight", "over", "invalid"]
Grade = Literal["estimated", "checked", "measured"]
HOST = -1  # in place of a card's index


@dataclass(frozen=True, slots=True)
class Shape:
    """How the context is laid out. A field is None when it is unknown, as it can be in a log."""

    n_ctx: int | None = None
    n_ctx_seq: int | None = None
    n_ctx_slot: int | None = None
    n_parallel: int | None = None
    kv_unified: bool | None = None
    n_batch: int | None = None
    n_ubatch: int | None = None


@dataclass(frozen=True, slots=True)
class GpuUse:
    weights_mib: float = 0
    cache_mib: float = 0  # KV and recurrent state
    compute_mib: float = 0
    projector_mib: float = 0  # its weights and compute
    draft_mib: float = 0  # all that the draft context adds
    overhead_mib: float = 0  # all that no log shows: the driver's own, and scratch at a full context
    scratch_mib: float = 0  # the part of `overhead_mib` that llama.cpp takes at the first long prompt

    @property
    def buffers_mib(self) -> float:
        """The memory that llama.cpp itself reports, which leaves out the overhead."""
        return self.weights_mib + self.cache_mib + self.compute_mib + self.projector_mib + self.draft_mib

    @property
    def need_mib(self) -> float:
        return self.buffers_mib + self.overhead_mib


@dataclass(frozen=True, slots=True)
class HostUse:
    weights_mib: float = 0
    cache_mib: float = 0
    compute_mib: float = 0
    growth_mib: float = 0  # checkpoints and the prompt cache at their worst

    @property
    def need_mib(self) -> float:
        return self.weights_mib + self.cache_mib + self.compute_mib


@dataclass(frozen=True, slots=True)
class LayerPlace:
    """Where one block's weights are: a card's index, or `HOST`."""

    device: int
    experts: int | None = None  # where most of its experts are; None for a block without any
    divided: bool = False  # overrides spread the block, or its experts, over several devices


@dataclass(frozen=True, slots=True)
class Estimate:
    verdict: Verdict
    shape: Shape
    gpus: tuple[GpuUse, ...]  # one for each card of the machine, idle ones too
    host: HostUse
    layers: tuple[LayerPlace, ...]  # the blocks, then the output layer
    gpu_spare_mib: tuple[float, ...]  # of each card; negative when it is over
    host_spare_mib: float | None
    limit: int  # the card, or `HOST`, that decides the verdict
    flash_attn: bool
    cache_types: tuple[str, str]  # K and V, as the build will really use them
    problem: str = ""  # why llama.cpp would refuse the flags
    approximate: tuple[str, ...] = ()  # a sentence for each reason why the figures are not exact
    forecast: bool = False  # placement is left to llama.cpp's --fit
    grade: Grade = "estimated"
    corrected: bool = False  # by dry runs of these flags, or else of others for the same model

    @property
    def spare_mib(self) -> float | None:
        return self.host_spare_mib if self.limit == HOST else self.gpu_spare_mib[self.limit]


Buffers = tuple[float, float, float]  # weights, cache and compute, as in llama.cpp's memory table


@dataclass(frozen=True, eq=False)
class DryRun:
    """What the user's build reported for some flags, against what the rules alone had said."""

    estimate: Estimate
    excess: tuple[Buffers, ...]  # reported minus estimated MiB, for each card and then `HOST`
    rates: tuple[tuple[float, float], ...]  # the excess of the cache per layer, and of compute per token of -ub
