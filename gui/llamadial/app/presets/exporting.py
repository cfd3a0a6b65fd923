"""A configuration as it would be launched here, written for another program. All of it blocks."""

import contextlib
import hashlib
import os
import stat
from dataclasses import dataclass, replace
from pathlib import Path

from llamadial import paths
from llamadial.app.host.models.fetching import pinned
from llamadial.app.host.models.hub_source import hub_source
from llamadial.app.host.models.quants import localized, variant_in
from llamadial.app.launch import Launch, Target, assemble, unpriced
from llamadial.base.files import is_file, locked, read_bytes, write_atomic
from llamadial.config import groups
from llamadial.config.address import Address
from llamadial.config.config import Config
from llamadial.config.options import OPTIONS
from llamadial.config.paths import inputs_of, with_paths
from llamadial.config.quoting import NOT_UNICODE
from llamadial.errors import UserError
from llamadial.models.caches import repo_folder_of
from llamadial.models.gguf import shard_paths
from llamadial.server.builds.probe import unprobed_command
from llamadial.server.keys import api_key_of
from llamadial.zoo.exporters import FORMATS, Subject, models_ini
from llamadial.zoo.format.identity import base_name
from llamadial.zoo.importers.folders import is_absolute
from llamadial.zoo.store.private import is_secret

_ELSEWHERE = ("bash", "systemd") if os.name == "nt" else ("bat",)  # these cannot start this PC's llama-server
_CLIENTS = ("opencode", "openai")
_MOST_LINKS = 40


class NoIni(UserError):
    pass


@dataclass(frozen=True)
class Export:
    form: str  # a key of `FORMATS`
    text: str
    filename: str
    warnings: tuple[str, ...]

    def save(self, path: Path, force: bool = True) -> None:
        """A `models.ini` that exists keeps every byte of its other sections. `force` replaces a file that is none."""
        if self.form == "ini":
            _merge(self.text, path, force)
        else:
            write_atomic(path, FORMATS[self.form].as_file(self.text))
        if self.form == "bash":
            with contextlib.suppress(OSError):  # some drives have no modes
                path.chmod(path.stat().st_mode | stat.S_IXUSR)


def export(form: str, name: str, config: Config, target: Target, binary: str = "") -> Export:
    """`binary` is named instead of the build's. Raises `UserError` for what the format cannot express."""
    if form == "compose":  # the image brings a current llama.cpp of its own
        target = Target(target.machine)
    elif target.build and form == "ini":  # the build's variables are set for the router as a whole
        target = replace(target, build=replace(target.build, env={}))
    build, engine = target.build, target.engine
    config = with_paths(localized(config.effective()), _absolute)
    own = build.command if build and form not in _ELSEWHERE else ["llama-server"]
    binary, *subcommand = unprobed_command(binary) if binary else own
    subject = Subject(name, config, binary, engine.flags, target.machine.backend if target.machine.gpus else None)
    subject = replace(subject, subcommand=tuple(subcommand))
    warnings = _absent_files(config)
    if launch := _launch(config, target):
        vision = bool(launch.scenario.projector) or _names_projector(config)
        subject = replace(subject, config=launch.config, slot_context=launch.estimate.shape.n_ctx_slot, vision=vision)
        warnings += _about_workers(launch, form)
        if launch.estimate.verdict == "invalid":
            warnings.append(f"llama-server would refuse these flags. {launch.estimate.problem}")
        elif launch.estimate.verdict == "over":
            warnings.append("By the estimate, this does not fit the machine.")
    else:
        subject = replace(subject, config=unpriced(config, target).config, vision=_names_projector(config))
    if form not in _CLIENTS:
        subject = replace(subject, config=pinned(subject.config, warnings.append))
    if form == "compose":
        subject = replace(subject, config=with_paths(subject.config, _behind_links))
    elif form in _CLIENTS:
        subject = replace(subject, address=Address.of(subject.config).url, api_key=api_key_of(subject.config))
        if not subject.api_key and (file := config.get("api-key-file")):
            warnings.append(f"No key could be read from {file}, so the client's key needs filling in.")
    if form not in ("bash", "systemd", *_CLIENTS):
        subject.refuse(NOT_UNICODE, "it holds a name that is not UTF-8, which only bash and systemd can spell")
    text = FORMATS[form].write(subject)
    if subject.api_key or any(map(is_secret, {**subject.config.flags, **subject.config.env})):
        warnings.append("It may hold your key, so keep it to yourself. Share gives a form without keys.")
    return Export(form, text, FORMATS[form].filename.format(subject.slug), tuple(warnings))


