import contextlib
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from llamadial.base.files import decode, read_text
from llamadial.errors import UserError
from llamadial.zoo.format.identity import base_name
from llamadial.zoo.importers import read_configs
from llamadial.zoo.trust import with_consent

SAMPLES = Path(__file__).parents[2] / "data/imports"
EXPECTED = json.loads(read_text(SAMPLES / "expected.json"))
COMPARED = {flag for configs in EXPECTED.values() for flags in configs for flag in flags}


def essentials(text, filename):
    try:
        found = read_configs(text, filename)
    except UserError:
        return []
    return [
        {flag: base_name(value) if flag == "model" else value for flag, value in flags.items() if flag in COMPARED}
        for flags in (one.config.flags for one in found)
    ]


def only(text, filename=""):
    (one,) = read_configs(text, filename)
    return one


@pytest.mark.parametrize("name", EXPECTED)
def test_a_sample_reads_right_as_a_file_pasted_and_saved_on_windows(name):
    text = read_text(SAMPLES / name)
    assert essentials(text, name) == EXPECTED[name]
    assert essentials(text, "") == EXPECTED[name]
    assert essentials(decode(text.replace("\n", "\r\n").encode("utf-16")), name.upper()) == EXPECTED[name]


@pytest.mark.parametrize(
    ("filename", "text", "named"),
    [
        ("a.sh", "llama-server -m a.gguf -c 1 -c $(cat size)", "$(cat size)"),
        ("a.sh", "llama-server -m a.gguf -c $WINDOW", "$WINDOW"),
        ("a.sh", "N=1k\nllama-server -m a.gguf -c ${N%k}", "${N%k}"),
        ("a.sh", "C=1\nif nvidia-smi; then C=2; fi\nllama-server -m a.gguf -c $C", "2 or 1"),
        ("a.sh", "source ./settings.sh\nllama-server -m a.gguf", "settings.sh"),
        ("a.bat", "set /p C=Context?\nllama-server -m a.gguf -c %C%", "typed in"),
        ("a.ps1", "llama-server -m a.gguf -c (Get-Content size)", "Get-Content"),
        ("a.service", "[Service]\nEnvironmentFile=/etc/l\nExecStart=llama-server -m a.gguf -c ${C}", "/etc/l"),
        ("a.yaml", "models:\n  a:\n    cmd: llama-server -m a.gguf -c ${size}", "${size}"),
        ("", "llama-server -m a.gguf -c <your context>", "<your context>"),
    ],
)
def test_what_cannot_be_worked_out_is_named_and_never_guessed(filename, text, named):
    one = only(text, filename)
    assert one.config.flags == {"model": "a.gguf"}
    assert named in " ".join(one.unresolved)


def test_nothing_is_executed(tmp_path):
    mark = (tmp_path / "mark").as_posix()
    assert only(
        f"touch {mark}\nllama-server -m a.gguf -c $(touch {mark}) -b `touch {mark}` > {mark}", "a.sh"
    ).unresolved
    assert not Path(mark).exists()


def test_each_repair_is_shown():
    repairs = " ".join(only("$ llama-server -m “a b.gguf” —ctx-size 64k --ngl=9 -fa").repairs)
    assert all(part in repairs for part in ("Typographic", "—ctx-size", "65536", "--ngl=…", "-fa on"))


def test_a_containers_paths_and_port_become_the_machines():
    one = only("docker run -p 127.0.0.1:9000:8080 -v /srv:/m llama.cpp:server -m /m/a.gguf --host 0.0.0.0")
    assert one.config.flags == {"model": "/srv/a.gguf", "host": "127.0.0.1", "port": "9000"}


@pytest.mark.parametrize("filename", ["", "a.sh", "a.bat", "a.ps1"])
@pytest.mark.parametrize(
    ("flag", "value"),
    [
        ("samplers", "top_k;top_p;min_p"),
        ("override-tensor", "attn|norm=CUDA0"),
        ("override-tensor", "([0-9]+).ffn_.*_exps.=CPU"),
        ("override-tensor", r"blk\.(1|2)\.ffn=CUDA0,up|down=CPU"),
        ("model-url", "https://example.org/a.gguf?a=1&b=2"),
    ],
)
def test_a_separator_within_an_unquoted_value_does_not_cut_the_command(filename, flag, value):
    one = only(f"llama-server -m a.gguf --{flag} {value} -c 8192", filename)
    assert with_consent(one.config, one.held_back).flags == {"model": "a.gguf", flag: value, "ctx-size": "8192"}
    assert not one.unresolved
    assert any(value in repair for repair in one.repairs) or (filename, flag) == ("a.bat", "samplers")


