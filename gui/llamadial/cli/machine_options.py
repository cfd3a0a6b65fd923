"""The options that describe a machine other than this one, for the commands that price flags."""

import argparse
from collections.abc import Callable
from dataclasses import replace

from llamadial.app.launch import Target
from llamadial.errors import UserError
from llamadial.fit.engine import Engine
from llamadial.hardware.cards import find_card, gpu_named
from llamadial.hardware.machine import DEVICE_PREFIX, MAX_GPUS, Gpu, Machine, with_ram
from llamadial.hardware.pcie import FASTEST, SLOWEST, with_pcie
from llamadial.hardware.remote import hypothetical_workers, with_remotes


def add_machine_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("machine", "With --gpu nothing is detected. The others replace what is.")
    group.add_argument(
        "--gpu",
        action="append",
        type=lambda text: None if text.strip().lower() == "none" else gpu_option(text),
        metavar="NAME:TOTAL_MIB[:BUSY_MIB]",
        help="a card, and what other programs hold on it; repeat it for more, in llama.cpp's order; or none",
    )
    group.add_argument(
        "--remote-gpu",
        action="append",
        type=gpu_option,
        metavar="NAME:TOTAL_MIB[:BUSY_MIB]",
        help="a card in another PC, reached by RPC; repeat it for more. Each stands in for one worker of --rpc",
    )
    group.add_argument("--network", type=positive, metavar="MBIT_PER_S", help="to those PCs (default: 1000)")
    group.add_argument("--backend", choices=list(DEVICE_PREFIX), help="default: the usual one for the first card")
    group.add_argument("--build", type=_build, metavar="N", help="llama.cpp's build number; default: a current one")
    group.add_argument(
        "--ram",
        type=positive,
        metavar="MIB",
        help="installed RAM, the system’s share included; --gpu alone ignores RAM",
    )
    group.add_argument("--ram-bandwidth", type=positive, metavar="GB_PER_S", help="for the speed of what is in RAM")
    group.add_argument(
        "--pcie",
        type=lambda text: [_pcie(part) for part in text.split("/")],
        metavar="GB_PER_S",
        help="the cards' link, or each card's as in 31.5/7.9, for reading prompts with weights in RAM",
    )


def target_from(args: argparse.Namespace, detect: Callable[[], Target] | None = None) -> Target:
    target = _hypothetical_target([gpu for gpu in args.gpu if gpu]) if args.gpu else (detect or _detect_target)()
    machine = target.machine
    if args.backend:
        machine = replace(machine, backend=args.backend)
    if args.ram:
        machine = with_ram(machine, args.ram)
    if args.ram_bandwidth:
        machine = replace(machine, ram_bandwidth=args.ram_bandwidth)
    if args.pcie:
        machine = with_pcie(machine, args.pcie)
    if args.remote_gpu:
        machine = with_remotes(machine, hypothetical_workers(args.remote_gpu, args.network))
    elif args.network:
        raise UserError("--network goes with --remote-gpu. For a real worker, give it to “llamadial worker add”.")
    target = replace(target, machine=machine)
    return target if args.build is None else replace(target, build=None, assumed=Engine(args.build))


def _hypothetical_target(gpus: list[Gpu]) -> Target:
    if len(gpus) > MAX_GPUS:
        raise UserError(f"llama.cpp uses at most {MAX_GPUS} cards.")
    card = find_card(gpus[0].name, gpus[0].total_mib) if gpus else None
    backend = card.backend if card else "cuda"
    return Target(Machine(tuple(gpus), backend, hypothetical=True))


def _detect_target() -> Target:
    from llamadial.app.launch.target import detect_target  # slow to import, and a described machine does not need it

    return detect_target()


def gpu_option(text: str) -> Gpu:
    name, sizes = text, list[float]()
    while len(sizes) < 2 and ":" in name and (size := _number(name.rpartition(":")[2])) is not None:
        name, sizes = name.rpartition(":")[0], [size, *sizes]
    if not sizes and (card := find_card(name)) and ":" not in name:
        sizes = [card.memory_mib]
    if not name or not sizes or not sizes[0] or sizes[-1] > sizes[0]:
        raise argparse.ArgumentTypeError(f'write it like "RTX 4060 Ti:16380" or "RTX 4060 Ti:16380:600", not "{text}"')
    return gpu_named(name, *sizes)


def _pcie(text: str) -> float:
    if not SLOWEST <= (number := _number(text) or 0) <= FASTEST:
        raise argparse.ArgumentTypeError(
            f'give GB/s from {SLOWEST:g} to {FASTEST:g}, such as 31.5 for PCIe 4.0 x16, not "{text}"'
        )
    return number


def _build(text: str) -> int:
    digits = text.removeprefix("b")
    if not (digits.isascii() and digits.isdigit() and len(digits) < 10):
        raise argparse.ArgumentTypeError(f'write it like 11434, not "{text}"')
    return int(digits)


def positive(text: str) -> float:
    if not (number := _number(text)):
        raise argparse.ArgumentTypeError(f'"{text}" is not a positive number')
    return number


def _number(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if 0 <= number < 1e9 else None
