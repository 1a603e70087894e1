"""plot, table, info and diff on outputs with several fields and with lines of receivers."""

import h5py
import numpy as np
import pytest
from made_outputs import write_equations
from pictures import BLANK, DARKEST, LIGHTEST, film_frames, heat_map, mask

BLUE, PALE, RED = (23, 54, 116), (245, 245, 245), (112, 10, 27)
FACES = [np.linspace(0, 1, 11), np.linspace(0, 1, 8)]
WAVE = "[equations]\nwave'' = laplace(wave)\nage' = 1\n[probes]\nrow = wave from 0.2 0.5 to 0.8 0.5 count 4\n"
TIMES = [0, 0.1, 0.2, 1]


def halves(left, right):
    """Two frames."""
    return np.tile(np.repeat(np.float32([left, right]), 5), (2, 7, 1))


@pytest.fixture
def shot(halowave):
    def write(row=None, time=TIMES, name="shot.h5", run_file=WAVE, **probes):
        history = {"time": time, "row": np.zeros((len(time), 4)) if row is None else row, **probes}
        fields = {"wave": halves(-1, 2), "age": halves(3, 4), "wave_previous": halves(0, 0)}
        positions = np.linspace(0.2, 0.8, np.shape(history["row"])[1])
        return write_equations(halowave.folder / name, FACES, run_file, fields, history, positions).name

    return write


def colour_at(pixels, across, down):
    inside = heat_map(pixels)
    return tuple(inside[int(down * len(inside)), int(across * inside.shape[1])])


def test_the_picture_has_the_first_field_and_each_probe_under_its_own(shot, words):
    named = WAVE + "old = age at 0.5 0.5\ntop = max wave\n[output]\nlabel = pressure\n"
    text = words(shot(run_file=named, old=TIMES, top=TIMES))
    assert "pressure at t = 1" in text
    assert "pressure along row" in text
    assert "4 points from (0.2, 0.5) to (0.8, 0.5)" in text
    assert text.index("top") < text.index("age") < text.index("old")


def test_a_wrong_name_gets_the_right_ones(shot, halowave):
    message = halowave("plot", shot(near=TIMES), "--dataset", "wav", status=2).stderr
    assert "Its fields: age, wave, wave_previous. Its probes: near, row." in message


def test_a_field_of_both_signs_gets_a_scale_that_is_symmetric_about_zero(shot, plot):
    path = shot()
    pixels = plot(path, "--dataset", "WAVE")
    assert (colour_at(pixels, 0.25, 0.5), colour_at(pixels, 0.75, 0.5)) == ((79, 150, 223), RED)
    assert colour_at(plot(path, "--dataset", "wave", "--colours", "sequential"), 0.25, 0.5) == DARKEST
    assert colour_at(plot(path, "--dataset", "age"), 0.75, 0.5) == LIGHTEST


def test_an_animation_keeps_the_diverging_colours(shot, halowave, images):
    halowave("plot", shot(), "--animate")
    frames = list(film_frames(images, halowave.folder / "shot.gif"))
    assert [colour_at(frame, 0.75, 0.5) for frame in frames] == [RED, RED]


def test_a_gather_has_position_across_and_uneven_time_downwards(shot, plot):
    row = np.zeros((4, 4))
    row[2, 0], row[3, 3], row[0, 1] = 1, -1, np.nan
    inside = heat_map(plot(shot(row), "--probes"))
    height, width = inside.shape[:2]
    for colour, box in ((RED, [0.15, 0.6, 0, 0.25]), (BLUE, [0.6, 1, 0.75, 1]), (BLANK, [0, 0.05, 0.25, 0.5])):
        rows, columns = np.nonzero(mask(inside, colour))
        found = [rows.min() / height, rows.max() / height, columns.min() / width, columns.max() / width]
        assert found == pytest.approx(box, abs=0.01)


@pytest.mark.parametrize("seed", range(2))
def test_a_few_huge_values_and_much_silence_do_not_set_a_gathers_scale(shot, plot, seed):
    dice = np.random.default_rng(seed)
    size = 10.0 ** dice.integers(-30, 30)
    row = size * 10 ** dice.uniform(-200, -3, (200, 40))
    row[190:195], row[195:] = size, -size
    row[:5, 20] = size * 10 ** dice.uniform(2, 8, 5)
    pixels = plot(shot(row, np.arange(200.0)), "--dataset", "row")
    for down, colour in ((0.5, PALE), (0.965, RED), (0.99, BLUE)):
        assert colour_at(pixels, 0.3, down) == pytest.approx(colour, abs=18)


def test_a_line_can_be_cut_and_zoomed_along_both_axes(shot, words, halowave):
    path = shot(np.arange(16).reshape(4, 4))
    assert "slice at x = 0.4" in words(path, "--dataset", "row", "--slice", "x=0.41")
    assert "slice at t = 0.2" in words(path, "--dataset", "history/row", "--slice", "t=0.5", "--zoom", "x=0.3,1")
    assert "the times run from 0 to 1" in halowave("plot", path, "--zoom", "t=2,3", status=2).stderr


def test_table_info_and_diff_know_a_lines_points(shot, halowave):
    path, other = shot(np.arange(16).reshape(4, 4)), shot(np.arange(16).reshape(4, 4), name="other.h5")
    assert halowave("table", path).stdout.splitlines()[::2][:2] == ["time,row[0],row[1],row[2],row[3]", "0.1,4,5,6,7"]
    described = halowave("info", path).stdout
    assert "row: 4 points from (0.2, 0.5) to (0.8, 0.5)" in described
    assert "row_position" not in described
    with h5py.File(halowave.folder / other, "r+") as file:
        file["history/row"][2, 1] = 0
    assert "row_position = 0.4: 9 against 0" in halowave("diff", path, other, status=3).stdout


def test_a_peak_is_named_for_its_field_and_a_conserved_probe_is_level(halowave, words):
    fields = {name: halves(0, 1) for name in ("a", "b", "b_peak")}
    history = {"time": TIMES, "sum": 7.123456789 + 1e-10 * np.array([0, 3, 1, 2])}
    run_file = "[equations]\na' = 0\nb' = 0\n[output]\nfields = peak\n"
    path = write_equations(halowave.folder / "peaks.h5", FACES, run_file, fields, history)
    assert "peak b up to t = 1" in words(path, "--dataset", "b_peak")
    text = words(path, "--probes")
    assert "7.4" in text
    assert "7.1234" not in text
