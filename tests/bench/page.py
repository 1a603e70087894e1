"""Reads and replaces the tables of a Markdown page. A table is known by its first header."""

import re
from collections.abc import Sequence

Rows = list[list[str]]  # the headers first
TABLE = re.compile(r"(?:^\|.*\|\n)+", re.MULTILINE)


def render(rows: Sequence[Sequence[str]]) -> str:
    headers, *others = ("|" + "".join(f" {cell} |" if cell else " |" for cell in row) + "\n" for row in rows)
    return headers + "|---" * len(rows[0]) + "|\n" + "".join(others)


def parse(table: str) -> Rows:
    headers, _, *others = table.splitlines()
    return [[cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]] for line in (headers, *others)]


def tables(page: str) -> list[Rows]:
    return [parse(table) for table in TABLE.findall(page)]


def with_table(page: str, rows: Rows) -> str:
    """A table that the page lacks goes at its end."""
    for found in TABLE.finditer(page):
        if parse(found[0])[0][0] == rows[0][0]:
            return page[: found.start()] + render(rows) + page[found.end() :]
    return f"{page}\n{render(rows)}"
