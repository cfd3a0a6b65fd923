"""The abilities of models, from the bundled scores, those of subscribed sources, and this PC's replies."""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from llamadial.app.host.calibration.replies import REPLIES, learn_replies, written_here
from llamadial.base import host
from llamadial.config.config import Config
from llamadial.fit.ability.abilities import Abilities
from llamadial.fit.ability.efforts import effort_in
from llamadial.models import catalogue
from llamadial.models.header_cache import Stamp, stamp_of
from llamadial.models.layout import Layout
from llamadial.models.names import model_key
from llamadial.server.facts import Request


def current_abilities() -> Abilities:
    """Return the abilities of models. This blocks briefly.

    For this PC, the same object is returned until a source changes or new reply lengths are stored.
    """
    if host.other():
        return Abilities(catalogue.current(), written_here())
    return _abilities(catalogue.current(), REPLIES.path, stamp_of(REPLIES.path))


def note_replies(model: Layout, config: Config, requests: Iterable[Request]) -> None:
    """Remember how long the replies of a server with this model and these flags were. Blocks."""
    effort = effort_in(config, current_abilities().efforts(model))
    learn_replies(model_key(model.name), effort.name, requests)


@lru_cache(maxsize=1)
def _abilities(known: catalogue.Catalogue, path: Path, stamp: Stamp | None) -> Abilities:
    return Abilities(known, written_here() if stamp else {})
