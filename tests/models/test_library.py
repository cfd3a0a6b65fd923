import os
from pathlib import Path

import pytest

from llamadial.errors import UserError
from llamadial.models import caches, library


def put(folder, *names, size=10):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(bytes(size))
    return folder / names[0]


def link(path, target):
    try:
        path.symlink_to(target)
    except (OSError, NotImplementedError):
        pytest.skip("needs symbolic links")


def snapshot(repo, commit="a" * 40):
    return caches.repo_folder(repo) / "snapshots" / commit


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "my mödels"


def test_shards_are_one_model_and_quants_sort_by_size(folder):
    put(folder, "Big-Q8_0-00002-of-00002.gguf", "Big-Q8_0-00001-of-00002.gguf", "deep/er/Big.Q2_K.GGUF")
    put(folder, "notes.txt", "imatrix.gguf", "ggml-vocab-llama.gguf", "._Big-Q4_0.gguf", ".hidden/Other.gguf")
    found = [(model.path.name, model.family, model.quant, model.size, model.shards) for model in library.scan([folder])]
    assert found == [("Big.Q2_K.GGUF", "Big", "Q2_K", 10, 1), ("Big-Q8_0-00001-of-00002.gguf", "Big", "Q8_0", 20, 2)]


def test_a_quant_made_with_an_importance_matrix_is_a_model_and_the_matrix_is_not(folder):
    names = (
        "Foo-Q4_K_M-imatrix.gguf",
        "Foo-imatrix.gguf",
        "Foo-BF16.imatrix.gguf",
        "imatrix_x.gguf",
        "ggml-vocab-x.gguf",
    )
    put(folder, *names)
    assert [model.path.name for model in library.scan([folder])] == [names[0]]
    assert [caches.pick([name], None) for name in names] == [names[0], None, None, None, None]


def test_unfinished_models_are_marked(folder):
    put(
        folder, "A-00002-of-00003.gguf", "downloading_B.gguf.part", "C.gguf.downloadInProgress", "D.gguf", "D.gguf.part"
    )
    assert [(model.path.name, model.problem) for model in library.scan([folder])] == [
        ("A-00001-of-00003.gguf", "Only 1 of its 3 parts are here."),
        ("B.gguf", "Its download has not finished."),
        ("C.gguf", "Its download has not finished."),
        ("D.gguf", None),
    ]


def test_inspecting_finds_what_names_do_not_tell(folder, skeleton):
    whole = skeleton("tiny-dense-Q8_0").read_bytes()
    put(folder, "a-noise.gguf")
    (folder / "b-cut.gguf").write_bytes(whole[:-100])
    (folder / "c-whole.gguf").write_bytes(whole)
    noise, cut, good = library.scan([folder])
    with pytest.raises(UserError, match="not a GGUF file"):
        library.inspect(noise)
    with pytest.raises(UserError, match="cut short"):
        library.inspect(cut)
    assert library.inspect(good).n_blocks == 4


def test_other_programs_caches_are_scanned_once(tmp_path, monkeypatch):
    put(tmp_path / "llama.cpp", "o_r_A-Q4_0.gguf")
    put(snapshot("owner/B-GGUF"), "B-Q4_0.gguf")
    newer = put(snapshot("owner/B-GGUF", "0" * 40), "B-Q4_0.gguf")
    put(caches.repo_folder("owner/B-GGUF"), "refs/main").write_text("0" * 40)
    put(Path.home() / ".lmstudio/models", "maker/C-GGUF/C-Q4_0.gguf")
    monkeypatch.setenv("LLAMA_CACHE", str(tmp_path / "llama.cpp"))
    found = library.scan([tmp_path, tmp_path / "absent"])
    assert [(model.source, model.repo) for model in found] == [
        ("Hugging Face", "owner/B-GGUF"),
        ("LM Studio", "maker/C-GGUF"),
        ("llama.cpp", None),
    ]
    assert found[0].path == newer


