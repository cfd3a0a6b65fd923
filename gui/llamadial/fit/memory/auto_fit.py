"""Predicts what llama.cpp's own `--fit on` will choose: first a shorter context, then less on the cards.

Follows `common_params_fit_impl` in common/fit.cpp, but searches by bisection.
"""

import re
from bisect import bisect_left
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate, pairwise

from llamadial.base.units import MIB
from llamadial.config import groups
from llamadial.config.config import Config
from llamadial.errors import UserError
from llamadial.fit import features
from llamadial.fit.memory.devices import cards_in_use
from llamadial.fit.memory.estimator import price
from llamadial.fit.result import HOST, Estimate
from llamadial.fit.scenario import Scenario


def forecast(scenario: Scenario, config: Config) -> Estimate:
    """Estimate the memory of what --fit would choose. The result is a `forecast` if --fit may change anything."""
    chosen = fitted(scenario, config)
    return replace(price(scenario, chosen or config), forecast=chosen is not None)


@lru_cache(maxsize=1024)
def fitted(scenario: Scenario, config: Config) -> Config | None:
    """Return flags that place the model as --fit would, or None if the given ones leave it no choice."""
    given = price(scenario, config)
    cards = cards_in_use(scenario.machine, config)
    shortens, places = "ctx-size" not in config.flags, _may_place(config, len(cards))
    if given.problem or not cards or not (shortens or places) or config.get("split-mode") == "tensor":
        return None
    fitter = _Fitter(scenario, dict(zip(cards, _target_mib(config, len(cards)), strict=True)))
    if shortens:
        longest, streams = given.shape.n_ctx or 0, 1
        scales = scenario.engine.has(features.FIT_SCALES_CONTEXT) and "kv-unified-per-slot" not in config.flags
        if scales and not given.shape.kv_unified and (streams := given.shape.n_parallel or 1) > 1:
            longest = min(scenario.model.n_ctx_train * streams, 2**31 - 256)
            config = config.with_flags({"ctx-size": longest})
        if not fitter.fits(config):
            config = fitter.shorten(config, longest, streams)
    if places and not fitter.fits(config):
        config = fitter.place(config)
    return config


def _may_place(config: Config, n_cards: int) -> bool:
    if config.get("n-gpu-layers", "auto") not in ("auto", "-1"):
        return False
    if any(config.get(name, "0") not in ("0", "false") for name in groups.TO_RAM | {"override-tensor"}):
        return False
    return n_cards < 2 or ("tensor-split" not in config.flags and config.get("split-mode") != "row")


def _target_mib(config: Config, n_cards: int) -> list[int]:
    """Return the MiB that --fit-target leaves free on each card."""
    text = config.get("fit-target", "1024")
    if not re.fullmatch(r"[0-9]{1,9}([,/][0-9]{1,9})*", text):
        raise UserError(f"--fit-target takes MiB for each card, such as 1024,512, not “{text[:80]}”.")
    targets = [int(word) for word in re.split("[,/]", text)]
    return targets * n_cards if len(targets) == 1 else (targets + [1024] * n_cards)[:n_cards]


class _Fitter:
    def __init__(self, scenario: Scenario, targets: dict[int, int]) -> None:
        self._scenario, self._target_mib = scenario, targets

    def fits(self, config: Config) -> bool:
        return min(self._surplus_mib(price(self._scenario, config))) >= 0

    def shorten(self, config: Config, longest: int, streams: int) -> Config:
        """Return the flags with the longest context that fits in the cards' memory added up, as llama.cpp does."""
        shortest = min(max(config.integer("fit-ctx", 4096), 256) * streams, longest)
        steps = range(longest, shortest, -256 * streams)

        def pooled_fit(n_ctx: int) -> bool:
            return sum(self._surplus_mib(price(self._scenario, config.with_flags({"ctx-size": n_ctx})))) >= 0

        found = bisect_left(steps, True, key=pooled_fit)
        return config.with_flags({"ctx-size": steps[found] if found < len(steps) else shortest})

    def place(self, config: Config) -> Config:
        """Return the flags with just enough moved to RAM to fit: experts first, then whole layers."""
        model = self._scenario.model
        n_experts = model.n_blocks if model.is_moe else 0

        def at(step: int) -> Config:
            layers = model.n_blocks + 1 - max(step - n_experts, 0)
            return self._balance(config.with_flags({"n-cpu-moe": min(step, n_experts), "n-gpu-layers": layers}))

        return at(bisect_left(range(n_experts + model.n_blocks + 1), True, key=lambda step: self.fits(at(step))))

    def _surplus_mib(self, estimate: Estimate) -> list[float]:
        return [estimate.gpu_spare_mib[card] - target for card, target in self._target_mib.items()]

    def _balance(self, config: Config) -> Config:
        """Return the flags with a -ts that gives each card layers in proportion to its free memory."""
        if len(self._target_mib) < 2:
            return config
        model, given = self._scenario.model, price(self._scenario, config)
        sizes = [
            block.size - (block.expert_size if layer.experts == HOST else 0)
            for block, layer in zip(model.blocks, given.layers, strict=False)
            if layer.device != HOST
        ]
        held = [given.gpus[card].weights_mib + given.gpus[card].cache_mib for card in self._target_mib]
        rooms = [max(mib + surplus, 1) for mib, surplus in zip(held, self._surplus_mib(given), strict=True)]
        cache = sum(given.gpus[card].cache_mib for card in self._target_mib) * MIB / max(len(sizes), 1)
        filled = list(accumulate(size + cache for size in sizes))
        ends = [bisect_left(filled, room / sum(rooms) * sum(held) * MIB) for room in accumulate(rooms[:-1])]
        counts = [end - start for start, end in pairwise([0, *ends, len(sizes) + 1])]
        return config.with_flags({"tensor-split": ",".join(map(str, counts))})
