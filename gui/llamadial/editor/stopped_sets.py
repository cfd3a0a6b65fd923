"""The client settings of saved sets that are not running, for the window's Connect tab."""

import asyncio

from llamadial.app.presets.elsewhere import bring_over
from llamadial.app.presets.sets import PresetSet, load_sets
from llamadial.editor.controller import Controller
from llamadial.editor.sets import neighbours_of, set_status
from llamadial.service.mirror import Servers
from llamadial.service.servers.connect import set_connection
from llamadial.zoo.exporters.clients import Connection


async def stopped_sets(pool: Servers) -> dict[str, PresetSet]:
    """Return the saved sets of which no server is ready, by name."""
    return {
        name: members
        for name, members in (await asyncio.to_thread(load_sets)).sets.items()
        if not any(one.state == "ready" for one in set_status(name, members, pool).servers)
    }


async def stopped_connection(app: Controller, name: str, members: PresetSet) -> Connection:
    """Describe a set as it would start beside the servers that run now."""
    await asyncio.to_thread(bring_over, members.presets)
    return await set_connection(name, members, app.target(neighbours_of(name, members, app.pool)), app.pool.running)
