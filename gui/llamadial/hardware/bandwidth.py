"""Measures how fast this machine reads its RAM."""

import os
import time
from concurrent.futures import ThreadPoolExecutor

from llamadial.hardware.load import OtherLoad

_BYTES = 768 * 2**20  # several times the largest CPU cache
_PASSES, _ROUNDS = 4, 2
# the share of its rated bandwidth that reading RAM reaches: 42.4 of DDR4-3000's 48 GB/s in one report
_RATED_SHARE = 0.88


def measure_ram_bandwidth() -> float | None:
    """Measure the RAM's read speed, and return it as the rated GB/s, which is what reports and users state.

    All cores read together, as when experts run on the CPU, and the best of a few passes counts. A round during which
    other programs were busy is repeated, and the result is None if the last was disturbed too. Takes a second.
    """
    import numpy as np  # slow to import, and needed once

    threads = min(os.cpu_count() or 1, 32)
    with ThreadPoolExecutor(threads) as pool:
        # Each part is filled, since untouched pages all map to one page of zeros. NumPy frees the GIL while it reads.
        parts = list(pool.map(lambda _: np.ones(_BYTES // threads // 8, np.uint64), range(threads)))
        for _ in range(_ROUNDS):
            others, seconds = OtherLoad(), []
            for _ in range(_PASSES):
                start = time.perf_counter()
                list(pool.map(np.bitwise_or.reduce, parts))
                seconds.append(time.perf_counter() - start)
            if not others.disturbs():
                return round(_BYTES / min(seconds) / 1e9 / _RATED_SHARE, 1)
    return None
