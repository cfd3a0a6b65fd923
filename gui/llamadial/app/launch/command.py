"""A llama-server command with its estimate, and how it is put together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from llamadial.app.host.models.quants import with_local_files
from llamadial.app.host.settings import SETTINGS
from llamadial.app.host.workers.known import look_up
from llamadial.app.host.workers.machine import real_endpoints, with_workers
from llamadial.app.launch.scenario import absent_head, scenario_for
from llamadial.base.host import on_host
from llamadial.config.address import Address
from llamadial.config.argv import command_text, to_args
from llamadial.config.config import Config, Value
from llamadial.fit import features
from llamadial.fit.compat.access import for_local_pages
from llamadial.fit.compat.pin import pinned, with_address
from llamadial.fit.compat.translate import refused, translated, with_jinja
from llamadial.fit.engine import Engine
from llamadial.fit.estimate import estimate
from llamadial.fit.memory.devices import named_cards
from llamadial.fit.neighbour import Neighbour, free_port
from llamadial.fit.result import Estimate
from llamadial.fit.scenario import Scenario
from llamadial.hardware.machine import Machine
from llamadial.hardware.sample import Sample
from llamadial.models.layout import Layout
from llamadial.server.builds.probe import Build
from llamadial.server.keys import keys_in_variables
from llamadial.zoo.store.private import masked


@dataclass(frozen=True)
class Target:
    """The machine, the build and the other servers that a launch would run with."""

    machine: Machine
    build: Build | None = None
    assumed: Engine = field(default_factory=Engine)  # the engine to assume if there is no build
    neighbours: tuple[Neighbour, ...] = ()  # their memory is not included in the machine's busy memory
    sample: Sample | None = field(default=None, compare=False)  # the reading that a real machine was made from

    @property
    def engine(self) -> Engine:
        return self.build.engine if self.build else self.assumed


@dataclass(frozen=True)
class Command:
    """A llama-server's arguments and variables."""

    config: Config
    build: Build | None  # without one it can be shown, but not run

    @property
    def argv(self) -> list[str]:
        if self.build is None:
            return ["llama-server", *to_args(self.config)]
        return [*self.build.command, *to_args(self.config, self.build.engine.flags)]

    @property
    def env(self) -> Mapping[str, str]:
        """Return the environment variables that are set for it, including the build's own."""
        return self.config.env

    @property
    def text(self) -> str:
        """Return the command to paste into a shell.

        Keys are put in environment variables, which other users cannot read.
        """
        private = Command(keys_in_variables(self.config, self.build), self.build)
        return command_text(private.argv, private.env)

    @property
    def shown(self) -> str:
        """Return `text` with stars for keys, since screens get photographed and output gets pasted."""
        return Command(masked(self.config), self.build).text

    @property
    def port(self) -> int | None:
        """Return its port, or None if the system chooses one or a socket file is used."""
        return Address.of(self.config).fixed_port


@dataclass(frozen=True)
class Launch(Command):
    """A command with its estimate.

    `config` is what runs, with every choice made explicit and spelled for this build.
    """

    scenario: Scenario
    estimate: Estimate
    asked: Config  # the configuration as the user set it; fixes apply to this
    sleep_after: int | None = None

    @property
    def given(self) -> Config:
        """Return `asked` with what the build's environment variables add. The solver and the advice start from this."""
        return _with_variables(self.asked, self.build)

    @property
    def devices(self) -> dict[int, str]:
        """Return the server's device name for each card that it sees, by the card's index in the machine."""
        return {card: name for name, card in named_cards(self.scenario.machine, self.config).items()}

    def with_flags(self, changes: Mapping[str, Value]) -> "Launch":
        """Return the launch with some flags changed. No files are read, so the changes must not name another file."""
        return prepare(self.scenario, self.asked.effective().with_flags(changes), self.build, self.sleep_after)

    def with_scenario(self, scenario: Scenario) -> "Launch":
        return prepare(scenario, self.asked, self.build, self.sleep_after)


@on_host
def assemble(config: Config, target: Target, model: Layout | None = None) -> Launch:
    """Return the launch for a configuration, reading the files and workers that it names and the user's settings.

    This blocks. `model` is used instead of the model that the flags name.
    """
    asked, config = config.effective(), with_local_files(config.effective())
    given = _with_variables(config, target.build)
    scenario = scenario_for(given, target.machine, target.engine, model)
    if not scenario.draft and (head := absent_head(asked, scenario.model)):
        scenario = replace(scenario, draft=head)
    if workers := look_up(real_endpoints(target.machine, given), target.build):
        scenario = replace(scenario, machine=with_workers(target.machine, given, workers))
    return prepare(scenario.beside(target.neighbours), config, target.build, SETTINGS.load().sleep_after_seconds)


def prepare(scenario: Scenario, config: Config, build: Build | None, sleep_after: int | None = None) -> Launch:
    """Return the launch for a configuration in a scenario. This is the part of `assemble` that does no I/O.

    `sleep_after` is the user's `sleep_after_seconds` setting.
    """
    stated = _on_its_own_port(pinned(scenario, _with_variables(config, build)), scenario.neighbours)
    final = _for_build(scenario.engine, stated, sleep_after)
    priced = refused(estimate(scenario, stated), final, scenario.engine)
    return Launch(final, build, scenario, priced, config, sleep_after)


@on_host
def unpriced(config: Config, target: Target) -> Command:
    """Return the command, without an estimate, for a model whose header cannot be read. This blocks.

    The only choices that can be made explicit are the address and turning `--fit` off.
    """
    stated = pinned(None, _with_variables(config, target.build))
    return Command(_for_build(target.engine, stated, SETTINGS.load().sleep_after_seconds), target.build)


def prepare_router(config: Config, build: Build | None, assumed: Engine | None = None) -> Command:
    """Return a router's command.

    It has no model and so no estimate, and its flags override those of every model it serves.
    """
    return Command(
        _for_build(build.engine if build else assumed or Engine(), with_address(_with_variables(config, build)), None),
        build,
    )


def _with_variables(config: Config, build: Build | None) -> Config:
    """Return the configuration with the build's variables added. Those that stand for flags are turned into flags."""
    return (config.with_env({**build.env, **config.env}) if build and build.env else config).effective()


def _on_its_own_port(config: Config, neighbours: Sequence[Neighbour]) -> Config:
    port = Address.of(config).fixed_port
    return config.with_flags({"port": free_port(port, neighbours)}) if port and neighbours else config


def _for_build(engine: Engine, config: Config, sleep_after: int | None) -> Config:
    """Add Llamadial's defaults, and spell the flags as this build does."""
    config = with_jinja(for_local_pages(config, engine), engine)
    if engine.has(features.QUIET_LOG) and not config.flags.keys() & {"verbosity", "verbose", "log-disable"}:
        config = config.with_flags({"verbosity": 4})
    if sleep_after and "sleep-idle-seconds" not in config.flags and engine.accepts("sleep-idle-seconds"):
        config = config.with_flags({"sleep-idle-seconds": sleep_after})
    return translated(config, engine)[0]
