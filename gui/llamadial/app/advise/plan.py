"""Makes the plan for a launch: a few good options, each checked by the user's build and with its
trade-off explained.
"""

import asyncio
import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from llamadial.app.advise.solve import FittedLaunch, solve_with_dry_runs
from llamadial.app.host.models.quants import Variant
from llamadial.app.launch import Launch
from llamadial.base.jobs import Job
from llamadial.base.pacing import paced
from llamadial.base.units import MIB, rate_text, size_text, tokens_text
from llamadial.config import groups
from llamadial.config.config import Config, Value
from llamadial.errors import UserError
from llamadial.fit.advice import speed
from llamadial.fit.advice.companions import foreign_draft
from llamadial.fit.advice.slots import Intent
from llamadial.fit.findings import Finding, Fix
from llamadial.fit.scenario import Scenario
from llamadial.fit.solver.choice import Label, choose, is_noticeably_faster
from llamadial.fit.solver.goals import Solution
from llamadial.fit.solver.placement import Candidate, best_placement
from llamadial.fit.solver.point import NOTICEABLE_GAIN, Point, point_of
from llamadial.fit.solver.recommendation import delivers, sentence_of, solution_for, solution_of
from llamadial.fit.solver.request import Head, PlanRequest
from llamadial.fit.speed.turn import Turn, seconds_text
from llamadial.models import caches
from llamadial.models.layout import load_layout
from llamadial.models.names import SIDECARS, nearest_sidecar
from llamadial.models.quants import family_of

_LEAST_USUAL_CONTEXT = 16384
_PLANNED_FOR = frozenset({"does-not-fit", "vram-idle", "vram-spill"})
_WORTH_ADVICE = 1.25
_HEADROOM = 1.25  # the usual context is at least this many times its typical turn


@dataclass(frozen=True)
class PlanOption:
    """One of the few launches that a plan offers."""

    label: Label
    launch: Launch
    point: Point
    fits: bool  # whether it keeps the margin, with all the context that was asked for
    explanation: str
    turn: Turn  # the turn, cut to one slot's context
    download: Variant | None = None  # its file, when that is not on this PC
    unchecked: str = ""  # why no dry run was made

    @property
    def seconds(self) -> float | None:
        return self.point.seconds if self.point.speeds else None

    @property
    def figures(self) -> str:
        time = seconds_text(self.seconds) if self.seconds else "Unknown time"
        return f"{time} for a reply, quality loss {self.point.quality.text}"

    @property
    def speeds(self) -> str:
        """Return a sentence on the speeds in the turn, or "" if a card's speed is unknown."""
        if not (speeds := self.point.speeds):
            return ""
        return (
            f"Reads about {rate_text(speeds.prefill.mid)} tokens a second, and writes {rate_text(speeds.decode.mid)} "
            f"with {self.turn.writing_depth:,} in the context."
        )


@dataclass(frozen=True)
class Plan:
    request: PlanRequest
    options: tuple[PlanOption, ...]  # the first uses the file that was given
    frontier: tuple[Point, ...]
    plain: Point  # the given file with its best cache, which the first option's trade-off is compared with


def usual_context(turn: Turn, trained: int) -> int:
    """Return the default context size: the power of two that holds the turn with room to spare, up to the trained
    context.
    """
    needed = int((turn.depth + turn.read + turn.written) * _HEADROOM)
    return min(max(1 << (needed - 1).bit_length(), _LEAST_USUAL_CONTEXT), trained)


def conversation_tokens(launch: Launch) -> int:
    """Return the context size that the flags intend for one conversation."""
    tokens = Intent.of(launch.scenario, launch.given).tokens(launch.estimate.shape)
    asked = launch.config.integer("ctx-size", 0) or launch.scenario.model.n_ctx_train
    return min(tokens or asked, asked)


