"""halowave compare: its rows, files and refusals. No test depends on how long anything takes."""

import csv
import json

import h5py
import pytest

SMALL = ["wavefront.rows=38", "wavefront.columns=53", "-o", "out.h5"]


def test_rows_count_messages_and_agree_across_json_csv_and_hdf5(halowave):
    done = halowave("compare", halowave.runs / "paths.ini", *SMALL, "wavefront.block=5", "-n", 3, "-t", 2, "--json")
    report = json.loads(done.stdout)
    rows = report["rows"]
    fixed = {(row["schedule"], row["ranks"], row["threads"], row["block"]): row["messages"] for row in rows}
    assert fixed["serial", 1, 1, rows[0]["block"]] == 0
    assert fixed["fine", 3, 1, 1] == 2 * 37
    assert fixed["fine", 1, 2, 1] == 37 + 52
    for block, blocks in ((1, 37), (4, 10), (5, 8), (37, 1)):
        assert fixed["coarse", 3, 1, block] == 2 * blocks
        assert fixed["coarse", 1, 2, block] == blocks
    assert all(row["seconds"] > 0 and row["predicted_seconds"] > 0 and 0 <= row["waiting"] <= 1 for row in rows)

    with open(halowave.folder / "out.csv") as file:
        lines = list(csv.DictReader(file))
    assert [(line["schedule"], int(line["block"])) for line in lines] == [
        (row["schedule"], row["block"]) for row in rows
    ]
    assert [float(line["seconds"]) for line in lines] == pytest.approx([row["seconds"] for row in rows])
    with h5py.File(halowave.folder / "out.h5") as file:
        assert file["compare/seconds"][()].tolist() == [row["seconds"] for row in rows]
        assert set(file["timeline/worker"][()]) == {0, 1, 2}

    projection = report["modelled_projection"]
    assert [row["ranks"] for row in projection] == [2**power for power in range(4, 13)]
    assert all(0 < row["fine_efficiency"] <= row["efficiency"] <= 1 for row in projection)
    halowave("plot", "out.h5", "-o", "again.png")
    assert (halowave.folder / "again.png").read_bytes() == (halowave.folder / "out.png").read_bytes()


@pytest.mark.parametrize("kernel", ["prk", "relax", "gauss-seidel"])
def test_repeated_sweeps_are_compared_on_ranks_and_threads(halowave, kernel):
    words = [f"wavefront.kernel={kernel}", "wavefront.sweeps=3", "compare.latency=1e-5", "-t", 2]
    text = halowave("compare", halowave.runs / "paths.ini", *SMALL, *words).stdout
    for phrase in ("trials agree", "On 2 ranks", "On 2 threads", "Modelled, not measured", "at 10 microseconds"):
        assert phrase in text


def test_an_existing_csv_file_is_replaced_only_by_force(halowave):
    halowave.write("mine", "out.csv")
    command = ["compare", halowave.runs / "paths.ini", *SMALL, "-n", 1, "-t", 1]
    assert "out.csv exists" in halowave(*command, status=2).stderr
    assert (halowave.folder / "out.csv").read_text() == "mine"
    halowave(*command, "--force")
    assert (halowave.folder / "out.csv").read_text().startswith("schedule,")


@pytest.mark.parametrize(
    ("words", "wavefront"),
    [
        (["recurrence=cell[i,j-1] + cell[i-1,j+1]", "start=i+j"], [2, 1, 0]),
        (["recurrence=cell[i-1,j,k] + cell[i,j,k-1]/cell[i,j+1,k]", "start=1", "layers=9", "sweeps=2"], [1, 1, 1]),
        (
            ["recurrence=max(cell[i,j], cell[i-1,j] - 1)", "start=i*j % 17", "directions=all", "sweeps=until-settled"],
            [1, 0, 0],
        ),
    ],
)
def test_any_recurrence_is_compared_with_its_spread_latency_and_diagrams(halowave, words, wavefront):
    words = [halowave.runs / "paths.ini", *SMALL, *(f"wavefront.{word}" for word in words)]
    report = json.loads(halowave("compare", *words, "compare.rounds=3", "-n", 2, "--json").stdout)
    assert report["value"] == halowave.run(*words[:3], *words[5:]).result["value"]
    assert [report["order"][axis] for axis in "ijk"] == wavefront
    assert (report["rounds"], report["across_nodes"]) == (3, 0)
    assert report["latency"] > 0
    assert {row["latency"] for row in report["modelled_projection"]} == {2e-6}
    assert {row["schedule"] for row in report["rows"]} == {"serial", "fine", "coarse", "spmd", "tiles"}
    assert all(row["spread"] >= 0 and row["predicted_seconds"] > 0 for row in report["rows"])
    assert min((row for row in report["rows"] if row["ranks"] == 2), key=lambda row: row["seconds"])["tie"] == 1


def test_the_picture_shows_what_a_cell_reads_and_the_order_of_the_tiles(halowave, words):
    halowave("compare", halowave.runs / "paths.ini", *SMALL, "wavefront.recurrence=cell[i-2,j+1]", "compare.rounds=3")
    text = words("out.h5")
    assert all(phrase in text for phrase in ("What a cell reads", "i-2,j+1", "Order of the tiles"))


@pytest.mark.parametrize(
    "words", ["mandelbrot.ini mandelbrot.pixels=9,7", "paths.ini wavefront.rows=9 wavefront.columns=7"]
)
def test_a_comparison_may_replace_its_own_output(halowave, words):
    name, *overrides = words.split()
    command = ["compare", halowave.runs / name, *overrides, "-n", 1, "-t", 1]
    halowave(*command)
    assert "--force" in halowave(*command, status=2).stderr
    halowave(*command, "--resume")
