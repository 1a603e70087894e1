"""No command replaces or removes one of its inputs, or another run's state."""

import os
import shutil

import h5py
import numpy as np
import pytest
from PIL import Image
from stopped_runs import PLATE, RESUME, VEGAS, contents, files, stop, stop_mandelbrot

ENDINGS = ["", ".part", ".checkpoint", ".new", ".lock"]
FRESH = ["run", "case.ini", "-o", "out.h5"]
PATHS = "[run]\nsolver = wavefront\n[wavefront]\nkernel = paths\nrows = 7\ncolumns = 5\n"
ALIGN = "[run]\nsolver = wavefront\n[wavefront]\nkernel = global\na = input\nb = input\n"
IMAGE = "[run]\nsolver = image\n[image]\nfile = input\n"


def refused(halowave, *words):
    """Expect one message, and no change to any file. Returns the message."""
    before = files(halowave.folder)
    message = halowave(*words, status=2).stderr
    assert message.count("halowave: ") == 1
    assert files(halowave.folder) == before
    return message


def write_input(halowave, kind, name):
    """Write an input under `name`. Returns the words of a run that reads it as "input"."""
    path = halowave.folder / name
    if kind == "map":
        halowave.write_maps(name, m=np.ones((7, 13)))
        return [halowave.write(PLATE), "initial.u=input:/m"]
    if kind == "sequence":
        path.write_text(">one\nACGT\n")
        return [halowave.write(ALIGN)]
    if kind == "image":
        Image.new("L", (5, 3)).save(path, "PNG")
        return [halowave.write(IMAGE)]
    path.write_text(PLATE)
    return ["input"]


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("kind", ["map", "sequence", "image", "run file"])
def test_an_input_is_spared_under_any_name_of_any_file_of_the_output(halowave, kind, ending):
    words = write_input(halowave, kind, f"out.h5{ending}")
    for link, flag in ((os.symlink, "--force"), (os.link, "--resume")):
        link(halowave.folder / f"out.h5{ending}", halowave.folder / "input")
        message = refused(halowave, "run", *words, "-o", f"../{halowave.folder.name}/out.h5", flag)
        assert "overwritten" in message or "the run file itself" in message
        (halowave.folder / "input").unlink()


@pytest.mark.parametrize("ending", [".part", ".checkpoint"])
@pytest.mark.parametrize(
    "command", [["run"], ["run", "-n", 2], ["submit", "--dry-run"]], ids=["run", "ranks", "submit"]
)
def test_a_run_does_not_start_from_the_state_that_it_would_replace(halowave, command, ending):
    stop(halowave, PLATE)
    words = ["case.ini", f"initial.u=out.h5{ending}:/u", "--force"]
    assert "initial.u" in refused(halowave, *command, *words, "-o", "out.h5")


def test_the_files_of_an_output_that_is_a_link_are_beside_its_target(halowave):
    halowave("run", halowave.write(PLATE), "-o", "out.h5")
    stop(halowave, PLATE, "time.end=0.1")
    (halowave.folder / "link.h5").symlink_to("out.h5")
    assert "initial.u" in refused(halowave, "run", "case.ini", "-o", "link.h5", "initial.u=out.h5.part:/u", "--force")


@pytest.mark.parametrize("way", ["link", "chain", "virtual", "storage"])
def test_a_file_that_a_map_takes_its_values_from_is_spared(halowave, way):
    halowave.write_maps("out.h5", m=np.ones((7, 13)))
    with h5py.File(halowave.folder / "maps.h5", "w") as file:
        if way == "virtual":
            layout = h5py.VirtualLayout((7, 13), "f8")
            layout[:] = h5py.VirtualSource("out.h5", "m", (7, 13))
            file.create_virtual_dataset("m", layout)
        elif way == "storage":
            file.create_dataset("m", (7, 13), "u1", external=[(str(halowave.folder / "out.h5"), 0, 91)])
        else:
            file["m"] = h5py.ExternalLink("out.h5", "m" if way == "link" else "onward")
    if way == "chain":
        halowave.write_maps("far.h5", m=np.ones((7, 13)))
        with h5py.File(halowave.folder / "out.h5", "r+") as file:
            file["onward"] = h5py.ExternalLink("far.h5", "m")
    halowave.write(PLATE)
    assert "takes its values from out.h5" in refused(halowave, *FRESH, "initial.u=maps.h5:/m", "--force")


def test_a_lone_checkpoint_is_removed_only_by_force(halowave):
    stop(halowave, PLATE)
    (halowave.folder / "out.h5.part").unlink()
    for words in (FRESH, RESUME, ["submit", "--dry-run", *FRESH[1:]]):
        assert "out.h5.checkpoint" in refused(halowave, *words)
    halowave.write(PATHS, "other.ini")
    for flags in ([], ["--resume"]):
        assert "out.h5.checkpoint" in refused(halowave, "run", "other.ini", "-o", "out.h5", *flags)
    halowave(*FRESH, "--force")
    assert files(halowave.folder).keys() == {"case.ini", "other.ini", "out.h5"}


