"""Whatever is marked `on_host` must be able to travel."""

import importlib
import inspect
import pkgutil
from collections import deque
from collections.abc import Iterable
from pathlib import Path, PureWindowsPath

import msgspec
import pytest

import llamadial
from llamadial.base import host
from llamadial.base.jobs import Job
from llamadial.errors import UserError
from llamadial.link import messages


def custom_types(info, seen):
    if id(info) not in seen and isinstance(info, tuple | msgspec.Struct):
        seen.add(id(info))
        if isinstance(info, msgspec.inspect.CustomType):
            yield getattr(info.cls, "__origin__", info.cls)
        for part in info if isinstance(info, tuple) else msgspec.structs.astuple(info):
            yield from custom_types(part, seen)


def test_every_marked_function_has_types_that_travel():
    for module in pkgutil.walk_packages(llamadial.__path__, "llamadial."):
        if not module.name.startswith("llamadial.ui") and not module.name.endswith(("win32", "windows")):
            importlib.import_module(module.name)
    assert len(host.MARKED) > 50
    for name, function in host.MARKED.items():
        signature = inspect.signature(function)
        assert all(one.kind is one.POSITIONAL_OR_KEYWORD for one in signature.parameters.values()), name
        assert not inspect.isgeneratorfunction(function), name
        for kind in signature.return_annotation, *(one.annotation for one in signature.parameters.values()):
            assert set(custom_types(msgspec.inspect.type_info(kind), set())) <= {Path, Job, Iterable, deque}, name


def test_a_path_of_another_pc_keeps_its_slashes_and_cannot_be_opened_here(tmp_path):
    (tmp_path / "model.gguf").touch()
    path = host.HostPath(tmp_path.as_posix()) / "model.gguf"
    assert (str(path), path.parent.name) == (f"{tmp_path.as_posix()}/model.gguf", tmp_path.name)
    with pytest.raises(UserError, match="on another PC"):
        path.unlink()
    assert messages.plain(Path(PureWindowsPath("/home/me/model.gguf").as_posix())) == "/home/me/model.gguf"
