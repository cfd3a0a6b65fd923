"""One reading of the machine. Sizes are MiB, and None means unknown."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Holder:
    """A process that holds memory on a card."""

    pid: int
    name: str
    mib: float | None
    shared_mib: float | None = None  # system memory that the driver has lent it


@dataclass(frozen=True)
class Specs:
    """What a driver tells of a card's speed, as the fields of a `Gpu`."""

    pcie: float | None = None
    bandwidth: float | None = None
    tflops: float | None = None
    generation: str | None = None


@dataclass(frozen=True)
class GpuSample:
    id: str  # stable across readings; `Gpu.monitor_id` refers to it
    name: str
    total_mib: float
    used_mib: float | None
    pci: str | None = None  # as `0000:01:00.0`
    server_mib: float | None = None  # dedicated memory of the watched server and its children
    server_shared_mib: float | None = None  # system memory that the driver has lent them
    others: tuple[Holder, ...] = ()  # largest first
    inferred: bool = False  # there is no figure per process, so `server_mib` is the growth since before the launch
    integrated: bool = False
    in_ram_mib: float = 0  # of an integrated card's total, the part that the host's RAM figures count as well
    in_ram_used_mib: float = 0  # the same part of `used_mib`
    own: tuple[Holder, ...] = ()  # the processes that `server_mib` adds up, such as a router's models
    specs: Specs = Specs()
    chip: str = ""  # such as `gfx1151`, which finds an APU in the table of cards when its name does not


@dataclass(frozen=True)
class Sample:
    time: float  # `time.monotonic()`
    gpus: tuple[GpuSample, ...]
    ram_total_mib: float
    ram_used_mib: float
    cpu_percent: float
    server_ram_mib: float | None = None  # resident, with mapped weights
    note: str = ""  # why there are no GPU readings, or only poor ones
    server_private_mib: float | None = None  # the server's part of `ram_used_mib`
