"""`llamadial tune`: try real launches to find the fastest settings."""

import argparse
import asyncio
import re
import sys
from typing import Any, get_args

from llamadial.app.host.machine import read_sample
from llamadial.app.host.settings import SETTINGS
from llamadial.app.launch import assemble
from llamadial.app.launch.target import target_here
from llamadial.app.presets import library
from llamadial.base.units import parse_tokens
from llamadial.cli.launching import add_launch_options, launch_from, shown_args
from llamadial.cli.output import print_json
from llamadial.config.argv import command_text
from llamadial.errors import UserError
from llamadial.fit.solver.moves import KNOBS
from llamadial.fit.speed.turn import USES, Turn, seconds_text
from llamadial.link import client
from llamadial.server.api.benchmark import Workload
from llamadial.service.measure.autotune import TRIAL_WORKLOAD, AutotuneProgress, autotune, build_of, trial_workload
from llamadial.service.measure.trials import ENDINGS, Autotune, Goal, Trial, last_autotune
from llamadial.zoo.store import user_presets

_SECONDS = {"s": 1, "m": 60, "h": 3600}


def configure(parser: argparse.ArgumentParser) -> None:
    add_launch_options(parser)
    add = parser.add_argument
    add("--budget", default="15m", metavar="TIME", help="such as 90s, 15m or 2h (default: %(default)s)")
    add("--goal", choices=get_args(Goal), help="what should be fast (default: balanced)")
    add("--keep", choices=KNOBS, action="append", default=[], help="leave this as it is (repeats)")
    add("--depth", metavar="N", help="a trial’s prompt (default: what a turn of the use reads)")
    add("--for", dest="use", choices=USES, help="the use whose turn should be fast (default: as in the window)")
    add(
        "--tokens",
        type=int,
        default=TRIAL_WORKLOAD.tokens,
        metavar="N",
        help="generated in a run (default: %(default)s)",
    )
    add("--save", metavar="NAME", help="save the best as a new preset")
    add("--resume", action="store_true", help="go on with the last auto-tune")
    add("--last", action="store_true", help="only print the last auto-tune")
    add("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> None:
    if (args.last or args.resume) and (args.preset or args.flags or args.with_build or args.goal or args.keep):
        raise UserError("--last and --resume take the configuration, the goal and the knobs of the last auto-tune.")
    tuning = _last() if args.last else asyncio.run(_tune(args))
    if (best := tuning.best) and args.save:
        target = target_here(asyncio.run(build_of(tuning)), read_sample())
        name, launch = user_presets.free_name(args.save), assemble(tuning.config, target)
        library.save_preset(library.preset_from(name, tuning.config_of(best), launch.scenario, launch.build))
        print(f"Saved as “{name}”.", file=sys.stderr)
    if args.json:
        trials = [_as_json(tuning, trial) for trial in tuning.trials]
        about = {"title": tuning.title, "goal": tuning.goal, "ending": tuning.ending, "gain": round(tuning.gain, 4)}
        print_json(about | {"args": best and shown_args(tuning.config_of(best)), "trials": trials})
        return
    for trial in tuning.trials if args.last else ():
        print(_as_text(tuning, trial))
    print(ENDINGS[tuning.ending], tuning.summary())
    if best:
        print(command_text(["llama-server", *shown_args(tuning.config_of(best))]))


async def _tune(args: argparse.Namespace) -> Autotune:
    seconds, settings = _seconds(args.budget), SETTINGS.load()
    turn = settings.turn_of(args.use or settings.use)
    tuning = _last() if args.resume else await _fresh(args)
    usual = trial_workload(Turn(*tuning.turn, 0) if args.resume else turn)
    workload = Workload((parse_tokens(args.depth),) if args.depth else usual.depths, args.tokens, usual.repeats)
    printed = len(tuning.trials)

    def report(progress: AutotuneProgress) -> None:
        nonlocal printed, tuning
        tuning = progress.tuning
        while tuning.trials[printed:] and tuning.trials[printed].outcome != "unconfirmed":
            print(_as_text(tuning, tuning.trials[printed]), file=sys.stderr, flush=True)
            printed += 1

    print(f"This takes at most {seconds_text(seconds)}. Ctrl+C keeps the best so far.", file=sys.stderr, flush=True)
    link = await asyncio.to_thread(client.started)
    try:
        await link.follow(autotune, report, tuning, seconds, workload, turn)
    except asyncio.CancelledError:  # Ctrl+C keeps the best so far
        tuning.ending = "cancelled"
    return tuning


async def _fresh(args: argparse.Namespace) -> Autotune:
    launch, title = await launch_from(args)
    config, build = launch.asked, launch.build.name if launch.build else None
    knobs = tuple(knob for knob in KNOBS if knob not in args.keep)
    return Autotune(title, dict(config.flags), dict(config.env), build, args.goal or "balanced", knobs)


def _last() -> Autotune:
    tuning = last_autotune()
    if tuning is None:
        raise UserError("No auto-tune has been run yet.")
    return tuning


def _seconds(text: str) -> float:
    typed = re.fullmatch(r"([0-9]{1,6}(?:\.[0-9]+)?) ?(s|m|h)(?:ec|in)?", text.strip().lower())
    if not typed or not float(typed[1]):
        raise UserError(f"“{text}” is not a time budget. Write it like 90s, 15m or 2h.")
    return float(typed[1]) * _SECONDS[typed[2]]


def _as_json(tuning: Autotune, trial: Trial) -> dict[str, Any]:
    return {
        "args": shown_args(tuning.config_of(trial)),
        "outcome": trial.outcome,
        "gain": trial.gain and round(trial.gain, 4),
        "out_of_memory": trial.out_of_memory,
        "note": trial.note or None,
        "prefill_tps": trial.prefill and trial.prefill.as_json(),
        "decode_tps": trial.decode and trial.decode.as_json(),
    }


def _as_text(tuning: Autotune, trial: Trial) -> str:
    detail = f"Prefill {trial.prefill}, decode {trial.decode} tok/s." if trial.runs else trial.note
    return f"{tuning.label(trial)}: {trial.verdict}. {detail}"
