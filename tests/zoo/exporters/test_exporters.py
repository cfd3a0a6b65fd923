import json
import os
import shutil
import subprocess
import sys

import pytest
from hypothesis import given, settings

from llamadial.base.files import decode
from llamadial.config.argv import as_one_list, from_args, to_args
from llamadial.config.config import Config
from llamadial.errors import UserError
from llamadial.zoo.exporters import FORMATS, Subject, models_ini
from llamadial.zoo.importers import read_configs
from llamadial.zoo.trust import with_consent
from tests.support.configs import AWKWARD, ECHO, configs

LAUNCHERS = "bash", "bat", "powershell", "systemd", "compose", "llama-swap", "ini"
ADDRESS = {"host": "127.0.0.1", "port": "8081"}
PLAIN = Config(
    {"model": "/srv/my models/a.gguf", "ctx-size": "8192", "chat-template-kwargs": '{"a": "b c"}', **ADDRESS}
)


def exported(form, config, **subject):
    return decode(FORMATS[form].as_file(FORMATS[form].write(Subject("My 100% “best”", config, **subject))))


def imported(text, filename):
    (one,) = read_configs(text, filename)
    assert one.unresolved == ()
    return with_consent(one.config, one.held_back)


@pytest.mark.parametrize("form", LAUNCHERS)
@settings(max_examples=max(settings().max_examples, 100))
@given(config=configs())
def test_export_then_import_gives_the_same_configuration_or_a_reason(form, config):
    config = Config({**config.flags, **ADDRESS}, {} if form == "ini" else config.env)
    try:
        text = exported(form, config)
    except UserError as error:
        assert form not in ("bash", "systemd", "compose")
        assert "cannot" in str(error)
    else:
        same = as_one_list(config) if form == "ini" and config.outranked() else config
        assert imported(text, FORMATS[form].filename.format("x")) == same


@pytest.mark.parametrize("form", LAUNCHERS)
def test_an_export_can_be_pasted_back_alone_or_within_a_post(form):
    text = exported(form, PLAIN)
    assert imported(text, "") == PLAIN
    assert imported(f"Here's mine:\n\n```\n{text}```\n\nIt's quick.", "") == PLAIN


@pytest.mark.parametrize(
    ("form", "config", "said"),
    [
        ("ini", Config({"alias": "a;b"}), "start a comment"),
        ("ini", Config({"api-key": "k"}), "router ignores"),
        ("ini", Config({}, {"A": "1"}), "cannot set environment"),
        ("bat", Config({"alias": "a\nb"}), "line break"),
        ("bat", Config({"alias": "a" * 9000}), "8,191"),
        ("powershell", Config({}, {"A": ""}), "empty variable"),
        ("llama-swap", Config({"alias": "${x}"}), "macro"),
        ("bash", Config({}, {"A;id": "1"}), "not the name"),
        ("compose", Config({"host": "box.lan"}), "IP address"),
        ("compose", Config({"port": "0"}), "which port"),
        ("llama-swap", Config({"host": "/run/a.sock"}), "Unix socket"),
        ("openai", Config({"host": "/run/a.sock,::1"}), "Unix socket"),
        ("opencode", PLAIN, "takes the model file"),
    ],
)
def test_what_a_format_cannot_express_is_refused_with_the_reason(form, config, said):
    with pytest.raises(UserError, match=said):
        exported(form, config)


@pytest.mark.parametrize("form", LAUNCHERS)
def test_a_name_stays_text(form):
    text = FORMATS[form].write(Subject("x\nrm -rf ~ & $(id) %a% ]", PLAIN))
    assert not any(sign in text for sign in ("\nrm", "&  ", "$(id)", "%a%"))
    assert imported(text, FORMATS[form].filename.format("x")) == PLAIN


SHELLS = {
    "bash": ["bash"],
    "powershell": ["pwsh", "-NoProfile", "-ExecutionPolicy", "Bypass", "-File"],
    "bat": ["cmd", "/c"],
}


@pytest.mark.parametrize("plain", [True, False], ids=["without quotes", "all values"])
@pytest.mark.parametrize("form", [form for form, shell in SHELLS.items() if shutil.which(shell[0])])
def test_each_shell_that_is_here_passes_every_value_on_unchanged(form, plain, tmp_path):
    values = [value for value in AWKWARD if form != "bat" or "\n" not in value]
    if form == "bat" and "WINEPREFIX" in os.environ:  # Wine's cmd ignores chcp
        values = list(filter(str.isascii, values))
    values = [value for value in values if not plain or (value and '"' not in value and value[-1] != "\\")]
    (tmp_path / "echo.py").write_text(ECHO)
    flags = {"-m": "echo"} | {f"value{number}": value for number, value in enumerate(values)}  # as `python -m echo`
    config = Config(flags, {f"ECHO_{number}": value for number, value in enumerate(values) if value})
    script = tmp_path / FORMATS[form].filename.format("script")
    script.write_bytes(FORMATS[form].as_file(FORMATS[form].write(Subject("Echo", config, sys.executable))))
    done = subprocess.run([*SHELLS[form], script.name], cwd=tmp_path, capture_output=True, check=True)
    assert json.loads(done.stdout) == [to_args(config)[2:], config.env]


def test_compose_mounts_scaled_adapters():
    config = Config({"lora-scaled": "/x/l.gguf:0.5,/y/m.gguf:1", "control-vector-scaled": "/x/v.gguf:-1", **ADDRESS})
    text = exported("compose", config)
    assert "/models/l.gguf:0.5,/models2/m.gguf:1" in text
    assert "/models/v.gguf:-1" in text
    assert imported(text, "compose.yaml") == config


def test_merging_replaces_one_section_and_keeps_all_else():
    old = "; mine\n[*]\nfa = on\n\n[a] ; the small one\nc = 1\nb = 2\n\n# the big one\n[b]\nc = 2 ; why not"
    merged = models_ini.merged(old, "[a]\nctx-size = 9\n")
    assert merged == old.replace("c = 1\nb = 2", "ctx-size = 9") + "\n"
    assert models_ini.merged(merged, "[c]\nc = 3\n") == merged + "\n[c]\nc = 3\n"
    assert models_ini.merged("", "[c]\nc = 3\n") == "[c]\nc = 3\n"


def test_a_section_keeps_the_order_of_rules_that_the_router_would_change():
    text = exported("ini", from_args(["-ot", "blk.0=CUDA0", "-ncmoe", "2"]))
    assert text.splitlines()[1:] == [
        r"override-tensor = blk.0=CUDA0,blk\.(0|1)\.ffn_(up|down|gate|gate_up)_(ch|)exps=CPU"
    ]


def test_a_client_gets_the_address_the_key_and_the_limit():
    config = Config({"alias": "my model"})
    lines = exported("openai", config, slot_context=4096, address="http://127.0.0.1:9000", api_key="one").splitlines()
    assert "4096" in lines[1]
    assert lines[2:] == ["OPENAI_BASE_URL=http://127.0.0.1:9000/v1", "OPENAI_API_KEY=one", "OPENAI_MODEL='my model'"]
