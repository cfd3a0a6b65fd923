import pytest

PC = "--gpu", "RTX 4060 Ti:16380:600", "--ram", 32768, "--for", "agent"


def test_a_models_flags_are_planned_anew_for_a_second_card(cli, skeleton):
    flags = "--json", "--", "-m", skeleton("gemma-4-31B-Q4_K_M"), "-c", 65536
    answer = cli("whatif", *PC, "--add-gpu", "RTX 4060 Ti:16380", *flags, "-ngl", 40)
    assert answer["now"] == cli("plan", *PC, *flags)["options"][0]
    assert all(gpu["weights_mib"] for gpu in answer["then"]["gpus"]) and answer["then"]["verdict"] == "fits"
    assert answer["then"]["turn_seconds"] < answer["now"]["turn_seconds"] / 1.5


def test_more_ram_unlocks_models_and_now_is_the_pick(cli):
    pc = "--gpu", "none", "--ram", 6144, "--context", "8k", "--json"
    answer = cli("whatif", *pc, "--add-ram", 6144)
    listed = cli("models", "recommend", *pc, "--all")["models"]
    assert answer["now"] == listed[0] and answer["now"]["label"] == "Best for this job"
    assert answer["then"]["ability"]["mid"] > answer["now"]["ability"]["mid"]
    unlocked = {model["name"] for model in answer["unlocks"]}
    assert "Qwen3.5-9B" in unlocked and unlocked.isdisjoint(model["name"] for model in listed)
    assert "These would run too" in cli("whatif", *pc[:-1], "--add-ram", 6144)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["whatif", *PC], "Name the upgrade"),
        (["whatif", *PC, "--add-ram", 1024, "--", "-c", 512], "Give the model"),
        (["whatif", *PC, "--add-ram", 1024, "--pcie", "8/8"], "one for each of the 1"),
        (["models", "recommend", *PC, "--context", 0], "Ask for a context of 1,024"),
    ],
)
def test_bad_input(cli, words, message):
    assert message in cli(*words, status=2)
