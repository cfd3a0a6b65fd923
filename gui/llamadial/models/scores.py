"""Published benchmark scores, each with who reported it, when, and under which licence."""

import datetime
from functools import cache
from typing import Annotated, Literal

import msgspec

from llamadial.base.stored import resource

Text = Annotated[str, msgspec.Meta(pattern=r"^[^\x00-\x1f\x7f-\x9f]{1,300}\Z")]
Score = Annotated[float, msgspec.Meta(ge=0, le=10_000)]


class Report(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The scores of one publication. `resources/scores.yaml` explains the fields."""

    title: Text
    url: Text
    date: datetime.date
    licence: Text
    by: Literal["independent", "maker"]
    scores: dict[Text, dict[Text, Score]]  # by benchmark, and then by model


@cache
def bundled_reports() -> tuple[Report, ...]:
    return resource("scores.yaml", tuple[Report, ...])
