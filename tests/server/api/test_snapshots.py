"""Saving and restoring the real llama-server's slots."""

import asyncio
from pathlib import Path

import pytest
from msgspec.structs import replace

from llamadial.errors import UserError
from llamadial.server.api.snapshots import Slots, delete, list_snapshots
from tests.support.running import running, small_config

PROMPT = list(range(300, 600))


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "new" / "slöts here"


@pytest.fixture
def config(server_binary, skeleton, folder):
    return small_config(skeleton("tiny-dense-Q8_0"), "-np", 2, "--slot-save-path", folder)


async def reused(session, slot):
    """Sends the prompt, and gives the tokens that the server did not have to read."""
    reply = await session.client.post("/completion", {"prompt": PROMPT, "n_predict": 1, "id_slot": slot})
    return reply["timings"]["cache_n"]


def test_a_slot_comes_back_after_a_restart(config, folder):
    async def story():
        async with running(config) as session:
            assert await reused(session, 0) == 0
            saved, _ = await Slots(session.client, config).save(0, "Long chat", 100)
        assert list_snapshots(folder) == [saved]
        assert (saved.tokens, saved.size_mib) == (300, Path(saved.path).stat().st_size / 2**20)
        async with running(config) as session:
            assert await Slots(session.client, config).restore(1, saved) == 300
            assert await reused(session, 1) == 299

    asyncio.run(story())


def test_the_limit_evicts_our_least_recently_used_and_never_a_strangers_file(config, folder):
    async def story():
        async with running(config) as session:
            slots = Slots(session.client, config)
            (folder / "theirs.bin").write_bytes(bytes(3 * 2**20))
            await reused(session, 0)
            first, _ = await slots.save(0, "first", 100)
            limit = 2.5 * first.size_mib
            second, _ = await slots.save(0, "second", limit)
            await slots.restore(1, first)
            assert (await slots.save(0, "third", limit))[1] == [second]
            with pytest.raises(UserError, match="over the limit"):
                await slots.save(0, "too large", first.size_mib / 2)

    asyncio.run(story())
    listed = list_snapshots(folder)
    assert [(one.name, one.ours) for one in listed] == [("third", True), ("first", True), ("theirs.bin", False)]
    with pytest.raises(UserError, match="leaves the file alone"):
        delete(listed[2])
    delete(listed[0])
    assert len(list(folder.iterdir())) == 2


def test_what_cannot_work_is_refused_and_the_slot_is_kept(config, folder, tmp_path):
    async def story():
        async with running(config) as session:
            slots = Slots(session.client, config)
            with pytest.raises(UserError, match="empty"):
                await slots.save(1, "nothing", 100)
            await reused(session, 0)
            saved, _ = await slots.save(0, "chat", 100)
            for change, said in (
                ({"model": "other.gguf"}, "saved with other"),
                ({"cache": "q8_0/q8_0"}, "q8_0"),
                ({"tokens": 513}, "only 512"),
                ({"path": str(folder / "gone.bin")}, "gone"),
            ):
                with pytest.raises(UserError, match=said):
                    await slots.restore(0, replace(saved, **change))
            assert await reused(session, 0) == 299
            folder.rename(tmp_path / "moved")
            with pytest.raises(UserError, match="could not write|answered"):  # noqa: RUF043
                await slots.save(0, "nowhere", 100)
            with pytest.raises(UserError, match="--slot-save-path"):
                Slots(session.client, config.with_flags({"slot-save-path": None}))

    asyncio.run(story())