@pytest.mark.parametrize("end", ["|tee log", ";echo done", " | foo", " 2>&1|foo", "&", ";"])
def test_a_separator_that_ends_the_command_still_does(end):
    one = only(f"llama-server -m a.gguf -ot exps=CPU{end}", "a.sh")
    assert (one.config.get("override-tensor"), one.repairs, one.unresolved) == ("exps=CPU", (), ())


def test_what_a_separator_cuts_off_is_named_with_its_own_command():
    cut, whole = read_configs("llama-server -m a.gguf -ts 3;1 -c 8192\nllama-server -m b.gguf -ts 1,1", "a.sh")
    assert ";1 -c 8192" in cut.unresolved[0]
    assert not whole.unresolved


def test_paragraphs_of_flags_continue_a_command():
    one = only("llama-server -m a.gguf -c 8192\n\n-ngl 99\n\n-b 64 -ub 32")
    assert list(one.config.flags.values()) == ["a.gguf", "8192", "99", "64", "32"]
    assert one.repairs
    assert len(read_configs("llama-server -m a.gguf -c 1\n\n-ngl 99\n\n-m b.gguf -c 2")) == 2


@pytest.mark.parametrize("between", ["", "If that is too much for you, try these:\n\n"])
def test_flags_that_may_be_an_alternative_are_named(between):
    one = only(f"llama-server -m a.gguf -c 8192\n\n{between}-c 4096 -ngl 20")
    assert one.config.flags == {"model": "a.gguf", "ctx-size": "8192"}
    assert "-c 4096 -ngl 20" in one.unresolved[0]


_PROFILES = "case %s in\n a) M=a.gguf; C=1 ;;\n b) M=b.gguf; C=2 ;;\n *) exit 1 ;;\nesac\nllama-server -m $M -c $C"
_MENU = """set /p N=Which?
if "%N%"=="1" goto a
if "%N%"=="2" goto b
:a
set M=a.gguf
set C=1
goto run
:b
set M=b.gguf
set C=2
:run
llama-server -m %M% -c %C%"""
_SWITCH = "switch (Read-Host) { 1 { $M='a.gguf'; $C=1 } default { $M='b.gguf'; $C=2 } }\nllama-server -m $M -c $C"


@pytest.mark.parametrize(("filename", "text"), [("a.sh", _PROFILES % "$1"), ("a.bat", _MENU), ("a.ps1", _SWITCH)])
def test_a_menu_of_models_gives_a_configuration_for_each(filename, text):
    assert essentials(text, filename) == [{"model": "a.gguf", "ctx-size": "1"}, {"model": "b.gguf", "ctx-size": "2"}]


def test_a_default_profile_says_that_there_are_others():
    one = only(_PROFILES % "${1:-b}", "a.sh")
    assert one.config.flags == {"model": "b.gguf", "ctx-size": "2"}
    assert "Other branches change M, C" in one.repairs[0]


_RUN = "docker run %s llama.cpp:server -m a.gguf"
_SERVICE = "services:\n  a:\n    image: llama.cpp:server\n    command: -m a.gguf\n    %s"


@pytest.mark.parametrize(
    ("text", "cards"),
    [
        (_RUN % "--gpus all", None),
        (_RUN % "--gpus '\"device=1\"'", "1"),
        (_RUN % "--gpus '\"device=0,2,capabilities=compute\"'", "0,2"),
        (_RUN % "--gpus '\"device=2,3\"' -e CUDA_VISIBLE_DEVICES=1", "3"),
        (_RUN % "--device nvidia.com/gpu=1 --device /dev/kfd", "1"),
        (_RUN % "-e NVIDIA_VISIBLE_DEVICES=GPU-0a1b", "GPU-0a1b"),
        (_SERVICE % "deploy: {resources: {reservations: {devices: [{device_ids: ['1', '2']}]}}}", "1,2"),
        ("[Container]\nImage=llama.cpp:server\nAddDevice=nvidia.com/gpu=1\nExec=-m a.gguf", "1"),
    ],
)
def test_a_containers_choice_of_cards_is_kept(text, cards):
    one = only(text)
    assert one.config.env == ({"CUDA_VISIBLE_DEVICES": cards, "CUDA_DEVICE_ORDER": "PCI_BUS_ID"} if cards else {})
    assert (bool(one.repairs), one.unresolved) == (bool(cards), ())


