import socket
from dataclasses import replace

from llamadial.app.advise import suggestions
from llamadial.config.config import Config
from llamadial.fit.engine import Engine
from llamadial.hardware.cards import gpu_named
from llamadial.hardware.machine import Machine

PC = Machine((gpu_named("RTX 4060 Ti", 16380, 600),), ram_mib=32000, ram_bandwidth=60, hypothetical=True)


def test_suggestions_fit_and_the_first_is_quick():
    found = suggestions.recommend(PC, Engine())
    assert {one.outlook.verdict for one in found} == {"fits"}
    assert {one.from_zoo for one in found} == {False, True}
    assert found[0].outlook.speed.mid > 25
    assert found[0].outlook.context >= 32768
    assert [one.badge for one in found[:3]] == ["Our pick", "Fastest", ""]
    by_name = {one.name: one for one in found}
    assert "gpt-oss-120b" not in by_name
    assert (by_name["gpt-oss-20b"].quant, by_name["gpt-oss-20b"].outlook.place) == ("MXFP4", "gpu")


def test_a_small_pc_without_a_card_is_offered_what_its_ram_holds():
    found = suggestions.recommend(replace(PC, gpus=(), ram_mib=8000), Engine())
    assert {one.outlook.place for one in found} == {"cpu"}
    assert max(one.size for one in found) < 8000 * 2**20


def test_a_pc_that_holds_nothing_is_offered_nothing():
    assert suggestions.recommend(replace(PC, gpus=(), ram_mib=1000), Engine()) == []


def test_every_suggestion_becomes_a_launch_of_the_downloaded_file(skeleton):
    path = skeleton("tiny-hybrid-moe-Q4_K_M")
    for one in suggestions.recommend(PC, Engine()):
        found = suggestions.fitted(one, path, PC, Engine(), Config())
        assert found.runs, one.name
        assert (found.config.get("model"), found.config.get("hf-repo")) == (str(path), "")


def test_a_port_that_is_taken_is_left_alone():
    with socket.create_server(("127.0.0.1", 0)) as other:
        taken = other.getsockname()[1]
        assert suggestions.on_a_free_port(Config({"port": str(taken)})).integer("port", 0) > taken
