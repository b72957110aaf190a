"""The manual's links, anchors, images and paths lead somewhere."""

import re
from pathlib import Path

from studies.models import Role

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(DOCS.rglob("*.md"))]


def prose(page):
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text("utf-8"))


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"(?m)^#+ (.+)", prose(page))
    return {re.sub(r"[^\w\- ]", "", each.lower()).replace(" ", "-") for each in headings}


def links():
    for page in PAGES:
        for address in re.findall(r"\]\((?!https?:)([^)]+)\)", re.sub("`.*?`", "", prose(page))):
            name, _, anchor = address.partition("#")
            yield page, (page.parent / name).resolve() if name else page, anchor


def test_every_link_and_anchor_resolves():
    broken = [
        f"{page.relative_to(ROOT)}: {target.name}#{anchor}"
        for page, target, anchor in links()
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_every_page_and_image_is_linked_and_every_role_has_a_page():
    linked = {target for page, target, _ in links() if target != page}
    roles = (DOCS / "guides" / f"{role}.md" for role in Role.values)
    assert {*PAGES[1:], *DOCS.glob("images/*"), *roles} - linked == set()


def test_every_module_test_and_benchmark_that_the_manual_names_exists():
    packages = "|".join(each.parent.name for each in ROOT.glob("*/__init__.py"))
    path = re.compile(rf"(?<![\w/.])(?:{packages}|benchmarks|tests)/[\w/]+(?:\.\w+|/)(?=[`\s])")
    pages = [ROOT / "README.md", *DOCS.rglob("*.md")]
    named = {each for page in pages for each in path.findall(page.read_text("utf-8"))}
    assert "benchmarks/bank.py" in named
    assert {each for each in named if not (ROOT / each).exists()} == set()
