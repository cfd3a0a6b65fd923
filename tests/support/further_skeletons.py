"""Skeletons of more architectures, with the dimensions of published models. The rules are checked against these.

python -m tests.support.further_skeletons OUT_DIR [NAME ...]
"""

from functools import partial

from gguf import GGMLQuantizationType as T

from tests.support.skeleton import Skeleton, gemma4, gpt_oss, llama, main, qwen3moe, qwen35, qwen35_35b

GEMMA_NORMS = ("attn_norm", "post_attention_norm", "ffn_norm", "post_ffw_norm")


def dense(arch, layers, n_embd, heads, kv_heads, head, width, vocab, *, ctx=131072, tied=False, **extras):
    """Attention and a gated FFN in every block. `norms`, `head_norms` and `keys` vary it."""
    s = Skeleton(arch, vocab, n_embd, T.Q4_K, {"feed_forward_length": width})
    s.trunk(layers, ctx, heads, kv_heads, head, tied=tied)
    s.keys |= extras.get("keys", {})
    for i in range(layers):
        s.norms(i, *extras.get("norms", ("attn_norm", "ffn_norm")))
        s.norms(i, *(("attn_q_norm", "attn_k_norm") if extras.get("head_norms") else ()), size=head)
        s.attention(i, heads, kv_heads, head)
        s.ffn(i, width)
    return s


def without(s, *parts, blocks=None):
    for name in list(s.tensors):
        if any(part in name for part in parts) and (blocks is None or int(name.split(".")[1]) in blocks):
            del s.tensors[name]
    return s


def phi3():
    """Fused QKV and gate/up; its header has a sliding window, which llama.cpp ignores."""
    s = dense("phi3", 32, 3072, 32, 32, 96, 8192, 32064, keys={"attention.sliding_window": 2047})
    without(s, "attn_q", "attn_k", "attn_v", "ffn_gate")
    for i in range(32):
        s.add(f"blk.{i}.attn_qkv", 3072, 3 * 3072)
        s.add(f"blk.{i}.ffn_up", 3072, 2 * 8192)
    return s


def per_layer_embeddings(s, layers):
    s.add("per_layer_token_embd", 256 * layers, s.n_vocab)
    s.add("per_layer_model_proj", s.n_embd, 256 * layers, type=T.BF16)
    s.add("per_layer_proj_norm", 256)
    for i in range(layers):
        s.add(f"blk.{i}.inp_gate", s.n_embd, 256)
        s.add(f"blk.{i}.proj", 256, s.n_embd)
        s.norms(i, "post_norm")


def gemma3n():
    """Only the first 20 blocks have a cache, which its header need not say."""
    keys = {"attention.sliding_window": 512}
    s = dense("gemma3n", 35, 2048, 8, 2, 256, 16384, 262144, tied=True, norms=GEMMA_NORMS, head_norms=True, keys=keys)
    per_layer_embeddings(s, 35)
    for name in "altup_proj", "altup_unembd_proj":
        s.add(name, 2048, 2048, 3, type=T.F16)
    for i in range(35):
        s.norms(i, "altup_correct_scale", "altup_router_norm", "laurel_post_norm")
        shapes = {"altup_correct_coef": (4, 4), "altup_predict_coef": (4, 16), "altup_router": (2048, 4)}
        for name, shape in (shapes | {"laurel_l": (2048, 64), "laurel_r": (64, 2048)}).items():
            s.add(f"blk.{i}.{name}", *shape, type=T.F32)
    return s


def gemma4_e4b():
    s = gemma4(42, 2560, 8, 2, 2, 10240)
    s.keys |= {"attention.shared_kv_layers": 18, "embedding_length_per_layer_input": 256}
    s.keys |= {"attention.sliding_window": 512}
    per_layer_embeddings(s, 42)
    return s


def mixture(s, blocks, width, experts, used, shared=0, bias=False):
    """Give these blocks experts in place of their FFN."""
    without(s, "ffn_gate.", "ffn_up.", "ffn_down.", blocks=blocks)
    for i in blocks:
        s.experts(i, width, experts, used, down=T.Q6_K if i % 3 == 2 else None)
        s.norms(i, *(("exp_probs_b.bias",) if bias else ()), size=experts)
        if shared:
            s.ffn(i, shared, "_shexp")
    return s


