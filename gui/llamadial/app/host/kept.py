"""The servers that were told to stay, stored so that they come back after the service has been restarted."""

import re

import msgspec

from llamadial.base.origin import Origin
from llamadial.base.stored import StoredFile
from llamadial.config.config import Config

# What decides which build runs, which cards and files it finds, and who may use it.
_MATTERS = re.compile(
    r"(PATH|HF_HOME|HF_HUB_CACHE|LLAMADIAL_SERVER|(LD|LLAMA|GGML|CUDA|HIP|HSA|ROCR|ROCM|VK|ONEAPI|SYCL|ZES|OMP)_\w+)"
)


class StartRequest(msgspec.Struct, frozen=True):
    """What to start. The service picks the build, the port and the neighbours."""

    name: str  # a set, a preset, or the title for `config`
    config: Config | None = None  # None for a set or a preset as it is stored
    build: str | None = None  # by name, instead of the preset's or the default
    port: int | None = None  # instead of the one that it asks for
    set_name: str = ""  # of the set that it is started with


class KeptServer(msgspec.Struct, frozen=True):
    request: StartRequest
    origin: Origin


class Kept(msgspec.Struct):
    servers: list[KeptServer] = []
    boot_time: float = 0  # of the system on which they ran
    after_reboot: bool = False  # the service starts at login, and brings them back
    login_origin: Origin | None = None  # for the preset or set that starts at login


KEPT = StoredFile("service.json", Kept)


def forget_named(name: str | None) -> list[str]:
    """Drop the server or the set of this name, or all, and return the servers' names. Blocks."""

    def is_meant(one: KeptServer) -> bool:
        names = one.request.name, one.request.set_name or one.request.name
        return name is None or name.strip().casefold() in map(str.casefold, names)

    if not (meant := list(filter(is_meant, KEPT.load().servers))):
        return []
    with KEPT.edit() as kept:
        kept.servers = [one for one in kept.servers if not is_meant(one)]
    return [one.request.name for one in meant]


def worth_keeping(origin: Origin) -> Origin:
    """Drop the variables that have nothing to do with llama.cpp, since they may hold other programs' secrets."""
    return Origin(origin.folder, {name: value for name, value in origin.variables.items() if _MATTERS.fullmatch(name)})


def restored(kept: Origin, own: Origin) -> Origin:
    """Return the service's own variables, with those that matter as they were when `kept` was stored."""
    others = {name: value for name, value in own.variables.items() if not _MATTERS.fullmatch(name)}
    return Origin(kept.folder, others | kept.variables)
