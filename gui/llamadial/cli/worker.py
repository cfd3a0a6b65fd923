"""`llamadial worker`: share this PC's cards over RPC, and keep the list of other PCs' workers."""

import argparse
import asyncio
import contextlib
import signal
import sys

from llamadial.app.host.builds.discovery import open_build
from llamadial.app.host.workers import known
from llamadial.app.host.workers.sharing import Sharing, exposure_warning
from llamadial.base.host import only_here
from llamadial.cli.machine_options import positive
from llamadial.cli.output import print_json
from llamadial.config.endpoints import DEFAULT_WORKER_PORT, typed_endpoint
from llamadial.config.groups import DEFAULT_HOST
from llamadial.errors import UserError
from llamadial.hardware.cards import find_card
from llamadial.server.rpc.tensor_cache import DEFAULT_LIMIT_MIB


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "llamadial worker [options] | list | add ADDRESS | remove ADDRESS"
    add = parser.add_argument
    add("--host", default=DEFAULT_HOST, metavar="ADDRESS", help="where to listen (default: only for this PC)")
    add("--port", type=int, default=DEFAULT_WORKER_PORT, help="default: %(default)s; 0 takes any that is free")
    cards = "such as CUDA0; repeats (default: every card, but an integrated GPU only if there is no other)"
    add("--device", action="append", default=[], metavar="NAME", help=cards)
    limit = "the most disk that received tensors may take (default: %(default)s; 0 keeps none)"
    add("--cache-limit", type=_mib, default=DEFAULT_LIMIT_MIB, metavar="MIB", help=limit)
    add("--with-build", metavar="NAME", help="one of your named builds, instead of the default")
    add("--yes", action="store_true", help="listen on a network without being asked; RPC has no authentication")
    parser.set_defaults(action=_share)
    actions = parser.add_subparsers(title="other PCs’ workers", metavar="ACTION", prog="llamadial worker")
    listing = actions.add_parser("list", help="ask each of them for its devices and their free memory")
    adding = actions.add_parser("add", help="add one, or change what is known of it")
    removing = actions.add_parser("remove", help="forget one")
    for action, perform in (listing, _list), (adding, _add), (removing, _remove):
        action.set_defaults(action=perform)
        if action is not listing:
            action.add_argument("address", metavar="ADDRESS", help=f"HOST:PORT, or HOST for {DEFAULT_WORKER_PORT}")
        if action is not removing:
            action.add_argument("--json", action="store_true", help="print JSON")
    adding.add_argument("--card", metavar="NAME", help="its card, such as “RTX 3060”, for the speed")
    adding.add_argument("--network", type=positive, metavar="MBIT_PER_S", help="the slowest link on the way to it")


def run(args: argparse.Namespace) -> None:
    args.action(args)


def _mib(text: str) -> float:
    return 0 if text == "0" else positive(text)


def _share(args: argparse.Namespace) -> None:
    only_here("Sharing cards")
    if warning := exposure_warning(args.host):
        if not args.yes and not sys.stdin.isatty():
            raise UserError(f"{warning} Give --yes to listen on {args.host} all the same.")
        print(f"llamadial: {warning}", file=sys.stderr)
        with contextlib.suppress(EOFError):
            args.yes = args.yes or input(f"Listen on {args.host}? [y/N] ").strip().lower() in ("y", "yes")
        if not args.yes:
            raise UserError("Nothing was shared.")
    asyncio.run(_run_worker(args))


async def _run_worker(args: argparse.Namespace) -> None:
    build, sharing, said = await open_build(args.with_build), Sharing(), ""

    def report() -> None:
        nonlocal said
        if sharing.devices and said != sharing.offer:
            print(said := sharing.offer, "Press Ctrl+C to stop.", flush=True)

    sharing.changed.subscribe(report)
    task = asyncio.create_task(sharing.run(build, args.host, args.port, args.device, args.cache_limit))
    for number in signal.SIGINT, signal.SIGTERM:
        with contextlib.suppress(NotImplementedError):  # on Windows, Ctrl+C cancels this task instead
            asyncio.get_running_loop().add_signal_handler(number, task.cancel)
    with contextlib.suppress(asyncio.CancelledError):
        await task


def _list(args: argparse.Namespace) -> None:
    _print(args, list(known.look_up(known.known_workers(), asyncio.run(open_build()), retime=True).values()))


def _add(args: argparse.Namespace) -> None:
    card = find_card(args.card) if args.card else None
    if args.card and not card:
        raise UserError(f"“{args.card[:80]}” is not in the table of cards. Leave it out, and a typical one is assumed.")
    stated = {"card": card.name if card else None, "megabits": args.network}
    given = {name: value for name, value in stated.items() if value}
    _print(args, [known.add(args.address, asyncio.run(open_build()), **given)])


def _remove(args: argparse.Namespace) -> None:
    listed = known.known_workers()
    if (endpoint := args.address if args.address in listed else typed_endpoint(args.address)) not in listed:
        raise UserError(f"{endpoint} is not among your workers.")
    known.forget(endpoint)


def _print(args: argparse.Namespace, workers: list[known.Worker]) -> None:
    if args.json:
        print_json({"workers": [_as_json(worker) for worker in workers]})
        return
    for worker in workers:
        print(f"{worker.endpoint}  {worker.devices_text}  round trip {worker.round_trip_text or 'unknown'}")
        if worker.problem:
            print(f"    {worker.problem}")
    if not workers:
        print("No workers yet. Run “llamadial worker” on the other PC, and “llamadial worker add ADDRESS” here.")


def _as_json(worker: known.Worker) -> dict[str, object]:
    answer = worker.answer
    return {
        "address": worker.endpoint,
        "card": worker.card,
        "protocol": answer and answer.protocol,
        "devices": [{"total_mib": total, "free_mib": free} for total, free in (answer.devices if answer else ())],
        "round_trip_ms": answer and answer.round_trip_ms,
        "network_mbit": worker.link_megabits,
        "in_use": worker.in_use,
        "problem": worker.problem or None,
    }
