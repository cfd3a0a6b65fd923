"""Finds the author and licence of a collection's files, from what the collection itself says."""

import contextlib
import re
from functools import cache
from pathlib import Path
from urllib.parse import quote

from llamadial.base.files import read_text
from llamadial.errors import UserError
from llamadial.zoo.format.preset import Credit

_FORGE = re.compile(r"(?i)(?:^|[/@])(github\.com|gitlab\.com|codeberg\.org)[/:]([\w.-]++)/([\w.-]+?)(?:\.git)?(?:/|$)")
_FILE_PAGES = {"github.com": "blob/HEAD", "gitlab.com": "-/blob/HEAD", "codeberg.org": "src"}
_LICENCE_FILE = re.compile(r"(?i)(un)?licen[cs]e(\.md|\.txt)?|copying(\.md|\.txt)?")
_LICENCES = {  # by the words that their texts begin with; the first that matches wins
    "Apache-2.0": r"apache license,? version 2",
    "AGPL-3.0": r"gnu affero general public license version 3",
    "LGPL-3.0": r"gnu lesser general public license version 3",
    "GPL-3.0": r"gnu general public license version 3",
    "GPL-2.0": r"gnu general public license version 2",
    "MPL-2.0": r"mozilla public license,? version 2",
    "CC0-1.0": r"cc0 1\.0 universal",
    "Unlicense": r"free and unencumbered software",
    "MIT": r"\bmit license|permission is hereby granted, free of charge",
    "BSD-3-Clause": r"bsd 3-clause",
    "BSD-2-Clause": r"bsd 2-clause",
}
_HOLDER = re.compile(r"(?im)^[ \t]*+copyright (?:\(c\) |© )?[0-9][0-9, -]*+(?!free software)(\w[^<\n]{0,80})")
_AUTHOR = re.compile(r"(?im)^\W{1,4}(?:author|maintainer|SPDX-FileCopyrightText):[ \t0-9-]*+(\w[^<\n]{0,80})")
_SPDX = re.compile(r"SPDX-License-Identifier:[ \t]*+(\w[\w.+ ()-]{0,80})")


class Credits:
    """Credits the files of one collection.

    The author is taken from a file's own header, or else the repository's owner, the nearest licence, or `committer`.
    """

    def __init__(self, root: Path, location: str, committer: str = "") -> None:
        self._root, self._committer = root, committer[:100] or None
        self._forge = _FORGE.search(location) or _FORGE.search(_origin(root))
        self._terms = cache(self._terms_in)

    def of(self, path: Path, text: str) -> Credit:
        file, header = path.relative_to(self._root).as_posix().encode(errors="replace").decode(), text[:2000]
        licence, holder = self._terms(path.parent)
        owner = url = None
        if self._forge:
            host, owner, name = self._forge.groups()
            url = f"https://{host}/{owner}/{name}/{_FILE_PAGES[host.lower()]}/{quote(file)}"[:2000]
        author = _first(_AUTHOR, header) or owner or holder or self._committer
        return Credit(author=author, url=url, file=file[-300:], licence=_first(_SPDX, header) or licence)

    def _terms_in(self, folder: Path) -> tuple[str | None, str | None]:
        """Return the licence that covers a folder, and who holds the copyright."""
        with contextlib.suppress(UserError, OSError):
            for path in sorted(path for path in folder.iterdir() if _LICENCE_FILE.fullmatch(path.name)):
                text = read_text(path)
                start = " ".join(text[:1000].lower().split())
                known = (name for name, words in _LICENCES.items() if re.search(words, start))
                return next(known, f"See {path.name}"), _first(_HOLDER, text)
        return (None, None) if folder == self._root else self._terms(folder.parent)


def _origin(checkout: Path) -> str:
    """Return the address that a folder was cloned from, or ""."""
    try:
        return _first(re.compile(r'\[remote "origin"\]\s++url = (\S++)'), read_text(checkout / ".git/config")) or ""
    except UserError:
        return ""


def _first(pattern: re.Pattern[str], text: str) -> str | None:
    return found[1].strip() if (found := pattern.search(text)) else None
