import pytest

from llamadial.config.argv import from_args, to_args
from llamadial.config.options import BY_SPELLING, OPTIONS
from llamadial.fit.compat.translate import translated, with_jinja
from llamadial.fit.engine import Engine

CURRENT, OLDER, IK = Engine(), Engine(9222), Engine(fork="ik_llama.cpp")


def helped(*without, **fields):
    """An upstream build whose help lists every flag but these."""
    flags = [flag for flag, name in BY_SPELLING.items() if name not in without and not OPTIONS[name].fork]
    return Engine(flags=frozenset(flags), **fields)


@pytest.mark.parametrize(
    ("engine", "given", "expected"),
    [
        (CURRENT, "--no-mmap", "--load-mode none"),
        (CURRENT, "--mlock", "--load-mode mmap+mlock"),
        (CURRENT, "--no-mmap --mlock", "--load-mode mlock"),
        (CURRENT, "--direct-io", "--load-mode dio"),
        (CURRENT, "--no-mmap --load-mode dio", "--load-mode dio"),
        (OLDER, "--load-mode none", "--no-mmap"),
        (OLDER, "--load-mode mlock", "--no-mmap --mlock"),
        (OLDER, "--load-mode auto", ""),
        (helped("load-mode"), "--load-mode dio", "--direct-io"),
        (CURRENT, "--spec-type mtp,ngram-mod", "--spec-type draft-mtp,ngram-mod"),
        (
            CURRENT,
            "--spec-type mtp:n_max=2,p_min=0.5",
            "--spec-type draft-mtp --spec-draft-n-max 2 --spec-draft-p-min 0.5",
        ),
        (Engine(fork="flashhead"), "--spec-type draft-mtp", "--spec-type mtp"),
        (helped(spec_types=frozenset({"mtp"})), "--spec-type draft-mtp", "--spec-type mtp"),
        (OLDER, "--draft-max 8", "--spec-draft-n-max 8"),
        (helped("spec-draft-n-max"), "--spec-draft-n-max 8", "--draft-max 8"),
        (
            OLDER,
            "--spec-type ngram-map-k --spec-ngram-size-n 8",
            "--spec-type ngram-map-k --spec-ngram-map-k-size-n 8",
        ),
        (CURRENT, "--fit-margin 512", "--fit-target 512"),
        (IK, "-ngl all", "-ngl 999"),
        (IK, "--spec-type draft-mtp --spec-draft-n-max 2", "--spec-type mtp:n_max=2"),
        (IK, "--spec-type draft-simple,ngram-mod", "--spec-type ngram-mod,draft:n_max=16"),
        (IK, "-md a.gguf --draft-max 8", "-md a.gguf --spec-type draft:n_max=8"),
        (CURRENT, "--spec-type ngram-mod,dflash:n_max=4", "--spec-type ngram-mod,draft-dflash --spec-draft-n-max 4"),
        (Engine(11434), "--spec-type draft-dflash2", "--spec-type draft-dflash"),
        (helped(spec_types=frozenset({"draft-dflash"})), "--spec-type draft-lilicorr", "--spec-type draft-dflash"),
        (Engine(flags=frozenset({"--jinja"})), "--no-jinja", ""),
    ],
)
def test_translates_and_says_so(engine, given, expected):
    config = from_args(given.split())
    result, (finding,) = translated(config, engine)
    assert result == from_args(expected.split())
    assert finding.id == "flag-translated"
    assert translated(config.with_flags(finding.fix.changes), engine) == (result, [])


def test_each_stage_of_a_chain_gets_a_flag_of_its_own():
    words = ["--spec-type", "ngram-mod:n_max=64,n_min=2", "--spec-type", "mtp:n_max=1,p_min=0.0"]
    assert to_args(translated(from_args(words), IK)[0]) == words


@pytest.mark.parametrize(
    ("engine", "given", "added"),
    [
        (IK, "", True),
        (Engine(flags=frozenset({"--jinja"})), "", True),
        (IK, "--chat-template llama3", False),
        (IK, "--no-jinja", False),
        (helped(), "", False),
        (CURRENT, "", False),
    ],
)
def test_jinja_is_turned_on_where_it_is_not_the_default(engine, given, added):
    assert with_jinja(from_args(given.split()), engine).enabled("jinja") == added


def test_the_message_names_both_forms():
    (finding,) = translated(from_args(["--no-mmap"]), CURRENT)[1]
    assert finding.message == "This build does not take --no-mmap, so --load-mode none is used instead."


@pytest.mark.parametrize(
    ("engine", "given"),
    [
        (OLDER, "--no-mmap --spec-type draft-mtp"),
        (helped(), "--no-mmap --load-mode none"),
        (IK, "-rtr --no-mmap --spec-type mtp:n_max=2"),
        (Engine(fork="turboquant"), "-ctk turbo3"),
        (CURRENT, "--newer-than-us 3 --spec-type draft-dflash2"),
        (Engine(fork="ik_llama.cpp", flags=frozenset({"-c"})), "--not-in-its-help"),
    ],
)
def test_leaves_alone_what_the_build_takes(engine, given):
    config = from_args(given.split())
    assert translated(config, engine) == (config, [])


@pytest.mark.parametrize("engine", [IK, helped("fit")])
def test_fit_off_is_dropped_where_there_is_no_such_fitting(engine):
    assert translated(from_args(["--fit", "off"]), engine) == (from_args([]), [])


@pytest.mark.parametrize(
    ("engine", "given", "id", "words"),
    [
        (CURRENT, "-rtr", "flag-missing", "ik_llama.cpp fork"),
        (helped(), "--nonsense 3", "flag-missing", "no --nonsense."),
        (OLDER, "--load-mode later", "flag-missing", "no --load-mode."),
        (CURRENT, "-ctk turbo3 -ctv turbo3", "cache-type-missing", "TurboQuant fork"),
        (helped(cache_types=frozenset({"f16", "q8_0"})), "-ctv q6_0", "cache-type-missing", "q6_0"),
        (helped(spec_types=frozenset({"ngram-mod"})), "--spec-type draft-dflash", "spec-type-missing", "draft-dflash"),
    ],
)
def test_names_what_the_build_lacks_and_keeps_it(engine, given, id, words):
    config = from_args(given.split())
    result, (finding,) = translated(config, engine)
    assert (result, finding.id, finding.severity) == (config, id, "error")
    assert words in finding.message
    assert translated(config.with_flags(finding.fix.changes), engine)[1] == []


@pytest.mark.parametrize("option", ["model=other.gguf", "hf=some/repo", "n_max=many"])
def test_a_drafting_option_becomes_no_flag_but_a_number(option):
    config = from_args(["--spec-type", f"mtp:{option}"])
    assert translated(config, CURRENT)[0] == config
