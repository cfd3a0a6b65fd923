"""Each client program's settings, for one model and for a set."""

import ast
import json
import shlex
import tomllib
from dataclasses import replace
from urllib.parse import urljoin

import pytest
import yaml

from llamadial.zoo.exporters.clients import CLIENT_TOOLS, Connection

ODD = Connection("Zoë’s: #1", "http://127.0.0.1:9", 'a "b" \\c', "k'e\"y $x", 65536)
CHAT = Connection("Coder", "http://127.0.0.1:8080", "coder", "hush-1", 65536, vision=True)
SMALL = Connection("Small", "http://127.0.0.1:3000", "small", "hush-2", 8192)
EMBED = Connection("Embedder", "http://127.0.0.1:8082", "embedder", "hush-3", 512, purpose="embed")
RERANK = Connection("Ranker", "http://127.0.0.1:8083", "ranker", None, 512, purpose="rerank")
SET = Connection.joined([EMBED, CHAT, RERANK, SMALL])


def variables(text):
    return dict(word.split("=", 1) for word in shlex.split(text))


READERS = {
    **dict.fromkeys(["opencode", "claude-code", "qwen-code", "cline", "zed"], (json.loads,)),
    "codex": (tomllib.loads,),
    "continue": (yaml.safe_load,),
    "aider": (yaml.safe_load, json.loads),
    "open-webui": (variables,),
    "openai": (lambda text: [node.value for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Constant)],),
}


def settings(tool, server):
    return [read(file.text) for read, file in zip(READERS[tool], CLIENT_TOOLS[tool].write(server), strict=True)]


def leaves(tree):
    parts = tree.values() if isinstance(tree, dict) else tree if isinstance(tree, list) else None
    return [tree] if parts is None else [leaf for part in parts for leaf in leaves(part)]


@pytest.mark.parametrize("tool", CLIENT_TOOLS)
def test_any_key_reads_back_from_each_tool_s_settings(tool):
    values = leaves(settings(tool, ODD))
    assert ODD.api_key in values or tool == "zed"  # it keeps no key in its settings
    assert {ODD.address, ODD.base_url, f"{ODD.base_url}/"} & set(values)


@pytest.mark.parametrize("tool", CLIENT_TOOLS)
def test_a_set_gives_each_tool_the_models_that_it_can_use_and_hides_every_key(tool):
    text = str(settings(tool, SET))
    assert CHAT.address in text
    assert (EMBED.address in text) == (RERANK.address in text) == (tool in ("continue", "open-webui", "openai"))
    assert (SMALL.address in text) == (tool not in ("claude-code", "codex", "cline", "aider"))
    assert "hush" not in str(CLIENT_TOOLS[tool].write(SET.with_keys_as("KEY")))


def test_models_behind_one_address_share_a_provider_and_the_chat_model_is_the_default():
    routed = Connection.joined([replace(member, address=CHAT.address) for member in (EMBED, CHAT, SMALL)])
    (opencode,) = settings("opencode", routed)
    assert opencode["model"] == "llama-server/coder"
    assert {name: list(one["models"]) for name, one in opencode["provider"].items()} == {
        "llama-server": ["coder", "small"]
    }
    assert CLIENT_TOOLS["zed"].warnings(routed) == [
        "A conversation with Small gets 8,192 tokens, and Zed needs 32,768 or more."
    ]


def test_continue_reranks_through_a_provider_that_reads_results():
    (model,) = settings("continue", RERANK)[0]["models"]
    assert (model["provider"], model["roles"]) == ("cohere", ["rerank"])
    assert urljoin(model["apiBase"], "rerank") == f"{RERANK.address}/v1/rerank"


def test_claude_code_is_kept_from_compacting_at_once():
    for context, short in (32768, True), (49152, False):
        server = replace(CHAT, context=context)
        assert ("DISABLE_AUTO_COMPACT" in settings("claude-code", server)[0]["env"]) == short
        assert bool(CLIENT_TOOLS["claude-code"].warnings(server)) == short


def test_open_webui_gets_a_port_that_no_model_has():
    (names,) = settings("open-webui", SET)
    assert names["PORT"] == "3001" and "serve --port 3001" in CLIENT_TOOLS["open-webui"].write(SET)[0].where
    assert names["OPENAI_API_KEYS"] == "hush-1;hush-2"
    assert names["RAG_EXTERNAL_RERANKER_URL"] == f"{RERANK.address}/v1/rerank"


def test_zed_and_qwen_code_name_the_variable_of_each_server_s_key():
    keys = {"LLAMA_SERVER_API_KEY": "hush-1", "LLAMA_SERVER_2_API_KEY": "hush-2"}
    assert variables(CLIENT_TOOLS["zed"].write(SET)[0].where.partition(" or set ")[2]) == keys
    (qwen,) = settings("qwen-code", SET)
    assert qwen["env"] == keys and [model["envKey"] for model in qwen["modelProviders"]["openai"]] == list(keys)
