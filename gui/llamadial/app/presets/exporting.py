"""Writes a configuration, as it would be launched here, in the format of another program.

All of these functions block.
"""

import contextlib
import hashlib
import os
import stat
from dataclasses import dataclass, replace
from pathlib import Path

from llamadial import paths
from llamadial.app.host.models.fetching import with_model_url
from llamadial.app.host.models.hub_source import hub_source
from llamadial.app.host.models.quants import variant_in, with_local_files
from llamadial.app.launch import Launch, Target, assemble, unpriced
from llamadial.base.files import is_file, locked, read_bytes, write_atomic
from llamadial.base.host import on_host
from llamadial.base.units import MIB
from llamadial.config import groups
from llamadial.config.address import Address
from llamadial.config.config import Config
from llamadial.config.options import OPTIONS
from llamadial.config.paths import inputs_of, with_paths
from llamadial.config.quoting import NOT_UNICODE
from llamadial.errors import UserError
from llamadial.fit import features
from llamadial.fit.compat import access
from llamadial.fit.compat.translate import translated
from llamadial.hardware.cards import vendor_of
from llamadial.models.caches import repo_folder_of
from llamadial.models.gguf import shard_paths
from llamadial.server.builds.probe import unprobed_command
from llamadial.server.keys import api_key_of, keys_hidden, keys_in_variables
from llamadial.zoo.exporters import FORMATS, Subject, models_ini
from llamadial.zoo.format.identity import base_name
from llamadial.zoo.importers.folders import is_absolute
from llamadial.zoo.store.private import masked

# Formats for another operating system, which cannot start this PC's llama-server.
_FOREIGN_FORMATS = ("bash", "systemd") if os.name == "nt" else ("bat",)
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
    private: bool = True  # it may hold a key, so only its user may read the file

    def save(self, path: Path, force: bool = True) -> None:
        """Write the export to a file. An existing `models.ini` keeps every byte of its other sections.

        If the file that an INI export goes to is not an INI file, it is replaced only with `force`.
        """
        if self.form == "ini":
            _merge(self.text, path, force)
        else:
            write_atomic(path, FORMATS[self.form].as_file(self.text), self.private)
        if self.form == "bash":
            with contextlib.suppress(OSError):  # some file systems have no permission bits
                path.chmod(path.stat().st_mode | stat.S_IXUSR)


@on_host
def export(form: str, name: str, config: Config, target: Target, binary: str = "") -> Export:
    """Return a configuration in one format. Raises `UserError` for what the format cannot express.

    `binary` is the program to name instead of the build's own.
    """
    if form == "compose":  # the image brings a current llama.cpp of its own
        target = Target(target.machine)
    elif target.build and form == "ini":  # the build's variables are set for the router as a whole
        target = replace(target, build=replace(target.build, env={}))
    runs_here = target.build is not None and not binary and form not in _FOREIGN_FORMATS
    program = target.build.command if target.build and runs_here else unprobed_command(binary or "llama-server")
    config = with_paths(with_local_files(config.effective()), _absolute)
    warnings = _absent_files(config)
    subject = _subject(form, name, config, target, warnings)
    subject = replace(subject, binary=program[0], subcommand=tuple(program[1:]))
    if form in _CLIENTS:
        subject = replace(subject, address=Address.of(subject.config).url, api_key=api_key_of(subject.config))
        if not subject.api_key and (file := config.get("api-key-file")):
            warnings.append(f"No key could be read from {file}, so the client's key needs filling in.")
    else:
        config = with_model_url(subject.config, warnings.append)
        if form == "ini":
            config = _without_token(config, warnings)
        else:
            exposures = access.open_to_the_network(config), access.open_to_web_pages(config, target.engine)
            warnings += [finding.message for finding in exposures if finding]
            config = _keys_hidden(config, target, runs_here)
        subject = replace(subject, config=with_paths(config, _behind_links) if form == "compose" else config)
    if form not in ("bash", "systemd", *_CLIENTS):
        subject.refuse(NOT_UNICODE, "it holds a name that is not UTF-8, which only bash and systemd can spell")
    text = FORMATS[form].write(subject)
    if private := bool(subject.api_key) or masked(subject.config) != subject.config:
        warnings.append("It may hold your key, so keep it to yourself. Share gives a form without keys.")
    return Export(form, text, FORMATS[form].filename.format(subject.slug), tuple(warnings), private)


