"""What the commands that launch a server share: from a preset, a model or bare flags to a launch."""

import argparse
import os
import sys

from llamadial.app.host.builds.discovery import NO_BUILD, open_build
from llamadial.app.host.kept import StartRequest
from llamadial.app.host.machine import read_sample
from llamadial.app.host.models.fetching import with_downloaded_files
from llamadial.app.host.models.sample import config_of_file
from llamadial.app.launch import Launch, assemble
from llamadial.app.launch.target import target_here
from llamadial.app.presets import library
from llamadial.app.presets.sets import set_named
from llamadial.cli.progress import shown_job
from llamadial.config.argv import from_args, to_args
from llamadial.config.config import Config
from llamadial.errors import UserError
from llamadial.models.names import is_gguf
from llamadial.models.quants import family_of
from llamadial.server.builds.probe import Build
from llamadial.zoo.format.preset import Preset
from llamadial.zoo.store import user_presets
from llamadial.zoo.store.private import masked


def add_launch_options(
    parser: argparse.ArgumentParser, named: str = "a preset or a GGUF model; FLAGS replace the preset’s"
) -> None:
    parser.usage = "%(prog)s [options] [NAME|FILE] [-- FLAGS]"
    parser.add_argument("preset", nargs="?", metavar="NAME|FILE", help=named)
    parser.add_argument("--with-build", metavar="NAME", help="one of your named builds, instead of the preset’s")


def named_preset(args: argparse.Namespace) -> Preset | None:
    """Return the preset that the arguments name, or None for a GGUF model or bare flags."""
    if not (args.preset or args.flags):
        raise UserError("Name a preset or a GGUF model, or give llama-server’s flags after --.")
    return library.find_preset(args.preset) if args.preset and not is_gguf(args.preset) else None


async def build_from(args: argparse.Namespace, preset: Preset | None) -> Build | None:
    if args.with_build or not preset:
        return await open_build(args.with_build)
    build, fork = await library.build_of(preset), preset.build.fork
    if build and fork and not build.engine.is_of(fork):
        print(f"llamadial: You have no build of {fork}, so {build.name} is used.", file=sys.stderr)
    return build


async def request_from(args: argparse.Namespace, sets: bool = False) -> StartRequest:
    """Return the request that the service should start.

    What FLAGS name with -hf is downloaded first, but a preset's files never are.
    """
    if args.preset and not is_gguf(args.preset) and (found := set_named(args.preset)):
        if not sets or args.flags:
            raise UserError(f"“{found[0]}” is a set, which takes no flags. “start” and “set run” launch it.")
        return StartRequest(found[0], build=args.with_build)
    if args.preset and not args.flags and (own := user_presets.find(args.preset.strip())) and not own.preset.build.fork:
        # By name, so that a restore uses the preset as it is stored then.
        return StartRequest(own.preset.name, build=args.with_build)
    launch, title = await launch_from(args)
    return StartRequest(title, launch.asked, launch.build.name if launch.build else None)


async def launch_from(args: argparse.Namespace, fetch: bool = True) -> tuple[Launch, str]:
    """Return the launch on this PC for the preset, model or flags in the arguments, and its title."""
    preset = named_preset(args)
    config = library.config_of(preset) if preset else config_of_file(args.preset) if args.preset else Config()
    config = config.effective().with_flags(from_args(args.flags).flags)
    build = await build_from(args, preset)
    if build is None:
        raise UserError(NO_BUILD)
    launch = assemble(_download_files(config) if fetch else config, target_here(build, read_sample()))
    return launch, preset.name if preset else family_of(launch.scenario.model.name)


def _download_files(config: Config) -> Config:
    if token := config.get("hf-token") or config.env.get("HF_TOKEN"):
        os.environ["HF_TOKEN"] = token
    with shown_job() as job:
        return with_downloaded_files(config, job, lambda text: print(f"llamadial: {text}", file=sys.stderr))


def shown_args(config: Config, build: Build | None = None) -> list[str]:
    """Return the arguments with stars for keys and tokens, since output gets pasted."""
    return to_args(masked(config), build.engine.flags if build else ())
