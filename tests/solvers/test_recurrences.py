"""Recurrences in run files against known answers and the serial loop."""

import itertools
import math
import os
import random
from pathlib import Path

import numpy as np
import pytest

WAVEFRONT = "[run]\nsolver = wavefront\n"
SCHEDULES = ["serial", "fine", "coarse", "spmd", "tiles"]
DATA = Path(os.environ.get("HALOWAVE_TEST_DATA", Path(__file__).resolve().parents[3] / "shared/data"))
COMMON = "a[i] == b[j] ? cell[i-1,j-1] + 1 : max(cell[i-1,j], cell[i,j-1])"
GAUSS_SEIDEL = "(cell[i-1,j] + cell[i+1,j] + cell[i,j-1] + cell[i,j+1])/4"
BACK_ENDS = pytest.mark.parametrize("back_end", ["tuning.compile=never", "tuning.compile=always"])


def keys(**values):
    return [f"wavefront.{key}={value}" for key, value in values.items()]


def solve(halowave, *words, **values):
    return halowave.run(WAVEFRONT, *words, *keys(**values))


def same_bits(a, b):
    return a.shape == b.shape and a.tobytes() == b.astype(a.dtype).tobytes()


def write_sequences(halowave, *lengths):
    chance = random.Random(7)
    texts = ["".join(chance.choices("ACGT", k=length)) for length in lengths]
    for name, text in zip("abc", texts, strict=False):
        halowave.write(f">{name}\n{text}\n", f"{name}.fa")
    return texts


@pytest.mark.skipif(not DATA.is_dir(), reason="HALOWAVE_TEST_DATA does not name a folder")
def test_common_subsequence_of_two_mitochondria(halowave):
    run = solve(halowave, "-n", 2, recurrence=COMMON, type="i32", a=DATA / "MT-human.fa", b=DATA / "MT-orang.fa")
    assert run.result["value"] == "13966"


def test_common_subsequence_of_three_sequences(halowave):
    a, b, c = write_sequences(halowave, 17, 23, 29)
    table = np.zeros((18, 24, 30), int)
    for i, j, k in itertools.product(range(1, 18), range(1, 24), range(1, 30)):
        skip = max(table[i - 1, j, k], table[i, j - 1, k], table[i, j, k - 1])
        table[i, j, k] = table[i - 1, j - 1, k - 1] + 1 if a[i - 1] == b[j - 1] == c[k - 1] else skip
    text = "a[i] == b[j] and b[j] == c[k] ? cell[i-1,j-1,k-1] + 1 : max(cell[i-1,j,k], cell[i,j-1,k], cell[i,j,k-1])"
    run = solve(halowave, "-n", 3, recurrence=text, type="i32", a="a.fa", b="b.fa", c="c.fa")
    assert run.result["value"] == str(table[-1, -1, -1])
    assert run["last_row"].tolist() == table[-1].tolist()


@BACK_ENDS
@pytest.mark.parametrize(
    ("kernel", "shape", "recurrence"),
    [
        ("paths", {"rows": 61, "columns": 83}, {"recurrence": "cell[i-1,j] + cell[i,j-1]", "start": 1, "type": "i64"}),
        ("gauss-seidel", {"rows": 37, "columns": 47, "sweeps": 29}, {"recurrence": GAUSS_SEIDEL, "start": "i == 0"}),
        (
            "relax",
            {"columns": 101, "sweeps": 60},
            {"recurrence": "(cell[i,j-1] + cell[i-1,j] + cell[i-1,j+1])/3", "start": "j == 0", "rows": 61, "sweeps": 1},
        ),
    ],
)
def test_built_in_kernels_written_as_recurrences_have_their_bits(halowave, back_end, kernel, shape, recurrence):
    built_in = solve(halowave, kernel=kernel, keep="table", **shape)
    written = solve(halowave, back_end, "-n", 2, keep="table", **shape | recurrence)
    assert written["table"].tobytes() == built_in["table"].tobytes()


