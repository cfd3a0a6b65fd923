"""What a client program must know of a server, or of several that run together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from llamadial.errors import UserError
from llamadial.zoo.exporters.subject import Subject

Purpose = Literal["chat", "embed", "rerank"]

_LONGEST_REPLY = 32768


@dataclass(frozen=True)
class Connection:
    """One model, and in `others` the further models of its set, each with an address and a key of its own."""

    name: str
    address: str
    model: str
    api_key: str | None = None
    context: int | None = None  # the tokens that one conversation really gets
    vision: bool = False
    n_predict: int = -1
    purpose: Purpose = "chat"
    others: tuple["Connection", ...] = ()

    @classmethod
    def of(cls, subject: Subject) -> "Connection":
        """Describe one configuration. A single server answers to any name; a router knows its models by title."""
        config = subject.config
        if config.get("host").split(",")[0].strip().endswith(".sock"):
            raise UserError("There are no client settings: the server listens on a Unix socket, which has no URL.")
        model = config.get("alias").split(",")[0].strip() or subject.title
        purpose: Purpose = "rerank" if config.enabled("rerank") else "embed" if config.enabled("embedding") else "chat"
        about = subject.slot_context, subject.vision, config.integer("n-predict", -1), purpose
        return cls(subject.name, subject.address, model, subject.api_key, *about)

    @classmethod
    def joined(cls, members: Sequence["Connection"]) -> "Connection":
        """Combine a set's members. The first chat model becomes the main one, which clients use by default."""
        main, *others = sorted(members, key=lambda member: member.purpose != "chat")
        return replace(main, others=tuple(others))

    @property
    def members(self) -> list["Connection"]:
        return [self, *self.others]

    def serving(self, purpose: Purpose) -> list["Connection"]:
        """Return the members that serve this purpose, the main one first."""
        return [member for member in self.members if member.purpose == purpose]

    @property
    def has_key(self) -> bool:
        return any(member.api_key for member in self.members)

    def with_keys_as(self, placeholder: str) -> "Connection":
        """Return a copy in which every member's key is replaced, for a screen or a terminal."""
        others = tuple(other.with_keys_as(placeholder) for other in self.others)
        return replace(self, api_key=self.api_key and placeholder, others=others)

    @property
    def base_url(self) -> str:
        return f"{self.address}/v1"

    @property
    def key(self) -> str:
        """The key, or a dummy, since most clients insist on one."""
        return self.api_key or "none"

    def limits(self, tool: str) -> tuple[int, int]:
        """Return the context, and the part kept for a reply: at most a quarter, or an agent would compact too early."""
        if self.context is None:
            raise UserError(f"{tool} needs the context that one conversation gets, and that takes the model file.")
        return self.context, min(self.n_predict if self.n_predict > 0 else _LONGEST_REPLY, self.context // 4)
