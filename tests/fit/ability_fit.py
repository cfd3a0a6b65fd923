"""Fits the scale of ability to resources/scores.yaml, and reports its error on scores that it was not fitted to.

    python -m tests.fit.ability_fit          the errors, the efforts' losses and the catalogue's abilities
    python -m tests.fit.ability_fit --fit    first rewrite resources/ability.yaml

The fit is expectation maximisation: place every model, then regress each benchmark's scores on the places.
"""

import itertools
import math
import statistics
import sys
from collections import defaultdict
from pathlib import Path

import msgspec
import yaml
from msgspec.structs import replace

from llamadial import paths
from llamadial.fit.ability.scale import SCALE, Benchmark, Normal, Score, Toll, place, pooled
from llamadial.fit.quality import quality_of
from llamadial.models import catalogue
from llamadial.models.names import model_key
from llamadial.models.scores import bundled_reports

TASKS = yaml.safe_load((Path(__file__).parents[1] / "data" / "ability-tasks.yaml").read_text(encoding="utf-8"))
ANCHOR = "Epoch Capabilities Index"  # its centre and slope are kept, and so define the scale
# What a benchmark with few models is taken to be like: its slope in logits a point, and its noise in points.
USUAL_SLOPE, SLOPE_SPREAD, LEAST_SLOPE = 0.06, 0.025, 0.015
USUAL_NOISE, NOISE_WEIGHT = 4, 4
USUAL_SPREAD, SPREAD_WEIGHT = 5, 10  # likewise for a domain, in points and in models
# Alone in its domain, so its noise cannot be told from the domain's spread. It is kept at Arena's own interval.
KNOWN_NOISE = "Arena text"
LEAST_MAKER_SPREAD = 3  # few models have both kinds of score in one domain, so the data alone cannot bound it
USUAL = Benchmark("reasoning", 0, USUAL_SLOPE, 0)
DEVIATIONS = 1.28


def published():
    models = defaultdict(list)
    for report in bundled_reports():
        for benchmark, scores in report.scores.items():
            for name, value in scores.items():
                models[model_key(name)].append(Score(benchmark, value, report.by == "independent"))
    return dict(models)


def deviated(parent, own, spread):
    """Return the posterior of what scatters around `parent` and is read as `own`, and its squared deviation."""
    trust = spread**2 / (spread**2 + own.variance)
    mean = parent.mean + trust * (own.mean - parent.mean)
    square = trust**2 * ((own.mean - parent.mean) ** 2 + parent.variance) + trust * own.variance
    return Normal(mean, (1 - trust) ** 2 * parent.variance + trust * own.variance), square


def improved(scale, models):
    """One round of the fit."""
    points, by_maker = defaultdict(list), []
    by_domain = {domain: [USUAL_SPREAD**2] * SPREAD_WEIGHT for domain in scale.domain_spreads}
    for scores in models.values():
        found = place(scores, scale)
        rows = [(score, scale.benchmarks[score.benchmark], w) for score, w in zip(scores, found.weights, strict=True)]
        for domain, own in found.evidence.items():
            true, square = deviated(found.general, own, scale.domain_spreads[domain])
            by_domain[domain] += [square] * (len(found.evidence) > 1)
            here = [row for row in rows if row[1].domain == domain]
            claims = [(bench.ability(score.value), w) for score, bench, w in here if not score.independent]
            if claims:
                claimed = pooled(Normal(reading.mean, reading.variance / w) for reading, w in claims)
                claimed, square = deviated(true, claimed, scale.maker_spread)
                by_maker.append(square)
            for score, bench, weight in here:
                points[score.benchmark].append(
                    (true if score.independent else claimed, bench.linear(score.value), weight)
                )
    return replace(
        scale,
        domain_spreads={domain: math.sqrt(statistics.fmean(squares)) for domain, squares in by_domain.items()},
        maker_spread=max(math.sqrt(statistics.fmean(by_maker)), LEAST_MAKER_SPREAD),
        benchmarks={name: regressed(name, bench, points[name]) for name, bench in scale.benchmarks.items()},
    )


