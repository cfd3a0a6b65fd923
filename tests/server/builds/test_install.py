import asyncio
import io
import time
import zipfile

import pytest

from llamadial.base.jobs import Job
from llamadial.errors import UserError
from llamadial.server.builds.install import conda, releases
from llamadial.server.builds.install.target import Platform, detect
from tests.support.amd import write
from tests.support.releases import tar

pytest_plugins = "tests.support.online"
LINUX = Platform(("cpu",), "linux", arm=False)
CPU_BUILD = "llama-b1-bin-ubuntu-x64.tar.gz"
PUBLISHED = [
    *(f"llama-b1-bin-win-{kind}.zip" for kind in ("cpu-x64", "cpu-arm64", "vulkan-x64", "hip-radeon-x64", "sycl-x64")),
    *(f"{start}-bin-win-cuda-{v}-x64.zip" for start in ("llama-b1", "cudart-llama") for v in ("12.4", "13.1")),
    *(f"llama-b1-bin-ubuntu-{kind}.tar.gz" for kind in ("x64", "vulkan-x64", "vulkan-arm64", "openvino-2026.0-x64")),
    *(f"llama-b1-bin-ubuntu-rocm-{v}-x64.tar.gz" for v in ("7.2", "7.14", "10.0")),
    *(f"{start}llama-b1-bin-ubuntu-cuda-{v}-x64.tar.gz" for start in ("", "cudart-") for v in ("12.8", "13.4")),
    *(f"{start}llama-b1-bin-ubuntu-cuda-13.4-arm64.tar.gz" for start in ("", "cudart-")),
]


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def install(source, target, folder, job=None):
    async def both():
        return await (await source.offer(target)).install(folder, job or Job())

    return asyncio.run(both())


@pytest.mark.parametrize(
    ("system", "backend", "facts", "chosen"),
    [
        ("win32", "cuda", {"cuda": (13, 2), "capabilities": ((8, 9),)}, "win-cuda-13.1-x64"),
        ("win32", "cuda", {"cuda": (12, 9), "capabilities": ((8, 9),)}, "win-cuda-12.4-x64"),
        ("win32", "cuda", {"cuda": (13, 2), "capabilities": ((8, 9), (6, 1))}, "win-cuda-12.4-x64"),
        ("win32", "cuda", {"cuda": (13, 0), "capabilities": ((7, 5),)}, "win-cuda-12.4-x64"),
        ("win32", "cuda", {"cuda": (13, 0), "capabilities": ((12, 0),)}, "win-cuda-13.1-x64"),
        ("win32", "cuda", {"cuda": (11, 8)}, None),
        ("win32", "rocm", {}, "win-hip-radeon-x64"),
        ("win32", "cpu", {"arm": True}, "win-cpu-arm64"),
        ("linux", "cuda", {"cuda": (13, 0), "capabilities": ((12, 0),)}, "ubuntu-cuda-12.8-x64"),
        *(("linux", "cuda", {"cuda": (12, 4), "capabilities": (card,)}, None) for card in ((6, 1), (7, 5), (8, 0))),
        ("linux", "cuda", {"cuda": (12, 2), "capabilities": ((8, 6), (7, 0))}, None),
        ("linux", "cuda", {"cuda": (12, 2), "capabilities": ((8, 6),), "glibc": (2, 39)}, "ubuntu-cuda-12.8-x64"),
        ("linux", "cuda", {"cuda": (12, 8), "capabilities": ((6, 1),)}, "ubuntu-cuda-12.8-x64"),
        ("linux", "cuda", {"cuda": (12, 8), "capabilities": ((8, 9),), "glibc": (2, 35)}, None),
        ("linux", "cuda", {"cuda": (13, 0), "capabilities": ((12, 1),), "arm": True}, "ubuntu-cuda-13.4-arm64"),
        ("win32", "cuda", {"cuda": (12, 2), "capabilities": ((7, 5),)}, None),
        ("linux", "vulkan", {"glibc": (2, 35)}, "ubuntu-vulkan-x64"),
        ("linux", "vulkan", {"glibc": (2, 31)}, None),
        ("linux", "rocm", {"rocm": (7, 3, 1)}, "ubuntu-rocm-7.2-x64"),
        ("linux", "rocm", {}, "ubuntu-rocm-10.0-x64"),
        ("linux", "vulkan", {}, "ubuntu-vulkan-x64"),
        ("linux", "cpu", {}, "ubuntu-x64"),
    ],
)
def test_the_asset_that_suits_the_machine(system, backend, facts, chosen):
    release = releases.Release("b1", tuple(releases.Asset(name, 1, "") for name in PUBLISHED))
    assets = releases.assets_for(release, Platform((backend,), system, **{"arm": False, **facts}), backend)
    kinds = [asset.name.split("-bin-")[1].removesuffix(".zip").removesuffix(".tar.gz") for asset in assets]
    assert kinds == ([] if not chosen else [chosen] * (2 if backend == "cuda" else 1))


