"""The dialog that logs in to a host, and offers to install Llamadial there."""

import asyncio

from PySide6.QtWidgets import QWidget

from llamadial.base.jobs import Job
from llamadial.errors import UserError
from llamadial.link.hosts import find_host
from llamadial.link.provision import install_on
from llamadial.link.remote import INSTALLED, NeedsInstall, Remote
from llamadial.ui.hosts.prompt import window_prompter
from llamadial.ui.widgets.basics import Button, label
from llamadial.ui.widgets.dialogs import Dialog
from llamadial.ui.widgets.progress import JobBar
from llamadial.ui.workspace import Workspace


class LoginDialog(Dialog):
    """A dialog that closes once the link is up, and asks the window to switch to that host."""

    def __init__(self, workspace: Workspace, name: str, parent: QWidget) -> None:
        super().__init__(f"Connect to {name}", parent)
        self._workspace, self._name, self._prompter = workspace, name, window_prompter(name)
        self.bar, self.offer = JobBar(), label(wrap=True)
        self.retry = Button("Try again", "Log in again", self._begin, "refresh", "primary")
        tip = f"Install this version of Llamadial on {name}"
        self.install = Button("Install", tip, lambda: self._begin(installing=True), "download", "primary")
        self.lay_out(self.bar, self.offer, None, buttons=(self.retry, self.install))
        self.setMinimumSize(560, 170)
        self._begin()

    def _begin(self, installing: bool = False) -> None:
        for part in self.retry, self.install, self.offer, self.banner:
            part.hide()
        self.tasks.run(self._connect(installing))

    async def _connect(self, installing: bool) -> None:
        self.bar.follow(job := Job())
        try:
            if installing:
                await job.run(install_on, await asyncio.to_thread(find_host, self._name), job, self._prompter)
            job.report(f"Logging in to {self._name}")
            remote = Remote(await asyncio.to_thread(find_host, self._name), self._prompter)
            try:
                await job.run(remote.connect)
            except asyncio.CancelledError:
                remote.close()
                raise
        except NeedsInstall as error:
            self.offer.setText(
                f"{error.what}\n\nThis version can be installed there for your user, in ~/{INSTALLED}. That needs "
                "no root, and downloads Python libraries with pip. Any other Llamadial there stays as it is."
            )
            self._offer(self.offer, self.install)
        except UserError as error:
            self.banner.say(str(error))
            self._offer(self.retry)
        else:
            self.accept()
            self._workspace.host_chosen.emit(remote)

    def _offer(self, *parts: QWidget) -> None:
        self.bar.follow(None)
        for part in parts:
            part.show()
        parts[-1].setFocus()
