"""Faults that headers and help show before a launch. Each fix must end its finding."""

import pytest

from llamadial.app.launch import Target, assemble
from llamadial.fit.advice import advise
from llamadial.fit.engine import Engine
from llamadial.models.catalogue import match
from llamadial.server.builds.help import engine_of, read_help
from tests.support.scenarios import flags, scenario_of

LLAMA, QWEN = "Llama-3.1-8B", "Qwen3.5-35B-A3B"  # of the catalogue
PROJECTOR, TINY = "mmproj-Qwen3.5-35B-A3B-F16", "tiny-dense-Q8_0"
CASES = [
    ("projector-mismatch", f"-m {LLAMA} --mmproj {PROJECTOR}", f"-m {QWEN} --mmproj {PROJECTOR}"),
    ("draft-vocabulary", f"-m {LLAMA} -md {TINY} --spec-type draft-simple", f"-m {TINY} -md {TINY}"),
    ("draft-unused", f"-m {TINY} -md {TINY}", f"-m {TINY} -md {TINY} --spec-type draft-simple"),
    ("flag-unknown", f"-m {TINY} --draft-n-max 4", f"-m {TINY} --spec-draft-n-max 4"),
    ("value-missing", f"-m {TINY} --pooling average", f"-m {TINY} --pooling mean"),
    ("input-too-long", f"-m {TINY} --embeddings --pooling mean", f"-m {TINY} --embeddings --pooling last"),
]


def findings(config, engine=None):
    model = match(name).layout() if (name := config.get("model")) in (LLAMA, QWEN) else None
    launch = assemble(config, Target(scenario_of("RTX 5090").machine, assumed=engine or Engine()), model)
    return {finding.id: finding for finding in advise(launch.scenario, launch.given, launch.estimate)}


@pytest.mark.parametrize(("finding", "raising", "calm"), CASES, ids=[case[0] for case in CASES])
def test_before_a_launch(skeleton, finding, raising, calm):
    def config_of(text):
        config = flags(f"{text} -c 4096")
        files = config.only(("model", "mmproj", "spec-draft-model")).flags
        return config.with_flags(
            {name: str(skeleton(model)) for name, model in files.items() if model not in (LLAMA, QWEN)}
        )

    fix = findings(config_of(raising))[finding].fix
    assert finding not in findings(config_of(raising).with_flags(fix.changes))
    assert finding not in findings(config_of(calm))


def test_the_builds_help_judges_a_value(skeleton):
    engine = engine_of(read_help(["-m FNAME   model", "--pooling {none,mean,future}   pooling type"]), 9000)
    config = flags("--pooling rank").with_flags({"model": str(skeleton(TINY))})
    assert "It takes none, mean." in findings(config, engine)["value-missing"].message
    assert "value-missing" not in findings(config.with_flags({"pooling": "future"}), engine)
