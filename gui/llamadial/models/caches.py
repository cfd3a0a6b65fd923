"""Where other programs keep their models, and which file llama.cpp's `-hf repo:quant` means."""

import os
import re
from collections.abc import Collection, Iterable
from pathlib import Path

import platformdirs

from llamadial.base import origin
from llamadial.base.files import read_text
from llamadial.base.host import on_host
from llamadial.errors import UserError
from llamadial.models.gguf import shard_paths
from llamadial.models.hub_settings import HUB_SETTINGS
from llamadial.models.names import is_first_shard, is_model, nearest_projector, nearest_sidecar, needs_file_flag
from llamadial.models.quants import stem_of
from llamadial.paths import expanded

HUB, LLAMA_CPP, LM_STUDIO = "Hugging Face", "llama.cpp", "LM Studio"
REPO = re.compile(r"(?!.*(--|\.\.))\w[\w.-]{0,95}/\w[\w.-]{0,95}", re.ASCII)


@on_host
def hub_cache() -> Path:
    """Return where downloads go: the user's folder, or else where llama.cpp's do."""
    return Path(folder) if (folder := HUB_SETTINGS.load().download_folder) else usual_hub_cache()


def usual_hub_cache() -> Path:
    """Return where llama.cpp downloads to. Follows `get_cache_directory` in common/hf-cache.cpp."""
    return _variable("LLAMA_CACHE") or _shared_cache()


def _shared_cache() -> Path:
    return _variable("HF_HUB_CACHE") or _variable("HUGGINGFACE_HUB_CACHE") or _hf_home() / "hub"


def token_file() -> Path:
    """Return the file in which `hf auth login` saves the user's token."""
    return _variable("HF_TOKEN_PATH") or _hf_home() / "token"


def _hf_home() -> Path:
    return _variable("HF_HOME") or (_variable("XDG_CACHE_HOME") or Path.home() / ".cache") / "huggingface"


def known_caches() -> dict[Path, str]:
    """Map each cache folder, which may not exist, to the program that fills it."""
    return {hub_cache(): HUB, _llama_cache(): LLAMA_CPP, _shared_cache(): HUB, **dict.fromkeys(_lm_studio(), LM_STUDIO)}


def repo_folder(repo: str, cache: Path | None = None) -> Path:
    return (cache or hub_cache()) / f"models--{repo.replace('/', '--')}"


def repo_folder_of(path: Path) -> Path | None:
    """Return the repository's folder for a file in a Hugging Face cache, or None for any other file."""
    depth = next((index for index, part in enumerate(path.parts[:-1]) if part.startswith("models--")), None)
    return None if depth is None else Path(*path.parts[: depth + 1])


def repo_of(path: Path) -> str | None:
    """Return the repository that a file came from, if its place in a cache shows it."""
    if folder := repo_folder_of(path):
        return folder.name.removeprefix("models--").replace("--", "/")
    for cache in _lm_studio():
        if path.is_relative_to(cache) and len(parts := path.relative_to(cache).parts) > 2:
            return "/".join(parts[:2])
    return None


def is_main(path: Path) -> bool:
    """Return whether a cached file belongs to the revision that `refs/main` names."""
    folder = repo_folder_of(path)
    return folder is not None and _main(folder) in path.parts


def pick(files: Iterable[str], tag: str | None) -> str | None:
    """Return the file that `-hf repo:tag` loads: the first with the tag in its path.

    `Q4_K_M` also finds `UD-Q4_K_M`.
    """
    models = sorted((name for name in files if is_model(name) and is_first_shard(name)), key=_search_order)
    if named := next((name for name in models if stem_of(name) == tag), None):
        return named
    for wanted in [tag] if tag else ["Q4_K_M", "Q8_0"]:
        if found := next((name for name in models if re.search(f"{re.escape(wanted)}[.-]", name, re.I)), None):
            return found
    return None if tag or not models else models[0]


def _search_order(name: str) -> tuple[bool, str]:
    return needs_file_flag(name), name


def pick_draft(files: Collection[str], tag: str | None, methods: Iterable[str]) -> str | None:
    """Return the file that `-hfd repo:tag` loads: a draft head for one of the methods, or else a model."""
    model = pick(files, tag)
    return nearest_sidecar(model or f"model-{tag}.gguf", files, methods) or model


def resolve_hf_draft(spec: str, methods: Iterable[str]) -> Path | None:
    repo, _, tag = spec.partition(":")
    files = _complete_files(repo)
    return files.get(pick_draft(files, tag, methods) or "")


def sidecar_of(model: Path, methods: Iterable[str]) -> Path | None:
    """Return the downloaded draft head that `-hf` would load beside this file of a repository."""
    files = _complete_files(repo_of(model) or "")
    name = next((name for name, path in files.items() if path == model), model.name)
    return files.get(nearest_sidecar(name, files, methods) or "")


def resolve_hf(spec: str, file: str | None = None) -> Path | None:
    """Return the fully downloaded model that `-hf SPEC [-hff FILE]` stands for, without asking the hub."""
    return _resolve(spec, file)[0]


def resolve_hf_projector(spec: str, file: str | None = None) -> Path | None:
    """Return the downloaded projector that `-hf SPEC` loads beside its model when `--no-mmproj` is not given."""
    return _resolve(spec, file)[1]


def _resolve(spec: str, file: str | None) -> tuple[Path | None, Path | None]:
    repo, _, tag = spec.partition(":")
    files = _complete_files(repo)
    name = file or pick(files, tag) or ""
    model = files.get(name) or files.get(name.replace("/", "_"))
    return model, model and files.get(nearest_projector(name, files) or "")


def _complete_files(repo: str) -> dict[str, Path]:
    files = {name: path for present in reversed(list(downloaded(repo))) for name, path in present.items()}
    return {name: path for name, path in files.items() if all(shard.is_file() for shard in shard_paths(path))}


def downloaded(repo: str) -> Iterable[dict[str, Path]]:
    """Yield the files of each snapshot, `main` first and then from the newest, and last llama.cpp's old flat cache."""
    if not REPO.fullmatch(repo):
        return
    for cache in dict.fromkeys([hub_cache(), _llama_cache(), _shared_cache()]):
        for snapshot in _snapshots(repo_folder(repo, cache)):
            paths = (Path(folder, name) for folder, _, names in os.walk(snapshot) for name in names)
            yield {path.relative_to(snapshot).as_posix(): path for path in paths if path.is_file()}
    prefix = repo.replace("/", "_") + "_"
    yield {path.name.removeprefix(prefix): path for path in _llama_cache().glob(f"{prefix}*.gguf")}


def _snapshots(folder: Path) -> list[Path]:
    main = _main(folder)
    try:
        return sorted((folder / "snapshots").iterdir(), key=lambda path: (path.name != main, -path.stat().st_mtime))
    except OSError:
        return []


def _main(folder: Path) -> str:
    try:
        return read_text(folder / "refs" / "main", 256).strip()
    except UserError:
        return ""


def _lm_studio() -> list[Path]:
    return [Path.home() / ".lmstudio" / "models", Path.home() / ".cache" / "lm-studio" / "models"]


def _llama_cache() -> Path:
    return _variable("LLAMA_CACHE") or platformdirs.user_cache_path("llama.cpp", appauthor=False, opinion=False)


def _variable(name: str) -> Path | None:
    value = origin.variables().get(name)
    return expanded(os.path.expandvars(value)).absolute() if value else None
