import io
import os
import struct

import gguf
import pytest
from hypothesis import given
from hypothesis import strategies as st

from llamadial.errors import UserError
from llamadial.fit.estimate import estimate
from llamadial.models.gguf import load_header, read_header
from llamadial.models.layout import load_layout
from llamadial.models.quants import USUAL_QUANTS, family_of, quant_of
from llamadial.models.requantize import requantize
from tests.support.headers import SMALL_HEADER, mutated, priced_header
from tests.support.scenarios import flags, scenario_of

TINY = "tiny-hybrid-moe-Q4_K_M"


def test_reads_what_the_reference_reader_does(skeleton):
    ours, theirs = load_header(skeleton(TINY)), gguf.GGUFReader(skeleton(TINY))
    assert [(tensor.name, tensor.shape, tensor.type, tensor.size) for tensor in ours.tensors] == [
        (one.name, tuple(one.shape), one.tensor_type.name.lower(), one.n_bytes) for one in theirs.tensors
    ]
    for key, value in ours.metadata.items():
        expected = theirs.fields[key].contents()
        if isinstance(value, range):
            assert len(value) == len(expected)
        else:
            assert value == (tuple(expected) if isinstance(expected, list) else expected)


def test_a_file_is_read_again_only_when_it_changes(tmp_path):
    (path := tmp_path / "model.gguf").write_bytes(SMALL_HEADER)
    first = load_layout(path)
    assert load_layout(path) is first
    assert "will not load until it is complete" in first.approximate[0]
    os.truncate(path, load_header(path).file_size)
    assert load_layout(path).approximate == ()


def preamble(tensors=0, keys=0, version=3):
    return struct.pack("<4sIQQ", b"GGUF", version, tensors, keys)


def string(text):
    return struct.pack("<Q", len(text)) + text


@pytest.mark.parametrize("count", [1025, 64 * 2000, 100_001])
def test_a_vocabulary_of_any_strings_is_stepped_over(tmp_path, count):
    words = b"".join(string(b"\n\0\5"[n % 3 :][:1] * (300 if n % 997 == 0 else n % 40)) for n in range(count))
    vocabulary = string(b"words") + struct.pack("<IIQ", 9, 8, count) + words
    (path := tmp_path / "a.gguf").write_bytes(
        preamble(keys=2) + vocabulary + string(b"last") + struct.pack("<II", 4, 7)
    )
    assert load_header(path).metadata == {"words": range(count), "last": 7}


def test_a_vocabulary_that_was_seen_is_not_read_again_unless_it_differs():
    class Counting(io.BytesIO):
        total = 0

        def read(self, size):
            self.total += len(data := super().read(size))
            return data

    def bytes_read(middle):
        words = [b"word %d" % number for number in range(50_000)]
        words[25_000] = middle
        vocabulary = string(b"words") + struct.pack("<IIQ", 9, 8, len(words)) + b"".join(map(string, words))
        file = Counting(preamble(keys=2) + vocabulary + string(b"last") + struct.pack("<II", 4, 7))
        assert read_header(file, "a.gguf").metadata == {"words": range(50_000), "last": 7}
        return file.total

    first, same, longer = map(bytes_read, [b"a", b"a", b"abc"])
    assert same < 100_000 < min(first, longer)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not a GGUF file"),
        (b"version https://git-lfs.github.com/spec/v1", "not a GGUF file"),
        (preamble(version=3 << 24), "little-endian"),
        (SMALL_HEADER[:500], "ends in the middle"),
        (preamble(tensors=2**60), "tensors, and the limit"),
        (preamble(keys=2**60), "keys, and the limit"),
        (preamble(keys=1) + struct.pack("<Q", 2**62), "longer than the limit"),
        (preamble(keys=1) + string(b"k") + struct.pack("<IIQ", 9, 8, 2**62), "strings"),
        (preamble(keys=1) + string(b"k") + struct.pack("<IIQ", 9, 4, 2**62), "longer than the limit"),
        (preamble(keys=1) + string(b"k") + struct.pack("<IIQ", 9, 9, 1), "unknown type"),
        (preamble(tensors=1) + string(b"t") + struct.pack("<IQQIQ", 2, 2**60, 2**60, 0, 0), "TiB"),
        (preamble(), "not a model"),
    ],
    ids=range(12),
)
def test_a_bad_file_is_refused_with_the_cause(tmp_path, content, cause):
    (path := tmp_path / "bad.gguf").write_bytes(content)
    with pytest.raises(UserError, match=f"bad.gguf.*{cause}"):
        load_layout(path)


@given(st.randoms(use_true_random=False))
def test_a_damaged_header_is_refused_or_priced(draw):
    assert priced_header(mutated(draw, SMALL_HEADER)) in ("refused", "fits", "tight", "over", "invalid")


@pytest.mark.parametrize(
    ("name", "family", "quant"),
    [
        ("Qwen3.5-35B-A3B-UD-Q4_K_XL.gguf", "Qwen3.5-35B-A3B", "UD-Q4_K_XL"),
        ("llama.i1-iq3_xxs-00001-of-00003.GGUF", "llama", "IQ3_XXS"),
        ("Qwen3-8B.gguf", "Qwen3-8B", None),
    ],
)
def test_names(name, family, quant):
    assert (family_of(name), quant_of(name)) == (family, quant)


def test_derived_quants_grow_in_order_and_are_marked():
    scenario = scenario_of("RTX 5090")
    others = [requantize(scenario.model, quant) for quant in USUAL_QUANTS]
    assert [one.size_bytes for one in others] == sorted(one.size_bytes for one in others)
    assert "derived from the tensor shapes" in others[-1].approximate[-1]
    assert estimate(scenario, flags("-c 4096")).approximate
