import importlib
import inspect
import pkgutil

from PySide6.QtCore import QObject

import llamadial.ui


def test_every_method_that_overrides_one_of_qt_is_marked():
    modules = [
        importlib.import_module(one.name) for one in pkgutil.walk_packages(llamadial.ui.__path__, "llamadial.ui.")
    ]
    ours = {cls for module in modules for cls in vars(module).values() if inspect.isclass(cls)}
    overrides = {
        f"{cls.__name__}.{name}": method
        for cls in ours
        if issubclass(cls, QObject) and cls.__module__.startswith("llamadial")
        for name, method in vars(cls).items()
        if inspect.isfunction(method) and not name.startswith("_") and not name.startswith("set")  # not virtual
        if any(name in vars(base) for base in cls.__mro__ if base.__module__.startswith("PySide6"))
    }
    assert "FitMap.paintEvent" in overrides
    assert [name for name, method in overrides.items() if not hasattr(method, "__wrapped__")] == []
