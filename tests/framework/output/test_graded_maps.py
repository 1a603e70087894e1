"""A map's coordinates against a graded grid, whose faces are the squares."""

import h5py
import numpy as np

FACES = np.arange(6.0) ** 2
CENTRES = (FACES[1:] + FACES[:-1]) / 2
VALUES = np.arange(15.0).reshape(3, 5)


def save(maps, x, y=None, values=VALUES, units=None):
    with h5py.File(maps.path(), "w") as file:
        file["m"] = values
        for position, (name, coordinates) in enumerate([("y", y), ("x", x)]):
            if coordinates is not None:
                file[name] = coordinates
                file[name].make_scale(name)
                file[name].attrs.update({"units": units} if units else {})
                file["m"].dims[position].attach_scale(file[name])
    return f"{maps.path()}:/m"


def test_an_output_fits_its_own_grading_and_no_other(maps, write):
    for made in "-", "x", "y", "xy":
        path = f"{write(1, made, (5, 3))}:/u"
        for graded in "-", "x", "y", "xy":
            maps.expect(path, (3, 5), VALUES if graded == made else "coordinates", graded=graded)
    maps.check()


def test_other_coordinates_fit_in_any_unit_origin_and_direction(maps):
    y = np.array([1.5, 4.5, 7.5])
    for path, expected in (
        (lambda: save(maps, 7 + CENTRES / 1000, y / 1000, units="m"), VALUES),
        (lambda: save(maps, FACES.astype("f4") / 3, y / 3), VALUES),
        (lambda: save(maps, CENTRES[::-1]), VALUES[:, ::-1]),
        (lambda: save(maps, np.arange(5), y), VALUES),
        (lambda: save(maps, None), VALUES),
        (lambda: save(maps, np.linspace(2.5, 22.5, 5)), "not those of the grid's graded x axis: index 1"),
        (lambda: save(maps, 25 - CENTRES[::-1]), "graded x axis"),
        (lambda: save(maps, 2 * CENTRES, units="mm"), "a length of 50 mm, but the grid's size along x is 25"),
        (lambda: save(maps, 2 * CENTRES, y), "proportions"),
    ):
        maps.expect(path(), (3, 5), expected, graded="x")
    maps.check()
