from pathlib import Path

import pytest

from llamadial.app.host.models.fetching import with_downloaded_files, with_model_url
from llamadial.app.host.models.quants import with_local_files
from llamadial.base.jobs import Job
from tests.support.scenarios import flags

pytest_plugins = "tests.support.online"
HEADS = "mtp-M-Q8_0.gguf", "mtp-M-Q4_0.gguf", "dflash-M-BF16.gguf"


@pytest.fixture(autouse=True)
def repos(fake_hub):
    fake_hub.publish("o/r", {name: name.encode() for name in ("M-Q4_K_M.gguf", "M-Q8_0.gguf", *HEADS)})
    fake_hub.publish("o/heads", {name: name.encode() for name in HEADS[2:]})


@pytest.mark.parametrize(
    ("asked", "draft", "method"),
    [
        ("-hf o/r", "", ""),
        ("-hf o/r --spec-type draft-mtp", "mtp-M-Q4_0.gguf", "draft-mtp"),
        ("-hf o/r:Q8_0 --spec-type draft-mtp", "mtp-M-Q8_0.gguf", "draft-mtp"),
        ("-hf o/r --spec-type draft-dflash", "dflash-M-BF16.gguf", "draft-dflash"),
        ("-hf o/r -hfd o/heads", "dflash-M-BF16.gguf", "draft-dflash"),
        ("-hf o/r -hfd o/r:Q8_0", "mtp-M-Q8_0.gguf", "draft-mtp"),
        ("-hf o/r -hfd o/r:Q8_0 --spec-type draft-simple", "M-Q8_0.gguf", "draft-simple"),
    ],
)
def test_the_flags_bring_the_head_that_llama_cpp_would(asked, draft, method):
    config = with_downloaded_files(flags(asked), Job(), print)
    assert (Path(config.get("spec-draft-model")).name, config.get("spec-type")) == (draft, method)
    assert with_local_files(flags(asked)) == config


def test_a_head_is_added_to_a_model_that_is_there(cli):
    model = cli("models", "download", "o/r", "--json")["path"]
    config = with_downloaded_files(flags("-hf o/r --spec-type draft-mtp"), Job(), print)
    assert with_local_files(flags("--spec-type draft-mtp").with_flags({"model": model})) == config
    assert cli("models", "download", "o/r", "--draft", "mtp", "--json")["draft"] == config.get("spec-draft-model")
    assert "it has: mtp, dflash" in cli("models", "download", "o/r", "--draft", "dspark", status=2)
    assert cli("models", "download", "o/heads").strip().endswith(HEADS[2])


def test_an_export_keeps_the_head():
    assert with_model_url(flags("-hf o/r --spec-type draft-mtp"), print).get("spec-draft-hf") == "o/r:Q4_K_M"


def test_a_head_that_is_still_to_come_makes_the_estimate_approximate(cli):
    asked = "-hf", "unsloth/Qwen3.5-35B-A3B-GGUF", "-c", "4096", "--spec-type", "draft-mtp"
    answer = cli("fit", "--json", "--gpu", "RTX 5090", "--", *asked)
    assert answer["verdict"] == "fits"
    assert any("draft head" in doubt for doubt in answer["approximate"])
