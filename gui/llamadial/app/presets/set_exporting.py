"""A set, written for llama-swap or Docker Compose."""

from dataclasses import replace

from llamadial.app.launch import Target
from llamadial.app.presets import library
from llamadial.app.presets.exporting import Export, export
from llamadial.app.presets.sets import PresetSet
from llamadial.app.presets.together import member_preset, price_set
from llamadial.base.host import on_host
from llamadial.config.config import Config
from llamadial.zoo.exporters import FORMATS, Subject
from llamadial.zoo.exporters.together import together


@on_host
def export_set(form: str, name: str, members: PresetSet, target: Target) -> Export:
    """Return a set as a llama-swap or Compose file. This blocks.

    Each member has the build, the port and the share of the cards that it gets when the set starts here. llama-swap
    loads on demand by itself, so there each member of an on-demand set has the cards to itself.
    """
    swapping = bool(members.on_demand) and form == "llama-swap"
    priced = price_set(members.presets, target)
    texts, warnings, private = {}, list(priced.left_out.values()), False
    for title, launch in priced.launches.items():
        alone = price_set([title], target).launches[title] if swapping else launch
        where = replace(target, machine=alone.scenario.machine, build=launch.build, neighbours=())
        one = export(form, title, launch.asked.with_flags({"port": launch.config.get("port")}), where)
        texts[title], private = one.text, private or one.private
        warnings += [*library.left_out(member_preset(title)), *(f"{title}: {text}" for text in one.warnings)]
    text = together(form, None if swapping else Subject(name, Config()).slug, texts)
    return Export(form, text, FORMATS[form].filename, tuple(warnings), private)
