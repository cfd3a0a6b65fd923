"""`llamadial blind`: your own prompts through two presets, with the answers unnamed until you have chosen."""

import argparse
import contextlib
import sys
from pathlib import Path

import msgspec

from llamadial.base.files import read_text
from llamadial.base.units import parse_tokens
from llamadial.cli.measuring import add_measuring_options, measure_in_service, subject_from
from llamadial.cli.output import print_json
from llamadial.errors import UserError
from llamadial.service.measure.blind import USUAL_TOKENS, Ballot, BlindRequest, blind, split_prompts

_CHOICES = {"a": 0, "b": 1, "n": None}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [options] FIRST SECOND [-- FLAGS]"
    add = parser.add_argument
    add("first", metavar="FIRST", help="a preset or a GGUF model")
    add("second", metavar="SECOND", help="another; FLAGS replace its own")
    add("--prompt", action="append", default=[], metavar="TEXT", help="a prompt (repeats)")
    add("--prompts", type=Path, metavar="FILE", help="prompts, with a line of --- between them")
    add("--tokens", default=str(USUAL_TOKENS), metavar="N", help="the limit of an answer (default: %(default)s)")
    add_measuring_options(parser)
    add("--json", action="store_true", help="print the answers with their names, and ask nothing")


def run(args: argparse.Namespace) -> None:
    prompts = (*args.prompt, *split_prompts(read_text(args.prompts, strict=True) if args.prompts else ""))
    if not prompts:
        raise UserError("Give a prompt with --prompt, or a file of them with --prompts.")
    sides = subject_from(args.first), subject_from(args.second, args.flags)
    if (answers := measure_in_service(blind, args, BlindRequest(*sides, prompts, parse_tokens(args.tokens)))) is None:
        return
    if args.json:
        print_json(msgspec.to_builtins(answers))
        return
    ballot = Ballot(answers)
    for index, pair in enumerate(answers.pairs):
        print(f"\n=== Prompt {index + 1} of {len(answers.pairs)}\n{pair.prompt}")
        for place, answer in enumerate(pair.answers):
            print(f"\n--- {ballot.heading(index, place)} ({answer.timing})\n{answer.shown}")
        ballot.choices[index] = _choice()
    print()
    for index in ballot.choices:
        print(f"Prompt {index + 1}. {ballot.heading(index, 0)}. {ballot.heading(index, 1)}.")
    print(ballot.summary())


def _choice() -> int | None:
    """Ask until the answer is one of the letters. The end of the input counts as a tie."""
    with contextlib.suppress(EOFError):
        while True:
            print("\nWhich is better: A, B or neither (N)? ", end="", file=sys.stderr, flush=True)
            if (letter := input().strip().lower()[:1]) in _CHOICES:
                return _CHOICES[letter]
    return None
