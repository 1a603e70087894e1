"""Finding things in the pixels of a plot."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

DARKEST, LIGHTEST, BLANK, FIRST_LINE = (0, 0, 4), (252, 255, 164), (255, 255, 255), (0, 114, 178)
SECOND_LINE, INK, INFINITE = (213, 94, 0), (38, 38, 38), (179, 179, 179)


def mask(pixels: Any, colour: Any) -> Any:
    return (pixels == colour).all(axis=-1)


def runs_of(flags: Any) -> Any:
    """The start and the end of each run of true values."""
    return np.flatnonzero(np.diff(np.r_[False, flags, False])).reshape(-1, 2)


def heat_map(pixels: Any) -> Any:
    """The pixels inside the axes, in a picture without series."""
    ink = np.abs(pixels.astype(int) - INK).max(axis=-1) < 5  # a GIF has few greys
    top, *_, bottom = (row for row in range(len(ink)) if (np.diff(runs_of(ink[row])) > 28).any())
    sides = np.flatnonzero(ink[top + 1 : bottom].all(axis=0))
    return pixels[top + 1 : bottom, sides[0] + 1 : sides[1]]


def film_frames(images: Any, path: Path) -> Iterator[Any]:
    with images.open(path) as film:
        for frame in range(film.n_frames):
            film.seek(frame)
            yield np.asarray(film.convert("RGB"))
