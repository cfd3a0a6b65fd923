"""A likely draft head for a model, to estimate the memory of one that is not downloaded yet."""

from functools import lru_cache

from llamadial.models.gguf import Header
from llamadial.models.layout import Layout, layout_of
from llamadial.models.names import SIDECARS
from llamadial.models.tensors import Tensor

_BLOCKS = {"dflash": 5, "dspark": 5, "eagle3": 1}


@lru_cache(maxsize=16)
def stand_in_head(model: Layout, method: str) -> Layout:
    """Return a guess at the model's draft head for `method`, a key of `SIDECARS`. It is marked approximate."""
    note = f"The {SIDECARS[method]} draft head is not downloaded yet, so its size is a guess from the model's."
    header = _mtp(model) if method == "mtp" else _dense(model, method)
    return layout_of([header], f"{method}-{model.name}", (note,))


def _mtp(model: Layout) -> Header:
    """Return an MTP head: one block like the model's last attention block, and copies of the embeddings and output."""
    like = max((index for index, block in enumerate(model.blocks) if block.heads), default=model.n_blocks - 1)
    own = f"{model.architecture}."
    metadata = {
        key: (*value, value[like]) if isinstance(value, tuple) and len(value) == model.n_blocks else value
        for key, value in model.metadata.items()
    }
    metadata |= {f"{own}block_count": model.n_blocks + 1, f"{own}nextn_predict_layers": 1}
    metadata |= {f"{own}attention.shared_kv_layers": 0}
    block = {**model.blocks[like].tensors, "nextn.eh_proj.weight": Tensor("", (2 * model.n_embd, model.n_embd), "q8_0")}
    tensors = [tensor for tensor in model.tensors if tensor.name in ("token_embd.weight", "output.weight")]
    tensors += [tensor.changed(name=f"blk.{model.n_blocks}.{name}") for name, tensor in block.items()]
    return Header(metadata, tuple(tensors))


def _dense(model: Layout, method: str) -> Header:
    """Return a DFlash or EAGLE-3 head: plain blocks as wide as the model, which borrow its embeddings and output."""
    architecture, width = "eagle3" if method == "eagle3" else "dflash", model.n_embd
    keys = {"block_count": _BLOCKS[method], "context_length": model.n_ctx_train, "embedding_length": width}
    keys |= {"attention.head_count": 32, "attention.head_count_kv": 8}
    keys |= {"attention.key_length": 128, "attention.value_length": 128}
    shapes = {"attn_q": (width, 4096), "attn_k": (width, 1024), "attn_v": (width, 1024), "attn_output": (4096, width)}
    shapes |= {"ffn_gate": (width, 3 * width), "ffn_up": (width, 3 * width), "ffn_down": (3 * width, width)}
    tensors = [
        Tensor(f"blk.{index}.{name}.weight", shape, "q8_0")
        for index in range(_BLOCKS[method])
        for name, shape in shapes.items()
    ]
    tensors += [Tensor("markov_w1.weight", (256, model.n_vocab), "q8_0")] if method == "dspark" else []
    metadata = {"general.architecture": architecture, **{f"{architecture}.{key}": n for key, n in keys.items()}}
    return Header(metadata, tuple(tensors))
