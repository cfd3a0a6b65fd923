"""A set that runs on demand: the command of llama.cpp's router, its models.ini, and what fits at once."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from llamadial.app.launch import Command, Launch
from llamadial.app.presets.sets import OnDemand
from llamadial.app.presets.together import missing_members, worst_of
from llamadial.base.units import size_text
from llamadial.config import groups
from llamadial.config.address import Address
from llamadial.config.config import Config
from llamadial.errors import UserError
from llamadial.fit.compat.access import has_key, open_to_web_pages
from llamadial.fit.findings import Finding
from llamadial.fit.neighbour import Neighbour, card_keys, card_needs
from llamadial.fit.result import HOST, Estimate
from llamadial.hardware.machine import Gpu
from llamadial.zoo.exporters import models_ini

_ROUTERS_OWN = groups.ADDRESS | groups.ROUTER | groups.CREDENTIALS | {"alias", "tags"}


@dataclass(frozen=True)
class Routing(Command):
    """A router's command, with the launch of each of its models. Each launch is estimated as if it ran alone."""

    settings: OnDemand
    launches: dict[str, Launch]  # by preset name
    left_out: dict[str, str]  # the members that cannot be served, each with the reason

    @property
    def models(self) -> dict[str, Launch]:
        """Return the launches by their model ids in the router."""
        return {self.id_of(name): launch for name, launch in self.launches.items()}

    @property
    def aliased(self) -> str | None:
        """Return the name of the preset behind the stable name, or None if the set has no stable name."""
        chats = [name for name, launch in self.launches.items() if not launch.config.embeds]
        chosen = self.settings.target if self.settings.target in self.launches else [*chats, *self.launches][0]
        return chosen if self.settings.alias else None

    @property
    def at_once(self) -> int:
        """Return how many models the router may hold at once (--models-max).

        The router only counts models and knows no sizes, so unless the user has set a number, it is as many of the
        largest as fit.
        """
        return self.settings.models_max or max(
            1, min(len(self._largest_that_fit(room, needs)) for _, room, needs in self._places())
        )

    @property
    def at_once_text(self) -> str:
        if (at_once := self.at_once) >= len(self.launches):
            return "All can be loaded at once." if at_once > 1 else ""
        return f"{at_once} of the {len(self.launches)} can be loaded at once. Asking for another unloads one."

    @property
    def worst(self) -> Estimate:
        """Return the estimate of the model that has the least memory to spare when it is loaded alone."""
        return worst_of(launch.estimate for launch in self.launches.values())

    def id_of(self, name: str) -> str:
        """Return a preset's model id in the router.

        The preset behind the stable name has that name as its id, so one reload swaps it with no gap for clients.
        """
        return self.settings.alias if name == self.aliased else model_id(name)

    def preset_of(self, model: str) -> str | None:
        """Return the preset with this model id, or None for a model of llama.cpp's download cache, which a router also
        lists.
        """
        return next((name for name in self.launches if self.id_of(name) == model), None)

    def ini(self) -> str:
        sections, build, owners = [], self.build, self._owners()
        for name, launch in self.launches.items():
            flags, section = dict(launch.config.without(_ROUTERS_OWN).flags), self.id_of(name)
            if aliases := [alias for alias, owner in owners.items() if owner == name and alias != section]:
                flags["alias"] = ",".join(aliases)
            if name == self.aliased:  # the tag makes the router see a change between two equal presets
                flags["tags"] = model_id(name)
            flags = {flag: value for flag, value in flags.items() if not build or build.engine.accepts(flag)}
            try:
                sections.append(models_ini.section(section, Config(flags), build.engine.flags if build else ()))
            except UserError as error:
                raise UserError(f"“{name}” cannot be served on demand. {error}") from error
        return "\n".join(sections)

    def fits(self, names: Sequence[str]) -> bool:
        """Return whether these presets can be loaded at once."""
        return all(sum(needs[name] for name in names) <= room for _, room, needs in self._places())

    def at_most(self, title: str) -> Neighbour:
        """Return the router as a neighbour, with the most memory that its models could hold at once on each card and in
        RAM.
        """
        at_once = self.at_once
        most = {key: sum(sorted(needs.values())[-at_once:]) for key, _, needs in self._places()}
        host = most.pop(HOST)
        return Neighbour(title, tuple((str(key), mib) for key, mib in most.items()), host, self.port)

    def findings(self) -> Iterator[Finding]:
        yield from missing_members(self.left_out)
        yield from self._overfill_findings()
        owners = self._owners()
        for name, launch in self.launches.items():
            for alias in (alias for alias in _aliases(launch) if owners[alias] != name):
                message = f"A request for “{alias}” goes to “{owners[alias]}”, though “{name}” has that alias too."
                yield Finding("router-alias", "warning", message)
        if Address.of(self.config).exposed and not has_key(self.config):
            yield Finding("router-open", "warning", "Without an API key, anyone on your network can use the set.")
        if found := open_to_web_pages(self.config, next(iter(self.launches.values())).scenario.engine):
            yield Finding("router-any-origin", "warning", found.message)

    def _overfill_findings(self) -> Iterator[Finding]:
        names, at_once = {key: gpu.name for key, gpu in self._cards()}, self.at_once
        for key, room, needs in self._places():
            fitting = self._largest_that_fit(room, needs)
            if len(fitting) < min(at_once, len(needs)):
                largest = sorted(needs, key=needs.__getitem__, reverse=True)[: len(fitting) + 1]
                who = " and ".join(f"“{name}”" for name in largest) + (" together" if fitting else "")
                where, over = (
                    "RAM" if key == HOST else f"the {names[str(key)]}",
                    sum(map(needs.__getitem__, largest)) - room,
                )
                advice = f" “Loaded at once” allows that; at {len(fitting)} every choice fits." if fitting else ""
                yield Finding("router-over", "warning", f"{who} would overfill {where} by {size_text(over)}.{advice}")

    @staticmethod
    def _largest_that_fit(room: float, needs: dict[str, float]) -> list[str]:
        """Return the largest presets, as many as fit together."""
        largest = sorted(needs, key=needs.__getitem__, reverse=True)
        return [name for place, name in enumerate(largest, 1) if sum(map(needs.__getitem__, largest[:place])) <= room]

    def _owners(self) -> dict[str, str]:
        """Return the preset that answers to each name. A router refuses to start if two claim one."""
        owners = {one: name for name in self.launches for one in (model_id(name), self.id_of(name))}
        for name, launch in self.launches.items():
            for alias in _aliases(launch):
                owners.setdefault(alias, name)
        return owners

    def _cards(self) -> list[tuple[str, Gpu]]:
        machines = [launch.scenario.machine for launch in self.launches.values()]
        return list({key: gpu for one in machines for key, gpu in zip(card_keys(one), one.gpus, strict=True)}.items())

    def _places(self) -> Iterator[tuple[str | int, float, dict[str, float]]]:
        """Yield each card's key and then `HOST`, with its free MiB and each preset's need."""
        needs = {
            name: dict(card_needs(launch.scenario.machine, launch.estimate)) for name, launch in self.launches.items()
        }
        for key, gpu in self._cards():
            yield key, gpu.total_mib - gpu.busy_mib, {name: cards.get(key, 0) for name, cards in needs.items()}
        machine = next(iter(self.launches.values())).scenario.machine
        room = (machine.ram_mib or float("inf")) - machine.ram_busy_mib
        yield HOST, room, {name: launch.estimate.host.need_mib for name, launch in self.launches.items()}


def model_id(name: str) -> str:
    """Return the model id that clients use for a preset.

    Punctuation is replaced, since the router gives `,` and `:` a meaning.
    """
    return re.sub(r"[^\w.+-]+", "-", name).strip("-.") or "model"


def _aliases(launch: Launch) -> list[str]:
    return [alias for word in launch.config.get("alias").split(",") if (alias := word.strip())]
