from itertools import pairwise

import pytest

from llamadial.fit.quality import quality_of
from llamadial.models.catalogue import entries, match
from llamadial.models.requantize import requantize
from tests.fit import quality_accuracy


def test_five_reported_quants_in_six_are_within_a_factor_of_two_and_a_half():
    errors = [point.error() for point in quality_accuracy.points() if not point.cache_types]
    assert len(errors) > 350
    assert quality_accuracy.within(errors, 2.5) > 5 / 6
    assert quality_accuracy.within(errors, 2) > 0.8


@pytest.mark.parametrize("entry", entries()[::4], ids=lambda entry: entry.name)
def test_more_bits_lose_less(entry):
    figures = [quality_of(entry.layout(quant)).mid for quant in ("IQ2_M", "Q3_K_M", "Q4_K_M", "Q6_K", "Q8_0", "BF16")]
    assert all(coarser > finer for coarser, finer in pairwise(figures))
    assert figures[-1] == 0


def test_the_words():
    words = [quality_of(match("Qwen3.5-27B").layout(quant)).word for quant in ("Q6_K", "Q4_K_M", "IQ3_XXS", "IQ2_XXS")]
    assert words == ["negligible", "slight", "noticeable", "heavy"]


def test_keys_matter_more_than_values_and_both_add_to_the_weights():
    model = match("Llama-3.1-8B").layout()
    pairs = ("f16", "f16"), ("q8_0", "q8_0"), ("q8_0", "q4_0"), ("q4_0", "q8_0"), ("q4_0", "q4_0"), ("turbo2", "turbo2")
    assert all(finer.mid < coarser.mid for finer, coarser in pairwise(quality_of(model, pair) for pair in pairs))


def test_the_tensors_decide_and_not_the_name():
    entry = match("Qwen3.5-35B-A3B")
    assert quality_of(entry.layout("UD-Q4_K_S")).mid < 0.7 * quality_of(requantize(entry.layout("F16"), "Q4_K_S")).mid


def test_a_type_that_the_model_was_trained_in_loses_nothing():
    assert quality_of(match("gpt-oss-20b").layout()).word == "negligible"


def test_a_family_whose_figures_run_high_keeps_its_words_but_not_with_a_quantised_cache():
    model = match("Gemma-4-31B").layout("Q8_0")
    plain, cached = quality_of(model), quality_of(model, ("q8_0", "q8_0"))
    assert (plain.mid > 0.1, plain.word, cached.word) == (True, "negligible", "slight")
    assert "Gemma 4" in plain.meaning
