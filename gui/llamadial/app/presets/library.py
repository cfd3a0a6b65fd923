"""Converts between a configuration that runs on this PC and a preset that can be shared."""

import logging
import platform
from collections.abc import Iterable
from pathlib import Path

import msgspec

from llamadial.app.host.builds.discovery import build_for, known_builds, open_build
from llamadial.app.host.qualities import measured_quality
from llamadial.app.presets import elsewhere
from llamadial.app.presets.locate import Finder, assign, hub_flags, path_in
from llamadial.base import host
from llamadial.base.files import is_file, legible
from llamadial.base.host import on_host
from llamadial.base.jobs import Job
from llamadial.config import groups
from llamadial.config.config import Config
from llamadial.config.paths import from_home
from llamadial.errors import UserError
from llamadial.fit.scenario import Scenario
from llamadial.hardware.machine import Machine
from llamadial.hardware.remote import card_name
from llamadial.models.quants import family_of, quant_of
from llamadial.server.builds.probe import Build
from llamadial.zoo.format.identity import FLAGS, Role, portable, split_models
from llamadial.zoo.format.listing import BUNDLED, MINE, Entry, Listing, bundled, read_stranger
from llamadial.zoo.format.preset import BuildUsed, CardUsed, Hardware, Local, Measurement, ModelFile, Preset
from llamadial.zoo.format.preset_text import converted
from llamadial.zoo.format.wording import printable
from llamadial.zoo.sources import subscriptions
from llamadial.zoo.store import model_index, user_presets
from llamadial.zoo.store.private import is_secret, screened, with_own, withheld
from llamadial.zoo.trust import Held, file_name, screen, with_consent

log = logging.getLogger(__name__)
_KEPT_MEASUREMENTS = 100


class ModelMissing(UserError):
    def __init__(self, preset: Preset, role: Role) -> None:
        self.role, self.file = role, preset.files[role]
        what = f"its {role}, {self.file.label}," if self.file.label else f"its {role}"
        super().__init__(
            f"“{preset.name}” needs {what} which is not on {host.name()}. Locate or download it in the Zoo."
        )


@on_host
def preset_from(
    name: str,
    config: Config,
    scenario: Scenario | None = None,
    build: Build | None = None,
    measurements: Iterable[Measurement] = (),
) -> Preset:
    """Return a preset for a configuration, with its files identified and any measured quality included.

    All of `config` counts as the user's own choice, so none of it needs consent.
    """
    rest, named = split_models(config)
    models = {role: _identity_and_flags(role, flags) for role, flags in named.items()}
    files = {role: file for role, (file, _) in models.items()}
    unnamed = ModelFile(name=family_of(scenario.model.name), quant=scenario.model.quant) if scenario else ModelFile()
    quality = measured_quality(scenario.model, config, build) if scenario else None
    preset = Preset(
        name=user_presets.clean_name(name),
        model=files.get("model", unnamed),
        projector=files.get("projector"),
        draft=files.get("draft"),
        build=BuildUsed(fork=build.engine.fork, version=build.version or None) if build else BuildUsed(),
        hardware=hardware_of(scenario.machine) if scenario else Hardware(),
        measurements=(*measurements, *([quality.measurement()] if quality else [])),
        local=Local(models=models, build=build.name if build else None),
    )
    return with_own(preset, rest)


@on_host
def adopt_preset(preset: Preset, allowed: Config) -> Preset:
    """Return the preset with consent given to the flags and variables of `allowed`.

    Measurements in someone else's preset are marked as reported.
    """
    if preset.local is None:
        reported = tuple(msgspec.structs.replace(one, kind="reported") for one in preset.measurements)
        preset = msgspec.structs.replace(preset, measurements=reported)
    return with_own(preset, from_home(split_models(allowed)[0]))


@on_host
def allow(entry: Entry, held: Iterable[Held]) -> Entry:
    """Consent to flags that were held back. Someone else's preset is copied, so that its source cannot change them."""
    allowed = with_consent(Config(), held)
    if entry.origin == MINE and entry.path:
        return user_presets.update(entry.path, lambda preset: adopt_preset(preset, allowed))
    return user_presets.add([adopt_preset(entry.preset, allowed)])[0]


