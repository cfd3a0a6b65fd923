"""The memory estimate."""

from llamadial.config.config import Config
from llamadial.config.options import check_ranges
from llamadial.errors import UserError
from llamadial.fit.memory.auto_fit import forecast
from llamadial.fit.memory.correction import corrected
from llamadial.fit.memory.estimator import price
from llamadial.fit.memory.verdict import judge
from llamadial.fit.result import Estimate, GpuUse, HostUse, Shape
from llamadial.fit.scenario import Scenario


def estimate(scenario: Scenario, config: Config) -> Estimate:
    """Estimate the memory of a configuration, as with `--fit off` unless it says `--fit on`.

    Flags that llama.cpp refuses get the verdict `invalid`.
    """
    try:
        config = config.effective() if config.env else config
        check_ranges(config.flags)
        return forecast(scenario, config) if config.enabled("fit") else corrected(scenario, price(scenario, config))
    except UserError as error:
        gpus = (GpuUse(),) * len(scenario.machine.gpus)
        _, gpu_spare, host_spare, limit = judge(scenario, gpus, HostUse())
        types = config.get("cache-type-k", "f16"), config.get("cache-type-v", "f16")
        return Estimate("invalid", Shape(), gpus, HostUse(), (), gpu_spare, host_spare, limit, False, types, str(error))
