"""Scripts that start the server: bash, cmd, PowerShell, and a systemd user unit."""

import re
from collections.abc import Callable

from llamadial.config.quoting import cmd_set, cmd_word, sh_word, systemd_word, windows_word
from llamadial.errors import UserError
from llamadial.zoo.exporters.subject import Subject

_CMD_LINE_LIMIT = 8191


def bash(subject: Subject) -> str:
    lines = ["#!/usr/bin/env bash", f"# {subject.title}"]
    lines += [f"export {name}={sh_word(value)}" for name, value in subject.variables().items()]
    return _text([*lines, "exec " + _command(subject, sh_word, " \\") + ' \\\n  "$@"'])


def batch(subject: Subject) -> str:
    subject.refuse(r"[\n\r\x1a]", "a .bat file cannot pass a line break")
    lines = ["@echo off", "chcp 65001 >nul", f"rem {subject.title}", "setlocal DisableDelayedExpansion"]
    for name, value in subject.variables().items():
        if not value:
            raise UserError(f"{name} cannot be exported: in a .bat file an empty variable is no variable.")
        lines.append(cmd_set(name, value))
    command = _command(subject, cmd_word, " ^")
    if any(len(line) > _CMD_LINE_LIMIT for line in [*lines, command]):
        raise UserError(f"The command cannot be exported: cmd takes at most {_CMD_LINE_LIMIT:,} characters.")
    return _text([*lines, command]).replace("%", "%%")[:-1] + " %*\n"


def powershell(subject: Subject) -> str:
    lines = [f"# {subject.title}"]
    for name, value in subject.variables().items():
        if not value:
            raise UserError(f"{name} cannot be exported: in Windows PowerShell an empty variable is no variable.")
        lines.append(f"$env:{name} = {_powershell_text(value)}")
    groups = [*([word] for word in subject.subcommand), *subject.groups()]
    binary = _powershell_text(subject.binary)
    if any(re.search(r'"|^$|\\$|^--%$', word) for words in groups for word in words):
        # Before 7.3, PowerShell mangles such words when it calls a program. A whole command line is passed as it is.
        rows = [_powershell_text(" ".join(map(windows_word, words))) for words in groups]
        call = f"Start-Process -FilePath {binary} -ArgumentList $arguments -NoNewWindow -Wait"
    else:
        rows = [", ".join(map(_powershell_text, words)) for words in groups]
        call = f"& {binary} @arguments @args"
    return _text([*lines, "$arguments = @(", *(f"    {row}" for row in rows), ")", call])


def systemd(subject: Subject) -> str:
    if "/" in subject.binary[1:] and not subject.binary.startswith("/"):
        raise UserError(f"systemd needs the full path of llama-server, not {subject.binary}.")
    unit = f"{subject.slug}.service"
    lines = [f"# Save as ~/.config/systemd/user/{unit}, then: systemctl --user enable --now {unit}"]
    lines += ["[Unit]", f"Description={subject.title}", "", "[Service]"]
    lines += [f"Environment={systemd_word(f'{name}={value}')}" for name, value in subject.variables().items()]
    if subject.locks_memory:
        lines.append("# A user unit gets no more than its manager has. Add this line with: sudo systemctl edit user@")
        lines.append("LimitMEMLOCK=infinity")
    command = _command(subject, lambda word: systemd_word(word.replace("$", "$$")), " \\")
    # with the default delay, systemd gives up before a drive is mounted
    restart = ["Restart=on-failure", "RestartSec=5"]
    return _text([*lines, f"ExecStart={command}", *restart, "", "[Install]", "WantedBy=default.target"])


def _text(lines: list[str]) -> str:
    return "\n".join(lines) + "\n"


def _command(subject: Subject, quote: Callable[[str], str], continuation: str) -> str:
    rows = [" ".join(map(quote, words)) for words in [[subject.binary, *subject.subcommand], *subject.groups()]]
    return f"{continuation}\n  ".join(rows)


def _powershell_text(text: str) -> str:
    if "\r" in text:
        raise UserError("A value with a carriage return cannot be exported: editors would turn it into a line break.")
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", text) + "'"
