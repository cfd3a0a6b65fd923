from dataclasses import replace

import pytest

from llamadial.fit.estimate import estimate
from llamadial.fit.speed.decode import decode_speed
from llamadial.hardware.machine import Gpu
from llamadial.models.catalogue import match
from tests.support.scenarios import flags, scenario_of

PC = scenario_of("RTX 5090", ram_bandwidth=50)


def speed(scenario, text, depth=0):
    return decode_speed(scenario, flags(text), estimate(scenario, flags(text)), depth)


def test_falls_with_each_block_in_ram_and_with_depth():
    by_experts = [speed(PC, f"-c 8192 -ncmoe {count}").mid for count in range(41)]
    by_depth = [speed(PC, "-c 65536", depth).mid for depth in (0, 1000, 65536)]
    for speeds in by_experts, by_depth:
        assert speeds == sorted(set(speeds), reverse=True)
    assert speed(PC, "-c 65536", 10**6) == speed(PC, "-c 65536", 65536)


def test_is_unknown_only_when_an_unknown_card_is_used_or_the_flags_are_invalid():
    mixed = scenario_of("RTX 5090", Gpu("Unheard of", 8192))
    assert speed(mixed, "-c 8192") is None
    assert speed(mixed, "-c 8192 -ts 1,0").mid == speed(PC, "-c 8192").mid
    assert speed(scenario_of(), "-c 8192").mid > 0
    assert speed(PC, "-ctv q8_0 -fa off") is None


def test_unknown_ram_widens_the_range():
    known, unknown = (speed(scenario, "-cmoe") for scenario in (PC, scenario_of("RTX 5090")))
    assert 1 < known.high / known.low < unknown.high / unknown.low


def test_follows_what_fit_would_choose():
    small = scenario_of("RTX 3060")
    assert speed(small, "-c 8192 -cmoe").mid < speed(small, "-c 8192 --fit on").mid < speed(small, "-c 8192").mid


def test_a_dense_ffn_in_ram_is_slower_than_none_and_faster_than_whole_layers():
    dense = scenario_of("RTX 5090", model="Qwen3.5-27B", ram_bandwidth=50)
    whole, ffn, layers = (speed(dense, f"-c 32768 {text}", 30000).mid for text in ("", "-ncffn 20", "-ngl 45"))
    assert whole > 2 * ffn > 2 * layers


def test_cards_work_at_once_only_under_tensor_split():
    one, two = (scenario_of(*["RTX 3090"] * count, model="Qwen3.5-27B") for count in (1, 2))
    alone = speed(one, "-c 8192").mid
    assert 0.9 * alone < speed(two, "-c 8192").mid < alone
    assert 1.2 * alone < speed(two, "-c 8192 -sm tensor").mid < 2 * alone


def test_drafting_gains_most_where_checking_more_tokens_reads_no_more_weights():
    def gain(model, text=""):
        pc = scenario_of("RTX 5090", model=model, ram_bandwidth=50)
        plain, drafted = speed(pc, f"-c 8192 {text}"), speed(pc, f"-c 8192 {text} --spec-type draft-mtp")
        assert drafted.high / drafted.low > 1.2 * plain.high / plain.low
        return drafted.mid / plain.mid

    assert 2.5 > gain("Qwen3.6-27B-MTP") > gain("Qwen3.6-35B-A3B-MTP") > 1
    assert gain("Qwen3.6-35B-A3B-MTP", "-cmoe") < gain("Qwen3.6-35B-A3B-MTP")
    assert gain("Qwen3.6-27B-MTP", "--spec-draft-n-max 32") < 1


def test_mtp_gains_less_with_dense_layers_in_ram_and_does_not_pay_for_moving_them_there():
    pc = scenario_of("RTX 5060 Ti 16GB", model="Qwen3.8-27B", ram_bandwidth=51.2, cores=6)
    pc, mtp = replace(pc, model=match("Qwen3.8-27B").layout("IQ4_XS")), "--spec-type draft-mtp --spec-draft-n-max 2"
    whole, in_ram = (speed(pc, f"{text} {mtp}").mid / speed(pc, text).mid for text in ("-c 8192", "-c 8192 -ngl 40"))
    assert whole > 1.7 and in_ram < 0.85 * whole
    assert speed(pc, f"-c 8192 -ngl 40 -t 2 {mtp}").mid < 1.2 * speed(pc, "-c 8192 -ngl 40 -t 2").mid
    assert speed(pc, f"-c 8192 -ngl 56 {mtp}").mid < speed(pc, "-c 8192").mid


def test_drafts_are_quicker_when_the_faster_card_is_last():
    pc = scenario_of("RTX 3060", "RTX 4090", model="Qwen3.6-35B-A3B-MTP")
    orders = "-dev CUDA0,CUDA1", "-dev CUDA1,CUDA0"
    last, first = (speed(pc, f"-c 8192 -ts 1,1 {order} --spec-type draft-mtp").mid for order in orders)
    assert last > 1.1 * first


def test_as_many_threads_as_cores_are_fastest():
    pc = scenario_of("RTX 5090", ram_bandwidth=50, cores=8)
    few, right, many = (speed(pc, f"-cmoe -t {threads}").mid for threads in (2, 8, 16))
    assert max(few, many) < 0.95 * right and right == speed(pc, "-cmoe").mid
    assert speed(pc, "-c 8192 -t 64").mid == speed(pc, "-c 8192 -t 1").mid


def test_a_draft_model_gains_only_if_it_is_used_and_small():
    pc = scenario_of("RTX 5090", model="Qwen3.5-27B")
    heavy = replace(pc, draft=match("Qwen3.5-27B").layout("Q2_K"))
    assert speed(heavy, "-c 8192").mid == speed(pc, "-c 8192").mid
    assert speed(heavy, "-c 8192 --spec-type draft-simple").mid < speed(pc, "-c 8192").mid


def test_drafting_from_the_text_raises_only_the_top_of_the_range():
    plain, drafted = speed(PC, "-c 8192"), speed(PC, "-c 8192 --spec-type ngram-mod")
    assert (drafted.low, drafted.mid) == (plain.low, plain.mid) and drafted.high > plain.high


def test_a_card_stored_without_its_arithmetic_is_looked_up():
    stored = scenario_of(Gpu("RTX 5090", 32607, bandwidth=1792), ram_bandwidth=50)
    assert speed(stored, "-c 8192").mid == pytest.approx(speed(PC, "-c 8192").mid)
