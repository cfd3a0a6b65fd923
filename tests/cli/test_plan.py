import re

import pytest

from llamadial.app.presets import library
from llamadial.config.argv import from_args
from llamadial.config.config import Config
from llamadial.fit.quality import WORDS
from llamadial.fit.solver.request import CHOSEN

CARD = "--gpu", "RTX 4060 Ti:16380:600", "--ram", 65536
MODEL = "-hf", "unsloth/Qwen3.5-35B-A3B-GGUF:Q4_K_M", "--no-mmproj"


def test_each_option_prices_as_it_says_and_keeps_the_flags(cli):
    words = "--json", "--", *MODEL, "-c", "32k", "-np", 2, "--temp", "0.6"
    options = cli("plan", *CARD, "--for", "agent", "--margin", 1024, *words)["options"]
    assert [option["label"] for option in options] == ["Recommended", "Fastest", "Best quality"]
    assert options[0].keys() >= cli("solve", *CARD, *words).keys()
    assert options[0]["args"][:2] == list(MODEL[:2])
    for option in options:
        priced = cli("fit", *CARD, "--json", "--", *option["args"])
        assert (option["fits"], option["gpus"], option["quality"]) == (True, priced["gpus"], priced["quality"])
        assert option["gpus"][0]["spare_mib"] >= 1024
        assert (option["shape"]["n_ctx_slot"], option["shape"]["n_parallel"]) == (32768, 2)
        assert from_args(option["args"]).get("temp") == "0.6"
        assert option["turn_seconds"] > 0 < option["download"]["size_mib"]


def test_prints_the_turn_and_a_command_for_each_option(cli):
    text = cli("plan", *CARD, "--read", "8k", "--depth", 1000, "--", *MODEL)
    assert "with 16,384 tokens a conversation." in text
    assert "the model reads 8,192 tokens and writes 600, with 1,000 already" in text
    assert text.count("\nllama-server -hf ") == text.count(" for a reply, quality loss ") > 1


@pytest.mark.parametrize(
    ("tokens", "said"), [(8192, "It adds no loss"), (102400, "as long as with f16, for about the same loss.")]
)
def test_the_recommended_option_says_what_it_trades(cli, tokens, said):
    words = "-hf", "unsloth/Qwen3.5-27B-GGUF:IQ3_XXS", "--no-mmproj", "-c", tokens
    assert said in cli("plan", *CARD, "--json", "--", *words)["options"][0]["explanation"]


def test_what_nothing_holds_gets_the_nearest(cli):
    first = cli("plan", "--gpu", "RTX 4060 Ti:16380", "--ram", 9000, "--json", "--", *MODEL, "-c", "1M")["options"][0]
    assert (first["label"], first["fits"], first["verdict"]) == ("Nearest", False, "fits")
    assert "holds 1024k of context" in first["explanation"]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (("--", *MODEL, "-c", 99999999), "makes no sense"),
        (("--read", "many", "--", *MODEL), "not a number of tokens"),
        (("--read", 0, "--written", 0, "--", *MODEL), "must read or write"),
    ],
)
def test_nonsense_is_refused(cli, words, said):
    assert said in cli("plan", *CARD, *words, status=2)


def test_check_has_the_build_confirm_the_recommended_option(cli, server_binary, gpus, skeleton):
    gpus("RTX 3060:1200")
    first = cli("plan", "--check", "--json", "--", "-m", skeleton("tiny-dense-Q8_0"), "-c", "128k")["options"][0]
    assert (first["grade"], first["fits"]) == ("checked", True)


def test_save_keeps_the_recommended_option_as_a_preset(cli):
    answer = cli("plan", *CARD, "--for", "agent", "--save", "Coder", "--json", "--", *MODEL)
    saved = Config(library.find_preset(answer["saved_as"]).flags)
    chosen = from_args(answer["options"][0]["args"]).only({*CHOSEN, "ctx-size"})
    assert saved.only(chosen.flags) == chosen
    assert cli("plan", *CARD, "--save", "Coder", "--json", "--", *MODEL)["saved_as"] not in (None, "Coder")
    assert "Nothing was saved" in cli(
        "plan", "--gpu", "GTX 1650:4096", "--ram", 4000, "--save", "X", "--", *MODEL, status=2
    )


def test_numbers_agree_with_their_words(cli):
    text = cli("plan", *CARD, "--", "-hf", "unsloth/gemma-4-26B-A4B-it-GGUF:Q6_K", "--no-mmproj")
    for word, figure in re.findall(r"(negligible|slight|noticeable|heavy) \(([0-9.]+)\)", text):
        assert word == next(name for name, below in WORDS.items() if float(figure) < below)
    assert "negligible (" in text
    assert "with 4,500 in the context" in text
    assert "with an empty context" in text
    dense = cli("fit", *CARD, "--", "-hf", "unsloth/Qwen3.5-27B-GGUF:Q4_K_M", "-c", "8k", "-ncffn", 20)
    assert "65 of 65 partly on GPU, with part of 20 layers in RAM" in dense
