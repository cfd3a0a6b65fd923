"""The runtime shape: what the flags asked for, against what the server made of them."""

from dataclasses import dataclass, replace

from llamadial.config.config import Config
from llamadial.server.facts import Facts

Value = int | bool | str | None
_DIVIDED = "Divided among"


@dataclass(frozen=True)
class ShapeRow:
    key: str  # llama.cpp's name
    title: str
    asked: Value  # None when it was left to llama.cpp, or when we did not start the server
    effective: Value  # None when the log does not tell
    why: str = ""  # set only where the two differ
    expected: bool = False  # the difference is what the flags ask for

    @property
    def differs(self) -> bool:
        return self.asked is not None and self.effective is not None and self.asked != self.effective


def value_text(value: Value) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return "unknown" if value is None else f"{value:,}" if isinstance(value, int) else value


def compare(config: Config | None, facts: Facts) -> list[ShapeRow]:
    load, shape = facts.load, facts.shape
    flags = config.flags if config else {}
    context = _count(flags.get("ctx-size"))
    key, value = load.cache_types or (None, None)
    offloaded, layers = load.layers or (None, None)
    wanted = layers if flags.get("n-gpu-layers") == "all" else _count(flags.get("n-gpu-layers"), least=0)
    switches = {"true": True, "on": True, "false": False, "off": False}
    rows = [
        ShapeRow("n_ctx", "Context in all", context, shape.n_ctx),
        ShapeRow("n_ctx_seq", "Cache for a conversation", context, shape.n_ctx_seq),
        ShapeRow("n_ctx_slot", "Limit of a conversation", context, shape.n_ctx_slot),
        ShapeRow("n_parallel", "Slots", _count(flags.get("parallel")), shape.n_parallel),
        ShapeRow("kv_unified", "Shared cache", switches.get(flags.get("kv-unified", "")), shape.kv_unified),
        ShapeRow("n_batch", "Batch", _count(flags.get("batch-size")), shape.n_batch),
        ShapeRow("n_ubatch", "Micro-batch", _count(flags.get("ubatch-size")), shape.n_ubatch),
        ShapeRow("flash_attn", "Flash attention", switches.get(flags.get("flash-attn", "")), load.flash_attn),
        ShapeRow("type_k", "K cache", flags.get("cache-type-k"), key),
        ShapeRow("type_v", "V cache", flags.get("cache-type-v"), value),
        ShapeRow("n_gpu_layers", "Layers on the GPU", wanted and min(wanted, layers or wanted), offloaded),
    ]
    return [_explained(row, facts) if row.differs else row for row in rows]


def _explained(row: ShapeRow, facts: Facts) -> ShapeRow:
    why = _why(row, facts)
    return replace(row, why=why, expected=why.startswith(_DIVIDED))


def _count(text: str | None, least: int = 1) -> int | None:
    """Return a flag's number, or None for `auto` and for numbers below `least`, which leave it to llama.cpp."""
    return int(text) if text and text.isdecimal() and int(text) >= least else None


def _why(row: ShapeRow, facts: Facts) -> str:
    shape = facts.shape
    if row.key == "n_ctx_slot" and (row.effective != (facts.load.capped_from or shape.n_ctx_seq or row.effective)):
        trained = row.effective == facts.load.n_ctx_train or facts.load.capped_from
        return "Capped at the length that the model was trained on" if trained else "Capped by --kv-unified-per-slot"
    if row.key in ("n_ctx_seq", "n_ctx_slot") and not shape.kv_unified and (shape.n_parallel or 1) > 1:
        return f"{_DIVIDED} {shape.n_parallel} slots, since the cache is not shared"
    if row.key.startswith("n_ctx"):
        near = abs(int(row.asked or 0) - int(row.effective or 0)) <= 256 * (shape.n_parallel or 1)
        return "Rounded to a multiple of 256" if near else "Changed by this build"
    return {
        "n_parallel": "Some older builds turn one slot into four",
        "kv_unified": "Automatic slots always share the cache",
        "n_batch": "A batch is at most the context",
        "n_ubatch": "A micro-batch is at most the batch",
        "flash_attn": "This cache type needs it" if row.effective else "This model or card cannot use it",
        "n_gpu_layers": "This build found no GPU to use" if not row.effective else "This build places layers otherwise",
    }.get(row.key, "This build raises the type for this model")
