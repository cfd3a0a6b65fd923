"""Settings for programs that talk to the server, each in the form that its own schema or source gives."""

import json
import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple, get_args
from urllib.parse import urlsplit

import yaml

from llamadial.zoo.exporters.connection import Connection, Purpose
from llamadial.zoo.exporters.subject import Subject

__all__ = ["CLIENT_TOOLS", "ClientFile", "ClientTool", "Connection", "openai_variables", "opencode"]

_PROVIDER = "llama-server"
_AGENT_CONTEXT = 32768  # an agent's own instructions and tools can take over a third of this
# Claude Code compacts when a conversation comes within 13,000 tokens of the context less the reply's share. In a
# context of 32,768, its own instructions are already past that point.
_LARGE_AGENT_CONTEXT = 49152


class ClientFile(NamedTuple):
    where: str  # a sentence on where it goes
    text: str


@dataclass(frozen=True)
class ClientTool:
    title: str
    write: Callable[[Connection], list[ClientFile]]
    purposes: tuple[Purpose, ...] = ("chat",)
    least_context: int = 0

    def suits(self, server: Connection) -> bool:
        return any(member.purpose in self.purposes for member in server.members)

    def warnings(self, server: Connection) -> list[str]:
        if not self.suits(server):
            return [f"{self.title} needs a chat model, and this server is not one."]
        return [
            f"A conversation{f' with {chat.name}' if server.others else ''} gets {chat.context:,} tokens, "
            f"and {self.title} needs {self.least_context:,} or more."
            for chat in server.serving("chat")
            if chat.context and chat.context < self.least_context
        ]


def opencode(server: Connection) -> list[ClientFile]:
    def model(chat: Connection) -> object:
        context, output = chat.limits("OpenCode")
        return {
            "name": chat.name,
            "limit": {"context": context, "output": output},
            "modalities": {"input": ["text", "image"] if chat.vision else ["text"], "output": ["text"]},
            "attachment": chat.vision,
        }

    providers = {
        name: {
            "npm": "@ai-sdk/openai-compatible",
            "name": name,
            "options": {"baseURL": chats[0].base_url} | ({"apiKey": chats[0].key} if chats[0].api_key else {}),
            "models": {chat.model: model(chat) for chat in chats},
        }
        for name, chats in _providers(server).items()
    }
    settings = {"$schema": "https://opencode.ai/config.json", "provider": providers}
    where = "Add to ~/.config/opencode/opencode.json, or to opencode.json in your project."
    return [ClientFile(where, _json(settings | {"model": f"{_PROVIDER}/{server.model}"}))]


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
    where = "Add to .claude/settings.local.json in your project, or to ~/.claude/settings.json."
    if context < _LARGE_AGENT_CONTEXT:
        env["DISABLE_AUTO_COMPACT"] = "1"
        where += " In so short a context it would compact after every step, so that is turned off: use /compact."
    return [ClientFile(where, _json({"env": env}))]


def codex(server: Connection) -> list[ClientFile]:
    top = {"model": server.model, "model_provider": _PROVIDER, "model_context_window": server.limits("Codex")[0]}
    provider = {"name": _PROVIDER, "base_url": server.base_url, "wire_api": "responses"}
    provider |= {"experimental_bearer_token": server.api_key} if server.api_key else {}
    text = f"{_toml(top)}\n[model_providers.{_PROVIDER}]\n{_toml(provider)}"
    return [ClientFile("Put at the top of ~/.codex/config.toml.", text)]


def qwen_code(server: Connection) -> list[ClientFile]:
    keys, models = {}, []
    for provider, chats in _providers(server).items():
        keys[variable := _key_variable(provider)] = chats[0].key
        for chat in chats:
            context, output = chat.limits("Qwen Code")
            limits = {"contextWindowSize": context, "samplingParams": {"max_tokens": output}}
            model = {"id": chat.model, "name": chat.name, "envKey": variable, "baseUrl": chat.base_url}
            models.append(model | {"generationConfig": limits | {"modalities": {"image": chat.vision}}})
    settings = {
        "env": keys,
        "modelProviders": {"openai": models},
        "security": {"auth": {"selectedType": "openai"}},
        "model": {"name": server.model},
    }
    return [ClientFile("Add to ~/.qwen/settings.json.", _json(settings))]


