"""A map's axes are read in the order and direction that its file states, and must not contradict the grid."""

from pathlib import Path

import h5py
import numpy as np
import pytest
import xarray

START = "[run]\nsolver = diffusion\n[grid]\ncells = 5 5\n[initial]\nu = maps.h5:/m\n[time]\nsteps = 0\n"
INPUTS = Path(__file__).parent / "inputs"
VALUES = np.arange(25.0).reshape(5, 5)
RISING = np.arange(5.0)
CENTRES = (RISING + 0.5) / 5
# Coordinates of two dimensions, slightly turned and curved.
NORTH = RISING[:, None] + 0.05 * RISING**2
EAST = RISING - 0.2 * RISING[:, None]
NORTH_UP = ((), 0, {"GeoTransform": "0 0.2 0 1 0 -0.2"})
# Ways to say which axis a dimension is: its name, and its coordinates' attributes.
STATEMENTS = [
    [("x", {}), ("Lon", {}), ("i", {"axis": "X"}), ("i", {"units": "degrees_east"})],
    [("Y", {}), ("latitude", {}), ("j", {"axis": "Y"}), ("j", {"standard_name": "projection_y_coordinate"})],
    [("z", {}), ("k", {"axis": "Z"}), ("k", {"positive": "up"}), ("k", {"positive": "down"})],
]


def save(halowave, axes, values=VALUES, **coordinates):
    xarray.Dataset({"m": (axes, values)}, coordinates).to_netcdf(halowave.folder / "maps.h5", engine="h5netcdf")


def read(halowave, *words):
    return halowave.run(START, *words)["u"][0]


def save_shuffled(halowave, random, values):
    """Any order and directions, with one axis perhaps left unnamed and with a time of length 1 anywhere."""
    order = random.permutation(values.ndim)
    falling = random.random(values.ndim) < 0.5
    unnamed = random.integers(2 * values.ndim)
    stored = np.flip(values.T, np.flatnonzero(falling)).transpose(order)
    spare = random.integers(values.ndim + 1)
    stored = np.expand_dims(stored, spare)
    chunks = tuple(random.integers(1, np.add(stored.shape, 1))) if random.random() < 0.6 else None
    with h5py.File(halowave.folder / "maps.h5", "w") as file:
        dataset = file.create_dataset("m", data=stored, chunks=chunks)
        dataset.dims[spare].label = "time"
        for position, axis in enumerate(order):
            name, attributes = ("other", {}) if axis == unnamed else STATEMENTS[axis][random.integers(4)]
            cells = values.T.shape[axis]
            against = falling[axis] != (attributes.get("positive") == "down")
            file[name] = (random.integers(-50, 50) + (np.arange(cells) + 0.5) / cells)[:: -1 if against else 1]
            file[name].attrs.update(attributes)
            file[name].make_scale()
            dataset.dims[int(position + (position >= spare))].attach_scale(file[name])


@pytest.mark.parametrize("seed", range(24))
def test_any_stated_order_and_direction_matches_numpy(halowave, seed):
    random = np.random.default_rng(seed)
    shape = [67, 53, 41] if seed < 2 else random.choice([2, 5, 5, 7], random.choice([1, 2, 3, 3]))
    values = random.random(shape)
    save_shuffled(halowave, random, values)
    cells = " ".join(map(str, values.T.shape))
    assert np.array_equal(read(halowave, f"grid.cells={cells}", "-n", 1 + seed % 3), values)


