"""The abilities of models, from the bundled scores, those of subscribed sources, and this PC's replies."""

from functools import lru_cache
from pathlib import Path

from llamadial.app.host.calibration.replies import REPLIES, written_here
from llamadial.fit.ability.abilities import Abilities
from llamadial.models import catalogue
from llamadial.models.header_cache import Stamp, stamp_of


def current_abilities() -> Abilities:
    """Blocks briefly. It is the same object until a source changes or replies are learnt."""
    return _abilities(catalogue.current(), REPLIES.path, stamp_of(REPLIES.path))


@lru_cache(maxsize=1)
def _abilities(known: catalogue.Catalogue, path: Path, stamp: Stamp | None) -> Abilities:
    return Abilities(known, written_here() if stamp else {})
