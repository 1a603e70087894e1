"""The manual holds the tables that the benchmarks define, and the README their headline. Nothing is measured."""

import shutil
import sys

import headline
import manual
import mpi_peers
import page
import pytest
import tables
from bench import ROOT, Table, speed_up

MANUAL = (ROOT / manual.MANUAL).read_text()
FIRST, SECOND = tables.TABLES[:2]


def all_cells(table, cell):
    return [[cell] * len(table.headers[1:])] * len(table.labels)


def test_the_manual_has_exactly_the_tables_of_the_benchmarks():
    found = [(headers, [row[0] for row in rows]) for headers, *rows in page.tables(MANUAL)]
    assert found == [(list(table.headers), list(table.labels)) for table in tables.TABLES]
    assert len({table.headers[0] for table in tables.TABLES}) == len(tables.TABLES)
    assert len(manual.PROCESSOR.findall(MANUAL)) == 1


def test_the_readme_has_the_figures_of_the_manual():
    assert headline.rows(MANUAL) in page.tables((ROOT / manual.README).read_text())


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs the command with stand-ins for the first two tables, on a copy of the pages."""
    (tmp_path / "docs").mkdir()
    for name in (manual.MANUAL, manual.README):
        shutil.copy(ROOT / name, tmp_path / name)
    monkeypatch.setattr(tables, "ROOT", tmp_path)

    def run(first, second, *words, processor="Abacus"):
        monkeypatch.setattr(tables, "TABLES", [FIRST._replace(measure=first), SECOND._replace(measure=second)])
        monkeypatch.setattr(manual, "processor", lambda: processor)
        monkeypatch.setattr(sys, "argv", ["run", "--folder", str(tmp_path), *words])
        status = tables.main()
        return status, (tmp_path / manual.MANUAL).read_text(), (tmp_path / manual.README).read_text()

    return run


def gives(table: Table, cell: str):
    return lambda bench: all_cells(table, cell)


def test_what_is_printed_is_written(run, capsys):
    stand_ins = gives(FIRST, "7.77x"), gives(SECOND, "8.88x")
    assert run(*stand_ins)[:2] == (0, MANUAL)
    printed = page.tables(capsys.readouterr().out)
    status, written, readme = run(*stand_ins, "--write")
    assert status == 0 and "Processor: Abacus.\n" in written and "2D 7.77x, 3D 7.77x" in readme
    assert page.tables(written)[:2] == printed


def test_one_table_is_rewritten_alone_and_processors_never_mix(run):
    run(gives(FIRST, "first"), gives(SECOND, "stale"), "--write")
    written = run(None, gives(SECOND, "anew"), SECOND.name, "--write")[1]
    assert "| first |" in written and "| anew |" in written and "| stale |" not in written
    written = run(None, gives(SECOND, "anew"), SECOND.name, "--write", processor="Slide rule")[1]
    assert "| first |" not in written and "| anew |" in written


@pytest.mark.parametrize(
    ("broken", "status", "words"),
    [
        (lambda bench: bench.run("sh", "-c", "echo it broke >&2; exit 1"), 1, "it broke"),
        (lambda bench: bench.run("sh", "-c", "echo needs root >&2; exit 77"), 0, "not measured: it needs root"),
        (lambda bench: [["too few"]] * len(FIRST.labels), 1, "does not fit its headers"),
    ],
)
def test_a_table_that_fails_does_not_lose_the_others(run, capsys, broken, status, words):
    found, written, _ = run(broken, gives(SECOND, "kept"), "--write")
    assert found == status and "| kept |" in written
    assert words in "".join(capsys.readouterr())


def test_losses_are_bold():
    shown = list(map(speed_up, (123.4, 9.996, 1.234, 0.996, 0.994, 0.01234)))
    assert shown == ["123x", "10.0x", "1.23x", "1.0x", "**0.99x**", "**0.012x**"]


def test_mpis_are_compared_in_like_placements_and_against_the_fastest_peer():
    def trials(mpi, time, before, after, count=4):
        return [mpi_peers.Trial(mpi, "case", time, before, after)] * count

    near = trials("bundled", 1, 20, 20) + trials("a", 3, 20, 20) + trials("b", 2, 20, 20)
    moved = trials("bundled", 99, 20, 90, 9)
    far = trials("bundled", 8, 90, 90) + trials("a", 4, 90, 90) + trials("b", 6, 90, 90)
    both = mpi_peers.median_times(near + moved + far)
    assert both == {("Cores near", "case"): (1, 2), ("Cores far", "case"): (8, 4)}
    assert list(mpi_peers.median_times(near + far[:-1])) == [("Cores near", "case")]


def test_the_headline_shows_the_mpis_mean_and_its_losing_case():
    times = {("Cores near", case): (1.0, 2.0) for cases in mpi_peers.GROUPS.values() for case in cases}
    times["Cores far", "unchanged_256KiB"] = (4.0, 1.0)
    rows = manual.filled(mpi_peers.TABLE, mpi_peers.rows(times))
    assert rows[3][2] == "-, -, 4.00 (**0.25x**), -"
    mean = f"{(2**18 / 4) ** (1 / 19):.2f}x"
    assert f"{mean} in the mean, from **0.25x** to 2.00x" in page.render(headline.rows(page.with_table(MANUAL, rows)))
