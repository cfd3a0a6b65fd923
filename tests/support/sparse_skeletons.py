"""Skeletons of the sparse-attention architectures: about as wide as published models, with fewer blocks.

python -m tests.support.sparse_skeletons OUT_DIR [NAME ...]
"""

from gguf import GGMLQuantizationType as T

from tests.support.further_skeletons import dense, mixture, without
from tests.support.skeleton import main, qwen35

MOE = {"expert_shared_count": 1, "expert_gating_func": 2, "expert_weights_scale": 2.5, "expert_weights_norm": True}
HYPER = {"hyper_connection.count": 4, "hyper_connection.sinkhorn_iterations": 20, "hyper_connection.epsilon": 1e-6}


def add(s, i, shapes, type=None):
    for name, shape in shapes.items():
        s.add(f"blk.{i}.{name}", *shape, type=type)


def indexer(s, heads, top_k, **more):
    sizes = {"head_count": heads, "key_length": 128, "top_k": top_k, **more}
    s.keys |= {f"attention.indexer.{key}": value for key, value in sizes.items()}


def hyper_connections(s, i):
    for part in "attn", "ffn":
        add(s, i, {f"hc_{part}_fn": (4 * s.n_embd, 24), f"hc_{part}_base": (24,), f"hc_{part}_scale": (3,)}, T.F32)


def latent(s, blocks, heads, rope):
    """Latent attention, with an indexer of 32 heads."""
    s.keys |= {"attention.key_length": 512 + rope, "attention.value_length": 512, "rope.dimension_count": rope}
    s.keys |= {"attention.key_length_mla": 256, "attention.value_length_mla": 256}
    s.keys |= {"attention.q_lora_rank": 2048, "attention.kv_lora_rank": 512, "attention.layer_norm_epsilon": 1e-6}
    without(s, "attn_q.", "attn_k.", "attn_v.", blocks=blocks)
    for i in blocks:
        add(s, i, {"attn_q_a_norm": (2048,), "attn_q_a": (s.n_embd, 2048), "attn_q_b": (2048, heads * 256)})
        add(s, i, {"attn_kv_a_norm": (512,), "attn_kv_a_mqa": (s.n_embd, 512 + rope)})
        add(s, i, {"attn_k_b": (256 - rope, 512, heads), "attn_v_b": (512, 256, heads)})
        add(s, i, {"attn_output": (heads * 256, s.n_embd), "indexer.k_norm": (128,), "indexer.k_norm.bias": (128,)})
        add(s, i, {"indexer.proj": (s.n_embd, 32), "indexer.attn_k": (s.n_embd, 128), "indexer.attn_q_b": (2048, 4096)})


def glm_dsa(ctx=202752):
    """With a context of a million tokens, most blocks reuse the choice of an earlier indexer."""
    s = dense("glm-dsa", 14, 6144, 64, 1, 256, 12288, 154880, ctx=ctx, keys=MOE | {"leading_dense_block_count": 3})
    latent(s, range(14), 64, 64)
    indexer(s, 32, 2048)
    return mixture(s, range(3, 14), 2048, 64, 8, shared=2048, bias=True)


def glm5_next():
    """Delta attention in three blocks of four, and an indexer over pools of four tokens."""
    keys = MOE | HYPER | {"leading_dense_block_count": 3, "ssm.conv_kernel": 4, "kda.head_dim": 128}
    s = dense("glm5-next", 12, 4096, 64, 64, 128, 12288, 154880, ctx=1048576, keys=keys)
    s.keys["attention.head_count_kv"] = [int(i % 4 == 3) for i in range(12)]
    latent(s, range(3, 12, 4), 64, 0)
    indexer(s, 32, 2048, kpool=4)
    for i in range(12):
        hyper_connections(s, i)
        if i % 4 == 3:
            add(s, i, {"indexer_compressor_gate": (4096, 128), "indexer_compressor_ape": (128, 4)}, T.F32)
            continue
        add(s, i, {f"ssm_conv1d_{part}": (4, 1, 8192) for part in "qkv"}, T.F32)
        add(s, i, {"ssm_f_a": (4096, 128), "ssm_f_b": (128, 8192), "ssm_g_a": (4096, 128), "ssm_g_b": (128, 8192)})
        add(s, i, {"ssm_beta": (4096, 64), "ssm_a": (64,), "ssm_dt.bias": (8192,), "ssm_norm": (128,)})
    return mixture(s, range(3, 12), 2048, 64, 8, shared=2048, bias=True)


