"""`llamadial quality`: how far a quant or a preset predicts otherwise than a reference."""

import argparse
from pathlib import Path
from typing import Any

import msgspec

from llamadial.app.host.qualities import QualityResult
from llamadial.app.host.settings import SETTINGS
from llamadial.base.units import parse_tokens
from llamadial.cli.measuring import add_measuring_options, measure_in_service, subject_from
from llamadial.cli.output import print_json
from llamadial.config import groups
from llamadial.config.argv import from_args, to_args
from llamadial.fit.speed.turn import USES
from llamadial.service.measure.quality import MOST_TOKENS, USUAL_CONTEXT, QualityRequest, Text, quality


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [options] REFERENCE OTHER [-- FLAGS]"
    parser.epilog = "FLAGS replace those of OTHER. Those for threads, cards and placement apply to the reference too."
    add = parser.add_argument
    add("reference", metavar="REFERENCE", help="a preset or a GGUF model: the best that you have")
    add("other", metavar="OTHER", help="a preset or a GGUF of the same model")
    texts = parser.add_mutually_exclusive_group()
    texts.add_argument("--text", type=Path, metavar="FILE", help="a text of your own to measure on")
    texts.add_argument("--for", dest="use", choices=USES, help="the use whose text is read (default: as in the window)")
    add("--context", default=str(USUAL_CONTEXT), metavar="N", help="tokens in each chunk (default: %(default)s)")
    add("--tokens", default=str(MOST_TOKENS), metavar="N", help="the most to read of the text (default: %(default)s)")
    add("--reference-build", metavar="NAME", help="one of your builds for the reference, instead of the preset’s")
    add("--with-build", metavar="NAME", help="one of your builds for both, instead of the presets’")
    add_measuring_options(parser)
    add("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> None:
    sizes = parse_tokens(args.context), parse_tokens(args.tokens)
    text = Text.read(args.text) if args.text else Text.ours(args.use or SETTINGS.load().use)
    for_both = to_args(from_args(args.flags).only(groups.CPU | groups.PLACEMENT | groups.DEVICES))
    reference = subject_from(args.reference, for_both, args.reference_build or args.with_build)
    other = subject_from(args.other, args.flags, args.with_build)
    if (result := measure_in_service(quality, args, QualityRequest(reference, other, text, *sizes))) is None:
        return
    if args.json:
        print_json(_as_json(result))
    else:
        print(*result.sentences(), *([f"Added to the preset “{result.preset}”."] if result.preset else []), sep="\n")


def _as_json(result: QualityResult) -> dict[str, Any]:
    fields: dict[str, Any] = msgspec.to_builtins(result)
    return {"kld": {name: round(fields.pop(name), 6) for name in ("low", "mid", "high")}, **fields}
