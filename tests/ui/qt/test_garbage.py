import gc
import weakref
from types import SimpleNamespace

from llamadial.ui.qt import garbage


class Cycle:
    def __init__(self):
        self.itself = self


def test_what_survives_growth_is_not_looked_at_again_until_the_user_is_away(collector, monkeypatch):
    monkeypatch.setattr(garbage, "_THAW_SECONDS", 10**9)
    monkeypatch.setattr(garbage.QGuiApplication, "applicationState", lambda: None)
    gc.collect()
    fresh = garbage.Collector()
    cycle, bulk = Cycle(), [[] for _ in range(2 * garbage._STEP_BLOCKS)]
    fresh.collect()
    assert len(gc.get_objects()) < len(bulk) / 10
    alive = weakref.ref(cycle)
    del cycle
    gc.collect()
    assert alive() is not None
    monkeypatch.setattr(garbage, "_THAW_SECONDS", 0)
    clock = iter([1e6, 1e6 + 0.01])  # a busy second, then an idle one
    monkeypatch.setattr(garbage, "time", SimpleNamespace(process_time=clock.__next__))
    fresh.collect()
    assert alive() is not None
    fresh.collect()
    assert alive() is None
