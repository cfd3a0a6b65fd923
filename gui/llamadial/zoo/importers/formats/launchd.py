"""Finds what a launchd job, the property list of a macOS service, starts."""

import plistlib
import re
from xml.parsers.expat import ExpatError

from llamadial.errors import UserError
from llamadial.zoo.importers.formats import services, tree
from llamadial.zoo.importers.scope import FLAG, Invocation, Scope
from llamadial.zoo.importers.shell.bash_words import interpolated_words
from llamadial.zoo.importers.values import as_variables


def read(text: str, scope: Scope) -> None:
    # launchd accepts what XML forbids: two dashes in a comment, as in a flag that was commented out.
    text = re.sub(r"(?s)<!--.*?(?:-->|\Z)", lambda comment: "\n" * comment[0].count("\n"), as_variables(text))
    for part in text.split("</plist>"):
        if (start := part.find("<key>")) >= 0:
            scope.budget.spend(8 * len(part))
            # People also post only some keys. The blank lines keep the line numbers in errors right.
            keys = "\n" * part.count("\n", 0, start) + part[start:]
            end = "" if "<dict>" in part[:start] else "</dict>"
            scope.commands.append(_command(_parsed(f"<plist><dict>{keys}{end}</plist>"), scope))


def _parsed(xml: str) -> services.Fields:
    try:
        return services.fields_at(tree.plain(plistlib.loads(xml.encode(errors="replace"), fmt=plistlib.FMT_XML)))
    except (ExpatError, ValueError, IndexError, AttributeError) as error:  # plistlib's, for a damaged list
        raise UserError(f"The property list is broken: {error}.") from error


def _command(job: services.Fields, scope: Scope) -> Invocation:
    words = services.texts_of(job.get("ProgramArguments"))
    words[:1] = services.texts_of(job.get("Program")) or words[:1]
    # launchd expands no variables, so a list that has some is a template.
    words = interpolated_words(words, scope)
    lines = (services.split(word, scope) if FLAG.match(word) and " --" in word else [word] for word in words)
    env = services.variables(job.get("EnvironmentVariables"))
    return Invocation(
        [word for line in lines for word in line] or [""],
        dict(zip(env, interpolated_words(list(env.values()), scope), strict=True)),
        folder="".join(interpolated_words(services.texts_of(job.get("WorkingDirectory")), scope)),
        is_service=True,
    )