@BACK_ENDS
def test_relax_in_one_row_has_the_kernels_bits(halowave, back_end):
    shape = {"columns": 301, "sweeps": 700}
    text = "(cell[i,j-1] + cell[i,j] + cell[i,j+1])/3"
    run = solve(halowave, back_end, "-n", 2, recurrence=text, start="j == 0", rows=1, **shape)
    assert same_bits(run["last_row"], solve(halowave, kernel="relax", **shape)["last_row"])
    assert run.result["blocks_along"] == "sweeps"


@pytest.mark.parametrize("schedule", SCHEDULES)
def test_lattice_paths_in_3d_with_two_axes_split(halowave, schedule):
    text, start = "cell[i-1,j,k] + cell[i,j-1,k] + cell[i,j,k-1]", "i == 0 and j == 1 and k == 1"
    shape = {"rows": 11, "columns": 9, "layers": 7}
    words = ["-n", 4, "-t", 2, "tuning.layout=2 2 1"]
    run = solve(halowave, *words, recurrence=text, start=start, schedule=schedule, block=2, keep="table", **shape)
    assert run.result["value"] == "232792560"
    assert run["table"].shape == (11, 9, 7)
    assert run["table"][3, 4, 5] == math.factorial(9) // (2 * 6 * 24)
    assert (run.result["messages"] == 0) == (schedule == "serial")


@pytest.mark.parametrize("schedule", SCHEDULES)
def test_a_skewed_recurrence_has_the_serial_loops_bits(halowave, schedule):
    table = np.fromfunction(lambda i, j: i + j / 7, (37, 53))
    for i, j in itertools.product(range(2, 37), range(2, 52)):
        table[i, j] = table[i, j - 1] + table[i - 1, j + 1] + table[i - 2, j - 2]
    text = "cell[i,j-1] + cell[i-1,j+1] + cell[i-2,j-2]"
    shape = {"rows": 37, "columns": 53, "keep": "table"}
    run = solve(halowave, "-n", 3, "-t", 2, recurrence=text, start="i + j/7", schedule=schedule, **shape)
    assert same_bits(run["table"], table)
    assert float(run.result["value"]) == table[-1, -2]
    found = {key: run.result[key] for key in ("dependences", "memory_only", "wavefront", "skew", "blocks_along")}
    assert list(found.values()) == [[[0, 1], [1, -1], [2, 2]], [], [2, 1], [1, 0], "j"]


def test_reads_of_old_values_are_reported_as_carried_by_memory(halowave):
    result = solve(halowave, recurrence="cell[i,j-1] + cell[i+2,j]", rows=5, columns=5).result
    assert (result["dependences"], result["memory_only"], result["wavefront"]) == ([[0, 1]], [[2, 0]], [1, 1])


def fast_sweeping(crossing, source):
    time = np.full(crossing.shape, math.inf)
    time[source] = 0
    inner = [range(1, side - 1) for side in time.shape]
    unchanged = 0
    for sweep in itertools.count(1):
        down, along = list(itertools.product((1, -1), repeat=2))[(sweep - 1) % 4]
        before = time.copy()
        for i, j in itertools.product(inner[0][::down], inner[1][::along]):
            a, b, f = min(time[i - 1, j], time[i + 1, j]), min(time[i, j - 1], time[i, j + 1]), crossing[i, j]
            arrival = min(a, b) + f
            if arrival > max(a, b):
                arrival = (a + b + math.sqrt(2 * (f * f) - (a - b) * (a - b))) / 2
            time[i, j] = min(time[i, j], arrival)
        unchanged = unchanged + 1 if np.array_equal(before, time) else 0
        if unchanged == 4:
            return time, sweep


def travel(halowave, velocity, source, *words):
    np.save(halowave.folder / "velocity.npy", velocity)
    start = f"i == {source[0]} and j == {source[1]} ? 0 : inf"
    shape = keys(rows=velocity.shape[0], columns=velocity.shape[1], start=start)
    return halowave.run(halowave.runs / "travel-time.ini", "maps.velocity=velocity.npy", *shape, *words)


@BACK_ENDS
def test_fast_sweeping_settles_in_two_rounds_and_is_exact_along_the_axes(halowave, back_end):
    run = travel(halowave, np.full((41, 67), 10.0), (17, 29), back_end, "-n", 3)
    time, sweeps = fast_sweeping(np.ones((41, 67)), (17, 29))
    assert run.result["sweeps"] == sweeps <= 8
    assert same_bits(run["table"], time)
    assert run["table"][17, 1:-1].tolist() == [abs(j - 29) for j in range(1, 66)]
    assert run["table"][1:-1, 29].tolist() == [abs(i - 17) for i in range(1, 40)]


