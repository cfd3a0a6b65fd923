"""Where a server listens, read once from --host, --port, --api-prefix and the TLS flags."""

import ipaddress
from dataclasses import dataclass

from llamadial.config.config import Config
from llamadial.config.groups import DEFAULT_HOST, DEFAULT_PORT

_WILDCARDS = {"": DEFAULT_HOST, "0.0.0.0": DEFAULT_HOST, "::": "::1"}  # each with the address that reaches it here


@dataclass(frozen=True)
class Address:
    hosts: tuple[str, ...]  # names, IP addresses without brackets, or the paths of socket files
    port: int  # 0 lets the system choose
    tls: bool = False
    prefix: str = ""

    @classmethod
    def of(cls, config: Config) -> "Address":
        hosts = tuple(host.strip().strip("[]") for host in config.get("host", DEFAULT_HOST).split(","))
        tls = bool(config.get("ssl-key-file") and config.get("ssl-cert-file"))
        return cls(hosts, int(config.get("port") or DEFAULT_PORT), tls, config.get("api-prefix").rstrip("/"))

    @property
    def socket_file(self) -> str | None:
        return self.hosts[0] if self.hosts[0].endswith(".sock") else None

    @property
    def fixed_port(self) -> int | None:
        """The TCP port, or None where the system chooses it or a socket file is used."""
        return None if self.socket_file else self.port or None

    @property
    def exposed(self) -> list[str]:
        """The hosts on which other computers can reach the server."""
        return [host for host in self.hosts if not (is_loopback(host) or host.endswith(".sock"))]

    @property
    def url(self) -> str:
        """The base address at which programs on the same computer reach the server."""
        host = "localhost" if self.socket_file else self.hosts[0]
        return f"{'https' if self.tls else 'http'}://{url_host(host)}:{self.port}{self.prefix}"


def is_wildcard(host: str) -> bool:
    return host in _WILDCARDS


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def url_host(host: str) -> str:
    """Return a listening address as the host of a URL: IPv6 in brackets, and loopback for a wildcard."""
    host = _WILDCARDS.get(host, host)
    return f"[{host}]" if ":" in host else host
