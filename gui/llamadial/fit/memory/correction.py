"""Corrects the rules by dry runs of the user's build: exactly for the flags that were run, and by scaling for others.

The scaling is ours. It follows the shapes of llama.cpp's tensors: a cache grows with its layers and the context, and
a compute buffer with the micro-batch, in part times the context.
"""

from collections.abc import Mapping
from dataclasses import replace

from llamadial.fit.memory.verdict import judge
from llamadial.fit.result import HOST, Buffers, DryRun, Estimate, GpuUse, HostUse
from llamadial.fit.scenario import Scenario

_MAX_DRY_RUNS = 12
_MATERIAL_MIB = 32  # an error that is worth a second dry run, to learn how it grows with the context
_MIN_CONTEXT_RATIO = 1.25  # the least ratio of two contexts that gives a slope; closer ones would give noise


def with_dry_run(scenario: Scenario, uncorrected: Estimate, table: Mapping[int, Buffers]) -> Scenario:
    """Return the scenario with one more dry run recorded, which then corrects its estimates.

    `table` has the main model's buffers as the build reported them, in whole MiB, by card or `HOST`.
    """
    excess = []
    for device, estimated in zip([*range(len(uncorrected.gpus)), HOST], _buffers(uncorrected), strict=True):
        reported = table.get(device, estimated if device == HOST else (0, 0, 0))
        if device == HOST and (scenario.projector or scenario.draft):  # the table leaves out what these two take in RAM
            reported = _triple(*map(max, reported, estimated))
        # The table drops fractions of a MiB, so an estimate that agrees with it is left as it is.
        excess.append(_triple(*(0 if r <= e < r + 1 else r - e for r, e in zip(reported, estimated, strict=True))))
    same = [run for run in scenario.dry_runs if _is_same(run.estimate, uncorrected)]
    if same and same[0].excess == tuple(excess):
        return scenario
    others = [run for run in scenario.dry_runs if run not in same]
    units = zip(excess, _units(uncorrected), strict=True)
    rates = tuple((cache / layers, compute / n_ubatch) for (_, cache, compute), (layers, n_ubatch) in units)
    return replace(scenario, dry_runs=(*others, DryRun(uncorrected, tuple(excess), rates))[-_MAX_DRY_RUNS:])


def lacks_slope(scenario: Scenario) -> bool:
    """Return whether another dry run, at a different context, is needed to learn how the error grows with it."""
    last = scenario.dry_runs[-1]
    off = any(abs(cache) + abs(compute) > _MATERIAL_MIB for _, cache, compute in last.excess[:HOST])
    return off and not any(_contexts_differ(last, run) for run in scenario.dry_runs)


def corrected(scenario: Scenario, estimate: Estimate) -> Estimate:
    """Return the estimate corrected by the scenario's dry runs.

    Its grade is `checked` if these very flags were run, and `measured` if each card's overhead has been measured too.
    """
    if not scenario.dry_runs or estimate.verdict == "invalid":
        return estimate
    exact = next((run for run in scenario.dry_runs if _is_same(run.estimate, estimate)), None)
    *on_cards, on_host = exact.excess if exact else _scaled_excess(scenario.dry_runs, estimate)
    gpus = tuple(
        replace(use, **_add_excess(use, excess)) if exact or use.need_mib else use
        for use, excess in zip(estimate.gpus, on_cards, strict=True)
    )
    host = replace(estimate.host, **_add_excess(estimate.host, on_host))
    estimate = replace(estimate, gpus=gpus, host=host, corrected=True, **judge(scenario, gpus, host)._asdict())
    if exact is None:
        return estimate
    used = [gpu.name for gpu, use in zip(scenario.machine.gpus, gpus, strict=True) if use.need_mib]
    unseen = (doubt for model in (scenario.projector, scenario.draft) if model for doubt in model.approximate)
    measured = used and all(name in scenario.overheads for name in used)
    return replace(estimate, approximate=tuple(unseen), grade="measured" if measured else "checked")


def _scaled_excess(runs: tuple[DryRun, ...], estimate: Estimate) -> list[Buffers]:
    """Return each device's expected error for flags that were not run.

    It is scaled from the most similar dry run, along the line to another one at a different context.
    """
    n_ctx = _n_ctx(estimate)

    def unlikeness(run: DryRun) -> tuple[int, float]:
        return _differences(run.estimate, estimate), abs(_n_ctx(run.estimate) - n_ctx)

    near = min(runs, key=unlikeness)
    far = min((run for run in runs if _contexts_differ(near, run)), key=unlikeness, default=None)
    near_ctx, far_ctx = _n_ctx(near.estimate), _n_ctx(far.estimate) if far else 0
    scaled = []
    for device, ((weights, *_), amounts) in enumerate(zip(near.excess, _units(estimate), strict=True)):
        sizes, second = [], far.rates[device] if far else (0, 0)
        for at_near, at_far, units in zip(near.rates[device], second, amounts, strict=True):
            line = at_near + (at_far - at_near) * (n_ctx - near_ctx) / (far_ctx - near_ctx)
            # never predict a larger saving than a dry run has shown
            sizes.append(units * max(line, min(at_near, at_far, 0)))
        scaled.append(_triple(weights, *sizes))
    return scaled


def _units(estimate: Estimate) -> list[tuple[int, int]]:
    """Return each device's layer count and the micro-batch, with which its cache and compute buffer grow."""
    homes, n_ubatch = [layer.device for layer in estimate.layers], estimate.shape.n_ubatch or 1
    return [(homes.count(device) or 1, n_ubatch) for device in (*range(len(estimate.gpus)), HOST)]


def _differences(one: Estimate, other: Estimate) -> int:
    """Return the number of settings, apart from the context, in which two estimates differ."""
    first, second = (
        (e.shape.n_ubatch, e.shape.n_parallel, e.shape.kv_unified, e.flash_attn, e.cache_types, e.layers)
        for e in (one, other)
    )
    return sum(mine != theirs for mine, theirs in zip(first, second, strict=True))


def _is_same(one: Estimate, other: Estimate) -> bool:
    return one.shape == other.shape and _buffers(one) == _buffers(other) and not _differences(one, other)


def _contexts_differ(one: DryRun, other: DryRun) -> bool:
    return not 1 / _MIN_CONTEXT_RATIO < _n_ctx(one.estimate) / _n_ctx(other.estimate) < _MIN_CONTEXT_RATIO


def _n_ctx(estimate: Estimate) -> int:
    return estimate.shape.n_ctx or 1


def _buffers(estimate: Estimate) -> list[Buffers]:
    uses: list[GpuUse | HostUse] = [*estimate.gpus, estimate.host]
    return [(use.weights_mib, use.cache_mib, use.compute_mib) for use in uses]


def _add_excess(use: GpuUse | HostUse, excess: Buffers) -> dict[str, float]:
    parts = "weights_mib", "cache_mib", "compute_mib"
    return {part: max(getattr(use, part) + mib, 0) for part, mib in zip(parts, excess, strict=True)}


def _triple(*sizes: float) -> Buffers:
    weights, cache, compute = sizes
    return weights, cache, compute
