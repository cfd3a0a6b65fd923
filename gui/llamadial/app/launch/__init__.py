"""Turns a configuration into the one command that is both estimated and run."""

from llamadial.app.launch.command import Command, Launch, Target, assemble, prepare, prepare_router, unpriced

__all__ = ["Command", "Launch", "Target", "assemble", "prepare", "prepare_router", "unpriced"]
