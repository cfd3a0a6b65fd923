"""Places a model on the scale of ability, from its scores on any of the benchmarks that have been calibrated.

A model has a general ability. Its ability in each domain scatters around that, a score is a noisy reading of the
ability in its benchmark's domain, and the scores that makers report share a further error that does not average out.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

import msgspec

from llamadial.base.stored import resource
from llamadial.fit.speed.turn import Use

Domain = Literal["agentic", "reasoning", "preference", "instructions", "long context"]

_QUESTIONS = 200  # in a typical benchmark, whose sampling error grows near 0% and 100%
_LEAST_SHARE = 0.01
_TAILS = 4  # the degrees of freedom of the errors' Student distribution, which lets an outlier count for less
_ROUNDS = 3


class Normal(NamedTuple):
    mean: float
    variance: float

    def widened(self, spread: float) -> "Normal":
        return Normal(self.mean, self.variance + spread**2)


_PRIOR = Normal(55, 30**2)


class Benchmark(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    domain: Domain
    centre: float
    slope: float
    noise: float
    chance: float = 0
    percent: bool = True

    def linear(self, score: float) -> Normal:
        """Return the score in the form that is linear in ability, with its error."""
        if not self.percent:
            return Normal(score, self.noise**2)
        share = min(max((score - self.chance) / (100 - self.chance), _LEAST_SHARE), 1 - _LEAST_SHARE)
        return Normal(math.log(share / (1 - share)), self.noise**2 + 1 / (_QUESTIONS * share * (1 - share)))

    def ability(self, score: float) -> Normal:
        """Return the ability that this score alone suggests."""
        mean, variance = self.linear(score)
        return Normal(self.centre + mean / self.slope, variance / self.slope**2)


class Toll(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    points: dict[Use, float]
    power: float
    spread: float


class Scale(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    uses: dict[Use, dict[Domain, float]]
    domain_spreads: dict[Domain, float]
    maker_spread: float
    toll: Toll
    benchmarks: dict[str, Benchmark]


SCALE = resource("ability.yaml", Scale)


class Score(NamedTuple):
    benchmark: str
    value: float
    independent: bool


class Placement(NamedTuple):
    """Where a model's scores put it on the scale."""

    general: Normal
    evidence: Mapping[Domain, Normal]  # the ability in each domain that has scores, from those scores alone
    weights: Sequence[float]  # of each score: about 1, or less for an outlier

    def ability(self, shares: Mapping[Domain, float], scale: Scale) -> Normal:
        """Return the ability in a mix of domains. A domain with little evidence leans on the general ability."""
        mean = variance = leaning = 0.0
        for domain, share in shares.items():
            own = self.evidence.get(domain, Normal(0, math.inf))
            scatter = scale.domain_spreads[domain] ** 2
            trust = scatter / (scatter + own.variance)
            mean += share * trust * own.mean
            leaning += share * (1 - trust)
            variance += share**2 * (1 - trust) * scatter
        return Normal(mean + leaning * self.general.mean, variance + leaning**2 * self.general.variance)


def place(scores: Sequence[Score], scale: Scale = SCALE) -> Placement:
    """Return the model's place on the scale. Every score must be of one of the scale's benchmarks."""
    domains = [scale.benchmarks[score.benchmark].domain for score in scores]
    readings = [scale.benchmarks[score.benchmark].ability(score.value) for score in scores]
    weights = [1.0] * len(scores)
    for _ in range(_ROUNDS):
        groups: dict[tuple[Domain, bool], list[Normal]] = defaultdict(list)
        for score, domain, reading, weight in zip(scores, domains, readings, weights, strict=True):
            groups[domain, score.independent].append(Normal(reading.mean, reading.variance / weight))
        pools = {group: pooled(found) for group, found in groups.items()}
        used, weights = weights, []
        for score, domain, reading in zip(scores, domains, readings, strict=True):
            pool = pools[domain, score.independent]
            surprise = ((reading.mean - pool.mean) ** 2 + pool.variance) / reading.variance
            weights.append((_TAILS + 1) / (_TAILS + surprise))
    parts: dict[Domain, list[Normal]] = defaultdict(list)
    for (domain, independent), pool in pools.items():
        parts[domain].append(pool if independent else pool.widened(scale.maker_spread))
    evidence = {domain: pooled(found) for domain, found in parts.items()}
    general = pooled([_PRIOR, *(own.widened(scale.domain_spreads[domain]) for domain, own in evidence.items())])
    return Placement(general, evidence, used)


def pooled(readings: Iterable[Normal]) -> Normal:
    """Combine independent readings of one quantity, each weighted by its precision."""
    total = precision = 0.0
    for mean, variance in readings:
        total += mean / variance
        precision += 1 / variance
    return Normal(total / precision, 1 / precision)
