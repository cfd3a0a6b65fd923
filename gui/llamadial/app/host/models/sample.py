"""The sample model and machine that are shown before the user has chosen anything, and a model's starting flags."""

import contextlib

from llamadial.app.host.models.quants import Variant, catalogue_flags, model_flags, resolve_model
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
    """Return the starting flags for a model, with a context size that suits most people.

    The flags that belong to this PC, such as its address, are kept from `previous`.
    """
    kept = (previous or Config()).only(groups.OF_THIS_PC).flags
    context = min(model.layout.n_ctx_train or 4096, 32768)
    return Config().with_flags({**model.flags, "ctx-size": context, **_for_embedding(model.layout), **kept})


@on_host
def config_of_file(path: str) -> Config:
    """Return the flags for a model that is given without any: llama.cpp's defaults, and what an embedding model needs.

    This blocks.
    """
    config = Config().with_flags({"model": path})
    with contextlib.suppress(UserError):  # the error is reported when it is estimated or launched
        return config.with_flags(_for_embedding(resolve_model(config)[1].layout))
    return config


def _for_embedding(model: Layout) -> dict[str, Value]:
    """Return the flags that an embedding or reranking model needs, or none for another model.

    llama-server serves embeddings or ranks only when told to, and an encoder must take a text in one micro-batch.
    """
    pooling = pooling_of(model, Config())
    ranks = pooling == "rank" or any(tensor.name.startswith("cls.") for tensor in model.tensors)
    if pooling in (None, "none") and not ranks:
        return {}
    context = min(model.n_ctx_train or 4096, _LONGEST_TEXT)
    flags: dict[str, Value] = {"rerank" if ranks else "embedding": True, "ctx-size": context}
    whole = least_ubatch(model, Config().with_flags(flags), context)
    return flags | ({"batch-size": whole, "ubatch-size": whole} if whole else {})
