"""The preset format. Every later release must open every earlier version, so change it only through `UPGRADES`."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from llamadial.config.config import Config
from llamadial.errors import UserError
from llamadial.hardware.machine import Backend
from llamadial.zoo.format import preset_text
from llamadial.zoo.format.identity import FLAGS, Role

# Each step takes the fields of one version, with every value still text, and returns those of the next.
UPGRADES: tuple[Callable[[dict[str, Any]], dict[str, Any]], ...] = (dict,)  # version 2 only adds measured quality
VERSION = len(UPGRADES) + 1
_SINCE_2 = frozenset({"kld", "kld_range", "same_top", "against"})  # of a measurement
WITHHELD = "(withheld)"  # stands in a file for a key or a token

Line = Annotated[str, Meta(max_length=300)]
Prose = Annotated[str, Meta(max_length=10_000)]
Amount = Annotated[float, Meta(ge=0, le=1e9)]
Count = Annotated[int, Meta(ge=0, le=2**50)]
# Not tuple[Amount, Amount]: msgspec 0.23 corrupts memory on a union of that with a bounded float.
Span = Annotated[tuple[Amount, ...], Meta(min_length=2, max_length=2)]
Rate = Annotated[Amount | Span | None, Meta(description="Tokens per second, or [low, high].")]


class Part(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class ModelFile(Part, frozen=True):
    """Which GGUF is meant, on any PC. Every field may be left out."""

    name: Annotated[Line | None, Meta(description="The model's name, where the file's does not tell it.")] = None
    repo: Annotated[str, Meta(pattern=r"^\w[\w.-]*/\w[\w.-]*$", max_length=200)] | None = None
    file: Annotated[Line | None, Meta(description="The file's name, without a folder; the first of shards.")] = None
    quant: Annotated[Line | None, Meta(description="The quant, where the file is not known.")] = None
    size: Annotated[Count | None, Meta(description="Bytes, of all shards together.")] = None

    @property
    def label(self) -> str:
        return self.file or " ".join(filter(None, (self.name or self.repo, self.quant)))


class BuildUsed(Part, frozen=True):
    """The llama.cpp that the author ran. It never chooses a program."""

    fork: Annotated[Line | None, Meta(description="A fork that the flags need, such as turboquant.")] = None
    version: Line | None = None


class CardUsed(Part, frozen=True):
    """One graphics card."""

    name: Line
    vram_mib: Count | None = None


class Hardware(Part, frozen=True):
    """The machine that the preset was tuned on, with its cards in llama.cpp's order."""

    gpus: Annotated[tuple[CardUsed, ...], Meta(max_length=64)] = ()
    backend: Backend | Literal["cpu", "metal", "sycl"] | None = None
    cpu: Line | None = None
    ram_mib: Count | None = None
    os: Line | None = None

    @property
    def label(self) -> str:
        names = [card.name for card in self.gpus]
        return f"{len(names)} × {names[0]}" if names[1:] and len(set(names)) == 1 else " + ".join(names)

    @property
    def vram_mib(self) -> int | None:
        sizes = [card.vram_mib for card in self.gpus if card.vram_mib]
        return sum(sizes) if sizes and len(sizes) == len(self.gpus) else None


class Credit(Part, frozen=True):
    """Where the configuration was published."""

    title: Line | None = None
    author: Line | None = None
    url: Annotated[str, Meta(pattern=r"^https?://\S+$", max_length=2000)] | None = None
    file: Annotated[Line | None, Meta(description="The file of a collection that it was read from.")] = None
    licence: Line | None = None


class Measurement(Part, frozen=True):
    """One result: `measured` by Llamadial, or `reported` by someone."""

    kind: Literal["measured", "reported"]
    decode_tps: Rate = None
    prefill_tps: Rate = None
    depth: Annotated[Count | None, Meta(description="Tokens in the context at the time.")] = None
    first_token_seconds: Amount | None = None
    vram_mib: Annotated[tuple[Amount, ...], Meta(description="The peak on each card.", max_length=64)] = ()
    kld: Annotated[Amount | None, Meta(description="The mean KL divergence from what `against` names.")] = None
    kld_range: Span | None = None
    same_top: Annotated[Amount | None, Meta(description="The share of tokens whose top choice is the same.")] = None
    against: Annotated[Line | None, Meta(description="The reference's model, settings and build.")] = None
    date: Line | None = None
    note: Line | None = None
    hardware: Annotated[Hardware | None, Meta(description="Given only where it is not the preset's.")] = None


