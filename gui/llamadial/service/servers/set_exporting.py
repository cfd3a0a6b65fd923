"""A set, written for llama-swap or Docker Compose."""

from collections.abc import Sequence
from dataclasses import replace

from llamadial.app.launch import Target
from llamadial.app.presets import library
from llamadial.app.presets.exporting import Export, export
from llamadial.config.config import Config
from llamadial.fit.neighbour import occupied
from llamadial.service.servers.set_pricing import price_set
from llamadial.zoo.exporters import FORMATS, Subject
from llamadial.zoo.exporters.together import together


def export_set(form: str, name: str, presets: Sequence[str], target: Target) -> Export:
    """Each member has the port and the share of the cards that it gets when the set starts here. Blocks."""
    texts, warnings = {}, []
    for title, launch in price_set(presets, target).launches.items():
        beside = replace(target, machine=occupied(target.machine, launch.scenario.neighbours))
        one = export(form, title, launch.asked.with_flags({"port": launch.config.get("port")}), beside)
        texts[title] = one.text
        warnings += [*library.left_out(library.find_preset(title)), *(f"{title}: {text}" for text in one.warnings)]
    return Export(form, together(form, Subject(name, Config()).slug, texts), FORMATS[form].filename, tuple(warnings))
