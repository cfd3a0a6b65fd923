"""Checks of what a chat client or an agent relies on. Where it can, a check asks the template before the model."""

import base64
import contextlib
import json

from llamadial.fit.findings import Fix
from llamadial.server.api.chat import Message, chat_message
from llamadial.server.api.client import Rejected
from llamadial.server.selftest.outcome import (
    CheckResult,
    ServerUnderTest,
    model_fault,
    passed,
    quoted,
    setup_fault,
    skipped,
)

_OTHER_TEMPLATE = "Get a newer GGUF of the model, or give its template to --chat-template-file."
_SLOW_MS = 500  # a reply that took this long to write cannot arrive all at once, unless something holds it back
_TOOL = "get_weather"
_TOOLS = [
    {
        "type": "function",
        "function": {
            "name": _TOOL,
            "description": "Get the current weather in a city.",
            "parameters": {
                "type": "object",
                "properties": {"city": {"type": "string", "enum": ["Paris", "Lima"]}},
                "required": ["city"],
            },
        },
    }
]
_SCHEMA = {
    "type": "object",
    "properties": {"colour": {"enum": ["red", "green", "blue"]}},
    "required": ["colour"],
    "additionalProperties": False,
}
_RED_SQUARE = b"P6 64 64 255\n" + b"\xff\0\0" * 64 * 64


async def answers(server: ServerUnderTest) -> CheckResult:
    question = "What is the capital of France? Answer in one short sentence."
    reply = await server.ask(question, 24)
    if reply.reasoning and reply.finish == "length":
        server.thinks = True
        reply = await server.ask(question, 24)
    if "paris" in f"{reply.text} {reply.reasoning}".lower():
        return passed(f"It answered {quoted(reply)}")
    pieces = (reply.text or reply.reasoning).split()
    if len(set(pieces)) > len(pieces) / 3 and len(set("".join(pieces))) > 8:
        return model_fault(f"Asked for the capital of France, it answered {quoted(reply)}.")
    message = f"Asked for the capital of France, it wrote {quoted(reply)}, which is not language."
    if suspects := server.config.only(
        {"cache-type-k", "cache-type-v", "rope-scale", "rope-freq-base", "chat-template"}
    ).flags:
        names = ", ".join(f"--{name}" for name in suspects)
        return setup_fault(f"{message} Try without {names}.", Fix("Leave those out", dict.fromkeys(suspects)))
    return setup_fault(f"{message} The file may be damaged, or this build may compute it wrongly on your card.")


async def streams(server: ServerUnderTest) -> CheckResult:
    reply = await server.ask("Count from 1 to 20.", 24, grammar='root ::= "1 2 3 4 5 6 7 8 9 10 11 12 13 14"')
    if len(reply.arrivals) < 2:
        return setup_fault(
            "The reply came in one piece. Something between here and the server does not pass streams on."
        )
    spread_ms = 1000 * (reply.arrivals[-1] - reply.arrivals[0])
    if reply.timings.predicted_ms > max(_SLOW_MS, 20 * spread_ms):
        return setup_fault("The reply came all at once, at its end. Turn off buffering in the proxy before the server.")
    return passed(f"The first of {len(reply.arrivals)} pieces came after {reply.arrivals[0]:.1f} s.")


async def takes_system_message(server: ServerUnderTest) -> CheckResult:
    order = "You are the lighthouse keeper of Skerry Point."
    try:
        prompt = await _prompt(server, [chat_message(order, "system"), chat_message("Hello")])
    except Rejected as error:
        return setup_fault(
            f"The chat template refuses a system message. {error} {_OTHER_TEMPLATE}", _own_template(server)
        )
    if order not in prompt:
        return setup_fault(f"The chat template drops system messages. {_OTHER_TEMPLATE}", _own_template(server))
    return passed("The template puts it in the prompt.")


async def calls_tools(server: ServerUnderTest) -> CheckResult:
    question = [chat_message("What is the weather in Paris now? Use the tool.")]
    try:
        prompt = await _prompt(server, question, tools=_TOOLS)
    except Rejected as error:
        if "jinja" in str(error) and not server.config.enabled("jinja"):
            return setup_fault("Tools need Jinja templates, which are off.", Fix("Turn them on", {"jinja": True}))
        return setup_fault(f"The chat template refuses tools. {error} {_OTHER_TEMPLATE}", _own_template(server))
    if _TOOL not in prompt:
        message = "The chat template never shows tools to the model, so agents cannot work."
        if fix := _own_template(server):
            return setup_fault(message, fix)
        return setup_fault(f"{message} Choose a model that is trained for tools, or give --chat-template-file.")
    reply = await server.ask(question, 96, tools=_TOOLS)
    if reply.tool == _TOOL and _parsed(reply.arguments):
        return passed(f"It called {_TOOL} with {reply.arguments.strip()[:60]}.")
    if server.config.enabled("skip-chat-parsing"):
        return setup_fault(
            "Replies are not parsed, so a call stays text.", Fix("Parse them", {"skip-chat-parsing": None})
        )
    if _TOOL in reply.text and "Paris" in reply.text and any(mark in reply.text for mark in "{<"):
        message = f"The model wrote a call, {quoted(reply)}, and it came back as text: the build expects another form."
        return setup_fault(f"{message} Update llama.cpp. {_OTHER_TEMPLATE}", _own_template(server))
    return model_fault(f"The template shows it the tool, but it answered {quoted(reply)} instead of calling it.")


async def keeps_to_json(server: ServerUnderTest) -> CheckResult:
    form = {"type": "json_schema", "json_schema": {"name": "answer", "schema": _SCHEMA}}
    reply = await server.ask('What colour is grass? Answer as JSON, like {"colour": "…"}.', 96, response_format=form)
    if _parsed(reply.text).keys() == {"colour"}:
        return passed(f"It answered {quoted(reply)}.")
    if reply.finish == "length" and reply.text.strip()[:1] in ("", "{", "`"):
        return model_fault(f"The schema was applied, but the model never finished its answer: {quoted(reply)}.")
    message = f"The answer {quoted(reply)} breaks the schema, which the server should enforce."
    if unparsed := server.config.only({"reasoning-format", "skip-chat-parsing", "grammar", "grammar-file"}).flags:
        return setup_fault(message, Fix(f"Remove --{min(unparsed)}", dict.fromkeys(unparsed)))
    return setup_fault(f"{message} Update llama.cpp.")


async def sees_images(server: ServerUnderTest) -> CheckResult:
    if not server.properties.vision:
        return skipped("Vision is off: the server has no --mmproj.")
    image = {"url": f"data:image/x-portable-pixmap;base64,{base64.b64encode(_RED_SQUARE).decode()}"}
    parts = [{"type": "image_url", "image_url": image}, {"type": "text", "text": "What colour is this? One word."}]
    reply = await server.ask([chat_message(parts)], 16)
    if "red" in f"{reply.text} {reply.reasoning}".lower():
        return passed("It named the colour of a red square.")
    return model_fault(f"The server took an image of a red square, and the model called it {quoted(reply)}.")


async def _prompt(server: ServerUnderTest, messages: list[Message], **options: object) -> str:
    return str((await server.chat.post("/apply-template", messages=messages, **options)).get("prompt"))


def _own_template(server: ServerUnderTest) -> Fix | None:
    given = server.config.only({"chat-template", "chat-template-file"}).flags
    return Fix("Use the model’s own template", dict.fromkeys(given)) if given else None


def _parsed(text: str) -> dict[str, object]:
    with contextlib.suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(text), dict):
            return value
    return {}
