"""Learns speeds, and the lengths of replies, from the ordinary requests that a launched server answers."""

import time
import zlib
from collections import deque
from collections.abc import Iterator, Sequence

from llamadial.app.host.calibration.speeds import Calibration
from llamadial.app.launch import Launch
from llamadial.fit.speed.calibration import Lesson, Phase
from llamadial.fit.speed.measured import lesson_from_speed
from llamadial.server.facts import Request

LEAST_TOKENS: dict[Phase, int] = {"decode": 32, "prefill": 256}  # with fewer tokens, fixed costs hide the speed
LEAST_REQUESTS = 3  # so that the median discards the first request, which may have read the weights from disk
_RECENT = 25


class ServedSpeeds:
    """Derives a calibration from the median of the latest requests that had the server to themselves."""

    def __init__(self) -> None:
        self._lessons: dict[Phase, deque[Lesson]] = {phase: deque(maxlen=_RECENT) for phase in LEAST_TOKENS}
        self._seen = 0
        self.told: tuple[Lesson, ...] = ()
        self._replies: list[Request] = []

    def take_replies(self) -> list[Request]:
        """Return the trusted requests that were noted since the last call."""
        replies, self._replies = self._replies, []
        return replies

    def note(self, launch: Launch, requests: Sequence[Request], count: int, trusted: bool = True) -> Calibration | None:
        """Take in new requests, and return the calibration if they have changed it.

        `requests` are the latest of `count` so far. Those that arrive while `trusted` is false are skipped.
        """
        new, self._seen = count - self._seen, count
        if new <= 0 or not trusted:
            return None
        for request in list(requests)[-new:]:
            self._replies.append(request)
            for lesson in _lessons_of(launch, request):
                self._lessons[lesson.phase].append(lesson)
        ranked = (sorted(lessons, key=lambda one: one.ratio) for lessons in self._lessons.values())
        middle = tuple(lessons[len(lessons) // 2] for lessons in ranked if len(lessons) >= LEAST_REQUESTS)
        if middle == self.told:
            return None
        self.told, name = middle, launch.scenario.model.name
        flags = zlib.crc32(repr((name, sorted(launch.given.flags.items()))).encode(errors="replace"))
        return Calibration(f"{flags:08x}", "requests", name, middle, time.time())


def _lessons_of(launch: Launch, request: Request) -> Iterator[Lesson]:
    if not request.alone or request.depth is None:
        return
    read, written = request.prefill_tokens, request.decode_tokens
    measured: tuple[tuple[Phase, float | None, int, int], ...] = (
        ("decode", request.decode_tps, request.depth - written // 2, written),
        ("prefill", request.prefill_tps, request.depth - written - read, read),
    )
    for phase, tps, depth, tokens in measured:
        if not tps or tokens < LEAST_TOKENS[phase]:
            continue
        if lesson := lesson_from_speed(launch.scenario, launch.config, launch.estimate, phase, tps, depth, tokens):
            yield lesson
