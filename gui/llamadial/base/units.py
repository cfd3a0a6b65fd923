"""Sizes and token counts, as people write them."""

import re

from llamadial.errors import UserError

MIB = 2**20


def size_text(mib: float) -> str:
    """Return a size as `640 MiB` or `15.1 GiB`."""
    return f"{mib:,.0f} MiB" if abs(mib) < 1023.5 else f"{mib / 1024:,.1f} GiB"


def tokens_text(count: int) -> str:
    """Return `64k` for 65,536, or the whole number where that form would not be exact."""
    return f"{count // 1024}k" if count and count % 1024 == 0 else f"{count:,}"


def parse_tokens(text: str) -> int:
    """Read `65536`, `65,536`, `64k` or `1M`; a k is 1,024."""
    typed = text.strip().lower()
    if re.fullmatch(r"[0-9]{1,10}|[0-9]{1,3}([,._ ][0-9]{3}){1,3}", typed):
        return int(re.sub(r"\D", "", typed))
    if match := re.fullmatch(r"([0-9]{1,7}(?:[.,][0-9]{1,2})?) ?([km])", typed):
        return round(float(match[1].replace(",", ".")) * (1024 if match[2] == "k" else MIB))
    raise UserError(f"“{text}” is not a number of tokens. Write it like 65536 or 64k.")


def rate_text(tps: float) -> str:
    """Return predicted tokens a second, rounded to a prediction's precision: `4.2`, `32` or `1,260`."""
    return f"{tps:.1f}" if tps < 10 else f"{round(tps, -1 if tps >= 200 else 0):,.0f}"
