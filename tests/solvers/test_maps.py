"""Maps as xarray, netCDF, MATLAB and h5py really save them: read as their authors see them, or refused."""

import re
from pathlib import Path

import h5py
import numpy as np
import pytest
import xarray

SQUARE = "[run]\nsolver = diffusion\n[grid]\ncells = 5 5\n[initial]\nu = maps.h5:/m\n[time]\nsteps = 0\n"
VALUES = np.arange(25.0).reshape(5, 5) / 4
INPUTS = Path(__file__).parent / "inputs"
MAP = INPUTS / "map.ini"
DEFAULT_FILL = 9.969209968386869e36


def save(halowave, values=VALUES, **encoding):
    dataset = xarray.Dataset({"m": (("y", "x"), values)})
    dataset.to_netcdf(halowave.folder / "maps.h5", engine="h5netcdf", encoding={"m": encoding})


def read(halowave, *words):
    return halowave.run(SQUARE, *words)["u"][0]


def test_packed_values_are_unpacked(halowave):
    save(halowave, dtype="i2", scale_factor=0.25, add_offset=3, _FillValue=-999)
    assert np.array_equal(read(halowave, "-n", 2), VALUES)


@pytest.mark.parametrize("encoding", [{"_FillValue": -9999.0}, {"dtype": "f4", "missing_value": 1e20}])
def test_a_mark_for_no_data_is_no_temperature(halowave, encoding):
    save(halowave, np.where(VALUES == 1, np.nan, VALUES), **encoding)
    assert "is NaN at x = 0.9, y = 0.1" in halowave.refuse(SQUARE)


@pytest.mark.parametrize("name", ["falling-lat.nc", "packed-y.nc", "lzf.h5"])
def test_files_of_the_netcdf_library_and_h5py(halowave, name):
    assert halowave.run(MAP, f"initial.u={INPUTS / name}:/k")["u"][0].tolist() == [[1, 2], [3, 4]]


def test_lzf_chunks_are_unpacked_and_other_filters_named(halowave):
    with h5py.File(halowave.folder / "maps.h5", "w") as file:
        for name in "m", "damaged":
            file.create_dataset(name, data=VALUES, chunks=(4, 5), compression="lzf", shuffle=True)
        assert file["m"].id.get_storage_size() < VALUES.nbytes
        file["damaged"].id.write_direct_chunk((0, 0), b"\x02abc")
        unknown = file.create_dataset(
            "unknown", (5, 5), "f8", chunks=(5, 5), compression=400, allow_unknown_filter=True
        )
        unknown.id.write_direct_chunk((0, 0), b"packed")
    assert np.array_equal(read(halowave, "-n", 2), VALUES)
    assert "cannot read" in halowave.refuse(SQUARE, "initial.u=maps.h5:/damaged")
    assert "filter 400" in halowave.refuse(SQUARE, "initial.u=maps.h5:/unknown")


def test_unsigned_bytes_and_the_default_fill_of_the_netcdf_library(halowave):
    assert halowave.run(MAP, f"initial.u={INPUTS}/unsigned.nc:/k")["u"][0].tolist() == [[10, 100], [200, 250]]
    refusal = halowave.refuse(MAP, f"initial.u={INPUTS}/default-fill.nc:/k")
    assert "x = 0.75, y = 0.75, or its file marks that cell as missing" in refusal


def save_pair(halowave, dtype, values, attributes, **options):
    with h5py.File(halowave.folder / "maps.h5", "w") as file:
        file.create_dataset("m", data=np.array(values, dtype), **options).attrs.update(attributes)


@pytest.mark.parametrize(
    ("dtype", "stored", "attributes", "expected"),
    [
        (">i2", [7, -2], {"_Unsigned": "True", "scale_factor": 0.5}, [3.5, 32767]),
        ("u1", [7, 254], {"_Unsigned": "false"}, [7, -2]),
        ("i1", [7, -56], {"valid_range": np.int16([0, 255])}, [7, 200]),
        ("i1", [7, -56], {"_Unsigned": "true", "valid_range": np.int8([0, -6])}, [7, 200]),
        ("i2", [-30, 100], {"add_offset": 300.0, "scale_factor": -1.0, "valid_range": [200.0, 330.0]}, [330, 200]),
        ("f4", [0.1, 0.7], {"valid_min": 0.1, "valid_max": 0.1 + 0.6}, np.float32([0.1, 0.7])),
        ("i2", [1, 2], {"scale_factor": "0.5", "missing_value": "none"}, [0.5, 1]),
        ("u2", [0, 65535], {}, [0, 65535]),
    ],
)
def test_values_stand_for_what_their_attributes_say(halowave, dtype, stored, attributes, expected):
    save_pair(halowave, dtype, stored, attributes)
    assert np.array_equal(read(halowave, "grid.cells=2"), expected)


