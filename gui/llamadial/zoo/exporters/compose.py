"""A Docker Compose service that runs llama.cpp's official image."""

import re
from dataclasses import replace
from typing import Any

from llamadial.config.address import Address, is_loopback
from llamadial.config.config import Config
from llamadial.config.options import OPTIONS
from llamadial.config.paths import with_paths
from llamadial.errors import UserError
from llamadial.zoo.exporters.subject import Subject
from llamadial.zoo.exporters.yaml_text import as_yaml, filled

_IMAGE = "ghcr.io/ggml-org/llama.cpp:server"
_INSIDE = "0.0.0.0"  # the address within the container; `ports` decides who can connect
# NVIDIA's container toolkit brings its Vulkan driver only along with `graphics`.
_NVIDIA_VULKAN = {"NVIDIA_DRIVER_CAPABILITIES": "compute,utility,graphics"}


def compose(subject: Subject) -> str:
    address = Address.of(subject.config)
    ports = [_port_mapping(host, address.port) for host in address.hosts]
    # A worker on loopback, as behind an SSH tunnel, can be reached only from this PC's own network.
    on_host = any(is_loopback(one.rpartition(":")[0].strip("[]")) for one in subject.config.get("rpc").split(","))
    inside = address if on_host else replace(address, hosts=(_INSIDE,))
    config, volumes = _mount_files(subject.config.with_flags({"host": ",".join(inside.hosts), "port": address.port}))
    # Each service has its own cache: llama.cpp stores a download by its file name, and many projectors share one.
    cache = f"{subject.slug}-downloads"
    if subject.downloads:
        volumes.append({"type": "volume", "source": cache, "target": "/root/.cache"})
    variables = _NVIDIA_VULKAN if subject.backend == "vulkan" and "nvidia" in subject.vendors else {}
    service = {
        "image": f"{_IMAGE}-{subject.backend}" if subject.backend else _IMAGE,
        "command": [_escape_dollars(word) for words in replace(subject, config=config).groups() for word in words],
        "environment": {name: _escape_dollars(value) for name, value in (variables | subject.variables()).items()},
        **({"network_mode": "host"} if on_host else {"ports": ports}),
        "volumes": volumes,
        **_gpu_access(subject),
        "ulimits": {"memlock": -1} if subject.locks_memory else {},
        "healthcheck": _health_check(inside, subject.load_seconds),
        "restart": "unless-stopped",
    }
    named = {cache: dict[str, str]()} if subject.downloads else {}
    return as_yaml(filled({"services": {subject.slug: filled(service)}, "volumes": named}))


def _escape_dollars(text: str) -> str:
    """Keep Compose from reading a dollar sign as a variable."""
    return text.replace("$", "$$")


def _port_mapping(host: str, port: int) -> str:
    host = {"localhost": "127.0.0.1", "": _INSIDE}.get(host, host)
    if not re.fullmatch(r"[0-9.]+|[0-9a-f]*:[0-9a-f:]+", host):
        raise UserError(f"--host {host} cannot be exported: Compose publishes a port only on an IP address.")
    if not port:
        raise UserError("--port 0 cannot be exported: Compose must know which port to publish.")
    return f"[{host}]:{port}:{port}" if ":" in host else f"{host}:{port}:{port}"


def _gpu_access(subject: Subject) -> dict[str, Any]:
    """Return the Compose fields that expose the cards: NVIDIA's container toolkit for its cards, device files for
    others."""
    if subject.backend == "vulkan":
        return {
            "gpus": "all" if "nvidia" in subject.vendors else None,
            "devices": None if subject.vendors == {"nvidia"} else ["/dev/dri"],
        }
    by_backend: dict[str | None, dict[str, Any]] = {
        "cuda": {"gpus": "all"},
        "rocm": {"devices": ["/dev/kfd", "/dev/dri"]},
    }
    return by_backend.get(subject.backend, {})


def _health_check(address: Address, load_seconds: int) -> dict[str, object]:
    """Return a health check to replace the image's, which asks port 8080 with no prefix and no time for the load."""
    url = f"{address.url}/health"
    return {
        "test": ["CMD", "curl", "-fsk" if address.tls else "-fs", _escape_dollars(url)],
        "start_period": f"{load_seconds}s",
    }


def _mount_files(config: Config) -> tuple[Config, list[dict[str, object]]]:
    """Return the flags with their paths as the container sees them, and a volume for each folder that they name."""
    targets: dict[tuple[str, bool], str] = {}

    def inside(name: str, path: str) -> str:
        # In the hub's cache a model is a link into a folder beside `snapshots`.
        parts = re.fullmatch(r"(.+)[\\/](snapshots[\\/].+)", path) or re.fullmatch(r"(?s)(.+)[\\/](.+)", path)
        folder, rest = parts.groups() if parts else (".", path)
        key = folder, OPTIONS[name].role != "writes"
        target = targets.setdefault(key, f"/models{len(targets) + 1 if targets else ''}")
        return target + "/" + (rest.replace("\\", "/") if "\\" in folder else rest)

    config = with_paths(config, inside)
    volumes = [
        {"type": "bind", "source": _escape_dollars(folder), "target": target, "read_only": read_only}
        for (folder, read_only), target in targets.items()
    ]
    return config, volumes
