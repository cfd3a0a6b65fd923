"""`llamadial connect` and `selftest`, for a prepared launch and for a running server."""

TINY = "tiny-dense-Q8_0"


def test_a_prepared_launch_gives_one_conversation_s_context_and_hides_its_key(cli, server_binary, skeleton):
    flags = "--", "-m", skeleton(TINY), "-c", 8192, "-np", 2, "--port", 9001, "--api-key", "hush", "--alias", "coder"
    told = cli("connect", "codex", "--json", *flags)
    assert (told["base_url"], told["model"], told["context"]) == ("http://127.0.0.1:9001/v1", "coder", 4096)
    assert "hush" not in str(told) and "needs 32,768 or more" in told["warnings"][0]
    assert "hush" in cli("connect", "codex", "--show-key", *flags)


def test_a_running_server_is_found_by_its_name_or_address(cli, server_binary, skeleton):
    assert "No server" in cli("selftest", status=2)
    flags = "-c", 1024, "-np", 2, "-t", 1, "--port", 0, "--api-key", "hush"
    (server,) = cli("start", skeleton(TINY), "--json", "--", *flags)["servers"]
    told = cli("connect", "aider", server["name"].upper(), "--json", "--show-key")
    assert (told["base_url"], told["api_key"], told["context"]) == (f"{server['url']}/v1", "hush", 512)
    tested = cli("selftest", "--url", server["url"], "--api-key", "hush", "--json", status=1)
    checks = {one["id"]: one["status"] for one in tested["checks"]}
    assert (tested["sound"], checks["answer"], checks["system"], checks["cache"]) == (False, "fail", "pass", "pass")
