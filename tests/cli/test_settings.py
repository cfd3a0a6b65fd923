import subprocess

import pytest

from llamadial.app.host.settings import SETTINGS
from tests.support.services import command


def test_a_setting_is_changed_read_and_reset(cli):
    assert cli("settings", "margin-mib", "1024") == "1024\n" and SETTINGS.load().margin_mib == 1024
    assert cli("settings", "restart_after_crash", "on", "--json") == {"restart_after_crash": True}
    assert cli("settings", "sleep_after_seconds", "60") == "60\n"
    assert cli("settings", "sleep_after_seconds", "none") == "none\n"
    cli("settings", "margin_mib", "default")
    assert cli("settings", "--json")["margin_mib"] == 512


def test_model_folders_are_a_list_that_the_library_reads(cli, skeleton, tmp_path):
    folder = skeleton("tiny-dense-Q8_0").parent
    cli("settings", "model_folders", tmp_path)
    assert cli("settings", "model_folders", "--add", folder).splitlines() == [str(tmp_path), str(folder)]
    assert cli("settings", "model_folders", tmp_path, "--remove", "--json") == {"model_folders": [str(folder)]}
    assert "tiny-dense" in cli("models", "list", "--gpu", "RTX 4090")


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["colour"], "no setting"),
        (["margin_mib", "much"], "cannot be"),
        (["margin_mib", "1e99"], "margin_mib"),
        (["margin_mib", "1", "2"], "one value"),
        (["ram_bandwidth", "nan"], "from 0"),
        (["tray", "perhaps"], "on or off"),
        (["theme", "blue"], "cannot be"),
        (["model_folders", "/no/such/folder"], "not a folder"),
        (["default_build", "mine"], "No build"),
    ],
)
def test_a_bad_value_changes_nothing(cli, words, said):
    assert said in cli("settings", *words, status=2) and not SETTINGS.path.exists()


def test_a_misspelt_command_is_named_with_the_nearest(cli):
    done = subprocess.run(command("stauts"), capture_output=True, text=True, encoding="utf-8", check=False)
    assert (done.returncode, done.stderr) == (2, "llamadial: There is no command “stauts”. Did you mean “status”?\n")
    assert "Did you mean “plan”" in cli("pln", "--json", status=2)
