"""--json prints valid JSON whatever bytes the names in it have."""

import json
import os

import pytest

CASE = "[run]\nsolver = wavefront\n[wavefront]\nkernel = paths\nrows = 3\ncolumns = 3\n"


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        (b"caf\xe9", "caf\ufffd"),
        ('é€😀 "\\\t'.encode(), 'é€😀 "\\\t'),
        (b"\xc0\xaf \xed\xa0\x80 \xf4\x90\x80\x80 \xe2\x82", " ".join("\ufffd" * count for count in (2, 3, 4, 2))),
    ],
    ids=["Latin-1", "UTF-8", "overlong, surrogate, too high and cut short"],
)
def test_bytes_that_are_no_character_are_replaced(halowave, name, shown):
    done = halowave("run", halowave.write(CASE), "--json", "--quiet", "-o", os.fsdecode(name + b".h5"))
    assert json.loads(done.stdout)["output"].endswith(f"{shown}.h5")
    assert (halowave.folder / os.fsdecode(name + b".h5")).exists()
