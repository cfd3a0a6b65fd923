"""Keeps web pages out of a server. By default llama-server answers any page that its user visits."""

import secrets
from functools import cache

from llamadial.config.address import Address, is_wildcard
from llamadial.config.config import Config
from llamadial.config.groups import DEFAULT_HOST
from llamadial.fit import features
from llamadial.fit.engine import Engine
from llamadial.fit.findings import Finding, Fix

LOCAL_ORIGINS = "localhost"  # llama.cpp's word for any page that this PC serves


def can_limit_origins(engine: Engine) -> bool:
    return engine.accepts("cors-origins") if engine.flags else engine.has(features.CORS_ORIGINS)


def has_key(config: Config) -> bool:
    given = config.effective()
    return bool(given.get("api-key") or given.get("api-key-file"))


def for_local_pages(config: Config, engine: Engine) -> Config:
    """Return the flags with CORS limited to this PC's own pages, unless they set it already or the build cannot."""
    if "cors-origins" in config.flags or not can_limit_origins(engine):
        return config
    return config.with_flags({"cors-origins": LOCAL_ORIGINS})


def with_key_if_needed(config: Config, engine: Engine) -> Config:
    """Return the flags with a new API key if they have none and the build has no --cors-origins to keep pages out."""
    return config if can_limit_origins(engine) or has_key(config) else config.with_flags({"api-key": new_key()})


def open_to_the_network(config: Config) -> Finding | None:
    exposed = Address.of(config).exposed
    if not exposed or has_key(config):
        return None
    where = "all interfaces" if is_wildcard(exposed[0]) else exposed[0][:80]
    message = f"The server listens on {where} with no API key, so anyone who can reach this machine can use it."
    return Finding("open-to-network", "warning", message, Fix("Listen only here", {"host": DEFAULT_HOST}))


def open_to_web_pages(config: Config, engine: Engine) -> Finding | None:
    limited = can_limit_origins(engine)
    if has_key(config) or Address.of(config).socket_file or (limited and config.get("cors-origins") != "*"):
        return None
    why = "--cors-origins admits every origin" if limited else "This build has no --cors-origins"
    message = f"{why}, so any web page that you visit can use the model. An API key keeps them out."
    return Finding("open-to-web-pages", "warning", message, Fix("Add an API key", {"api-key": _offered_key()}))


def new_key() -> str:
    return f"sk-{secrets.token_hex(16)}"


@cache
def _offered_key() -> str:
    """Return the same key each time, so that the finding does not seem new whenever it is worked out."""
    return new_key()
