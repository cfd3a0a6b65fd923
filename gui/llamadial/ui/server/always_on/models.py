"""The tables of a set's members: for a set that runs together, a planned on-demand set, and a running router."""

from collections.abc import Callable

from llamadial.app.launch import Launch
from llamadial.app.presets.routing import Routing
from llamadial.base.units import size_text, tokens_text
from llamadial.server.api.router import RoutedModel
from llamadial.server.facts import Facts
from llamadial.service.mirror import Server
from llamadial.ui import theme
from llamadial.ui.server.switcher import short_state, tone_of
from llamadial.ui.widgets.table import Column, Table

Member = tuple[str, Launch, Server | None]  # a preset's name, its planned launch, and its server if it has one
_TONES: dict[str, theme.Tone] = {"loaded": "good", "loading": "info", "sleeping": "info", "failed": "error"}


def model_table(router: Callable[[], Server]) -> Table[RoutedModel]:
    def logged(text: Callable[[Facts], str | None]) -> Callable[[RoutedModel], str]:
        def cell(model: RoutedModel) -> str:
            facts = router().facts.children.get(model.id) if model.ready else None
            return (text(facts) if facts else None) or "–"

        return cell

    def fits_beside(model: RoutedModel) -> str:
        routing = router().routing
        return _fits_beside(routing, name) if routing and (name := routing.preset_of(model.id)) else "–"

    columns: list[Column[RoutedModel]] = [
        Column("Model name for programs", lambda model: " = ".join((model.id, *model.aliases))),
        Column(
            "State",
            lambda model: "Asleep" if model.state == "sleeping" else model.state.capitalize(),
            110,
            tone=lambda model: _TONES.get(model.state),
        ),
        Column("Slots × context", logged(_slots), 130),
        Column("GPU layers", logged(lambda facts: "/".join(map(str, facts.offloaded() or ()))), 90),
        Column("VRAM", logged(_vram), 90),
        Column("Fits beside", fits_beside),
    ]
    return Table("The router’s models", columns, lambda model: model.id)


def plan_table() -> Table[tuple[Routing, str]]:
    """Return the table of the ticked presets, for a router that has not been started."""
    columns: list[Column[tuple[Routing, str]]] = [
        Column("Preset", lambda one: one[1], tone=lambda one: None if one[0].fits([one[1]]) else "error"),
        Column("Model name for programs", lambda one: one[0].id_of(one[1])),
        Column("Needs", lambda one: _needs(one[0].launches[one[1]]), 150),
        Column("Fits beside", lambda one: _fits_beside(*one)),
    ]
    return Table("The presets to serve", columns, lambda one: one[1])


def member_table() -> Table[Member]:
    """Return the table of a set that runs together."""

    def address(launch: Launch, server: Server | None) -> str:
        if server and server.url:
            return f"{server.url}/v1"
        return f"Port {launch.port}" if launch.port else "Any free port"

    columns: list[Column[Member]] = [
        Column("Preset", lambda one: one[0]),
        Column(
            "State",
            lambda one: short_state(one[2]) if one[2] else "Stopped",
            120,
            lambda one: tone_of(one[2]) if one[2] else None,
        ),
        Column("Address", lambda one: address(*one[1:])),
        Column("Needs", lambda one: _needs(one[1]), 150),
    ]
    return Table("The set’s servers", columns, lambda one: one[0])


def _needs(launch: Launch) -> str:
    cards = " + ".join(size_text(use.need_mib) for use in launch.estimate.gpus if use.need_mib)
    return cards or f"{size_text(launch.estimate.host.need_mib)} of RAM"


def _fits_beside(routing: Routing, name: str) -> str:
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
