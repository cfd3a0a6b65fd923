"""Settings for programs that talk to the server, each in the form that its own documentation gives."""

import json
import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

import yaml

from llamadial.errors import UserError
from llamadial.zoo.exporters.subject import Subject

Purpose = Literal["chat", "embed", "rerank"]

_LONGEST_REPLY = 32768
_AGENT_CONTEXT = 32768  # an agent's own instructions and tools can take over a third of this


@dataclass(frozen=True)
class Connection:
    """All that a client needs to know of a server."""

    name: str
    address: str
    model: str
    api_key: str | None = None
    context: int | None = None  # the tokens that one conversation really gets
    vision: bool = False
    n_predict: int = -1
    purpose: Purpose = "chat"

    @classmethod
    def of(cls, subject: Subject) -> "Connection":
        """A server with one model answers to any name; a router knows its models by their titles."""
        config = subject.config
        if config.get("host").split(",")[0].strip().endswith(".sock"):
            raise UserError("There are no client settings: the server listens on a Unix socket, which has no URL.")
        model = config.get("alias").split(",")[0].strip() or subject.title
        purpose: Purpose = "rerank" if config.enabled("rerank") else "embed" if config.enabled("embedding") else "chat"
        about = subject.slot_context, subject.vision, config.integer("n-predict", -1), purpose
        return cls(subject.name, subject.address, model, subject.api_key, *about)

    @property
    def base_url(self) -> str:
        return f"{self.address}/v1"

    @property
    def key(self) -> str:
        """Most clients insist on one."""
        return self.api_key or "none"

    def limits(self, tool: str) -> tuple[int, int]:
        """The context, and the part of it kept for a reply. A generous one would make an agent compact early."""
        if self.context is None:
            raise UserError(f"{tool} needs the context that one conversation gets, and that takes the model file.")
        return self.context, min(self.n_predict if self.n_predict > 0 else _LONGEST_REPLY, self.context // 4)


class ClientFile(NamedTuple):
    where: str  # a sentence on where it goes
    text: str


@dataclass(frozen=True)
class ClientTool:
    title: str
    write: Callable[[Connection], list[ClientFile]]
    purposes: tuple[Purpose, ...] = ("chat",)
    is_agent: bool = False

    def warnings(self, server: Connection) -> list[str]:
        if server.purpose not in self.purposes:
            return [f"{self.title} needs a chat model, and this server is not one."]
        if self.is_agent and (server.context or _AGENT_CONTEXT) < _AGENT_CONTEXT:
            return [
                f"A conversation gets {server.context:,} tokens, and {self.title} needs {_AGENT_CONTEXT:,} or more."
            ]
        return []


def opencode(server: Connection) -> list[ClientFile]:
    context, output = server.limits("OpenCode")
    model = {
        "name": server.name,
        "limit": {"context": context, "output": output},
        "modalities": {"input": ["text", "image"] if server.vision else ["text"], "output": ["text"]},
        "attachment": server.vision,
    }
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "name": "llama-server",
        "options": {"baseURL": server.base_url} | ({"apiKey": server.api_key} if server.api_key else {}),
        "models": {server.model: model},
    }
    settings = {"$schema": "https://opencode.ai/config.json", "provider": {"llama-server": provider}}
    where = "Add to ~/.config/opencode/opencode.json, or to opencode.json in your project."
    return [ClientFile(where, _json(settings | {"model": f"llama-server/{server.model}"}))]


def claude_code(server: Connection) -> list[ClientFile]:
    context, output = server.limits("Claude Code")
    models = ["ANTHROPIC_MODEL", *(f"ANTHROPIC_DEFAULT_{size}_MODEL" for size in ("OPUS", "SONNET", "HAIKU"))]
    env = {
        "ANTHROPIC_BASE_URL": server.address,
        "ANTHROPIC_AUTH_TOKEN": server.key,
        **dict.fromkeys(models, server.model),
        "CLAUDE_CODE_MAX_CONTEXT_TOKENS": str(context),
        "CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(output),
        "CLAUDE_CODE_ATTRIBUTION_HEADER": "0",  # it changes the prompt's start, which defeats the prompt cache
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }
    return [
        ClientFile(
            "Add to .claude/settings.local.json in your project, or to ~/.claude/settings.json.", _json({"env": env})
        )
    ]


def codex(server: Connection) -> list[ClientFile]:
    top = {"model": server.model, "model_provider": "llama-server", "model_context_window": server.limits("Codex")[0]}
    provider = {"name": "llama-server", "base_url": server.base_url, "wire_api": "responses"}
    provider |= {"experimental_bearer_token": server.api_key} if server.api_key else {}
    text = f"{_assigned(top)}\n[model_providers.llama-server]\n{_assigned(provider)}"
    return [ClientFile("Put at the top of ~/.codex/config.toml.", text)]


