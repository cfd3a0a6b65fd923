import pytest

from llamadial.errors import UserError
from llamadial.models import hub
from llamadial.models.layout import load_layout
from tests.support.hub import TOKEN
from tests.support.skeleton import T, llama

pytest_plugins = "tests.support.online"


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        (" o/r-GGUF ", ("o/r-GGUF", None)),
        ("o/r:UD-Q4_K_XL", ("o/r", "UD-Q4_K_XL")),
        ("llama-server -c 4096 -hf 'o/r:Q8_0' --jinja", ("o/r", "Q8_0")),
        ("hf.co/o/r:Q8_0", ("o/r", "Q8_0")),
        ("https://huggingface.co/o/r/tree/main/Q8_0", ("o/r", None)),
        ("https://huggingface.co/o/r/resolve/main/Q8_0/a%20b.gguf?download=true", ("o/r", "Q8_0/a b.gguf")),
        ("https://huggingface.co/o/r?show_file_info=a.gguf", ("o/r", "a.gguf")),
        ("qwen coder", None),
        ("", None),
        ("../x", None),
        ("https://example.org/o/r", None),
    ],
)
def test_what_people_paste(text, meant):
    assert hub.parse(text) == meant


def test_quants_are_grouped_labelled_and_found_again_by_their_spec(fake_hub):
    sizes = {"M-Q4_K_M.gguf": 4, "M-BF16.gguf": 16, "M-F16.gguf": 17, "mmproj-F16.gguf": 1, "imatrix.gguf": 1}
    sizes |= {f"Q8_0/M-Q8_0-0000{n}-of-00002.gguf": 4 for n in (2, 1)} | {"M-Q6_K-00001-of-00002.gguf": 3}
    sizes |= {"A-Q2_K.gguf": 1, "B-Q2_K.gguf": 2, "../out-Q3_K.gguf": 3, "/abs-Q3_K.gguf": 3, "C:\\x-Q3_K.gguf": 3}
    fake_hub.publish("o/r", {name: bytes(size) for name, size in sizes.items()})
    found = hub.quants("o/r")
    assert [(remote.quant, remote.size) for remote in found] == [
        ("A-Q2_K", 1), ("B-Q2_K", 2), ("Q4_K_M", 4), ("Q8_0", 8), ("BF16", 16), ("F16", 17),
    ]  # fmt: skip
    assert {remote.projector.name for remote in found} == {"mmproj-F16.gguf"}
    assert [hub.pick(remote.spec) for remote in found] == found
    assert hub.pick("o/r") == found[2]
    assert hub.pick("o/r", "M-Q8_0-00002-of-00002.gguf") == found[3]
    with pytest.raises(UserError, match=r"o/r has no Q5_0\. It has A-Q2_K, "):
        hub.pick("o/r:Q5_0")


def test_layouts_are_exact_and_a_vocabulary_is_fetched_once(fake_hub, tmp_path):
    vocabularies = {"M-Q4_0.gguf": (T.Q4_0, 40_000), "M-Q8_0.gguf": (T.Q8_0, 40_000), "N-F16.gguf": (T.F16, 40_001)}
    for name, (quant, vocabulary) in vocabularies.items():
        llama(2, 256, 4, 2, 512, vocabulary, quant).write(tmp_path / name)
    fake_hub.publish("o/r", {name: tmp_path / name for name in vocabularies})
    costs = []
    for remote in hub.quants("o/r"):
        before, exact = fake_hub.cdn.sent, load_layout(tmp_path / remote.name)
        layout = hub.layout(remote)
        costs.append(fake_hub.cdn.sent - before)
        assert (layout.tensors, layout.metadata, layout.approximate) == (exact.tensors, exact.metadata, ())
        assert hub.layout(remote) is layout
    assert costs[1] < 400_000 < costs[0] <= 4 * 2**20


def test_search(fake_hub):
    fake_hub.publish("o/Qwen-GGUF", {})
    fake_hub.publish("o/Gemma-GGUF", {})
    assert hub.search("qwen") == [hub.Repo("o/Qwen-GGUF", 12345, 67)]


def test_refusals_say_what_to_do(fake_hub, monkeypatch):
    fake_hub.publish("o/weights", {"model.safetensors": b"x"})
    with pytest.raises(UserError, match="holds no GGUF model"):
        hub.quants("o/weights")
    with pytest.raises(UserError, match=r"no repository o/absent\. If it is private, put an access token"):
        hub.quants("o/absent")
    with pytest.raises(UserError, match="Write it like owner/name"):
        hub.quants("o/r?x=1")
    monkeypatch.setenv("HF_TOKEN", "hf_revoked")
    with pytest.raises(UserError, match="does not accept your token"):
        hub.quants("o/weights")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with pytest.raises(hub.Unavailable, match="HF_HUB_OFFLINE"):
        hub.search("x")


def test_a_gated_repository_takes_the_token_which_goes_only_to_the_hub(fake_hub, skeleton, monkeypatch):
    fake_hub.publish("o/gated", {"M-Q8_0.gguf": skeleton("tiny-dense-Q8_0")})
    fake_hub.gated.add("o/gated")
    with pytest.raises(UserError, match=f"o/gated is gated. Accept its terms at {fake_hub.url}/o/gated"):
        hub.layout(hub.pick("o/gated"))
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    assert hub.layout(hub.pick("o/gated")).n_blocks == 4
    assert {headers["Authorization"] for _, headers in fake_hub.cdn.requests} == {None}


def test_the_token_that_the_hubs_own_tool_saved_is_used_unless_a_variable_gives_one(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HOME", str(tmp_path))
    for name in "HF_TOKEN", "HF_TOKEN_PATH", "HF_HUB_OFFLINE":
        monkeypatch.delenv(name, raising=False)
    (tmp_path / "token").write_text("hf_saved\r\n")
    with hub.access("o/r") as headers:
        assert headers == {"Authorization": "Bearer hf_saved"}
    monkeypatch.setenv("HF_TOKEN", "hf_given")
    with hub.access("o/r") as headers:
        assert headers == {"Authorization": "Bearer hf_given"}
