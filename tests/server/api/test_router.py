"""States of a router's models that only newer builds have, from a stand-in for its API."""

import pytest

from llamadial.errors import UserError
from llamadial.server.api import router
from tests.support.serving import asynchronous


class StuckRouter:
    url = "http://router"

    def __init__(self, state):
        self.state, self.posted = state, []

    async def get(self, path):
        return {"data": [{"id": "m", "status": {"value": self.state}}]}

    async def post(self, path, *_):
        self.posted.append(path)


@asynchronous
async def test_an_unfinished_download_is_named_and_not_waited_for():
    client = StuckRouter("incomplete")
    with pytest.raises(UserError, match="never finished"):
        await router.load(client, "m")
    await router.unload(client, "m")
    assert client.posted == []


@asynchronous
async def test_an_unknown_state_is_not_waited_for():
    client = StuckRouter("postponed")
    assert not (await router.load(client, "m")).ready
    assert client.posted == ["/models/load"]
