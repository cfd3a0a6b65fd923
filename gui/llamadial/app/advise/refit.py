"""Re-fits someone else's preset to this machine: it keeps their context, cache, slots and sampling,
and plans the rest.
"""

import asyncio
import re
from dataclasses import dataclass, replace

import msgspec

from llamadial.app.advise.solve import solve_with_dry_runs
from llamadial.app.host.settings import SETTINGS
from llamadial.app.launch import Target, assemble
from llamadial.app.presets.library import ModelMissing, adopt_preset, build_of, config_of, hardware_of
from llamadial.app.presets.rating import Judge
from llamadial.base import host
from llamadial.base.units import MIB, size_text, tokens_text
from llamadial.config import groups
from llamadial.config.config import Config
from llamadial.fit.advice.speed import pinned_without_room
from llamadial.fit.compat.translate import translated
from llamadial.fit.engine import Engine
from llamadial.fit.result import DryRun
from llamadial.fit.scenario import Scenario
from llamadial.fit.solver.explain import listed
from llamadial.fit.solver.goals import Solution
from llamadial.fit.solver.offers import without_waste
from llamadial.fit.solver.placement import uses_ram
from llamadial.fit.solver.point import Point
from llamadial.fit.solver.recommendation import completed, smaller_file
from llamadial.fit.speed.turn import Turn, seconds_text
from llamadial.models.quants import USUAL_QUANTS
from llamadial.models.requantize import requantize
from llamadial.zoo.diff import Change, changes, settings_of
from llamadial.zoo.format.listing import Entry
from llamadial.zoo.format.preset import BuildUsed, Preset
from llamadial.zoo.store import model_index, user_presets
from llamadial.zoo.store.private import screened, with_own

SUFFIX = ", re-fitted"
# A quant in a title; it does not match a cache type, which has a small q.
_QUANT = re.compile(r"\b(UD-)?(I?Q[1-8](_\w+)?|MXFP4\w*|B?F16)\b")


@dataclass(frozen=True)
class Refit:
    preset: Preset  # not saved yet
    solution: Solution
    changes: list[Change]
    # A smaller quant that is clearly faster here, if the file is not entirely on the cards.
    smaller: Point | None = None


def refit(preset: Preset, judge: Judge, shorten: bool = False, dry_runs: tuple[DryRun, ...] = ()) -> Refit:
    """Return a preset re-fitted to the judge's machine. Raises `UserError` for an unknown model.

    With `shorten`, the context is reduced if no placement holds it. If the model's file is missing but another quant of
    it is here, that one is used.
    """
    before = settings_of(preset)
    if judge.finder.files(preset)["model"] is None and (relatives := judge.finder.relatives(preset)):
        preset = msgspec.structs.replace(preset, model=model_index.identity_of(relatives[0]))
    engine = judge.engine_for(preset)
    files = judge.finder.files(preset)
    # The catalogue can stand in for a model or a projector, but not a draft.
    if preset.draft and files["draft"] is None:
        raise ModelMissing(preset, "draft")
    scenario = replace(judge.scenario(preset, files, engine), dry_runs=dry_runs)
    allowed = screened(preset)[0]
    intent = _for_engine(_without_placement(allowed.effective(), foreign=not _tuned_here(preset)), engine)
    turn = SETTINGS.load().turn
    solution = completed(scenario, intent, turn, shorten)
    if (frugal := _without_costly_flags(scenario, intent, solution)) != intent:
        intent, solution = frugal, completed(scenario, frugal, turn, shorten)
    result = _with_config(preset, allowed, solution.config)
    changed = changes(before, settings_of(result))
    if solution.fits:
        solution = replace(solution, explanation=f"{solution.explanation} {_changes_text(changed)}".strip())
    name = _updated_title(preset.name.removesuffix(SUFFIX)[:160], scenario.model.quant, changed)
    result = msgspec.structs.replace(
        result,
        name=name[:180] + SUFFIX,
        build=BuildUsed(fork=engine.fork if engine.is_of(preset.build.fork) else None),
        hardware=hardware_of(scenario.machine),
        measurements=(),
        notes=f"Re-fitted from “{preset.name}”. {solution.explanation}",
    )
    if smaller := _smaller_quant(scenario, intent, solution, turn):
        solution = replace(solution, explanation=f"{solution.explanation} {_smaller_text(smaller)}")
    return Refit(result, solution, changed, smaller)


async def checked_refit(preset: Preset, judge: Judge, shorten: bool = False) -> Refit:
    """Re-fit a preset like `refit`.

    If its files and a build are here, repeat that until a dry run confirms the result.
    """
    result = await asyncio.to_thread(refit, preset, judge, shorten)

    def solver(scenario: Scenario, config: Config) -> Solution:
        nonlocal result
        result = refit(preset, judge, shorten, scenario.dry_runs)
        return replace(result.solution, config=config_of(result.preset, judge.finder), model=scenario.model)

    if result.solution.fits and None not in judge.finder.files(result.preset).values():
        target = Target(judge.machine, await build_of(preset))
        await solve_with_dry_runs(
            await asyncio.to_thread(lambda: assemble(config_of(result.preset, judge.finder), target)), solver
        )
    return result


