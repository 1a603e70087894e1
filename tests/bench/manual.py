"""Writes measured tables into docs/performance.md, and their headline into README.md."""

import platform
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import headline
import page
from bench import Table

MANUAL, README = "docs/performance.md", "README.md"
PROCESSOR = re.compile(r"^Processor: (.*)\.$", re.MULTILINE)


def processor() -> str:
    """A virtual machine's processor may have a vague name, so its family and model are added."""
    facts = dict(re.findall(r"^(.*?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    if "model name" not in facts:
        return platform.machine()
    flags = facts.get("flags", "").split()
    vectors = "AVX-512" if "avx512bw" in flags else "AVX2" if "avx2" in flags else "no AVX2"
    name = f"{facts['model name']} (family {facts.get('cpu family')}, model {facts.get('model')}, {vectors})"
    return name + (", in a virtual machine" if "hypervisor" in flags else "")


def filled(table: Table, cells: Iterable[Sequence[str]]) -> page.Rows:
    rows = [list(table.headers), *([label, *row] for label, row in zip(table.labels, cells, strict=True))]
    if any(len(row) != len(table.headers) for row in rows):
        raise ValueError(f"A row of {table.name} does not fit its headers: {rows}")
    return rows


def without_figures(manual: str) -> str:
    for headers, *rows in page.tables(manual):
        manual = page.with_table(manual, [headers, *([row[0], *"-" * len(row[1:])] for row in rows)])
    return manual


def write(root: Path, rows: page.Rows, measured_on: str) -> None:
    """All figures come from one processor, so those of another are cleared."""
    manual = (root / MANUAL).read_text()
    if PROCESSOR.findall(manual) != [measured_on]:
        manual = PROCESSOR.sub(lambda _: f"Processor: {measured_on}.", without_figures(manual))
    manual = page.with_table(manual, rows)
    (root / MANUAL).write_text(manual)
    (root / README).write_text(page.with_table((root / README).read_text(), headline.rows(manual)))
