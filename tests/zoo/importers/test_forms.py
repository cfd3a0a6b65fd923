"""The rules that hold across languages: commands known by their flags, tables of settings, and programs' values."""

import json

import pytest

from llamadial.config.argv import to_args
from llamadial.errors import UserError
from llamadial.zoo.importers import read_configs


def commands(text, filename):
    return [" ".join(to_args(one.config)) for one in read_configs(text, filename)]


PYTHON_CLASS = """import argparse, os, subprocess
from pathlib import Path

ROOT = Path.home() / "models"

class Server:
    def __init__(self, model, layers=99):
        self.model, self.layers = model, layers

def build(args):
    cmd = [os.environ.get("BIN", "llama-server"), "-m", str(ROOT / args.model)]
    cmd += ["-c", f"{args.ctx * 1024}"]
    if args.flash:
        cmd.extend(["-fa", "on"])
    if not args.flash:
        cmd.append("--mlock")
    return cmd

def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--model", default="a.gguf")
    parser.add_argument("-c", "--ctx", type=int, default=8)
    parser.add_argument("--flash", action="store_true")
    cmd = build(parser.parse_args())
    print(" ".join(cmd))
    subprocess.Popen(cmd).wait()

if __name__ == "__main__":
    main()
"""
PYTHON_TABLE = """import subprocess, sys
MODELS = {"a": {"path": "a.gguf", "ctx": 1}, "b": {"path": "b.gguf", "ctx": 2}}
chosen = MODELS[sys.argv[1]]
subprocess.run(["llama-server", "-np", "3", "-m", chosen["path"], "-c", str(chosen["ctx"])])
"""
PYTHON_CHANGES = """import subprocess
cmd = ["llama-server", "-m", "a.gguf"]
cmd.insert(1, "--jinja")
subprocess.run([*(str(word) for word in cmd), "-c", "1"])
"""
NIX_MAPPED = """{ lib, ... }:
let size = "small"; sizes = { small = 2; }; files = { a = "a.gguf"; b = "b.gguf"; }; in {
  units = lib.mapAttrs (name: file: {
    args = [ "llama-server" ] ++ lib.flatten [ [ "-m" file ] [ "-c" (toString sizes.${size}) ] [ "-np" "1" ] ];
  }) files;
}
"""
NIX_FUNCTION = """{ pkgs, lib, ... }:
let
  entry = { file, ctx ? 4096 }: {
    cmd = lib.concatStringsSep " " ([ server "--port \\${PORT}" "-m ${folder}/${file}" ] ++ [ "-c" (toString ctx) ]);
  };
  folder = "/m"; # after its use
  server = "${pkgs.llama-cpp.override { cudaSupport = true; }}/bin/llama-server";
in {
  services.llama-swap.settings.models.a = entry { file = "a.gguf"; };
  services.llama-swap.settings.models."b:9" = entry { file = "b.gguf"; ctx = 2 * 4; };
}
"""
NIX_TEXT = """{ pkgs, ... }: {
  environment.etc."swap.yaml".text = ''
    macros:
      server: ${pkgs.llama-cpp}/bin/llama-server --port ''${PORT} -ngl 9
    models:
      a:
        cmd: ''${server} -m a.gguf
  '';
}
"""
NIX_UNIT = """{ config, pkgs, lib, ... }:
with lib; let cfg = config.services.llm; in {
  options.services.llm.context = mkOption { type = types.int; default = 512; };
  config = mkIf cfg.enable {
    systemd.services.llm.serviceConfig.ExecStart = ''
      ${pkgs.llama-cpp}/bin/llama-server \\
        -m /m/a.gguf -c ${toString cfg.context}
    '';
  };
}
"""
NIX_ROUTER = """services.llama-cpp = {
  enable = true;
  modelsPreset = { "*" = { flash-attn = "on"; }; a = { hf-repo = "x/a-GGUF"; ctx-size = 1; no-mmap = true; }; };
};
"""
MAKEFILE = """MODEL = $(DIR)/a.gguf
DIR = /m
FLAGS := -m $(MODEL)
GPU ?= 1
ifeq ($(GPU),1)
FLAGS += -ngl 99
else
FLAGS += -ngl 0
endif
CTX = 1

long: CTX = 2
short: ## serve
\t@llama-server $(FLAGS) \\
\t\t-c ${CTX} --port $${PORT:-9}
long:
\tllama-server $(FLAGS) -c $(CTX)
"""


