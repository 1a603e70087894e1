"""The command plot."""

import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest
from made_outputs import centres, mesh, write_output
from pictures import (
    BLANK,
    DARKEST,
    FIRST_LINE,
    INFINITE,
    INK,
    LIGHTEST,
    SECOND_LINE,
    film_frames,
    heat_map,
    mask,
    runs_of,
)

INPUTS = Path(__file__).parent / "inputs"
HEAT = """
[run]
solver = diffusion
[grid]
cells = 37 23
[initial]
u = x > 0.5 && y > 0.5
[time]
end = 0.004
[output]
every = 0.001
[probes]
corner = 0.6 0.6
"""
NAMED = "[output]\nlabel = temperature\nunits = °C\nlength_units = m\ntime_units = s\n"
# A die, 10 micrometres of paste and a spreader.
STACK = [np.linspace(0, 0.03, 31), np.r_[0, 2.5e-4, 5e-4, 5.05e-4, 5.1e-4, 1e-3, 2e-3, 5.5e-3]]


def where(pixels, colour):
    """Rows and columns."""
    return np.nonzero(mask(pixels, colour))


def unfinished(run, frames):
    part = shutil.copy(run.path, f"{run.path}.part")
    with h5py.File(part, "r+") as file:
        file["time"][frames:] = np.nan
    return part


def shows(pixels, colour):
    return len(where(heat_map(pixels), colour)[0]) > 0


def set_history(path, **datasets):
    with h5py.File(path, "r+") as file:
        file.pop("history", None)
        for name, values in datasets.items():
            file[f"history/{name}"] = np.asarray(values, float)
    return path


def write_field(halowave, frames, size=None):
    """A file of frames (time, [z,] y, x), on cells of side 1 unless `size` gives the lengths along x, y and z."""
    frames = np.asarray(frames)
    cells = frames.shape[:0:-1]
    scales = {"time": np.arange(float(len(frames)))}
    for name, count, length in reversed(list(zip("xyz", cells, size or cells, strict=False))):
        scales[name] = (np.arange(count) + 0.5) * length / count
    with h5py.File(halowave.folder / "field.h5", "w") as file:
        file["u"] = frames
        for position, (name, values) in enumerate(scales.items()):
            file[name] = values
            file[name].make_scale(name)
            file["u"].dims[position].attach_scale(file[name])
    return "field.h5"


def without_legend(pixels):
    return pixels[:, : np.flatnonzero((np.abs(pixels.astype(int) - INK).max(axis=-1) < 5).sum(axis=0) > 200)[-1]]


def pulses(pixels, within=3):
    """How many times the first curve comes `within` so many pixels of its top."""
    rows, columns = where(without_legend(pixels), FIRST_LINE)
    return len(runs_of(np.isin(np.arange(pixels.shape[1]), columns[rows <= rows.min() + within])))


def test_heat_map_has_x_to_the_right_and_y_upwards(halowave, plot):
    pixels = plot(halowave.run(HEAT, "probes.corner=", "initial.u=x > 19/37 && y > 12/23").path, "--frame", 0)
    hot, cold = where(pixels, LIGHTEST), where(pixels, DARKEST)
    assert len(cold[0]) / len(hot[0]) == pytest.approx(37 * 23 / (18 * 11) - 1, rel=0.02)
    assert hot[0].mean() < cold[0].mean() and hot[1].mean() > cold[1].mean()


def test_slices_and_frames_are_the_ones_asked_for(halowave, plot):
    run = halowave.run(HEAT, "probes.corner=", "grid.cells=7,5,3", "initial.u=x>6/7&&z<1/3")
    shares = {}
    for cut in ("z", "z=0.1", "y", "x=0.95"):
        pixels = plot(run.path, "--time", 0, "--slice", cut, "--range", "0,1")
        hot, cold = len(where(pixels, LIGHTEST)[0]), len(where(pixels, DARKEST)[0])
        shares[cut] = hot / (hot + cold)
    assert shares == pytest.approx({"z": 0, "z=0.1": 1 / 7, "y": 1 / 21, "x=0.95": 1 / 3}, abs=0.005)
    assert np.array_equal(plot(run.path, "--frame", -2), plot(run.path, "--time", 0.0031))
    assert not np.array_equal(plot(run.path, "--frame", -2), plot(run.path))