def test_backends_follow_the_cards_and_what_is_installed(tmp_path, monkeypatch):
    import pynvml

    monkeypatch.setattr(pynvml, "nvmlInit", lambda: None)
    monkeypatch.setattr(pynvml, "nvmlShutdown", lambda: None)
    monkeypatch.setattr(pynvml, "nvmlSystemGetCudaDriverVersion", lambda: 12080)
    monkeypatch.setattr(pynvml, "nvmlDeviceGetCount", lambda: 1)
    monkeypatch.setattr(pynvml, "nvmlDeviceGetHandleByIndex", lambda index: index)
    monkeypatch.setattr(pynvml, "nvmlDeviceGetCudaComputeCapability", lambda card: (8, 9))
    monkeypatch.setenv("ROCM_PATH", str(tmp_path))
    monkeypatch.delenv("HIP_PATH", raising=False)
    found = detect(["NVIDIA GeForce RTX 4090"])
    assert (found.backends, found.cuda, found.capabilities) == (("cuda", "vulkan", "cpu"), (12, 8), ((8, 9),))
    assert detect([], tmp_path).backends == ("cpu",)
    write(tmp_path / "sys/class/drm/card0/device/vendor", "0x8086")
    assert detect([], tmp_path).backends == ("vulkan", "cpu")
    assert detect(["AMD Radeon RX 7900 XTX"]).backends == ("vulkan", "cpu")
    (tmp_path / ".info").mkdir()
    (tmp_path / ".info/version").write_text("7.2.0-43\n")
    assert detect(["AMD Radeon RX 7900 XTX"]).backends == ("rocm", "vulkan", "cpu")


def test_the_newest_build_beats_the_one_that_the_latest_release_names(github):
    github.publish("b1", {CPU_BUILD: b"x"}, prerelease=True)
    github.publish("v0.4.0", {"nightly-tag.txt": b"b1\n"})
    github.publish("b2", {CPU_BUILD: b"xx"}, prerelease=True)
    assert asyncio.run(releases.offer(LINUX)).version == "b2"
    assert asyncio.run(releases.offer(LINUX, "v0.4.0")).version == "b1"
    assert asyncio.run(releases.offer(LINUX, "2")).size == 2
    with pytest.raises(UserError, match="no release b3"):
        asyncio.run(releases.offer(LINUX, "b3"))


def test_a_half_uploaded_release_gives_way_to_the_one_before(github):
    github.publish("b1", dict.fromkeys(PUBLISHED, b"x"))
    github.publish("b2", {name: b"x" for name in PUBLISHED if "cudart" not in name})
    offer = asyncio.run(releases.offer(Platform(("cuda", "vulkan"), "win32", False, (13, 2))))
    assert (offer.version, offer.backend) == ("b1", "cuda")
    offer = asyncio.run(releases.offer(Platform(("cuda", "vulkan"), "win32", False, (11, 8))))
    assert (offer.version, offer.backend) == ("b2", "vulkan")


