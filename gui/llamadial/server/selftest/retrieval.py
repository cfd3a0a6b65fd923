"""Checks of embedding and reranking servers."""

import math
from typing import Any

from llamadial.fit.findings import Fix
from llamadial.server.api.client import Rejected
from llamadial.server.selftest.outcome import CheckResult, ServerUnderTest, model_fault, passed, setup_fault, skipped

_NOT_SUPPORTED = 501
_QUERY, _NEAR, _FAR = "Where do cats like to sleep?", "A kitten often naps in a warm spot.", "Tax is due in April."


async def embeds(server: ServerUnderTest) -> CheckResult:
    try:
        query, near, far = await _vectors(server, [_QUERY, _NEAR, _FAR])
    except Rejected as error:
        if error.status == _NOT_SUPPORTED:
            return skipped("The server was not started with --embedding.")
        if "pooling" in str(error).lower():
            return setup_fault(
                "It gives a vector for each token, which clients cannot use.", Fix("Pool them", {"pooling": "mean"})
            )
        raise
    if not all(isinstance(value, float | int) for value in query) or not any(query):
        return setup_fault("Its vectors are empty or not numbers. The file may be damaged.")
    if too_long := await _long_input(server):
        return too_long
    if math.dist(query, near) >= math.dist(query, far):
        return model_fault("Its vectors put a sentence about cats nearer to one about tax than to one about kittens.")
    return passed(f"Its vectors of {len(query):,} values put like sentences together.")


async def reranks(server: ServerUnderTest) -> CheckResult:
    try:
        results = (await server.chat.post("/v1/rerank", query=_QUERY, documents=[_FAR, _NEAR]))["results"]
    except Rejected as error:
        if error.status == _NOT_SUPPORTED:
            return skipped("The server was not started with --rerank.")
        raise
    scores = {result["index"]: result["relevance_score"] for result in results}
    if None in scores.values() or max(map(abs, scores.values())) < 1e-12:
        return setup_fault(
            "Its scores are all but zero, as from a GGUF without the model’s ranking head. Get another file."
        )
    return (
        passed("It put the relevant document first.")
        if scores[1] > scores[0]
        else model_fault("It put the wrong document first.")
    )


async def _long_input(server: ServerUnderTest) -> CheckResult | None:
    """Return a failure if a long input is refused. It must fit in one micro-batch, which is small by default."""
    slot = server.properties.slot_context
    try:
        await _vectors(server, ["a " * min(slot // 3, 1024)])
    except Rejected as error:
        size = min(slot, 8192)
        fix = Fix(f"Take inputs of {size:,} tokens", {"ubatch-size": size, "batch-size": size})
        return setup_fault(f"Short inputs work, and one that is well within the context does not. {error}", fix)
    return None


async def _vectors(server: ServerUnderTest, texts: list[str]) -> list[list[Any]]:
    return [one["embedding"] for one in (await server.chat.post("/v1/embeddings", input=texts))["data"]]
