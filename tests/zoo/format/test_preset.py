import json
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from llamadial import paths
from llamadial.config.argv import from_args
from llamadial.errors import UserError
from llamadial.zoo.format import listing, preset
from llamadial.zoo.format.preset import (
    BuildUsed,
    CardUsed,
    Credit,
    Hardware,
    Measurement,
    ModelFile,
    Preset,
    dump_preset,
    json_schema,
    load_preset,
    load_with_key,
)
from llamadial.zoo.lint import check

V1 = Path(__file__).parents[2] / "data/presets/v1"
EVERY_FIELD = (V1 / "every-field.yaml").read_text(encoding="utf-8")
HEAD = "llamadial: 1\nname: x\n"


def test_the_frozen_sample_of_version_1_opens():
    assert load_preset(EVERY_FIELD) == Preset(
        name="Every field",
        model=ModelFile(
            name="Example 35B",
            repo="example/Example-35B-GGUF",
            file="Example-35B-Q4_K_M-00001-of-00002.gguf",
            quant="Q4_K_M",
            size=22016023168,
        ),
        projector=ModelFile(),
        draft=ModelFile(file="Example-1B-Q8_0.gguf"),
        flags=from_args(
            [
                *("-c", "65536", "-fa", "on", "-kvu", "--no-mmap", "-ot", r"blk\.(0|1)\.ffn_.*=CUDA0,exps=CPU"),
                *("-ncmoe", "11", "-ts", "18,38", "--rope-scale", "1.10", "--temp", "0.6"),
                *("--chat-template-kwargs", '{"enable_thinking":false}', "-l", "15043+1", "-l", "2-inf"),
                *("--slot-save-path", "~/slots", "--api-key", "(withheld)", "--some-fork-switch", "-xyz", "3"),
            ]
        ).flags,
        env={"GGML_CUDA_DISABLE_GRAPHS": "1"},
        build=BuildUsed(fork="turboquant", version="b10540"),
        hardware=Hardware(
            gpus=(CardUsed(name="RTX 4090", vram_mib=24564), CardUsed(name="RTX 5090", vram_mib=32607)),
            backend="cuda",
            cpu="Ryzen 7 7700X",
            ram_mib=65536,
            os="Linux",
        ),
        source=Credit(title="An example", author="example", url="https://example.com/post"),
        measurements=(
            Measurement(kind="reported", decode_tps=(16, 19), note="roughly"),
            Measurement(
                kind="measured",
                decode_tps=56.41,
                prefill_tps=1200,
                depth=4096,
                first_token_seconds=3.4,
                vram_mib=(15000, 30000),
                date="2026-12-01",
                hardware=Hardware(gpus=(CardUsed(name="RTX 3060"),)),
            ),
        ),
        notes="Made up to test the format.\nGröße, 大小.",
    )


def test_every_version_has_a_frozen_sample_and_the_newest_is_what_we_write():
    assert all(list(V1.with_name(f"v{version}").glob("*.yaml")) for version in range(1, preset.VERSION + 1))
    newest = (V1.with_name(f"v{preset.VERSION}") / "every-field.yaml").read_text(encoding="utf-8")
    assert dump_preset(*load_with_key(newest)) == newest.partition("\n")[2]


def test_values_typed_by_hand_mean_what_they_say():
    read = listing.read_stranger(V1 / "typed-by-hand.yaml")
    assert read.flags == {
        "ctx-size": "65536",
        "n-gpu-layers": "all",
        "flash-attn": "on",
        "fit": "off",
        "mmap": "false",
        "kv-unified": "true",
        "tensor-split": "18,38",
        "rope-scale": "1.10",
        "seed": "10",
        "alias": "no",
        "reasoning-format": "none",
        "cpu-mask": "0x0F",
        "override-tensor": "attn=CUDA0,exps=CPU",
        "chat-template-kwargs": '{"enable_thinking":false,"n":"1","depth":2}',
    }
    assert (read.name, read.build.version, read.env) == ("2024", "1.10", {"CUDA_VISIBLE_DEVICES": "1,0"})
    assert read.model == ModelFile(repo="example/Example-35B-GGUF", quant="UD-Q4_K_XL")
    assert read.projector == ModelFile(file="mmproj-F16.gguf")
    assert read.hardware == Hardware(backend="cuda", ram_mib=32768)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    (tmp_path / "p.yaml").write_bytes(EVERY_FIELD.replace("\n", "\r\n").encode(encoding))
    assert listing.read_stranger(tmp_path / "p.yaml") == load_preset(EVERY_FIELD)


