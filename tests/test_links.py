"""The manual's links lead to files and headings that exist, and the README lists every page."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
MANUAL = sorted(ROOT.glob("docs/*.md"))
PAGES = sorted(ROOT.glob("*.md")) + MANUAL


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text(encoding="utf-8"))


def anchors(page):
    """Return the anchors that GitHub gives the page's headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    return re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page))


def is_broken(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return not target.exists() or bool(anchor and anchor not in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    assert [link for link in links(page) if is_broken(link, page)] == []


def test_pages_that_the_source_names_exist():
    sources = [*ROOT.glob("gui/**/*.py"), *ROOT.glob("resources/*.yaml")]
    text = "\n".join(source.read_text(encoding="utf-8") for source in sources)
    named = set(re.findall(r"(?<![\w/])docs/[\w-]+\.md(?:#[\w-]+)?", text))
    assert named
    assert [link for link in named if is_broken(link, ROOT / "README.md")] == []


def test_the_readme_lists_every_page():
    assert set(MANUAL) <= {ROOT / link for link in links(ROOT / "README.md")}


def test_a_missing_file_or_heading_is_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# What's `new`?\n```sh\n# comment\n```\n[a](#whats-new) [b](#comment) [c](gone.md)", "utf-8")
    assert [link for link in links(page) if is_broken(link, page)] == ["#comment", "gone.md"]
