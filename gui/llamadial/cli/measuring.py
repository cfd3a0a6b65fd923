"""Shared code of the commands that have the service load a model and measure it."""

import argparse
import asyncio
import sys
from collections.abc import AsyncIterator, Callable, Sequence
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from llamadial.app.host.kept import StartRequest
from llamadial.cli.launching import request_from
from llamadial.cli.progress import shown_job
from llamadial.link import client
from llamadial.models.names import is_gguf
from llamadial.models.quants import stem_of
from llamadial.service.measure.progress import Progress

T = TypeVar("T")


def add_measuring_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--pause", action="store_true", help="stop the running servers meanwhile, and then start them again")
    add("--dry-run", action="store_true", help="only say how long it would take, and what it needs")


def stage_text(stage: str, done: float) -> str:
    """Return a stage with its progress in steps of 10%, since a log gets a line for each change."""
    return f"{stage} ({int(done * 10) * 10}%)"


def subject_from(name: str, flags: Sequence[str] = (), build: str | None = None) -> StartRequest:
    """Return the request for a preset or a GGUF model. A model is titled by its file's name, which shows its quant."""
    request = asyncio.run(request_from(argparse.Namespace(preset=name, flags=list(flags), with_build=build)))
    return replace(request, name=stem_of(Path(name).name)) if name and is_gguf(name) else request


def measure_in_service(
    operation: Callable[..., AsyncIterator[Progress[T]]], args: argparse.Namespace, *arguments: object
) -> T | None:
    """Have the service run a measurement, show its forecast and progress, and return its result, or
    None for a dry run.
    """
    reports: list[Progress[T]] = []

    def show(progress: Progress[T]) -> None:
        if not reports:
            print(progress.forecast, file=sys.stdout if args.dry_run else sys.stderr, flush=True)
        reports[:] = [progress]
        if progress.stage:
            job.report(stage_text(progress.stage, progress.done))

    with shown_job() as job:
        running = "pause" if args.pause else "leave"
        asyncio.run(client.started().follow(operation, show, *arguments, running, not args.dry_run))
    return reports[0].result
