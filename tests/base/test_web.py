import gzip
import hashlib
import random

import pytest

from llamadial.base import web
from llamadial.base.jobs import Cancelled, Job, Progress
from llamadial.errors import UserError
from tests.support.web import Reply, Site

pytest_plugins = "tests.support.online"
DATA = random.Random(0).randbytes(500_000)
DIGEST = hashlib.sha256(DATA).hexdigest()


@pytest.fixture
def site(impatient):
    with Site({"/file": DATA}) as site:
        yield site


@pytest.fixture
def target(tmp_path):
    return tmp_path / "new földer" / "file"


def download(site, target, size=None, digest=DIGEST, progress=lambda done: None):
    web.download(f"{site.url}/file", target, size or len(DATA), digest, progress)


def test_text_is_decoded_after_a_redirect(site):
    site.pages |= {"/a": Reply(status=302, headers={"Location": "/b"}), "/b": "é\r\n".encode("utf-16")}
    assert web.fetch_text(f"{site.url}/a") == "é\n"


@pytest.mark.parametrize(
    "page", [DATA, Reply(gzip.compress(bytes(10**7)), headers={"Content-Encoding": "gzip"})], ids=["plain", "gzip"]
)
def test_a_reply_past_the_limit_is_refused(site, page):
    site.pages["/big"] = page
    with pytest.raises(UserError, match="larger than the limit"):
        web.fetch(f"{site.url}/big", 100_000)


@pytest.mark.parametrize("address", ["", "file:///etc/passwd", "ftp://127.0.0.1/x", "http://", "not one"])
def test_only_web_addresses_are_fetched(address):
    with pytest.raises(UserError, match="web address"):
        web.fetch(address)


def test_errors_name_the_cause_and_never_the_address(site):
    with pytest.raises(web.Refused, match=r"^127.0.0.1 answered 404: there is nothing at that address.$"):
        web.fetch(f"{site.url}/absent?key=secret")
    site.pages["/loop"] = Reply(status=302, headers={"Location": "/loop"})
    with pytest.raises(UserError, match="redirects"):
        web.fetch(f"{site.url}/loop")
    with pytest.raises(UserError, match="makes no sense"):
        web.fetch_json(f"{site.url}/file", list[int])


def test_a_server_that_is_gone_or_silent(site, monkeypatch):
    monkeypatch.setattr(web, "TIMEOUT", 0.1)
    site.hold_after = 0
    with pytest.raises(web.Unreachable, match="did not answer"):
        web.fetch(f"{site.url}/file")
    with Site() as gone:
        pass
    monkeypatch.setattr(web, "TIMEOUT", 20)
    with pytest.raises(web.Unreachable, match="you may be offline"):
        web.fetch(gone.url)


def test_a_download_outlasts_connections_that_keep_breaking(site, target):
    site.cut_after = 70_000
    download(site, target)
    assert (target.read_bytes(), site.sent) == (DATA, len(DATA))


def test_a_download_that_gets_nowhere_gives_up(site, target):
    site.cut_after, site.ranges = 70_000, False
    with pytest.raises(web.Unreachable):
        download(site, target)
    assert not target.exists()


@pytest.mark.parametrize("ranges", [True, False])
def test_a_cancelled_download_is_resumed(site, target, ranges):
    job = Job(lambda progress: job.cancel())
    site.hold_after = 2**17
    with pytest.raises(Cancelled):
        download(site, target, progress=job.part("", 0, len(DATA)))
    kept = web.arrived(target)
    site.hold_after, site.ranges = None, ranges
    download(site, target)
    assert kept > 0
    assert site.requests[-1][1]["Range"] == f"bytes={kept}-{len(DATA) - 1}"
    assert [path.read_bytes() for path in target.parent.iterdir()] == [DATA]


def test_a_huge_file_is_asked_for_in_spans(site, target, monkeypatch):
    monkeypatch.setattr(web, "_SPAN", 200_000)
    download(site, target)
    assert (target.read_bytes(), len(site.requests)) == (DATA, 3)


def test_a_damaged_part_is_discarded_so_that_the_next_try_works(site, target):
    target.parent.mkdir()
    web.partial_of(target).write_bytes(b"not the start")
    with pytest.raises(UserError, match="does not match its published SHA-256"):
        download(site, target)
    assert not list(target.parent.iterdir())
    download(site, target)
    assert target.read_bytes() == DATA


def test_more_than_was_announced_is_refused(site, target):
    site.ranges = False
    site.pages["/file"] = Reply(DATA, headers={"Content-Range": "bytes 0-999/1000"}, status=206)
    with pytest.raises(UserError, match="sent more than"):
        download(site, target, size=1000)


@pytest.mark.parametrize("ranges", [True, False])
@pytest.mark.parametrize("kept", [0, 10, 300_000])
def test_a_login_page_never_enters_a_download(site, target, ranges, kept):
    target.parent.mkdir()
    web.partial_of(target).write_bytes(DATA[:kept])
    site.pages["/file"], site.ranges = b"<html>Please log in</html>", ranges and kept < 20
    with pytest.raises(UserError, match="login page"):
        download(site, target)
    assert web.partial_of(target).read_bytes() == DATA[:kept]
    site.pages["/file"] = DATA
    download(site, target)
    assert target.read_bytes() == DATA


def test_a_disk_that_fills_up_keeps_what_has_arrived(site, target):
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, before[1]))
    try:
        with pytest.raises(UserError, match=r"Cannot save to .* What has arrived is kept"):
            download(site, target)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert web.arrived(target) == 300_000
    download(site, target)
    assert target.read_bytes() == DATA


def test_progress_in_words():
    assert Progress("", 2**30, 20 * 2**30, 2**22).amounts == "1.0 GiB of 20.0 GiB · 4.0 MiB/s · 1 h 21 min left"
    assert Progress("Asking").amounts == ""
    assert Progress("Asking").fraction is None


@pytest.mark.parametrize(
    ("status", "headers", "waits"),
    [(408, {}, [0]), (429, {"Retry-After": 7}, [7]), (429, {"RateLimit": '"resolvers";r=0;t=90'}, [90])],
)
def test_a_busy_server_is_waited_for(site, target, status, headers, waits):
    site.pages["/file"], paused = Reply(status=status, headers=headers), []

    def pause(seconds):
        paused.append(seconds)
        site.pages["/file"] = DATA

    web.download(f"{site.url}/file", target, len(DATA), DIGEST, lambda done: None, pause=pause)
    assert (paused, target.read_bytes()) == (waits, DATA)
