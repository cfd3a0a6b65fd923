"""Feed damaged copies of the test files to each parser. A refusal is fine; a crash or a long wait is not.

.venv/bin/python -m tests.fuzz SECONDS_EACH [SEED]
"""

import contextlib
import io
import json
import random
import re
import sys
import time
import traceback
from pathlib import Path

from llamadial.cli.runtime import facts_json
from llamadial.errors import UserError
from llamadial.server.diagnose.from_log import diagnose
from llamadial.server.log.parser import read_log
from llamadial.zoo.importers import read_configs
from tests.support import headers

ROOT = Path(__file__).parents[1]
PIECES = [
    *"\"'`^\\$%{}()[]<>|&;#:=-*!@\n\t\0 é",
    "${",
    "$(",
    "<<",
    "\\\n",
    "- ",
    "&a ",
    "*a",
    "9" * 5000,
    "1e999",
    "nan",
]


def damaged(draw, text, others):
    for _ in range(draw.randint(1, 8)):
        start = draw.randint(0, len(text))
        if draw.random() < 0.3 and (number := re.compile(r"\d[\d.]*").search(text, start)):
            text = text[: number.start()] + draw.choice(["0", "-1", ".", "1.2.3", "9" * 400]) + text[number.end() :]
            continue
        other = draw.choice(others)
        borrowed = other[(at := draw.randint(0, len(other))) : at + draw.randint(1, 200)]
        piece = draw.choice([draw.choice(PIECES), draw.choice(PIECES) * draw.randint(2, 60), borrowed, ""])
        text = text[:start] + piece + text[start + draw.choice([0, 0, 1, 5, 80]) :]
    return text


def texts(*patterns):
    paths = [path for pattern in patterns for path in sorted(ROOT.glob(pattern))]
    found = {path.name: path.read_text("utf-8", "replace") for path in paths}
    return lambda draw: (damaged(draw, found[name := draw.choice(list(found))], list(found.values())), name)


def log(text, name):
    facts = read_log(io.BytesIO(text.encode()))
    json.dumps(facts_json(facts, diagnose(facts)), allow_nan=False)


def main(seconds, seed="0"):
    models = [headers.header_of(name) for name in ("tiny-dense-Q8_0", "gemma-4-26B-A4B-Q4_K_M", "GLM-4.7-Flash-Q4_K_M")]
    parsers = {
        "GGUF": (
            headers.priced_header,
            lambda draw: [headers.mutated(draw, draw.choice([*models, headers.SMALL_HEADER]))],
        ),
        "imports": (read_configs, texts("tests/data/imports/[0-9]*", "tests/data/presets/*/*", "presets/*")),
        "logs": (log, texts("tests/data/logs/*")),
    }
    faults = set()
    for name, (parse, make) in parsers.items():
        count, end = 0, time.monotonic() + float(seconds)
        while time.monotonic() < end:
            count += 1
            given, start = make(random.Random(f"{seed} {count}")), time.process_time()
            try:
                with contextlib.suppress(UserError):
                    parse(*given)
                assert time.process_time() - start < 3, "too slow"  # a header is also solved for two cards
            except Exception as error:
                if (where := str(traceback.extract_tb(error.__traceback__)[-1])) not in faults:
                    faults.add(where)
                    print(f"{name}, input {count}:", traceback.format_exc(-3)[:1500], flush=True)
        print(f"{name}: {count:,} inputs", flush=True)
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) in (2, 3) else __doc__)