def cline(server: Connection) -> list[ClientFile]:
    context, output = server.limits("Cline")
    kind = "openai-compatible"
    provider = {
        "provider": kind,
        "baseUrl": server.base_url,
        "apiKey": server.key,
        "model": server.model,
        "contextWindow": context,
        "maxTokens": output,
        "capabilities": ["streaming", "tools", *(["vision"] if server.vision else [])],
    }
    entry = {"settings": provider, "updatedAt": "1970-01-01T00:00:00Z"}  # its schema requires a time
    where = (
        "Add to ~/.cline/data/settings/providers.json, or enter the same values in the extension's settings "
        "under the provider OpenAI Compatible."
    )
    return [ClientFile(where, _json({"version": 1, "lastUsedProvider": kind, "providers": {kind: entry}}))]


def zed(server: Connection) -> list[ClientFile]:
    def model(chat: Connection) -> object:
        context, output = chat.limits("Zed")
        # Zed drops `capabilities` unless it has all four of these.
        can = {"tools": True, "images": chat.vision, "parallel_tool_calls": False, "prompt_cache_key": False}
        limits = {"max_tokens": context, "max_output_tokens": output}
        return {"name": chat.model, "display_name": chat.name, **limits, "capabilities": can}

    providers = _providers(server)
    listed = {
        name: {"api_url": chats[0].base_url, "available_models": list(map(model, chats))}
        for name, chats in providers.items()
    }
    default = {"provider": _PROVIDER, "model": server.model}
    settings = {"language_models": {"openai_compatible": listed}, "agent": {"default_model": default}}
    keys = _variables({_key_variable(name): chats[0].key for name, chats in providers.items()}).strip()
    where = f"Add to Zed's settings.json. Zed always wants a key: enter it in the agent's settings, or set {keys}"
    return [ClientFile(where, _json(settings))]


def continue_(server: Connection) -> list[ClientFile]:
    def model(member: Connection) -> object:
        # Continue's `openai` looks for scores under `data`. Its `cohere` reads `results`, where llama-server has them.
        provider = "cohere" if member.purpose == "rerank" else "openai"
        entry: dict[str, object] = {"name": member.name, "provider": provider, "model": member.model}
        entry |= {"apiBase": f"{member.base_url}/", "apiKey": member.key, "roles": [member.purpose]}
        if member.purpose == "chat":
            context, output = member.limits("Continue")
            entry["roles"] = ["chat", "edit", "apply"]
            entry["capabilities"] = ["tool_use", *(["image_input"] if member.vision else [])]
            entry["defaultCompletionOptions"] = {"contextLength": context, "maxTokens": output}
        return entry

    settings = {"name": _PROVIDER, "version": "1.0.0", "schema": "v1", "models": list(map(model, server.members))}
    return [ClientFile("Save as ~/.continue/config.yaml, or add the models to the one that is there.", _yaml(settings))]


def aider(server: Connection) -> list[ClientFile]:
    def model(chat: Connection) -> object:
        context, output = chat.limits("Aider")
        limits = {"max_tokens": output, "max_input_tokens": context - output, "max_output_tokens": output}
        free = {"input_cost_per_token": 0, "output_cost_per_token": 0}
        return {**limits, **free, "litellm_provider": "openai", "mode": "chat"}

    settings = {"model": f"openai/{server.model}", "openai-api-base": server.base_url, "openai-api-key": server.key}
    models = {f"openai/{chat.model}": model(chat) for chat in _providers(server)[_PROVIDER]}
    return [
        ClientFile("Add to .aider.conf.yml, in your home folder or your project.", _yaml(settings)),
        ClientFile("Add to .aider.model.metadata.json beside it.", _json(models)),
    ]


