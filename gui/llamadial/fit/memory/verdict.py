"""Works out the spare memory on each card and in RAM, and whether the configuration fits."""

from typing import NamedTuple

from llamadial.fit.result import HOST, GpuUse, HostUse, Verdict
from llamadial.fit.scenario import Scenario


class Judgement(NamedTuple):
    verdict: Verdict
    gpu_spare_mib: tuple[float, ...]
    host_spare_mib: float | None
    limit: int


def judge(scenario: Scenario, gpus: tuple[GpuUse, ...], host: HostUse) -> Judgement:
    """Return the verdict, the spare memory of each device, and the device that decides the verdict.

    That is the card in use with the least to spare, or RAM if no card is used or RAM is both short and tighter.
    """
    machine = scenario.machine
    needs = [use.need_mib for use in gpus]
    spare = tuple(gpu.total_mib - gpu.busy_mib - need for gpu, need in zip(machine.gpus, needs, strict=True))
    host_spare = None if machine.ram_mib is None else machine.ram_mib - machine.ram_busy_mib - host.need_mib
    limit = HOST
    for card, gpu in enumerate(machine.gpus):
        if needs[card] and (limit == HOST or spare[card] < spare[limit]):
            limit = card
        if gpu.integrated and host_spare is not None:
            # An integrated GPU uses the system's RAM. Any memory that it has beyond the RAM's size is a carve-out.
            host_spare -= max(needs[card] - max(gpu.total_mib - (machine.ram_mib or 0), 0), 0)
    if host_spare is not None and limit != HOST and host_spare < min(spare[limit], scenario.margin_mib):
        limit = HOST
    least = host_spare if limit == HOST else spare[limit]
    verdict: Verdict = "fits" if least is None or least >= scenario.margin_mib else "over" if least < 0 else "tight"
    return Judgement(verdict, spare, host_spare, limit)
