"""The window's fixtures: asyncio under Qt, as in the app, and a workspace that has found the build and the cards."""

import asyncio
import logging

import pytest
import qasync

from llamadial.base.background import finish_all
from llamadial.ui import theme
from llamadial.ui.application import Application
from llamadial.ui.window import Window
from llamadial.ui.workspace import Workspace


@pytest.fixture
def wait(qapp, qtbot):
    """Runs coroutines whenever Qt handles events. `wait(coroutine)` gives one's result."""
    if not qapp.styleSheet():
        theme.apply("light")
    loop = qasync.QEventLoop(qapp, already_running=True)
    asyncio.set_event_loop(loop)

    def result_of(work, timeout=60):
        task = asyncio.ensure_future(work)
        qtbot.waitUntil(task.done, timeout=timeout * 1000)
        return task.result()

    yield result_of
    result_of(finish_all())
    loop._after_run_forever()  # on Windows, this ends the thread that waits for I/O
    loop._QEventLoop__is_running = False
    loop.close()
    asyncio.events._set_running_loop(None)
    asyncio.set_event_loop(None)


@pytest.fixture
def make_workspace(wait, qtbot):
    """Call it after `gpus(...)`, when a test plugs in cards."""
    made = []

    def make():
        made.append(workspace := Workspace())
        workspace.pool.stay_connected()
        wait(workspace.computer.refresh_builds())
        wait(workspace.tuner.load(workspace.tuner.config))
        workspace.tuner.history.past.clear()
        qtbot.waitUntil(lambda: not workspace.tasks.busy(), timeout=30_000)
        return workspace

    yield make
    for workspace in made:
        wait(workspace.pool.release())


@pytest.fixture
def workspace(make_workspace):
    return make_workspace()


@pytest.fixture
def window(qtbot, workspace):
    qtbot.addWidget(made := Window(workspace))
    made.resize(1280, 720)
    made.show()
    return made


@pytest.fixture
def start_app(wait, qtbot):
    """`start_app(file)` does what the `llamadial` command does."""
    started = []

    def start(file=""):
        started.append(app := Application())
        qtbot.addWidget(app.window)
        wait(app.begin(file))
        if file:
            qtbot.waitUntil(lambda: not app.window.tasks.busy("open"), timeout=30_000)
        return app

    yield start
    for app in started:
        wait(app.workspace.pool.release())


@pytest.fixture
def shown_errors(caplog):
    """`shown_errors()` gives the messages that the window's banner would have shown."""
    return lambda: [record.getMessage() for record in caplog.records if record.levelno >= logging.WARNING]
