"""An entry for llama-swap's config.yaml."""

import shlex
import subprocess
from dataclasses import replace

from llamadial.config.address import Address, url_host
from llamadial.errors import UserError
from llamadial.zoo.exporters.subject import Subject
from llamadial.zoo.exporters.yaml_text import as_yaml, filled


def llama_swap(subject: Subject) -> str:
    subject.refuse(r"\$\{", "llama-swap would take ${…} for a macro")
    subject.refuse(r"[\n\r]", "llama-swap cannot pass a line break")
    address = Address.of(subject.config)
    if address.socket_file:
        raise UserError("--host cannot be exported: llama-swap cannot reach a server on a Unix socket.")
    join = subprocess.list2cmdline if subject.binary.lower().endswith(".exe") else shlex.join
    rows = replace(subject, config=subject.config.with_flags({"port": None})).groups()
    scheme = "https" if address.tls else "http"
    model = {
        "cmd": "\n".join([f"{join([subject.binary, *subject.subcommand])} --port ${{PORT}}", *map(join, rows)]) + "\n",
        # llama-swap's default is http://localhost:${PORT}. It puts the prefix before each request and health check.
        "proxy": f"{scheme}://{url_host(address.hosts[0])}:${{PORT}}{address.prefix}",
        "env": [f"{name}={value}" for name, value in subject.variables().items()],
        "metadata": filled({"port": subject.config.get("port")}),  # llama-swap picks the port that is used
    }
    start = "" if address.exposed else "# Start llama-swap with --listen 127.0.0.1:8080, or it serves the network.\n"
    return start + as_yaml({"healthCheckTimeout": subject.load_seconds, "models": {subject.title: filled(model)}})
