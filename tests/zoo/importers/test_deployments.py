"""Servers that run as services: in Kubernetes, Docker, launchd, systemd and llama-swap."""

import pytest

from llamadial.config.argv import to_args
from llamadial.errors import UserError
from llamadial.zoo.importers import read_configs, scope

CONFIG_MAP = """apiVersion: v1
kind: ConfigMap
metadata:
  name: llm
data:
  MODEL: a.gguf
  CTX_SIZE: "4"
  run.sh: |
    exec llama-server -m "/m/$MODEL" -c "$CTX_SIZE" "$@"
"""
POD = """apiVersion: v1
kind: Pod
metadata:
  name: {{ .Release.Name }}
spec:
  initContainers:
    - name: fetch
      image: alpine
      command: [sh, -c, "fetch -m /m/$(MODEL) -c 1 -t 1"]
  containers:
    - name: llm
      image: ghcr.io/ggml-org/llama.cpp:server
      volumeMounts:
        - {name: disk, mountPath: /m/}
        - {name: disk, mountPath: /one.gguf, subPath: b.gguf}
        - {name: claim, mountPath: /claimed}
        - {name: scripts, mountPath: /scripts}
      SETTINGS
  volumes:
    - {name: disk, hostPath: {path: /srv}}
    - {name: claim, persistentVolumeClaim: {claimName: big}}
    - {name: scripts, configMap: {name: llm}}
"""
CHART_VALUES = """apiVersion: helm.toolkit.fluxcd.io/v2
spec:
  values:
    containers:
      app:
        image: {repository: ghcr.io/ggml-org/llama.cpp, tag: server}
        env: {FILE: a.gguf}
        args: [-m, /m/$(FILE), -c, 4]
"""
ALL = "envFrom: [{configMapRef: {name: llm}}]"
ONE = "env: [{name: C, valueFrom: {configMapKeyRef: {name: llm, key: CTX_SIZE}}}, {name: D, value: $(C)0}]"
PLIST = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>ProgramArguments</key>
  <array>
    <!-- <string>--mlock</string> -->
    {}
  </array>
  <key>WorkingDirectory</key><string>/srv</string>
  <key>EnvironmentVariables</key>
  <dict><key>LLAMA_ARG_CTX_SIZE</key><string>4</string></dict>
