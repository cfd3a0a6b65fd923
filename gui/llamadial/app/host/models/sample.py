"""What there is to tune before the user has chosen anything."""

import contextlib

from llamadial.app.host.models.quants import Variant, catalogue_flags, model_flags, opened
from llamadial.base.host import on_host
from llamadial.config import groups
from llamadial.config.config import Config, Value
from llamadial.errors import UserError
from llamadial.fit.embedding import least_ubatch, pooling_of
from llamadial.hardware.cards import gpu_named
from llamadial.hardware.machine import Machine, with_ram
from llamadial.models import catalogue
from llamadial.models.layout import Layout

_LONGEST_TEXT = 8192  # tokens
SAMPLE_MACHINE = with_ram(
    Machine((gpu_named("RTX 4060 Ti 16GB", 16380),), ram_bandwidth=60, cores=8, hypothetical=True), 32768
)
SAMPLE_PLACEMENT = {"n-cpu-moe": 18}  # fits that machine, and is shown until this PC has been planned for


def sample_model() -> Variant:
    entry = catalogue.entries()[0]
    return Variant(entry.layout(), model_flags(Config(catalogue_flags(entry))), "derived", entry.repo)


def starting_config(model: Variant, previous: Config | None = None) -> Config:
    """A model with a context that most people would start from."""
    kept = (previous or Config()).only(groups.OF_THIS_PC).flags
    context = min(model.layout.n_ctx_train or 4096, 32768)
    return Config().with_flags({**model.flags, "ctx-size": context, **_for_embedding(model.layout), **kept})


@on_host
def config_of_file(path: str) -> Config:
    """For a model that is named with no flags: llama.cpp's defaults, and what an embedding model needs. Blocks."""
    config = Config().with_flags({"model": path})
    with contextlib.suppress(UserError):  # whoever prices or launches it says what is wrong with it
        return config.with_flags(_for_embedding(opened(config)[1].layout))
    return config


def _for_embedding(model: Layout) -> dict[str, Value]:
    """llama-server serves embeddings or ranks only when told to. An encoder must take a text in one micro-batch."""
    pooling = pooling_of(model, Config())
    ranks = pooling == "rank" or any(tensor.name.startswith("cls.") for tensor in model.tensors)
    if pooling in (None, "none") and not ranks:
        return {}
    context = min(model.n_ctx_train or 4096, _LONGEST_TEXT)
    flags: dict[str, Value] = {"rerank" if ranks else "embedding": True, "ctx-size": context}
    whole = least_ubatch(model, Config().with_flags(flags), context)
    return flags | ({"batch-size": whole, "ubatch-size": whole} if whole else {})