def keep(result: Refit) -> Entry:
    """Save a re-fitted preset beside the original, and return it.

    Nothing is replaced, and a second re-fit adds no copy.
    """
    same = user_presets.find(result.preset.name)
    if same and settings_of(same.preset) == settings_of(result.preset):
        return same
    return user_presets.add([result.preset])[0]


def _without_costly_flags(scenario: Scenario, intent: Config, solution: Solution) -> Config:
    """Return the flags without those that waste memory, if this machine has none to spare."""
    if solution.fits and not uses_ram(solution.estimate):
        return intent
    unpinning = pinned_without_room(scenario, solution.config, solution.estimate)
    return without_waste(scenario, intent).with_flags(unpinning.fix.changes if unpinning and unpinning.fix else {})


def _smaller_quant(scenario: Scenario, intent: Config, solution: Solution, turn: Turn) -> Point | None:
    if solution.estimate.verdict == "invalid" or (solution.fits and not uses_ram(solution.estimate)):
        return None
    quants = [requantize(scenario.model, quant) for quant in USUAL_QUANTS]
    smaller = [model for model in quants if model.size_bytes < scenario.model.size_bytes]
    return smaller_file(scenario, intent.with_flags(solution.config.only({"ctx-size"}).flags), turn, smaller)


def _smaller_text(point: Point) -> str:
    model, time = point.scenario.model, f" at {seconds_text(point.seconds)} for a reply" if point.speeds else ""
    return (
        f"{model.quant}, of about {size_text(model.size_bytes / MIB)}, would "
        f"{'fit wholly on the GPU' if point.is_whole else 'run'}{time}, with {point.quality.word} loss."
    )


def _updated_title(name: str, quant: str, changed: list[Change]) -> str:
    """Return the title with the new quant, context and cache types. A title that names no quant gains the new one."""
    for one in changed:
        if one.name == "model":
            name = _QUANT.sub(quant, name, count=1) if _QUANT.search(name) else f"{name} in {quant}"
        elif one.name == "--ctx-size" and one.after and one.after.isdigit():
            name = re.sub(r"\b[0-9]+[kK]\b|\b[0-9]M\b", tokens_text(int(one.after)), name, count=1)
        elif one.name.startswith("--cache-type-") and one.before:
            name = name.replace(one.before, one.after or "f16")
    return name


def _changes_text(changed: list[Change]) -> str:
    """Return a sentence on every change except the placement, which the solution's own sentence covers."""
    phrases = []
    for one in changed:
        if one.name == "model":
            phrases.append(f"uses your {one.after}, since {one.before} is not on {host.name()}")
        elif one.name.lstrip("-") not in groups.PLACEMENT | groups.FITTING:
            was = f" (was {one.before[:40]})" if one.before else ""
            phrases.append(f"sets {one.name} to {one.after[:40]}{was}" if one.after else f"drops {one.name}")
    return f"It also {listed(phrases)}." if phrases else ""


def _tuned_here(preset: Preset) -> bool:
    return bool(preset.local and preset.local.build)


def _without_placement(config: Config, foreign: bool) -> Config:
    """Return the configuration without its placement and cards and, if it is `foreign`, without the author's CPU
    settings.
    """
    dropped = groups.PLACEMENT | groups.DEVICES | groups.FITTING | (groups.CPU if foreign else frozenset())
    env = {name: value for name, value in config.env.items() if not (foreign and name.endswith("_VISIBLE_DEVICES"))}
    return config.without(dropped).with_env(env)


def _for_engine(config: Config, engine: Engine) -> Config:
    """Return the configuration spelled for this build, with the nearest substitute for what it lacks, such as a fork's
    cache type.
    """
    config, findings = translated(config, engine)
    for finding in findings:
        if finding.severity == "error" and finding.fix:
            config = config.with_flags(finding.fix.changes)
    return config


def _with_config(preset: Preset, old: Config, new: Config) -> Preset:
    """Return the preset with the flags of `old` replaced by `new`. Flags that were held back or withheld stay so."""
    spent = old.flags.keys() | old.effective().flags.keys()
    flags = {name: value for name, value in preset.flags.items() if name not in spent}
    env = Config({}, {name: value for name, value in preset.env.items() if name not in old.env}).effective()
    flags = {name: value for name, value in env.flags.items() if name not in spent} | flags
    return with_own(msgspec.structs.replace(adopt_preset(preset, Config()), flags=flags, env=dict(env.env)), new)