def test_loops_dead_links_and_pipes_are_passed_over(folder):
    put(folder, "sub/A.gguf")
    link(folder / "sub/loop", folder)
    link(folder / "dead.gguf", folder / "nowhere")
    if hasattr(os, "mkfifo"):
        os.mkfifo(folder / "pipe.gguf")
    assert [model.family for model in library.scan([folder])] == ["A"]


@pytest.mark.parametrize(
    ("names", "projector"),
    [
        (["A-7B-Q4_0.gguf", "mmproj-F32.gguf", "mmproj-F16.gguf"], "mmproj-F16.gguf"),
        (["A-7B-Q4_0.gguf", "mmproj-model-f16.gguf"], "mmproj-model-f16.gguf"),
        (["Q4_0/A-7B-Q4_0.gguf", "mmproj-F16.gguf"], "mmproj-F16.gguf"),
        (["A-7B-Q4_0.gguf", "B-Q4_0.gguf", "mmproj-A-7B-F16.gguf", "mmproj-B-Q8_0.gguf"], "mmproj-A-7B-F16.gguf"),
        (["A-7B-Q4_0.gguf", "B-Q4_0.gguf", "A-7B.mmproj-f16.gguf"], "A-7B.mmproj-f16.gguf"),
        (["A-7B-Q4_0.gguf", "B-Q4_0.gguf", "mmproj-F16.gguf"], None),
        (["A-7B-Q4_0.gguf", "mmproj-B-F16.gguf"], None),
        (["A-7B-Q4_0.gguf", "mmproj-F16.gguf.part"], None),
    ],
)
def test_a_projector_is_paired_only_with_its_own_model(folder, names, projector):
    expected = projector and folder / projector
    assert library.projector_for(put(folder, *names)) == expected
    assert library.scan([folder])[0].projector == expected


def test_siblings_are_the_whole_quants_of_the_same_model(folder):
    own = put(folder, "A-Q4_0.gguf", "Q8_0/A-Q8_0.gguf", "A-Q6_K-00001-of-00002.gguf", "B-Q5_0.gguf", "old/A-Q2_K.gguf")
    expected = {"Q4_0": own, "Q8_0": folder / "Q8_0/A-Q8_0.gguf"}
    assert library.siblings(own) == expected
    assert library.siblings(expected["Q8_0"]).items() >= expected.items()
    assert library.siblings(folder / "absent/C-Q4_0.gguf") == {}


@pytest.mark.parametrize(
    ("spec", "file", "found"),
    [
        ("o/r", None, "M-UD-Q4_K_M.gguf"),
        ("o/r:q4_k_m", None, "M-UD-Q4_K_M.gguf"),
        ("o/r:Q8_0", None, "Q8_0/M-Q8_0-00001-of-00002.gguf"),
        ("o/r", "M-IQ2_M.gguf", "M-IQ2_M.gguf"),
        ("o/r:F16", None, None),
        ("o/r:Q4_K", None, None),
        ("o/r", "../../../../x.gguf", None),
        ("o/other", None, None),
        ("../..:(", None, None),
    ],
)
def test_hf_specs_resolve_as_in_llama_cpp(spec, file, found):
    files = snapshot("o/r")
    put(files, "M-IQ2_M.gguf", "M-UD-Q4_K_M.gguf", "mmproj-F16.gguf", "mtp-M-F16.gguf")
    put(files, "Q8_0/M-Q8_0-00002-of-00002.gguf", "Q8_0/M-Q8_0-00001-of-00002.gguf")
    assert caches.resolve_hf(spec, file) == (found and files / found)
    assert caches.resolve_hf_projector(spec, file) == (found and files / "mmproj-F16.gguf")


def test_a_model_with_a_missing_shard_is_not_yet_downloaded():
    put(snapshot("o/r"), "M-Q8_0-00001-of-00002.gguf")
    assert caches.resolve_hf("o/r:Q8_0") is None


def test_the_old_flat_cache_resolves_too():
    path = put(caches.hub_cache(), "o_r_Q8_0_M-Q8_0.gguf")
    assert caches.resolve_hf("o/r:Q8_0") == caches.resolve_hf("o/r", "Q8_0/M-Q8_0.gguf") == path
