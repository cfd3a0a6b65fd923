"""What there is to tune before the user has chosen anything."""

from llamadial.app.models.quants import Variant, catalogue_flags, model_flags
from llamadial.config import groups
from llamadial.config.config import Config
from llamadial.hardware.cards import gpu_named
from llamadial.hardware.machine import Machine
from llamadial.models import catalogue

SAMPLE_MACHINE = Machine(
    (gpu_named("RTX 4060 Ti 16GB", 16380),), ram_mib=32768, ram_bandwidth=60, cores=8, hypothetical=True
)


def sample_model() -> Variant:
    entry = catalogue.entries()[0]
    return Variant(entry.layout(), model_flags(Config(catalogue_flags(entry))), "derived", entry.repo)


def starting_config(model: Variant, previous: Config | None = None) -> Config:
    """A model with a context that most people would start from."""
    kept = (previous or Config()).only(groups.OF_THIS_PC).flags
    return Config().with_flags({**model.flags, "ctx-size": min(model.layout.n_ctx_train or 4096, 32768), **kept})