@pytest.mark.parametrize(
    ("filename", "text", "meant"),
    [
        ("a.py", PYTHON_CLASS, ["-m ~/models/a.gguf -c 8192 --mlock"]),
        ("a.py", PYTHON_TABLE, ["-np 3 -m a.gguf -c 1", "-np 3 -m b.gguf -c 2"]),
        ("a.py", "import os\nN = 2\nos.system(f'llama-server -m a.gguf -c {N}')", ["-m a.gguf -c 2"]),
        ("a.py", "from llama_cpp import Llama\nLlama(model_path='a.gguf', n_ctx=2)", ["-m a.gguf -c 2"]),
        ("a.py", "import os\nos.system('llama-server -m %s -c %d' % ('a.gguf', 2**3))", ["-m a.gguf -c 8"]),
        ("a.py", "import os\nos.system('llama-server -m {} -c {n}'.format('a.gguf', n=2))", ["-m a.gguf -c 2"]),
        ("a.py", PYTHON_CHANGES, ["--jinja -m a.gguf -c 1"]),
        ("a.nix", NIX_MAPPED, ["-m a.gguf -c 2 -np 1", "-m b.gguf -c 2 -np 1"]),
        ("a.mk", ".PHONY: up\nup: a.gguf\n\tllama-server -m $< -c $(or $(C),2) $(if $(G),-ngl 9)", ["-m a.gguf -c 2"]),
        ("a.json", '{"model": "a.gguf", "args": {"-c": 1, "--mlock": ""}}', ["-m a.gguf -c 1 --mlock"]),
        (
            "a.json",
            '{"model": "a.gguf", "ctx": {"value": 1}, "ngl": {"value": 2, "enabled": false}}',
            ["-m a.gguf -c 1"],
        ),
        ("a.json", '{"model": "a.gguf", "rows": [{"flag": "-c", "value": 1}]}', ["-m a.gguf -c 1"]),
        ("a.ini", "[a]\nMODEL_PATH=a.gguf\nN_CTX=1\nSPEED=fast", ["-m a.gguf -c 1"]),
        ("a.nix", NIX_FUNCTION, ["-m /m/a.gguf -c 4096", "-m /m/b.gguf -c 8"]),
        ("a.json", '{"model": "a.gguf", "ctx": 2.0, "temp": 1.0}', ["-m a.gguf -c 2 --temp 1.0"]),
        ("a.nix", NIX_TEXT, ["-ngl 9 -m a.gguf"]),
        ("a.nix", NIX_UNIT, ["-m /m/a.gguf -c 512"]),
        ("a.nix", NIX_ROUTER, ["-fa on -hf x/a-GGUF -c 1 --no-mmap"]),
        ("Makefile", MAKEFILE, ["-m /m/a.gguf -ngl 99 -c 1 --port 9", "-m /m/a.gguf -ngl 99 -c 2"]),
        (
            "a.json",
            '{"defaults": {"gpuLayers": 9}, "models": [{"path": "a.gguf", "extra_args": "-c 1 -np 2"},]} // mine',
            ["-ngl 9 -m a.gguf -c 1 -np 2"],
        ),
        (
            "a.json",
            '{"model": "a.gguf", "profiles": {"short": {"ctx": 1}, "long": {"ctx": 2}}}',
            ["-m a.gguf -c 1", "-m a.gguf -c 2"],
        ),
        ("a.json", '{"model": {"path": "a.gguf"}, "server": {"n_ctx": 1, "device": "cuda"}}', ["-m a.gguf -c 1"]),
        ("a.json", '{"fast": ["-m", "a b.gguf", "-c", 1]}', ["-m a b.gguf -c 1"]),
        ("a.toml", '[[model]]\nmodel_path = "a.gguf"\ntensor_split = [3, 1]', ["-m a.gguf -ts 3,1"]),
        (
            "a.kcpps",
            '{"model": [], "model_param": "a.gguf", "quantkv": 1, "flashattention": true, "maingpu": -1}',
            ["-m a.gguf -ctk q8_0 -ctv q8_0 -fa on"],
        ),
        ("Modelfile", "FROM hf.co/x/a-GGUF:Q4_0\nPARAMETER temperature 0.6", ["-hf x/a-GGUF:Q4_0 --temp 0.6"]),
        ("a.ini", "[a]\nmodel = a.gguf\nextra = -c 1 -ngl 2", ["-m a.gguf -c 1 -ngl 2"]),
        ("a.sh", "./llama-sever --jinja -m a.gguf", ["--jinja -m a.gguf"]),
        ("a.sh", "nice -n 5 ./engine --port 9 --model=a.gguf -c 1", ["--port 9 -m a.gguf -c 1"]),
        ("a.sh", "sudo /opt/llama serve -hf x/a -c 1", ["-hf x/a -c 1"]),
        ("a.txt", "I start it with lama-server -m a.gguf -c 1 and it works.", ["-m a.gguf -c 1"]),
        ("a.txt", "Mine is llama serve -hf x/a -c 1 these days.", ["-hf x/a -c 1"]),
        ("a.txt", "Mine: llama-server \\ -m a.gguf \\ -c 1".replace(" ", "\xa0 "), ["-m a.gguf -c 1"]),
        ("a.txt", "llama-server.exe ^ -m a.gguf ^ -c 1", ["-m a.gguf -c 1"]),
        ("a.txt", "llama-server -m a.gguf # the model -c 1 # not much -ngl 2", ["-m a.gguf -c 1 -ngl 2"]),
    ],
)
def test_a_form_reads_the_same_as_a_file_pasted_and_in_a_post(filename, text, meant):
    assert commands(text, filename) == meant
    if not filename.endswith(".ini"):
        assert commands(text, "") == meant
        assert commands(f"Here is mine:\n\n```\n{text}\n```\n", "") == meant


