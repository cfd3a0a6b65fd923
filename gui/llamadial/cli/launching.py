"""What the commands that launch a server share: from a preset, a model or bare flags to a launch."""

import argparse
import os
import sys

from llamadial.app.host.builds.discovery import NO_BUILD, open_build
from llamadial.app.host.machine import this_machine
from llamadial.app.host.models.fetching import fetched
from llamadial.app.host.models.sample import config_of_file
from llamadial.app.launch import Launch, Target, assemble
from llamadial.app.presets import library
from llamadial.cli.progress import shown_job
from llamadial.config.argv import from_args, to_args
from llamadial.config.config import Config
from llamadial.errors import UserError
from llamadial.hardware.monitor import Monitor
from llamadial.models.names import is_gguf
from llamadial.models.quants import family_of
from llamadial.server.builds.probe import Build
from llamadial.zoo.format.preset import Preset
from llamadial.zoo.store.private import masked


def add_launch_options(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [options] [NAME|FILE] [-- FLAGS]"
    parser.add_argument(
        "preset", nargs="?", metavar="NAME|FILE", help="a preset or a GGUF model; FLAGS replace the preset’s"
    )
    parser.add_argument("--with-build", metavar="NAME", help="one of your named builds, instead of the preset’s")


def named_preset(args: argparse.Namespace) -> Preset | None:
    """None for a GGUF model, or for bare flags."""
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


async def launch_from(args: argparse.Namespace, monitor: Monitor, fetch: bool = True) -> tuple[Launch, str]:
    """With its title. With `fetch`, what FLAGS name with -hf is downloaded; a preset's files never are."""
    preset = named_preset(args)
    config = library.config_of(preset) if preset else config_of_file(args.preset) if args.preset else Config()
    config = config.effective().with_flags(from_args(args.flags).flags)
    build = await build_from(args, preset)
    if build is None:
        raise UserError(NO_BUILD)
    config = _fetched(config) if fetch else config
    launch = assemble(config, Target(this_machine(build, monitor.sample()), build))
    return launch, preset.name if preset else family_of(launch.scenario.model.name)


def _fetched(config: Config) -> Config:
    if token := config.get("hf-token") or config.env.get("HF_TOKEN"):
        os.environ["HF_TOKEN"] = token
    with shown_job() as job:
        return fetched(config, job, lambda text: print(f"llamadial: {text}", file=sys.stderr))


def shown_args(config: Config, build: Build | None = None) -> list[str]:
    """With stars for keys and tokens, since output gets pasted."""
    return to_args(masked(config), build.engine.flags if build else ())
