"""What headers leave unsaid about each architecture, from `resources/architectures.yaml`."""

from typing import Literal

import msgspec

from llamadial.base.stored import resource


class Architecture(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    swa_period: int | None = None
    full_first: bool = False
    window: int | None = None
    fixed_window: int = 0
    swa_blocks: int | None = None
    kv_blocks: int | None = None
    recurrent: Literal["all", "headless", "interval", "bare", "beside"] | None = None
    interval: int = 4
    sparse: Literal["dsa", "kpool", "qsa", "msa", "dsv4"] | None = None
    indexer_types: bool = False
    lazy: str = ""
    cache: bool = True
    loads_output: bool = False
    flash_attn: bool = True
    tensor_split: bool = True
    mtp_loaded: bool = False
    parallel_ffn: bool = False
    late_outputs: bool = False
    rollback: bool = False
    bias_bytes: int = 0
    unmodelled: str = ""


class _Table(msgspec.Struct):
    plain: list[str]
    special: dict[str, Architecture]
    least_builds: dict[str, int]


_TABLE = resource("architectures.yaml", _Table)
ARCHITECTURES = dict.fromkeys(_TABLE.plain, Architecture()) | _TABLE.special
LEAST_BUILDS = _TABLE.least_builds
