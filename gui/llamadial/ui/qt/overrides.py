"""Keeps a bug in an event handler from ending the window, and its servers with it."""

import functools
from collections.abc import Callable
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


def qt_override(method: Callable[P, T]) -> Callable[P, T]:
    """Decorate a method that Qt calls, such as `paintEvent`, so that an exception in it cannot crash the process.

    Before Python 3.12, an exception that the interpreter raises is not made into an object until something catches it.
    PySide6 (6.9 to 6.12) crashes when such an exception leaves an override of a virtual method, so this catches it and
    raises it again. A test checks that every override has this decorator.
    """

    @functools.wraps(method)
    def call(*args: P.args, **options: P.kwargs) -> T:
        try:
            return method(*args, **options)
        except Exception as error:
            raise error

    return call
