"""States the choices that llama-server would otherwise make for itself, so that what is shown is what runs."""

from llamadial.config.address import Address
from llamadial.config.config import Config, Value
from llamadial.errors import UserError
from llamadial.fit.memory.devices import given_shares, uncounted_workers
from llamadial.fit.memory.estimator import main_context
from llamadial.fit.memory.shape import asked_context
from llamadial.fit.scenario import Scenario


def pinned(scenario: Scenario | None, config: Config) -> Config:
    """Return the flags with the context, layers, split and address stated wherever they were left to llama-server.

    Under `--fit on`, the context and placement stay open.
    """
    given = config.effective()
    if scenario and scenario.machine.links and "rpc" not in given.flags:
        config = config.with_flags({"rpc": ",".join(link.endpoint for link in scenario.machine.links)})
    if not given.enabled("fit"):
        config = config.with_flags({**(_placement(scenario, given) if scenario else {}), "fit": "off"})
    return with_address(config)


def with_address(config: Config) -> Config:
    """Return the flags with the host and port stated.

    An IPv6 address loses its brackets, which llama-server refuses.
    """
    address = Address.of(config.effective())
    return config.with_flags({"host": ",".join(address.hosts), "port": address.port})


def _placement(scenario: Scenario, config: Config) -> dict[str, Value]:
    """Return the -c, -ngl and -ts that leave no choice to the default split or `common_params_fit_impl` in fit.cpp."""
    try:
        context = main_context(scenario, config)
    except UserError:  # llama-server will say so itself
        return {}
    model, placement, gpus = context.scenario.model, context.placement, scenario.machine.gpus
    layers = config.get("n-gpu-layers")
    pins: dict[str, Value] = {
        "ctx-size": asked_context(model, config, scenario.engine),
        "n-gpu-layers": layers if layers.isdigit() else model.n_blocks + 1,
    }
    if (
        len(placement.cards) > 1
        and any(placement.counts)
        and not uncounted_workers(scenario.machine, config)  # their shares come first in -ts, and are unknown
        and not any(given_shares(config.get("tensor-split"), len(placement.cards)))
    ):
        free = [max(round(gpus[card].total_mib - gpus[card].busy_mib), 1) for card in placement.cards]
        shares = {"layer": placement.counts, "tensor": [1] * len(free)}.get(config.get("split-mode", "layer"), free)
        pins["tensor-split"] = ",".join(map(str, shares))
    return pins