async def plan(launch: Launch, request: PlanRequest, variants: Sequence[Variant] = (), checking: bool = False) -> Plan:
    """Return the plan for a launch, with each option dry-run if `checking` is set. `variants` are the model's quants.

    The search runs on a thread, and pauses often so that the window stays responsive.
    """
    request = await with_head(launch, request)
    if checking:  # a dry run of the given file corrects the whole search
        solved = await solve_with_dry_runs(launch, partial(solution_for, request))
        launch = launch.with_scenario(replace(launch.scenario, dry_runs=solved.launch.scenario.dry_runs))
    found = await paced(partial(_plan_by_estimate, launch, request, variants))
    if not checking:
        return found
    options: list[PlanOption] = []
    for option in found.options:
        solved = await confirm_option(option, request)
        point = point_of(solved.launch.scenario, Candidate(solved.launch.given, solved.launch.estimate), request.turn)
        option = _option(option.label, solved.launch, point, request, option.download, options, found.plain)
        options.append(replace(option, unchecked=solved.unchecked))
    return replace(found, options=tuple(options))


async def with_head(launch: Launch, request: PlanRequest) -> PlanRequest:
    """Return the request with the model's separate draft head, if that is on this PC."""
    wanted = "model" in launch.given.flags and not launch.scenario.draft and request.is_free(*groups.DRAFT, "spec-type")
    return replace(request, head=await asyncio.to_thread(_head_of, launch)) if wanted else request


def _head_of(launch: Launch) -> Head | None:
    """Return the head from the model's repository, or else one in its folder that is named after it. Blocks."""
    model = Path(launch.given.get("model"))
    family = family_of(model.name).lower()
    with contextlib.suppress(UserError, OSError):  # the Models page reports a broken file
        beside = [file.name for file in model.parent.glob("*.gguf") if family in file.name.lower()]
        name = nearest_sidecar(model.name, beside, SIDECARS)
        if path := caches.sidecar_of(model, SIDECARS) or (name and model.with_name(name)):
            head = load_layout(path)
            suits = not foreign_draft(replace(launch.scenario, draft=head), launch.config, launch.estimate)
            return Head(head, {"spec-draft-model": str(path)}) if head.draft_method and suits else None
    return None


def with_plan(findings: Sequence[Finding], launch: Launch, plan: Plan) -> list[Finding]:
    """Return the findings, with the plan as the fix for those about placement.

    Hints on single speed settings are dropped if the plan is offered or already applied, since it covers them.
    """
    first = plan.options[0]
    if not first.fits or any(one.id == "flag-wastes-memory" for one in findings):  # the plan would keep that flag
        return list(findings)
    if first.launch.config == launch.config:
        return [one for one in findings if one.id not in speed.IDS]
    fix = Fix("Apply the plan", launch.asked.changes_to(first.launch.asked))
    advice = [replace(one, fix=fix) if one.id in _PLANNED_FOR else one for one in findings]
    now = point_of(launch.scenario, Candidate(launch.config, launch.estimate), plan.request.turn)
    turn, held = plan.request.turn, launch.estimate.shape.n_ctx_slot or 0
    if now.fits and held < plan.request.tokens and turn.within(held) != turn:
        message = f"A context of {tokens_text(held)} is too short for a typical conversation of this use."
        advice.append(Finding("context-short", "info", message, fix))
    elif (
        now.fits
        and _PLANNED_FOR.isdisjoint(one.id for one in findings)
        and is_noticeably_faster(first.point, now, _WORTH_ADVICE)
    ):
        message = f"With the recommended settings, a reply would take {first.point.seconds / now.seconds:.0%} as long."
        advice.append(Finding("faster-plan", "info", message, fix))
    offered = any(one.fix is fix for one in advice)
    return [one for one in advice if not (offered and one.id in speed.IDS)]


