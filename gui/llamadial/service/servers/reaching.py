"""Finding the servers that another Llamadial on this PC is running."""

import contextlib
from collections.abc import Iterator

import psutil

from llamadial.config.address import Address
from llamadial.config.argv import parse
from llamadial.server.keys import api_key_of
from llamadial.service.servers import orphans


def running_servers() -> Iterator[tuple[str, str, str | None]]:
    """The title, address and key of each server that a Llamadial on this PC has started, the latest first."""
    for started in reversed(orphans.RECORDS.load().servers):
        with contextlib.suppress(psutil.Error):
            if process := started.server.find():
                config = parse(process.cmdline()[1:]).config
                config = config.with_env(process.environ())
                ports = (one.laddr[1] for one in process.net_connections("tcp") if one.status == psutil.CONN_LISTEN)
                if port := next(ports, None):
                    yield started.title, Address.of(config.with_flags({"port": port})).url, api_key_of(config)