def regressed(name, bench, points):
    """Weighted least squares of a benchmark's scores on abilities that are themselves uncertain."""
    if not points:
        return bench
    rows = [(x, y.mean, weight / y.variance) for x, y, weight in points]
    total = sum(w for _, _, w in rows)
    mean_x, mean_y = sum(w * x.mean for x, _, w in rows) / total, sum(w * y for _, y, w in rows) / total
    xy = sum(w * (x.mean - mean_x) * (y - mean_y) for x, y, w in rows)
    xx = sum(w * ((x.mean - mean_x) ** 2 + x.variance) for x, _, w in rows)
    if name != ANCHOR:
        prior = SLOPE_SPREAD**-2 if bench.percent else 0
        slope = max((xy + prior * USUAL_SLOPE) / (xx + prior), LEAST_SLOPE)
        bench = replace(bench, slope=slope, centre=mean_x - mean_y / slope)
    if name == KNOWN_NOISE:
        return bench
    squares = NOISE_WEIGHT * (USUAL_NOISE * bench.slope) ** 2
    for x, y, weight in points:
        own = bench.noise**2 / y.variance  # the part of the residual that is not sampling error
        residual = (y.mean - bench.slope * (x.mean - bench.centre)) ** 2 + bench.slope**2 * x.variance
        squares += own**2 * weight * residual + (1 - own) * bench.noise**2
    return replace(bench, noise=math.sqrt(squares / (len(points) + NOISE_WEIGHT)))


def fitted(scale, models, rounds):
    for _ in range(rounds):
        scale = improved(scale, models)
    return scale


def left_out(scale, models, rounds=8):
    """For each model with both kinds of score, yield its ability by its makers' scores and by the independent ones.

    The benchmarks are fitted again without the model's independent scores, starting from the whole fit.
    """
    for key, scores in models.items():
        claimed, checked = ([score for score in scores if score.independent == kind] for kind in (False, True))
        if claimed and checked:
            without = fitted(scale, {**models, key: claimed}, rounds)
            guess = place(claimed, without)
            for domain, truth in place(checked, without).evidence.items():
                yield key, domain, guess.ability({domain: 1}, without), truth


def points_lost(scale, benchmark, baseline, score):
    bench = scale.benchmarks.get(benchmark, USUAL)
    return bench.ability(baseline).mean - bench.ability(score).mean


def quant_losses(scale):
    """Yield the model, whether the task is coding, the estimated divergence and the points lost, for each score."""
    for task in TASKS["quants"]:
        entry = catalogue.match(task["model"])
        entry = replace(entry, files=entry.files | TASKS["files"].get(entry.name, {}))
        for quant, score in task["scores"].items():
            lost = points_lost(scale, task["benchmark"], task["baseline"], score)
            yield entry.name, task["coding"], quality_of(entry.layout(quant)).loss, lost


def fitted_toll(rows):
    """Least squares, in which the error is taken to grow with the toll."""

    def with_power(power):
        points, error = {}, 0
        for coding in True, False:
            own = [(loss**power, lost, 1 / (0.2 + loss) ** 2) for _, kind, loss, lost in rows if kind == coding]
            points[coding] = sum(w * x * y for x, y, w in own) / sum(w * x * x for x, _, w in own)
            error += sum(w * (y - points[coding] * x) ** 2 for x, y, w in own)
        return error, power, points

    _, power, points = min(with_power(power / 20) for power in range(10, 31))
    tolls = [(points[coding] * loss**power, lost) for _, coding, loss, lost in rows]
    misses = sorted(abs(math.log(max(lost, 0.1) / toll)) for toll, lost in tolls if toll > 4)
    by_use = {"agent": points[True], "chat": points[False], "documents": points[False]}
    return Toll(by_use, power, math.exp(misses[int(0.8 * len(misses))]))