async def confirm_option(option: PlanOption, request: PlanRequest) -> FittedLaunch:
    """Return the option once the build has dry-run it, placed again if that shows that it does not fit."""

    def solver(scenario: Scenario, config: Config) -> Solution:
        found = Candidate(config, option.launch.with_scenario(scenario).estimate)
        if found.estimate.verdict != "fits":
            found = best_placement(scenario, config, request.locked, option.point.strategy)
        point = point_of(scenario, found, request.turn)
        return solution_of(point, request, point.fits)

    return await solve_with_dry_runs(option.launch, solver)


def _plan_by_estimate(launch: Launch, request: PlanRequest, variants: Sequence[Variant], job: Job) -> Plan:
    model = launch.scenario.model
    files = {one.layout: one for one in variants}
    quants = [one for one in files if one.quant != model.quant] if groups.MODEL.isdisjoint(request.locked) else []
    choice = choose(launch.scenario, launch.given, request, quants, partial(job.report, "Planning"))
    options: list[PlanOption] = []
    for label, point in choice.options.items():
        variant, changes = files.get(point.scenario.model), launch.given.changes_to(point.config)
        if variant and point.scenario.model is not model:
            changes |= _flags_for_quant(launch.given, variant)
        answer = launch.with_scenario(point.scenario).with_flags(changes)
        absent = variant if variant and variant.where != "disk" else None
        options.append(_option(label, answer, point, request, absent, options, choice.plain))
    return Plan(request, tuple(options), choice.frontier, choice.plain)


def _flags_for_quant(config: Config, variant: Variant) -> dict[str, Value]:
    """Return the flags that switch to another quant.

    They turn off the projector that -hf would load, since the plan has not counted it.
    """
    brings_vision = variant.flags["hf-repo"] and config.flags.keys().isdisjoint({"hf-repo", *groups.PROJECTOR})
    return {**variant.flags, **({"mmproj-auto": False} if brings_vision else {})}


def _option(
    label: Label,
    launch: Launch,
    point: Point,
    request: PlanRequest,
    download: Variant | None,
    before: Sequence[PlanOption],
    plain: Point,
) -> PlanOption:
    point = replace(point, estimate=launch.estimate)
    sentences = [_trade(point, before[0].point)] if before and before[0].fits else []
    sentences.append(sentence_of(point, request))
    if label == "Recommended" and point.fits:
        sentences.append(_cache_trade(point, plain))
    if download:
        about = "about " if download.where == "derived" else ""
        sentences.append(f"Needs a download of {about}{size_text(download.layout.size_bytes / MIB)}.")
    turn = request.turn.within(point.estimate.shape.n_ctx_slot)
    return PlanOption(label, launch, point, delivers(point, request), " ".join(sentences), turn, download)


def _trade(point: Point, first: Point) -> str:
    ratio = point.seconds / first.seconds
    if 1 / NOTICEABLE_GAIN < ratio < NOTICEABLE_GAIN:
        time = "About as fast as Recommended"
    else:
        time = f"A reply takes {_times(ratio)} as long as Recommended"
    return f"{time}, with {_loss_text(point, first)}."


def _cache_trade(point: Point, plain: Point) -> str:
    if point.estimate.cache_types == plain.estimate.cache_types:
        return "It adds no loss for the sake of speed."
    larger = plain.estimate.cache_types[1]
    if not plain.fits:
        return f"It would not fit with {larger}."
    time = _times(point.seconds / plain.seconds)
    return f"A reply takes {time} as long as with {larger}, for {_loss_text(point, plain)}."


def _loss_text(point: Point, other: Point) -> str:
    if not other.quality.loss:
        return f"{point.quality.word} loss"
    ratio = point.quality.loss / other.quality.loss
    return (
        "about the same loss"
        if 1 / NOTICEABLE_GAIN < ratio < NOTICEABLE_GAIN
        else f"{_times(ratio)} {'of ' if ratio < 1 else ''}the loss"
    )


def _times(ratio: float) -> str:
    return f"{ratio:.0%}" if ratio < 1 else f"{ratio:,.{int(ratio < 10)}f} times"