</dict>
</plist>
"""


def pod(*settings):
    return POD.replace("SETTINGS", "\n      ".join(settings))


def plist(*words):
    return PLIST.format("".join(f"<string>{word}</string>" for word in words))


def flags(one):
    words = to_args(one.config)
    return dict(zip(words[::2], words[1::2], strict=True))


@pytest.mark.parametrize(
    ("settings", "meant"),
    [
        ([ALL, "args: [-m, /m/$(MODEL), -c, $(CTX_SIZE)]"], {"-m": "/srv/a.gguf", "-c": "4"}),
        ([ALL, ONE, "args: [-m, /one.gguf, -c, $(D)]"], {"-m": "/srv/b.gguf", "-c": "40"}),
        (
            [ALL, "command: [sh, -c]", "args: ['llama-server -m /m/$MODEL -c ${N:-4}']"],
            {"-m": "/srv/a.gguf", "-c": "4"},
        ),
        ([ALL, "command: [/scripts/run.sh, -np, '2']"], {"-m": "/srv/a.gguf", "-c": "4", "-np": "2"}),
    ],
)
def test_a_pod_takes_values_from_config_maps_and_paths_from_volumes(settings, meant):
    manifests = pod(*settings), CONFIG_MAP
    guide = "".join(f"Apply this:\n\n```yaml\n{text}```\n" for text in manifests)
    for text, filename in ("---\n".join(manifests), "a.yaml"), ("---\n".join(manifests), ""), (guide, "README.md"):
        assert [(flags(one), one.unresolved) for one in read_configs(text, filename)] == [(meant, ())]


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("docker run -v /srv/a.gguf:/m.gguf:ro llama.cpp:server -m /m.gguf -c 4", "/srv/a.gguf"),
        ("docker run --mount type=bind,src=/srv/a.gguf,dst=/m.gguf llama.cpp:server -m /m.gguf -c 4", "/srv/a.gguf"),
        ("docker run -v /srv:/m llama.cpp:server -m /models/a.gguf -c 4", "/models/a.gguf"),
        ("[Container]\nImage=llama.cpp:server\nVolume=/srv/a.gguf:/m.gguf\nExec=-m /m.gguf -c 4", "/srv/a.gguf"),
        (CHART_VALUES, "/m/a.gguf"),
        ('{"containers": [{"image": "llama.cpp:server", "command": "-m /a.gguf -c 4"}]}', "/a.gguf"),
        (plist("llama-server", "-m", "a.gguf"), "/srv/a.gguf"),
        (plist("/bin/sh", "-c", "M=a.gguf &amp;&amp; exec llama-server -m $M"), "/srv/a.gguf"),
        (plist("/opt/start.sh", "-m", "/a.gguf"), "/a.gguf"),
        (f"Save this:\n\n```xml\n{plist('llama-server', '-m', '/a.gguf')}```", "/a.gguf"),
        (f"#!/bin/sh\nM=/a.gguf\ncat > a.plist <<END\n{plist('$HOME/llama-server', '-m', '$M')}END\n", "/a.gguf"),
        ("[Service]\nEnvironment=LLAMA_ARG_MODEL=/a.gguf\nExecStart=/opt/start.sh -c 4", "/a.gguf"),
        ("models:\n  a:\n    cmd: env LLAMA_ARG_MODEL=/a.gguf python3 -m wrap -c 4 --port ${PORT}", "/a.gguf"),
    ],
)
def test_a_service_gives_its_model_as_the_host_names_it(text, meant):
    assert [(flags(one), one.unresolved) for one in read_configs(text)] == [({"-m": meant, "-c": "4"}, ())]


@pytest.mark.parametrize(
    ("text", "model", "named"),
    [
        (pod(ALL, "args: [-m, /m/$(MODEL), -c, '4']"), "", "the ConfigMap llm"),
        (pod("args: [-m, /m/a.gguf, -c, '{{ .Values.size }}']"), "/srv/a.gguf", ".Values.size"),
        (pod("args: [-m, /claimed/a.gguf]"), "a.gguf", "the volume claim"),
        ("docker run -v $FILE:/m.gguf llama.cpp:server -m /m.gguf -c 4", "", "$FILE"),
        ("docker run -v weights:/m llama.cpp:server -m /m/a.gguf", "a.gguf", "the volume weights"),
    ],
)
def test_what_only_the_host_or_the_cluster_knows_is_named(text, model, named):
    (one,) = read_configs(text)
    assert one.config.get("model") == model
    assert named in " ".join(one.unresolved)


def test_other_tools_read_the_same_variables_and_are_no_wrappers():
    with pytest.raises(UserError, match="No llama-server configuration"):
        read_configs("[Service]\nEnvironment=LLAMA_ARG_MODEL=/a.gguf\nExecStart=/opt/llama-bench")


def test_a_broken_property_list_is_refused_with_its_line():
    with pytest.raises(UserError, match=r"property list is broken: .*line 8"):
        read_configs(plist("llama-server</array>"), "a.plist")


@pytest.mark.parametrize("value", ["a: b", "x #1 y #2", "one # two -c 3 # x", "a ^ -c 3 ^ b", "a -> b"])
@pytest.mark.parametrize(
    "form",
    [
        "llama-server -m a.gguf --alias '{}' -c 4",
        "llama-server -m a.gguf -c 4 \\\n  --alias '{}'",
        'Mine: llama-server -m a.gguf --alias "{}" -c 4',
        '[Service]\nExecStart=llama-server -m a.gguf --alias "{}" -c 4',
        '[a]\nmodel = a.gguf\nalias = "{}" ; why\nc = 4',
        'models:\n  a:\n    cmd: llama-server -m a.gguf --alias "{}"\n      -c 4\n    ttl: 1',
        "services:\n  a:\n    image: llama.cpp:server\n    command: -m a.gguf --alias '{}' -c 4  # why",
    ],
)
def test_a_quoted_value_stays_whole(form, value):
    (one,) = read_configs(form.format(value))
    assert flags(one) == {"-m": "a.gguf", "--alias": value, "-c": "4"}


@pytest.mark.parametrize("filename", ["", "a.sh", "a.bat", "a.ps1"])
def test_plain_lines_do_not_use_up_the_allowance_for_expansion(filename, monkeypatch):
    monkeypatch.setattr(scope, "MAX_STEPS", 1000)
    lines = "".join(f"echo {number}\n" for number in range(2000))
    assert flags(*read_configs(f"{lines}llama-server -m a.gguf\n", filename)) == {"-m": "a.gguf"}
