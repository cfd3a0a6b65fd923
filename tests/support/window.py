"""Using the window as a person does."""

from PySide6.QtCore import QPoint, Qt


def drag(qtbot, slider, stop):
    """Pull a slider's handle through every stop on the way."""
    start, button = slider.value(), Qt.MouseButton.LeftButton
    step = 1 if stop > start else -1
    points = [QPoint(round(slider.x_of(one)), 10) for one in range(start, stop + step, step)]
    qtbot.mousePress(slider, button, pos=points[0])
    for point in points:
        qtbot.mouseMove(slider, point)
    qtbot.mouseRelease(slider, button, pos=points[-1])


def type_into(qtbot, field, text):
    field.selectAll()
    qtbot.keyClicks(field, text)
    qtbot.keyClick(field, Qt.Key.Key_Return)


async def ask(server, path, body=None):
    """Send a request to one of the window's servers, as another program would, and return the answer."""
    client = await server.connect()
    return await (client.get(path) if body is None else client.post(path, body, 120))


def settled(qtbot, *owners):
    """Wait until none of them has work in the background."""
    qtbot.waitUntil(lambda: not any(owner.tasks.busy() for owner in owners), timeout=60_000)