@pytest.mark.parametrize(
    ("filename", "text", "named"),
    [
        ("a.py", "cmd = ['llama-server', '-m', 'a.gguf']\nif probe():\n  cmd += ['-c', '1']\nrun(cmd)", "-c 1"),
        ("a.py", "run(['llama-server', '-m', 'a.gguf', '-t', str(os.cpu_count())])", "os.cpu_count()"),
        ("a.nix", '{ model = "a.gguf"; extraFlags = [ "-c" (toString cfg.size) ]; }', "cfg.size"),
        ("a.nix", '{ model = "a.gguf"; extraFlags = cfg.flags; }', "cfg.flags"),
        ("a.mk", "include my.mk\nup:\n\tllama-server -m a.gguf -t $(shell nproc)", "$(shell nproc)"),
        ("a.mk", "include my.mk\nup:\n\tllama-server -m a.gguf", "my.mk"),
        ("a.py", "cmd = ['llama-server', '-m', 'a.gguf']\ncmd.remove(x)\nrun(cmd)", "remove()"),
        ("a.ini", "[a]\nMODEL=a.gguf\nSPEED=fast", "SPEED"),
        ("a.kcpps", '{"model_param": "a.gguf", "smartcontext": true, "quiet": false}', ": smartcontext."),
        ("Modelfile", 'FROM a.gguf\nSYSTEM """Be\nPARAMETER num_ctx 1"""\nPARAMETER stop "<e>"', "SYSTEM, stop"),
    ],
)
def test_what_could_not_be_read_is_listed(filename, text, named):
    (one,) = read_configs(text, filename)
    assert one.config.flags == {"model": "a.gguf"}
    assert named in " ".join(one.unresolved)


@pytest.mark.parametrize(
    ("filename", "text"),
    [
        ("a.py", "env = os.environ.copy()\nenv['GGML_A'] = '1'\nrun(['llama-server', '-m', 'a.gguf'], env=env)"),
        ("a.py", "run(['llama-server', '-m', 'a.gguf'], env=dict(os.environ, GGML_A='1'))"),
        ("a.py", "os.environ['GGML_A'] = '1'\nos.system('llama-server -m a.gguf')"),
        ("a.nix", '{ services.a.model = "a.gguf"; systemd.services.a.environment.GGML_A = "1"; }'),
        ("a.nix", '{ Environment = [ "GGML_A=1" ]; ExecStart = "llama-server -m a.gguf"; }'),
    ],
)
def test_a_launchers_variables_come_with_it(filename, text):
    (one,) = read_configs(text, filename)
    assert one.config.env | {held.name: held.value for held in one.held_back} == {"GGML_A": "1"}


def test_a_modules_own_table_of_models_is_no_router():
    (one,) = read_configs(NIX_ROUTER, "a.nix")
    assert (one.held_back, one.unresolved) == ((), ())


def test_a_model_of_ollamas_own_store_is_named_and_its_settings_kept():
    (one,) = read_configs("FROM llama3:8b\nPARAMETER num_ctx 4096")
    assert one.config.flags == {"ctx-size": "4096"}
    assert "llama3:8b" in one.unresolved[0]


@pytest.mark.parametrize(
    "line",
    ["llama cli -m a.gguf -c 1", "./mine -m a.gguf -c 1 -p hello", "git commit -m a.gguf", "ik-llama-bench -m a.gguf"],
)
def test_another_program_that_takes_a_model_is_not_the_server(line):
    with pytest.raises(UserError, match="No llama-server"):
        read_configs(line, "a.sh")


def test_a_unit_that_starts_a_router_names_its_ini():
    unit = "[Service]\nExecStart=llama-server --models-preset /etc/llm/all.ini --port 9"
    with pytest.raises(UserError, match=r"/etc/llm/all\.ini: import that file"):
        read_configs(unit, "a.service")
    assert "/etc/llm/all.ini" in read_configs(f"{unit} -c 1", "a.service")[0].unresolved[0]


def test_python_is_never_run(tmp_path):
    mark = json.dumps(str(tmp_path / "mark"))
    assert commands(f"open({mark}, 'w')\nrun(['llama-server', '-m', 'a.gguf'])", "a.py") == ["-m a.gguf"]
    assert not (tmp_path / "mark").exists()