def glm_air():
    """Its last block is for MTP, and is not loaded."""
    keys = {"leading_dense_block_count": 1, "expert_shared_count": 1, "nextn_predict_layers": 1}
    s = dense("glm4moe", 47, 4096, 96, 8, 128, 10944, 151552, norms=GEMMA_NORMS[:2], keys=keys)
    s.add("blk.46.nextn.eh_proj", 8192, 4096)
    s.norms(46, "nextn.enorm", "nextn.hnorm")
    return mixture(s, range(1, 47), 1408, 128, 8, shared=1408, bias=True)


def llama4():
    """Attention in chunks of 8,192 tokens, which its header does not mention."""
    s = dense("llama4", 48, 5120, 40, 8, 128, 16384, 202048, ctx=10485760, keys={"interleave_moe_layer_step": 1})
    return mixture(s, range(48), 8192, 16, 1, shared=8192)


def minimax():
    s = dense("minimax-m2", 62, 3072, 48, 8, 128, 1536, 200064, ctx=196608, keys={"expert_gating_func": 2})
    for i in range(62):
        s.norms(i, "attn_q_norm", size=48 * 128)
        s.norms(i, "attn_k_norm", size=8 * 128)
    return mixture(s, range(62), 1536, 256, 8, bias=True)


def deepseek_lite():
    """Latent attention as older files have it, with whole keys and values in the cache."""
    keys = {"leading_dense_block_count": 1, "expert_shared_count": 2, "expert_weights_scale": 1.0}
    keys |= {"attention.value_length": 128, "attention.kv_lora_rank": 512, "rope.dimension_count": 64}
    s = without(dense("deepseek2", 27, 2048, 16, 16, 192, 10944, 102400, ctx=163840, keys=keys), "attn_k.", "attn_v.")
    for i in range(27):
        s.norms(i, "attn_kv_a_norm", size=512)
        s.add(f"blk.{i}.attn_kv_a_mqa", 2048, 576)
        s.add(f"blk.{i}.attn_kv_b", 512, 16 * 256)
        s.add(f"blk.{i}.attn_output", 16 * 128, 2048)
    return mixture(s, range(1, 27), 1408, 64, 6, shared=2816)


def qwen3next():
    s = without(qwen35(48, 2048, 16, 2, 32, experts=512, vocab=151936), "ssm_alpha", "ssm_beta")
    s.arch = "qwen3next"
    del s.keys["full_attention_interval"], s.keys["rope.dimension_sections"]
    s.keys |= {"expert_used_count": 10, "feed_forward_length": 5120}
    for i in range(48):
        if i % 4 != 3:
            s.add(f"blk.{i}.ssm_ba", 2048, 64)
    return s