def continue_(server: Connection) -> list[ClientFile]:
    model: dict[str, object] = {"name": server.name, "provider": "openai", "model": server.model}
    model |= {"apiBase": server.base_url, "apiKey": server.key, "roles": [server.purpose]}
    if server.purpose == "chat":
        context, output = server.limits("Continue")
        model["roles"], model["capabilities"] = (
            ["chat", "edit", "apply"],
            ["tool_use", *["image_input"] * server.vision],
        )
        model["defaultCompletionOptions"] = {"contextLength": context, "maxTokens": output}
    settings = {"name": "llama-server", "version": "1.0.0", "schema": "v1", "models": [model]}
    return [ClientFile("Save as ~/.continue/config.yaml, or add the model to the one that is there.", _yaml(settings))]


def aider(server: Connection) -> list[ClientFile]:
    (context, output), model = server.limits("Aider"), f"openai/{server.model}"
    settings = {"model": model, "openai-api-base": server.base_url, "openai-api-key": server.key}
    limits = {"max_tokens": output, "max_input_tokens": context - output, "max_output_tokens": output}
    about = {"input_cost_per_token": 0, "output_cost_per_token": 0, "litellm_provider": "openai", "mode": "chat"}
    return [
        ClientFile("Add to .aider.conf.yml, in your home folder or your project.", _yaml(settings)),
        ClientFile("Add to .aider.model.metadata.json beside it.", _json({model: limits | about})),
    ]


def open_webui(server: Connection) -> list[ClientFile]:
    names = {"OPENAI_API_BASE_URL": server.base_url, "OPENAI_API_KEY": server.key}
    if server.purpose == "embed":
        names = {f"RAG_{name}": value for name, value in names.items()}
        names |= {"RAG_EMBEDDING_ENGINE": "openai", "RAG_EMBEDDING_MODEL": server.model}
    where = (
        "Set these before its first start, or enter them in its admin settings. From Docker, this PC is "
        "host.docker.internal, and on Linux the server must then listen on 0.0.0.0."
    )
    return [ClientFile(where, _variables(names))]


def openai_python(server: Connection) -> list[ClientFile]:
    limit = f"  # a conversation holds {server.context:,} tokens" if server.context else ""
    calls = {
        "chat": 'reply = client.chat.completions.create(model=model, messages=[{"role": "user", "content": "Hello"}])\n'
        "print(reply.choices[0].message.content)",
        "embed": 'print(client.embeddings.create(model=model, input="Hello").data[0].embedding)',
        "rerank": 'body = {"model": model, "query": "Hello", "documents": ["Hi", "Tax"]}\n'
        'print(client.post("/rerank", body=body, cast_to=object))',
    }
    opening = f"client = OpenAI(base_url={server.base_url!r}, api_key={server.key!r})\nmodel = {server.model!r}{limit}"
    return [
        ClientFile(
            "Run after “pip install openai”.", f"from openai import OpenAI\n\n{opening}\n{calls[server.purpose]}\n"
        )
    ]


def openai_variables(subject: Subject) -> str:
    server, lines = Connection.of(subject), [f"# {subject.title}\n"]
    if server.context:
        lines.append(f"# Set the client's context limit to {server.context} tokens.\n")
    if server.vision:
        lines.append("# The model accepts images.\n")
    names = {"OPENAI_BASE_URL": server.base_url, "OPENAI_API_KEY": server.key, "OPENAI_MODEL": server.model}
    return "".join(lines) + _variables(names)


def _json(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False) + "\n"


def _yaml(value: object) -> str:
    return yaml.safe_dump(value, sort_keys=False, allow_unicode=True)


def _assigned(values: Mapping[str, object]) -> str:
    """As TOML, whose strings and integers are JSON's."""
    return "".join(f"{name} = {_json(value)}" for name, value in values.items())


def _variables(values: Mapping[str, str]) -> str:
    return "".join(f"{name}={shlex.quote(value)}\n" for name, value in values.items())


CLIENT_TOOLS = {
    "opencode": ClientTool("OpenCode", opencode, is_agent=True),
    "claude-code": ClientTool("Claude Code", claude_code, is_agent=True),
    "codex": ClientTool("Codex CLI", codex, is_agent=True),
    "continue": ClientTool("Continue", continue_, get_args(Purpose)),
    "aider": ClientTool("Aider", aider),
    "open-webui": ClientTool("Open WebUI", open_webui, ("chat", "embed")),
    "openai": ClientTool("OpenAI Python client", openai_python, get_args(Purpose)),
}
