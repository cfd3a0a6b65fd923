# The mix of tensor types that llama-quantize gives each quant, from small to large.
# From `llama_ftype_get_default_type` and `llama_tensor_get_type` in src/llama-quant.cpp.
#
# id      its general.file_type
# type    the type of most matrices
# parts   other types for some of them. `TYPE` holds in every block, `TYPE/N` in the first Nth of the blocks, and
#         `TYPE/ends` in the first and last eighth and every third block between
# usual   false keeps it off the quant slider, unless its file is on disk

IQ1_S: {id: 24, type: iq1_s, usual: false, parts: {output: q5_k, token_embd: q2_k, attn_v: q4_k, attn_output: iq2_xxs, ffn_down: q2_k/8}}
IQ1_M: {id: 31, type: iq1_m, parts: {output: q5_k, token_embd: q2_k, attn_v: q4_k, attn_output: iq2_xxs, ffn_down: q2_k/8}}
IQ2_XXS: {id: 19, type: iq2_xxs, parts: {output: q5_k, token_embd: q2_k, attn_v: q4_k, ffn_down: q2_k/8}}
IQ2_XS: {id: 20, type: iq2_xs, usual: false, parts: {output: q5_k, token_embd: q2_k, attn_v: q4_k, ffn_down: q2_k/8}}
IQ2_S: {id: 28, type: iq2_xs, usual: false, parts: {output: q5_k, token_embd: iq3_s, attn_v: q4_k, attn_output: iq3_s, ffn_down: iq3_s/8}}
IQ2_M: {id: 29, type: iq2_s, parts: {output: q5_k, token_embd: iq3_s, attn_v: q4_k, attn_output: iq3_s, ffn_down: iq3_s/8}}
Q2_K_S: {id: 21, type: q2_k, usual: false, parts: {output: q6_k, attn_v: q4_k, ffn_down: q4_k/8}}
Q2_K: {id: 10, type: q2_k, parts: {output: q6_k, attn_v: q4_k, attn_output: q3_k, ffn_down: q3_k}}
IQ3_XXS: {id: 23, type: iq3_xxs, parts: {output: q5_k, token_embd: iq3_s, attn_q: iq2_s, attn_k: iq2_s, attn_v: q4_k, attn_output: iq3_s}}
IQ3_XS: {id: 22, type: iq3_xxs, usual: false, parts: {output: q6_k, token_embd: iq3_s, attn_v: q4_k, attn_output: iq3_s, ffn_down: iq3_s, ffn_gate: iq3_s/4, ffn_up: iq3_s/4}}
Q3_K_S: {id: 11, type: q3_k, parts: {output: q6_k}}
IQ3_S: {id: 26, type: iq3_s, usual: false, parts: {output: q6_k, attn_v: q4_k}}
IQ3_M: {id: 27, type: iq3_s, usual: false, parts: {output: q6_k, attn_v: q4_k, attn_output: q4_k, ffn_down: q4_k/8}}
Q3_K_M: {id: 12, type: q3_k, parts: {output: q6_k, attn_v: q4_k, attn_output: q4_k, ffn_down: q4_k}}
Q3_K_L: {id: 13, type: q3_k, usual: false, parts: {output: q6_k, attn_v: q5_k, attn_output: q5_k, ffn_down: q5_k}}
IQ4_XS: {id: 30, type: iq4_xs, parts: {output: q6_k, attn_v: q5_k}}
MXFP4: {id: 38, type: q8_0, usual: false, parts: {experts: mxfp4}}
Q4_0: {id: 2, type: q4_0, usual: false, parts: {output: q6_k}}
IQ4_NL: {id: 25, type: iq4_nl, usual: false, parts: {output: q6_k, attn_v: q5_k}}
Q4_K_S: {id: 14, type: q4_k, parts: {output: q6_k, attn_v: q5_k/8, ffn_down: q5_k/8}}
Q4_K_M: {id: 15, type: q4_k, parts: {output: q6_k, attn_v: q6_k/ends, ffn_down: q6_k/ends}}
Q4_1: {id: 3, type: q4_1, usual: false, parts: {output: q6_k}}
Q5_0: {id: 8, type: q5_0, usual: false, parts: {output: q6_k}}
Q5_K_S: {id: 16, type: q5_k, parts: {output: q6_k}}
Q5_K_M: {id: 17, type: q5_k, parts: {output: q6_k, attn_v: q6_k/ends, ffn_down: q6_k/ends}}
Q5_1: {id: 9, type: q5_1, usual: false, parts: {output: q6_k}}
Q6_K: {id: 18, type: q6_k}
Q8_0: {id: 7, type: q8_0}
F16: {id: 1, type: f16, usual: false}
BF16: {id: 32, type: bf16}
F32: {id: 0, type: f32, usual: false}