def mamba_blocks(s, blocks, inner, heads, groups, state=128):
    s.keys |= {"ssm.conv_kernel": 4, "ssm.inner_size": inner, "ssm.state_size": state}
    s.keys |= {"ssm.time_step_rank": heads, "ssm.group_count": groups}
    conv = inner + 2 * groups * state
    for i in blocks:
        s.add(f"blk.{i}.ssm_in", s.n_embd, inner + conv + heads)
        s.add(f"blk.{i}.ssm_out", inner, s.n_embd)
        s.add(f"blk.{i}.ssm_conv1d.bias", conv)
        s.add(f"blk.{i}.ssm_dt.bias", heads)
        shapes = {"conv1d": (4, conv), "a": (1, heads), "d": (1, heads), "norm": (inner // groups, groups)}
        for name, shape in shapes.items():
            s.add(f"blk.{i}.ssm_{name}", *shape, type=T.F32)
    return s


def without_attention(s, blocks):
    layers, kv_heads = s.keys["block_count"], s.keys["attention.head_count_kv"]
    s.keys["attention.head_count_kv"] = [0 if i in blocks else kv_heads for i in range(layers)]
    return without(s, "attn_q", "attn_k", "attn_v", "attn_output", blocks=blocks)


def mamba2():
    s = Skeleton("mamba2", 32768, 4096, T.Q4_K, {"feed_forward_length": 0})
    s.trunk(64, 1048576, 128, 0, 32)
    for i in range(64):
        s.norms(i, "attn_norm")
    return mamba_blocks(s, range(64), 8192, 128, 8)


def nemotron():
    """Each block is only Mamba, only attention or only experts."""
    pattern = "MEMEM*EMEMEM*EMEMEM*EMEMEM*EMEMEM*EMEMEMEM*EMEMEMEME"
    mamba, experts = ([i for i, letter in enumerate(pattern) if letter == kind] for kind in "ME")
    s = dense("nemotron_h_moe", 52, 2688, 32, 2, 128, 1856, 131072, ctx=1048576, norms=("attn_norm",))
    without(without_attention(s, mamba + experts), "ffn_")
    without(mixture(s, experts, 1856, 128, 6, shared=3712, bias=True), "ffn_gate_exps", "ffn_gate_shexp")
    s.keys |= {"feed_forward_length": [1856 * (i in experts) for i in range(52)]}
    s.keys |= {"expert_shared_feed_forward_length": 3712, "attention.layer_norm_epsilon": 1e-5}
    return mamba_blocks(s, mamba, 4096, 64, 8)


def granite_hybrid():
    mamba = [i for i in range(40) if i % 10 != 5]
    keys = {"logit_scale": 16.0, "expert_shared_feed_forward_length": 1536}
    s = without_attention(dense("granitehybrid", 40, 4096, 32, 8, 128, 768, 100352, tied=True, keys=keys), mamba)
    return mamba_blocks(mixture(s, range(40), 768, 72, 10, shared=1536), mamba, 8192, 128, 1)


def falcon_h1():
    """Attention and Mamba side by side in every block."""
    s = mamba_blocks(dense("falcon-h1", 44, 3072, 12, 2, 128, 12288, 130048), range(44), 3072, 24, 1, state=256)
    s.tensors = {name.replace("ffn_norm.weight", "ffn_norm"): tensor for name, tensor in s.tensors.items()}
    return s


def lfm2():
    short = [i for i in range(24) if i not in (2, 6, 10, 14, 18, 21)]
    keys = {"shortconv.l_cache": 3, "leading_dense_block_count": 2, "expert_gating_func": 2}
    s = dense("lfm2moe", 24, 2048, 32, 8, 64, 7168, 65536, ctx=128000, tied=True, head_norms=True, keys=keys)
    s.tensors["token_embd_norm.weight"] = s.tensors.pop("output_norm.weight")
    for i in short:
        s.add(f"blk.{i}.shortconv.conv", 3, 2048, type=T.F32)
        s.add(f"blk.{i}.shortconv.in_proj", 2048, 3 * 2048)
        s.add(f"blk.{i}.shortconv.out_proj", 2048, 2048)
    return mixture(without_attention(s, short), range(2, 24), 1792, 32, 4, bias=True)


def retyped(s, type):
    """With every quantised matrix at this type."""
    s.tensors = {name: (shape, old if old == T.F32 else type) for name, (shape, old) in s.tensors.items()}
    return s


def bert(layers, n_embd, vocab):
    """An encoder: no cache and no logits."""
    keys = {"attention.layer_norm_epsilon": 1e-5, "attention.causal": False, "pooling_type": 2}
    norms = "attn_output_norm", "attn_output_norm.bias", "layer_output_norm", "layer_output_norm.bias"
    s = dense(
        "bert", layers, n_embd, n_embd // 64, n_embd // 64, 64, 4 * n_embd, vocab, ctx=8192, norms=norms, keys=keys
    )
    del s.tensors["output.weight"], s.tensors["output_norm.weight"]
    s.add("position_embd", n_embd, 8192, type=T.F32)
    s.add("token_embd_norm", n_embd)
    s.add("token_embd_norm.bias", n_embd)
    return without(s, "ffn_gate")


def mtp_sidecar():
    """A model's MTP block, with its own embeddings and output, and none of the main blocks."""
    s = qwen35_35b(down=T.Q5_K, mtp=1)
    return without(s, *(f"blk.{i}." for i in range(40)))


def dflash(n_embd=2048, markov=0):
    """It borrows the model's embeddings and output. With a Markov head it is DSpark."""
    keys = {"block_size": 16, "target_layers": [1, 10, 19, 28, 37]}
    s = dense("dflash", 8, n_embd, 32, 4, 128, 3 * n_embd, 248320, ctx=262144, tied=True, head_norms=True, keys=keys)
    without(s, "token_embd").add("fc", 5 * n_embd, n_embd)
    s.add("enc.output_norm", n_embd)
    for name in ("markov_w1", "markov_w2") if markov else ():
        s.add(name, markov, s.n_vocab)
    return s


def gemma4_assistant(n_embd_out=2816):
    """It reads the caches of the model's last blocks, and has none of its own."""
    s = without(gemma4(4, 1024, 16, 8, 2, 8192), "attn_k", "attn_v")
    s.arch = "gemma4-assistant"
    s.keys |= {"nextn_predict_layers": 4, "embedding_length_out": n_embd_out, "attention.shared_kv_layers": 4}
    s.keys |= {"attention.sliding_window_pattern": [True] * 3 + [False], "attention.head_count_kv": [8, 8, 8, 2]}
    s.add("blk.3.attn_q", 1024, 16 * 512)
    s.add("blk.3.attn_output", 16 * 512, 1024)
    s.add("blk.3.attn_q_norm", 512)
    s.add("nextn.pre_projection", 2 * n_embd_out, 1024)
    s.add("nextn.post_projection", 1024, n_embd_out)
    return s


def gemma3_projector():
    s = Skeleton("clip", 0, 1152, T.F16, {"has_vision_encoder": True, "projector_type": "gemma3", "use_gelu": True})
    sizes = {"image_size": 896, "patch_size": 14, "embedding_length": 1152, "feed_forward_length": 4304}
    sizes |= {"projection_dim": 5376, "block_count": 27, "image_mean": [0.5] * 3, "image_std": [0.5] * 3}
    sizes |= {"attention.head_count": 16, "attention.layer_norm_epsilon": 1e-6}
    s.keys |= {f"vision.{key}": value for key, value in sizes.items()}
    block = dict.fromkeys(("attn_q", "attn_k", "attn_v", "attn_out"), (1152, 1152))
    block |= {"ffn_up": (1152, 4304), "ffn_down": (4304, 1152), "ln1": (1152,), "ln2": (1152,)}
    for name, shape in {f"v.blk.{i}.{name}": shape for i in range(27) for name, shape in block.items()}.items():
        s.add(name, *shape)
        s.add(f"{name}.bias", shape[-1])
    s.add("v.patch_embd", 14, 14, 3, 1152)
    s.add("v.position_embd", 1152, 4096, type=T.F32)
    s.add("mm.input_projection", 5376, 1152)
    s.add("mm.soft_emb_norm", 1152)
    return s


gemma = partial(dense, tied=True, norms=GEMMA_NORMS)
gemma3 = partial(gemma, head_norms=True, keys={"attention.sliding_window": 1024})
COHERE = {"attention.sliding_window": 4096, "logit_scale": 0.25, "attention.layer_norm_epsilon": 1e-5}

MODELS = {
    "gemma-2-9b-Q4_K_M": partial(gemma, "gemma2", 42, 3584, 16, 8, 256, 14336, 256000, ctx=8192),
    "gemma-3-27b-Q4_K_M": partial(gemma3, "gemma3", 62, 5376, 32, 16, 128, 21504, 262208),
    "gemma-3n-E4B-Q4_K_M": gemma3n,
    "gemma-4-E4B-Q4_K_M": gemma4_e4b,
    "Qwen2.5-14B-Q4_K_M": partial(dense, "qwen2", 48, 5120, 40, 8, 128, 13824, 152064, ctx=32768),
    "Qwen3-32B-Q4_K_M": partial(dense, "qwen3", 64, 5120, 64, 8, 128, 25600, 151936, ctx=40960, head_norms=True),
    "Qwen3-0.6B-Q4_K_M": partial(
        dense, "qwen3", 28, 1024, 16, 8, 128, 3072, 151936, ctx=40960, tied=True, head_norms=True
    ),
    "Mistral-Small-24B-Q4_K_M": partial(dense, "mistral3", 40, 5120, 32, 8, 128, 32768, 131072),
    "Llama-3.3-70B-Q4_K_M": partial(llama, 80, 8192, 64, 8, 28672, 128256),
    "dense-0.6B-Q4_K_M": partial(llama, 28, 1024, 16, 8, 3072, 151936),  # drafts for Qwen3-30B-A3B
    "Qwen3.5-27B-Q4_K_M": partial(qwen35, 64, 5120, 24, 4, 48, width=17408),
    "Phi-mini-3.5-Q4_K_M": phi3,  # with “phi-3” in its name, llama.cpp would look for tokens that it lacks
    "command-r7b-Q4_K_M": partial(
        dense, "cohere2", 32, 4096, 32, 8, 128, 14336, 256000, tied=True, norms=("attn_norm",), keys=COHERE
    ),
    "GLM-4.5-Air-Q4_K_M": glm_air,
    "Llama-4-Scout-Q4_K_M": llama4,
    "MiniMax-M2-Q4_K_M": minimax,
    "DeepSeek-V2-Lite-Q4_K_M": deepseek_lite,
    "Qwen3-Next-80B-A3B-Q4_K_M": qwen3next,
    "Mamba-Codestral-7B-Q4_K_M": mamba2,
    "Nemotron-3-Nano-30B-A3B-Q4_K_M": nemotron,
    "granite-4.0-h-small-Q4_K_M": granite_hybrid,
    "Falcon-H1-7B-Q4_K_M": falcon_h1,
    "LFM2-8B-A1B-Q4_K_M": lfm2,
    "Mixtral-8x7B-Q4_K_M": lambda: mixture(llama(32, 4096, 32, 8, 14336, 32000), range(32), 14336, 8, 2),
    "gpt-oss-120b-MXFP4": partial(gpt_oss, 36, 128),
    "Qwen3.6-27B-MTP-Q4_K_M": partial(qwen35, 64, 5120, 24, 4, 48, width=17408, mtp=1),
    "Llama-3.2-3B-F16": lambda: retyped(llama(28, 3072, 24, 8, 8192, 128256), T.F16),
    "Qwen3-30B-A3B-IQ1_M": lambda: retyped(qwen3moe(), T.IQ1_M),
    "bge-m3-F16": lambda: retyped(bert(24, 1024, 250002), T.F16),
    "embeddinggemma-300M-Q8_0": lambda: retyped(gemma3("gemma-embedding", 24, 768, 3, 1, 256, 1152, 262144), T.Q8_0),
    # No rule was fitted to these nine.
    "Qwen3-8B-Q4_K_M": partial(dense, "qwen3", 36, 4096, 32, 8, 128, 12288, 151936, ctx=40960, head_norms=True),
    "Qwen2.5-7B-Q4_K_M": partial(dense, "qwen2", 28, 3584, 28, 4, 128, 18944, 152064, ctx=32768),
    "gemma-3-12b-Q4_K_M": partial(gemma3, "gemma3", 48, 3840, 16, 8, 256, 15360, 262208),
    "Qwen3.5-9B-Q4_K_M": partial(qwen35, 32, 4096, 16, 4, 32, width=12288),
    "Llama-3.2-1B-Q8_0": partial(llama, 16, 2048, 32, 8, 8192, 128256, T.Q8_0),
    "Ministral-3-14B-Q4_K_M": partial(dense, "mistral3", 40, 5120, 32, 8, 128, 16384, 131072),
    "Seed-OSS-36B-Q4_K_M": partial(dense, "seed_oss", 64, 5120, 80, 8, 128, 27648, 155136, norms=GEMMA_NORMS[:2]),
    "Mixtral-8x22B-Q4_K_M": lambda: mixture(llama(56, 6144, 48, 8, 16384, 32768), range(56), 16384, 8, 2),
    "Qwen3-235B-A22B-Q4_K_M": lambda: mixture(
        dense("qwen3moe", 94, 4096, 64, 4, 128, 12288, 151936, head_norms=True), range(94), 1536, 128, 8
    ),
    "mtp-Qwen3.6-35B-A3B-Q4_K_M": mtp_sidecar,
    "mtp-gemma-4-26B-A4B-Q4_K_M": gemma4_assistant,
    "dflash-Qwen3.5-35B-A3B-Q4_K_M": dflash,
    "dspark-Qwen3.5-27B-Q4_K_M": partial(dflash, 5120, markov=256),
    "mmproj-gemma-3-27b-F16": gemma3_projector,
}

if __name__ == "__main__":
    main(MODELS)
