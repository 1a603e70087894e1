"""The wavefront kernels against known answers and plain loops."""

import gzip
import math
import os
import random
from pathlib import Path

import numpy as np
import pytest

WAVEFRONT = "[run]\nsolver = wavefront\n"
SCHEDULES = ["serial", "fine", "coarse", "spmd", "tiles"]
DATA = Path(os.environ.get("HALOWAVE_TEST_DATA", Path(__file__).resolve().parents[3] / "shared/data"))
LARGE = pytest.mark.skipif(bool(os.environ.get("HALOWAVE_TEST_SANITIZE")), reason="too many cells for a sanitiser")


def words(keys):
    return [f"wavefront.{key}={value}" for key, value in keys.items()]


def solve(halowave, ranks=1, threads=1, **keys):
    return halowave.run(WAVEFRONT, "-n", ranks, "-t", threads, *words(keys))


def align(halowave, a, b, **keys):
    for name, text in (("a.fa", a), ("b.fa", b)):
        halowave.write(text, name)
    return solve(halowave, a="a.fa", b="b.fa", **keys)


def alignment_table(a, b, local, match, mismatch, gap_open, gap_extend):
    """Three states, by what an alignment ends in: a pair, a gap along the row, or a gap down the column."""
    never = (-math.inf,) * 3
    table = [[never] * (len(b) + 1) for _ in range(len(a) + 1)]
    for i in range(len(a) + 1):
        for j in range(len(b) + 1):
            west, north = table[i][j - 1] if j else never, table[i - 1][j] if i else never
            pair = max(table[i - 1][j - 1]) + (match if a[i - 1] == b[j - 1] else mismatch) if i and j else -math.inf
            table[i][j] = (
                max(pair, 0) if local or i + j == 0 else pair,
                max(west[0] - gap_open, west[1] - gap_extend, west[2] - gap_open),
                max(north[0] - gap_open, north[1] - gap_open, north[2] - gap_extend),
            )
    return np.array([[max(cell) for cell in row] for row in table], dtype=np.int64)


def related_pair(seed):
    chance = random.Random(seed)
    a = "".join(chance.choices("ACGT", k=83))
    b = "".join(chance.choice(["", "T", base + "GGA"]) if chance.random() < 0.2 else base for base in a)
    return a, "".join(chance.choices("ACGT", k=41)) + b


@pytest.mark.parametrize("schedule", SCHEDULES)
def test_paths_are_binomials_modulo_two_to_the_64(halowave, schedule):
    run = solve(halowave, 3, 2, kernel="paths", rows=131, columns=97, schedule=schedule, block=7)
    assert run.result["value"] == str(math.comb(131 + 97 - 2, 130) % 2**64)
    assert run["last_row"].tolist() == [math.comb(130 + j, j) % 2**64 for j in range(97)]
    assert str(run["value"]) == run.result["value"]


@pytest.mark.parametrize(("rows", "columns"), [(1, 1), (1, 4), (4, 1)])
def test_a_table_of_edges_alone_has_one_path(halowave, rows, columns):
    run = solve(halowave, 2, kernel="paths", rows=rows, columns=columns, keep="table")
    assert run.result["value"] == "1"
    assert run["table"].tolist() == [[1] * columns] * rows


def test_prk_counts_its_sweeps(halowave):
    assert solve(halowave, 4, kernel="prk", rows=3, columns=5, block=200).result["value"] == "6"
    assert solve(halowave, 2, 2, kernel="prk", rows=37, columns=23, sweeps=11).result["value"] == str(11 * 58)


def test_relax_has_the_bits_of_the_serial_loop(halowave):
    x = [1.0] + [0.0] * 96
    history = [x.copy()]
    for _ in range(53):
        for j in range(1, 96):
            x[j] = (x[j - 1] + x[j] + x[j + 1]) / 3
        history.append(x.copy())
    run = solve(halowave, 3, 2, kernel="relax", columns=97, sweeps=53)
    assert run["last_row"].tolist() == x
    assert float(run.result["value"]) == math.fsum(x)
    assert solve(halowave, 2, kernel="relax", columns=97, sweeps=53, keep="table")["table"].tolist() == history


