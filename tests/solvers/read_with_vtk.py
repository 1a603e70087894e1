"""Print as JSON what VTK reads from each file named: for each step, its time, the x, y, z and u of every cell's centre,
and the other fields."""

import json
import sys

from vtkmodules.vtkCommonDataModel import vtkDataSet
from vtkmodules.vtkIOHDF import vtkHDFReader


def cell_centre(grid: vtkDataSet, cell: int) -> list[float]:
    bounds = grid.GetCell(cell).GetBounds()
    return [(low + high) / 2 for low, high in zip(bounds[::2], bounds[1::2], strict=True)]


def contents(grid: vtkDataSet) -> dict[str, object]:
    at_points = grid.GetPointData().HasArray("u")
    data = grid.GetPointData() if at_points else grid.GetCellData()
    arrays = [data.GetArray(which) for which in range(data.GetNumberOfArrays())]
    fields = {array.GetName(): [array.GetValue(at) for at in range(array.GetNumberOfValues())] for array in arrays}
    points = [[*(grid.GetPoint(at) if at_points else cell_centre(grid, at)), u] for at, u in enumerate(fields.pop("u"))]
    return {"points": points, "others": fields}


def steps(path: str) -> list[dict[str, object]]:
    reader = vtkHDFReader()
    reader.SetFileName(path)
    reader.UpdateInformation()
    found = []
    for step in range(reader.GetNumberOfSteps()):
        reader.SetStep(step)
        reader.Update()
        found.append({"time": reader.GetTimeValue(), **contents(reader.GetOutput())})
    return found


print(json.dumps([steps(path) for path in sys.argv[1:]]))
