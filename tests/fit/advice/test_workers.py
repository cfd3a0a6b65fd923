from llamadial.config.argv import from_args
from llamadial.fit.advice import advise
from llamadial.fit.estimate import estimate
from llamadial.fit.neighbour import Neighbour
from tests.support.remote_cards import over, scenario_of


def findings(scenario, flags):
    config = from_args(["--rpc", "box1:1", "-c", "32768", *flags.split()])
    return {finding.id: finding for finding in advise(scenario, config, estimate(scenario, config))}


def test_a_worker_that_is_slower_than_experts_in_ram_is_called_so():
    scenario = over(scenario_of("Qwen3.5-35B-A3B-Q4_K_M", [8192], [[12288]]), megabits=300, round_trip_ms=4)
    slower = findings(scenario, "-ncmoe 6 -ts 27,14")["worker-slower"]
    assert "slower than experts in this PC’s RAM" in slower.message
    assert slower.fix.changes["rpc"] is None
    assert int(slower.fix.changes["n-cpu-moe"]) > 6


def test_a_worker_that_spares_a_dense_model_the_cpu_is_not():
    found = findings(scenario_of("Qwen3.5-27B-IQ3_XXS", [8192], [[12288]]), "")
    assert "worker-slower" not in found
    assert {"worker-transfer", "worker-card-unknown"} <= found.keys()


def test_two_servers_cannot_share_a_worker():
    scenario = scenario_of("Llama-3.1-8B-Q4_K_M", [8192], [[12288]])
    other = Neighbour("Chat", ((scenario.machine.gpus[0].monitor_id, 900),))
    assert "“Chat” has the worker box1:1" in findings(scenario.beside([other]), "")["worker-unusable"].message


def test_an_unusable_worker_is_named_even_when_nothing_can_be_priced():
    scenario = over(scenario_of("Llama-3.1-8B-Q4_K_M", [8192], [[]]), problem="The worker box1:1 is down.")
    unusable = findings(scenario, "-dev RPC0,CUDA0")["worker-unusable"]
    assert (unusable.severity, unusable.message) == ("error", "The worker box1:1 is down.")
    assert unusable.fix.changes == {"rpc": None, "device": None}
