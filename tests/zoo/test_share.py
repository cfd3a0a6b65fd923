from pathlib import Path

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from llamadial.app.presets.library import preset_from
from llamadial.base.privacy import public_traceback, scrubbed
from llamadial.config.config import Config
from llamadial.config.options import OPTIONS
from llamadial.zoo.format.listing import bundled
from llamadial.zoo.format.preset import Measurement, ModelFile, Preset, dump_preset
from llamadial.zoo.importers import read_configs
from llamadial.zoo.lint import check
from llamadial.zoo.share import share
from llamadial.zoo.store.private import is_secret, masked, with_own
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
    assert share(with_own(preset, preset.config)).preset == preset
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


def test_a_post_has_a_plain_command_and_a_line_of_hardware_and_speed():
    preset = next(entry.preset for entry in bundled().entries if entry.preset.name == "gpt-oss 20B at 32k on a 9070 XT")
    readable = share(preset).markdown.partition("```yaml")[0]
    (command,) = read_configs(readable)
    assert command.config.flags == {"model": preset.model.file, **preset.flags}
    assert [line for line in readable.splitlines() if "RX 9070 XT (16 GB)" in line and "148 tok/s" in line]


def test_a_post_copied_from_the_page_without_its_fences_imports_too():
    shared = share(bundled().entries[0].preset)
    assert [one.preset for one in read_configs(shared.markdown.replace("```yaml", "").replace("```", ""))] == [
        shared.preset
    ]


KEYS = """export OPENAI_APIKEY=SEKRET01 HFTOKEN=SEKRET02 MYSQL_PWD=SEKRET03 HTTPS_PROXY=http://bob:SEKRET04@proxy.corp:3128
export GITHUB_PAT=SEKRET05 LLAMA_ARG_API_KEY=SEKRET06 ALL_PROXY=bob:SEKRET07@proxy.corp:1080 CUDA_VISIBLE_DEVICES=0
llama-server -m /m/a.gguf -c 4096 --api-key SEKRET08 SEKRET09 --bearer SEKRET10 --rpc worker.corp:5000 \\
  --mmproj-url 'https://s3.corp/mm.gguf?X-Amz-Signature=SEKRET11&sig=SEKRET12' --mcp-servers-json '{"K":"SEKRET13"}'
"""


@pytest.mark.parametrize("allowed", [False, True])
def test_an_imported_script_is_shared_without_its_keys(cli, tmp_path, caplog, allowed):
    (script := tmp_path / "keys.sh").write_text(KEYS)
    held = cli("import", script, "--dry-run", "--json")["configs"][0]["held_back"]
    cli("import", script, *(["--allow", ",".join(held)] if allowed else []))
    text = cli("zoo", "share", "a")
    assert "SEKRET" not in text and ".corp" not in text
    assert "ctx-size: 4096" in text and "CUDA_VISIBLE_DEVICES" in text
    assert not [name for name in ("HTTPS_PROXY", "--mmproj-url", "--rpc", "import noted") if name not in caplog.text]


def test_what_was_refused_is_not_shared(cli, tmp_path, caplog):
    (script := tmp_path / "a.sh").write_text("llama-server -m a.gguf --host 0.0.0.0 --props --fork-flag 3")
    cli("import", script, "--allow", "fork-flag")
    assert read_configs(cli("zoo", "share", "a"))[0].preset.flags == {"fork-flag": "3"}
    assert "Left out: --host, --props." in caplog.text


UNSAFE_FLAGS = [
    name for name, one in OPTIONS.items() if one.kind == "text" and one.role not in ("tuning", "prompt", "model")
]


@given(
    st.from_regex(r"[a-z]{3,9}-x", fullmatch=True) | st.sampled_from(UNSAFE_FLAGS),
    st.from_regex(r"[A-Z][A-Z_]{2,12}_X", fullmatch=True),
    st.sampled_from(["{}", "http://a:{}@b", "https://b/c.gguf?sig={}", "https://huggingface.co/a/b?x={}", '["{}"]']),
    st.from_regex(r"[0-9a-zA-Z]{8,20}7", fullmatch=True),
)
def test_no_name_or_form_gets_a_value_out_or_past_the_check(tmp_path_factory, flag, variable, form, secret):
    value, folder = form.format(secret), tmp_path_factory.getbasetemp()
    for config in Config({flag: value}), Config(env={variable: value}):
        bare = Preset(name="A", model=ModelFile(file="a.gguf"), notes=f"It needs {value}")
        shared = share(with_own(bare, config))
        assert secret not in shared.markdown and shared.removed
        assert errors_in(msgspec.structs.replace(bare, flags=config.flags, env=config.env), folder)
        assert not errors_in(shared.preset, folder)


def test_the_screen_has_stars_for_keys():
    flags = {"api-key": "k", "bearer": "k", "mmproj-url": "https://a:k@b/c?sig=k", "override-tensor": "(?:a)?b=CPU"}
    assert masked(Config(flags, {"HFTOKEN": "k", "A": "b"})) == Config(
        {**flags, "api-key": "***", "bearer": "***", "mmproj-url": "https://a:***@b/c?***"},
        {"HFTOKEN": "***", "A": "b"},
    )


def test_a_bug_report_has_the_code_and_none_of_the_users_text(tmp_path):
    secret = "open" + "sesame"
    try:
        try:
            (tmp_path / secret).read_text()
        except OSError:
            int(secret)
    except ValueError as error:
        report = public_traceback(error)
    assert secret not in report and tmp_path.name not in report.replace("test_a_bug_report_has_the_code", "")
    assert "FileNotFoundError: No such file" in report and "int(secret)\nValueError" in report
