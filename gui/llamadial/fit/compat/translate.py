"""Rewrites flags for the chosen build, and names those that it cannot take."""

from collections.abc import Iterator
from dataclasses import replace

from llamadial.config import groups
from llamadial.config.argv import spec_stages
from llamadial.config.config import Config, Value
from llamadial.config.options import OPTIONS
from llamadial.errors import UserError
from llamadial.fit import features
from llamadial.fit.compat.spec_type import spec_type_changes
from llamadial.fit.compat.spelling import nearest_flag
from llamadial.fit.engine import Engine
from llamadial.fit.findings import Finding, Fix
from llamadial.fit.result import Estimate

Changes = dict[str, Value]
_LOAD_MODES: dict[str, Changes] = {
    "auto": {},
    "mmap": {},
    "none": {"mmap": False},
    "mlock": {"mmap": False, "mlock": True},
    "mmap+mlock": {"mlock": True},
    "dio": {"direct-io": True},
}
# Older name, newer name. Builds that have the newer one still list the older in their help, only to reject it.
_RENAMED = (("draft", "spec-draft-n-max"), ("draft-min", "spec-draft-n-min"))
_NGRAM_KINDS = ("ngram-simple", "ngram-map-k", "ngram-map-k4v")


def translated(config: Config, engine: Engine) -> tuple[Config, list[Finding]]:
    """Return the flags as this build spells them, with a finding for each change and for each flag that it lacks."""
    findings = []
    for rule in _load_mode, spec_type_changes, _renamed_flags, _fit_flags, _one_way_switches:
        try:
            changes = rule(config, engine)
            before, config = config, config.with_flags(changes)
        except UserError:  # a value that the newer flag cannot take stays as typed, and is named below
            continue
        if config != before:
            findings.append(_translation(before, config, changes))
    if config.get("fit") == "off" and not _takes_fit(engine):
        config = config.with_flags({"fit": None})  # such a build has no automatic fit, and rejects `--fit off`
    return config, [*findings, *_missing_flags(config, engine), *_missing_values(config, engine)]


def jinja_by_default(engine: Engine) -> bool:
    return "--no-jinja" in engine.flags if engine.flags else engine.has(features.JINJA_BY_DEFAULT)


def with_jinja(config: Config, engine: Engine) -> Config:
    """Return the flags with --jinja for a build where it is off by default, since a request with tools needs it.

    It is not added beside a built-in template's name, as in `--chat-template llama3`, which Jinja would take for the
    template's text.
    """
    if jinja_by_default(engine) or "jinja" in config.flags or "{" not in config.get("chat-template", "{"):
        return config
    return config.with_flags({"jinja": True}) if engine.accepts("jinja") else config


def refused(estimate: Estimate, config: Config, engine: Engine) -> Estimate:
    """Return the estimate marked invalid if the build's help lacks a flag of the translated `config`."""
    missing = next(_missing_flags(config, engine), None) if engine.flags and not estimate.problem else None
    return replace(estimate, verdict="invalid", problem=missing.message) if missing else estimate


def _load_mode(config: Config, engine: Engine) -> Changes:
    """Translate between --load-mode and the switches that it replaced. Follows their handlers in common/arg.cpp."""
    mode = config.get("load-mode")
    if not engine.accepts("load-mode"):
        return {"load-mode": None, **_LOAD_MODES[mode]} if mode in _LOAD_MODES else {}
    if all(engine.accepts(name) for name in groups.LOAD_SWITCHES if name in config.flags):
        return {}
    mapped = config.enabled("mmap", True)
    if config.enabled("direct-io"):
        meant = "dio"
    elif config.enabled("mlock"):
        meant = "mmap+mlock" if mapped else "mlock"
    else:
        meant = "mmap" if mapped else "none"
    return {**dict.fromkeys(name for name in config.flags if name in groups.LOAD_SWITCHES), "load-mode": mode or meant}


def _one_way_switches(config: Config, engine: Engine) -> Changes:
    """Drop a switch if the build has only its opposite, since the switch then just asks for the build's default."""
    changes: Changes = {}
    for name, value in config.flags.items():
        if engine.flags and (option := OPTIONS.get(name)) and option.kind == "switch" and option.negated:
            written = option.negated if value == "false" else option.flags
            if engine.flags.isdisjoint(written) and engine.accepts(name):
                changes[name] = None
    return changes


def _renamed_flags(config: Config, engine: Engine) -> Changes:
    changes: Changes = {}
    ngram = next((kind for kind in config.get("spec-type").split(",") if kind in _NGRAM_KINDS), _NGRAM_KINDS[0])
    per_kind = [(f"spec-ngram-{part}", f"spec-{ngram}-{part}") for part in ("size-n", "size-m", "min-hits")]
    for older, newer in *_RENAMED, *per_kind:
        source, target = (older, newer) if engine.accepts(newer) else (newer, older)
        if source in config.flags and engine.accepts(target):
            changes |= {source: None, target: config.get(target, config.get(source))}
    return changes


