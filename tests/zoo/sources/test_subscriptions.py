import io
import shutil
import subprocess
import zipfile

import pytest

from llamadial.errors import UserError
from llamadial.zoo.sources import subscriptions
from llamadial.zoo.sources.fetching import parse_location
from tests.support.web import Site

FILES = {
    "good.yaml": "llamadial: 1\nname: Good\nmodel: a.gguf\nflags: {ctx-size: 1024, tools: all}\n",
    "more/bad.yaml": "llamadial: 1\nname: [",
    "newer.yml": "llamadial: 99\nname: Newer\n",
    ".github/ci.yml": "on: push\n",
}
SECOND = {"second.yaml": "llamadial: 1\nname: Second\n"}


def fill(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def names():
    subscriptions._known.clear()  # as after a restart
    return [entry.preset.name for listing in subscriptions.listings().values() for entry in listing.entries]


def test_a_folder_is_read_on_request_and_one_bad_file_spoils_nothing(tmp_path, cli):
    folder = fill(tmp_path / "club", FILES)
    assert "1 preset, 2 skipped" in cli("zoo", "subscribe", folder)
    assert subscriptions.listings()["club"].problems.keys() == {"more/bad.yaml", "newer.yml"}
    (listed,) = cli("zoo", "list", "--from", "club", "--gpu", "Card:8192", "--json")["presets"]
    assert listed["held_back"] == ["tools"]
    fill(folder, SECOND)
    assert names() == ["Good"]
    cli("zoo", "refresh")
    assert names() == ["Good", "Second"]
    shutil.rmtree(folder)
    assert "is not there" in subscriptions.refresh("club").problem
    assert names() == ["Good", "Second"]
    cli("zoo", "unsubscribe", "CLUB")
    assert names() == []


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_git_repository_gives_what_is_committed(tmp_path):
    folder = fill(tmp_path / "club", FILES)

    def commit():
        for words in (
            ["init"],
            ["add", "."],
            ["-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-m", "."],
        ):
            subprocess.run(["git", *words], cwd=folder, check=True, capture_output=True)

    commit()
    fill(folder, SECOND)
    assert subscriptions.subscribe(folder.as_uri()).kind == "git"
    assert names() == ["Good"]
    commit()
    assert subscriptions.refresh("club").problem is None
    assert names() == ["Good", "Second"]
    with pytest.raises(UserError, match="Git could not fetch"):
        subscriptions.subscribe((tmp_path / "nothing").as_uri())


def test_an_archive_works_from_its_last_good_copy_whatever_goes_wrong():
    with Site({"/club.zip": zipped(FILES)}) as site:
        assert subscriptions.subscribe(f"{site.url}/club.zip").kind == "archive"
        faults = {b"<html>": "damaged", zipped({"a.txt": ""}): "no preset", zipped({"../a.yaml": ""}): "outside"}
        for site.pages["/club.zip"], said in faults.items():
            assert said in subscriptions.refresh("club").problem
            assert names() == ["Good"]
        asked = len(site.requests)
        names()
        assert len(site.requests) == asked
    assert "last good copy" in subscriptions.refresh("club").status
    assert names() == ["Good"]


def test_a_source_needs_a_preset_and_a_name_of_its_own(tmp_path):
    with pytest.raises(UserError, match="no preset"):
        subscriptions.subscribe(str(tmp_path))
    with pytest.raises(UserError, match="taken"):
        subscriptions.subscribe(str(fill(tmp_path / "mine", SECOND)))
    assert subscriptions.SOURCES.load().sources == []


def test_the_kind_of_an_address_is_told_by_its_form():
    places = "https://example.com/a/b", "git@example.com:a/b.git", "https://example.com/a/archive/main.tar.gz"
    assert [parse_location(place)[1] for place in places] == ["git", "git", "archive"]
    for refused in "http://example.com/a.zip", "ext::sh -c id", "--upload-pack=id":
        with pytest.raises(UserError, match="https://"):
            parse_location(refused)
