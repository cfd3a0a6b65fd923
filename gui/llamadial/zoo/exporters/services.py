"""YAML for programs that start the server: Docker Compose and llama-swap."""

import re
import shlex
import subprocess
from dataclasses import replace
from typing import Any

import yaml

from llamadial.config.config import Config
from llamadial.config.groups import DEFAULT_HOST, DEFAULT_PORT
from llamadial.config.options import OPTIONS
from llamadial.config.paths import with_paths
from llamadial.errors import UserError
from llamadial.zoo.exporters.subject import Subject

_IMAGE = "ghcr.io/ggml-org/llama.cpp:server"
_GPU_ACCESS: dict[str, dict[str, Any]] = {
    "cuda": {"gpus": "all"},
    "rocm": {"devices": ["/dev/kfd", "/dev/dri"]},
    "vulkan": {"devices": ["/dev/dri"]},
}
_INSIDE = "0.0.0.0"  # within the container; `ports` decides who can connect


def compose(subject: Subject) -> str:
    host, port = subject.config.get("host", DEFAULT_HOST), subject.config.get("port", str(DEFAULT_PORT))
    host = "127.0.0.1" if host == "localhost" else host
    if not re.fullmatch(r"[0-9.]+|[0-9a-f]*:[0-9a-f:]+", host):
        raise UserError(f"--host {host} cannot be exported: Compose publishes a port only on an IP address.")
    config, volumes = _mounted(subject.config.with_flags({"host": _INSIDE, "port": port}))
    backend = subject.backend or ""
    service = {
        "image": _IMAGE + (f"-{backend}" if backend in _GPU_ACCESS else ""),
        "command": [word.replace("$", "$$") for words in replace(subject, config=config).groups() for word in words],
        "environment": {name: value.replace("$", "$$") for name, value in subject.variables().items()},
        "ports": [f"[{host}]:{port}:{port}" if ":" in host else f"{host}:{port}:{port}"],
        "volumes": volumes,
        **_GPU_ACCESS.get(backend, {}),
        "restart": "unless-stopped",
    }
    return _yaml({"services": {subject.slug: _filled(service)}})


def llama_swap(subject: Subject) -> str:
    subject.refuse(r"\$\{", "llama-swap would take ${…} for a macro")
    subject.refuse(r"[\n\r]", "llama-swap cannot pass a line break")
    join = subprocess.list2cmdline if subject.binary.lower().endswith(".exe") else shlex.join
    rows = replace(subject, config=subject.config.with_flags({"port": None})).groups()
    model = {
        "cmd": "\n".join([f"{join([subject.binary, *subject.subcommand])} --port ${{PORT}}", *map(join, rows)]) + "\n",
        "env": [f"{name}={value}" for name, value in subject.variables().items()],
        "metadata": _filled({"port": subject.config.get("port")}),  # llama-swap picks the port that is used
    }
    return _yaml({"models": {subject.title: _filled(model)}})


def _mounted(config: Config) -> tuple[Config, list[dict[str, object]]]:
    """Mount the folder of each file that the flags name, and point the flags there."""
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
        {"type": "bind", "source": folder.replace("$", "$$"), "target": target, "read_only": read_only}
        for (folder, read_only), target in targets.items()
    ]
    return config, volumes


def _filled(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value}


class _Dumper(yaml.SafeDumper):
    def text(self, value: str) -> yaml.ScalarNode:
        """Quotes whatever some YAML reader might take for a number, since they disagree on what one is."""
        if not value.replace("\n", "").isprintable():
            style = '"'
        else:
            style = "|" if value.endswith("\n") else "'" if re.match(r"[-+]?[.0-9]", value) else ""
        return self.represent_scalar("tag:yaml.org,2002:str", value, style)


_Dumper.add_representer(str, _Dumper.text)


def _yaml(tree: object) -> str:
    return yaml.dump(tree, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=2**20)
