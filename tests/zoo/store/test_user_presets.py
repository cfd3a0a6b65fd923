import errno
import os
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest

from llamadial.config.config import Config
from llamadial.errors import UserError
from llamadial.zoo.format.listing import read_stranger
from llamadial.zoo.format.preset import Preset
from llamadial.zoo.store import user_presets
from llamadial.zoo.store.private import screened, with_own, withheld

PRIVATE = {"host": "0.0.0.0", "api-key": "s3cret", "new-fork-flag": "true"}


def own(name="Daily", **flags):
    return with_own(Preset(name=name), Config({**PRIVATE, **flags}))


def runs(name="Daily"):
    return screened(user_presets.find(name).preset)[0].flags


def names():
    return sorted(entry.preset.name for entry in user_presets.listing().entries)


def edit(path, old, new):
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")


def test_local_flags_come_back_exactly_but_stay_out_of_the_file():
    flags = {"slot-save-path": str(Path.home() / "slots"), "ctx-size": "8192", **PRIVATE}
    config = Config(flags, {"HF_TOKEN": "hf_abc", "LD_PRELOAD": "/opt/x.so", "LLAMA_ARG_THREADS": "4"})
    path = user_presets.save(with_own(Preset(name="Daily"), config)).path
    back, held = screened(user_presets.read(path))
    assert (back, list(back.flags), held) == (config, list(flags), [])
    text = path.read_text(encoding="utf-8")
    assert not any(private in text for private in ("s3cret", "hf_abc", str(Path.home())))


def test_the_same_file_is_a_strangers_on_another_pc(tmp_path, monkeypatch):
    path = user_presets.save(own(seed="1")).path
    monkeypatch.setenv("LLAMADIAL_HOME", str(tmp_path / "other"))
    user_presets.folder().mkdir(parents=True)
    (user_presets.folder() / path.name).write_bytes(path.read_bytes())
    for preset in user_presets.find("Daily").preset, read_stranger(path):
        config, held = screened(preset)
        assert config.flags == {"seed": "1"}
        assert ([one.name for one in held], withheld(preset)) == (["host", "new-fork-flag"], ["--api-key"])


def test_editing_by_hand_keeps_consent_only_for_what_is_unchanged():
    path = user_presets.save(own(seed="1")).path
    edit(path, "seed: 1", "seed: 2\n  tools: all")
    edit(path, "0.0.0.0", "'::'")
    assert runs() == {"seed": "2", "api-key": "s3cret", "new-fork-flag": "true"}


def test_replacing_needs_asking_and_can_be_undone():
    user_presets.save(own(seed="1"))
    with pytest.raises(user_presets.NameTaken):
        user_presets.save(own("DAILY"))
    user_presets.save(own(seed="2", **{"api-key": "other"}), replace=True)
    user_presets.restore(user_presets.trash()[0].path)
    assert (runs()["api-key"], runs("Daily (2)")) == ("other", {**PRIVATE, "seed": "1"})


def test_renaming_and_deleting_keep_the_local_part():
    user_presets.save(own("Taken"))
    path = user_presets.save(own()).path
    with pytest.raises(user_presets.NameTaken):
        user_presets.rename(path, "taken")
    trashed = user_presets.delete(user_presets.rename(path, "Nightly").path)
    assert (names(), [item.name for item in user_presets.trash()]) == (["Taken"], ["Nightly"])
    assert user_presets.restore(trashed).path.name == "nightly.yaml"
    assert runs("Nightly") == PRIVATE


def test_comments_are_not_lost_when_a_file_is_rewritten():
    path = user_presets.save(own()).path
    edit(path, "flags:", "# why\nflags:")
    user_presets.update(path, lambda preset: msgspec.structs.replace(preset, notes="new"))
    assert "# why" in user_presets.trash()[0].path.read_text(encoding="utf-8")