class Local(msgspec.Struct, frozen=True):
    """What belongs to this PC. It is kept beside the presets and never read from one, so no file can claim it.

    `flags` and `env` hold what the user set or allowed, as (the value in the file, the real value).
    """

    flags: dict[str, tuple[str, str]] = {}
    env: dict[str, tuple[str, str]] = {}
    models: dict[Role, tuple[ModelFile, dict[str, str]]] = {}  # the identity, and the flags that named it here
    build: str | None = None  # one of the user's named builds


class Preset(Part, frozen=True):
    """A llama-server configuration that travels between PCs."""

    name: Annotated[str, Meta(min_length=1, max_length=200)]
    model: ModelFile = ModelFile()
    projector: Annotated[ModelFile | None, Meta(description="Empty means the one beside the model.")] = None
    draft: ModelFile | None = None
    flags: dict[str, str] = {}
    env: dict[str, str] = {}
    build: BuildUsed = BuildUsed()
    hardware: Hardware = Hardware()
    source: Credit = Credit()
    measurements: Annotated[tuple[Measurement, ...], Meta(max_length=500)] = ()
    notes: Prose | None = None
    local: Local | None = None

    @property
    def config(self) -> Config:
        """Return the flags and variables as the file has them: without the model, and not yet checked for trust."""
        return Config(
            {name: value for name, value in self.flags.items() if value != WITHHELD},
            {name: value for name, value in self.env.items() if value != WITHHELD},
        )

    @property
    def files(self) -> dict[Role, ModelFile]:
        return {role: file for role in FLAGS if (file := getattr(self, role)) is not None}


def load_preset(text: str) -> Preset:
    """Read a preset as untrusted: whatever it says, its `local` is None."""
    return load_with_key(text)[0]


def load_with_key(text: str) -> tuple[Preset, str | None]:
    """Return the preset, and the key under which the user's own store keeps its local part."""
    fields = preset_text.read_fields(text)
    version = preset_text.version_of(fields)
    if version > VERSION:
        raise UserError(f"This preset is of version {version}, from a newer Llamadial. Update Llamadial to open it.")
    for upgrade in UPGRADES[version - 1 :]:
        fields = upgrade(fields)
    key = fields.pop("local", None)
    return preset_text.converted(preset_text.normalised(fields), Preset), str(key) if isinstance(key, str) else None


def dump_preset(preset: Preset, key: str | None = None) -> str:
    """Write the oldest version that can hold the preset, so that as many releases as possible open it."""
    fields = msgspec.to_builtins(msgspec.structs.replace(preset, local=None))
    version = 2 if any(_SINCE_2.intersection(one) for one in fields.get("measurements", ())) else 1
    return preset_text.written({"llamadial": version, **fields, **({"local": key} if key else {})})


def json_schema() -> dict[str, Any]:
    """Return the schema of what `dump_preset` writes, for editors and other tools. `load_preset` accepts more."""
    parts = msgspec.json.schema_components([Preset], ref_template="#/$defs/{name}")[1]
    del parts["Local"]
    schema = parts.pop("Preset")
    scalars = {"type": "object", "additionalProperties": {"type": ["string", "number", "boolean"]}}
    schema["required"] = ["llamadial", "name"]
    schema["properties"] = {
        "llamadial": {"enum": list(range(1, VERSION + 1)), "description": "The version of the format."},
        **schema["properties"],
        "flags": {**scalars, "description": "llama-server's flags by their long names, without dashes."},
        "env": {**scalars, "description": "Environment variables."},
        "local": {"type": "string", "description": "Means something only in the folder where Llamadial saved it."},
    }
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema, "$defs": parts}
