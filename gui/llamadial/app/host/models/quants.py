"""The quants of the model that is being tuned, whether downloaded, on the hub or only derived.

All of these functions block.
"""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Literal

from llamadial.app.host.models.hub_source import FETCHED_AT_LAUNCH, hub_source
from llamadial.app.host.models.local import LocalFiles
from llamadial.app.host.models.sidecars import with_sidecar
from llamadial.base import host
from llamadial.base.files import is_file
from llamadial.base.host import on_host
from llamadial.config import groups
from llamadial.config.config import Config
from llamadial.errors import UserError
from llamadial.fit.drafting import draft_repo_methods
from llamadial.models import caches, catalogue, hub, library
from llamadial.models.layout import Layout, load_layout
from llamadial.models.names import sidecar_method
from llamadial.models.quants import USUAL_QUANTS, family_of, nearest_quant, quant_of
from llamadial.models.requantize import requantize


@dataclass(frozen=True)
class Variant:
    layout: Layout
    flags: Mapping[str, str | None]  # the value of each of `groups.MODEL` that selects it
    where: Literal["disk", "hub", "derived"]
    repo: str | None = None  # where it may be downloaded

    def is_in(self, config: Config) -> bool:
        return self.flags == model_flags(config)


@on_host
def with_local_files(config: Config) -> Config:
    """Return the configuration with a downloaded hub model and draft named by their files, so that llama-server need
    not ask the hub.
    """
    if draft_spec := config.get("spec-draft-hf"):
        named = config.get("spec-draft-model")
        methods = draft_repo_methods(config)
        found = caches.resolve_hf(draft_spec, named) if named else caches.resolve_hf_draft(draft_spec, methods)
        if draft := named if is_file(named) else found:
            config = with_draft(config, Path(draft))
    spec, file = hub_source(config)
    if not spec or not (path := caches.resolve_hf(spec, file or None)):
        return config if spec else with_sidecar(config)
    sees = "hf-repo" in config.flags and config.enabled("mmproj-auto", True)
    if sees and (projector := caches.resolve_hf_projector(spec, file or None)):
        config = config.with_flags({"mmproj": config.get("mmproj", str(projector))})
    return with_sidecar(with_file(config, path))


def catalogue_flags(entry: catalogue.KnownModel) -> dict[str, str]:
    return {"hf-repo": f"{entry.repo}:{entry.default_quant}"} if entry.repo else {"model": entry.file_name()}


def with_file(config: Config, path: Path) -> Config:
    """Return the configuration with this file as its model, in the first flag."""
    return Config({"model": str(path), **config.without(groups.MODEL).flags}, config.env)


def with_draft(config: Config, path: Path) -> Config:
    """Return the configuration with this file as its draft model.

    A draft head also gets its --spec-type, since llama.cpp infers that from the name with -hfd but not with -md.
    """
    if "spec-type" not in config.flags and (method := sidecar_method(path.name)):
        config = config.with_flags({"spec-type": f"draft-{method}"})
    return config.with_flags({**dict.fromkeys(groups.DRAFT), "spec-draft-model": str(path)})


@on_host
def variant_in(config: Config, ask_hub: bool = False) -> Variant:
    """Return the model that a configuration names.

    A missing file is derived from another quant beside it, or from the catalogue.
    """
    flags, (spec, hub_file) = model_flags(config), hub_source(config)
    repo, _, tag = spec.partition(":")
    path = Path(config.get("model"))
    if not spec and not config.get("model"):
        raise UserError(FETCHED_AT_LAUNCH if config.names_model else "This configuration names no model.")
    if not spec and path.exists():
        layout = load_layout(path)
        if layout.is_projector:
            raise UserError(f"{path.name} is a projector, not a model. Open the model, and add this under Vision.")
        if layout.is_sidecar:
            raise UserError(f"{path.name} can only draft for another model. Open that, and add this under Drafting.")
        return Variant(layout, flags, "disk", caches.repo_of(path))
    if not spec and (quant := quant_of(path.name)) and nearest_quant(quant):
        for other in library.siblings(path).values():
            return Variant(requantize(load_layout(other), quant), flags, "derived")
    name = hub_file if spec else PureWindowsPath(path).name
    entry = catalogue.match(name or repo)
    if spec and (ask_hub or entry is None):
        remote = hub.pick(spec, name or None)
        return Variant(hub.layout(remote), flags, "hub", repo)
    if entry is None:
        raise UserError(f"There is no model at {path}.")
    quant = tag or quant_of(name)
    return Variant(
        entry.layout(quant if quant and nearest_quant(quant) else None), flags, "derived", repo or entry.repo
    )


