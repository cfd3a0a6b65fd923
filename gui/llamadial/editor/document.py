"""One state of what is being tuned."""

from dataclasses import dataclass

from llamadial.app.host.models.quants import Variant
from llamadial.config.config import Config


@dataclass(frozen=True)
class Document:
    config: Config  # as the user set it
    name: str
    variants: list[Variant]  # filled in as they are found, for every state of this model at once
    saved: Config | None = None  # what the preset of this name holds, if it is one

    @property
    def variant(self) -> Variant:
        return next((variant for variant in self.variants if variant.is_in(self.config)), self.variants[0])

    @property
    def edited(self) -> bool:
        return self.saved is not None and self.saved != self.config

    @property
    def title(self) -> str:
        return self.name + " (edited)" * self.edited