def test_the_lone_checkpoint_of_an_extension_outlives_a_resume_of_the_finished_run(halowave):
    halowave.write(PLATE)
    halowave(*RESUME)
    stop(halowave, PLATE, "time.end=0.1")
    (halowave.folder / "out.h5.part").unlink()
    for words in ([], ["time.end=0.1"]):
        assert "without out.h5.part" in refused(halowave, *RESUME, *words)


@pytest.mark.parametrize("kind", ["frames", "steady state", "one round", "rows", "stranger"])
def test_a_lone_part_file_that_holds_work_is_not_replaced_unasked(halowave, kind):
    if kind == "rows":
        stop_mandelbrot(halowave)
        (halowave.folder / "out.h5.checkpoint").unlink()
    elif kind == "one round":
        halowave.run(VEGAS).path.rename(halowave.folder / "out.h5.part")
        with h5py.File(halowave.folder / "out.h5.part", "r+") as file:
            file["time"][1:] = np.nan
    elif kind == "stranger":
        halowave.write(PLATE)
        halowave.write_maps("out.h5.part", m=[1])
    else:
        steady = ["time.scheme=steady", "material.source=5", "boundary.xmin=fixed 1"]
        halowave.run(PLATE, *(steady if kind == "steady state" else [])).path.rename(halowave.folder / "out.h5.part")
    assert "out.h5.part" in refused(halowave, *FRESH)


@pytest.mark.parametrize("ending", [".new", ".lock"])
def test_a_file_that_only_has_the_name_of_a_temporary_one_is_spared(halowave, ending):
    halowave.write(PLATE)
    halowave.write("notes", f"out.h5{ending}")
    assert f"would remove out.h5{ending}" in refused(halowave, *FRESH, "--force")


def test_the_temporary_files_of_a_killed_run_are_cleared(halowave):
    halowave.write("", "out.h5.lock")
    halowave.write("half a checkpoint", "out.h5.new")
    halowave("run", halowave.write(PLATE), "-o", "out.h5")
    assert files(halowave.folder).keys() == {"case.ini", "out.h5"}


@pytest.mark.parametrize("ending", ENDINGS[1:])
def test_an_output_does_not_take_the_name_of_another_runs_file(halowave, ending):
    stop(halowave, PLATE)
    assert "unfinished run" in refused(halowave, "run", "case.ini", "-o", f"out.h5{ending}", "--force")
    if (halowave.folder / f"out.h5{ending}").exists():
        (halowave.folder / "link.h5").symlink_to(f"out.h5{ending}")
        assert "unfinished run" in refused(halowave, "run", "case.ini", "-o", "link.h5", "--force")


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_resuming_linked_files_leaves_the_originals_as_they_were(halowave, link):
    stop(halowave, PLATE)
    before = files(halowave.folder)
    for ending in (".part", ".checkpoint"):
        link(halowave.folder / f"out.h5{ending}", halowave.folder / f"twin.h5{ending}")
    halowave("run", "case.ini", "-o", "twin.h5", "--resume")
    assert before.items() <= files(halowave.folder).items()
    assert contents(halowave.folder / "twin.h5") == contents(halowave.run(PLATE).path)


def test_submit_spares_the_site_profile_and_the_inputs_of_other_cases(halowave):
    submit = ["submit", halowave.write(PLATE), "--dry-run", "--force", "-o", "out.h5"]
    halowave.write("[slurm]\npartition = short\n", "out.h5.part")
    assert "site profile" in refused(halowave, *submit, "--profile", "./out.h5.part")
    halowave.write_maps("out_0.h5", m=np.ones((7, 13)))
    assert "case 0" in refused(halowave, *submit, "--sweep", "initial.u=1", "--sweep", "initial.u=out_0.h5:/m")


def test_a_picture_replaces_neither_the_output_nor_an_input(halowave):
    Image.new("L", (5, 3)).save(halowave.folder / "source.png")
    halowave("run", halowave.write(IMAGE), "image.file=source.png", "-o", "out.h5")
    for words in ([], ["--dataset", "image"]):
        assert "overwritten" in refused(halowave, "plot", "out.h5", "-o", "./source.png", *words)
    shutil.copy(halowave.folder / "out.h5", halowave.folder / "data.png")
    assert "itself" in refused(halowave, "plot", "data.png", "-o", "./data.png")


def test_drafts_of_pictures_and_tables_touch_no_other_file(halowave):
    Image.new("L", (5, 3)).save(halowave.folder / "out.png.part", "PNG")
    stop(halowave, PLATE, "-o", "stopped.h5")
    (halowave.folder / "table.csv").symlink_to("stopped.h5.part")
    before = files(halowave.folder)
    del before["table.csv"]
    halowave("run", halowave.write(IMAGE, "image.ini"), "image.file=out.png.part", "-o", "out.h5")
    halowave("compare", halowave.write(PATHS, "paths.ini"), "-o", "table.h5", "--force", "-n", 1, "-t", 1)
    assert before.items() <= files(halowave.folder).items()
