"""One state of the configuration that is being tuned, as the undo history holds it."""

from dataclasses import dataclass

from llamadial.app.host.models.quants import Variant
from llamadial.config.config import Config


@dataclass(frozen=True)
class Document:
    config: Config  # as the user set it
    name: str
    variants: list[Variant]  # the model's quants; its documents share one list, filled in as they are found
    saved: Config | None = None  # the saved preset's configuration, or None if this is no preset

    @property
    def variant(self) -> Variant:
        return next((variant for variant in self.variants if variant.is_in(self.config)), self.variants[0])

    @property
    def edited(self) -> bool:
        return self.saved is not None and self.saved != self.config

    @property
    def title(self) -> str:
        return f"{self.name} (edited)" if self.edited else self.name
