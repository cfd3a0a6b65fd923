"""Where Llamadial keeps its files, and where its bundled data is."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the data inside the package; a checkout has it at the top level.
_BUNDLE = _PACKAGE if (_PACKAGE / "resources").is_dir() else _PACKAGE.parents[1]
RESOURCES = _BUNDLE / "resources"
BUNDLED_PRESETS = _BUNDLE / "presets"


def expanded(path: str | Path) -> Path:
    """With `~` as the home folder. Unlike `Path.expanduser`, it leaves a name such as `~llama.cpp` as it is."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def home() -> Path:
    """The folder for all settings and data. It may not exist yet."""
    moved = os.environ.get("LLAMADIAL_HOME")
    return expanded(moved).absolute() if moved else platformdirs.user_data_path("llamadial", appauthor=False)


def cache() -> Path:
    """The folder for what can be worked out again."""
    return home() / "cache"
