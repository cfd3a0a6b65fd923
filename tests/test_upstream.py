from llamadial.server.builds.help import read_help
from tests import upstream

ARCHITECTURES = """
    { LLM_ARCH_LLAMA, "llama" },
    { LLM_ARCH_NOVEL, "novel" },
bool llm_arch_supports_sm_tensor(const llm_arch & arch) {
    switch (arch) {
        case LLM_ARCH_LLAMA:
            return false;
    }
}
"""


def test_what_the_tables_lack_is_listed(tmp_path):
    types = "    GGML_TYPE_F16 = 1,\n    // GGML_TYPE_Q4_2 = 4,\n    GGML_TYPE_Q9_9 = 99,\n    GGML_TYPE_COUNT = 100,"
    for name, text in {"ggml/include/ggml.h": types, "src/llama-arch.cpp": ARCHITECTURES}.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(text)
    entries = read_help([f"{'-c,    --ctx-size N':40}size", f"{'--novel N':40}new"])
    assert [*upstream.flags(entries), *upstream.types(tmp_path), *upstream.architectures(tmp_path)] == [
        "flags.yaml lacks --novel",
        "tensor-types.yaml should have q9_9: [99]",
        "architectures.yaml should have tensor_split: false for llama",
        "architectures.yaml lacks novel",
    ]
