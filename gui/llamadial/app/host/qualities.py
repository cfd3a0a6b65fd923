"""Measured differences in quality, each kept with both sides' files, settings and builds."""

import time

import msgspec

from llamadial.base.stored import StoredFile
from llamadial.config import groups
from llamadial.config.argv import to_args
from llamadial.config.config import Config
from llamadial.config.paths import with_paths
from llamadial.fit.quality import Word
from llamadial.models.layout import Layout
from llamadial.server.builds.probe import Build
from llamadial.zoo.format.identity import base_name
from llamadial.zoo.format.preset import Measurement
from llamadial.zoo.format.wording import divergence

KEPT = 100
# Prefixes of the flags that change positions, and the model itself.
_OF_POSITIONS, _OF_MODEL = ("rope-", "yarn-"), ("lora", "control-vector", "override-kv")


class Side(msgspec.Struct, frozen=True):
    title: str
    model: str  # its file's name, without the extension
    size: int  # bytes of tensors, which tell two files of one name apart
    flags: dict[str, str]  # only those that change what the model predicts
    build: str
    estimated_kld: float = 0  # the estimated KL divergence from the unquantised model

    @classmethod
    def of(cls, title: str, model: Layout, given: Config, build: Build | None, estimated_kld: float = 0) -> "Side":
        flags = with_paths(given.only(_changing_predictions(given)), lambda _, path: base_name(path)).flags
        return cls(title, model.name, model.size_bytes, dict(flags), build.version if build else "", estimated_kld)

    @property
    def text(self) -> str:
        """Return a description such as `Qwen3.5-9B-Q8_0 -ctk q8_0 on b11434`."""
        return " ".join([self.model, *to_args(Config(self.flags)), "on", self.build.replace("like b", "about build ")])

    def has_settings_of(self, other: "Side") -> bool:
        return (self.model, self.size, self.flags) == (other.model, other.size, other.flags)


class QualityResult(msgspec.Struct, frozen=True):
    """How far the predictions of `other` are from those of `reference`."""

    time: float  # `time.time()`
    reference: Side
    other: Side
    text: str  # a description of the text that was read
    context: int  # the tokens in each chunk of it
    tokens: int  # how many tokens were compared
    low: float  # `low` to `high` is the 95% confidence interval of the mean KL divergence
    mid: float
    high: float
    same_top: float  # the share of tokens with the same top prediction, from 0 to 1
    word: Word
    preset: str | None = None  # the user's preset that it was added to

    @property
    def when(self) -> str:
        return time.strftime("%Y-%m-%d %H:%M", time.localtime(self.time))

    @property
    def figure(self) -> str:
        """Return the divergence with its interval, such as `0.031 (0.027 to 0.035)`."""
        return divergence(self.mid, (self.low, self.high))

    def sentences(self) -> list[str]:
        estimates = (
            f"{divergence(self.other.estimated_kld)}, and the reference {divergence(self.reference.estimated_kld)}"
        )
        return [
            f"The difference is {self.word}: a mean KL divergence of {self.figure}, "
            f"with the same top token {self.same_top:.1%} of the time.",
            f"{self.other.text} was measured against {self.reference.text}, on {self.tokens:,} tokens of {self.text}.",
            f"From the unquantised model, it is estimated to diverge by {estimates}.",
        ]

    def measurement(self) -> Measurement:
        """Return the result as the measurement that a preset stores. The name of the user's own text is left out."""
        return Measurement(
            kind="measured",
            kld=round(self.mid, 6),
            kld_range=(round(self.low, 6), round(self.high, 6)),
            same_top=round(self.same_top, 4),
            against=self.reference.text[:300],
            date=self.when[:10],
            note=f"{self.word.capitalize()}, over {self.tokens:,} tokens on llama.cpp {self.other.build}. "
            f"The estimate from the unquantised model is {divergence(self.other.estimated_kld)}.",
        )


class _Results(msgspec.Struct):
    results: list[QualityResult] = []  # the latest first


_RESULTS = StoredFile("quality.json", _Results)


def unaltered(config: Config) -> Config:
    """Return the configuration with an f16 cache, and without YaRN or any other change to the model's positions."""
    return config.without([name for name in _changing_predictions(config) if not name.startswith(_OF_MODEL)])


def _changing_predictions(config: Config) -> list[str]:
    names = [name for name in config.flags if name.startswith(_OF_POSITIONS + _OF_MODEL)]
    return names + [name for name in groups.CACHE_TYPES if config.get(name, "f16") != "f16"]


def kept_qualities() -> list[QualityResult]:
    return _RESULTS.load().results


def keep_quality(result: QualityResult) -> None:
    with _RESULTS.edit() as kept:
        kept.results = [result, *kept.results][:KEPT]


def measured_quality(model: Layout, config: Config, build: Build | None) -> QualityResult | None:
    """Return the latest result for this file and these settings.

    One that compared only two builds must match the build too.
    """
    side = Side.of("", model, config.effective(), build)
    for result in kept_qualities():
        of_builds = result.reference.has_settings_of(result.other)
        if result.other.has_settings_of(side) and not (of_builds and result.other.build != side.build):
            return result
    return None
