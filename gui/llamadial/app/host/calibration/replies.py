"""How many tokens each model's replies have had on this PC, by effort and use. No text of a request is kept."""

import statistics
from collections.abc import Iterable
from typing import Annotated

import msgspec

from llamadial.base.host import on_host
from llamadial.base.stored import StoredFile
from llamadial.fit.ability.abilities import Written
from llamadial.fit.speed.turn import MOST_TOKENS, USES, Use
from llamadial.server.facts import Request

LEAST_REPLIES = 20  # how many are needed before their mean replaces a reported length
_KEPT_REPLIES, _KEPT_ROWS = 200, 300
# A shorter request is taken for a test of the server, or for a client that wants a title.
_LEAST_PROMPT, _LEAST_REPLY = 200, 16


class _Row(msgspec.Struct):
    model: str
    effort: str
    use: Use
    tokens: list[Annotated[int, msgspec.Meta(ge=1, le=MOST_TOKENS)]] = []


class _Replies(msgspec.Struct):
    rows: list[_Row] = []  # the latest last


REPLIES = StoredFile("replies.json", _Replies)


@on_host
def written_here() -> dict[Written, int]:
    """Return the mean tokens of a reply, wherever enough replies have been seen."""
    rows = (row for row in REPLIES.load().rows if len(row.tokens) >= LEAST_REPLIES)
    return {Written(row.model, row.effort, row.use): round(statistics.fmean(row.tokens)) for row in rows}


def learn_replies(model: str, effort: str, requests: Iterable[Request]) -> None:
    """Remember the lengths of the replies of the model with this `model_key`."""
    seen = [(_use_of(one), one.decode_tokens) for one in requests if _is_work(one)]
    if not seen:
        return
    with REPLIES.edit() as replies:
        rows = {Written(row.model, row.effort, row.use): row for row in replies.rows}
        for use, tokens in seen:
            row = rows.pop(key := Written(model, effort, use), None) or _Row(*key)
            row.tokens = [*row.tokens, tokens][-_KEPT_REPLIES:]
            rows[key] = row
        replies.rows = list(rows.values())[-_KEPT_ROWS:]


def _is_work(request: Request) -> bool:
    prompt = (request.depth or 0) - request.decode_tokens
    return prompt >= _LEAST_PROMPT and _LEAST_REPLY <= request.decode_tokens <= MOST_TOKENS


def _use_of(request: Request) -> Use:
    """Guess a request's use: "agent" if it adds to a long context, "documents" if it reads a long prompt, and otherwise
    "chat".
    """
    earlier = (request.depth or 0) - request.prefill_tokens - request.decode_tokens
    if earlier >= USES["agent"].depth // 3:
        return "agent"
    return "documents" if request.prefill_tokens >= USES["documents"].read // 3 else "chat"