def deepseek4():
    """Every block has a short window, and most attend to a cache that is compressed 4 or 128 times as well."""
    ratios = [0, 0, *[4, 128] * 5]
    keys = MOE | HYPER | {"expert_gating_func": 4, "hash_layer_count": 0, "swiglu_clamp_exp": 10.0}
    sizes = {"q_lora_rank": 1024, "sliding_window": 128, "output_group_count": 8, "output_lora_rank": 1024}
    sizes |= {"compress_rope_freq_base": 1.6e5, "compress_ratios": ratios}
    keys |= {f"attention.{key}": value for key, value in sizes.items()} | {"rope.dimension_count": 64}
    s = dense("deepseek4", 12, 4096, 64, 1, 512, 2048, 129280, ctx=1048576, keys=keys)
    without(s, "attn_q.", "attn_k.", "attn_v.", "attn_output.")
    indexer(s, 64, 512)
    for name, shape in {"fn": (16384, 4), "base": (4,), "scale": (1,)}.items():
        s.add(f"output_hc_{name}", *shape, type=T.F32)
    for i, ratio in enumerate(ratios):
        hyper_connections(s, i)
        add(s, i, {"attn_sinks": (64,), "attn_q_a": (4096, 1024), "attn_q_a_norm": (1024,), "attn_q_b": (1024, 32768)})
        add(s, i, {"attn_kv": (4096, 512), "attn_kv_a_norm": (512,)})
        add(s, i, {"attn_output_a": (4096, 8192), "attn_output_b": (8192, 4096)})
        for part, head in [("attn", 512)] * (ratio > 0) + [("indexer", 128)] * (ratio == 4):
            width = head * (2 if ratio == 4 else 1)
            add(s, i, {f"{part}_compressor_{name}": (4096, width) for name in ("kv", "gate")})
            add(s, i, {f"{part}_compressor_ape": (width, ratio), f"{part}_compressor_norm": (head,)}, T.F32)
        add(s, i, {"indexer.proj": (4096, 64), "indexer.attn_q_b": (1024, 8192)} if ratio == 4 else {})
    return mixture(s, range(12), 2048, 64, 6, shared=2048, bias=True)


def minimax_m3():
    """Each group of heads chooses blocks of 128 tokens."""
    keys = MOE | {"leading_dense_block_count": 3, "rope.dimension_count": 64}
    s = dense("minimax-m3", 12, 6144, 64, 4, 128, 12288, 200064, ctx=1048576, head_norms=True, keys=keys)
    indexer(s, 4, 16, block_size=128, local_blocks=1)
    for i in range(3, 12):
        add(s, i, {"indexer.q_proj": (6144, 512), "indexer.k_proj": (6144, 128)})
        s.norms(i, "indexer.q_norm", "indexer.k_norm", size=128)
    return mixture(s, range(3, 12), 3072, 32, 4, shared=3072, bias=True)


def qwen4exp():
    """Qwen3.5 with hyper-connections, and an indexer over pools of four tokens."""
    s = without(qwen35(12, 2560, 24, 2, 48, experts=128), "output_norm", ".attn_norm", "post_attention_norm")
    s.arch = "qwen4exp"
    s.keys |= {"hyper_connection.count": 4, "hyper_connection.low_rank": 320}
    s.keys |= {"attention.compress_ratios": [4 * (i % 4 == 3) for i in range(12)]}
    indexer(s, 4, 2048, kpool=4)
    mix = {"norm": (10240,), "down": (10240, 320), "up": (320, 10240)}
    for name, shape in mix.items():
        s.add(f"output_hc_{name}", *shape)
    for i in range(12):
        for part in "attn", "ffn":
            add(s, i, {f"hc_{part}_{name}": shape for name, shape in (mix | {"inject": (10240, 4)}).items()})
        if i % 4 == 3:
            add(s, i, {"indexer.q_proj": (2560, 512), "indexer.k_proj": (2560, 128)})
            s.norms(i, "indexer.q_norm", "indexer.k_norm", size=128)
    return s


MODELS = {
    "short-GLM-5-Q4_K_M": glm_dsa,
    "short-GLM-5.2-Q4_K_M": lambda: glm_dsa(ctx=1048576),
    "short-glm5-next-Q4_K_M": glm5_next,
    "short-DeepSeek-V4-Q4_K_M": deepseek4,
    "short-MiniMax-M3-Q4_K_M": minimax_m3,
    "short-qwen4exp-Q4_K_M": qwen4exp,
}

if __name__ == "__main__":
    main(MODELS)