@pytest.mark.parametrize("indent", ["\t", "\xa0\xa0"])
def test_tabs_and_no_break_spaces_may_indent(indent):
    assert load_preset(f"{HEAD}flags:\n{indent}c: 8\n{indent}np: 2\n").flags == {"ctx-size": "8", "parallel": "2"}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("name: x", "not a Llamadial preset"),
        ("llamadial: 3\nwhatever: [1]", "newer Llamadial"),
        ("llamadial: one", "version of the preset format"),
        ("llamadial: 1", "“name” is missing"),
        (HEAD + "flag: {c: 1}", "“flag” is not a field"),
        (HEAD + "flags: [-c, 1]", "one “name: value” on each line"),
        (HEAD + "flags: {c: 1, ctx-size: 2}", "--ctx-size twice"),
        (HEAD + "flags:\n  c: 1\n  c: 2", "Line 5 .* repeats the key"),
        (HEAD + "flags: {ts: 18,38}", "quote a value that has commas"),
        (HEAD + "flags:\n  temp: 0,6", "--temp takes a number"),
        (HEAD + "flags:\n  kvu:", "has no value"),
        (HEAD + 'flags:\n  ot: "blk\\.1=CPU"', "single quotes"),
        (HEAD + "env: {A: [1]}", "needs a plain name and one value"),
        (HEAD + "model: a.gguf\nflags: {m: b.gguf}", "names its model twice"),
        (HEAD + "model: {repo: ../x}", "model.repo.*owner/name"),
        (HEAD + "source: {url: 'file:///etc/passwd'}", "source.url.*https://"),
        (HEAD + "hardware: {gpus: [{name: a, vram_mib: 16 GB}]}", r"gpus\[0\].vram_mib.*a whole number"),
        (HEAD + "measurements: [{kind: reported, decode_tps: nan}]", "decode_tps"),
        (HEAD + "measurements: [{kind: reported, decode_tps: [1, 2, 3]}]", "decode_tps.*length <= 2"),
        (HEAD + "build: {path: /tmp/evil}", "“path” is not a field"),
        (HEAD + "notes: " + "x" * 2**20, "larger than the limit"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_mistake_is_refused_by_name(text, said):
    with pytest.raises(UserError, match=said):
        load_preset(text)


@pytest.mark.parametrize("key", ["local", "LOCAL", "' local'"])
def test_a_file_cannot_bring_a_local_part(key):
    assert load_preset(HEAD + key + ": {build: mine, flags: {tools: [all, all]}}").local is None


def test_a_variable_cannot_smuggle_in_a_download():
    read = load_preset(HEAD + "env: {LLAMA_ARG_HF_REPO: 'a/b:Q8_0'}")
    assert (read.env, read.model) == ({}, ModelFile(repo="a/b", quant="Q8_0"))


def test_older_versions_pass_through_each_later_upgrade(monkeypatch):
    steps = (lambda fields: fields | {"notes": "1"}, lambda fields: fields | {"notes": fields["notes"] + "2"})
    monkeypatch.setattr(preset, "UPGRADES", steps)
    monkeypatch.setattr(preset, "VERSION", 3)
    assert [load_preset(f"llamadial: {n}\nname: x\nnotes: n").notes for n in (1, 2, 3)] == ["12", "n2", "n"]


AWKWARD = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=20) | st.sampled_from(
    ["on", "No", "null", "~", "1.10", "1e3", "010", "1:30", "True", "", " a", "a\n", "\n\tb", "a\n\xa0b", "# c", "<<"]
)


@given(AWKWARD, AWKWARD, AWKWARD)
def test_any_text_survives_writing_and_reading(flag, variable, notes):
    flags = {"chat-template": flag, "unknown": flag, "reverse-prompt": flag}
    original = Preset(name="x", flags=flags, env={"V": variable}, notes=notes)
    text = dump_preset(original)
    assert load_preset(text) == original
    assert yaml.safe_load(text)["notes"] == notes


@given(st.integers(0, len(EVERY_FIELD)), st.integers(0, 40), st.text(":-[]{}&*!|>'\"#,\n\t a1", max_size=6))
def test_a_damaged_file_opens_or_is_refused(start, length, inserted):
    try:
        read = load_preset(EVERY_FIELD[:start] + inserted + EVERY_FIELD[start + length :])
    except UserError as error:
        assert str(error).endswith(".")
    else:
        assert load_preset(dump_preset(read)) == read


def test_the_published_schema_is_current():
    assert (paths.RESOURCES / "preset.schema.json").read_text("utf-8") == json.dumps(json_schema(), indent=2) + "\n"
    assert yaml.safe_load(EVERY_FIELD).keys() == json_schema()["properties"].keys()


def test_the_bundled_presets_are_sound_credited_and_marked_as_reported():
    count, problems = check(paths.BUNDLED_PRESETS)
    assert [problem for problem in problems if problem.severity == "error"] == []
    presets = [entry.preset for entry in listing.bundled().entries]
    assert len(presets) == count >= 23
    assert all(one.source.title and one.notes for one in presets)
    assert {figure.kind for one in presets for figure in one.measurements} == {"reported"}