def open_webui(server: Connection) -> list[ClientFile]:
    names: dict[str, str] = {}
    if server.serving("chat"):
        chats = [chats[0] for chats in _providers(server).values()]
        plural = "S" if len(chats) > 1 else ""
        names[f"OPENAI_API_BASE_URL{plural}"] = ";".join(chat.base_url for chat in chats)
        names[f"OPENAI_API_KEY{plural}"] = ";".join(chat.key for chat in chats)
    for embedder in server.serving("embed")[:1]:
        names |= {"RAG_OPENAI_API_BASE_URL": embedder.base_url, "RAG_OPENAI_API_KEY": embedder.key}
        names |= {"RAG_EMBEDDING_ENGINE": "openai", "RAG_EMBEDDING_MODEL": embedder.model}
    for ranker in server.serving("rerank")[:1]:  # it reranks only in a hybrid search
        names |= {"RAG_EXTERNAL_RERANKER_URL": f"{ranker.base_url}/rerank", "RAG_EXTERNAL_RERANKER_API_KEY": ranker.key}
        names |= {"RAG_RERANKING_ENGINE": "external", "RAG_RERANKING_MODEL": ranker.model}
        names["ENABLE_RAG_HYBRID_SEARCH"] = "true"
    taken = {urlsplit(member.address).port for member in server.members}
    port = next(port for port in count(3000) if port not in taken)
    where = (
        f"Set these and start it with “open-webui serve --port {port}”, since its default is llama-server's port. "
        "In Docker on Linux, give it --network host; in Docker Desktop, this PC is host.docker.internal. "
        "After its first start, change them in its admin settings."
    )
    return [ClientFile(where, _variables(names | {"PORT": str(port)}))]  # its image reads PORT; its command does not


def openai_python(server: Connection) -> list[ClientFile]:
    calls = {
        "chat": 'reply = client.chat.completions.create(model=model, messages=[{"role": "user", "content": "Hello"}])\n'
        "print(reply.choices[0].message.content)",
        "embed": 'print(client.embeddings.create(model=model, input="Hello").data[0].embedding)',
        "rerank": 'body = {"model": model, "query": "Hello", "documents": ["Hi", "Tax"]}\n'
        'print(client.post("/rerank", body=body, cast_to=object))',
    }
    parts = ["from openai import OpenAI\n"]
    for member in server.members:
        limit = f"  # a conversation holds {member.context:,} tokens" if member.context else ""
        client = f"client = OpenAI(base_url={member.base_url!r}, api_key={member.key!r})"
        parts.append(f"{client}\nmodel = {member.model!r}{limit}\n{calls[member.purpose]}\n")
    return [ClientFile("Run after “pip install openai”.", "\n".join(parts))]


def openai_variables(subject: Subject) -> str:
    server, lines = Connection.of(subject), [f"# {subject.title}\n"]
    if server.context:
        lines.append(f"# Set the client's context limit to {server.context} tokens.\n")
    if server.vision:
        lines.append("# The model accepts images.\n")
    names = {"OPENAI_BASE_URL": server.base_url, "OPENAI_API_KEY": server.key, "OPENAI_MODEL": server.model}
    return "".join(lines) + _variables(names)


def _providers(server: Connection) -> dict[str, list[Connection]]:
    """Group the chat models by address, under a name for each address. The main model's is `_PROVIDER`."""
    by_address: dict[str, list[Connection]] = {}
    for chat in server.serving("chat") or [server]:
        by_address.setdefault(chat.address, []).append(chat)
    return {f"{_PROVIDER}-{n}" if n > 1 else _PROVIDER: chats for n, chats in enumerate(by_address.values(), 1)}


def _key_variable(provider: str) -> str:
    """Return the variable in which Zed looks for a provider's key."""
    return f"{provider.upper().replace('-', '_')}_API_KEY"


def _json(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False) + "\n"


def _yaml(value: object) -> str:
    return yaml.safe_dump(value, sort_keys=False, allow_unicode=True)


def _toml(values: Mapping[str, object]) -> str:
    """Write strings and integers, which TOML spells as JSON does."""
    return "".join(f"{name} = {_json(value)}" for name, value in values.items())


def _variables(values: Mapping[str, str]) -> str:
    return "".join(f"{name}={shlex.quote(value)}\n" for name, value in values.items())


CLIENT_TOOLS = {
    "opencode": ClientTool("OpenCode", opencode, least_context=_AGENT_CONTEXT),
    "claude-code": ClientTool("Claude Code", claude_code, least_context=_LARGE_AGENT_CONTEXT),
    "codex": ClientTool("Codex CLI", codex, least_context=_AGENT_CONTEXT),
    "qwen-code": ClientTool("Qwen Code", qwen_code, least_context=_LARGE_AGENT_CONTEXT),
    "cline": ClientTool("Cline", cline, least_context=_AGENT_CONTEXT),
    "zed": ClientTool("Zed", zed, least_context=_AGENT_CONTEXT),
    "continue": ClientTool("Continue", continue_, get_args(Purpose)),
    "aider": ClientTool("Aider", aider),
    "open-webui": ClientTool("Open WebUI", open_webui, get_args(Purpose)),
    "openai": ClientTool("OpenAI Python client", openai_python, get_args(Purpose)),
}
