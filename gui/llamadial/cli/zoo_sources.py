"""The actions of `llamadial zoo` that deal with sources."""

import argparse
from collections.abc import Callable, Iterable
from typing import get_args

import msgspec

from llamadial.cli.output import print_json
from llamadial.zoo.format import wording
from llamadial.zoo.sources import subscriptions
from llamadial.zoo.sources.fetching import Kind


def configure(action: Callable[..., argparse.ArgumentParser]) -> None:
    action(_sources, json=True)
    adding = action(_subscribe, "location", json=True)
    adding.add_argument("--name", help="default: the last part of the location")
    adding.add_argument("--kind", choices=get_args(Kind), help="default: what the location looks like")
    action(_refresh, json=True).add_argument("names", nargs="*", metavar="NAME", help="default: all")
    action(_unsubscribe, "name")


def _sources(args: argparse.Namespace) -> None:
    """list the sources, and known collections to subscribe to"""
    sources, known = subscriptions.SOURCES.load().sources, subscriptions.suggestions()
    if args.json:
        print_json(msgspec.to_builtins({"sources": sources, "suggestions": known}))
        return
    _print(sources, args)
    if known:
        print("Known collections, for “llamadial zoo subscribe ADDRESS”:")
        print("\n".join(f"  {one.location}\n    {one.about}" for one in known))


def _subscribe(args: argparse.Namespace) -> None:
    """add a folder, a git repository or an HTTPS archive of presets, scripts or other configurations"""
    _print([subscriptions.subscribe(args.location, args.name, args.kind)], args)


def _refresh(args: argparse.Namespace) -> int:
    """fetch the sources again"""
    refreshed = list(
        map(subscriptions.refresh, args.names or [source.name for source in subscriptions.SOURCES.load().sources])
    )
    _print(refreshed, args)
    return 2 if any(source.problem for source in refreshed) else 0


def _unsubscribe(args: argparse.Namespace) -> None:
    """remove a source"""
    subscriptions.unsubscribe(args.name)


def _print(shown: Iterable[subscriptions.Source], args: argparse.Namespace) -> None:
    if args.json:
        print_json({"sources": msgspec.to_builtins(list(shown))})
        return
    for source in shown:
        print(wording.printable(f"{source.name} ({source.kind}): {source.status}"))
