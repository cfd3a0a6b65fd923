"""What Compose, llama-swap and systemd need beyond the command."""

import pytest
import yaml

from llamadial.zoo.exporters import FORMATS, Subject
from llamadial.zoo.exporters.together import together
from tests.support.scenarios import flags


def written(form, text, name="a", **subject):
    return FORMATS[form].write(Subject(name, flags(text), **subject))


def service(text, **subject):
    return yaml.safe_load(written("compose", text, **subject))["services"]["a"]


@pytest.mark.parametrize(
    ("given", "proxy"),
    [
        ("", "http://127.0.0.1:${PORT}"),
        ("--host 0.0.0.0 --api-prefix /llm/", "http://127.0.0.1:${PORT}/llm"),
        ("--host 192.168.1.5", "http://192.168.1.5:${PORT}"),
        ("--host ::1 --ssl-key-file k --ssl-cert-file c", "https://[::1]:${PORT}"),
    ],
)
def test_llama_swap_is_told_where_the_server_listens(given, proxy):
    assert yaml.safe_load(written("llama-swap", given))["models"]["a"]["proxy"] == proxy


def test_llama_swap_waits_longer_for_larger_weights_a_download_and_a_set():
    cases = {"a": ("-m a.gguf", 1000), "b": ("-m b.gguf", 100_000), "c": ("-mu http://host/c.gguf", 1000)}
    texts = {name: written("llama-swap", text, name, weights_mib=mib) for name, (text, mib) in cases.items()}
    assert [yaml.safe_load(text)["healthCheckTimeout"] for text in texts.values()] == [320, 2300, 800]
    joined = together("llama-swap", "all", texts)
    assert yaml.safe_load(joined)["healthCheckTimeout"] == 3420 and joined.count("--listen 127.0.0.1") == 1


@pytest.mark.parametrize(
    ("vendors", "gpus", "devices"),
    [({"nvidia"}, "all", None), ({"amd"}, None, ["/dev/dri"]), ({"nvidia", "intel"}, "all", ["/dev/dri"])],
)
def test_compose_gives_vulkan_each_vendors_driver(vendors, gpus, devices):
    one = service("-m a.gguf", backend="vulkan", vendors=frozenset(vendors))
    assert (one.get("gpus"), one.get("devices")) == (gpus, devices)
    assert ("graphics" in one.get("environment", {}).get("NVIDIA_DRIVER_CAPABILITIES", "")) == bool(gpus)


def test_compose_checks_the_port_and_prefix_that_the_server_has():
    one = service("--host 127.0.0.1,::1 --port 9001 --api-prefix /llm")
    assert one["healthcheck"]["test"][-1] == "http://127.0.0.1:9001/llm/health"
    assert one["ports"] == ["127.0.0.1:9001:9001", "[::1]:9001:9001"]


def test_compose_reaches_a_worker_on_loopback_and_still_listens_only_here():
    one = service("--rpc 127.0.0.1:50052")
    assert (one["network_mode"], one["command"][one["command"].index("--host") + 1]) == ("host", "127.0.0.1")
    assert "ports" not in one and "ports" in service("--rpc 10.0.0.2:50052")


def test_compose_keeps_downloads_in_a_volume_also_in_a_set():
    texts = {"a": written("compose", "-mu http://host/a.gguf"), "b": written("compose", "-m /m/b.gguf", "b")}
    whole = yaml.safe_load(together("compose", "all", texts))
    (volume,) = whole["services"]["a"]["volumes"]
    assert volume["target"] == "/root/.cache" and list(whole["volumes"]) == [volume["source"]]
    assert "volumes" not in yaml.safe_load(texts["b"])


@pytest.mark.parametrize(("given", "locks"), [("--mlock", True), ("--load-mode mmap+mlock", True), ("-c 512", False)])
def test_a_server_that_locks_its_weights_is_allowed_to(given, locks):
    assert (service(given).get("ulimits") == {"memlock": -1}) == locks
    assert ("\nLimitMEMLOCK=infinity\n" in written("systemd", given)) == locks
