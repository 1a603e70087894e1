"""Every link of the manual leads to a file and a heading that exist. Addresses on the web are not followed."""

import re
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
README = ROOT / "README.md"
PAGES = [README, ROOT / "CHANGELOG.md", ROOT / "mpi/examples/README.md", *sorted(ROOT.glob("docs/*.md"))]

CODE_BLOCK = re.compile(r"^ *```.*?^ *```", re.MULTILINE | re.DOTALL)
CODE_SPAN = re.compile(r"`[^`\n]*`")
HEADING = re.compile(r"^#+ (.*)$", re.MULTILINE)
LINK_TARGET = re.compile(r"\]\(([^)]*)\)")


def prose(page):
    return CODE_BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    """As GitHub makes them: lower case, no punctuation, hyphens for spaces, and a number on each repeat."""
    headings = (LINK_TARGET.sub("", heading) for heading in HEADING.findall(prose(page)))
    counts = Counter(re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings)
    return {f"{name}-{repeat}" if repeat else name for name, count in counts.items() for repeat in range(count)}


def links(page):
    """Yields each local link as it is written, with its file and its anchor."""
    for target in LINK_TARGET.findall(CODE_SPAN.sub("", prose(page))):
        if not re.match(r"[a-z]+:", target):
            path, _, anchor = target.partition("#")
            yield target, (page.parent / path).resolve() if path else page, anchor


def broken_links(page):
    return [
        target for target, file, anchor in links(page) if not file.exists() or anchor and anchor not in anchors(file)
    ]


def test_every_link_leads_somewhere():
    assert [f"{page.relative_to(ROOT)}: {target}" for page in PAGES for target in broken_links(page)] == []


def test_every_page_can_be_reached_from_the_readme():
    reached = [README]
    for page in reached:
        reached += {file for _, file, _ in links(page) if file in PAGES} - set(reached)
    assert [page.name for page in PAGES if page not in reached] == []


def test_missing_files_and_headings_are_found_and_code_is_left_alone(tmp_path):
    (tmp_path / "other.md").write_text("# Loads: `mpicc --check`\n## Twice\n## Twice\n```sh\n# a comment\n```\n")
    good = ["other.md", "other.md#loads-mpicc---check", "other.md#twice-1", "#here", "https://example.org/#a"]
    bad = ["missing.md", "other.md#here", "other.md#twice-2", "other.md#a-comment", "#twice"]
    page = tmp_path / "page.md"
    page.write_text("# Here\n`f[0](x)`\n```c\nf[1](y);\n```\n" + " ".join(f"[`a`\nb]({to})" for to in good + bad))
    assert broken_links(page) == bad
