"""The speed gained by speculative decoding, which drafts some tokens and checks them in one pass.

Each such round yields the drafted tokens up to the first that is rejected, and one more.
"""

from typing import NamedTuple

from llamadial.fit.drafting import Drafting, drafting_of
from llamadial.fit.memory.context import Context
from llamadial.fit.memory.draft import draft_context
from llamadial.fit.result import HOST
from llamadial.fit.speed.calibration import calibrate_times
from llamadial.fit.speed.costs import Costs, Rates, card_rates, cpu_rates
from llamadial.fit.speed.passes import attention_seconds, pass_seconds, weights_seconds
from llamadial.fit.speed.traffic import Cache, active_size, caches_of, drafting_weights

_ACCEPTANCE_RANGE = 0.8, 1.12  # from prose at a high temperature to code, relative to the usual acceptance
_SEPARATE_ACCEPTANCE = 0.85  # of a draft model that was not trained for this one, relative to MTP's
_NGRAM_LENGTH = 8  # the tokens that a match in the text yields when a reply repeats much of it
_AT_ONCE = ("dflash", "dspark")  # these draft all their tokens in one pass


class Gains(NamedTuple):
    """The factors by which drafting changes the decode speed, for hard, usual and easy text."""

    low: float
    mid: float
    high: float


def drafting_gains(context: Context, depth: int, plain_seconds: float) -> Gains | None:
    """Return the gains, or None when nothing drafts. `plain_seconds` is a token's calibrated time without drafts."""
    scenario = context.scenario
    drafting = drafting_of(scenario, context.config)
    if not drafting.longest:
        return None
    costs = _rates(context, context.placement.output_device).costs

    def checking(tokens: float) -> float:
        return sum(calibrate_times(scenario, "decode", pass_seconds(context, depth, tokens))[0].values())

    low = mid = high = 1.0
    if length := min(drafting.length, context.sizes.n_batch):
        passing = 1 - costs.doubtful_share * drafting.p_min  # the share of drafts that are confident enough to keep
        drafted = _series(passing, length) - 1
        passes = 1 if drafting.method in _AT_ONCE else _series(passing, length - 1)
        seconds = checking(drafted + 1) + _draft_seconds(context, drafting, depth, passes)
        seconds += (1 - passing**length) * costs.regraph_us / 1e6
        usual = costs.acceptance * (_SEPARATE_ACCEPTANCE if drafting.method == "simple" else 1)
        # a dropped draft would have been right as often as its confidence says
        lost = (1 - passing) * drafting.p_min / 2
        rates = (max(min(usual * by - lost, passing), 0) for by in (1, *_ACCEPTANCE_RANGE))
        mid, low, high = (_series(rate, length) * plain_seconds / seconds for rate in rates)
    if length := min(drafting.ngram_length, _NGRAM_LENGTH):  # n-grams find nothing in most text, so only `high` gains
        high = max(high, _series(costs.acceptance, length) * plain_seconds / checking(length + 1))
    return Gains(low, mid, high)


def draft_reading_share(context: Context, costs: Costs) -> float:
    """Return what a draft adds to the arithmetic of a prompt, which it has to read too."""
    scenario = context.scenario
    if not drafting_of(scenario, context.config).length:
        return 0
    own = active_size(scenario.draft)[1] / max(active_size(scenario.model)[1], 1) if scenario.draft else 0
    return max(own, costs.draft_reading)


def _series(ratio: float, last: int) -> float:
    """Return 1 + ratio + ... + ratio ** last."""
    return last + 1 if ratio >= 1 else (1 - ratio ** (last + 1)) / (1 - ratio)


def _draft_seconds(main: Context, drafting: Drafting, depth: int, passes: float) -> float:
    """Return the time that the draft takes in one round: its passes, and one that catches up with the checked tokens.

    Follows `common_speculative_impl_draft_mtp` in common/speculative.cpp.
    """
    # a head that is not downloaded yet is taken to cost one of the model's blocks
    draft = draft_context(main, ()) or main
    placement, model = draft.placement, draft.scenario.model
    weights, output = drafting_weights(draft, main)
    caches = [Cache()] * len(weights) if draft is main else caches_of(draft, min(depth, main.sizes.n_ctx_slot))
    at_once = max(placement.shares[:HOST], default=1) or 1  # under -sm tensor each card reads only its part
    blocks = 0.0
    for device in *placement.cards, HOST:
        if weights[device].dense or weights[device].experts:
            rates = _rates(main, device)
            time = weights_seconds(model, weights[device], rates, 1)
            blocks += time * (1 if device == HOST else at_once) + attention_seconds(draft, caches[device], rates, 1)
    rates = _rates(main, placement.output_device)
    sampling = output * at_once / rates.memory + rates.costs.draft_us / 1e6
    return (passes + (drafting.method != "simple")) * blocks + passes * sampling


def _rates(context: Context, device: int) -> Rates:
    machine = context.scenario.machine
    card = None if device == HOST else card_rates(machine.gpus[device], machine.backend)
    return card or cpu_rates(machine, context.config)
