import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from llamadial.base import web
from llamadial.base.jobs import Job
from llamadial.errors import UserError
from llamadial.models import caches, hub, library
from llamadial.models.download import download, missing_bytes
from tests.support.web import Reply

pytest_plugins = "tests.support.online"
NAMES = "Q8_0/M-Q8_0-00001-of-00002.gguf", "Q8_0/M-Q8_0-00002-of-00002.gguf", "mmproj-F16.gguf"
FILES = {name: random.Random(name).randbytes(400_000) for name in NAMES}


@pytest.fixture
def remote(fake_hub):
    fake_hub.publish("o/r", FILES)
    return hub.pick("o/r")


def wait_for(condition):
    while not condition():
        time.sleep(0.01)


def test_shards_and_projector_land_where_every_tool_finds_them(remote):
    from huggingface_hub import scan_cache_dir, try_to_load_from_cache

    seen = []
    path = download(remote, Job(seen.append))
    assert [progress.done for progress in seen] == sorted(progress.done for progress in seen)
    assert seen[-1].fraction == 1
    for name, content in FILES.items():
        assert Path(try_to_load_from_cache("o/r", name, caches.hub_cache())).read_bytes() == content
    report = scan_cache_dir(caches.hub_cache())
    assert (report.size_on_disk, report.warnings) == (1_200_000, [])
    assert caches.resolve_hf("o/r:Q8_0") == path
    assert library.projector_for(path).name == "mmproj-F16.gguf"


@pytest.mark.parametrize("links", [True, False])
def test_nothing_is_fetched_twice_even_in_a_new_revision(remote, fake_hub, monkeypatch, links):
    def forbidden(*_):
        raise OSError("A required privilege is not held by the client")

    if not links:
        monkeypatch.setattr(Path, "symlink_to", forbidden)
    path = download(remote, Job(), projector=False)
    assert (missing_bytes(remote), library.projector_for(path)) == (400_000, None)
    fake_hub.commit = "d1" * 20
    assert download(hub.pick("o/r"), Job()) == path
    assert fake_hub.cdn.sent == 1_200_000
    assert library.projector_for(path) == caches.resolve_hf_projector("o/r") != None  # noqa: E711


@pytest.mark.parametrize("size", [4, 400_000])
def test_a_file_that_was_cut_short_or_damaged_is_fetched_again(remote, size):
    path = download(remote, Job())
    path.write_bytes(b"GGUF".ljust(size, b"?"))
    assert missing_bytes(remote) == 400_000
    assert download(remote, Job()).read_bytes() == FILES[NAMES[0]]


def test_a_killed_download_is_shown_and_resumed(remote, fake_hub):
    fake_hub.cdn.hold_after = 2**18
    with subprocess.Popen([sys.executable, "-m", "llamadial", "models", "download", "o/r"]) as app:
        wait_for(lambda: missing_bytes(remote) < 1_000_000 or app.poll() is not None)
        app.kill()
    (shown,) = library.scan()
    assert (shown.repo, shown.quant, shown.problem) == ("o/r", "Q8_0", "Its download has not finished.")
    assert caches.resolve_hf("o/r") is None
    fake_hub.cdn.hold_after, fake_hub.cdn.sent, missing = None, 0, missing_bytes(remote)
    assert download(hub.pick(shown.repo, shown.path.name), Job()).read_bytes() == FILES[NAMES[0]]
    assert fake_hub.cdn.sent == missing < 1_000_000
    assert [model.problem for model in library.scan()] == [None]


def test_two_downloads_of_one_file_take_turns(remote, fake_hub):
    fake_hub.cdn.hold_after, jobs = 2**16, [Job(), Job()]
    with ThreadPoolExecutor() as pool:
        results = [pool.submit(download, remote, job) for job in jobs]
        wait_for(lambda: any(job.progress.stage.startswith("Waiting for another") for job in jobs))
        fake_hub.cdn.release.set()
    assert results[0].result() == results[1].result()
    assert fake_hub.cdn.sent == 1_200_000


def test_too_little_space_is_refused_before_any_byte(remote, fake_hub, monkeypatch):
    monkeypatch.setattr(web, "free_space", lambda folder: 100 * 2**20)
    with pytest.raises(UserError, match=r"not enough disk space in .*: 257 MiB is needed and 100 MiB is free"):
        download(remote, Job())
    assert not fake_hub.cdn.requests


def test_a_corrupted_file_never_enters_the_cache(remote, fake_hub):
    fake_hub.cdn.pages[f"/{remote.files[0].blob}"] = bytes(400_000)
    with pytest.raises(UserError, match="SHA-256"):
        download(remote, Job())
    assert library.scan() == []


def test_a_cache_that_cannot_be_written(remote):
    caches.hub_cache().parent.mkdir(exist_ok=True)
    caches.hub_cache().write_bytes(b"")
    with pytest.raises(UserError, match="Cannot save to"):
        download(remote, Job())


@pytest.mark.parametrize("tells", ["tree", "headers", "size"])
def test_a_mirror_that_lists_only_names(fake_hub, monkeypatch, tmp_path, tells):
    fake_hub.publish("o/r", FILES)
    answer, known = fake_hub.answer, fake_hub.repos["o/r"]

    def mirror(path, request):
        if path == "/api/models/o/r":
            return Reply.json({"sha": fake_hub.commit, "siblings": [{"rfilename": name} for name in FILES]})
        if "/tree/" in path and tells == "tree":
            return Reply.json(
                [{"path": name, "size": size, "lfs": {"oid": oid}} for name, (oid, size) in known.items()]
            )
        if "/resolve/" in path and tells == "size":
            return Reply(FILES[path.split("/", 5)[5]])
        return answer(path, request)

    monkeypatch.setattr(fake_hub, "answer", mirror)
    monkeypatch.setenv("MODEL_ENDPOINT", f"{fake_hub.url}/")
    monkeypatch.setenv("HF_ENDPOINT", f"{fake_hub.cdn.url}/not-this-one")
    monkeypatch.setenv("LLAMA_CACHE", str(tmp_path / "llama"))
    remote = hub.pick("o/r")
    assert (remote.files[0].blob == known[NAMES[0]][0]) == (tells != "size")
    path = download(remote, Job())
    assert path.is_relative_to(tmp_path / "llama")
    assert (path.read_bytes(), caches.resolve_hf("o/r")) == (FILES[NAMES[0]], path)


def test_a_quant_that_llama_cpp_passes_over_is_named_by_its_file(fake_hub):
    fake_hub.publish("o/r", {"M-Q4_K_M-imatrix.gguf": b"a", "M-Q4_K_M.gguf": b"bb", "M-Q5_K_M-imatrix.gguf": b"ccc"})
    assert [list(remote.flags.values()) for remote in hub.quants("o/r")] == [
        ["o/r", "M-Q4_K_M-imatrix.gguf"],
        ["o/r:Q4_K_M"],
        ["o/r", "M-Q5_K_M-imatrix.gguf"],
    ]
