# The types that -ctk and -ctv take: `kv_cache_types` in common/arg.cpp, and the forks' ggml/src/ggml-common.h.
# The kernels are those of `ggml_cuda_get_best_fattn_kernel` in ggml/src/ggml-cuda/fattn.cu.
#
# block, size   values in a block, and its bytes
# cuda          when default CUDA and ROCm builds have a flash-attention kernel for it: paired (when K and V are both of
#               this type), converted (only since they convert other pairs to f16) or never
# fork          the fork that has it, when upstream does not
# padded        heads are padded to whole blocks, and flash attention is forced on

f32: {block: 1, size: 4, cuda: paired}
f16: {block: 1, size: 2, cuda: paired}
bf16: {block: 1, size: 2, cuda: paired}
q8_0: {block: 32, size: 34, cuda: paired}
q5_1: {block: 32, size: 24}
q5_0: {block: 32, size: 22}
q4_1: {block: 32, size: 20}
q4_0: {block: 32, size: 18, cuda: paired}
iq4_nl: {block: 32, size: 18, cuda: never}

q6_0: {block: 32, size: 26, fork: ik_llama.cpp}

turbo2: {block: 128, size: 34, fork: turboquant, padded: true}
turbo3: {block: 128, size: 50, fork: turboquant, padded: true}
turbo4: {block: 128, size: 68, fork: turboquant, padded: true}
turbo5: {block: 128, size: 82, fork: turboquant, padded: true}
turbo6: {block: 128, size: 98, fork: turboquant, padded: true}