@pytest.mark.parametrize("text", [_RUN % "--gpus 2", _RUN % "--gpus device=$CARD", _SERVICE % "gpus: [{count: 1}]"])
def test_a_choice_of_cards_that_names_none_is_listed(text):
    one = only(text)
    assert not one.config.env
    assert "cards" in one.unresolved[0]


@pytest.mark.parametrize(
    ("filename", "text", "model"),
    [
        ("a.sh", "cd /opt && cd l && llama-server -m ./a.gguf", "/opt/l/a.gguf"),
        ("a.sh", "cd /opt\n(cd /x; make)\npushd /y\npopd\nllama-server -m a.gguf", "/opt/a.gguf"),
        ("a.sh", "cd /opt\nllama-server -m /srv/a.gguf", "/srv/a.gguf"),
        ("a.sh", "cd /opt\nllama-server -m $MODELS/a.gguf", "a.gguf"),
        ("a.sh", "cd /opt\nLLAMA_ARG_MODEL=a.gguf bash -c 'llama-server -c 1'", "/opt/a.gguf"),
        ("a.sh", "cd /opt\ndocker run -w /m -v ./models:/m llama.cpp:server -m a.gguf", "/opt/models/a.gguf"),
        ("a.bat", 'cd /d "D:\\my ai\\"\nllama-server -m a.gguf', r"D:\my ai\a.gguf"),
        ("a.bat", 'start "" /D "D:\\ai" llama-server -m a.gguf', r"D:\ai\a.gguf"),
        ("a.ps1", "Set-Location -Path D:\\ai\nllama-server -m a.gguf", r"D:\ai\a.gguf"),
        ("a.ps1", "Start-Process llama-server '-m a.gguf' -WorkingDirectory D:\\ai", r"D:\ai\a.gguf"),
        ("a.service", "[Service]\nWorkingDirectory=%h/l\nExecStart=llama-server -m a.gguf", "~/l/a.gguf"),
    ],
)
def test_a_relative_path_is_joined_to_the_folder_that_the_server_starts_in(filename, text, model):
    assert only(text, filename).config.get("model") == model


@pytest.mark.parametrize("steps", ["cd llama.cpp", "cd $WHERE", "cd /opt; cd -", "OLD=$PWD; cd /opt"])
def test_a_path_stays_relative_to_a_folder_that_is_in_doubt(steps):
    one = only(f"{steps}\nllama-server -m a.gguf", "a.sh")
    assert one.config.get("model") == "a.gguf"
    assert "left relative" in one.unresolved[0]


@pytest.mark.parametrize(
    ("filename", "typed", "meant"),
    [
        ("a.sh", '{"enable_thinking":false}', {"enable_thinking": False}),
        ("a.sh", '{ "effort": "very high", "turns": [1, 2] }', {"effort": "very high", "turns": [1, 2]}),
        ("a.sh", "\"{'enable_thinking': False}\"", {"enable_thinking": False}),
        ("a.bat", """'{"enable_thinking": false}'""", {"enable_thinking": False}),
        ("a.sh", """'{"enable_thinking": '""", None),
    ],
)
def test_broken_json_is_mended_or_left_out(filename, typed, meant):
    one = only(f"llama-server -m a.gguf --chat-template-kwargs {typed} -c 1", filename)
    flags = with_consent(one.config, one.held_back).flags
    assert (json.loads(flags.get("chat-template-kwargs", "null")), flags["ctx-size"]) == (meant, "1")
    assert "not JSON" in " ".join(one.repairs if meant else one.unresolved)


@pytest.mark.parametrize(
    ("words", "meant"),
    [("{10..12}", "10 11 12"), ("{5..1..2}", "5 3 1"), ("{09..10}", "09 10"), ("{a,b}{1..2} c", "a1 a2 b1 b2 c")],
)
def test_a_loop_runs_over_braces(words, meant):
    one = only(f'for i in {words}; do X+=(-ot "$i=CPU"); done\nllama-server -m a.gguf "${{X[@]}}"', "a.sh")
    assert one.config.get("override-tensor") == ",".join(f"{item}=CPU" for item in meant.split())