@pytest.mark.parametrize(
    ("dtype", "missing", "attributes"),
    [
        ("f8", -2, {"missing_value": [-1.0, -2.0, -3.0]}),
        ("f4", 1e20, {"missing_value": "1.e20f"}),
        ("i2", -9999, {"nodata": -9999}),
        ("f4", -9999, {"NODATA_value": -9999.0}),
        ("f8", -9999, {"nodatavals": "(-9999.0,)"}),
        ("f2", -999.9, {"_FillValue": -999.9}),
        ("f4", DEFAULT_FILL, {"_FillValue": np.nan}),
        ("f8", DEFAULT_FILL, {}),
        ("f8", -1, {"valid_min": 0}),
        ("i4", 11, {"valid_max": 10}),
        ("i2", 11, {"valid_range": np.int16([0, 10]), "scale_factor": 0.1}),
        ("i2", 11, {"valid_range": [0.0, 1.0], "scale_factor": 0.1}),
        ("i1", -1, {"_Unsigned": "true", "_FillValue": np.int8(-1)}),
        ("i1", -1, {"_Unsigned": "true", "missing_value": 255}),
        ("i1", -5, {"_Unsigned": "true", "valid_range": np.int8([0, -6])}),
    ],
)
def test_every_kind_of_mark_is_refused_at_its_cell(halowave, dtype, missing, attributes):
    save_pair(halowave, dtype, [1, missing], attributes)
    assert "is NaN at x = 0.75," in halowave.refuse(SQUARE, "grid.cells=2")


@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"])
def test_netcdfs_default_fill_is_missing_except_in_bytes(halowave, dtype):
    limits = np.iinfo(dtype)
    fill = limits.min + 1 + (dtype == "i8") if limits.min else limits.max - (dtype == "u8")
    save_pair(halowave, dtype, [1, fill], {}, fillvalue=np.array(fill, dtype))
    if limits.bits == 8:
        assert read(halowave, "grid.cells=2").tolist() == [1, fill]
    else:
        assert "is NaN at x = 0.75," in halowave.refuse(SQUARE, "grid.cells=2")


def test_a_scale_that_is_no_number_is_refused(halowave):
    save_pair(halowave, "i2", [1, 2], {"scale_factor": [1.0, 2.0]})
    assert "scale_factor that is not one number" in halowave.refuse(SQUARE, "grid.cells=2")


def test_cells_that_were_never_written_need_a_chosen_fill_value(halowave):
    with h5py.File(halowave.folder / "maps.h5", "w") as file:
        file.create_dataset("untouched", (5, 5), "f8")
        for name, fill in ("m", None), ("filled", 7):
            dataset = file.create_dataset(name, (5, 5), "f8", chunks=(2, 2), compression="gzip", fillvalue=fill)
            dataset[:4], dataset[4, :2] = VALUES[:4], 7
    assert "never written at index (4, 2)" in halowave.refuse(SQUARE, "-n", 3)
    assert "never written at index (0, 0)" in halowave.refuse(SQUARE, "initial.u=maps.h5:/untouched")
    assert np.array_equal(read(halowave, "initial.u=maps.h5:/filled"), [*VALUES[:4], [7] * 5])
    with h5py.File(halowave.folder / "maps.h5", "w") as file:
        file.attrs["_NCProperties"] = "version=2"
        file.create_dataset("m", (5, 5), "i1", chunks=(1, 5), fillvalue=-127)[:4] = 1
    assert "never written at index (4, 0)" in halowave.refuse(SQUARE)


def save_virtual(halowave, source=("part.h5", "m"), rows=5, **options):
    layout = h5py.VirtualLayout((5, 5), "f8")
    layout[:rows] = h5py.VirtualSource(*source, (5, 5))[:rows]
    with h5py.File(halowave.folder / "maps.h5", "w") as file:
        file.create_virtual_dataset("m", layout, **options)


def test_a_virtual_dataset_needs_all_of_its_sources(halowave):
    save_virtual(halowave)
    halowave.write_maps("part.h5", other=VALUES)
    assert re.search("the dataset m, which is missing from .*part.h5", halowave.refuse(SQUARE))
    with h5py.File(halowave.folder / "part.h5", "w") as file:
        file.create_dataset("m", (5, 5), "f8", chunks=(1, 5))[:3] = 1
    assert "part.h5:m, which was never written at index (3, 0)" in halowave.refuse(SQUARE)
    save_virtual(halowave, rows=4)
    halowave.write_maps("part.h5", m=VALUES[:3])
    assert "has shape (3, 5), but is needed up to index (3, 4)" in halowave.refuse(SQUARE)
    halowave.write_maps("part.h5", m=VALUES)
    with h5py.File(halowave.folder / "part.h5", "r+"):
        assert "part.h5, which cannot be read" in halowave.refuse(SQUARE)
    assert "only 20 of its 25 cells" in halowave.refuse(SQUARE)
    save_virtual(halowave, rows=4, fillvalue=7)
    assert np.array_equal(read(halowave), [*VALUES[:4], [7] * 5])
    save_virtual(halowave, (".", "m"))
    assert "the limit is 8 in a row" in halowave.refuse(SQUARE)


