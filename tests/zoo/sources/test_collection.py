import pytest

from llamadial.errors import UserError
from llamadial.zoo.sources import collection, subscriptions
from llamadial.zoo.sources.fetching import parse_location
from llamadial.zoo.store.private import screened
from tests.support.web import Site
from tests.zoo.sources.test_subscriptions import fill, names, zipped

COMPOSE = "services:\n  llm:\n    image: llama.cpp:server\n    command: -m /m/Qwen3.5-9B-Q4_K_M.gguf -c 8192 %s\n"
FILES = {
    "LICENSE": "MIT License\n\nCopyright (c) 2026 The Club\n",
    "README.md": "`llama-server -m Qwen3.5-9B-Q4_K_M.gguf -c 8192 -ngl 99 --port 9` or `llama-server -m model.gguf`.",
    "one/compose.yml": COMPOSE % "-ngl 99",
    "two/compose.yml": COMPOSE % "-ts 1,1 --api-key hunter2hunter2 --tools all",
    "ik/run.sh": "# Author: Ik Club\n# SPDX-License-Identifier: 0BSD\nllama-server -hf x/Big-GGUF:Q4_0 -rtr",
    "models.ini": "[x/Small-GGUF]\nc = 1024\n",
    "broken.yaml": "models:\n  a: {cmd: llama-server -m a.gguf",
    "other.yml": "services:\n  web:\n    image: nginx\n",
    "download.sh": "wget https://example.com/a.gguf",
    "tests/run.sh": "llama-server -m tiny.gguf -c 1",
    "logo.png": "\0",
}
TITLES = {"Qwen3.5-9B-Q4_K_M at 8k, one", "Qwen3.5-9B-Q4_K_M at 8k, two", "Big-Q4_0", "Small at 1k"}


def presets():
    (listing,) = subscriptions.listings().values()
    return {entry.preset.name: entry.preset for entry in listing.entries}


def test_a_folder_of_configurations_is_credited_merged_screened_and_rated(tmp_path, cli, home):
    assert "4 presets, 1 skipped" in cli("zoo", "subscribe", fill(tmp_path / "club", FILES))
    assert set(names()) == TITLES
    assert subscriptions.listings()["club"].problems.keys() == {"broken.yaml"}
    one, two, fork = (presets()[name] for name in (*sorted(TITLES)[1:3], "Big-Q4_0"))
    assert (one.source.file, one.source.author, one.source.licence) == ("one/compose.yml", "The Club", "MIT")
    assert "README.md" in one.notes
    assert (fork.source.author, fork.source.licence, fork.build.fork) == ("Ik Club", "0BSD", "ik_llama.cpp")
    assert [held.name for held in screened(two)[1]] == ["tools"]
    assert not any(b"hunter2" in path.read_bytes() for path in (home / "sources").iterdir())
    for card, verdict in ("Card:16384", "fits"), ("Card:2048", "over"):
        (listed,) = cli("zoo", "list", "one/compose", "--from", "club", "--gpu", card, "--json")["presets"]
        assert listed["verdict"] == verdict


def test_what_its_author_left_to_fit_is_left_to_it(tmp_path):
    subscriptions.subscribe(str(fill(tmp_path / "club", FILES)))
    assert {name for name, preset in presets().items() if preset.config.enabled("fit")} == {"Small at 1k"}


def test_a_checkout_credits_its_owner_and_links_each_file(tmp_path):
    origin = {".git/config": '[remote "origin"]\n\turl = https://me:token@github.com/club/recipes.git\n'}
    subscriptions.subscribe(str(fill(tmp_path / "club", FILES | origin)))
    credit = presets()["Small at 1k"].source
    assert (credit.author, credit.url) == ("club", "https://github.com/club/recipes/blob/HEAD/models.ini")


def test_an_archives_wrapping_folder_is_not_part_of_a_files_name():
    with Site({"/club.zip": zipped({f"club-main/{name}": text for name, text in FILES.items()})}) as site:
        subscriptions.subscribe(f"{site.url}/club.zip")
    assert presets()["Small at 1k"].source.file == "models.ini"


@pytest.mark.parametrize(("limit", "value"), [("MAX_SECONDS", -1), ("MAX_TEXT", 100), ("MAX_FILES", 2)])
def test_a_collection_past_a_limit_is_refused(tmp_path, monkeypatch, limit, value):
    monkeypatch.setattr(collection, limit, value)
    with pytest.raises(UserError, match="limit"):
        subscriptions.subscribe(str(fill(tmp_path / "club", FILES)))


def test_known_collections_are_offered_and_not_fetched(cli):
    listed = cli("zoo", "sources", "--json")
    assert listed["sources"] == []
    assert {parse_location(known["location"])[1] for known in listed["suggestions"]} == {"git"}
