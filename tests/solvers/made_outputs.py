"""Outputs with cells and values that a test chooses."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import h5py
import numpy as np


def centres(faces: Any) -> Any:
    return (np.asarray(faces)[1:] + np.asarray(faces)[:-1]) / 2


def mesh(*faces: Any) -> Any:
    """The centres' x, y and z, in the shape of a frame."""
    return np.meshgrid(*map(centres, faces[::-1]), indexing="ij")[::-1]


def write_output(
    path: Path,
    faces: Sequence[Any],
    run_file: str = "",
    time: Any = None,
    history: dict[str, Any] | None = None,
    **fields: Any,
) -> Path:
    """A diffusion output on cells with these `faces` along x, y and z. Each field is a list of frames."""
    with h5py.File(path, "w") as file:
        file.attrs.update(solver="diffusion", run_file=f"[run]\nsolver = diffusion\n{run_file}")
        scales = {"time": np.arange(float(len(fields["u"]))) if time is None else time}
        for name, places in reversed(list(zip("xyz", faces, strict=False))):
            scales[name] = centres(places)
            file[f"{name}_faces"] = np.asarray(places, float)
            file[f"{name}_faces"].make_scale(f"{name}_faces")
        for name, frames in fields.items():
            file[name] = np.asarray(frames, float)
        for position, (name, values) in enumerate(scales.items()):
            file[name] = np.asarray(values, float)
            file[name].make_scale(name)
            for field in fields:
                file[field].dims[position].attach_scale(file[name])
        for name, values in (history or {}).items():
            file[f"history/{name}"] = np.asarray(values, float)
    return path


def write_equations(
    path: Path,
    faces: Sequence[Any],
    run_file: str,
    fields: dict[str, Any],
    history: dict[str, Any] | None = None,
    positions: Any = None,
) -> Path:
    """Likewise of solver = equations. Its fields keep their type, and its lines of receivers lie at these x."""
    first = next(iter(fields.values()))
    write_output(path, faces, history=history, u=np.zeros(np.shape(first)))
    with h5py.File(path, "r+") as file:
        file.attrs.update(solver="equations", run_file=f"[run]\nsolver = equations\n{run_file}")
        scales = [dimension[0] for dimension in file["u"].dims]
        del file["u"]
        for name, frames in fields.items():
            file[name] = frames
            for dimension, scale in zip(file[name].dims, scales, strict=True):
                dimension.attach_scale(scale)
        for name, values in (history or {}).items():
            if np.ndim(values) == 2 and positions is not None:
                file[f"history/{name}_position"] = np.asarray(positions, float)
                scale = file[f"history/{name}_position"]
                scale.make_scale(f"{name}_position")
                scale.attrs["long_name"] = "x"
                file[f"history/{name}"].dims[1].attach_scale(scale)
                file[f"history/{name}"].attrs.update({"from": f"{positions[0]} 0.5 0", "to": f"{positions[-1]} 0.5 0"})
    return path
