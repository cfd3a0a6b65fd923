"""Slots saved to disk, so that a long prompt need not be read again. Only our own files are ever deleted."""

import asyncio
import contextlib
import secrets
import time
from pathlib import Path

import msgspec
from msgspec.structs import replace

from llamadial.base import host
from llamadial.base.files import reason
from llamadial.base.host import on_host
from llamadial.base.stored import StoredFile
from llamadial.base.units import MIB, size_text
from llamadial.config.config import Config
from llamadial.errors import UserError
from llamadial.server.api.client import Client

_PATIENCE = 900  # seconds: the server first finishes the slot's request


class Snapshot(msgspec.Struct, frozen=True):
    path: str
    name: str
    used: float  # `time.time()` of the last save or restore
    ours: bool = True
    size_mib: float = 0
    tokens: int | None = None
    model: str | None = None  # its file's name
    cache: str | None = None  # the types of K and V


class _Register(msgspec.Struct):
    snapshots: list[Snapshot] = []


_REGISTER = StoredFile("snapshots.json", _Register)


def folder_of(config: Config) -> Path | None:
    return host.path(config.get("slot-save-path")).absolute() if config.get("slot-save-path") else None


def make_folder(config: Config) -> None:
    """Create the folder of --slot-save-path, without which llama-server refuses to start."""
    if folder := folder_of(config):
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UserError(f"Cannot create {folder} for --slot-save-path: {reason(error)}.") from error


@on_host
def list_snapshots(folder: Path | None = None) -> list[Snapshot]:
    """Return the snapshots that we saved anywhere, and other files in `folder`, the last used first. Blocks."""
    found = {one.path: one for one in _on_disk(_REGISTER.load().snapshots)}
    with contextlib.suppress(OSError):
        for file in folder.iterdir() if folder else ():
            if str(file) not in found and file.is_file():
                stat = file.stat()
                found[str(file)] = Snapshot(str(file), file.name, stat.st_mtime, False, stat.st_size / MIB)
    return sorted(found.values(), key=lambda one: -one.used)


@on_host
def delete(snapshot: Snapshot) -> None:
    with _REGISTER.edit() as register:
        if not any(one.path == snapshot.path for one in register.snapshots):
            raise UserError(f"Llamadial did not save {snapshot.name}, so it leaves the file alone.")
        _remove(register, snapshot)


@on_host
def evict(limit_mib: float) -> list[Snapshot]:
    """Delete our least recently used snapshots until the rest are within the limit, and return them. Blocks."""
    with _REGISTER.edit() as register:
        kept, evicted = sorted(_on_disk(register.snapshots), key=lambda one: -one.used), []
        while kept and sum(one.size_mib for one in kept) > limit_mib:
            evicted.append(kept.pop())
            _remove(register, evicted[-1])
    return evicted


class Slots:
    """Saves and restores the slots of the server that runs with `config`. Under a router, `model` names the model."""

    def __init__(self, client: Client, config: Config, model: str | None = None) -> None:
        folder = folder_of(config)
        if folder is None:
            raise UserError("This server was started without --slot-save-path, so it cannot save or restore slots.")
        self._client, self._folder = client, folder
        self._cache = "/".join(config.get(f"cache-type-{half}", "f16") for half in "kv")
        self._routing = {"model": model} if model else {}
        self._params = {"autoload": "false"} if model else {}

    async def save(self, slot: int, name: str, limit_mib: float) -> tuple[Snapshot, list[Snapshot]]:
        """Save a slot. Return its snapshot, and those that were deleted to make room; a failure deletes none."""
        model, _ = await self._model_and_context()
        path = self._folder / f"llamadial-{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(3)}.bin"
        snapshot = Snapshot(
            str(path), name.strip()[:200] or f"Slot {slot}", time.time(), model=model, cache=self._cache
        )
        await asyncio.to_thread(_record, snapshot)  # first, so that a crash leaves no file that the limit misses
        try:
            reply = await self._slot_action(slot, "save", path)
            size = await asyncio.to_thread(_size_of, path)
            if not size or size != reply.get("n_written"):
                raise UserError(f"The server could not write {path}. Is the disk full, or the folder read-only?")
            if not reply.get("n_saved"):
                raise UserError(f"Slot {slot} is empty, so there is nothing to save.")
            if size / MIB > limit_mib:
                raise UserError(f"Slot {slot} takes {size_text(size / MIB)}, over the limit of {size_text(limit_mib)}.")
        except UserError:
            await asyncio.to_thread(delete, snapshot)
            raise
        snapshot = replace(snapshot, size_mib=size / MIB, tokens=reply["n_saved"], used=time.time())
        await asyncio.to_thread(_record, snapshot)
        return snapshot, await asyncio.to_thread(evict, limit_mib)

    async def restore(self, slot: int, snapshot: Snapshot) -> int:
        """Restore a snapshot, and return its tokens. A failed restore empties the slot, so it is checked first."""
        model, room = await self._model_and_context()
        path, name = host.path(snapshot.path), f"“{snapshot.name}”"
        if await asyncio.to_thread(_size_of, path) is None:
            raise UserError(f"The file of {name} is gone: {path}.")
        if not await asyncio.to_thread(_is_in, path, self._folder):
            raise UserError(f"{name} is in {path.parent}, and this server reads only {self._folder}.")
        if snapshot.model not in (None, model):  # the server checks only the shape, and would answer nonsense
            raise UserError(f"{name} was saved with {snapshot.model}, and this server runs {model}.")
        if snapshot.cache not in (None, self._cache):
            raise UserError(f"{name} was saved with a {snapshot.cache} cache, and this server has {self._cache}.")
        if room and (snapshot.tokens or 0) > room:
            raise UserError(f"{name} holds {snapshot.tokens:,} tokens, and a slot here only {room:,}.")
        reply = await self._slot_action(slot, "restore", path)
        if snapshot.ours:
            await asyncio.to_thread(_record, replace(snapshot, used=time.time()))
        return int(reply.get("n_restored", 0))

    async def _model_and_context(self) -> tuple[str, int | None]:
        props = await self._client.get("/props", **self._routing, **self._params)
        return Path(props.get("model_path", "")).name, props.get("default_generation_settings", {}).get("n_ctx")

    async def _slot_action(self, slot: int, action: str, path: Path) -> dict[str, int]:
        body = {"filename": path.name, **self._routing}
        return dict(await self._client.post(f"/slots/{slot}", body, _PATIENCE, action=action, **self._params))


@on_host
def _size_of(file: Path) -> int | None:
    return file.stat().st_size if file.is_file() else None


@on_host
def _is_in(file: Path, folder: Path) -> bool:
    return file.parent.resolve() == folder.resolve()


def _on_disk(snapshots: list[Snapshot]) -> list[Snapshot]:
    """Return the snapshots whose files exist, with their real sizes. The others may be on an unplugged disk."""
    found = []
    for one in snapshots:
        with contextlib.suppress(OSError):
            found.append(replace(one, size_mib=Path(one.path).stat().st_size / MIB))
    return found


@on_host
def _record(snapshot: Snapshot) -> None:
    with _REGISTER.edit() as register:
        register.snapshots = [*(one for one in register.snapshots if one.path != snapshot.path), snapshot]


def _remove(register: _Register, snapshot: Snapshot) -> None:
    try:
        Path(snapshot.path).unlink(missing_ok=True)
    except OSError as error:
        raise UserError(f"Cannot delete {snapshot.path}: {reason(error)}.") from error
    register.snapshots = [one for one in register.snapshots if one.path != snapshot.path]