def hardware_of(machine: Machine) -> Hardware:
    gpus = tuple(CardUsed(name=card_name(gpu), vram_mib=round(gpu.total_mib)) for gpu in machine.gpus)
    return Hardware(
        gpus=gpus,
        backend=machine.backend if gpus else "cpu",
        ram_mib=round(machine.ram_mib) if machine.ram_mib else None,
        os=None if machine.hypothetical else "Linux" if host.other() else platform.system(),
    )


@on_host
def save_preset(preset: Preset, replace: bool = False) -> Entry:
    """Save a preset. Raises `NameTaken` if its name is in use, unless `replace` is set.

    A replaced preset goes to the trash, and the new one inherits its credit and its flags that await consent.
    """
    if replace and (old := user_presets.find(user_presets.clean_name(preset.name))):
        waiting = with_consent(Config(), screened(old.preset)[1])
        flags, env = {**waiting.flags, **preset.flags}, {**waiting.env, **preset.env}
        preset = msgspec.structs.replace(preset, flags=flags, env=env, source=old.preset.source)
    return user_presets.save(preset, replace)


@on_host
def add_measurement(name: str, measurement: Measurement, machine: Machine | None = None) -> Entry:
    """Add a measurement to one of the user's presets.

    The machine is recorded too, unless the preset was tuned on it.
    """

    def added(preset: Preset) -> Preset:
        here = hardware_of(machine) if machine else preset.hardware
        new = measurement if here == preset.hardware else msgspec.structs.replace(measurement, hardware=here)
        preset = adopt_preset(preset, Config())
        return msgspec.structs.replace(preset, measurements=(*preset.measurements, new)[-_KEPT_MEASUREMENTS:])

    entry = user_presets.find(name)
    if entry is None or entry.path is None:
        raise UserError(f"You have no preset named “{name}”. Save one first.")
    return user_presets.update(entry.path, added)


def own_presets() -> list[Preset]:
    return [entry.preset for entry in user_presets.listing().entries]


def all_presets(job: Job | None = None) -> Listing:
    """Return the user's presets, then those on the user's other PCs, then the bundled ones, and then each source's."""
    whole, own = Listing(), user_presets.listing(job)
    elsewhere.note_presets_of_host(own)
    others = elsewhere.listings(job, without=own)
    parts = (MINE, own), *others.items(), (BUNDLED, bundled(job)), *subscriptions.listings(job).items()
    for origin, part in parts:
        whole.entries += part.entries
        whole.problems |= {f"{origin}: {file}": problem for file, problem in part.problems.items()}
    return whole


def find_preset(name_or_file: str) -> Preset:
    return find_entry(name_or_file).preset


def find_entry(name_or_file: str) -> Entry:
    """Return the preset with this path, this name in any letter case, or this file name. Raises `UserError` if there is
    none.

    Only a file in the user's own folder of presets is read with its `local` part.
    """
    path, wanted = Path(name_or_file), name_or_file.strip().casefold()
    if is_file(path):
        own = not host.other() and path.resolve().is_relative_to(user_presets.folder().resolve())
        return Entry(user_presets.read(path), MINE, path.resolve()) if own else Entry(read_stranger(path), "File", path)
    if entry := user_presets.find(name_or_file.strip()):
        return entry
    everything = all_presets()
    for entry in everything.entries:
        if wanted in (entry.preset.name.casefold(), entry.path and entry.path.stem.casefold()):
            return entry
    if problem := everything.problems.get(f"{MINE}: {user_presets.slug(wanted)}.yaml"):
        raise UserError(problem)
    raise UserError(f"There is no preset or file named “{name_or_file}”. “llamadial zoo list” shows the presets.")