def test_fast_sweeping_goes_round_walls_while_most_cells_are_left_out(halowave):
    velocity = np.full((70, 190), 10.0)
    for number, column in enumerate(range(30, 180, 30)):
        velocity[slice(0, 60) if number % 2 else slice(10, 70), column] = 1e-3
    time, sweeps = fast_sweeping(10 / velocity, (35, 3))
    for workers in (["-t", 2], ["-n", 2, "-t", 1]):
        run = travel(halowave, velocity, (35, 3), *workers)
        assert run.result["sweeps"] == sweeps > 12
        assert same_bits(run["table"], time)


def wrapped(value, bits):
    return (value + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)


@BACK_ENDS
@pytest.mark.parametrize(("bits", "factor"), [(32, 2654435761), (64, 6364136223846793005)])
def test_integers_wrap_and_their_division_floors(halowave, back_end, bits, factor):
    text = (
        f"cell[i-1,j]*{factor} + cell[i,j-1]/7 + cell[i,j-1] % 10 + cell[i-1,j-1]/-3 + cell[i-1,j] % -5 + 7/2"
        " + (j != 9 ? cell[i,j-1]/(j - 9) + cell[i-1,j] % (9 - j) : 0) + 3^j + abs(i - 20)*sign(j - 30)"
    )
    table = [[i - j for j in range(50)] for i in range(40)]
    for i, j in itertools.product(range(1, 40), range(1, 50)):
        north, west = table[i - 1][j], table[i][j - 1]
        value = north * factor + west // 7 + west % 10 + table[i - 1][j - 1] // -3 + north % -5 + 3
        value += (west // (j - 9) + north % (9 - j) if j != 9 else 0) + 3**j + abs(i - 20) * ((j > 30) - (j < 30))
        table[i][j] = wrapped(value, bits)
    run = solve(halowave, back_end, recurrence=text, start="i - j", type=f"i{bits}", rows=40, columns=50, keep="table")
    assert run["table"].dtype == f"int{bits}"
    assert run["table"].tolist() == table
    assert run.result["value"] == str(table[-1][-1])


@BACK_ENDS
def test_single_precision_rounds_every_operation(halowave, back_end):
    table, tenth, three = np.ones((30, 45), "f4"), np.float32(0.1), np.float32(3)
    for i, j in itertools.product(range(1, 30), range(1, 45)):
        table[i, j] = np.sqrt(table[i - 1, j] + tenth) + table[i, j - 1] / three
    text = "sqrt(cell[i-1,j] + 0.1) + cell[i,j-1]/3"
    run = solve(halowave, back_end, recurrence=text, start=1, type="f32", rows=30, columns=45, keep="table")
    assert run["table"].dtype == "f4"
    assert same_bits(run["table"], table)


@pytest.mark.parametrize("kind", ["f64", "f32"])
def test_functions_and_tables_have_the_same_bits_compiled_and_interpreted(halowave, kind):
    text = "k1(cell[i,j-1]) + sin(cell[i-1,j+1])*hypot(i, j) % 3 + round(j/4) - floor(-i/3) + (not 2 < i < 9)"
    words = ["tables.k1=0 1, 5 -2, 40 7", *keys(recurrence=text, type=kind, rows=40, columns=70, keep="table")]
    interpreted, *others = (
        halowave.run(WAVEFRONT, *words, *more)["table"]
        for more in (
            ["tuning.compile=never"],
            ["tuning.compile=always"],
            ["tuning.compile=always", "tuning.isa=portable"],
        )
    )
    assert interpreted[1, 1] == pytest.approx(1 + 0 + 0 + 1 + 1)
    assert all(same_bits(table, interpreted) for table in others)


@BACK_ENDS
@pytest.mark.parametrize(
    ("values", "phrase"),
    [
        ({"recurrence": "cell[i-1,j] + cell[i,j-1]/(i*j - 391)"}, "division by 0 at i = 17, j = 23 in sweep 1"),
        ({"recurrence": "cell[i,j] - 1 + 0/cell[i,j]", "start": "3 + i + j", "sweeps": 9}, "i = 0, j = 0 in sweep 4"),
        (
            {"recurrence": "cell[i-1,j]", "start": "1 % (j - 4)"},
            "the start has an integer division by 0 at i = 0, j = 4",
        ),
        (
            {"recurrence": "sqrt(cell[i,j] - 1)", "type": "f64", "start": 2, "sweeps": "until-settled"},
            "NaN after sweep 3",
        ),
        ({"recurrence": "cell[i,j] + 1", "sweeps": "until-settled", "sweep_limit": 50}, "limit of 50 sweeps"),
    ],
)
def test_a_run_that_goes_wrong_fails_and_says_where(halowave, back_end, values, phrase):
    words = keys(**{"rows": 40, "columns": 50, "type": "i32"} | values)
    assert phrase in halowave.refuse(WAVEFRONT, back_end, "-n", 2, *words, status=1)


@pytest.mark.parametrize(
    ("values", "phrase"),
    [
        ({"recurrence": "cell[i,j-1] + cell[i-1,columns-1]"}, "waits for the whole row above, and no wavefront exists"),
        ({"recurrence": "cell[j,i]"}, "index 1 of cell is not i plus a constant"),
        ({"recurrence": "cell[i-1,j-cell[i-1,j]]"}, "index 2 of cell is not j plus a constant"),
        ({"recurrence": "cell[i-0.5,j]"}, "whole number"),
        ({"recurrence": "i > 0 ? cell[i-1,j] : 0"}, "those at i = 0 would be left out"),
        ({"recurrence": "cell[i-1,j] + (j < columns - 1)*cell[i-1,j+1]"}, "those at j = 8 would be left out"),
        ({"recurrence": "cell[i-9,j]"}, "need at least 10 rows"),
        ({"recurrence": "cell[i-1][j]"}, "give 2 indices"),
        ({"recurrence": "cell(i-1,j)"}, "square brackets"),
        ({"recurrence": "cell[i-1,j,k-1]"}, "give it layers"),
        ({"recurrence": "cell[i-1,j"}, "never closed"),
        ({"recurrence": "a[i] + cell[i-1,j]"}, "no sequence a"),
        ({"recurrence": "a[i]", "a": "a.fa"}, "a has 5 letters"),
        ({"recurrence": "cell[i-1,j]*0.5", "type": "i64"}, "0.5 has no place among integers"),
        ({"recurrence": "ceil(cell[i-1,j]/2)", "type": "i64"}, "ceil has no place"),
        ({"recurrence": "cell[i-1,j] + 3e9", "type": "i32"}, "does not fit an i32"),
        ({"recurrence": "min(cell[i-1,j], 3000000000)", "type": "i32"}, "does not fit an i32"),
        ({"recurrence": "cell[i,j] = cell[i-1,j]"}, "only the right side"),
        ({"recurrence": "cell[i-1,j]", "start": "cell[i,j]"}, "wavefront.start"),
        ({"recurrence": "cell[i-1,j]", "sweeps": "many"}, "until-settled"),
        ({"kernel": "paths", "start": 2}, "is for a recurrence"),
    ],
)
def test_refusals_name_the_cause(halowave, values, phrase):
    write_sequences(halowave, 5)
    assert phrase in halowave.refuse(WAVEFRONT, *keys(rows=9, columns=9, **values))


def test_a_condition_on_the_indices_is_allowed_if_it_leaves_the_range_alone(halowave):
    text = "i == j ? cell[i-1,j-1] + 1 : max(cell[i-1,j], cell[i,j-1])"
    assert solve(halowave, recurrence=text, rows=9, columns=7).result["value"] == "6"


def test_a_layout_across_a_skewed_axis_is_refused(halowave):
    words = keys(recurrence="cell[i,j-1] + cell[i-1,j+1]", rows=9, columns=9)
    assert "Use layout = 1 0" in halowave.refuse(WAVEFRONT, "-n", 2, "tuning.layout=2 1", *words)


def test_a_map_with_gaps_or_fractions_is_refused(halowave):
    np.save(halowave.folder / "m.npy", np.array([[1, 2.5], [math.nan, 4]]))
    words = ["maps.m=m.npy", *keys(recurrence="cell[i-1,j] + m", rows=2, columns=2)]
    assert "NaN or missing" in halowave.refuse(WAVEFRONT, *words)
    assert "maps.m" in halowave.refuse(WAVEFRONT, *words, "wavefront.type=i32")


@pytest.mark.parametrize(
    "values",
    [
        {"recurrence": GAUSS_SEIDEL, "rows": 23, "columns": 37, "sweeps": 41, "directions": "all"},
        {"recurrence": "(cell[i,j-1] + cell[i,j+1])/2", "rows": 1, "columns": 97, "sweeps": 3000},
        {"recurrence": "max(cell[i,j], cell[i+1,j+1] - 0.01)", "rows": 40, "columns": 40, "sweeps": "until-settled"},
    ],
)
def test_a_run_that_stops_between_sweeps_resumes_to_the_same_bits(halowave, values):
    words = keys(start="sin(i + 2*j) + (i + j == 78)", keep="table", **values)
    unbroken = halowave.run(WAVEFRONT, *words)
    resume = ["run", "case.ini", "-o", "out.h5", "--resume", *words]
    for ranks in (2, 1, 3):
        halowave(*resume, "-n", ranks, "restart.wall_time=1e-9", status=75)
    assert "wavefront.start" in halowave(*resume, "wavefront.start=1", status=2).stderr
    for is_finished in (False, True):
        assert ("first_sweep" in halowave(*resume, "-n", 2).stdout) != is_finished
        halowave("diff", "out.h5", unbroken.path)


@BACK_ENDS
@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("(2147483647 + 1)/2", -(2**30)),
        ("65536*65536 % 7", 0),
        ("2^31 > 0", 0),
        ("-2147483648", -(2**31)),
        ("i > 1 or 1", 1),
    ],
)
def test_constants_wrap_like_cells(halowave, back_end, text, value):
    assert solve(halowave, back_end, recurrence=text, type="i32", rows=3, columns=3).result["value"] == str(value)


