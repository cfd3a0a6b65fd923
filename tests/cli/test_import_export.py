import json
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import httpx
import psutil
import pytest
import yaml

from llamadial.app.presets import library
from llamadial.app.presets.importing import raw_url
from tests.support.web import Site

STRANGER = "LD_PRELOAD=a.so llama-server -m {} -c 2048 --host 0.0.0.0 --fork-flag 3 --api-key theirs"


@pytest.fixture
def script(tmp_path, skeleton):
    (path := tmp_path / "start.txt").write_text(STRANGER.format(skeleton("tiny-dense-Q8_0").as_posix()))
    return path


def test_a_dry_run_saves_nothing(cli, script, home):
    (one,) = cli("import", script, "--dry-run", "--json")["configs"]
    assert (one["held_back"], one["unresolved"]) == (["host", "fork-flag", "api-key", "LD_PRELOAD"], [])
    assert one["flags"].keys() == {"model", "ctx-size"}
    assert not home.exists()


def test_what_is_held_back_waits_in_the_preset_and_is_exported_only_after_consent(cli, script, caplog):
    name = cli("import", script, "--json")["configs"][0]["saved_as"]
    text = cli("export", name, "-f", "bash")
    assert not [word for word in ("LD_PRELOAD", "0.0.0.0", "--fork-flag", "theirs") if word in text]
    assert "--host, --fork-flag, LD_PRELOAD" in caplog.text
    cli("zoo", "allow", name, "fork-flag")
    assert "--fork-flag 3" in cli("export", name, "-f", "bash")
    again = cli("import", script, "--allow", "host", "--json")["configs"][0]["saved_as"]
    assert again == f"{name} (2)"
    assert library.config_of(library.find_preset(again)).get("host") == "0.0.0.0"


def test_a_strangers_program_is_never_the_one_that_starts(cli, tmp_path, server_binary):
    (path := tmp_path / "a.sh").write_text("/opt/theirs/llama-server -m a.gguf -c 512")
    text = cli("export", cli("import", path, "--json")["configs"][0]["saved_as"], "-f", "bash")
    assert "theirs" not in text
    assert str(server_binary) in text


def test_an_address_is_fetched_and_credited_without_its_token(cli):
    with Site({"/post": b"<pre><code>llama-server -m a.gguf --alias &quot;a b&quot;</code></pre>"}) as site:
        (one,) = cli("import", f"{site.url}/post?token=secret", "--json")["configs"]
        assert "404" in cli("import", f"{site.url}/gone", status=2)
    assert one["flags"]["alias"] == "a b"
    assert library.find_preset(one["saved_as"]).source.url == f"{site.url}/post"
    assert raw_url("https://github.com/a/b/blob/main/run.sh#L3") == "https://raw.githubusercontent.com/a/b/main/run.sh"


def test_bad_input_gets_a_short_message(cli, tmp_path, skeleton):
    (tmp_path / "notes.txt").write_text("Nothing here.")
    assert "No llama-server configuration" in cli("import", tmp_path / "notes.txt", status=2)
    assert "Cannot read" in cli("import", tmp_path / "absent", status=2)
    assert "is a model" in cli("import", skeleton("tiny-dense-Q8_0"), status=2)
    assert "no preset" in cli("export", "absent", status=2)
    assert "--force" in cli("export", "-f", "bash", "-o", tmp_path / "notes.txt", "--", "-c", "1", status=2)


def test_opencode_gets_the_context_of_one_slot_and_images_with_a_projector(cli, skeleton):
    def model(*flags):
        words = "--", "-m", skeleton("tiny-dense-Q8_0"), "-c", "4096", "-np", "2", *flags
        (one,) = json.loads(cli("export", "-f", "opencode", *words))["provider"]["llama-server"]["models"].values()
        return one["limit"]["context"], one["modalities"]["input"]

    assert model() == (2048, ["text"])
    assert model("-kvu", "--mmproj", "eyes.gguf") == (4096, ["text", "image"])


def test_compose_speaks_to_the_images_build_and_not_to_ours(cli, server_binary):
    assert "--no-mmap" in cli("export", "-f", "bash", "--", "-m", "a.gguf", "--no-mmap")
    assert "--load-mode" in cli("export", "-f", "compose", "--", "-m", "a.gguf", "--no-mmap")


