"""The offer, at start-up, to stop a server that an earlier run left behind."""

import asyncio

from llamadial.service.servers import orphans
from llamadial.ui.widgets.notices import Banner
from llamadial.ui.workspace import Workspace


async def offer_to_stop(workspace: Workspace, banner: Banner) -> None:
    async def stop() -> None:
        await asyncio.to_thread(orphans.stop, found)
        banner.hide()
        await workspace.computer.refresh_machine()

    if found := await asyncio.to_thread(orphans.leftovers):
        sample = await asyncio.to_thread(workspace.pool.monitor.sample, *workspace.pool.pids)
        banner.say(orphans.describe(found, sample), "warning", ("Stop it", lambda: workspace.tasks.run(stop())))
