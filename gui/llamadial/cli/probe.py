"""`llamadial probe`: how fast a model will be on this PC, measured before it is downloaded."""

import argparse

import msgspec

from llamadial.app.host.files import is_host_file
from llamadial.base import host
from llamadial.base.units import parse_tokens, size_text
from llamadial.cli.measuring import add_measuring_options, measure_in_service
from llamadial.cli.output import print_json
from llamadial.config import groups
from llamadial.config.argv import command_text, from_args, to_args
from llamadial.config.config import Config
from llamadial.errors import UserError
from llamadial.fit.speed import Speed
from llamadial.models import catalogue
from llamadial.models.quants import quant_of
from llamadial.server.api.benchmark import figure
from llamadial.service.measure.probe import ProbeResult
from llamadial.service.measure.probing import speed_probe

_SPEEDS = "prefill_tps", "decode_tps", "unprobed_prefill_tps", "unprobed_decode_tps"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [options] NAME|FILE [-- FLAGS]"
    add = parser.add_argument
    add("model", metavar="NAME|FILE", help="a GGUF file, or a model of the catalogue such as Qwen3.5-9B:Q4_K_M")
    add("--depth", default="0", metavar="N", help="tokens in the context, for the speeds (default: 0)")
    add("--with-build", metavar="NAME", help="one of your named builds, instead of the default")
    add_measuring_options(parser)
    add("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> None:
    given, depth = from_args(args.flags), parse_tokens(args.depth)
    if not groups.MODEL.isdisjoint(given.flags):
        raise UserError("Name the model only once, before the --.")
    config = Config({**_model_flags(args.model), **given.flags}, given.env)
    if (result := measure_in_service(speed_probe, args, config, args.with_build, depth)) is None:
        return
    if not args.json:
        print(_as_text(result))
        return
    speeds = {name: speed and speed.as_json() for name in _SPEEDS for speed in [getattr(result, name)]}
    print_json(msgspec.to_builtins(result) | speeds | {"args": to_args(Config(result.flags))})


def _model_flags(name: str) -> dict[str, str]:
    if is_host_file(name):
        return {"model": name}
    entry = catalogue.match(name)
    if not entry or not entry.chats or name.lower().endswith(".gguf"):
        raise UserError(f"“{name[:200]}” is neither a file nor a chat model of the catalogue.")
    quant = entry.layout(name.partition(":")[2] or quant_of(name)).quant
    return {"hf-repo": f"{entry.repo or f'catalogue/{entry.name}'}:{quant}", "mmproj-auto": "false"}


def _as_text(result: ProbeResult) -> str:
    lines = [f"{result.model}, with {result.depth:,} tokens in the context:"]
    lines += _speed_text("Reads", result.prefill_tps, result.unprobed_prefill_tps)
    lines += _speed_text("Writes", result.decode_tps, result.unprobed_decode_tps)
    lines += [] if result.fits else [f"  It does not fit in {host.name()}’s memory with these flags."]
    lines += f"  {command_text(['llama-server', *to_args(Config(result.flags))])}", ""
    lines.append(f"A slice of {result.slice_blocks} blocks ({size_text(result.slice_mib)}), in tokens a second:")
    for one in result.placements:
        lines.append(f"  reads {figure(one.prefill_tps)} and writes {figure(one.decode_tps)} {one.placement}")
    return "\n".join([*lines, "", *result.notes])


def _speed_text(verb: str, speed: Speed | None, unprobed: Speed | None) -> list[str]:
    if not (speed and unprobed):
        return []
    spread = f"{figure(speed.low)} to {figure(speed.high)}"
    return [
        f"  {verb} {figure(speed.mid)} tokens a second ({spread}); the hardware alone suggested {figure(unprobed.mid)}."
    ]
