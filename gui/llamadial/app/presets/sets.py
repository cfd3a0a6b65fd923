"""The user's sets: presets that run together, or on demand behind one address. All of these functions block."""

import contextlib
from collections.abc import Iterator
from itertools import count
from typing import Annotated, Any

import msgspec

from llamadial.base.host import on_host
from llamadial.base.stored import StoredFile
from llamadial.config.groups import DEFAULT_PORT
from llamadial.errors import UserError
from llamadial.zoo.store import user_presets

MOST_MEMBERS = 64
USUAL_IDLE_SECONDS = 600


class OnDemand(msgspec.Struct, frozen=True):
    """The settings of the router that serves a set."""

    port: Annotated[int, msgspec.Meta(ge=0, le=65535)] = DEFAULT_PORT
    idle_seconds: Annotated[int, msgspec.Meta(ge=0, lt=2**31)] = USUAL_IDLE_SECONDS  # 0 keeps a model loaded
    alias: str = "default"  # the stable name, or none if empty
    target: str | None = None  # the preset behind the stable name; otherwise the first chat model
    models_max: Annotated[int, msgspec.Meta(ge=1, lt=2**31)] | None = (
        None  # how many may be loaded at once; None for as many as fit
    )
    public: bool = False  # listen on every interface
    api_key: str = ""
    origins: str = ""  # the origins of the web pages that may call it; if empty, only this PC's own


class PresetSet(msgspec.Struct, frozen=True):
    presets: tuple[str, ...]  # by name, in the order in which they start and take their ports
    on_demand: OnDemand | None = None


class Sets(msgspec.Struct):
    sets: dict[str, PresetSet] = {}
    at_login: str | None = None  # the name of the set or preset that starts at login
    renaming: tuple[str, str] | None = None  # a preset's old and new name while it is being renamed

    def named(self, name: str) -> str | None:
        """Return a set's name as it was saved, given it in any letter case."""
        return next((known for known in self.sets if known.casefold() == name.strip().casefold()), None)

    def using(self, preset: str) -> list[str]:
        """Return the names of the sets that have this preset."""
        return [name for name, one in self.sets.items() if preset in one.presets]

    def renamed(self, name: str) -> str:
        """Return a preset's present name, which differs while a rename has changed its file but not yet the sets."""
        old, new = self.renaming or ("", "")
        entry = user_presets.find(new) if name == old else None
        return new if entry and entry.preset.name == new and not _has_preset(old) else name


class _RouterFile(msgspec.Struct):
    plan: dict[str, Any] = {}


def _with_modes(fields: dict[str, Any]) -> dict[str, Any]:
    sets = msgspec.convert(fields.get("sets", {}), dict[str, Any])
    return fields | {"sets": {name: {"presets": presets} for name, presets in sets.items()}}


SETS = StoredFile("sets.json", Sets, (_with_modes,))
_ROUTER = StoredFile("router.json", _RouterFile)  # the one router of earlier releases
_UNUSED_ROUTER = PresetSet((), OnDemand(idle_seconds=0))  # what its defaults become, which is not worth a set


@on_host
def load_sets() -> Sets:
    if _ROUTER.path.exists():
        # This migrates it; if that cannot be saved, the migration below is in memory only.
        with contextlib.suppress(UserError), edit_sets():
            pass
    return _brought_up_to_date(SETS.load())


@contextlib.contextmanager
def edit_sets() -> Iterator[Sets]:
    with SETS.edit() as kept:
        yield _brought_up_to_date(kept)
    if _router_set() in (*kept.sets.values(), _UNUSED_ROUTER):
        _ROUTER.path.unlink(missing_ok=True)


def find_set(name: str) -> tuple[str, PresetSet]:
    kept = load_sets()
    if (known := kept.named(name)) is None:
        raise UserError(f"There is no set named “{name}”. “llamadial set list” shows them.")
    return known, kept.sets[known]


@on_host
def set_named(name: str) -> tuple[str, PresetSet] | None:
    """Return the saved name and the set that has this name, or None. If a preset has the name too, the preset wins."""
    kept = load_sets()
    return (known, kept.sets[known]) if (known := kept.named(name)) and not user_presets.find(name) else None


@on_host
def save_set(name: str, members: PresetSet, replace: bool = True) -> str:
    """Check and save a set, and return the name that it was saved under."""
    if not name.strip():
        raise UserError("A set needs a name.")
    name, presets = user_presets.clean_name(name), tuple(dict.fromkeys(map(own_name, members.presets)))
    if not 0 < len(presets) <= MOST_MEMBERS:
        raise UserError(f"A set takes from 1 to {MOST_MEMBERS} presets.")
    with edit_sets() as kept:
        if user_presets.find(name):
            raise UserError(f"“{name}” is the name of a preset. Give the set another.")
        if (known := kept.named(name)) and not replace:
            raise UserError(f"There is already a set named “{known}”.")
        kept.sets[known or name] = PresetSet(presets, members.on_demand)
    return known or name


@on_host
def own_name(preset: str) -> str:
    if (entry := user_presets.find(preset.strip())) is None:
        raise UserError(f"You have no preset named “{preset}”. Save or re-fit it first.")
    return entry.preset.name


@on_host
def deletion_notice(preset: str) -> str:
    """Return a sentence on the sets or the login choice that name a preset that is being deleted, or ""."""
    kept = load_sets()
    users = [f"the set “{name}”" for name in kept.using(preset)]
    if kept.at_login == preset:
        users.append("what starts at login")
    return f"“{preset}” is part of {' and '.join(users)}, which will go without it." if users else ""


def _has_preset(name: str) -> bool:
    return (entry := user_presets.find(name)) is not None and entry.preset.name == name


def _brought_up_to_date(kept: Sets) -> Sets:
    """Return the sets with an earlier release's router added, and with an interrupted rename applied."""
    if (router := _router_set()) and router not in (*kept.sets.values(), _UNUSED_ROUTER):
        names = (f"Router {number}" if number > 1 else "Router" for number in count(1))
        kept.sets[next(name for name in names if not (kept.named(name) or user_presets.find(name)))] = router
    if kept.renaming:
        for name, one in kept.sets.items():
            served = one.on_demand
            if served and served.target:
                served = msgspec.structs.replace(served, target=kept.renamed(served.target))
            kept.sets[name] = PresetSet(tuple(map(kept.renamed, one.presets)), served)
        kept.at_login = kept.at_login and kept.renamed(kept.at_login)
    return kept


def _router_set() -> PresetSet | None:
    """Return the router of an earlier release as a set, if one is stored.

    That router had no idle time. Its default of one model at a time becomes as many as fit.
    """
    with contextlib.suppress(UserError, msgspec.ValidationError):
        if plan := _ROUTER.read().plan:
            plan |= {"idle_seconds": 0, "models_max": None if plan.get("models_max") == 1 else plan.get("models_max")}
            return msgspec.convert({"presets": plan.get("presets", ()), "on_demand": plan}, PresetSet)
    return None
