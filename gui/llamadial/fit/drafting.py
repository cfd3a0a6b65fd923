"""How a configuration really drafts on a build, which is not always what its flags suggest."""

import re
from typing import NamedTuple

from llamadial.config import groups
from llamadial.config.argv import spec_stages
from llamadial.config.config import Config
from llamadial.fit import features
from llamadial.fit.scenario import Scenario
from llamadial.models.names import SIDECARS

WITH_MODEL = ("simple", "eagle3", "mtp", "dflash", "dspark")  # in llama.cpp's order of preference
# DFlash2 and LiliCorr are DFlash with another head (#32016), and `draft` is ik_llama.cpp's word for a draft model.
_SAME_AS = {"dflash2": "dflash", "lilicorr": "dflash", "draft": "simple"}
_NGRAM_LENGTHS = {  # the flag that sets the length of a method's drafts, and its default
    "ngram-simple": ("spec-ngram-simple-size-m", 48),
    "ngram-map-k": ("spec-ngram-map-k-size-m", 48),
    "ngram-map-k4v": ("spec-ngram-map-k4v-size-m", 48),
    "ngram-mod": ("spec-ngram-mod-n-max", 64),
    "ngram-cache": ("", 8),
}


class Drafting(NamedTuple):
    method: str | None = None  # one of `WITH_MODEL`: how a draft file or the model's own MTP blocks draft, if they do
    length: int = 0  # the most tokens that `method` drafts at once
    ngram_length: int = 0  # the most tokens that an n-gram method drafts; 0 when none is on
    p_min: float = 0  # the confidence below which `method` stops a draft early

    @property
    def longest(self) -> int:
        """The most tokens that any method drafts, or 0.

        Follows `common_speculative_n_max` in common/speculative.cpp.
        """
        return max(self.length, self.ngram_length)


def drafting_of(scenario: Scenario, config: Config) -> Drafting:
    """Return the method and lengths with which this build will draft under these flags.

    Follows `common_models_handler_apply` in common/arg.cpp. A draft file that no method uses is still loaded.
    """
    if not scenario.draft and "spec-type" not in config.flags and "spec-default" not in config.flags:
        return Drafting()
    asked = asked_methods(config)
    asked = ["none"] if "none" in asked else asked
    asked += ["ngram-mod"] if config.enabled("spec-default") else []
    ngrams = [config.integer(*_NGRAM_LENGTHS[name]) for name in asked if name in _NGRAM_LENGTHS]
    method = next((name for name in WITH_MODEL if name in asked and (scenario.draft or name == "mtp")), None)
    if scenario.draft and not method:
        if not scenario.engine.has(features.EXPLICIT_DRAFTS):
            method = "simple"
        elif any(kind.startswith("draft-") for kind in unknown_methods(config)):  # a method newer than these rules
            method = scenario.draft.draft_method or "simple"
        elif not asked and scenario.engine.has(features.INFERRED_DRAFTS):
            # With -hfd the file's name gives the method. Otherwise its header does, except for these two.
            named = "spec-draft-hf" in config.flags or scenario.draft.architecture not in ("eagle3", "gemma4-assistant")
            method = scenario.draft.draft_method if named else None
    short = scenario.engine.has(features.SHORT_DRAFTS)
    default = config.integer("draft", 3 if short else 16)
    staged = re.search(r"(?:draft|dflash|dspark|eagle3|mtp):[^:]*\bn_max=([0-9]{1,6})", config.get("spec-type"))
    length = max(int(staged[1]) if staged else config.integer("spec-draft-n-max", default), 0) if method else 0
    p_min = float(config.get("spec-draft-p-min", "0" if short else "0.75"))
    return Drafting(method, length, max([0, *ngrams]), min(max(p_min, 0), 1))


def method_named(kind: str) -> str:
    """Return the method behind one value of --spec-type, however a build spells it."""
    name = kind.partition(":")[0].removeprefix("draft-")
    return _SAME_AS.get(name, name)


def asked_methods(config: Config) -> list[str]:
    return [method_named(stage) for stage in spec_stages(config.get("spec-type"))]


def unknown_methods(config: Config) -> list[str]:
    """Return the values of --spec-type, as they are written, for which there is no rule here."""
    stages = spec_stages(config.get("spec-type"))
    return [stage for stage in stages if method_named(stage) not in ("none", *WITH_MODEL, *_NGRAM_LENGTHS)]


def sidecar_methods(config: Config) -> list[str]:
    """Return the methods of --spec-type for which a repository may have a draft head."""
    asked = [method_named(kind) for kind in config.get("spec-type").split(",") if kind.startswith("draft-")]
    return [method for method in SIDECARS if method in asked]


def draft_repo_methods(config: Config) -> list[str]:
    """Return the methods whose heads -hfd looks for, which without --spec-type is all of them.

    Follows `common_models_handler_init` in common/arg.cpp.
    """
    return sidecar_methods(config) if "spec-type" in config.flags else list(SIDECARS)


def wanted_sidecars(config: Config) -> list[str]:
    """Return the methods for which -hf also downloads a draft head. There are none if another flag names a draft."""
    return sidecar_methods(config) if groups.DRAFT.isdisjoint(config.flags) else []