@on_host
def variants_here(first: Variant) -> list[Variant]:
    """Return the model's quants on this PC: those in its folder, and then those anywhere in the library."""
    file = first.flags["model"]
    beside = library.siblings(Path(file)).values() if file else ()
    elsewhere = LocalFiles().of_family(family_of(first.layout.name), first.repo if first.where == "hub" else None)
    found = []
    for path in dict.fromkeys([*beside, *elsewhere]):
        with contextlib.suppress(UserError):  # the Models page reports a broken file
            layout = load_layout(path)
            if (layout.architecture, layout.n_blocks) == (first.layout.architecture, first.layout.n_blocks):
                found.append(
                    Variant(layout, _flags_selecting("model", str(path)), "disk", caches.repo_of(path) or first.repo)
                )
    return found


@on_host
def resolve_model(config: Config, ask_hub: bool = False) -> tuple[Config, Variant]:
    """Return the effective configuration and its model.

    If the file is not where the flags say but is in the library, the flags are changed to name that copy.
    """
    config = with_local_files(config.effective())
    first = variant_in(config, ask_hub)
    for variant in variants_here(first) if first.where != "disk" else ():
        if variant.layout.quant == first.layout.quant:
            return with_file(config, Path(variant.flags["model"] or "")), variant
    return config, first


def all_variants(first: Variant) -> Iterator[tuple[Variant, ...]]:
    """Yield lists of the model's quants, smallest first.

    Each list is more exact than the last, as more headers are read.
    """
    exact = {first.layout.quant: first}
    for variant in variants_here(first):
        exact.setdefault(variant.layout.quant, variant)
    if first.where != "hub":
        # A repository whose default is a publisher's own quant does not have the usual ones.
        entry = _catalogue_row(first)
        own = entry and entry.repo == first.repo and entry.default_quant not in USUAL_QUANTS
        quants = entry.quants if entry and own else USUAL_QUANTS
        yield _by_size({quant: _derive_variant(first, quant) for quant in quants} | exact)
        return

    remotes = [remote for remote in hub.quants(first.repo or "") if remote.quant and remote.quant not in exact]
    guesses = {remote.quant: _derive_variant(first, remote.quant) for remote in remotes if nearest_quant(remote.quant)}
    for remote in sorted(remotes, key=lambda remote: abs(remote.size - first.layout.size_bytes)):
        yield _by_size(guesses | exact)
        with contextlib.suppress(UserError):
            exact[remote.quant] = Variant(hub.layout(remote), model_flags(Config(remote.flags)), "hub", first.repo)
    yield _by_size(guesses | exact)


def _derive_variant(first: Variant, quant: str) -> Variant:
    path = host.path(first.flags["model"] or "")
    if first.repo:
        flags = _flags_selecting("hf-repo", f"{first.repo}:{quant}")
    else:
        flags = _flags_selecting("model", str(path.with_name(f"{family_of(path.name)}-{quant}.gguf")))
    entry, family = catalogue.match(first.layout.name), family_of(first.layout.name).lower()
    # A fine-tune is not in that repository.
    known = entry.repo if entry and family == (entry.stem or entry.name).lower() else None
    layout = row.layout(quant) if (row := _catalogue_row(first)) else requantize(first.layout, quant)
    return Variant(layout, flags, "derived", first.repo or known)


def _catalogue_row(variant: Variant) -> catalogue.KnownModel | None:
    """Return the row that the variant's layout was built from, if it was not read from a file."""
    entry = catalogue.match(variant.layout.name) if variant.where == "derived" else None
    return entry if entry and variant.layout.metadata == entry.layout().metadata else None


def _by_size(variants: Mapping[str, Variant]) -> tuple[Variant, ...]:
    return tuple(sorted(variants.values(), key=lambda variant: variant.layout.size_bytes))


def _flags_selecting(flag: str, value: str) -> dict[str, str | None]:
    return model_flags(Config({flag: value}))


def model_flags(config: Config) -> dict[str, str | None]:
    return {flag: config.flags.get(flag) for flag in sorted(groups.MODEL)}
