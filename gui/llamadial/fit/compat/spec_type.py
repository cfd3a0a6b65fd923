"""Spells a choice of drafting for a build.

Upstream says `--spec-type draft-mtp --spec-draft-n-max 2`. Some forks say `mtp`, and ik_llama.cpp takes the options
only inside the value, as in `mtp:n_max=2`.
"""

from llamadial.config.argv import spec_stages
from llamadial.config.config import Config, Value
from llamadial.fit import features
from llamadial.fit.drafting import WITH_MODEL, method_named
from llamadial.fit.engine import Engine

# The options of a stage, each with upstream's flag and its older name. No other option is translated, so that text from
# an imported preset cannot become a path.
_OPTIONS = {
    "n_max": ("spec-draft-n-max", "draft"),
    "n_min": ("spec-draft-n-min", "draft-min"),
    "p_min": ("spec-draft-p-min",),
}
_STAGE_LENGTH = "16"  # ik_llama.cpp's default n_max, in common/common.h


def spec_type_changes(config: Config, engine: Engine) -> dict[str, Value]:
    """Return the changes with which this build drafts as the flags ask."""
    stages = [stage.partition(":")[::2] for stage in spec_stages(config.get("spec-type"))]
    stages = [(_spelling(kind, engine), options) for kind, options in stages]
    return _as_stages(config, stages) if engine.has(features.DRAFT_STAGES) else _as_flags(stages)


def _spelling(kind: str, engine: Engine) -> str:
    method = method_named(kind)
    if method not in WITH_MODEL or kind in engine.spec_types:
        return kind
    upstream, bare = f"draft-{method}", "draft" if method == "simple" else method
    if engine.spec_types:
        return next((name for name in (upstream, bare) if name in engine.spec_types), kind)
    if engine.has(features.DRAFT_STAGES) or (method == "mtp" and engine.has(features.BARE_MTP)):
        return bare
    return kind if kind.startswith("draft-") and engine.has(features.DFLASH_HEADS) else upstream


def _as_flags(stages: list[tuple[str, str]]) -> dict[str, Value]:
    changes: dict[str, Value] = {"spec-type": ",".join(kind for kind, _ in stages) or None}
    for kind, options in stages:
        for option in filter(None, options.split(",")):
            key, _, value = option.partition("=")
            if key not in _OPTIONS or method_named(kind) not in WITH_MODEL:
                return {}
            changes[_OPTIONS[key][0]] = value
    return changes


def _as_stages(config: Config, stages: list[tuple[str, str]]) -> dict[str, Value]:
    """Return the changes that move the draft flags into --spec-type, as ik_llama.cpp needs.

    N-gram stages go before a stage with a model, as `common_speculative_validate_chain` requires.
    """
    given = {key: config.get(name) for key, names in _OPTIONS.items() for name in names[::-1] if name in config.flags}
    if given and not stages and "spec-draft-model" in config.flags:
        stages = [("draft", "")]
    written = []
    for kind, options in sorted(stages, key=lambda stage: method_named(stage[0]) in WITH_MODEL):
        if method_named(kind) in WITH_MODEL:
            added = [f"{key}={value}" for key, value in given.items() if f"{key}=" not in options]
            # Several stages need a --spec-type each, and they are written that way only if the value has options.
            options = ",".join(filter(None, [options, *added])) or (f"n_max={_STAGE_LENGTH}" if stages[1:] else "")
        written.append(f"{kind}:{options}" if options else kind)
    flags = [name for names in _OPTIONS.values() for name in names if name in config.flags]
    return {"spec-type": ",".join(written) or None, **dict.fromkeys(flags)}
