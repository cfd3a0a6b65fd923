"""What a GGUF file's name tells: model, helper or shard. Names are paths with `/`, as on the hub."""

import posixpath
import re
from collections.abc import Collection, Iterable
from functools import lru_cache

from llamadial.models.gguf import SHARD
from llamadial.models.quants import family_of, quant_of, stem_of

SIDECARS = {"mtp": "MTP", "dspark": "DSpark", "dflash": "DFlash", "eagle3": "EAGLE-3"}  # in llama.cpp's order
_SIDECAR = re.compile(f"({'|'.join(SIDECARS)})-")
# Words that tell how a model was packed, or by whom, and not which model it is.
_PACKAGING = frozenset({"gguf", "it", "instruct", "mtp", "qat", "ud", "imatrix", "meta", "nvidia"})


def is_gguf(name: str) -> bool:
    return name.lower().endswith(".gguf")


def is_projector(name: str) -> bool:
    return is_gguf(name) and "mmproj" in posixpath.basename(name).lower()


def has_weights(name: str) -> bool:
    """Return whether a file holds weights, unlike a vocabulary or an importance matrix.

    `X-Q4_K_M-imatrix.gguf` does: it is a quant that was made with such a matrix.
    """
    file = posixpath.basename(name).lower()
    is_matrix = file.startswith("imatrix") or (file.endswith("imatrix.gguf") and not 0 < bits_of(file) < 16)
    return is_gguf(file) and not is_matrix and not file.startswith("ggml-vocab-")


def is_model(name: str) -> bool:
    """Return whether a file runs by itself: it has weights, and is not a projector or a draft head."""
    return has_weights(name) and "mmproj" not in posixpath.basename(name) and not sidecar_method(name)


def sidecar_method(name: str) -> str | None:
    """Return the key in `SIDECARS` for a draft head, such as `mtp-Model-Q8_0.gguf`, or None for any other file."""
    return match[1] if is_gguf(name) and (match := _SIDECAR.search(posixpath.basename(name))) else None


def needs_file_flag(name: str) -> bool:
    """Return whether a file needs -hff, since `-hf repo:quant` skips it: `gguf_filename_is_model` in download.cpp."""
    return "imatrix" in posixpath.basename(name) or not name.endswith(".gguf") or not is_model(name)


def shard_of(name: str) -> tuple[str, int, int]:
    """Return the name that all shards of the model share, this shard's number, and how many there are."""
    match = SHARD.search(name)
    return (stem_of(name), int(match[1]), int(match[2])) if match else (stem_of(name), 1, 1)


def is_first_shard(name: str) -> bool:
    return shard_of(name)[1] == 1


def nearest_projector(model: str, names: Iterable[str]) -> str | None:
    return _nearest(model, filter(is_projector, names))


def nearest_sidecar(model: str, names: Collection[str], methods: Iterable[str]) -> str | None:
    """Return the model's draft head for the first of the methods that has one."""
    found = (_nearest(model, (name for name in names if sidecar_method(name) == method)) for method in methods)
    return next(filter(None, found), None)


def _nearest(model: str, names: Iterable[str]) -> str | None:
    """Return the file that goes with a model: in the deepest folder that contains it, and nearest to it in bits.

    Follows `find_best_sibling` in common/download.cpp.
    """
    quant, bits = quant_of(model), bits_of(model)
    near = [name for name in names if model.startswith(name[: name.rfind("/") + 1])]
    return min(
        near,
        key=lambda name: (-name.count("/"), quant_of(name) != quant, abs(bits_of(name) - bits), name),
        default=None,
    )


def bits_of(name: str) -> int:
    """Return the number in a file's quant, such as 4 for Q4_K_M, or 0."""
    match = re.search(r"[0-9]+", quant_of(name) or "")
    return int(match[0]) if match else 0


def name_words(text: str) -> list[str]:
    """Split a name into its runs of letters and of digits, in lower case."""
    return re.findall(r"[a-z]+|[0-9]+", text.lower())


@lru_cache(maxsize=4096)
def model_key(name: str) -> str:
    """Return what the names of one model's files, repositories and scores have in common, such as `gemma 4 31 b`."""
    return " ".join(word for word in name_words(family_of(name.rpartition("/")[2])) if word not in _PACKAGING)
