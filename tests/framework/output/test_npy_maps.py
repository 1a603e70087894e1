"""Maps in NumPy's .npy files."""

import itertools

import numpy as np

SHAPE = (3, 5, 7)


def save(maps, values, version=None):
    with maps.path().open("wb") as file:
        np.lib.format.write_array(file, values, version)
    return maps.path()


def test_every_type_byte_order_layout_and_version(maps):
    random = np.random.default_rng(1)
    types = ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"]
    shapes = [(2503,), (23, 37), SHAPE, (5, 1, 7), (1, 2, 1031)]
    for number, (code, byte_order, order) in enumerate(itertools.product(types, "<>", "CF")):
        shape, dtype = shapes[number % 5], np.dtype(byte_order + code)
        bits = random.integers(0, 2 if code == "?" else 256, (*shape, dtype.itemsize), "u1")
        values = np.asarray(bits.view(dtype)[..., 0], order=order)
        maps.expect(save(maps, values, (1 + number % 3, 0)), shape, values)
    halves = np.arange(65536, dtype="u2").view("f2")
    maps.expect(save(maps, halves), halves.shape, halves)
    with np.errstate(invalid="ignore"):
        maps.check()


def test_axes_of_length_one_are_ignored(maps):
    values = np.arange(35.0).reshape(5, 7)
    maps.expect(save(maps, np.asfortranarray(values[None, :, None, :, None])), (5, 7), values)
    maps.expect(save(maps, values), (5, 7, 1), values)
    maps.expect(save(maps, np.array(4)), (1,), [4])
    maps.check()


def test_integer_fields_take_what_they_can_hold(maps):
    wide = np.array([[2**63 - 1, -(2**63), 2**53 + 1], [0, 1, 256]])
    maps.expect(save(maps, wide), wide.shape, wide, "i8")
    maps.expect(save(maps, wide[:, 2].astype("u8")), (2,), wide[:, 2], "i8")
    maps.expect(save(maps, np.array([1, 2**63], "u8")), (2,), "at index (1), but a field of HW_I64", "i8")
    maps.expect(save(maps, np.asfortranarray([[0, 1, 2], [3, 256, 5]])), (2, 3), "has 256 at index (1, 1)", "u1")
    maps.expect(save(maps, np.array([1, np.nan])), (2,), "lacks a value at index (1)", "u1")
    maps.check()


def test_other_contents_are_named(maps):
    kinds = {"O": "Python objects", "c16": "complex", "f4,i4": "records", "U3": "text", "M8[s]": "dates", "g": "long"}
    for code, words in kinds.items():
        maps.expect(save(maps, np.zeros(SHAPE, code)), SHAPE, f"holds {words}")
    maps.expect(save(maps, np.zeros((0, 3))), SHAPE, "empty")
    maps.expect(save(maps, np.zeros((2, *SHAPE))), SHAPE, "3 axes at most")
    maps.expect(save(maps, np.zeros(SHAPE)), SHAPE[::-1], "looks transposed. It fits a grid with cells = 7 5 3.")
    maps.expect(save(maps, np.zeros(SHAPE)), (5, 7), "(3, 5, 7), with x last, but the grid has (7, 5) cells")
    maps.expect(f"{save(maps, np.zeros(SHAPE))}:/k", SHAPE, "no datasets")
    for length in 5, 40, -1:
        path = save(maps, np.zeros(SHAPE))
        path.write_bytes(path.read_bytes()[:length])
        maps.expect(path, SHAPE, "cut short")
    np.savez(maps.folder / "many.npz", k=np.zeros(SHAPE))
    maps.expect("many.npz", SHAPE, "NumPy's .npz")
    maps.expect("many.npz:/k", SHAPE, "NumPy's .npz")
    maps.check()


def test_other_files_without_a_dataset_are_explained(maps, write):
    maps.expect(write(1, "", (4,)), (4,), "needs a dataset's name")
    maps.expect("list", SHAPE, "Nor is it a TIFF")
    maps.expect("absent.npy", SHAPE, "No such file")
    (maps.folder / "old.nc").write_bytes(b"CDF\x01" + bytes(28))
    maps.expect("old.nc", SHAPE, "nccopy -k nc4")
    maps.expect("old.nc:/k", SHAPE, "nccopy -k nc4")
    maps.check()
