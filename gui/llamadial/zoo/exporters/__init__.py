"""A configuration, written for another program. What a format cannot express is a `UserError` that says why."""

from collections.abc import Callable
from dataclasses import dataclass

from llamadial.base import host
from llamadial.zoo.exporters import clients, models_ini, scripts
from llamadial.zoo.exporters.compose import compose
from llamadial.zoo.exporters.llama_swap import llama_swap
from llamadial.zoo.exporters.subject import Subject

__all__ = ["FORMATS", "Format", "Subject", "usual_format"]


@dataclass(frozen=True)
class Format:
    label: str
    summary: str
    filename: str  # {} stands for the preset's name
    write: Callable[[Subject], str]
    encoding: str = "utf-8"
    newline: str = "\n"

    def as_file(self, text: str) -> bytes:
        return text.replace("\n", self.newline).encode(self.encoding, errors="replace")


def _models_ini(subject: Subject) -> str:
    return models_ini.section(subject.title, subject.config, subject.known)


FORMATS = {
    "bash": Format("Bash script", "Starts the server on Linux or macOS.", "{}.sh", scripts.bash),
    "bat": Format(
        "Batch file", "Starts the server on Windows with a double click.", "{}.bat", scripts.batch, newline="\r\n"
    ),
    "powershell": Format(  # without a byte-order mark, Windows PowerShell reads the local code page
        "PowerShell script",
        "Starts the server from PowerShell 5.1 or later.",
        "{}.ps1",
        scripts.powershell,
        "utf-8-sig",
    ),
    "systemd": Format(
        "systemd user unit", "Starts the server when you log in, and again if it fails.", "{}.service", scripts.systemd
    ),
    "compose": Format(
        "Docker Compose",
        "Runs llama.cpp's official image, with the model's folder mounted.",
        "compose.yaml",
        compose,
    ),
    "llama-swap": Format("llama-swap", "An entry for llama-swap's config.yaml.", "llama-swap.yaml", llama_swap),
    "ini": Format(
        "models.ini",
        "A section for llama-server's router (--models-preset). Give the router itself the key and --cors-origins.",
        "models.ini",
        _models_ini,
    ),
    "opencode": Format(
        "OpenCode",
        "A provider for opencode.json, limited to the context that one conversation gets.",
        "opencode.json",
        lambda subject: clients.opencode(clients.Connection.of(subject))[0].text,
    ),
    "openai": Format(
        "OpenAI-style client",
        "The address, key and model name that any client asks for.",
        "{}.env",
        clients.openai_variables,
    ),
}


def usual_format() -> str:
    """Return the key of the host's own kind of script."""
    return "bat" if host.is_windows() else "bash"