@pytest.mark.parametrize(
    "values",
    [
        {"recurrence": "1/cell[i,j] ? 5 : 5"},
        {"recurrence": "1/cell[i,j] and 0"},
        {"recurrence": "cell[i-1,j] + cell[i,j-1]", "start": "10/(i*j - 25)"},
        {"recurrence": "cell[i-2,j] + cell[i,j-1]", "start": "10/(i*j - 25)"},
    ],
)
def test_a_division_by_0_fails_even_if_its_result_is_not_needed(halowave, values):
    assert "division by 0" in halowave.refuse(WAVEFRONT, *keys(type="i32", rows=9, columns=9, **values), status=1)


def test_every_nan_in_an_output_has_the_same_bits(halowave):
    values = {"recurrence": "abs(cell[i-1,j+1]) + cell[i,j-1]", "start": "sqrt(i - 30)", "rows": 60, "columns": 60}
    table = solve(halowave, "tuning.compile=always", keep="table", **values)["table"]
    assert set(table[np.isnan(table)].view("u8").tolist()) == {0x7FF8 << 48}
    halowave("compare", "case.ini", "compare.rounds=3", *keys(keep="table", **values))


def test_a_padded_table_reads_its_letters_at_an_offset(halowave):
    (a,) = write_sequences(halowave, 8)
    run = solve(halowave, recurrence="a[i-1] + cell[i-2,j]", a="a.fa", rows=10, columns=1, keep="table")
    assert run.result["computed"] == [[2, 9], [0, 0]]
    assert run["table"][-2:, 0].tolist() == [sum(map(ord, a[first::2])) for first in (0, 1)]


@pytest.mark.parametrize("sweeps", [1, 2])
def test_a_plot_names_its_axes_by_the_indices(halowave, words, sweeps):
    run = solve(halowave, recurrence="cell[i,j,k] + i*j + k", rows=5, columns=6, layers=7, keep="table", sweeps=sweeps)
    assert "k = 6" in words(run.path, "--slice", "k=6")
    assert run["z"].tolist() == [0, 1, 2, 3, 4]
