"""The tables of a router's models: as planned, and as they run, with the shape that their own logs report."""

from collections.abc import Callable

from llamadial.app.presets.routing import Routing
from llamadial.base.units import size_text, tokens_text
from llamadial.server.api.router import RoutedModel
from llamadial.server.facts import Facts
from llamadial.service.mirror import Server
from llamadial.ui import theme
from llamadial.ui.widgets.table import Column, Table

_TONES: dict[str, theme.Tone] = {"loaded": "good", "loading": "info", "sleeping": "info", "failed": "error"}


def model_table(router: Callable[[], Server]) -> Table[RoutedModel]:
    def told(text: Callable[[Facts], str | None]) -> Callable[[RoutedModel], str]:
        def cell(model: RoutedModel) -> str:
            facts = router().facts.children.get(model.id) if model.ready else None
            return (text(facts) if facts else None) or "–"

        return cell

    def fellows(model: RoutedModel) -> str:
        routing = router().routing
        return _fellows(routing, name) if routing and (name := routing.preset_of(model.id)) else "–"

    columns: list[Column[RoutedModel]] = [
        Column("Model name for programs", lambda model: " = ".join((model.id, *model.aliases))),
        Column("State", lambda model: model.state.capitalize(), 110, tone=lambda model: _TONES.get(model.state)),
        Column("Slots × context", told(_slots), 130),
        Column("GPU layers", told(lambda facts: "/".join(map(str, facts.offloaded() or ()))), 90),
        Column("VRAM", told(_vram), 90),
        Column("Fits beside", fellows),
    ]
    return Table("The router’s models", columns, lambda model: model.id)


def plan_table() -> Table[tuple[Routing, str]]:
    """The presets that are ticked, before the router is started."""

    def memory(routing: Routing, name: str) -> str:
        estimate = routing.launches[name].estimate
        cards = " + ".join(size_text(use.need_mib) for use in estimate.gpus if use.need_mib)
        return cards or f"{size_text(estimate.host.need_mib)} of RAM"

    columns: list[Column[tuple[Routing, str]]] = [
        Column("Preset", lambda one: one[1], tone=lambda one: None if one[0].fits([one[1]]) else "error"),
        Column("Model name for programs", lambda one: one[0].id_of(one[1])),
        Column("Needs", lambda one: memory(*one), 150),
        Column("Fits beside", lambda one: _fellows(*one)),
    ]
    return Table("The presets to serve", columns, lambda one: one[1])


def _fellows(routing: Routing, name: str) -> str:
    others = [other for other in routing.launches if other != name]
    fitting = [other for other in others if routing.fits([name, other])]
    if not routing.fits([name]):
        return "Does not fit, even alone"
    return "Any other" if others[1:] and fitting == others else ", ".join(fitting) or ("No other" if others else "–")


def _vram(facts: Facts) -> str | None:
    return None if facts.sleeping else " + ".join(size_text(use.buffers_mib) for use in facts.gpus().values())


def _slots(facts: Facts) -> str | None:
    shape = facts.shape
    if not (shape.n_parallel and shape.n_ctx_slot):
        return None
    shared = shape.kv_unified and shape.n_parallel > 1
    return f"{shape.n_parallel} {'share' if shared else '×'} {tokens_text(shape.n_ctx_slot)}"
