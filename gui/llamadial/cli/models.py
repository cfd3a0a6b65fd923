"""`llamadial models`: list the models on this PC, and search, inspect and download those on Hugging Face."""

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from llamadial.app.advise.preview import Preview, local_preview, remote_preview
from llamadial.app.host.files import existing_folder
from llamadial.app.host.models.abilities import current_abilities
from llamadial.app.host.settings import SETTINGS
from llamadial.base.units import MIB, size_text
from llamadial.cli import recommend
from llamadial.cli.machine_options import add_machine_options, target_from
from llamadial.cli.output import print_json, table_lines
from llamadial.cli.progress import shown_job
from llamadial.errors import UserError
from llamadial.fit.ability.abilities import Ability
from llamadial.fit.engine import Engine
from llamadial.fit.speed.turn import Use
from llamadial.hardware.machine import Machine
from llamadial.models import hub, library
from llamadial.models.download import download, local_path
from llamadial.models.names import SIDECARS, sidecar_method
from llamadial.zoo.store import model_index

_REPO = "owner/name[:QUANT], or its address"


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(title="actions", metavar="ACTION", prog="llamadial models")

    def action(name: str, perform: Callable[[argparse.Namespace], None], summary: str) -> argparse.ArgumentParser:
        added = actions.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        added.add_argument("--json", action="store_true", default=argparse.SUPPRESS, help="print JSON")
        added.set_defaults(action=perform)
        return added

    listing = action("list", _list, "show the models on this PC and how they would run (the default action)")
    listing.add_argument("folders", nargs="*", metavar="FOLDER", help="search these too")
    search = action("search", _search, "search Hugging Face")
    search.add_argument("words", nargs="+", metavar="WORD")
    show = action("show", _show, "show how a repository's quants would run, reading only their headers")
    show.add_argument("repo", metavar="REPO", help=_REPO)
    fetch = action("download", _download, "download a model, or resume its download, and print its path")
    fetch.add_argument("repo", metavar="REPO", help=_REPO)
    fetch.add_argument("--file", help="by its name in the repository, instead of by quant")
    fetch.add_argument("--no-mmproj", action="store_true", help="leave out the vision projector")
    fetch.add_argument("--draft", choices=list(SIDECARS), help="with the draft head for --spec-type draft-METHOD")
    picks = action("recommend", recommend.run, "say which models are the best for the machine and a use")
    picks.add_argument("--all", action="store_true", help="list every model that runs")
    recommend.add_job_options(picks)
    for rated in listing, search, show:
        recommend.add_use_option(rated)
    for priced in listing, show:
        add_machine_options(priced)
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.set_defaults(**vars(listing.parse_args([])))


def run(args: argparse.Namespace) -> None:
    args.action(args)


def _list(args: argparse.Namespace) -> None:
    folders = [*map(Path, SETTINGS.load().model_folders), *map(existing_folder, args.folders)]
    models = library.scan(folders, opened=model_index.opened())
    context, fields, lines = _machine_and_engine(args), [], []
    for model in models:
        found, problem = _preview_or_problem(local_preview, model, *context)
        paths = {"path": str(model.path), "projector": model.projector and str(model.projector)}
        about = {"name": model.family, "quant": model.quant, "repo": model.repo, "shards": model.shards, **paths}
        fields.append({**about, **_fields(model.size, found, args.use), "problem": problem})
        lines.append(
            [model.family, model.quant or "", *_cells(model.size, found, args.use), problem or str(model.path)]
        )
    _print(args, {"models": fields}, lines, "No models were found. Try “llamadial models recommend”.")


def _search(args: argparse.Namespace) -> None:
    known, fields, lines = current_abilities(), [], []
    for repo in hub.search(" ".join(args.words)):
        ability = known.named(repo.id, args.use)
        about = {"repo": repo.id, "downloads": repo.downloads, "likes": repo.likes}
        fields.append({**about, "ability": ability and ability.as_json()})
        lines.append([repo.id, "" if repo.downloads is None else f"{repo.downloads:,} downloads", _rating(ability)])
    _print(args, {"repos": fields}, lines, "No repository with GGUF files matches.")


def _show(args: argparse.Namespace) -> None:
    repo, wanted = _parse_repo(args.repo)
    remotes, context, fields, lines = hub.quants(repo), _machine_and_engine(args), [], []
    with shown_job() as job:
        for remote in [hub.choose(remotes, wanted)] if wanted else remotes:
            job.report("Reading headers")
            found, problem = _preview_or_problem(remote_preview, remote, *context)
            path = local_path(*remote.files)
            about: dict[str, object] = {"quant": remote.quant, "spec": remote.spec}
            about |= {"files": [file.name for file in remote.files]}
            about |= {"flags": remote.flags, "drafts": [file.name for file in remote.sidecars]}
            local = {"projector": remote.projector and remote.projector.name, "path": path and str(path)}
            fields.append({**about, **local, **_fields(remote.size, found, args.use), "problem": problem})
            lines.append(
                [remote.quant, *_cells(remote.size, found, args.use), problem or ("downloaded" if path else "")]
            )
    _print(args, {"repo": repo, "quants": fields}, lines)


def _download(args: argparse.Namespace) -> None:
    repo, wanted = _parse_repo(args.repo)
    remote = hub.choose(hub.quants(repo), args.file or wanted)
    if args.draft and not (remote := remote.with_draft([args.draft])).draft:
        others = ", ".join(sidecar_method(one.name) or "" for one in remote.sidecars) or "none"
        raise UserError(f"{repo} has no {SIDECARS[args.draft]} draft head. Of such heads it has: {others}.")
    with shown_job() as job:
        path = download(remote, job, projector=not args.no_mmproj)
    projector = remote.projector and local_path(remote.projector)
    draft = remote.draft and local_path(remote.draft)
    fields = {"path": str(path), "projector": projector and str(projector), "draft": draft and str(draft)}
    _print(args, fields, [[str(file)] for file in (path, draft) if file])


def _parse_repo(text: str) -> tuple[str, str | None]:
    if found := hub.parse(text):
        return found
    raise UserError(f"“{text[:200]}” is not a Hugging Face repository. Write it like owner/name:Q4_K_M.")


def _preview_or_problem(work: Callable[..., Preview], *arguments: object) -> tuple[Preview | None, str | None]:
    try:
        return work(*arguments), None
    except UserError as error:
        return None, str(error)


def _fields(size: int, found: Preview | None, use: Use) -> dict[str, Any]:
    ability = found.abilities.get(use) if found else None
    return {**recommend.preview_json(size, found), "ability": ability and ability.as_json()}


def _cells(size: int, found: Preview | None, use: Use) -> list[str]:
    if found is None:
        return [size_text(size / MIB), "", "", "", ""]
    return [size_text(size / MIB), found.text, found.context_text, found.speed_text, _rating(found.abilities.get(use))]


def _rating(ability: Ability | None) -> str:
    return f"ability {ability.text}" if ability else "not rated"


def _print(args: argparse.Namespace, fields: object, lines: Sequence[Sequence[str]], empty: str = "") -> None:
    if args.json:
        print_json(fields)
        return
    print("\n".join(table_lines(lines)) or empty)


def _machine_and_engine(args: argparse.Namespace) -> tuple[Machine, Engine]:
    target = target_from(args)
    return target.machine, target.engine