def toll_errors(rows):
    """Yield the error in points of each score, with the toll fitted to the other models."""
    for name, own in itertools.groupby(sorted(rows), key=lambda row: row[0]):
        toll = fitted_toll([row for row in rows if row[0] != name])
        for _, coding, loss, lost in own:
            yield loss, toll.points["agent" if coding else "chat"] * loss**toll.power - lost


def write(scale):
    def rounded(value):
        if isinstance(value, dict):
            return {key: rounded(item) for key, item in value.items()}
        return float(f"{value:.4g}") if isinstance(value, float) else value

    def flow(value):
        return yaml.safe_dump(value, default_flow_style=True, sort_keys=False, width=200).splitlines()[0]

    path, fields = paths.RESOURCES / "ability.yaml", rounded(msgspec.to_builtins(scale))
    lines = [f"{key}: {flow(fields[key])}" for key in ("domain_spreads", "maker_spread", "toll")]
    lines += ["benchmarks:", *(f"  {name}: {flow(bench)}" for name, bench in fields["benchmarks"].items())]
    chosen = path.read_text(encoding="utf-8").partition("\ndomain_spreads:")[0]
    path.write_text("\n".join([chosen, *lines, ""]), encoding="utf-8")


def report(scale, models):
    rows = list(left_out(scale, models))
    print(f"{sum(map(len, models.values()))} scores of {len(models)} models on {len(scale.benchmarks)} benchmarks")
    print("Independent scores left out: models, mean error, bias, share within the range, correlation")
    for domain in *sorted({row[1] for row in rows}), "all":
        pairs = [(guess, truth) for _, kind, guess, truth in rows if domain in (kind, "all")]
        errors = [guess.mean - truth.mean for guess, truth in pairs]
        inside = [abs(a.mean - b.mean) <= DEVIATIONS * math.sqrt(a.variance + b.variance) for a, b in pairs]
        alike = statistics.correlation([guess.mean for guess, _ in pairs], [truth.mean for _, truth in pairs])
        figures = statistics.fmean(map(abs, errors)), statistics.fmean(errors), statistics.fmean(inside), alike
        print("  {:12} {:3} {:5.1f} {:+5.1f} {:5.0%} {:5.2f}".format(domain, len(pairs), *figures))
    worst = sorted(rows, key=lambda row: -abs(row[2].mean - row[3].mean))[:3]
    print("  worst:", "; ".join(f"{key}, {domain}, {a.mean - b.mean:+.0f}" for key, domain, a, b in worst))

    errors = list(toll_errors(list(quant_losses(scale))))
    for title, heavy in ("up to a noticeable loss", False), ("with a heavy loss", True):
        own = [abs(error) for loss, error in errors if (loss >= 0.2) == heavy]
        print(f"Toll with each model left out, {title}: {len(own)} scores, mean error {statistics.fmean(own):.1f}")

    for scheme, tasks in TASKS["efforts"].items():
        for effort in tasks[0][2]:
            lost = [points_lost(scale, benchmark, top, others[effort]) for benchmark, top, others in tasks]
            least, most = min(lost), max(lost)
            print(f"Effort {scheme} {effort}: loses {statistics.median(lost):.0f}, from {least:.0f} to {most:.0f}")

    places = {
        entry.name: place(models[key], scale)
        for entry in catalogue.bundled()
        if (key := model_key(entry.name)) in models
    }
    print(f"{'':32}", *(f"{use:>9}" for use in scale.uses))
    for name, found in sorted(places.items(), key=lambda item: -item[1].ability(scale.uses["agent"], scale).mean):
        abilities = (found.ability(shares, scale) for shares in scale.uses.values())
        print(f"{name:32}", *(f"{mean:5.0f} ±{DEVIATIONS * math.sqrt(variance):2.0f}" for mean, variance in abilities))


def main():
    scale, models = SCALE, published()
    if "--fit" in sys.argv:
        scale = fitted(scale, models, 400)
        scale = replace(scale, toll=fitted_toll(list(quant_losses(scale))))
        write(scale)
    report(scale, models)


if __name__ == "__main__":
    main()
