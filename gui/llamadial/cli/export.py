"""`llamadial export`: a preset as a script, a service, a router's section or a client's settings."""

import argparse
import asyncio
import logging
import sys
from pathlib import Path

from llamadial.app.launch import Target
from llamadial.app.launch.target import with_build
from llamadial.app.presets import library
from llamadial.app.presets.exporting import NoIni, export
from llamadial.cli.launching import add_launch_options, build_from, named_preset
from llamadial.cli.machine_options import add_machine_options, target_from
from llamadial.cli.output import check_output, keep_output_private
from llamadial.config.argv import from_args
from llamadial.config.config import Config
from llamadial.errors import UserError
from llamadial.models.quants import family_of
from llamadial.zoo.exporters import FORMATS, usual_format
from llamadial.zoo.format.identity import base_name
from llamadial.zoo.format.preset import Preset

log = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    add_launch_options(parser)
    parser.add_argument(
        "-f", "--format", choices=list(FORMATS), help="default: by the output's name, or else this system's script"
    )
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="instead of printing; an .ini is merged")
    parser.add_argument("--force", action="store_true", help="replace the output if it exists")
    parser.add_argument("--binary", default="", metavar="PATH", help="the llama-server to name, instead of yours")
    add_machine_options(parser)


def run(args: argparse.Namespace) -> None:
    preset = named_preset(args)
    form = args.format or _format_of(args.output)
    if form != "ini":  # an INI file is merged, so it may exist
        check_output(args)
    config = library.config_for_tuning(preset) if preset else Config().with_flags({"model": args.preset})
    config = config.effective().with_flags(from_args(args.flags).flags)
    name = preset.name if preset else family_of(base_name(config.get("model") or config.get("hf-repo")))
    result = export(form, name, config, _target(args, preset), args.binary)
    for warning in *(library.left_out(preset) if preset else ()), *result.warnings:
        log.warning("%s", warning)
    if args.output:
        try:
            result.save(args.output, args.force)
        except NoIni as error:
            raise UserError(f"{error} Give --force to replace it.") from error
    elif sys.stdout.isatty():
        print(result.text, end="")
    else:
        if result.private:
            keep_output_private()
        sys.stdout.buffer.write(FORMATS[form].as_file(result.text))


def _format_of(output: Path | None) -> str:
    if output is None:
        return usual_format()
    name = output.name.lower().replace(".yml", ".yaml").replace(".cmd", ".bat")
    for key, form in FORMATS.items():
        if name.endswith(".ini" if key == "ini" else form.filename.format("")):
            return key
    raise UserError(f"The name {output.name} does not tell the format. Give --format: {', '.join(FORMATS)}.")


def _target(args: argparse.Namespace, preset: Preset | None) -> Target:
    target = target_from(args)
    if args.with_build or not (args.gpu or args.build):
        return with_build(target, asyncio.run(build_from(args, preset)))
    return target
