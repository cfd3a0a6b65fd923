"""The table of a running router's models, each with the shape that its own log reports."""

from collections.abc import Callable

from llamadial.app.servers.session import Session
from llamadial.base.units import size_text, tokens_text
from llamadial.server.api.router import RoutedModel
from llamadial.server.facts import Facts
from llamadial.ui import theme
from llamadial.ui.widgets.table import Column, Table

_TONES: dict[str, theme.Tone] = {"loaded": "good", "loading": "info", "sleeping": "info", "failed": "error"}


def model_table(session: Session) -> Table[RoutedModel]:
    def told(text: Callable[[Facts], str | None]) -> Callable[[RoutedModel], str]:
        def cell(model: RoutedModel) -> str:
            facts = session.facts.children.get(model.id) if model.ready else None
            return (text(facts) if facts else None) or "–"

        return cell

    columns: list[Column[RoutedModel]] = [
        Column("Model name for clients", lambda model: " = ".join((model.id, *model.aliases))),
        Column("State", lambda model: model.state.capitalize(), 110, tone=lambda model: _TONES.get(model.state)),
        Column("Slots × context", told(_slots), 130),
        Column("Ubatch", told(lambda facts: str(facts.shape.n_ubatch or "")), 70),
        Column("Cache", told(lambda facts: "/".join(facts.load.cache_types or ())), 90),
        Column("GPU layers", told(lambda facts: "/".join(map(str, facts.load.layers or ()))), 90),
        Column("VRAM", told(lambda facts: " + ".join(size_text(u.buffers_mib) for u in facts.gpus().values())), 90),
    ]
    return Table("The router’s models", columns, lambda model: model.id)


def _slots(facts: Facts) -> str | None:
    shape = facts.shape
    if not (shape.n_parallel and shape.n_ctx_slot):
        return None
    shared = shape.kv_unified and shape.n_parallel > 1
    return f"{shape.n_parallel} {'share' if shared else '×'} {tokens_text(shape.n_ctx_slot)}"