@pytest.mark.parametrize(
    ("axes", "coordinates", "expected"),
    [
        (("row", "column"), {"row": RISING, "column": RISING}, VALUES),
        (("row", "column"), {"row": -RISING}, VALUES[::-1]),
        (("row", "column"), {"lon": ("row", RISING), "lat": ("column", -RISING)}, VALUES.T[::-1]),
        (("y", "x"), {"time": ("y", -RISING), "x": list("abcde")}, VALUES),
        (("x", "y"), {}, VALUES.T),
        (("z", "x"), {}, VALUES),
        (("y", "z"), {}, VALUES.T),
        (("depth", "x"), {"depth": RISING}, VALUES[::-1]),
        (("depth", "width"), {}, VALUES[::-1]),
        (("DEPTH1_12", "x"), {"DEPTH1_12": -CENTRES}, VALUES[::-1]),
        (("deptht", "x"), {"deptht": CENTRES - 1}, VALUES),
        (("st", "x"), {"st": ("st", CENTRES, {"long_name": "tcell zstar depth"})}, VALUES[::-1]),
        (("z", "x"), {"z": ("z", CENTRES, {"long_name": "height above the greatest depth"})}, VALUES),
        (("level", "station"), {"water_depth": ("station", [3, 9, 4, 8, 5])}, VALUES),
        *[((name, "b"), {}, VALUES.T) for name in ("grid_xt", "nlon", "xdim", "east")],
        (("layer", "zone"), {}, VALUES),
        (("row", "col"), {}, VALUES),
        (("col", "row"), {}, VALUES.T),
        (("Columns", "b"), {}, VALUES.T),
        (("a", "b"), {"a": ("a", CENTRES, {"cartesian_axis": "X"})}, VALUES.T),
        (("a", "b"), {"b": ("b", CENTRES, {"_CoordinateAxisType": "GeoY"})}, VALUES.T),
        (("a", "b"), {"a": ("a", CENTRES, {"long_name": "x coordinate"})}, VALUES.T),
        (("y", "x"), {"y": RISING, "northing": ("y", -CENTRES)}, VALUES[::-1]),
        (("y", "x"), {"y": CENTRES, "lat": ("y", -CENTRES)}, VALUES),
        (("j", "i"), {"lat": (("j", "i"), -NORTH), "lon": (("j", "i"), (358 + EAST) % 360)}, VALUES[::-1]),
        (("y", "x"), {"lat": (("x", "y"), NORTH), "lon": (("x", "y"), -EAST)}, VALUES.T[:, ::-1]),
        (("y", "x"), {"y": CENTRES, "x": CENTRES, "lat": (("y", "x"), -NORTH)}, VALUES),
        (("y", "x"), {"spatial_ref": NORTH_UP}, VALUES[::-1]),
        (("x", "y"), {"spatial_ref": NORTH_UP, "y": RISING}, VALUES.T[::-1]),
        (("y", "x"), {"spatial_ref": NORTH_UP, "y": CENTRES}, VALUES),
        (("level", "x"), {"level": ("level", 100 * RISING, {"units": "hPa"})}, VALUES[::-1]),
        (("lat", "lon"), {"lat": 40 + RISING / 4, "lon": [354, 357, 0, 3, 6]}, VALUES),
        (("y", "x"), {"y": np.linspace(0, 1, 5), "x": np.float32(1e5 + CENTRES)}, VALUES),
        (("y", "x"), {"y": 30 * RISING, "x": 7 + 30 * RISING}, VALUES),
        (("y", "x"), {"y": ("y", 1000 * CENTRES, {"units": "mm"}), "x": ("x", CENTRES, {"units": "m"})}, VALUES),
    ],
)
def test_axes_as_xarray_saves_them(halowave, axes, coordinates, expected):
    save(halowave, axes, **coordinates)
    assert np.array_equal(read(halowave), expected)


def test_a_column_of_depths_runs_along_x(halowave):
    save(halowave, ("depth",), RISING, depth=("depth", CENTRES, {"positive": "down"}))
    assert np.array_equal(read(halowave, "grid.cells=5"), RISING)


def test_labels_edges_and_pictures_as_h5py_saves_them(halowave):
    with h5py.File(halowave.folder / "maps.h5", "w") as file:
        file["m"] = file["edged"] = file["picture"] = VALUES
        file["m"].dims[0].label, file["m"].dims[1].label = "X (mm)", "Y (mm)"
        file["edges"] = np.linspace(1, 0, 6)
        file["edges"].make_scale("x")
        file["edged"].dims[0].attach_scale(file["edges"])
        file["picture"].attrs["CLASS"] = np.bytes_("IMAGE")
    assert np.array_equal(read(halowave), VALUES.T)
    assert np.array_equal(read(halowave, "initial.u=maps.h5:/edged"), VALUES[::-1].T)
    assert np.array_equal(read(halowave, "initial.u=maps.h5:/picture"), VALUES[::-1])