def test_one_gauss_seidel_sweep_gives_the_known_fractions(halowave):
    run = solve(halowave, 4, kernel="gauss-seidel", rows=5, columns=5, keep="table")
    interior = [[1 / 4, 5 / 16, 21 / 64], [1 / 16, 3 / 32, 27 / 256], [1 / 64, 7 / 256, 17 / 512]]
    assert run["table"].tolist() == [[1] * 5] + [[0, *row, 0] for row in interior] + [[0] * 5]
    assert float(run.result["value"]) == np.sum(interior)


def test_overlapped_gauss_seidel_sweeps_have_the_bits_of_the_serial_loop(halowave):
    u = [[float(i == 0)] * 47 for i in range(37)]
    for _ in range(29):
        for i in range(1, 36):
            for j in range(1, 46):
                u[i][j] = (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]) / 4
    run = solve(halowave, 2, 2, kernel="gauss-seidel", rows=37, columns=47, sweeps=29, block=9, keep="table")
    assert run["table"].tolist() == u


@pytest.mark.parametrize("kernel", ["global", "local"])
@pytest.mark.parametrize(
    "scores",
    [
        pytest.param((2, -3, 5, 2), id="defaults"),
        pytest.param((7, -128, 30, 30), id="the most that 8-bit differences hold"),
        pytest.param((9, -200, 60, 45), id="past 8 bits"),
        pytest.param((1, -4, 1, 3), id="opening cheaper than extending"),
        pytest.param((10**9, -(10**9), 10**9, 10**8), id="past 32 bits"),
    ],
)
def test_alignment_matches_the_definition(halowave, kernel, scores):
    a, b = related_pair(scores[0])
    keys = dict(zip(("match", "mismatch", "gap_open", "gap_extend"), scores, strict=True))
    expected = alignment_table(a, b, kernel == "local", *scores)
    run = align(halowave, a, b, ranks=2, kernel=kernel, block=70, **keys)
    assert run.result["value"] == str(expected.max() if kernel == "local" else expected[-1, -1])
    assert run["last_row"].tolist() == expected[-1].tolist()
    assert align(halowave, a, b, kernel=kernel, keep="table", **keys)["table"].tolist() == expected.tolist()


def test_edit_distance_is_alignment_at_unit_costs(halowave):
    a, b = related_pair(0)
    expected = (-alignment_table(a, b, False, 0, -1, 1, 1)).tolist()
    assert align(halowave, a, b, ranks=3, kernel="edit-distance")["last_row"].tolist() == expected[-1]
    assert align(halowave, a, b, kernel="edit-distance", keep="table")["table"].tolist() == expected


@pytest.mark.parametrize(
    ("a", "b", "values"),
    [
        pytest.param(
            "ACGT" * 4096, "ACGT" * 4096, {"edit-distance": 0, "global": 32768, "local": 32768}, id="long", marks=LARGE
        ),
        ("AAAACCGGGG", "AAAAGGGG", {"edit-distance": 2, "global": 9}),
        (">x\r\nACGT\r\nacgt", ">y\nACGTACGT\n", {"edit-distance": 0, "global": 16, "local": 16}),
    ],
)
def test_known_alignments(halowave, a, b, values):
    assert {kernel: int(align(halowave, a, b, kernel=kernel).result["value"]) for kernel in values} == values


def test_blosum62_scores_pairs_and_takes_rare_letters_as_x(halowave):
    for kernel, expected in (("global", 11 + 9 + 3 + 8 - 1), ("local", 11 + 9 + 3 + 8)):
        run = align(halowave, "WCFHU", "wcyhk", kernel=kernel, matrix="BLOSUM62", gap_open=11, gap_extend=1)
        assert run.result["value"] == str(expected)