def test_a_virtual_dataset_must_repeat_the_packing_of_its_sources(halowave):
    save_virtual(halowave, ("50%%.h5", "m"))
    with h5py.File(halowave.folder / "50%.h5", "w") as file:
        file.create_dataset("m", data=VALUES).attrs.update(scale_factor=2.0, _FillValue=np.nan)
    assert "50%.h5:m, which has its own scale_factor" in halowave.refuse(SQUARE)
    with h5py.File(halowave.folder / "maps.h5", "r+") as file:
        file["m"].attrs["scale_factor"] = 2
    assert np.array_equal(read(halowave), 2 * VALUES)


def test_a_virtual_dataset_that_grows_needs_its_sources_too(halowave):
    layout = h5py.VirtualLayout((5, 5), "f8", maxshape=(None, 5))
    for name, columns in ("left", slice(0, 2)), ("right", slice(2, 5)):
        with h5py.File(halowave.folder / f"{name}.h5", "w") as file:
            part = file.create_dataset("m", data=VALUES[:, columns], maxshape=(None, None))
            layout[: h5py.h5s.UNLIMITED, columns] = h5py.VirtualSource(part)[: h5py.h5s.UNLIMITED]
    with h5py.File(halowave.folder / "maps.h5", "w") as file:
        file.create_virtual_dataset("m", layout)
    assert np.array_equal(read(halowave), VALUES)
    (halowave.folder / "right.h5").unlink()
    assert "right.h5, which is missing" in halowave.refuse(SQUARE)


def test_a_virtual_dataset_finds_its_sources_by_hdf5s_prefix(halowave):
    (halowave.folder / "parts").mkdir()
    halowave.write_maps("parts/part.h5", m=VALUES)
    save_virtual(halowave)
    for prefix in "${ORIGIN}/parts", "absent:parts":
        halowave.environment["HDF5_VDS_PREFIX"] = prefix
        assert np.array_equal(read(halowave), VALUES)
    halowave.environment["HDF5_VDS_PREFIX"] = "absent"
    assert "from part.h5, which is missing" in halowave.refuse(SQUARE)


def test_links_and_virtual_datasets_follow_their_files(halowave):
    folder = halowave.folder / "data"
    folder.mkdir()
    with h5py.File(folder / "part.mat", "w", userblock_size=512) as file:  # as MATLAB's -v7.3 has
        file["m"] = VALUES
    with h5py.File(folder / "maps.h5", "w", libver="latest") as file:
        file["own"] = VALUES
        file["soft"] = h5py.SoftLink("/own")
        file["external"] = h5py.ExternalLink("part.mat", "/m")
        for name, source in ("virtual", ("part.mat", "m")), ("inner", (".", "own")), ("named", ("maps.h5", "own")):
            layout = h5py.VirtualLayout((5, 5), "f8")
            layout[:] = h5py.VirtualSource(*source, (5, 5))
            file.create_virtual_dataset(name, layout)
    for name in "soft", "external", "virtual", "inner", "named":
        assert np.array_equal(read(halowave, f"initial.u=data/maps.h5:/{name}"), VALUES)
    (folder / "part.mat").unlink()
    assert "from part.mat, which is missing" in halowave.refuse(SQUARE, "initial.u=data/maps.h5:/virtual")


def test_other_formats_and_half_a_download_are_explained(halowave):
    save(halowave)
    whole = (halowave.folder / "maps.h5").read_bytes()
    halowave.write(whole[: len(whole) // 2], "maps.h5")
    assert "truncated" in halowave.refuse(SQUARE)
    halowave.write(b"CDF\x01" + bytes(99), "maps.h5")
    assert "classic netCDF-3 file. Save it as netCDF-4" in halowave.refuse(SQUARE)
    halowave.write("1,2\n3,4\n", "maps.h5")
    assert "not an HDF5 file" in halowave.refuse(SQUARE)


def test_info_goes_on_past_a_dataset_that_it_cannot_unpack(halowave):
    with h5py.File(halowave.folder / "maps.h5", "w") as file:
        unknown = file.create_dataset("a", (5, 5), "f8", chunks=(5, 5), compression=400, allow_unknown_filter=True)
        unknown.id.write_direct_chunk((0, 0), b"packed")
        file["b"] = VALUES
    done = halowave("info", "maps.h5", status=2)
    assert "cannot read /a" in done.stderr and "filter 400" in done.stderr
    assert "min 0, max 6" in done.stdout