def test_shrinking_keeps_a_spike_and_leaves_nan_blank(halowave, plot):
    line, table = np.zeros(200003), np.zeros((1501, 1499), "f4")
    line[150001], table[750:], table[:150] = 1, np.nan, np.inf
    halowave.write_maps(line=line, table=table)
    rows, columns = where(plot("maps.h5", "--dataset", "line"), FIRST_LINE)
    assert np.ptp(rows) > 350
    assert (columns[rows.argmin()] - columns.min()) / np.ptp(columns) == pytest.approx(0.75, abs=0.01)
    pixels = heat_map(plot("maps.h5", "--dataset", "table"))
    assert [mask(pixels, colour).mean() for colour in (BLANK, INFINITE)] == pytest.approx([0.5, 0.1], abs=0.003)


def test_awkward_values_and_names_still_give_a_picture(halowave, plot):
    name = "caf\udce9 <&>.h5"
    extremes = {"flat": [[3.0, 3.0]], "huge": [[-1.7e308, 1.7e308]], "tiny": [[0, 5e-324]], "void": [np.nan, np.inf]}
    halowave.write_maps(name, **extremes)
    for dataset in extremes:
        for scale in ([], ["--log"]):
            assert (plot(name, "--dataset", dataset, *scale) < 100).any()


def test_probe_histories_animations_and_formats(halowave, plot, images):
    run = halowave.run(HEAT)
    assert np.ptp(where(plot(run.path, "--probes"), FIRST_LINE)[0]) > 300
    assert len(where(plot(run.path), FIRST_LINE)[0]) > 300
    halowave("plot", run.path, "--animate")
    with images.open(run.path.with_suffix(".gif")) as film:
        assert film.n_frames == 5
        first = len(where(np.asarray(film.convert("RGB")), LIGHTEST)[0])
        film.seek(4)
        assert len(where(np.asarray(film.convert("RGB")), LIGHTEST)[0]) < first / 2  # one scale for all frames
    for name, start in [("a.svg", b"<?xml"), ("a.pdf", b"%PDF"), ("a.gif", b"GIF89a")]:
        halowave("plot", unfinished(run, 2), "-o", name)
        assert (halowave.folder / name).read_bytes().startswith(start)


def test_plot_explains_bad_requests_and_leaves_no_file(halowave):
    path = halowave.run(HEAT).path
    before = set(halowave.folder.iterdir())
    for words, message in [
        (["--frame", 5], "frames 0 to 4"),
        (["--time", 1], "from 0 to 0.004"),
        (["--slice", "z"], "x or y"),
        (["--slice", "y=2"], "from 0 to 1"),
        (["--range", "3,1"], "rising"),
        (["--dataset", "v"], "no field or series v"),
        (["-o", "a.jpg"], ".png"),
        (["--animate", "--probes"], "animation"),
        (["--contours", 1700], "--levels 1700"),
        (["--levels", "2,1"], "rising"),
        (["--levels", ",".join(map(str, range(21)))], "1 to 20"),
        (["--levels", 1, "--contours", 1], "not both"),
        (["--slice", "x", "--contours", 3], "for heat maps"),
        (["--stretch", 0.5], "from 1 to 4"),
        (["--zoom", "z=0,1"], "x or y, or t"),
        (["--zoom", "x"], "two rising numbers"),
        (["--zoom", "x=1,2"], "from 0 to 1"),
        (["--zoom", "t=1,2"], "from 0 to 0.004"),
        (["--time-axis", "root"], "linear or log"),
        (["--dpi", 601], "50 to 600"),
    ]:
        assert message in halowave("plot", path, *words, status=2).stderr
    for name in ("nowhere/a.png", "nowhere/a.gif"):
        assert f"cannot write {name}: No such" in halowave("plot", path, "-o", name, status=1).stderr
    assert set(halowave.folder.iterdir()) == before


