import io
import os
import tarfile
import zipfile

import pytest

from llamadial.base.archives import unpack
from llamadial.errors import UserError

posix = pytest.mark.skipif(os.name == "nt", reason="needs links and executable bits")


def tar(path, *members, mode="w:gz"):
    """A member is (name, bytes), or (name, type, target) for a link."""
    with tarfile.open(path, mode) as archive:
        for name, content, *target in members:
            info = tarfile.TarInfo(name)
            if target:
                info.type, info.linkname = content, target[0]
            else:
                info.size, info.mode = len(content), 0o4755
            archive.addfile(info, None if target else io.BytesIO(content))
    return path


def zipped(path, *members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members:
            archive.writestr(name, content)
    return path


@pytest.fixture
def out(tmp_path):
    return tmp_path / "deep" / "out"


def open_into(archive, out, **options):
    unpack(archive, out, **{"max_bytes": 2**20, "max_files": 10, **options})
    return {path.relative_to(out).as_posix() for path in out.rglob("*") if not path.is_dir()}


@pytest.mark.parametrize("mode", ["zip", "w", "w:gz", "w:bz2", "w:xz"])
def test_each_kind_is_told_by_its_content(tmp_path, out, mode):
    members = ("./a/größe b.txt", b"one"), ("c", b"")
    archive = zipped(tmp_path / "x", *members) if mode == "zip" else tar(tmp_path / "x", *members, mode=mode)
    assert open_into(archive, out) == {"a/größe b.txt", "c"}
    assert (out / "a/größe b.txt").read_bytes() == b"one"


@pytest.mark.parametrize("make", [tar, zipped])
@pytest.mark.parametrize("name", ["../escaped", "a/../../escaped", "..\\escaped", "C:escaped", "ABSOLUTE", ".. /x"])
def test_a_path_that_climbs_out_is_refused(tmp_path, out, make, name):
    archive = make(tmp_path / "x", (name.replace("ABSOLUTE", str(tmp_path / "escaped")), b"!"))
    with pytest.raises(UserError, match="leads outside"):
        open_into(archive, out)
    assert not list(tmp_path.rglob("*escaped"))


@posix
def test_programs_keep_their_links_and_executable_bit_but_not_setuid(tmp_path, out):
    links = ("lib/a.so", tarfile.SYMTYPE, "a.so.0"), ("bin/a", tarfile.SYMTYPE, "../lib/a.so")
    archive = tar(tmp_path / "x", *links, ("lib/a.so.0", b"elf"), ("twin", tarfile.LNKTYPE, "lib/a.so.0"))
    assert open_into(archive, tmp_path / "plain") == {"lib/a.so.0"}
    assert not os.access(tmp_path / "plain/lib/a.so.0", os.X_OK)
    open_into(archive, out, programs=True)
    assert (out / "bin/a").read_bytes() == (out / "twin").read_bytes() == b"elf"
    assert (out / "lib/a.so.0").stat().st_mode & 0o7777 == 0o755


@posix
@pytest.mark.parametrize(
    "links",
    [
        [("a", tarfile.SYMTYPE, "..")],
        [("a", tarfile.SYMTYPE, "/")],
        [("a", tarfile.LNKTYPE, "../../x")],
        [("a", tarfile.SYMTYPE, "."), ("a/b", tarfile.SYMTYPE, "..")],
    ],
)
def test_a_link_that_leads_out_is_refused(tmp_path, out, links):
    with pytest.raises(UserError, match="leads outside"):
        open_into(tar(tmp_path / "x", *links), out, programs=True)
    assert all(path.resolve().is_relative_to(out) for path in out.iterdir())


@posix
def test_a_link_cannot_be_bent_outwards_by_another(tmp_path, out):
    open_into(tar(tmp_path / "x", ("b", tarfile.SYMTYPE, "a/.."), ("a", tarfile.SYMTYPE, ".")), out, programs=True)
    assert (out / "b").resolve() == out


@pytest.mark.parametrize("make", [tar, zipped])
def test_limits_are_kept_before_anything_large_is_written(tmp_path, out, make):
    with pytest.raises(UserError, match="limit of 1 MiB"):
        open_into(make(tmp_path / "x", ("zeros", bytes(2**20 + 1))), out)
    assert not list(out.iterdir())
    with pytest.raises(UserError, match="limit of 10 files"):
        open_into(make(tmp_path / "x", *((str(n), b"") for n in range(11))), out)


def test_a_huge_header_is_not_read_into_memory(tmp_path, out):
    with pytest.raises(UserError, match="damaged"):
        open_into(tar(tmp_path / "x", ("n" * 2**21, b"")), out)


@pytest.mark.parametrize("make", [tar, zipped])
def test_a_truncated_archive_is_refused(tmp_path, out, make):
    archive = make(tmp_path / "x", ("a", bytes(range(256)) * 400))
    archive.write_bytes(archive.read_bytes()[:200])
    with pytest.raises(UserError, match="damaged"):
        open_into(archive, out)