def test_a_client_gets_the_address_and_the_key_that_a_launch_would_use(cli, tmp_path, caplog):
    flags = "-m", "a.gguf", "--host", "127.0.0.1,::1", "--api-prefix", "/llm/", "--api-key-file", tmp_path / "keys"
    cli("export", "-f", "openai", "--", *flags)
    assert "No key could be read" in caplog.text
    (tmp_path / "keys").write_text("# mine\nopensesame\n")
    text = cli("export", "-f", "openai", "--", *flags)
    assert "OPENAI_BASE_URL=http://127.0.0.1:8080/llm/v1\nOPENAI_API_KEY=opensesame\n" in text
    assert "keep it to yourself" in caplog.text


def test_relative_folders_outputs_and_lists_become_absolute(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "media").mkdir()
    (tmp_path / "l.gguf").touch()
    flags = "-m a.gguf --slot-save-path fh --log-file l.log --media-path media --lora-scaled l.gguf:0.5,absent.gguf:1"
    assert set(cli("export", "-f", "ini", "--", *flags.split()).splitlines()) >= {
        "model = a.gguf",
        f"slot-save-path = {tmp_path / 'fh'}",
        f"log-file = {tmp_path / 'l.log'}",
        f"media-path = {tmp_path / 'media'}",
        f"lora-scaled = {tmp_path / 'l.gguf'}:0.5,absent.gguf:1",
    }


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")
def test_compose_mounts_the_folder_that_a_link_leads_to(cli, tmp_path):
    def link(name, target):
        for path in tmp_path / name, tmp_path / target:
            path.parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / target).touch()
        (tmp_path / name).symlink_to(tmp_path / target)
        return tmp_path / name

    def mounted(model):
        (service,) = yaml.safe_load(cli("export", "-f", "compose", "--", "-m", model))["services"].values()
        return service["volumes"][0]["source"], service["command"][service["command"].index("-m") + 1]

    assert mounted(link("links/a.gguf", "disk/b.gguf")) == (str(tmp_path / "disk"), "/models/b.gguf")
    cached = link("models--o--r/snapshots/1/c.gguf", "models--o--r/blobs/2")
    in_cache = str(tmp_path / "models--o--r"), "/models/snapshots/1/c.gguf"
    assert mounted(cached) == mounted(link("links/c.gguf", cached)) == in_cache
    first, _ = (link(f"links/d-0000{part}-of-00002.gguf", f"disk{part}/d.gguf") for part in (1, 2))
    assert "do not lie together" in cli("export", "-f", "compose", "--", "-m", first, status=2)


@contextmanager
def started(*words):
    server = psutil.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, cwd="/")
    try:
        yield server
    finally:
        for process in [*server.children(recursive=True), server]:
            process.kill()
        server.wait()


def served_shape(server, port, **query):
    while server.poll() is None:
        with suppress(httpx.TransportError):
            reply = httpx.get(f"http://127.0.0.1:{port}/props", params=query, trust_env=False, timeout=60)
            assert reply.status_code in (200, 503), reply.text
            if reply.is_success:
                return reply.json()["total_slots"], reply.json()["default_generation_settings"]["n_ctx"]
        time.sleep(0.1)
    pytest.fail("the server ended")


@pytest.mark.skipif(sys.platform == "win32", reason="needs bash")
@pytest.mark.parametrize("slots", [("-np", "3"), ("-np", "2", "-kvu")], ids=" ".join)
def test_the_script_and_models_ini_start_a_real_server_with_the_predicted_shape(
    cli, server_binary, skeleton, tmp_path, port, slots
):
    (model := tmp_path / "it's 100% $é.gguf").symlink_to(skeleton("tiny-dense-Q8_0"))
    flags = "-m", model, "-c", "2000", *slots, "-t", "1", "--port", port, "--no-mmap", "-ot", r"blk\.(0|1)\.ffn=CPU"
    flags += "--chat-template-kwargs", '{"a": "b c"}'
    shape = cli("fit", "--json", "--", *flags)["shape"]
    predicted = shape["n_parallel"], shape["n_ctx_slot"]

    cli("export", "-o", tmp_path / "start.sh", "--", *flags)
    with started(tmp_path / "start.sh") as server:
        assert served_shape(server, port) == predicted

    before = b"; mine\r\n[other]\r\nmodel = other.gguf\r\n"
    (ini := tmp_path / "models.ini").write_bytes(before)
    cli("export", "-o", ini, "--", *flags)
    assert ini.read_bytes().startswith(before)
    name = ini.read_text().split("[")[2].partition("]")[0]
    with started(server_binary, "--models-preset", ini, "--port", str(port)) as router:
        assert served_shape(router, port, model=name) == predicted
