"""The addresses of RPC workers, which llama.cpp calls endpoints."""

import re

from llamadial.config.config import Config, Value
from llamadial.errors import UserError

DEFAULT_WORKER_PORT = 50052
MAX_WORKERS = 16  # GGML_RPC_MAX_SERVERS
_ENDPOINT = re.compile(r"(\w[\w.-]{0,252}):([0-9]{1,5})", re.ASCII)


def endpoints_of(config: Config) -> tuple[str, ...]:
    """Return the workers that --rpc names, in order. Like llama.cpp, take a repeated one once."""
    return tuple(dict.fromkeys(filter(None, config.get("rpc").split(","))))[:MAX_WORKERS]


def using(config: Config, endpoint: str, used: bool) -> dict[str, Value]:
    """Return the flag changes that add or drop a worker. That renumbers the GPUs, so flags that count them go."""
    before = endpoints_of(config)
    if (endpoint in before) == used:
        return {}
    after = [*before, endpoint] if used else [other for other in before if other != endpoint]
    return {"rpc": ",".join(after) or None, "device": None, "tensor-split": None, "main-gpu": None}


def host_and_port(endpoint: str) -> tuple[str, int]:
    """Split an address, or raise `UserError` if llama.cpp cannot use it: its RPC has no IPv6 or default port."""
    if not (match := _ENDPOINT.fullmatch(endpoint)) or not 0 < int(match[2]) < 65536:
        raise UserError(
            f"“{endpoint[:80]}” is not a worker’s address. Write a name or an IPv4 address with its port, such as "
            f"192.168.1.20:{DEFAULT_WORKER_PORT}."
        )
    return match[1], int(match[2])


def typed_endpoint(text: str) -> str:
    """Return `host:port` for an address that may have spaces, a scheme or no port. Raises `UserError`."""
    bare = re.sub(r"^[a-z]+://", "", text.strip().lower()).rstrip("/")
    host, port = host_and_port(bare if ":" in bare or not bare else f"{bare}:{DEFAULT_WORKER_PORT}")
    return f"{host}:{port}"