def test_emptying_the_trash_forgets_its_keys_and_no_others(home):
    user_presets.save(own("Kept"))
    user_presets.delete(user_presets.save(own(**{"api-key": "gone"})).path)
    user_presets.empty_trash()
    assert not any(b"gone" in path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert (user_presets.trash(), runs("Kept")) == ([], PRIVATE)


@pytest.mark.parametrize("name", ["../../up", "CON", "nul.txt", "a/b\\c:*?", "???", "模型" * 100, ".hidden"])
def test_any_name_makes_a_safe_file(name):
    path = user_presets.save(own(name)).path
    assert (path.parent, names()) == (user_presets.folder(), [name])
    assert path.stem.partition(".")[0] not in ("con", "nul", "")


def test_names_with_one_file_name_stay_apart():
    first = user_presets.save(own("a b", seed="1")).path
    user_presets.save(own("a-b", seed="2"))
    user_presets.delete(first)
    assert runs("a-b")["seed"] == "2"
    with pytest.raises(user_presets.NameTaken):
        user_presets.save(own("a-b"))


def test_a_file_from_a_newer_release_is_reported_and_left_alone():
    path = user_presets.save(own()).path
    edit(path, "llamadial: 1", "llamadial: 7")
    before = path.read_bytes()
    user_presets.save(own(), replace=True)
    with pytest.raises(UserError, match="newer Llamadial"):
        user_presets.rename(path, "Other")
    assert "newer Llamadial" in user_presets.listing().problems["daily.yaml"]
    assert (path.read_bytes(), names()) == (before, ["Daily"])


@pytest.mark.parametrize("failing_write", [1, 2, 3])
def test_a_full_disk_at_any_step_loses_nothing(home, monkeypatch, failing_write):
    user_presets.save(own(seed="1"))
    writes = iter(range(1, 9))

    def fsync(handle):
        if next(writes) == failing_write:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(UserError, match="no space left"):
        user_presets.save(own(seed="2", **{"api-key": "new"}), replace=True)
    assert runs() == {**PRIVATE, "seed": "1"}
    assert not list(home.rglob("*.tmp"))


def test_a_read_only_folder_still_lists_and_says_why_it_cannot_change(monkeypatch):
    path = user_presets.save(own()).path

    def refuse(*args, **options):  # permission bits would not stop root, nor Windows
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr("tempfile.mkstemp", refuse)
    monkeypatch.setattr(Path, "rename", refuse)
    for change in (
        lambda: user_presets.save(own("New")),
        lambda: user_presets.rename(path, "New"),
        lambda: user_presets.delete(path),
    ):
        with pytest.raises(UserError, match="read-only file system"):
            change()
    assert (names(), runs()) == (["Daily"], PRIVATE)


CHILD = """
import os, sys
from llamadial.config.config import Config
from llamadial.zoo.format import preset
from llamadial.zoo.store import private, user_presets
def save(name, key, **options):
    user_presets.save(private.with_own(preset.Preset(name=name), Config({"api-key": key})), **options)
"""


@pytest.mark.parametrize("fatal_write", [1, 2, 3])
def test_being_killed_at_any_step_of_a_save_loses_nothing(fatal_write):
    user_presets.save(own())
    die = f"writes = iter(range(1, 9)); os.fsync = lambda _: next(writes) == {fatal_write} and os._exit(9)"
    assert subprocess.run([sys.executable, "-c", f"{CHILD}{die}\nsave('Daily', 'new', replace=True)"]).returncode == 9
    assert (names(), user_presets.listing().problems, runs()) == (["Daily"], {}, PRIVATE)
    user_presets.save(own(seed="3"), replace=True)  # the lock died with its holder


def test_two_instances_lose_none_of_each_others_presets():
    script = CHILD + "print(flush=True); input()\nfor n in range(1, 9): save('x' + sys.argv[1] * n, sys.argv[1])"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    children = [subprocess.Popen([sys.executable, "-c", script, mark], **pipes) for mark in "!?"]
    for child in children:
        child.stdout.readline()
    for child in children:
        child.stdin.write(b"\n")
        child.stdin.flush()
    for child in children:
        child.communicate()
    assert {name: runs(name)["api-key"] for name in names()} == {f"x{m * n}": m for m in "!?" for n in range(1, 9)}


def test_a_later_releases_private_file_is_never_orphaned(cli, home):
    path = user_presets.save(with_own(Preset(name="A"), Config(PRIVATE))).path
    (private,) = (home / "private").iterdir()
    private.write_text(private.read_text().replace('"version": 1', '"version": 99'))
    before = path.read_bytes()
    assert "newer Llamadial" in cli("zoo", "rename", "A", "B", status=2)
    assert path.read_bytes() == before