_NOISE = [*"\"'`\\^%$(){}[]<>|&;#=!@*:-\n\t \0é", "${", "$(", "<<", "```", "if ", "set ", "&a ", "*a ", "-c ", "9" * 30]
_TEXTS = {name: read_text(SAMPLES / name) for name in EXPECTED}
_EDITS = st.lists(st.tuples(st.integers(0, 2000), st.integers(0, 30), st.sampled_from(_NOISE)), max_size=6)


@settings(max_examples=max(settings().max_examples, 300))
@given(st.sampled_from(sorted(_TEXTS)), st.sampled_from([None, "", *sorted(_TEXTS)]), _EDITS)
def test_a_damaged_text_is_read_or_refused(name, filename, edits):
    text = _TEXTS[name]
    for place, length, inserted in edits:
        place %= len(text) + 1
        text = text[:place] + inserted + text[place + length :]
    with contextlib.suppress(UserError):
        for one in read_configs(text, name if filename is None else filename):
            assert "\\x00" not in repr((one.name, one.config.flags, one.config.env, one.held_back, one.unresolved))


def doubling(first, step, last):
    return "\n".join([first, *(step.replace("@", str(n + 1)).replace("~", str(n)) for n in range(60)), last])


HOSTILE = {
    "laughs.yaml": doubling("a0: &a0 [x]", "a@: &a@ [*a~, *a~]", "services: *a60"),
    "deep.yaml": "services: " + "[" * 200_000,
    "deep-preset.yaml": "llamadial: 1\nname: x\nflags: " + "{a: " * 100_000,
    "newer.yaml": "llamadial: 999\nname: x",
    "macros.yaml": doubling("macros:\n  a0: x", "  a@: ${a~}${a~}", "models:\n  m:\n    cmd: llama-server -m ${a60}"),
    "variables.sh": doubling("a0=x", "a@=$a~$a~", "llama-server -m $a60"),
    "arrays.sh": doubling("a0=(x)", 'a@=("${a~[*]}" "${a~[*]}")', "llama-server -m $a60"),
    "functions.sh": doubling("f0() { :; }", "f@() { f~; f~; }", "f60"),
    "variables.bat": doubling("set a0=x", "set a@=%a~%%a~%", "llama-server -m %a60%"),
    "variables.ps1": doubling("$a0 = 'x'", '$a@ = "$a~$a~"', "llama-server -m $a60"),
    "tables.py": doubling("a0 = {'c': 1}", "a@ = {'x': a~, 'y': a~}", "run({'model': 'a.gguf', 'z': a60})"),
    "calls.py": doubling("def f0(): pass", "def f@(): f~(); f~()", "f60()"),
    "lists.nix": doubling("let a0 = [ 1 ];", "a@ = [ a~ a~ ];", "in a60"),
    "deep.nix": "[" * 100_000,
    "deep.json": "[" * 100_000,
    "variables.mk": doubling("a0 = x", "a@ = $(a~)$(a~)", "up:\n\tllama-server -m $(a60)"),
    "braces.sh": "for i in {1..999999999}; do :; done",
    "deep.sh": "llama-server -m " + "$(" * 100_000,
    "deep.ps1": "(" * 100_000,
    "many.ini": "".join(f"[m{number}]\nc = 1\n" for number in range(5000)),
    "oversized.txt": "llama-server -c 1 " * 100_000,
}
_CAPPED = """import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2**29, 2**29))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
from llamadial.cli.main import main
print([main(["import", file]) for file in sys.argv[1:]])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
def test_hostile_files_are_refused_under_a_cap_on_memory_and_time(tmp_path, home):
    for name, text in HOSTILE.items():
        (tmp_path / name).write_text(text)
    done = subprocess.run([sys.executable, "-c", _CAPPED, *HOSTILE], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.strip() == str([2] * len(HOSTILE)), done.stderr
    for message in done.stderr.splitlines():
        assert re.search("limit|nest|expands|newer", message)
    assert not home.exists()


@pytest.mark.parametrize(("model_key", "flag"), [("MODEL", "ctx-size"), ("model", "cpu-mask")])
def test_an_ini_key_in_capitals_is_its_own_flag_unless_all_keys_are(model_key, flag):
    [found] = read_configs(f"[a]\n{model_key} = a.gguf\nC = 4096\n", "models.ini")
    assert found.config.flags == {"model": "a.gguf", flag: "4096"}


def test_a_container_without_a_port_flag_may_listen_on_the_newer_default():
    assert only("docker run -p 127.0.0.1:9931:9931 llama.cpp:server -m a.gguf").config.get("port") == "9931"
