"""--json prints valid JSON whatever bytes the names in it have."""

import json
import os

import h5py
import numpy as np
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


def info(halowave, path, **options):
    return json.loads(halowave("info", "--json", path, **options).stdout, parse_constant=pytest.fail)


HEAT = """
[run]
solver = diffusion
[grid]
geometry = cylindrical
x = 1:7:3
y = 2:5
[initial]
u = x*y
[region.gap]
box = 0 1 0 0.4
outside = insulated
[time]
end = 0.01
[probes]
a = 0.5 1
"""


def test_info_gives_what_its_text_says(halowave):
    run = halowave.run(HEAT)
    found, text = info(halowave, run.path), halowave("info", run.path).stdout
    assert [found[name] for name in ("state", "solver", "geometry")] == ["finished", "diffusion", "cylindrical"]
    assert (found["cells"], found["frames"], found["last_time"], found["run_file"]) == ([7, 5], 2, 0.01, run.run_file)
    x, y = found["axes"]["x"], found["axes"]["y"]
    assert (x["graded"], y["graded"], x["last_centre"]) == (True, False, run["x"][-1])
    assert x["widest"] / x["narrowest"] == pytest.approx(3)
    assert found["history"]["samples"] == run.result["steps"] + 1
    datasets = {entry["name"]: entry for entry in found["datasets"]}
    assert [f"/{name}" for name in datasets] == [line.split()[0] for line in text.splitlines() if line.startswith("/")]
    u = datasets["u"]
    assert (u["shape"], u["min"], u["max"], u["not_finite"]) == ([2, 5, 7], run.result["min"], run.result["max"], 7)
    assert u["mean"] == pytest.approx(run.result["mean"], rel=1e-12)
    assert datasets["probes/a"]["value"] == run.result["probes"]["a"]
    assert [datasets["history/a"][end] for end in ("min", "max")] == run.result["extremes"]["a"]
    assert "not both" in halowave("info", run.path, "--json", "--run-file", status=2).stderr


def test_info_on_an_unfinished_run(halowave):
    halowave("run", halowave.write(HEAT), "time.end=1e4", "restart.wall_time=1e-3", status=75)
    part, checkpoint = info(halowave, "case.h5.part"), info(halowave, "case.h5.checkpoint")
    assert (part["state"], part["has_checkpoint"], part["frames"], part["reserved_frames"]) == (
        "unfinished",
        True,
        1,
        2,
    )
    assert checkpoint["state"] == "checkpoint"
    assert next(entry["value"] for entry in checkpoint["saved_values"] if entry["name"] == "steps") > 0


def test_info_on_any_names_and_values(halowave):
    path = halowave.folder / os.fsdecode(b"caf\xe9.h5")
    with h5py.File(path, "w") as file:
        file[b'a\xff"\n'], file["big"], file["low"], file["none"] = np.nan, np.uint64(2**64 - 1), -3, [np.nan, np.inf]
        file["text"], file["empty"] = "words", np.zeros((0, 3))
    found = info(halowave, path)
    assert found["file"].endswith("caf\ufffd.h5") and found["solver"] is found["run_file"] is found["last_time"] is None
    datasets = {entry["name"]: entry for entry in found["datasets"]}
    assert [datasets[name]["value"] for name in ('a\ufffd"\n', "big", "low")] == [None, 2**64 - 1, -3]
    assert [datasets["none"][name] for name in ("min", "max", "mean", "not_finite")] == [None, None, None, 2]
    assert datasets["text"]["type"] == "other" and datasets["empty"]["shape"] == [0, 3]