def _merge(section: str, path: Path, force: bool) -> None:
    """The lock is kept in our own folder, to leave nothing beside the user's file."""
    with locked(paths.cache() / "locks" / hashlib.sha256(os.fsencode(os.path.realpath(path))).hexdigest()[:24]):
        old = read_bytes(path).decode(errors="surrogateescape") if is_file(path) else ""
        if not (is_ini := models_ini.is_ini(old)) and not force:
            raise NoIni(f"{path} is not a models.ini, so it was left as it is.")
        write_atomic(path, models_ini.merged(old if is_ini else "", section).encode(errors="surrogateescape"))


def _launch(config: Config, target: Target) -> Launch | None:
    """Priced without the files that are not here. The catalogue stands in for the model; the hub is never asked."""
    absent = {
        name: path for name, path in inputs_of(config) if name in groups.FILES - groups.MODEL and not is_file(path)
    }
    here = config.without(absent)
    try:
        launch = assemble(here, target, None if hub_source(here)[0] else variant_in(here).layout)
    except UserError:
        return None
    return launch.with_flags(absent)


def _about_workers(launch: Launch, form: str) -> list[str]:
    links = launch.scenario.machine.links
    warnings = [link.problem for link in links if link.problem]
    if form == "compose" and any(link.endpoint.startswith(("127.", "localhost:")) for link in links):
        warnings.append("In a container, --rpc’s loopback address is the container itself. Give this PC’s address.")
    return warnings


def _names_projector(config: Config) -> bool:
    return bool(config.get("mmproj")) and config.enabled("mmproj-auto", True)


def _absolute(name: str, path: str) -> str:
    """A script or a service starts in another folder. An input that is not here is left for the user to correct."""
    wanted = OPTIONS[name].role == "writes" or os.path.exists(path)  # noqa: PTH110 (Path's can raise)
    return str(Path(path).absolute()) if wanted and not is_absolute(path) else path


def _behind_links(name: str, path: str) -> str:
    """In a container, a link that leaves its mounted folder leads nowhere."""
    if not os.path.exists(path):  # noqa: PTH110
        return path
    shards = [_followed(shard) for shard in shard_paths(Path(path))]
    if shards != list(shard_paths(shards[0])) and len(shards) > 1:
        raise UserError(f"--{name} cannot be exported: its parts are links to files that do not lie together.")
    return path if Path(path) in shards else str(shards[0])


def _followed(path: Path) -> Path:
    """A link within a repository of the hub's cache stays, because the whole repository is mounted."""
    for _ in range(_MOST_LINKS):
        repo = repo_folder_of(path)
        if not path.is_symlink() or (repo and Path(os.path.realpath(path)).is_relative_to(repo.resolve())):
            break
        target = path.parent / path.readlink()
        path = Path(os.path.realpath(target.parent), target.name)
    return path


def _absent_files(config: Config) -> list[str]:
    absent = [base_name(path) for _, path in inputs_of(config) if not os.path.exists(path)]  # noqa: PTH110
    warnings = [f"Not on this PC, so its path needs correcting: {', '.join(absent)}."] if absent else []
    return warnings if config.names_model else ["It names no model.", *warnings]
