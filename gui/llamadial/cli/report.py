"""An assessment as JSON and as text."""

from dataclasses import asdict
from typing import Any

from llamadial.app.launch import Launch
from llamadial.app.launch.assessment import Assessment
from llamadial.base.units import rate_text, size_text
from llamadial.cli.output import table_lines
from llamadial.config.argv import to_args
from llamadial.fit.result import HOST, GpuUse, HostUse
from llamadial.fit.solver.explain import moved_text
from llamadial.fit.speed import Speed
from llamadial.zoo.format.wording import printable

_COLUMNS = ("weights", "cache", "compute", "projector", "draft", "overhead", "need", "spare")


def report_json(assessment: Assessment, unchecked: str = "") -> dict[str, Any]:
    estimate, model = assessment.launch.estimate, assessment.launch.scenario.model
    cards = zip(assessment.launch.scenario.machine.gpus, estimate.gpus, estimate.gpu_spare_mib, strict=True)
    return {
        "verdict": estimate.verdict,
        "problem": estimate.problem or None,
        "grade": estimate.grade,
        "unchecked": unchecked or None,
        "approximate": list(estimate.approximate),
        "model": {"name": model.name, "architecture": model.architecture, "quant": model.quant},
        "shape": asdict(estimate.shape),
        "flash_attn": estimate.flash_attn,
        "cache_types": dict(zip("kv", estimate.cache_types, strict=True)),
        "gpus": [
            {"name": gpu.name, "total_mib": gpu.total_mib, "busy_mib": gpu.busy_mib, **_sizes(use, spare)}
            for gpu, use, spare in cards
        ],
        "host": _sizes(estimate.host, estimate.host_spare_mib),
        "beside": [
            {
                "name": one.name,
                "gpus_mib": [round(mib, 2) for mib in one.gpu_mib(assessment.launch.scenario.machine)],
                "host_mib": round(one.host_mib, 2),
            }
            for one in assessment.launch.scenario.neighbours
        ],
        "decode_tps": assessment.decode and assessment.decode.as_json(),
        "prefill_tps": assessment.prefill and assessment.prefill.as_json(),
        "speed_depth": min(assessment.depth, estimate.shape.n_ctx_slot or 0),
        "speed_notes": assessment.speed_notes,
        "quality": assessment.quality.as_json(),
        "findings": [finding.as_json() for finding in assessment.findings],
    }


def report_text(assessment: Assessment, unchecked: str = "") -> str:
    lines = [_verdict(assessment)]
    if assessment.launch.estimate.layers:
        lines += "", *_table(assessment), "", *_facts(assessment)
    said = {assessment.launch.estimate.problem, *assessment.launch.estimate.approximate}
    notes = [f"{f.severity.capitalize()}: {f.message}" for f in assessment.findings if f.message not in said]
    notes += [f"Approximate: {doubt}" for doubt in assessment.launch.estimate.approximate]
    notes += assessment.speed_notes
    notes += filter(None, [unchecked])
    return "\n".join([*lines, "", *notes] if notes else lines)


def _verdict(assessment: Assessment) -> str:
    estimate = assessment.launch.estimate
    where = "in RAM" if estimate.limit == HOST else f"on GPU {estimate.limit}"
    if estimate.verdict == "invalid":
        return f"Invalid: {estimate.problem}"
    if estimate.spare_mib is None:
        return "No card is used, and RAM is unknown."
    if estimate.verdict == "over":
        return f"Does not fit: {size_text(-estimate.spare_mib)} missing {where}."
    return f"{estimate.verdict.capitalize()}: {size_text(estimate.spare_mib)} spare {where}."


def _table(assessment: Assessment) -> list[str]:
    data = report_json(assessment)
    places = {f"GPU {card} {gpu['name']}": gpu for card, gpu in enumerate(data["gpus"])} | {"RAM": data["host"]}
    columns = [name for name in _COLUMNS if any(sizes.get(f"{name}_mib") for sizes in places.values())]
    rows = {f"MiB, {assessment.launch.estimate.grade}": columns} | {
        place: ["-" if (mib := sizes.get(f"{name}_mib")) is None else f"{mib:,.0f}" for name in columns]
        for place, sizes in places.items()
    }
    return table_lines([[place, *cells] for place, cells in rows.items()], right=range(1, len(columns) + 1))


def _facts(assessment: Assessment) -> list[str]:
    estimate, shape = assessment.launch.estimate, assessment.launch.estimate.shape
    slots = f"{shape.n_parallel} slots {'sharing it' if shape.kv_unified else 'dividing it'}"
    on_cards = sum(layer.device != HOST for layer in estimate.layers)
    moved, depth = moved_text(estimate), min(assessment.depth, shape.n_ctx_slot or 0)
    at = f"with {depth:,} tokens in the context" if depth else "with an empty context"
    quality = assessment.quality
    scaled = (
        f", on the scale of most models ({quality.family} measures about {quality.mid:.2g})" if quality.family else ""
    )
    return [
        f"Context  {shape.n_ctx:,} tokens, {'1 slot' if shape.n_parallel == 1 else slots}, "
        f"up to {shape.n_ctx_slot:,} for a chat; cache {'/'.join(estimate.cache_types)}",
        f"Layers   {on_cards} of {len(estimate.layers)} {f'partly on GPU, with {moved}' if moved else 'on GPU'}",
        *(
            f"Beside   {printable(one.name)}: {size_text(sum(dict(one.cards).values()))} of VRAM, "
            f"{size_text(one.host_mib)} of RAM"
            for one in assessment.launch.scenario.neighbours
        ),
        f"RAM      may grow by {size_text(estimate.host.growth_mib)} in long use",
        f"Reads    {_speed(assessment.prefill, at)}",
        *([] if assessment.launch.config.embeds else [f"Writes   {_speed(assessment.decode, at)}"]),
        f"Loss     {quality.text}, as KL divergence from this model unquantised{scaled}",
    ]


def _speed(speed: Speed | None, at: str) -> str:
    if not speed:
        return "unknown"
    return f"about {rate_text(speed.mid)} tok/s ({rate_text(speed.low)} to {rate_text(speed.high)}) {at}"


def bare_args(launch: Launch) -> list[str]:
    """Return the arguments for someone who starts the server by hand, without those that Llamadial adds for its own
    use.
    """
    added = {"verbosity", "sleep-idle-seconds"} - launch.given.flags.keys()
    return to_args(launch.config.without(added), launch.scenario.engine.flags)


def _sizes(use: GpuUse | HostUse, spare_mib: float | None) -> dict[str, float | None]:
    sizes = {**asdict(use), "need_mib": use.need_mib, "spare_mib": spare_mib}
    return {name: None if mib is None else round(mib, 2) for name, mib in sizes.items()}
