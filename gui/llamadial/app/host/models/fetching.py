"""Downloads the Hugging Face files that a configuration names and this PC lacks. All of these functions block.

llama-server is not left to resolve `-hf`: where a repository holds a preset.ini, it loads no model and obeys that file
instead, whatever it sets (`common_download_get_hf_plan`).
"""

import contextlib
from collections.abc import Callable
from dataclasses import replace

from llamadial.app.host.models.quants import with_draft, with_file, with_local_files
from llamadial.base import web
from llamadial.base.host import on_host
from llamadial.base.jobs import Job
from llamadial.base.units import MIB, size_text
from llamadial.config import groups
from llamadial.config.config import Config
from llamadial.errors import UserError
from llamadial.fit.drafting import draft_repo_methods, wanted_sidecars
from llamadial.models import hub
from llamadial.models.download import download, local_path

Say = Callable[[str], object]
_FILE_FLAGS = {"hf-repo": "hf-file", "spec-draft-hf": "spec-draft-model"}


def with_downloaded_files(config: Config, job: Job, say: Say) -> Config:
    """Download what -hf and -hfd ask for, and return the configuration with the local files in their place."""
    asked, config = config, with_local_files(config)
    if config.enabled("offline"):
        return config
    # The model is here, but its draft head may not be.
    if "hf-repo" in asked.flags.keys() - config.flags.keys() and wanted_sidecars(config):
        with contextlib.suppress(hub.Unavailable):
            if (remote := _resolve_on_hub(asked, "hf-repo", say)).draft:
                say(f"Downloading {remote.draft.name} from {remote.repo}.")
                download(replace(remote, files=(remote.draft,), draft=None), job, projector=False)
    for flag in config.only(groups.REPOS).flags:
        remote = _resolve_on_hub(config, flag, say)
        projector = _projector(config, remote) if flag == "hf-repo" else None
        say(f"Downloading {_download_text(remote, projector)}.")
        path = download(remote, job, projector is not None)
        config = with_file(config, path) if flag == "hf-repo" else with_draft(config, path)
        if projector:
            config = config.with_flags({"mmproj": str(local_path(projector))})
    return with_local_files(config)


def with_model_url(config: Config, say: Say) -> Config:
    """Return the configuration for an export, with -hf replaced by the current URL of its file.

    `say` is told what llama-server would download.
    """
    for flag, spec in config.only(groups.REPOS).flags.items():
        try:
            remote = _resolve_on_hub(config, flag, say)
        except UserError as error:
            if flag == "hf-repo":
                if not isinstance(error, hub.Unavailable):
                    raise
                config = _addressed_without_hub(config, error)
                say(f"If {spec} has a projector, it is left out.")
            say(f"llama-server will download {spec}, of unknown size. {error}")
            continue
        projector = _projector(config, remote) if flag == "hf-repo" else None
        say(f"llama-server will download {_download_text(remote, projector)}.")
        if flag == "hf-repo":  # a draft has no flag for a URL, and its repository's preset.ini is not obeyed
            addresses = {"model-url": remote.files[0].url} | ({"mmproj-url": projector.url} if projector else {})
            addresses |= {"spec-draft-hf": remote.spec} if remote.draft else {}
            config = Config({**addresses, **config.without(groups.MODEL).flags}, config.env)
    return config


def _addressed_without_hub(config: Config, error: hub.Unavailable) -> Config:
    """Return the configuration with the model's URL on the main branch, for when the hub cannot be asked.

    That needs the file's name, so without --hf-file it raises `UserError`.
    """
    spec, file = config.get("hf-repo"), config.get("hf-file")
    if not file:
        raise UserError(
            f"{error} An export must name the file of {spec}, because with -hf llama-server would obey any "
            "preset.ini in that repository. Try again later, or name the file with --hf-file."
        ) from error
    address = hub.HubFile(spec.partition(":")[0], "main", file, 0, "").url
    return Config({"model-url": address, **config.without(groups.MODEL).flags}, config.env)


def _resolve_on_hub(config: Config, flag: str, say: Say) -> hub.RemoteQuant:
    spec = config.get(flag)
    try:
        file = config.get(_FILE_FLAGS[flag]) or None
        if flag == "hf-repo":
            remote = hub.pick(spec, file).with_draft(wanted_sidecars(config))
        else:
            remote = hub.pick_draft(spec, file, draft_repo_methods(config))
    except hub.Unavailable:
        raise
    except UserError as error:
        raise UserError(f"{error} {_about_ini(spec.partition(':')[0])}".strip()) from error
    if note := _about_ini(remote.repo):
        say(note)
    return remote


@on_host
def _about_ini(repo: str) -> str:
    address = f"{hub.endpoint()}/{repo}/resolve/main/preset.ini"
    try:
        with hub.access(repo) as headers:
            web.fetch_range(address, 0, 1, headers)
    except UserError:
        return ""
    return f"The preset.ini of {repo} is not applied. To review and use its settings, import {address}"


def _projector(config: Config, remote: hub.RemoteQuant) -> hub.HubFile | None:
    """Return the repository's projector, which -hf also downloads, unless the flags choose another or none."""
    wanted = config.enabled("mmproj-auto", True) and groups.PROJECTOR.isdisjoint(config.flags)
    return remote.projector if wanted else None


def _download_text(remote: hub.RemoteQuant, projector: hub.HubFile | None) -> str:
    also = "".join(f" and {one.name} ({size_text(one.size / MIB)})" for one in (projector, remote.draft) if one)
    return f"{remote.name} ({size_text(remote.size / MIB)}){also} from {remote.repo}"
