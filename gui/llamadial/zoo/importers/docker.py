"""Containers: `docker run`, and what it shares with Compose, Quadlet and Dockerfiles."""

import re
from dataclasses import dataclass, field

from llamadial.config import groups
from llamadial.config.options import BY_ENV
from llamadial.zoo.importers.scope import Invocation
from llamadial.zoo.importers.values import is_known, shown, unknown

_IMAGE = re.compile(r"(?i)llama[._-]?(cpp|server)")
_OTHER_IMAGE = re.compile(r"(?i)python|swap|:light")
_CARDS = re.compile(r"(?:\bdevice|nvidia\.com/gpu)=((?:,?[\w:\0-]++(?!=))++)")
_WITHOUT_VALUE = re.compile(
    r"-[dit]+|-[Pq]|--(rm|detach|interactive|tty|init|privileged|read-only|replace|publish-all|quiet|no-healthcheck"
    r"|oom-kill-disable|sig-proxy|env-host|no-hosts)"
)


@dataclass
class Container:
    image: str = ""
    entrypoint: list[str] = field(default_factory=list)
    arguments: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)
    name: str = ""
    ports: list[str] = field(default_factory=list)
    volumes: list[str] = field(default_factory=list)  # as `source:target[:options]`
    env_files: list[str] = field(default_factory=list)
    folder: str = ""
    devices: list[str] = field(default_factory=list)  # as `--gpus` and `--device` write them

    def command(self) -> Invocation:
        words = self.entrypoint + self.arguments
        if words[:1] in (["--server"], ["-s"]) and ":full" in self.image:
            words = ["llama-server", *words[1:]]
        elif not self.entrypoint and self._starts_server():
            words = ["llama-server", *words]
        elif not self.entrypoint and self.image and is_known(self.image) and "".join(words[:1]).startswith("-"):
            words = []  # the flags of some other program
        volumes = (re.fullmatch(r"((?:[A-Za-z]:)?[^:]++):(/[^:]*+)(:.*)?", one[:1000]) for one in self.volumes)
        command = Invocation(
            words or [""],
            self.env,
            self.name,
            unresolved=[f"The settings in {shown(file)} are not part of this text." for file in self.env_files],
            folder=self.folder,
            ports=self.ports,
            mounts={volume[2].rstrip("/"): _host_path(volume[1]) for volume in volumes if volume},
            is_service=not self.image or bool(_IMAGE.search(self.image) and not _OTHER_IMAGE.search(self.image)),
        )
        self._choose_cards(command)
        return command

    def _choose_cards(self, command: Invocation) -> None:
        """Turn the container's choice of GPUs into CUDA_VISIBLE_DEVICES, since the host sees all of them."""
        given = [*self.devices, f"device={self.env.get('NVIDIA_VISIBLE_DEVICES', 'all')}"]
        named = (found[1] for device in given if (found := _CARDS.search(device)))
        cards = [card for listing in named for card in listing.split(",") if card not in ("all", "none", "void", "")]
        cards = list(dict.fromkeys(cards))
        inside = self.env.get("CUDA_VISIBLE_DEVICES")
        by_number = {str(number): card for number, card in enumerate(cards)}
        chosen = [by_number.get(card, card) for card in inside.split(",")] if inside else cards
        if cards and set(chosen) <= set(cards) and all(map(is_known, chosen)):
            listing = ",".join(chosen)
            command.env = self.env | {"CUDA_VISIBLE_DEVICES": listing, "CUDA_DEVICE_ORDER": "PCI_BUS_ID"}
            command.repairs.append(
                f"The container's choice of cards became CUDA_VISIBLE_DEVICES={listing}, "
                "with CUDA_DEVICE_ORDER=PCI_BUS_ID to number them as Docker does."
            )
        elif cards:
            command.unresolved.append(f"The container's choice of cards, {shown(','.join(cards))}, was left out.")
        for device in self.devices:
            if not cards and re.search(r'^"?(?:count=)?[0-9]|^\0|renderD', device):
                command.unresolved.append(f"The container's limit on cards, {shown(device)}, was left out.")

    def _starts_server(self) -> bool:
        """Return whether the image's entry point is llama-server, going by its name or else by its arguments."""
        if _OTHER_IMAGE.search(self.image) or (self.arguments and self.arguments[0][:1] not in "-\0"):
            return False
        if _IMAGE.search(self.image):
            return ":full" not in self.image
        names_gguf = any(word.endswith(".gguf") for word in self.arguments) and "vllm" not in self.image
        return names_gguf or "-hf" in self.arguments or any(BY_ENV.get(name) in groups.MODEL for name in self.env)


def _host_path(source: str) -> str:
    """Return where a volume is on the host. Only Docker knows that of a named one."""
    return source if re.search(r"[./\\~\0]", source) else unknown(f"the volume {source}")


def as_volume(mount: str) -> str:
    """Return the value of `--mount` as `-v` writes it."""
    fields = {key: value for key, _, value in (part.partition("=") for part in mount.split(","))}
    target = fields.get("target") or fields.get("destination") or fields.get("dst")
    return f"{fields.get('source') or fields.get('src', '')}:{target}"


def docker_run(words: list[str], inherited: dict[str, str]) -> Container:
    """Read what follows `docker run`."""
    container, rest = Container(), words[::-1]
    while rest and not container.image:
        word = rest.pop()
        if not word.startswith("-"):
            is_options = (
                not is_known(word) and not _IMAGE.search(word) and any(map(_IMAGE.search, _possible_images(rest)))
            )
            container.image = "" if is_options else word
        elif not _WITHOUT_VALUE.fullmatch(word):
            option, equals, value = word.partition("=")
            if not word.startswith("--") and len(option) > 2:  # as in -p8080:8080
                option, equals, value = word[:2], "=", word[2:]
            _apply(container, option, value if equals or not rest else rest.pop(), inherited)
    container.arguments = rest[::-1]
    return container


def _possible_images(rest: list[str]) -> list[str]:
    """Return those of the next words that look like an image's name."""
    return [word for word in rest[-40:] if "/" in word and ":" in word and not word.startswith(("/", "\0", "~"))]


def _apply(container: Container, option: str, value: str, inherited: dict[str, str]) -> None:
    match option:
        case "-e" | "--env":
            name, equals, text = value.partition("=")
            if equals or name in inherited:
                container.env[name] = text if equals else inherited[name]
        case "--env-file":
            container.env_files.append(value)
        case "-p" | "--publish":
            container.ports.append(value)
        case "-v" | "--volume":
            container.volumes.append(value)
        case "--mount":
            container.volumes.append(as_volume(value))
        case "-w" | "--workdir":
            container.folder = value
        case "--gpus" | "--device":
            container.devices.append(value)
        case "--entrypoint":
            container.entrypoint = [value]