def test_the_rate_limit_says_how_long_to_wait_and_no_token_goes_to_a_mirror(github, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "secret")
    github.limited_until = int(time.time()) + 17 * 60 - 5
    with pytest.raises(UserError, match=r"limit on requests is used up\. Try again in 17 min"):
        asyncio.run(releases.offer(LINUX))
    assert github.requests[0][1]["Authorization"] is None


def test_the_cuda_runtime_lands_beside_the_server(github, tmp_path):
    build, runtime = zipped({"bin/llama-server.exe": "MZ"}), zipped({"cudart/cudart64_12.dll": "MZ"})
    github.publish(
        "b1", {"llama-b1-bin-win-cuda-12.4-x64.zip": build, "cudart-llama-bin-win-cuda-12.4-x64.zip": runtime}
    )
    server = install(releases, Platform(("cuda",), "win32", False, (12, 8)), tmp_path / "new")
    assert sorted(path.name for path in server.parent.iterdir()) == ["cudart64_12.dll", "llama-server.exe"]


@pytest.mark.parametrize(
    ("archive", "changes", "message"),
    [
        (tar({"llama-server": b""}), {"digest": "sha256:" + "0" * 64}, "does not match its published SHA-256"),
        (tar({"llama-server": b""}), {"digest": None}, "no published SHA-256"),
        (tar({"llama-server": b""}), {"size": 2**40}, "larger than the limit"),
        (tar({"../escaped": b"", "llama-server": b""}), {}, "leads outside its folder"),
        (tar({"llama-server": bytes(range(256)) * 99})[:200], {}, "damaged"),
        (tar({"README": b""}), {}, "holds no llama-server"),
    ],
    ids=["digest", "no digest", "huge", "climbs out", "cut", "empty"],
)
def test_a_bad_archive_is_refused(github, tmp_path, archive, changes, message):
    github.publish("b1", {CPU_BUILD: archive})
    github.releases[0]["assets"][0] |= changes
    with pytest.raises(UserError, match=message):
        install(releases, LINUX, tmp_path / "new")
    assert not (tmp_path / "escaped").exists()


@pytest.mark.parametrize(
    ("backends", "cuda", "cuda_day", "chosen"),
    [
        (("cuda", "vulkan", "cpu"), (13, 0), 95, ("b90", "cuda")),
        (("cuda", "vulkan", "cpu"), (12, 8), 95, ("b100", "vulkan")),
        (("cuda", "vulkan", "cpu"), (13, 0), 10, ("b100", "vulkan")),
        (("cuda",), (13, 0), 10, ("b90", "cuda")),
        (("cpu",), None, 95, ("b100", "cpu")),
    ],
)
def test_conda_forges_variant_that_suits_the_machine(channel, backends, cuda, cuda_day, chosen):
    channel.publish("1", "0", name="libvulkan-loader")
    channel.publish("101", "cpu_mkl_0", depends=["libvulkan-loader", "__glibc >=99"], day=101)
    channel.publish("100", "cpu_mkl_0", depends=["libvulkan-loader"], day=100)
    channel.publish("90", "cuda130_0", day=cuda_day)
    offer = asyncio.run(conda.offer(Platform(backends, cuda=cuda)))
    assert (offer.version, offer.backend) == chosen


def test_conda_forge_installs_with_its_libraries(channel, tmp_path):
    channel.publish("1", "0", name="libvulkan-loader")
    channel.publish("100", "cpu_mkl_0", b"server", depends=["libvulkan-loader"])
    server = install(conda, LINUX, tmp_path / "new")
    assert (server.read_bytes(), server.with_name("libvulkan-loader").exists()) == (b"server", True)


def test_conda_forges_failures_are_sentences(channel, tmp_path):
    with pytest.raises(UserError, match="Cannot read conda-forge’s list"):
        asyncio.run(conda.offer(LINUX))
    channel.publish("100", "cpu_mkl_0").write_bytes(b"damaged")
    with pytest.raises(UserError, match="conda-forge has no ROCm build"):
        asyncio.run(conda.offer(Platform(("rocm",))))
    with pytest.raises(UserError, match="Cannot install conda-forge’s"):
        install(conda, LINUX, tmp_path / "new")
