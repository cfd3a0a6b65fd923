"""A server's keys: finding them, and handing them over where other users of the PC cannot read them."""

import contextlib
import hashlib
from pathlib import Path

from llamadial import paths
from llamadial.base import origin
from llamadial.base.files import read_text, write_atomic
from llamadial.base.host import on_host
from llamadial.config.config import Config
from llamadial.errors import UserError
from llamadial.server.builds.probe import Build
from llamadial.server.process.child import environment

_VARIABLES = {"api-key": "LLAMA_API_KEY", "hf-token": "HF_TOKEN"}


@on_host
def api_keys_of(config: Config) -> list[str]:
    """Return the keys that a server with this configuration accepts. Blocks."""
    env = environment(config.env)
    keys = (config.get("api-key") or env.get("LLAMA_API_KEY", "")).split(",")
    if file := config.get("api-key-file") or env.get("LLAMA_ARG_API_KEY_FILE"):
        with contextlib.suppress(UserError):
            keys += (line for line in read_text(Path(origin.absolute(file))).splitlines() if not line.startswith("#"))
    return [key for key in keys if key]


def api_key_of(config: Config) -> str | None:
    return next(iter(api_keys_of(config)), None)


def keys_in_variables(config: Config, build: Build | None) -> Config:
    """Return the configuration with its keys in variables, since every user of the PC can read a command line.

    A build that ignored the variable would start with no key at all, so the API key moves only if its help names
    the variable and no wrapper stands in between.
    """
    reads_variable = build is None or (
        not build.wrapped and any(_VARIABLES["api-key"] in entry.text for entry in build.help)
    )
    moved = config.only(_VARIABLES if reads_variable else {"hf-token"}).flags
    return Config(config.without(moved).flags, {**config.env, **{_VARIABLES[name]: moved[name] for name in moved}})


def keys_hidden(config: Config, build: Build, folder: Path | None = None) -> Config:
    """Do as `keys_in_variables`, and write a private key file for a build that does not read the variable. Blocks."""
    config = keys_in_variables(config, build)
    if "api-key" not in config.flags or not build.engine.accepts("api-key-file"):
        return config
    text = "".join(f"{key}\n" for key in api_keys_of(config))
    file = (folder or paths.cache()) / "keys" / hashlib.sha256(text.encode()).hexdigest()[:8]
    write_atomic(file, text, private=True)
    return config.with_flags({"api-key": None, "api-key-file": str(file)})
