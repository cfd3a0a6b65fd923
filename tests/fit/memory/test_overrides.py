import itertools
import math
import re
from types import SimpleNamespace

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from llamadial.errors import UserError
from llamadial.fit.memory import overrides

KINDS = [f"ffn_{one}_{kind}" for one in ("up", "down", "gate") for kind in ("exps", "shexp", "a", "b", "c", "d")]
NAMES = tuple(f"blk.{block}.{kind}.weight" for block in range(61) for kind in KINDS)


def test_a_rule_for_every_tensor_is_valid():
    patterns = tuple(f"^{re.escape(name)}$" for name in NAMES)
    assert overrides.first_matches(patterns, NAMES) == tuple(range(len(NAMES)))


def test_each_rule_has_its_own_time_and_the_list_a_limit(monkeypatch):
    readings = itertools.count()  # a clock on which each reading takes 1 ms
    monkeypatch.setattr(overrides, "time", SimpleNamespace(thread_time=lambda: next(readings) / 1000))
    monkeypatch.setattr(overrides, "MATCH_SECONDS", len(NAMES) / 1000 + 5)
    monkeypatch.setattr(overrides, "LIST_SECONDS", math.inf)
    patterns = tuple(rf"(blk)\.{block}\.ffn_{kind}_exps" for block in range(3, 61) for kind in ("up", "(down|gate)"))
    assert set(overrides.first_matches(patterns, NAMES)) == {None, *range(116)}
    monkeypatch.setattr(overrides, "LIST_SECONDS", 1)
    with pytest.raises(UserError, match="115 patterns of -ot take too long"):
        overrides.first_matches(patterns[1:], NAMES)


@settings(max_examples=300)
@given(st.lists(st.sampled_from(["blk", r"\.", "ffn", r"\d", "{0}", "(1|2)", "[|(]", *"1x^.|?*()"]), max_size=6))
def test_the_shortcut_finds_what_a_plain_search_does(parts):
    pattern, names = "".join(parts), NAMES[::97]
    try:
        expected = tuple(0 if re.search(pattern, name) else None for name in names)
    except re.error:
        assume(False)
    assert overrides.first_matches((pattern,), names) == expected


@pytest.mark.parametrize(
    ("flags", "cause"),
    [("-np 0", "cannot be 0"), ("-ngl 4294967296", "to 2,147,483,647"), ("-ot x=cuda0", "write CUDA0")],
)
def test_what_the_server_refuses_does_not_fit(cli, skeleton, flags, cause):
    found = cli("fit", "--gpu", "RTX 4090", "--json", "--", "-m", skeleton("tiny-dense-Q8_0"), *flags.split())
    assert found["verdict"] == "invalid" and cause in str(found)
