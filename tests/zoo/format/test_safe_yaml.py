import pytest

from llamadial.errors import UserError
from llamadial.zoo.format.safe_yaml import load


def test_every_scalar_stays_text():
    assert load("[on, 1.10, '18,38', 010, 1:30, 2026-01-01, ~, 'null']") == [
        *("on", "1.10", "18,38", "010", "1:30", "2026-01-01"),
        *(None, "null"),
    ]


def test_anchors_and_merges_work():
    tree = load("a: &a {x: 1, y: 2}\nb: &b {x: 9, z: 3}\nc: {<<: [*a, *b], y: 5}")
    assert tree["c"] == {"x": "1", "y": "5", "z": "3"}


def test_a_tag_builds_nothing():
    assert load("!!python/object/apply:os.getcwd [a]") == ["a"]


def doubling(seed, steps):
    return f"a0: &a0 {seed}\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(steps))


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[" * 1_000_000, "nested more than 40|nesting depth"),
        ("- " * 500_000, "nested more than 40"),
        ("a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(99)), "nested more than 40"),
        (doubling("x", 30), "expands past"),
        (doubling("x" * 100_000, 8), "expands past"),
        ("&a [*a]", "not defined before it"),
        ("x" * (4 * 2**20 + 1), "larger than the limit"),
        ("a: 1\n---\nb: 2", "second document"),
        ("? [a]\n: 1", "key that is not text"),
        ("a: \x01", "not text"),
        ("a: \udc80", "not text"),
        ("a:\n  b: 1\n c: 2", "broken on line 3"),
    ],
    ids=range(12),
)
def test_what_would_hurt_or_mislead_is_refused(text, said):
    with pytest.raises(UserError, match=said):
        load(text)


@pytest.mark.parametrize("text", ["a:\n\tb: 1\n    c: 2", "a:\n  b:\xa01\n  c: 2"])
def test_tabs_and_no_break_spaces_count_as_spaces(text):
    assert load(text) == {"a": {"b": "1", "c": "2"}}


def test_tabs_that_do_not_line_up_with_spaces_are_named_as_the_cause():
    with pytest.raises(UserError, match=r"line 3.*Indent with spaces only"):
        load("a:\n\tb: 1\n        c: 2")
