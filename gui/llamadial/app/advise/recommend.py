"""Recommends models, and caches the latest picks from one start to the next."""

import contextlib
import zlib
from collections.abc import Callable
from dataclasses import replace

import msgspec

from llamadial.app.advise.choose import Chooser
from llamadial.app.advise.digest import digest
from llamadial.app.advise.picks import Advice
from llamadial.app.advise.survey import Survey
from llamadial.base.stored import StoredFile
from llamadial.errors import UserError
from llamadial.fit.speed.turn import Use


class _Kept(msgspec.Struct):
    basis: str = ""
    advice: Advice | None = None


def recommend(
    pc: Survey,
    use: Use,
    tokens: int | None = None,
    every: bool = False,
    pause: Callable[[], object] = lambda: None,
    on_picks: Callable[[Advice], object] = lambda advice: None,
) -> Advice:
    """Return the picks and, with `every`, all other models, from the cache if the survey is as before. Blocks.

    `on_picks` is given the picks alone before the other models are worked out.
    """
    files = [(file.path, file.size, [zlib.crc32(header) for header in file.headers]) for file in pc.files]
    basis = digest(replace(pc, files=()), files, use, tokens)
    # Each use has sixteen cache files, which bounds the cache and lets one answer be read without the others.
    stored = StoredFile(f"cache/picks/{basis[0]}-{use}.json", _Kept, of_host=False)
    kept = stored.load()
    advice = kept.advice if kept.basis == basis else None
    if advice and not (every and advice.others is None):
        return advice if every else replace(advice, others=None)
    chooser = Chooser(pc, use, tokens, pause)
    advice = advice or chooser.advice()
    if every:
        on_picks(advice)
        advice = chooser.with_others(advice)
    with contextlib.suppress(UserError):  # it can be worked out again
        stored.write(_Kept(basis, advice))
    return advice
