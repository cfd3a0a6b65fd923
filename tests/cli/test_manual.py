"""docs/cli.md lists every command with its options."""

import argparse
import importlib
import re

import pytest

from llamadial.cli.main import COMMANDS
from tests.support.manual import PAGE, unlisted_fields

ROWS = [re.split(r" \| ?", line[2:-1]) for line in PAGE.splitlines() if line.startswith("| ")]
GROUPS = {row[0]: row[1] for row in ROWS if row[0].isalpha() and row[0].isupper()}


def options_in(text):
    shared = (options_in(GROUPS[name]) for name in re.findall(r"[A-Z]+", text) if name in GROUPS)
    return set(re.findall(r"`(--[\w-]+)", text)).union(*shared)


def commands_of(name, parser):
    options = {one for action in parser._actions for one in action.option_strings if one.startswith("--")}
    actions = [action.choices for action in parser._actions if isinstance(action, argparse._SubParsersAction)]
    if (options := options - {"--help", "--json"}) or not actions:
        yield name, options
    for action, inner in actions[0].items() if actions else ():
        yield from commands_of(f"{name} {action}", inner)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_is_listed_with_just_its_options(command):
    parser = argparse.ArgumentParser()
    importlib.import_module(f"llamadial.cli.{'import_' if command == 'import' else command}").configure(parser)
    for name, options in commands_of(command, parser):
        listed = [options_in(row[2]) for row in ROWS if row[2:] and re.search(f"`{name}(`| [^a-z])", row[0])]
        assert listed == [options], name


def test_a_field_that_the_page_lacks_is_noticed():
    assert unlisted_fields({"gpus": [{"need_mib": 1, "colour": 2}], "flags": {"ctx-size": "1"}}) == {"colour"}
