"""`llamadial status`: the servers that Llamadial runs on this PC, and the cards."""

import argparse

import msgspec

from llamadial.base.units import size_text
from llamadial.cli.output import print_json, table_lines
from llamadial.hardware.sample import GpuSample
from llamadial.link import client
from llamadial.service.overview import Overview, ServerLine, overview


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> None:
    link = client.linked_or_restarted("replace")
    now = link.ask(overview) if link else _without_service()
    if args.json:
        gpus = [
            {"name": gpu.name, "total_mib": gpu.total_mib, "used_mib": gpu.used_mib, "servers_mib": gpu.server_mib}
            for gpu in now.sample.gpus
        ]
        print_json({"servers": msgspec.to_builtins(now.servers), "gpus": gpus, "service_pid": now.service_pid})
        return
    rows = [row for server in now.servers for row in _rows(server)]
    print(
        "\n".join(
            table_lines([("Server", "State", "Address", "VRAM", "Ends"), *rows]) if rows else ["No server is running."]
        )
    )
    for server in now.servers:
        if server.problem:
            print(f"\n{server.name}: {server.problem}")
    if now.sample.gpus:
        print("", *map(_card_text, now.sample.gpus), sep="\n")


def _without_service() -> Overview:
    from llamadial.hardware.monitor import Monitor  # slow to import

    return Overview([], Monitor().sample())


def _rows(server: ServerLine) -> list[tuple[str, ...]]:
    name = f"{server.name} (set {server.set})" if server.set else server.name
    state, held = "sleeping" if server.sleeping else server.state, size_text(server.vram_mib) if server.vram_mib else ""
    ends = "when stopped" if server.kept else "with its window or command"
    return [
        (name, state, server.url or "", held, ends),
        *((f"  {one.name}", one.state, "", "", "") for one in server.models),
    ]


def _card_text(gpu: GpuSample) -> str:
    used = "use unknown" if gpu.used_mib is None else f"{size_text(gpu.used_mib)} of {size_text(gpu.total_mib)} in use"
    return f"{gpu.name}: {used}"