@pytest.mark.parametrize(
    ("a", "b", "values"),
    [
        pytest.param("MT-human.fa", "MT-orang.fa", [3315, 18357, 20449], marks=LARGE),
        ("gtm1_human.aa", "mgstm1.aa", [48, 967, 967]),
        ("gtm1_human.aa", "gstt1_drome.aa", [182, -3, 55]),
    ],
)
def test_public_sequences(halowave, a, b, values):
    if not (DATA / a).exists() or not (DATA / b).exists():
        pytest.skip(f"HALOWAVE_TEST_DATA does not name a folder with {a} and {b}")
    keys = {"matrix": "blosum62", "gap_open": 11, "gap_extend": 1} if a.endswith(".aa") else {}
    runs = [
        solve(halowave, 2, kernel=kernel, a=DATA / a, b=DATA / b, **keys)
        for kernel in ("edit-distance", "global", "local")
    ]
    assert [int(run.result["value"]) for run in runs] == values


@pytest.mark.parametrize(
    "text",
    [
        b"\xef\xbb\xbf>x\nGATTACA\n",
        b"\n\n  >x > y 1\n\ngat\n\n TA CA\t\n\n",
        b">x\rGATT\rACA\r",
        b"; a comment\n>caf\xe9\nGATTACA",
        gzip.compress(b">x\nGAT", mtime=0) + gzip.compress(b"TACA\n", mtime=0),
    ],
    ids=["byte order mark", "white space", "carriage returns", "comment", "gzip in two members"],
)
def test_fasta_is_read_as_people_save_it(halowave, text):
    assert align(halowave, text, "GATTACA", kernel="edit-distance").result["value"] == "0"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"", "is empty"),
        (b">x\n\n", "header but no sequence"),
        (b">x\r\nAC\r\n>y\r\nGT\r\n", "second record on line 3"),
        (b">x\nACGT\nAC-GT\n", "stray '-' on line 3"),
        (b">x\n1 ACGT\n", "stray '1' on line 2. Take the position numbers out"),
        (b"@x\nACGT\n+\nIIII\n", "FASTQ"),
        (">x\nACGT\n".encode("utf-16"), "is UTF-16 text"),
        (gzip.compress(b">x\n" + b"ACGT" * 99, mtime=0)[:-6], "cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_fasta_is_refused_with_the_cause(halowave, text, message):
    halowave.write(text, "bad.fa")
    refusal = halowave.refuse(halowave.runs / "global.ini", "wavefront.b=bad.fa")
    assert "bad.fa" in refusal
    assert message in refusal


def test_a_fasta_file_past_the_limit_is_refused_unread(halowave):
    with open(halowave.folder / "genome.fa", "wb") as file:
        file.truncate(1_100_000_001)
    assert "limit of 1100000000 bytes" in halowave.refuse(halowave.runs / "global.ini", "wavefront.b=genome.fa")


@pytest.mark.parametrize(
    ("run_file", "keys", "message"),
    [
        ("global.ini", {"mismatch": 3}, "Use -3"),
        ("global.ini", {"gap_open": -5}, "Use 5"),
        ("global.ini", {"a": "absent.fa"}, "cannot be opened"),
        ("paths.ini", {"block": 0}, "must be auto"),
        ("paths.ini", {"rows": ""}, "wavefront.rows"),
    ],
)
def test_bad_keys_are_refused(halowave, run_file, keys, message):
    assert message in halowave.refuse(halowave.runs / run_file, "-n", 2, *words(keys))


def test_a_table_too_large_for_memory_is_refused_at_once(halowave):
    keys = {"rows": 10**7, "columns": 10**7, "keep": "table"}
    assert "memory" in halowave.refuse(halowave.runs / "paths.ini", *words(keys), status=1)


def test_resuming_repeats_the_same_run_and_spares_another(halowave):
    command = ["run", halowave.runs / "local.ini", "--resume"]
    halowave(*command)
    halowave(*command)
    assert "different run" in halowave(*command, "wavefront.gap_open=9", status=2).stderr


@pytest.mark.parametrize(
    "name",
    ["relax", "gauss-seidel", "local"]
    + [pytest.param(name, marks=LARGE) for name in ("paths", "prk", "edit-distance", "global")],
)
def test_shipped_run_files_run_and_plot(halowave, name):
    run = halowave.run(halowave.runs / f"{name}.ini", "-t", 1, "wavefront.sweeps=1")
    assert "/last_row" in halowave("info", run.path).stdout
    halowave("plot", run.path, "-o", "picture.png")
    assert (halowave.folder / "picture.png").read_bytes().startswith(b"\x89PNG")
