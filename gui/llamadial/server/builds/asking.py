"""Finds the flags that ik_llama.cpp's help omits and the cards that it sees, neither of which it lists on request."""

import asyncio
import os
import re
from collections.abc import Collection, Mapping, Sequence

from llamadial.config import groups
from llamadial.config.options import OPTIONS
from llamadial.server.process.child import capture

_REFUSED = "unknown argument"
_NO_SUCH_FLAG = "--no-such-flag"
_RETIRED = ("--draft", "--spec-ngram-")  # its parser knows these only to refuse them once they have a value
_CUDA_CARD = re.compile(r" +Device (\d+): ([^,]+), .*VMM: (?:.*VRAM: (\d+) MiB)?.*")
_VULKAN_CARD = re.compile(r"ggml_vulkan: (\d+) = (.+) \([^()]*\) \| uma.*")
_USED = re.compile(r"\S+: using device ([A-Za-z]+(\d+)) - (\d+) MiB free")


async def unlisted_flags(command: Sequence[str], env: Mapping[str, str], listed: Collection[str]) -> list[str]:
    """Return the spellings in the flag table that the build takes although its help does not list them.

    Each is given after --help and with no value, so no server starts. The parser stops at the first flag that it
    lacks, which is why each needs a run of its own.
    """
    turns = asyncio.Semaphore(os.cpu_count() or 1)

    async def takes(flag: str) -> bool:
        async with turns:
            _, lines = await capture([*command, "--help", flag], env)
        return not any(_REFUSED in line for line in lines)

    if await takes(_NO_SUCH_FLAG):  # it does not read past --help, so its answers would mean nothing
        return []
    # Only long spellings are tried, since a build that has a flag has one of those.
    sides = [side for name, one in OPTIONS.items() if name not in groups.ROUTER for side in (one.flags, one.negated)]
    asked = [flag for side in sides if set(side).isdisjoint(listed) for flag in side if flag.startswith("--")]
    asked = [flag for flag in asked if not flag.startswith(_RETIRED)]
    return [flag for flag, taken in zip(asked, await asyncio.gather(*map(takes, asked)), strict=True) if taken]


async def logged_devices(command: Sequence[str], env: Mapping[str, str]) -> list[tuple[str, str, int, int]]:
    """Return each card's id, name, total and free MiB, which the build logs before it fails to read an empty model."""
    # these variables would override the flags
    env = {name: value for name, value in env.items() if not name.startswith("LLAMA_ARG_")}
    _, lines = await capture([*command, "--host", "127.0.0.1", "--port", "0", "--model", os.devnull], env)
    cards = {found[1]: (found[2], found[3]) for line in lines if (found := _CUDA_CARD.fullmatch(line))}
    cards |= {found[1]: (found[2], "") for line in lines if (found := _VULKAN_CARD.fullmatch(line))}
    devices = []
    for used in filter(None, map(_USED.fullmatch, lines)):
        name, total = cards.get(used[2], (used[1], ""))
        devices.append((used[1], name, int(total or used[3]), int(used[3])))
    return devices
