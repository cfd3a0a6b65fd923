"""The kept servers, which are stored so that they can be restored after a restart of the service."""

import re

import msgspec

from llamadial.base.origin import Origin
from llamadial.base.stored import StoredFile
from llamadial.config.config import Config

# The variables that decide which build runs, which cards and files it finds, and who may use it.
_RELEVANT_VARIABLES = re.compile(
    r"(PATH|HF_HOME|HF_HUB_CACHE|LLAMADIAL_SERVER|(LD|LLAMA|GGML|CUDA|HIP|HSA|ROCR|ROCM|VK|ONEAPI|SYCL|ZES|OMP)_\w+)"
)


class StartRequest(msgspec.Struct, frozen=True):
    """What to start. The service picks the build, the port and the neighbours."""

    name: str  # a set, a preset, or the title for `config`
    config: Config | None = None  # None for a set or a preset as it is stored
    build: str | None = None  # by name, instead of the preset's or the default
    port: int | None = None  # the port to use instead of its own
    set_name: str = ""  # the set that it is started with, if any


class KeptServer(msgspec.Struct, frozen=True):
    request: StartRequest
    origin: Origin


class Kept(msgspec.Struct):
    servers: list[KeptServer] = []
    boot_time: float = 0  # the system's boot time when they were running
    after_reboot: bool = False  # whether the service starts at login and restores them
    login_origin: Origin | None = None  # the folder and variables for the preset or set that starts at login


KEPT = StoredFile("service.json", Kept)


def forget_named(name: str | None) -> list[str]:
    """Remove the kept server or set of this name, or all if it is None, and return the servers' names. This blocks."""

    def is_meant(one: KeptServer) -> bool:
        names = one.request.name, one.request.set_name or one.request.name
        return name is None or name.strip().casefold() in map(str.casefold, names)

    if not (meant := list(filter(is_meant, KEPT.load().servers))):
        return []
    with KEPT.edit() as kept:
        kept.servers = [one for one in kept.servers if not is_meant(one)]
    return [one.request.name for one in meant]


def worth_keeping(origin: Origin) -> Origin:
    """Return the origin with only the variables that matter to llama.cpp, since the others may hold other programs'
    secrets.
    """
    return msgspec.structs.replace(
        origin,
        variables={name: value for name, value in origin.variables.items() if _RELEVANT_VARIABLES.fullmatch(name)},
    )


def restored(kept: Origin, own: Origin) -> Origin:
    """Return the origin for restoring a server: the stored folder and llama.cpp variables, and the service's other
    variables.
    """
    others = {name: value for name, value in own.variables.items() if not _RELEVANT_VARIABLES.fullmatch(name)}
    return msgspec.structs.replace(kept, variables=others | kept.variables)