@pytest.mark.parametrize(
    ("axes", "coordinates", "message"),
    [
        (("time", "x"), {}, "has a time axis, time, of length 5"),
        (("day", "x"), {"day": np.datetime64("2020-01-01", "ns") + np.arange(5) * 10**15}, "has a time axis, day,"),
        (("month", "x"), {}, "has a time axis, month,"),
        (("lead", "x"), {"lead": ("lead", RISING, {"units": "hours"})}, "has a time axis, lead,"),
        (("y", "x"), {"x": 100 * CENTRES, "y": CENTRES}, "box of 100 by 1, but the grid is 1 by 1"),
        (("y", "x"), {"x": ("x", CENTRES, {"units": "m"}), "y": ("y", CENTRES, {"units": "km"})}, "box of 1 by 1000,"),
        (("lon", "x"), {}, "has two axes along x: lon and x"),
        (("y", "x"), {"y": [0, 1, 3, 2, 4]}, "y coordinates that neither rise nor fall throughout: 2 follows 3"),
        (("y", "x"), {"y": [0, 1, np.nan, 3, 4]}, "lacks a value at index 2 of its y coordinates"),
        (("y", "x"), {"y": [4, 3, 2.5, 1, 0]}, "uneven y coordinates"),
        (("y", "x"), {"x": ("x", 2 * CENTRES, {"units": "m"})}, "length of 2 m, but the grid's size along x is 1"),
        (("y", "x"), {"x": 2 * CENTRES, "y": CENTRES}, "box of 2 by 1, but the grid is 1 by 1"),
    ],
)
def test_axes_that_contradict_the_grid_are_refused(halowave, axes, coordinates, message):
    save(halowave, axes, **coordinates)
    assert message in halowave.refuse(START)


def test_time_is_never_taken_for_z(halowave):
    save(halowave, ("step", "y", "x"), [VALUES] * 3, step=("step", [1, 2, 3], {"axis": "T"}))
    assert "has a time axis, step, of length 3" in halowave.refuse(START, "grid.cells=5 5 3", "-n", 2)


def test_names_count_for_more_than_a_shape_that_fits(halowave):
    save(halowave, ("x", "y"), VALUES[:3])
    assert "Its x axis has 3 cells. Its y axis has 5 cells." in halowave.refuse(START, "grid.cells=5 3")
    save(halowave, ("y", "x"), VALUES[:, :1])
    assert "Its y axis has 5 cells." in halowave.refuse(START, "grid.cells=5 1")


def test_a_transposed_map_is_told_which_names_count(halowave):
    save(halowave, ("a", "b"), VALUES[:3])
    assert "put x, y, z, lon, lat or depth in its dimensions' names" in halowave.refuse(START, "grid.cells=3 5")


def test_uneven_coordinates_of_the_netcdf_library_are_refused(halowave):
    refusal = halowave.refuse(INPUTS / "map.ini", f"initial.u={INPUTS}/uneven-x.nc:/k", "grid.cells=4 1", "-n", 2)
    assert "uneven x coordinates, but the grid's cells are equal: index 1 is at 0.03" in refusal


def test_an_earlier_output_must_be_of_the_same_box(halowave):
    box = ["grid.size=10 10", "grid.origin=0 -3"]
    earlier = halowave.run(START, "initial.u=x + 10 * y", *box)
    again = f"initial.u={earlier.path}:/u"
    assert np.array_equal(read(halowave, again, *box), earlier["u"][0])
    refusal = halowave.refuse(START, again, "-n", 2)
    assert "x coordinates for a box from 0 to 10, but the grid's x goes from 0 to 1." in refusal
    assert "y coordinates for a box from -3 to 7" in halowave.refuse(START, again, box[0])
    with xarray.open_dataset(earlier.path, engine="h5netcdf") as opened:
        last = opened.isel(time=-1, y=slice(None, None, -1)).transpose("x", "y").rename(u="m")
        last.to_netcdf(halowave.folder / "maps.h5", engine="h5netcdf")
    assert np.array_equal(read(halowave, *box), earlier["u"][0])
