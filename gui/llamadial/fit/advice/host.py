"""Advice on RAM, threads and the network."""

from dataclasses import replace

from llamadial.base.units import MIB, size_text
from llamadial.config.config import Config, Value
from llamadial.fit.compat import access
from llamadial.fit.findings import Finding, Fix, Severity
from llamadial.fit.memory.estimator import main_context
from llamadial.fit.memory.host_growth import host_growth_size
from llamadial.fit.result import Estimate
from llamadial.fit.scenario import Scenario

_USUAL_CACHE_RAM_MIB = 8192
_MOST_RAM_MIB = 2**22  # taken for a machine whose RAM is unknown
# limits to try: --ctx-checkpoints and --cache-ram
_SMALLER_LIMITS = (16, 4096), (8, 4096), (8, 2048), (4, 1024), (4, 0), (2, 0), (1, 0)


def ram_growth(scenario: Scenario, config: Config, estimate: Estimate) -> Finding | None:
    """Report that checkpoints and the prompt cache may outgrow the free RAM.

    The fix always keeps some checkpoints, since without them every turn is read again. Few servers reach the worst case
    of llama.cpp's default limits, so only limits that the user has set get a warning.
    """
    spare, worst = estimate.host_spare_mib, estimate.host.growth_mib
    unlimited = config.integer("cache-ram", 0) < 0
    if spare is None or spare < 0 or (worst <= spare and not unlimited) or cache_beyond_ram(scenario, config, estimate):
        return None
    need = "any amount of" if unlimited else f"{size_text(worst)} more"
    message = (
        f"Long chats may take {need} RAM, and {size_text(spare)} is free. Fewer checkpoints and a smaller prompt "
        "cache cost only some re-reading."
    )
    severity: Severity = "info" if config.flags.keys().isdisjoint({"ctx-checkpoints", "cache-ram"}) else "warning"
    context, asked = main_context(scenario, config), config.integer("ctx-checkpoints", 32)
    for checkpoints, cache in _SMALLER_LIMITS:
        changes: dict[str, Value] = {"ctx-checkpoints": min(checkpoints, asked), "cache-ram": cache}
        if host_growth_size(replace(context, config=config.with_flags(changes))) <= spare * MIB:
            return Finding("ram-growth", severity, message, Fix("Keep less", changes))
    return Finding("ram-growth", severity, message)


def cache_beyond_ram(scenario: Scenario, config: Config, estimate: Estimate) -> Finding | None:
    asked, ram = config.integer("cache-ram", 0), scenario.machine.ram_mib
    if asked <= (ram or _MOST_RAM_MIB):
        return None
    has = f"this machine's {size_text(ram)}" if ram else "any machine's RAM"
    message = f"--cache-ram counts MiB, so {asked} is {size_text(asked)}, which is more than {has}."
    mib = min(_USUAL_CACHE_RAM_MIB, int((ram or _MOST_RAM_MIB) // 4))
    return Finding("cache-ram-too-large", "warning", message, Fix(f"Use {size_text(mib)}", {"cache-ram": mib}))


def too_many_threads(scenario: Scenario, config: Config, estimate: Estimate) -> Finding | None:
    """Report more threads than can help: one a core for generating, which waits for RAM, and two for prompts."""
    if not (cores := scenario.machine.cores):
        return None
    limits = {"threads": cores, "threads-batch": 2 * cores}
    if not (over := [name for name, limit in limits.items() if config.integer(name, 0) > limit]):
        return None
    message = f"{config.get(over[0])} threads on {cores} cores wait for each other, which is slower than {cores}."
    return Finding("too-many-threads", "warning", message, Fix(f"Use {cores}", dict.fromkeys(over, cores)))


def open_to_the_network(scenario: Scenario, config: Config, estimate: Estimate) -> Finding | None:
    return access.open_to_the_network(config)


def open_to_web_pages(scenario: Scenario, config: Config, estimate: Estimate) -> Finding | None:
    return access.open_to_web_pages(config, scenario.engine)


MEMORY_RULES = (ram_growth,)
SETTING_RULES = cache_beyond_ram, too_many_threads, open_to_the_network, open_to_web_pages  # these need no estimate
