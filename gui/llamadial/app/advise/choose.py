"""Chooses the models for a PC and a use. It does no I/O. docs/models.md explains the rule and how well it does."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

from llamadial.app.advise.candidates import Candidate, Candidates, Model, Score, Terms
from llamadial.app.advise.picks import JOBS, Advice, Label, Pick
from llamadial.app.advise.plan import usual_context
from llamadial.app.advise.preview import preview_from
from llamadial.app.advise.survey import LocalFile, Survey
from llamadial.app.launch import prepare
from llamadial.base import host
from llamadial.base.units import MIB, size_text, tokens_text
from llamadial.config.argv import to_args
from llamadial.config.config import Config
from llamadial.errors import UserError
from llamadial.fit.ability.abilities import Ability
from llamadial.fit.advice.host import ram_growth
from llamadial.fit.solver.recommendation import sentence_of
from llamadial.fit.solver.request import PlanRequest
from llamadial.fit.speed.turn import MOST_TOKENS, USES, Use
from llamadial.models.names import bits_of

LEAST_TOKENS = 1024
CLEAR_GAIN = 2.0  # points of ability; a smaller difference is within the scale's error

# What a candidate costs its user, in points of ability.
# The time of a reply, in seconds, that costs `_WAIT`.
_PATIENCE: dict[Use, float] = {"chat": 50, "agent": 60, "documents": 120}
_WAIT = 8.0  # a reply of half that time costs a third as much, and far beyond it each doubling costs twice as much
_ALL_RAM = 10.0  # the cost of taking all the RAM of a PC with a card, since other programs need it too
_DOUBLE_SIZE = 1.0  # the cost of each doubling of the file beyond `_SMALL_FILE`, in disk and loading time
_SMALL_FILE = 4 * 2**30
_DOWNLOAD = 1.5
_HALF_CONTEXT = 1.0
_DOUBT = 0.4  # the trusted ability is this far from the middle of its range towards the low end

_MUCH_FASTER = 2.0
_HASTE = 6.0  # the points that halving the time is worth to someone who wants it much faster
_LEAST_SHARE = 0.25  # a faster model needs at least this share of the best one's ability


def usual_tokens(use: Use) -> int:
    return usual_context(USES[use], MOST_TOKENS)


class Chooser:
    """Chooses the picks. Without `tokens`, each has the use's usual context, and the best has twice that if it costs
    little.

    `pause` is called often, and may raise to stop the work.
    """

    def __init__(self, pc: Survey, use: Use, tokens: int | None = None, pause: Callable[[], object] = lambda: None):
        if tokens is not None and not LEAST_TOKENS <= tokens <= MOST_TOKENS:
            raise UserError(f"Ask for a context of {LEAST_TOKENS:,} to {MOST_TOKENS:,} tokens, not {tokens:,}.")
        self._pc, self._use, self._pause = pc, use, pause
        self._tokens, self._may_lengthen = tokens or usual_tokens(use), tokens is None
        self._all = Candidates(pc, use, self._tokens, pause)
        self._rated = [model for model in self._all.models if _has_own_score(model.ceiling)]

    def advice(self) -> Advice:
        """Return the picks."""
        picks = tuple(self._picks())
        return Advice(self._use, self._tokens, picks, None, tuple(self._notes(picks)), self._all.abilities.age_text)

    def with_others(self, advice: Advice) -> Advice:
        """Return the picks together with every other model that runs."""
        named = {pick.name for pick in advice.picks}
        found = [self._best_of_model(model) for model in self._all.models if model.name not in named]
        return replace(advice, others=tuple(sorted(map(self._pick, filter(None, found)), key=lambda pick: pick.rank)))

    def _picks(self) -> Iterator[Pick]:
        first = self._leader(self._worth) or self._last_resort()
        if first is None:
            return
        best = self._with_longer_context(first)
        if not _has_own_score(best.ability) or self._obstacle(best):
            yield self._pick(best, "Best for this job", f"Nothing that is rated and ready to run fits {host.name()}.")
            return
        faster, strongest = self._faster_pick(best), self._strongest_pick(best)
        reason = f"It is the ablest at {JOBS[self._use]} that is quick and light enough to live with on {host.name()}."
        if best.seconds > 2 * _PATIENCE[self._use]:
            reason = (
                f"No able model is quick at {JOBS[self._use]} on {host.name()}. This one gives the most for the wait."
            )
        elif not strongest:
            reason = f"Nothing that runs here is clearly abler at {JOBS[self._use]}, and it is quick enough."
        yield self._pick(best, "Best for this job", reason)
        if faster:
            gap = round(best.terms.mid) - round(faster.terms.mid)
            price = f"for {gap} points less ability" if gap >= CLEAR_GAIN else "and is about as able"
            reason = f"It replies {_times(best.seconds / faster.seconds)} as fast as the best, {price}."
            yield self._pick(faster, "Much faster", reason)
        if strongest:
            yield self._pick(strongest, "Strongest that runs", _strongest_reason(strongest, best))

    def _faster_pick(self, best: Candidate) -> Candidate | None:
        """Return the best trade of ability for time among the other models that take at most half as long."""
        slowest = best.seconds / _MUCH_FASTER

        def score(terms: Terms) -> float:
            if terms.model is best.model or terms.mid < best.terms.mid * _LEAST_SHARE or terms.seconds > slowest:
                return -math.inf
            return self._worth(terms) - _HASTE * math.log2(max(2 * terms.seconds / slowest, 1))

        found = self._leader(score)
        return found and self._after_full_search(found, score)

    def _strongest_pick(self, best: Candidate) -> Candidate | None:
        """Return the ablest candidate at any speed, if it is an abler model than `best`, or the same one made clearly
        abler.
        """
        top, least = self._leader(_mid), best.terms.mid
        if top is None or top.terms.mid <= least + (CLEAR_GAIN if top.model is best.model else 0):
            return None
        least = max(least, top.terms.mid - CLEAR_GAIN / 4)
        alike = [one for one in self._all.planned(top.model) if one.terms.mid > least and not self._obstacle(one)]
        return self._after_full_search(min(alike, key=lambda one: one.seconds), _mid)

    def _leader(self, score: Score, ready: bool = True) -> Candidate | None:
        """Return the leader among the models that have scores of their own and, with `ready`, no obstacle."""

        def admits(one: Candidate) -> bool:
            return _has_own_score(one.ability) and not (ready and self._obstacle(one))

        return self._all.leader(self._rated, score, admits)

    def _last_resort(self) -> Candidate | None:
        """Return a model that is unrated, has a borrowed score or has an obstacle, when there is no other."""
        found = filter(None, map(self._best_of_model, self._all.models))
        return max(found, key=lambda one: (not self._obstacle(one), self._worth(one.terms)), default=None)

    def _best_of_model(self, model: Model) -> Candidate | None:
        """Return the model's best candidate. It has an obstacle only if all of the model's files have one."""
        ready = self._all.leader([model], self._worth, lambda one: not self._obstacle(one))
        return ready or self._all.leader([model], self._worth, lambda _: True)

    def _after_full_search(self, one: Candidate, score: Score) -> Candidate:
        """Return the candidate with the settings of the planner's full search, unless those score less."""
        searched = self._all.searched(one)
        return searched if searched and score(searched.terms) >= score(one.terms) - CLEAR_GAIN / 20 else one

    def _with_longer_context(self, one: Candidate) -> Candidate:
        """Return the candidate with twice the context, at this quant or a smaller one, if that costs little."""
        if self._may_lengthen and 2 * self._tokens <= one.file.layout.n_ctx_train:
            least = self._worth(one.terms) - _HALF_CONTEXT
            alike = [other for other in self._all.planned(one.model) if other.effort == one.effort]
            smaller = [other for other in alike if other.file.size < one.file.size and not self._obstacle(other)]
            for other in one, *sorted(smaller, key=lambda other: self._worth(other.terms))[-1:]:
                longer = self._worth(other.terms) > least and self._all.searched(other, 2 * self._tokens)
                if longer and _is_as_sound(longer, one) and self._worth(longer.terms) > least:
                    return longer
        return self._after_full_search(one, self._worth)

    def _worth(self, terms: Terms) -> float:
        """Return a candidate's points of ability, less the costs of its wait, its RAM and its file."""
        file, machine = terms.file, self._all.machine
        trusted = terms.mid - _DOUBT * (terms.mid - terms.low)
        wait = _WAIT * math.log2(1 + (terms.seconds / _PATIENCE[self._use]) ** 2)
        has_card = any(not gpu.integrated for gpu in machine.gpus)
        ram = _ALL_RAM * terms.ram_mib / (machine.ram_mib or math.inf) if has_card else 0
        disk = _DOUBLE_SIZE * math.log2(max(file.size / _SMALL_FILE, 1)) + _DOWNLOAD * file.missing / file.size
        return trusted - wait - ram - disk

    def _obstacle(self, one: Candidate) -> str:
        file, free = one.file, self._pc.free_disk
        if not self._all.can_load(file):
            return f"It needs llama.cpp build {file.least_build} or later, which yours is not."
        if free is not None and file.missing > free:
            return f"It needs {size_text(file.missing / MIB)} of disk, and {size_text(free / MIB)} is free."
        return ""

    def _notes(self, picks: tuple[Pick, ...]) -> Iterator[str]:
        if self._pc.machine.ram_mib is None:
            yield f"The RAM is taken to be {size_text(self._all.machine.ram_mib or 0)}."
        if not picks:
            yield f"No model fits with {tokens_text(self._tokens)} tokens of context. Ask for less, or free memory."
            return
        named = {pick.name for pick in picks if pick.obstacle}
        for score, place in (self._worth, "best"), (_mid, "strongest"):
            ideal, ready = self._leader(score, ready=False), self._leader(score)
            if not ideal or ideal.model.name in named or not (obstacle := self._obstacle(ideal)):
                continue
            if not ready or score(ideal.terms) > score(ready.terms) + CLEAR_GAIN / 2:
                named.add(ideal.model.name)
                yield f"{ideal.model.name} would be the {place}. {obstacle}"

    def _pick(self, one: Candidate, label: Label | None = None, reason: str = "") -> Pick:
        self._pause()
        file, point, source = one.file, one.point, one.file.source
        config = one.effort.applied(Config({**file.flags.flags, **point.config.flags}))
        if (growth := ram_growth(point.scenario, config, point.estimate)) and growth.fix:
            config = config.with_flags(growth.fix.changes)
        stated = prepare(point.scenario, config, None).config.without({"verbosity"})
        explanation = sentence_of(point, PlanRequest(one.turn, 0))
        preview = preview_from(point.scenario, config, point.estimate, explanation)
        timed = all(gpu.bandwidth for gpu in self._pc.machine.gpus)
        return Pick(
            name=one.model.name,
            summary=one.model.summary,
            use=self._use,
            repo=source.repo,
            quant=file.quant or file.layout.quant,
            bits=bits_of(file.layout.quant),
            size=file.size,
            missing=file.missing,
            path=source.path if isinstance(source, LocalFile) else None,
            ram_mib=one.ram_mib,
            preview=preview if timed else replace(preview, speed=None),
            args=tuple(to_args(stated, point.scenario.engine.flags)),
            ability=one.ability,
            effort=None if one.effort.name == "none" else one.effort.name,
            turn=one.turn,
            basis=one.basis,
            speeds=one.speeds._replace(seconds=one.seconds) if timed else None,
            least_build=file.least_build,
            obstacle=self._obstacle(one),
            provenance="" if isinstance(source, LocalFile) else source.provenance,
            approximate=file.layout.approximate,
            label=label,
            reason=reason,
        )


def _strongest_reason(one: Candidate, best: Candidate) -> str:
    gain, ratio = round(one.terms.mid) - round(best.terms.mid), one.seconds / best.seconds
    prices = [f"takes {_times(ratio)} as long"] if ratio >= 1.15 else []
    if one.ram_mib > best.ram_mib + 4096:
        prices.append(f"holds {size_text(one.ram_mib)} of RAM")
    price = " and ".join(prices) or f"is a file of {size_text(one.file.size / MIB)}"
    abler = f"{gain} points abler than the best" if gain >= CLEAR_GAIN else "slightly abler than the best"
    return f"It is {abler}, but {price}."


def _is_as_sound(one: Candidate, other: Candidate) -> bool:
    """Return whether `one` is entirely on the cards if `other` is, and has no cache below 8 bits that `other` lacks."""
    coarse = set(one.point.estimate.cache_types) - {"f16", "q8_0", *other.point.estimate.cache_types}
    return one.point.is_whole >= other.point.is_whole and not coarse


def _has_own_score(ability: Ability | None) -> bool:
    return ability is not None and not ability.borrowed_from


def _mid(terms: Terms) -> float:
    return terms.mid


def _times(ratio: float) -> str:
    return f"{ratio:,.{int(ratio < 10)}f} times"