def config_of(preset: Preset, finder: Finder | None = None) -> Config:
    """Return the configuration to launch: with this PC's files, and without flags that await consent.

    Raises `ModelMissing`.
    """
    finder = finder or Finder()
    if missing := [role for role, path in finder.files(preset).items() if path is None]:
        raise ModelMissing(preset, missing[0])
    for warning in left_out(preset):
        log.warning("%s", warning)
    config = screened(preset)[0]
    return Config({**finder.flags(preset), **config.flags}, config.env)


def left_out(preset: Preset) -> list[str]:
    """Return the warnings for a preset: one for flags that await consent, and one for keys that
    stayed on another PC.
    """
    held, secrets = ", ".join(one.label for one in screened(preset)[1]), ", ".join(withheld(preset))
    sentences = (
        held and f"Left out of “{preset.name}” until you allow it in the Zoo: {held}.",
        secrets and f"“{preset.name}” goes without {secrets}, which stayed on the PC where it was saved.",
    )
    return [printable(sentence) for sentence in sentences if sentence]


def config_for_tuning(preset: Preset) -> Config:
    """Return a preset's configuration for tuning or exporting.

    Unlike `config_of`, it allows missing files, and names each by its repository or its file name.
    """
    finder, config = Finder(), screened(preset)[0]
    flags = finder.flags(preset)
    for role, path in finder.files(preset).items():
        file = preset.files[role]
        if path is None and role == "model" and (on_hub := hub_flags(preset, role)):
            flags |= on_hub | ({"mmproj-auto": "false"} if preset.projector is None else {})
        elif path is None and role == "draft" and file.repo:
            flags["spec-draft-hf"] = ":".join(filter(None, (file.repo, file.quant or quant_of(file.file or ""))))
        elif path is None and file.label and not (role == "projector" and "hf-repo" in flags):
            flags[FLAGS[role][0]] = file_name(file.file or "-".join(f"{file.label}.gguf".split()))
    named = Config(flags).only(flags.keys() - finder.flags(preset).keys() - groups.PATHS)
    for held in screen(named)[1]:
        raise UserError(printable(f"“{preset.name}” cannot be used with {held.text[:200]}. {held.reason}"))
    return Config({**flags, **config.flags}, config.env)


def applied_to_model_of(current: Config, config: Config) -> Config:
    """Return `config`, which names no model, applied to the model of `current`.

    The current address and keys are kept, unless `config` sets its own.
    """
    kept = current.only(groups.MODEL | groups.PROJECTOR | groups.OF_THIS_PC)
    keys = {name: value for name, value in current.env.items() if is_secret(name)}
    return Config({**kept.flags, **config.flags}, {**keys, **config.env})


@on_host
def relocate(entry: Entry, path: Path) -> None:
    """Use another file for a preset's model. The user's own preset is changed to name it."""
    assign(entry.preset, "model", path)
    if entry.origin == MINE and entry.path:
        model = _identity_and_flags("model", {"model": str(path)})

        def moved(preset: Preset) -> Preset:
            preset = adopt_preset(preset, Config())
            local = preset.local or Local()
            local = msgspec.structs.replace(local, models={**local.models, "model": model})
            return msgspec.structs.replace(preset, model=model[0], local=local)

        user_presets.update(entry.path, moved)


@on_host
async def build_of(preset: Preset) -> Build | None:
    """Return the user's build for a preset: the one that it was saved with here, else one of its fork, else the
    default.
    """
    chosen = preset.local and preset.local.build
    if chosen and any(build.name == chosen for build in known_builds()):
        return await open_build(chosen)
    return await build_for(preset.build.fork) or await open_build()


def _identity_and_flags(role: Role, flags: dict[str, str]) -> tuple[ModelFile, dict[str, str]]:
    """Return the identity of a role's file, and the flags that will find it again on this PC."""
    said = converted(portable(role, {name: legible(value) for name, value in flags.items()}), ModelFile)
    if (path := path_in(role, flags)) is None:
        return said, {}
    model_index.remember(path, said.repo)
    absolute = {name: str(path.absolute()) for name in FLAGS[role][:1] if not said.repo}
    return model_index.identity_of(path), flags | absolute