def _fit_flags(config: Config, engine: Engine) -> Changes:
    """Translate --fit-target to and from ik_llama.cpp's --fit-margin, and `-ngl all` or `auto` to a number.

    That fork, and builds from before --fit, take the layers only as a number.
    """
    changes: Changes = {}
    for source, target in ("fit-margin", "fit-target"), ("fit-target", "fit-margin"):
        if source in config.flags and not engine.accepts(source) and engine.accepts(target):
            changes |= {source: None, target: config.get(source).split(",")[0]}
    if config.get("n-gpu-layers") in ("all", "auto") and not _takes_fit(engine):
        changes["n-gpu-layers"] = 999
    return changes


def _takes_fit(engine: Engine) -> bool:
    return engine.accepts("fit") and not engine.has(features.VALUELESS_FIT)


def _translation(before: Config, after: Config, changes: Changes) -> Finding:
    old, new = (
        " ".join(_flag_text(name, one.get(name)) for name in changes if one.get(name) not in ("", other.get(name)))
        for one, other in ((before, after), (after, before))
    )
    outcome = f"{new} is used instead" if new else "it is left out, which means the same"
    return Finding(
        "flag-translated", "info", f"This build does not take {old}, so {outcome}.", Fix("Keep the change", changes)
    )


def _missing_flags(config: Config, engine: Engine) -> Iterator[Finding]:
    for name, value in config.flags.items():
        option = OPTIONS.get(name)
        unwritten = option and option.kind == "switch" and value == "false" and not option.negated
        if not unwritten and not engine.accepts(name) and not _is_unprobed(name, engine):
            where = f"It belongs to the {option.fork} fork." if option and option.fork else "It will refuse to start."
            flag = _flag_text(name, value).split()[0]
            message = f"This build has no {flag}. {where}"
            message += "" if option else f" The flag is unknown to Llamadial too.{_typo_hint(flag)}"
            yield Finding("flag-missing", "error", message, Fix(f"Remove {flag}", {name: None}))


def _missing_values(config: Config, engine: Engine) -> Iterator[Finding]:
    lacking = {
        name: kind for name, kind in config.only(groups.CACHE_TYPES).flags.items() if not _has_cache_type(engine, kind)
    }
    if lacking:
        turbo = any(kind.startswith("turbo") for kind in lacking.values())
        where = " It belongs to the TurboQuant fork." if turbo and not engine.has(features.TURBO_CACHE) else ""
        message = f"This build has no cache type {' or '.join(sorted(set(lacking.values())))}.{where}"
        yield Finding("cache-type-missing", "error", message, Fix("Use q8_0", dict.fromkeys(lacking, "q8_0")))
    kinds = spec_stages(config.get("spec-type"))
    kept = [kind for kind in kinds if kind.partition(":")[0] in engine.spec_types]
    if engine.spec_types and kept != kinds:
        message = f"This build cannot draft with {', '.join(kind for kind in kinds if kind not in kept)}."
        yield Finding("spec-type-missing", "error", message, Fix("Leave it out", {"spec-type": ",".join(kept) or None}))


def doubtful_flags(config: Config, engine: Engine) -> Iterator[Finding]:
    """Yield a finding for each flag or value that will probably be refused, by the build's help or the flag table."""
    for name, value in config.flags.items():
        option, flag = OPTIONS.get(name), _flag_text(name, value).split()[0]
        remove = Fix(f"Remove {flag}", {name: None})
        if _is_unprobed(name, engine):
            message = f"{flag} is not in this build's incomplete help. If the build lacks it, it will not start."
            yield Finding("flag-unknown", "warning", message + _typo_hint(flag), remove)
        elif option is None and not engine.flags:
            message = f"{flag} is not a flag of any llama-server known here, and a build that lacks it will not start."
            yield Finding("flag-unknown", "warning", message + _typo_hint(flag), remove)
        elif option and name not in groups.CACHE_TYPES and name != "spec-type" and not value.isdecimal():
            known = engine.choices.get(name, () if engine.flags or engine.fork else option.choices)
            if known and value not in known and engine.accepts(name):
                listed = ", ".join(choice for choice in option.choices if choice in known)
                message = f"{flag} does not take “{value[:80]}”, so the server will not start. It takes {listed}."
                yield Finding("value-missing", "error" if engine.flags else "warning", message, remove)


def _is_unprobed(name: str, engine: Engine) -> bool:
    """Return whether a build with incomplete help may take this flag, having been probed only for known flags."""
    return name not in OPTIONS and engine.has(features.INCOMPLETE_HELP) and not engine.accepts(name)


def _typo_hint(flag: str) -> str:
    return f" It may be a slip for {meant}." if (meant := nearest_flag(flag)) else ""


def _has_cache_type(engine: Engine, kind: str) -> bool:
    if engine.cache_types:
        return kind in engine.cache_types
    return engine.has(features.TURBO_CACHE) or not kind.startswith("turbo")


def _flag_text(name: str, value: str) -> str:
    """Return a flag as a message names it: in its long form, with its value."""
    option = OPTIONS.get(name)
    if option and option.kind == "switch":
        return f"--no-{name}" if value == "false" else f"--{name}"
    return f"{name if name.startswith('-') else f'--{name}'} {value}"
