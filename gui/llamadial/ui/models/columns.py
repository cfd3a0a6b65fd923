"""The columns that say how a model would run, and when they must be worked out again."""

from collections.abc import Callable
from typing import TypeVar

from llamadial.app.advise.picks import JOBS
from llamadial.app.advise.preview import Preview
from llamadial.base.units import MIB, size_text
from llamadial.fit.ability.abilities import MEANING, Ability
from llamadial.hardware.machine import roughly
from llamadial.ui import theme
from llamadial.ui.widgets.table import Column
from llamadial.ui.workspace import Workspace

T = TypeVar("T")
Result = Preview | str | None  # a preview, an error message, or None until it is known


def size_column(size: Callable[[T], int]) -> Column[T]:
    return Column("Size", lambda item: size_text(size(item) / MIB), 80, right=True, sort=size)


def ability_column(ability: Callable[[T], Ability | None], workspace: Workspace) -> Column[T]:
    """Return the Ability column. `ability` must give an item's ability for the use that is being planned for."""

    def tip(item: T) -> str:
        if (found := ability(item)) is None:
            return "No scores are known for it."
        return f"{found.word.capitalize()} at {JOBS[workspace.advisor.use]}: {found.text}. {found.basis} {MEANING}"

    def text(item: T) -> str:
        return found.short_text if (found := ability(item)) else "–"

    return Column(
        "Ability", text, 88, tip=tip, right=True, sort=lambda item: found.mid if (found := ability(item)) else -1
    )


def preview_columns(
    result: Callable[[T], Result], problem: Callable[[T], tuple[str, theme.Tone]], workspace: Workspace
) -> list[Column[T]]:
    def verdict(item: T) -> str:
        found = result(item)
        return found.text if isinstance(found, Preview) else problem(item)[0] if found else "…"

    def tone(item: T) -> theme.Tone | None:
        if not isinstance(found := result(item), Preview):
            return problem(item)[1] if found else None
        return "warning" if found.verdict == "fits" and found.place == "partly" else theme.VERDICT_TONE[found.verdict]

    def known(text: Callable[[Preview], str]) -> Callable[[T], str]:
        return lambda item: text(found) if isinstance(found := result(item), Preview) else ""

    def speed(item: T) -> float:
        found = result(item)
        return found.speed.mid if isinstance(found, Preview) and found.runs and found.speed else 0

    def ability(item: T) -> Ability | None:
        return found.abilities.get(workspace.advisor.use) if isinstance(found := result(item), Preview) else None

    speed_tip = known(
        lambda found: (
            f"Estimated: {found.speed.low:.0f} to {found.speed.high:.0f} tokens a second." if found.speed else ""
        )
    )
    return [
        Column("Verdict", verdict, 170, tone, lambda item: explained(result(item)), sort=verdict),
        Column("Context", known(lambda found: found.context_text), 68, right=True),
        Column("Speed", known(lambda found: found.speed_text), 98, tip=speed_tip, right=True, sort=speed),
        ability_column(ability, workspace),
    ]


def explained(found: Result) -> str:
    return found.explanation if isinstance(found, Preview) else found or "Reading its header…"


def basis_of(workspace: Workspace) -> object:
    """Return a key for what previews depend on, ignoring small changes in other programs' memory."""
    return roughly(workspace.advisor.machine), workspace.computer.engine, workspace.computer.settings.margin_mib
