import os
from dataclasses import replace

import pytest

from llamadial import paths
from llamadial.app.advise.preview_cache import PreviewCache
from llamadial.base.jobs import Job
from llamadial.fit.engine import Engine
from llamadial.models import header_cache, library
from llamadial.models.gguf import load_header
from tests.support.scenarios import scenario_of

MACHINE = scenario_of("RTX 4090").machine


def busy(mib):
    return replace(MACHINE, gpus=(replace(MACHINE.gpus[0], busy_mib=MACHINE.gpus[0].busy_mib + mib),))


def test_a_verdict_is_kept_until_the_file_the_machine_or_the_build_changes(skeleton, tmp_path):
    path = tmp_path / "tiny-Q8_0.gguf"
    path.write_bytes(skeleton("tiny-dense-Q8_0").read_bytes())
    (model,) = models = library.scan([tmp_path])
    previews = PreviewCache(models, MACHINE, Engine())
    found = previews.judge(model, Job())
    previews.save()
    assert PreviewCache(models, busy(100), Engine()).known(model) == found
    assert PreviewCache(models, busy(1000), Engine()).known(model) is None
    assert PreviewCache(models, MACHINE, Engine(9222)).known(model) is None
    os.utime(path, (1, 1))
    assert PreviewCache(models, MACHINE, Engine()).known(model) is None


def test_judging_reports_while_it_plans_so_that_the_window_gets_its_turns(skeleton):
    models = library.scan([skeleton("tiny-dense-Q8_0").parent])
    (model,) = (model for model in models if model.path == skeleton("tiny-dense-Q8_0"))
    PreviewCache(models, MACHINE, Engine()).judge(model, job := Job())
    assert job.progress.stage == "Planning"


def test_a_kept_header_is_the_files_own(skeleton, monkeypatch):
    monkeypatch.setattr("llamadial.models.gguf._KEPT_ITEMS", 16)  # so that the tiny vocabulary counts as a long one
    path = skeleton("tiny-hybrid-moe-Q4_K_M")
    header = load_header(path)
    assert header_cache.kept_header(path) == header
    (kept,) = paths.cache().glob("headers-*/*")
    kept.write_bytes(kept.read_bytes()[:100])
    assert header_cache.kept_header(path) == header
    monkeypatch.setattr(header_cache, "load_header", lambda *_: pytest.fail("it was read again"))
    assert header_cache.kept_header(path) == header
