"""What a server reported, as text and as JSON."""

from collections.abc import Sequence
from dataclasses import asdict

from llamadial.cli.output import print_json, table_lines
from llamadial.config.config import Config
from llamadial.errors import UserError
from llamadial.fit.findings import Finding
from llamadial.server.diagnose.breakdown import OUTCOMES, TITLES, Breakdown, time_text
from llamadial.server.diagnose.from_log import fix_text
from llamadial.server.diagnose.shape import compare, value_text
from llamadial.server.facts import Facts

_PARTS = ("weights_mib", "cache_mib", "compute_mib", "projector_mib", "draft_mib")
_LISTED_REQUESTS = 10


def facts_json(facts: Facts, findings: Sequence[Finding], recent: Sequence[Breakdown] = ()) -> dict[str, object]:
    """Return the JSON of `llamadial log`. Under a router, the latest model is at the top and each is in `models`."""
    models = {name: _load_json(child) for name, child in facts.children.items()}
    return _load_json(facts.serving) | {
        "models": models,
        "findings": [finding.as_json() for finding in findings],
        "recent": [_breakdown_json(breakdown) for breakdown in recent],
    }


def _breakdown_json(breakdown: Breakdown) -> dict[str, object]:
    totals = {"seconds": breakdown.seconds, "predicted_seconds": breakdown.predicted_seconds}
    return asdict(breakdown) | {"model": breakdown.model or None} | totals


def _load_json(facts: Facts) -> dict[str, object]:
    load, gpus, host = facts.load, facts.gpus(), facts.host()
    return {
        "model": load.model,
        "build": facts.version,
        "shape": asdict(load.shape),
        "flash_attn": load.flash_attn,
        "cache_types": load.cache_types,
        "gpu_layers": load.layers[0] if load.layers else None,
        "gpus": [
            {
                "device": device,
                "name": facts.cards[device].name or None if device in facts.cards else None,
                **{part: getattr(gpus[device], part) if gpus else None for part in _PARTS},
                "overhead_mib": None,  # no log reports the driver's overhead
                "need_mib": round(gpus[device].need_mib, 2) if gpus else None,
            }
            for device in facts.devices()
        ],
        "host": host and {part: round(getattr(host, part), 2) for part in (*_PARTS[:3], "need_mib")},
        "requests": [asdict(request) for request in facts.requests],
    }


def print_facts(
    facts: Facts, findings: Sequence[Finding], config: Config | None = None, recent: Sequence[Breakdown] = ()
) -> None:
    for name, one in (facts.children or {"": facts}).items():
        if heading := " · ".join(filter(None, [name, one.load.model, one.version])):
            print(heading, end="\n\n")
        _print_shape(one, config)
        _print_buffers(one)
        _print_speed(one)
    print_recent(recent)
    print_findings(findings)


def print_recent(recent: Sequence[Breakdown]) -> None:
    """Print where the time of the last requests went, and explain the slowest of them."""
    listed = [breakdown for breakdown in recent if breakdown.phases][-_LISTED_REQUESTS:]
    if not listed:
        return
    kinds = [kind for kind in TITLES if any(phase.kind == kind for one in listed for phase in one.phases)]
    predicted = any(one.predicted_seconds for one in listed)
    table = [["Request", *(TITLES[kind] for kind in kinds), "Total", "Predicted" if predicted else "", ""]]
    for one in listed:
        times = {phase.kind: time_text(phase.seconds) for phase in one.phases}
        forecast = time_text(one.predicted_seconds) if one.predicted_seconds else ""
        outcome = "" if one.outcome == "finished" else OUTCOMES[one.outcome]
        table.append([one.title, *(times.get(kind, "") for kind in kinds), time_text(one.seconds), forecast, outcome])
    print(*table_lines(table, right=range(1, len(kinds) + 3)), "", sep="\n")
    print_breakdown(max(listed, key=lambda one: one.seconds))


def print_breakdown(breakdown: Breakdown) -> None:
    print(f"Request {breakdown.title}: {breakdown.summary}")
    rows = [
        [f"  {TITLES[phase.kind]}", time_text(phase.seconds), phase.detail, phase.prediction_text]
        for phase in breakdown.phases
    ]
    print(*(table_lines(rows, right={1}) if rows else ()), *breakdown.unknown, "", sep="\n")


def print_request(recent: Sequence[Breakdown], number: int, as_json: bool) -> None:
    """Explain one request. Raises `UserError` if it is not among the recent ones."""
    if not (breakdown := next((one for one in recent if one.number == number), None)):
        kept = f"The recent ones are {recent[0].number} to {recent[-1].number}." if recent else "The log shows none."
        raise UserError(f"There is no request {number}. {kept}")
    if as_json:
        print_json(_breakdown_json(breakdown))
    else:
        print_breakdown(breakdown)


def print_findings(findings: Sequence[Finding]) -> None:
    for finding in findings:
        fix = f"\n  {fix_text(finding.fix)}" if finding.fix and finding.fix.changes else ""
        print(f"{finding.severity}: {finding.message}{fix}", flush=True)


def _print_shape(facts: Facts, config: Config | None) -> None:
    rows = compare(config, facts)
    if any(row.effective is not None for row in rows):
        table = []
        for row in rows:
            why = f"asked for {value_text(row.asked)}. {row.why}." if row.differs else ""
            table.append([row.title, row.key, value_text(row.effective), why])
        print(*table_lines(table, right={2}), "", sep="\n")


def _print_buffers(facts: Facts) -> None:
    if (host := facts.host()) is None:
        return
    rows = {facts.card_text(device): [getattr(use, part) for part in _PARTS] for device, use in facts.gpus().items()}
    rows["RAM"] = [host.weights_mib, host.cache_mib, host.compute_mib, 0, 0]
    header = ["MiB", *(part.removesuffix("_mib") for part in _PARTS), "total"]
    table = [[name, *(f"{mib:,.0f}" for mib in (*sizes, sum(sizes)))] for name, sizes in rows.items()]
    print(*table_lines([header, *table], right=range(1, len(header))), "", sep="\n")


def _print_speed(facts: Facts) -> None:
    last = next((request for request in reversed(facts.requests) if request.decode_tps), None)
    if last:
        prefill = f", prefill {last.prefill_tps:,.0f}" if last.prefill_tps else ""
        depth = f" at a depth of {last.depth:,}" if last.depth else ""
        print(f"Last request: decode {last.decode_tps:,.1f}{prefill} tokens a second{depth}.\n")
