"""`llamadial connect` and `selftest`, for a prepared launch and for a running server."""

import ast
import asyncio
import json
import shlex
import tomllib

import pytest
import yaml

from llamadial.zoo.exporters.clients import CLIENT_TOOLS, Connection
from tests.support.serving import asynchronous, launch_of, serving

TINY = "tiny-dense-Q8_0"
ODD = Connection("Zoë’s: #1", "http://127.0.0.1:9", 'a "b" \\c', "k'e\"y $x", 65536)
READERS = {
    "opencode": json.loads,
    "claude-code": json.loads,
    "codex": tomllib.loads,
    "continue": yaml.safe_load,
    "aider": yaml.safe_load,
    "open-webui": lambda text: dict(word.split("=", 1) for word in shlex.split(text)),
    "openai": lambda text: [node.value for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Constant)],
}


def leaves(tree):
    parts = tree.values() if isinstance(tree, dict) else tree if isinstance(tree, list) else None
    return [tree] if parts is None else [leaf for part in parts for leaf in leaves(part)]


@pytest.mark.parametrize("tool", CLIENT_TOOLS)
def test_any_key_reads_back_from_each_tool_s_settings(tool):
    values = leaves(READERS[tool](CLIENT_TOOLS[tool].write(ODD)[0].text))
    assert ODD.api_key in values and {ODD.address, ODD.base_url} & set(values)


def test_a_prepared_launch_gives_one_conversation_s_context_and_hides_its_key(cli, server_binary, skeleton):
    flags = "--", "-m", skeleton(TINY), "-c", 8192, "-np", 2, "--port", 9001, "--api-key", "hush", "--alias", "coder"
    told = cli("connect", "codex", "--json", *flags)
    assert (told["base_url"], told["model"], told["context"]) == ("http://127.0.0.1:9001/v1", "coder", 4096)
    assert "hush" not in str(told) and "needs 32,768 or more" in told["warnings"][0]
    assert "hush" in cli("connect", "codex", "--show-key", *flags)


@asynchronous
async def test_a_running_server_is_found_by_its_name_or_address(cli, server_binary, skeleton):
    assert "No server" in await asyncio.to_thread(cli, "selftest", status=2)
    async with serving(await launch_of(skeleton(TINY), "-c 1024 -np 2 --api-key hush")) as session:
        told = await asyncio.to_thread(cli, "connect", "aider", "test", "--json", "--show-key")
        assert (told["base_url"], told["api_key"], told["context"]) == (f"{session.url}/v1", "hush", 512)
        tested = await asyncio.to_thread(cli, "selftest", "--url", session.url, "--api-key", "hush", "--json", status=1)
    checks = {one["id"]: one["status"] for one in tested["checks"]}
    assert (tested["sound"], checks["answer"], checks["system"], checks["cache"]) == (False, "fail", "pass", "pass")