def test_every_pulse_of_a_history_shows_at_full_height(halowave, plot):
    run = halowave.run(INPUTS / "pulsed-die.ini", "output.every=0.1")
    for options in ([], ["--probes"], ["--dataset", "history"], ["--dataset", "/history/junction"]):
        pixels = plot(run.path, *options)[-440 if not options else 0 :]
        assert pulses(pixels, within=len(pixels) // 4) == 10


def test_pulses_of_one_sample_survive_uneven_steps(halowave, plot):
    time = np.r_[np.linspace(0, 1e-5, 30000, endpoint=False), np.linspace(1e-5, 0.004, 161)]
    corner = np.zeros_like(time)
    corner[30002::4] = 1
    path = set_history(halowave.run(HEAT).path, time=time, corner=corner)
    rows, columns = np.nonzero(np.ptp(without_legend(plot(path, "--probes")), axis=-1) > 100)
    assert len(runs_of(np.isin(np.arange(900), columns[rows <= rows.min() + 3]))) == 40


@pytest.mark.parametrize("tail", [np.nan, 0, 0.001])
def test_unwritten_tail_of_a_history_is_not_drawn(halowave, plot, tail):
    part = unfinished(halowave.run(HEAT), 2)
    time, corner = np.linspace(0, 0.001, 50), np.sin(np.arange(50))
    whole = plot(set_history(part, time=time, corner=corner))
    set_history(part, time=np.r_[time, [tail] * 20, 1], corner=np.r_[corner, [99] * 21])
    assert np.array_equal(plot(part), whole) and len(where(whole, FIRST_LINE)[0]) > 300


def test_probe_added_on_a_resume_starts_late(halowave, plot):
    time = np.linspace(0, 0.004, 9001)
    path = set_history(halowave.run(HEAT).path, time=time, a=np.where(time < 0.003, np.nan, 1), b=0 * time)
    pixels = without_legend(plot(path, "--probes"))
    assert np.ptp(where(pixels, FIRST_LINE)[1]) == pytest.approx(np.ptp(where(pixels, SECOND_LINE)[1]) / 4, rel=0.1)


def test_probe_named_time_keeps_its_name(halowave, words):
    path = set_history(halowave.run(HEAT).path, time=[0, 1, 2], time_=[5, 6, 4])
    for options in (["--probes"], ["--dataset", "history/time_"]):
        assert words(path, *options).endswith("time")


def test_probes_come_from_the_frames_without_a_history(halowave, plot, words):
    path = set_history(halowave.run(HEAT).path)
    assert "probes" in words(path) and "probes" in words(path, "--probes")
    frames = plot(path, "--probes")
    assert np.array_equal(plot(set_history(path, time=[np.nan] * 9, corner=[0] * 9), "--probes"), frames)
    assert np.array_equal(plot(set_history(path, time=[0, 1], corner=[0, 1]), "--dataset", "probes"), frames)


def test_steady_run_has_no_history_panel(halowave, words):
    run = halowave.run(HEAT, "time.scheme=steady", "boundary.xmin=fixed 1")
    path = set_history(run.path, time=[0], corner=[1])
    assert "corner" not in words(path) and "corner" in words(path, "--probes")


def test_animation_marks_each_frame_on_the_history(halowave, images):
    time = np.linspace(0, 0.004, 41)
    path = set_history(halowave.run(HEAT).path, time=time, corner=np.arange(41) % 8 == 4)
    halowave("plot", path, "-o", "film.gif")
    marks = []
    for pixels in film_frames(images, halowave.folder / "film.gif"):
        history = pixels[:, pixels.shape[1] // 2 :]
        assert pulses(history) == 5
        marks.append((np.abs(history.astype(int) - 140).max(axis=-1) < 6).sum(axis=0).argmax())
    assert np.diff(marks[1:4]) == pytest.approx([(marks[3] - marks[1]) / 2] * 2, abs=1) and marks[3] > marks[1] + 200


def test_default_cut_passes_through_the_laser_spot(halowave, plot, words):
    run = halowave.run(INPUTS / "laser.ini", "grid.cells=80,20,20", "time.end=1e-3")
    last = run["u"][-1]
    pixels = plot(run.path, "--dataset", "u")
    assert last.max() > 10 * last[10].max() and shows(pixels, LIGHTEST)
    assert np.array_equal(pixels, plot(run.path, "--dataset", "u", "--range", f"{last.min():.17g},{last.max():.17g}"))
    assert np.array_equal(
        heat_map(pixels),
        heat_map(plot(run.path, "--dataset", "u", "--slice", "z=0", "--range", f"{last.min():.17g},{last.max():.17g}")),
    )
    assert "slice at z = " in words(run.path) and "through the maximum" in words(run.path)


@pytest.mark.parametrize("frame", [1, -1])
def test_default_cut_passes_through_the_core_of_a_quenched_block(halowave, words, frame):
    run = halowave.run(halowave.runs / "heat3d.ini", "grid.cells=24,16,8")
    assert "slice at z = 0.0025, through the maximum" in words(run.path, "--frame", frame)
    assert "slice at z = 7.5, through the minimum" in words(write_field(halowave, [-run["u"][frame, ::-1]]))


def test_default_cut_finds_spots_and_settles_ties(halowave, plot, words):
    z, y, x = np.indices((9, 11, 13)).astype(float)
    spot = np.exp(-((x - 9) ** 2 + (y - 2) ** 2 + (z - 7) ** 2))
    for field, place in [
        (spot, "z = 7.5, through the maximum"),
        (np.where(x < 2, np.nan, spot), "z = 7.5, through the maximum"),
        (100 - 80 * spot + 0.1 * x, "z = 7.5, through the minimum"),
        (np.where(x == 0, 0, 100 + 30 * spot), "z = 7.5, through the maximum"),  # whose plane meets the cold wall too
        (np.exp(z), "y = 5.5, through the maximum"),  # a heated wall
        (np.exp(x), "z = 4.5, through the maximum"),
        (spot[:, 1:3], "y = 1.5, through the maximum"),  # a plate is seen from its face
        (np.exp(y)[:, :2], "z = 4.5, through the "),  # unless all happens through its thickness
    ]:
        assert f"slice at {place}" in words(write_field(halowave, [field]))
    for field, place in [(0 * x + 3, "z = 4.5"), (x * np.nan, "z = 4.5"), (spot[:, :, :1], "x = 0.5")]:
        text = words(write_field(halowave, [field]))
        assert f"slice at {place}" in text and "through" not in text
    assert shows(plot(write_field(halowave, [100 - spot])), DARKEST)
    text = words("field.h5", "--slice", "y")
    assert "slice at y = 5.5" in text and "through" not in text


def test_animation_has_one_cut_along_a_moving_spot(halowave, images):
    frames = np.zeros((6, 9, 11, 13))
    for frame in range(1, 6):
        frames[frame, frame, 2, 9] = 1
    halowave("plot", write_field(halowave, frames), "--animate")
    hot = [where(heat_map(pixels), LIGHTEST)[0] for pixels in film_frames(images, halowave.folder / "field.gif")]
    assert len(hot[0]) == 0 and (np.diff([rows.mean() for rows in hot[1:]]) < -20).all()


@pytest.mark.parametrize("row, column", [(0, 0), (2002, 2998), (0, 2998), (777, 1234)])
def test_shrinking_keeps_a_peak_and_a_dip_of_one_cell(halowave, plot, row, column):
    table = np.add.outer(np.linspace(0, 0.1, 2003, dtype="f4"), np.linspace(0, 0.1, 2999, dtype="f4"))
    table[row, column], table[1500, 300] = 1, -1
    halowave.write_maps(table=table)
    pixels = heat_map(plot("maps.h5"))
    for colour, place in [(LIGHTEST, (row, column)), (DARKEST, (1500, 300))]:
        found = np.ravel(where(pixels[::-1], colour))
        assert found == pytest.approx(np.divide(place, table.shape) * pixels.shape[:2], abs=1.01)


def test_shrinking_averages_a_fine_pattern(halowave, plot):
    halowave.write_maps(table=np.indices((2400, 2400), "u1").sum(axis=0, dtype="u1") % 2)
    pixels = plot("maps.h5")
    assert not shows(pixels, LIGHTEST) and not shows(pixels, DARKEST)


@pytest.mark.parametrize("size", [(1, 1), (0.03, 0.004), (0.5, 0.0475), (0.0475, 0.5), (25, 1), (1, 25)])
def test_heat_map_keeps_the_proportions(halowave, plot, words, size):
    path = write_field(halowave, [np.indices((5, 7)).sum(axis=0)], size)
    height, width, _ = heat_map(plot(path)).shape
    assert width / height == pytest.approx(size[0] / size[1], rel=0.02) and min(width, height) > 30
    assert "not to scale" not in words(path)


@pytest.mark.parametrize("size, axis, factor", [((26, 1), "y", 5), ((1, 1000), "x", 200), ((60, 99, 1), "z", 10)])
def test_stretched_heat_map_says_by_how_much(halowave, plot, words, images, size, axis, factor):
    field = np.indices((3, 5, 7)[-len(size) :]).sum(axis=0)
    options = [write_field(halowave, [field], size), *(["--slice", "y"] if len(size) == 3 else [])]
    still = heat_map(plot(*options))
    assert max(still.shape[:2]) / min(still.shape[:2]) == pytest.approx(max(size[0], size[-1]) / factor, rel=0.02)
    assert f"not to scale: {axis} is stretched {factor} times" in words(*options)
    halowave("plot", *options, "--animate")
    assert heat_map(next(film_frames(images, halowave.folder / "field.gif"))).shape == still.shape


def test_axis_of_one_cell_has_its_true_width(halowave, plot):
    run = halowave.run(HEAT, "probes.corner=", "grid.cells=37, 1", "grid.size=1 0.25", "grid.origin=0 3")
    height, width, _ = heat_map(plot(run.path)).shape
    assert width / height == pytest.approx(4, rel=0.02)


@pytest.fixture
def output(halowave):
    return lambda *faces, **rest: write_output(halowave.folder / "made.h5", *faces, **rest)


def pixel_centres(pixels, faces):
    """The x of each column and the y of each row of a heat map."""
    x, y = (
        centres(np.linspace(ends[0], ends[-1], count + 1))
        for ends, count in zip(faces, pixels.shape[1::-1], strict=True)
    )
    return x, y[::-1]


@pytest.mark.parametrize("seed", range(4))
def test_graded_cells_and_holes_lie_at_their_coordinates(plot, output, seed):
    random = np.random.default_rng(seed)
    faces = [random.normal() + np.cumsum(np.r_[0, random.choice([1, 3, 20], count)]) for count in (13, 9)]
    kinds = random.integers(0, 3, (9, 13))
    path = output(faces, u=[np.choose(kinds, [5, 7, np.nan])])
    pixels = heat_map(plot(path, "--contours", 0))
    assert pixels.shape[1] / pixels.shape[0] == pytest.approx(np.ptp(faces[0]) / np.ptp(faces[1]), rel=0.01)
    columns, rows = map(np.searchsorted, faces, pixel_centres(pixels, faces))
    expected = kinds[np.ix_(rows - 1, columns - 1)]
    assert np.array_equal(mask(pixels, BLANK), expected == 2)
    for kind, colour in enumerate([DARKEST, LIGHTEST]):  # the rest is the body's outline
        assert (expected[mask(pixels, colour)] == kind).all() and mask(pixels, colour).sum() > 0.85 * (
            expected == kind
        ).sum()


@pytest.mark.parametrize("seed", range(4))
def test_no_contour_or_label_enters_a_hole(plot, output, seed):
    random = np.random.default_rng(seed)
    faces = [np.cumsum(np.r_[0, random.choice([0.2, 1, 5], count)]) for count in (37, 23)]
    x, y = mesh(*faces)
    path = output(faces, u=[np.where(random.random(x.shape) < 0.15, np.nan, np.sin(x / 9) * np.cos(y / 7))])
    bare, drawn = (heat_map(plot(path, "--contours", count)) for count in (0, 12))
    assert (bare != drawn).any(axis=-1).mean() > 0.02
    assert drawn[mask(bare, BLANK)].min() > 225  # at most the fringe of a smoothed line


@pytest.mark.parametrize("value, colour", [(1, LIGHTEST), (np.nan, BLANK)])
def test_layer_thinner_than_a_pixel_shows_in_its_place(halowave, plot, images, output, value, colour):
    u = np.zeros((7, 30))
    u[2:4], u[-1, 0] = value, 1e-9
    path = output(STACK, NAMED, u=[u, u])
    halowave("plot", path, "--animate")
    for pixels in heat_map(plot(path)), heat_map(next(film_frames(images, path.with_suffix(".gif")))):
        (row,) = np.flatnonzero(mask(pixels[:, 100:], colour).all(axis=1))
        assert pixel_centres(pixels, STACK)[1][row] == pytest.approx(5.05e-4, abs=3e-5)
    zoomed = heat_map(plot(path, "--zoom", "y=4.9e-4,5.3e-4", "--stretch", "fill", "--range", "0,1"))
    assert np.flatnonzero(mask(zoomed[:, 100], colour))[[0, -1]] / len(zoomed) == pytest.approx([0.5, 0.75], abs=0.01)


def test_contours_follow_their_levels_to_the_walls_and_are_labelled(plot, words, output):
    faces = [np.linspace(0, 1, 25) ** 1.5, np.linspace(0, 1, 31) ** 0.7]
    x, y = mesh(*faces)
    path = output(faces, u=[1000 * (x + y / 2)])
    bare, drawn = heat_map(plot(path, "--contours", 0)), heat_map(plot(path, "--levels", "612,987"))
    rows, columns = np.nonzero((bare != drawn).any(axis=-1))
    x, y = pixel_centres(bare, faces)
    misses = np.abs(1000 * (x[columns] + y[rows] / 2) - [[612], [987]])
    assert np.median(misses.min(axis=0)) < 1.5 and misses.min(axis=0).max() < 12  # a label is a few pixels high
    assert all(np.ptp(rows[miss < 3]) > len(bare) - 4 for miss in misses)
    text = words(path, "--levels", "612,987")
    assert text.count("612") == text.count("987") == 2  # on the line and on the bar


def test_contours_are_left_out_where_they_would_not_help(plot, output):
    faces = [np.linspace(0, 1, 61)] * 2
    x, y = mesh(*faces)
    for u, helps in [(x * y, True), (x > y, False), (np.random.default_rng(0).random(x.shape), False)]:
        path = output(faces, u=[u])
        bare = heat_map(plot(path, "--contours", 0))
        assert np.array_equal(heat_map(plot(path)), bare) != helps
        assert not np.array_equal(heat_map(plot(path, "--contours", 3)), bare)


def test_slice_takes_the_cell_that_holds_the_place(words, output):
    path = output(STACK, NAMED, u=[mesh(*STACK)[1]])
    for cut, centre in [("y=5.2e-4", 0.755), ("y=4.9e-4", 0.375), ("y=5e-4", 0.5025), ("y", 3.75), ("y=0", 0.125)]:
        assert f"slice at y = {centre} mm" in words(path, "--slice", cut)


def test_curve_on_a_graded_axis_has_its_peak_in_place(plot, output):
    pixels = plot(output(STACK[1:], u=[np.arange(7) == 4]))
    left, *_, right = np.flatnonzero(mask(pixels, INK).sum(axis=0) > 200)
    rows, columns = where(pixels, FIRST_LINE)
    assert (columns[rows.argmin()] - left) / (right - left) == pytest.approx(0.755 / 5.5, abs=0.004)


def test_labels_and_units_come_from_the_run_file_or_the_options(words, output):
    frames = [mesh(*STACK)[0]] * 2
    path = output(
        STACK, f"[grid]\ngeometry = cylindrical\n{NAMED}", [0, 172800 * 5], u=frames, flux_x=frames, peak=frames
    )
    for options, expected in [
        ([], ["temperature at t = 10 days", "temperature (°C)", "r (mm)", "z (mm)"]),
        (["--dataset", "peak"], ["peak temperature (°C)", "up to t = 10 days"]),
        (["--slice", "z=0"], ["slice at z = 0.125 mm", "t = 0 days"]),
        (["--length-units", "um", "--time-units", "h"], ["r (um)", "30000", "t = 240 h"]),
        (["--title", "A & <b>", "--label", "load", "--units", "W/m²"], ["A & <b>", "load at t", "load (W/m²)"]),
        (
            ["--x-label", "radius", "--y-label", "height", "--stretch", 2],
            ["radius (mm)", "height is stretched 2 times"],
        ),
    ]:
        text = words(path, *options)
        assert all(part in text for part in expected) and "made.h5" not in text, text
    assert "flux along r" in (text := words(path, "--dataset", "flux_x")) and "°C" not in text
    assert " at t" not in words(path, "--no-title")


def test_unit_that_cannot_be_converted_is_refused(halowave, words, output):
    assert (
        "cannot convert"
        in halowave("plot", output(STACK, NAMED, u=[np.eye(7, 30)]), "--length-units", "ft", status=2).stderr
    )
    assert "x (ft)" in words(output(STACK, u=[np.eye(7, 30)]), "--length-units", "ft")


def test_long_and_awkward_text_stays_on_the_page(halowave, plot, words, output):
    long = " ".join(f"word{number}" for number in range(24))
    path = output(STACK, f"{NAMED}title = {long}\n", u=[np.full((7, 30), 20)])
    assert long in words(path) and "20 °C everywhere" in words(path)
    awkward = f"]]></svg>\ufffe\udcff\t{long * 9}"
    options = [word for name in ("title", "label", "x-label", "y-label") for word in (f"--{name}", awkward)]
    blank = mask(plot(path, *options), BLANK)
    assert blank[[0, -1]].all() and blank[:, [0, -1]].all()
    halowave("plot", path, *options, "-o", "picture.svg")
    assert ElementTree.parse(halowave.folder / "picture.svg").getroot().tag.endswith("svg")


def test_probes_in_other_units_get_panels_of_their_own(plot, words, output):
    time = np.linspace(0, 1, 50)
    probes = "[probes]\nhottest = max u\nmelt = total u > 1700 in pool\ndie = mean u in die\n"
    history = {"time": time, "hottest": 2000 * time, "die": 1000 * time, "melt": 1e-9 * time}
    path = output(STACK, NAMED + probes, history=history, u=[np.eye(7, 30)] * 2)
    assert re.search(r"temperature \(°C\).*hottestdie.*total u > 1700[^a-z]*t \(s\)melt$", words(path, "--probes"))
    assert np.ptp(where(plot(path, "--probes"), (0, 158, 115))[0]) > 150


def test_time_is_logarithmic_if_all_happens_early(plot, output):
    time = np.r_[0, np.geomspace(1e-9, 3e7, 3000)]

    def halfway(rise, *options):
        path = output(STACK, history={"time": time, "core": time / (time + rise)}, u=[np.eye(7, 30)])
        rows, columns = where(without_legend(plot(path, "--probes", *options)), FIRST_LINE)
        return (columns[np.abs(rows - (rows.min() + rows.max()) / 2).argmin()] - columns.min()) / np.ptp(columns)

    assert halfway(1e-3) == pytest.approx(6 / np.log10(3e16), abs=0.01)
    assert halfway(1e-3, "--time-axis", "linear") < 0.01
    assert halfway(3e7) == pytest.approx(1 / 3, abs=0.01)
    assert halfway(1e-3, "--zoom", "t=0,1e-3") == pytest.approx(1 / 3, abs=0.01)


def test_stretch_and_dpi_set_the_size(plot, output):
    path = output([np.linspace(0, 100, 9), [0, 0.5, 1]], u=[np.eye(2, 8)])
    for stretch, slenderness in [(1, 100), (10, 10), ("fill", 2)]:
        height, width, _ = heat_map(plot(path, "--stretch", stretch)).shape
        assert height == pytest.approx(width / slenderness, abs=1)
    assert np.array_equal(plot(path, "--dpi", 200).shape[:2], np.multiply(plot(path).shape[:2], 2))


@pytest.mark.parametrize("turns", range(4))
def test_ends_of_a_contour_do_not_cross_at_a_wall(plot, output, turns):
    faces = [np.linspace(0, 7, 8)] * 2
    x, y = mesh(*faces)
    path = output(faces, u=[np.rot90(6.6 - y - np.abs(x - 3.5), turns)])  # 0 is a roof whose ridge is at y = 6.6
    bare, drawn = heat_map(plot(path, "--contours", 0)), heat_map(plot(path, "--levels", 0))
    rows, _ = np.nonzero(np.rot90((bare != drawn).any(axis=-1)[::-1], -turns))
    assert 7 * rows.max() / len(bare) == pytest.approx(6.6, abs=0.03)


def test_steep_slope_round_a_pipe_gets_contours(plot, output):
    faces = [np.linspace(-1, 1, 81)] * 2
    radius = np.hypot(*mesh(*faces))
    path = output(faces, u=[np.interp(radius, [0.1, 0.15, 1], [90, 21, 10], left=np.nan)])
    assert not np.array_equal(heat_map(plot(path)), heat_map(plot(path, "--contours", 0)))


def test_mostly_blank_map_is_cropped_alike_in_all_frames(halowave, plot, images, output):
    faces = [np.linspace(0, 37, 38), np.linspace(0, 23, 24)]
    u = np.full((2, 23, 37), np.nan)
    u[0, 3:9, 5:11], u[1, 3:9, 11:17] = 1, 2
    path = output(faces, u=u)
    still = heat_map(plot(path))
    assert still.shape[0] == still.shape[1] and not mask(still, BLANK).any()
    assert mask(heat_map(plot(path, "--zoom", "x=0,37")), BLANK).mean() == pytest.approx(1 - 36 / 851, abs=0.002)
    halowave("plot", path, "--animate")
    first, second = (mask(heat_map(pixels), BLANK) for pixels in film_frames(images, path.with_suffix(".gif")))
    assert first.shape[1] == 2 * first.shape[0] and first.mean() == pytest.approx(0.5, abs=0.01)
    assert np.array_equal(first, second[:, ::-1])


def test_place_of_a_slice_has_the_figures_that_its_cell_needs(words, output):
    for low, width, place in [(0, 0.0658166, "0.0329,"), (1234567, 1, "1234567.5,")]:
        u = np.zeros((1, 3, 5, 7))
        u[0, 0, 2, 3] = 1
        faces = [np.arange(8.0), np.arange(6.0), low + width * np.arange(4.0)]
        assert f"slice at z = {place}" in words(output(faces, u=u))


def test_flat_map_has_a_tall_colour_bar(plot, output):
    pixels = plot(output([np.linspace(0, 20, 9), [0, 0.5, 1]], u=[np.eye(2, 8)]))
    assert np.ptp(np.nonzero(np.ptp(pixels, axis=-1) > 30)[0]) > 180