def _subject(form: str, name: str, config: Config, target: Target, warnings: list[str]) -> Subject:
    """Describe the launch that these flags would give, and add to `warnings` what would go wrong with it."""
    cards = [gpu for gpu in target.machine.gpus if not gpu.endpoint]
    backend, vendors = target.machine.backend if cards else None, frozenset(vendor_of(gpu.name) for gpu in cards)
    subject = Subject(name, config, known=target.engine.flags, backend=backend, vendors=vendors)
    launch = _launch(config, target)
    if launch and launch.estimate.verdict == "invalid":
        warnings.append(f"llama-server would refuse these flags. {launch.estimate.problem}")
    elif form not in _CLIENTS:  # such as a fork's flag, in the official image
        warnings += [found.message for found in translated(config, target.engine)[1] if found.severity == "error"]
    if launch is None:
        return replace(subject, config=unpriced(config, target).config, vision=_names_projector(config))
    warnings += [link.problem for link in launch.scenario.machine.links if link.problem]
    if launch.estimate.verdict == "over":
        warnings.append("By the estimate, this does not fit the machine.")
    return replace(
        subject,
        config=launch.config,
        slot_context=launch.estimate.shape.n_ctx_slot,
        vision=bool(launch.scenario.projector) or _names_projector(config),
        weights_mib=launch.scenario.model.size_bytes / MIB,
    )


def _keys_hidden(config: Config, target: Target, runs_here: bool) -> Config:
    """Return the configuration with its keys off the command line.

    They go in environment variables or, for a build that reads none, in a permanent private file.
    """
    if target.build and runs_here:
        return keys_hidden(config, target.build, paths.home() / "private")
    hidden = keys_in_variables(config, target.build)
    if "api-key" in hidden.flags or ("api-key" in config.flags and not target.engine.has(features.KEY_VARIABLE)):
        raise UserError(
            "--api-key cannot be exported: this build reads no key from a variable, and every user can read a "
            "command line. Put the key in a file on that machine, and give --api-key-file."
        )
    return hidden


def _without_token(config: Config, warnings: list[str]) -> Config:
    """Return the configuration without its Hugging Face token, and warn if it had one.

    The router would put a section's token on its child's command line, and show it in /models.
    """
    if "hf-token" in config.flags:
        warnings.append("Your Hugging Face token is left out. Set HF_TOKEN for the router, which passes it on.")
    return config.without({"hf-token"})


def _merge(section: str, path: Path, force: bool) -> None:
    """Merge a section into a models.ini.

    The lock file is in our own folder, to leave nothing beside the user's file.
    """
    with locked(paths.cache() / "locks" / hashlib.sha256(os.fsencode(os.path.realpath(path))).hexdigest()[:24]):
        old = read_bytes(path).decode(errors="surrogateescape") if is_file(path) else ""
        if not (is_ini := models_ini.is_ini(old)) and not force:
            raise NoIni(f"{path} is not a models.ini, so it was left as it is.")
        write_atomic(path, models_ini.merged(old if is_ini else "", section).encode(errors="surrogateescape"))


def _launch(config: Config, target: Target) -> Launch | None:
    """Return the launch, estimated without the files that are missing, or None if it cannot be estimated.

    The catalogue stands in for a missing model, and Hugging Face is never contacted.
    """
    absent = {
        name: path for name, path in inputs_of(config) if name in groups.FILES - groups.MODEL and not is_file(path)
    }
    here = config.without(absent)
    try:
        launch = assemble(here, target, None if hub_source(here)[0] else variant_in(here).layout)
    except UserError:
        return None
    return launch.with_flags(absent)


def _names_projector(config: Config) -> bool:
    return bool(config.get("mmproj")) and config.enabled("mmproj-auto", True)


def _absolute(name: str, path: str) -> str:
    """Return the path made absolute, since a script or a service starts in another folder.

    An input that does not exist is left as it is, for the user to correct.
    """
    wanted = OPTIONS[name].role == "writes" or os.path.exists(path)  # noqa: PTH110 (Path's can raise)
    return str(Path(path).absolute()) if wanted and not is_absolute(path) else path


def _behind_links(name: str, path: str) -> str:
    """Return the path with its symlinks followed, since in a container a link that leaves its
    mounted folder is broken.
    """
    if not os.path.exists(path):  # noqa: PTH110
        return path
    shards = [_link_target(shard) for shard in shard_paths(Path(path))]
    if shards != list(shard_paths(shards[0])) and len(shards) > 1:
        raise UserError(f"--{name} cannot be exported: its parts are links to files that do not lie together.")
    return path if Path(path) in shards else str(shards[0])


def _link_target(path: Path) -> Path:
    """Return the file that a symlink leads to.

    A link within a repository of the hub's cache is kept, since all of that is mounted.
    """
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
