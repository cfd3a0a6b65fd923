from pathlib import Path

import msgspec
import pytest
from hypothesis import given

from llamadial.app.presets.library import preset_from
from llamadial.base.privacy import scrubbed
from llamadial.config.config import Config
from llamadial.zoo.format.listing import bundled
from llamadial.zoo.format.preset import Measurement, ModelFile, Preset, dump_preset
from llamadial.zoo.importers import read_configs
from llamadial.zoo.lint import check
from llamadial.zoo.share import share
from llamadial.zoo.store.private import is_secret
from tests.support.configs import texts


@pytest.fixture(autouse=True)
def named_user(monkeypatch):
    monkeypatch.setattr("getpass.getuser", lambda: "zelda")


def test_nothing_personal_leaves_and_the_rest_does():
    home = Path.home()
    flags = {
        "model": str(home / "models/a-Q4_K_M.gguf"),
        "ctx-size": "8192",
        "api-key": "opensesame",
        "host": "192.168.1.5",
        "chat-template-file": str(home / "zelda.d/chat.jinja"),
        "alias": "zelda-opensesame",
        "fork-cache": "/mnt/zelda/cache",
    }
    env = {"HF_TOKEN": "hf_abcdefghijkl", "MY_PASSWORD": "hunter22", "CUDA_VISIBLE_DEVICES": "0"}
    measured = Measurement(kind="measured", decode_tps=41.5, note=f"log in {home}")
    preset = preset_from("Zelda's daily", Config(flags, env), measurements=[measured])
    shared = share(msgspec.structs.replace(preset, notes=r"Key opensesame, in C:\Users\Zelda Z\llm"))
    for text in shared.yaml, shared.markdown:
        assert not [word for word in (str(home), "zelda", "sesame", "hf_abc", "hunter", "192.") if word in text.lower()]
        assert "41.5" in text
    assert shared.preset.model.file == "a-Q4_K_M.gguf"
    assert shared.preset.flags.keys() == {"ctx-size", "chat-template-file", "alias"}
    assert shared.preset.env == {"CUDA_VISIBLE_DEVICES": "0"}
    assert {"--api-key", "--host", "HF_TOKEN", "part of --alias"} <= set(shared.removed)


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("/home/ann/m/a.gguf", "~/m/a.gguf"),
        ("/mnt/c/Users/Ann B/a.gguf", "~/a.gguf"),
        ("https://ann:pw@example.com/?token=abc&x=1", "https://(removed)@example.com/?token=(removed)&x=1"),
        ("Authorization: Bearer abc", "Authorization: Bearer (removed)"),
        ("q8_0 on CUDA0, 9 tokens", "q8_0 on CUDA0, 9 tokens"),
    ],
)
def test_scrubbing(text, left):
    assert scrubbed(text) == left


def errors_in(preset, folder):
    (folder / "a.yaml").write_text(dump_preset(preset), "utf-8")
    return [problem for problem in check(folder / "a.yaml")[1] if problem.severity == "error"]


@pytest.mark.parametrize("around", ["{}", "It's: \t{} # é", "one\n{}\ntwo"])
@pytest.mark.parametrize(
    "form",
    [
        '--api-key "{}" -c 1',
        "--api-key '{}'",
        '--api-key "{}',
        "--api_key {}",
        "--api-key={}",
        "--api-key {0},{0} -c 1",
        '--api-key "{0}, {0}"',
        "--api-key \\\n  {}",
        '["--api-key", "{}"]',
        "--hf-token {}",
        "hf_token={}",
        '{{"bos_token":"<s>","access_token":"{}"}}',
        "add_bos_token=bool:false,my_token=str:{}",
        "https://example.com/?token={}&x=1",
    ],
)
def test_a_key_in_the_notes_fails_the_check_until_it_is_shared(form, around, tmp_path):
    preset = Preset(name="A", model=ModelFile(file="a.gguf"), notes=around.format(form.format("s3cr3t")))
    assert errors_in(preset, tmp_path)
    assert share(preset).preset.notes.count("(removed)") == 1
    assert "s3cr3t" not in share(preset).markdown
    assert not errors_in(share(preset).preset, tmp_path)


def test_a_key_in_a_comment_fails_the_check(tmp_path):
    (tmp_path / "a.yaml").write_text("llamadial: 1\nname: A  # --api-key 's3cr3t'\n")
    assert [problem for problem in check(tmp_path)[1] if "holds a key" in problem.message]


def test_a_models_own_tokens_are_no_secret(tmp_path):
    flags = {
        "override-kv": "tokenizer.ggml.add_bos_token=bool:false,tokenizer.ggml.add_eos_token=bool:true",
        "chat-template-kwargs": '{"bos_token":"<s>","eos_token":"END","think_token":"<think>"}',
        "max-draft-tokens": "8",
    }
    notes = "time-to-first-token: 0.3 s, with --api-key-file keys.txt"
    preset = Preset(name="A", model=ModelFile(file="a.gguf"), flags=flags, env={"CUDA_MAX_TOKENS": "1"}, notes=notes)
    assert share(preset).preset == preset
    assert not errors_in(preset, tmp_path)


def test_an_unknown_name_tells_a_key_from_a_count():
    keys = ["MY_TOKEN", "TOKEN_2", "api-tokens", "MAX_API_TOKEN", "max-tokens-password"]
    counts = ["max-draft-tokens", "GGML_CUDA_MAX_TOKENS", "token-budget", "eos-token"]
    assert list(filter(is_secret, keys + counts)) == keys


def test_the_model_keeps_its_name_unless_that_holds_a_long_key():
    model = ModelFile(name="Zelda 8B", file="Llama-3.1-Zelda-8B-Q8_0.gguf", quant="Q8_0")
    flags = {"api-key": "llama,q8_0,opensesame"}
    shared = share(Preset(name="A", model=model, draft=ModelFile(file="opensesame.gguf"), flags=flags)).preset
    assert (shared.model, shared.draft.file) == (model, "(removed).gguf")


def test_every_bundled_preset_imports_back_whole_from_a_post():
    for entry in bundled().entries:
        shared = share(entry.preset)
        quoted = "".join(f"> {line}\n" for line in shared.markdown.splitlines())
        assert shared.preset.measurements == entry.preset.measurements
        for text in shared.yaml, shared.markdown, f"Here's mine:\n\n{shared.markdown}\nHave fun!", quoted:
            assert [one.preset for one in read_configs(text)] == [shared.preset]


@given(texts, texts)
def test_any_notes_and_values_survive_a_post(notes, value):
    notes = f"{notes}\n```\n> $ llama-server -m other.gguf ‑c 1\n[code]<pre>\n"
    shared = share(Preset(name="llama-server -c 1", notes=notes, flags={"alias": value}))
    assert [one.preset for one in read_configs(shared.markdown)] == [shared.preset]


def test_a_post_copied_from_the_page_without_its_fences_imports_too():
    shared = share(bundled().entries[0].preset)
    assert [one.preset for one in read_configs(shared.markdown.replace("```yaml", "").replace("```", ""))] == [
        shared.preset
    ]
