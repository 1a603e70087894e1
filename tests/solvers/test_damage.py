"""A resume from damaged files ends in the unbroken result or a refusal. HALOWAVE_TEST_FLIPS sets how many are tried."""

import os
import random
from collections import Counter

import h5py
import numpy as np
import pytest
from stopped_runs import PLATE, RESUME, VEGAS, contents, files, put_back, start, stop, stop_mandelbrot

WORDS = {
    "explicit": ["tuning.depth=12"],
    "implicit": ["time.scheme=crank-nicolson", "time.step=0.004"],
    "steady": ["time.scheme=steady", "material.source=5", "boundary.xmin=fixed 1", "grid.cells=37 23"],
    "mandelbrot": ["mandelbrot.schedule=block"],
    "vegas": [],
}
FLIPS = int(os.environ.get("HALOWAVE_TEST_FLIPS", "50" if os.environ.get("HALOWAVE_TEST_SANITIZE") else "200"))


def stop_case(halowave, case):
    if case == "mandelbrot":
        stop_mandelbrot(halowave)
    else:
        stop(halowave, VEGAS if case == "vegas" else PLATE, *WORDS[case], times={"steady": 1, "vegas": 9}.get(case, 4))


def extents(path):
    """Where each dataset's bytes are."""
    found = {}

    def note(name, item):
        if isinstance(item, h5py.Dataset) and item.id.get_offset():
            found[name] = range(item.id.get_offset(), item.id.get_offset() + item.id.get_storage_size())

    with h5py.File(path) as file:
        file.visititems(note)
    return found


def damage(path, start, length=1, change=lambda byte: byte ^ 1):
    data = bytearray(path.read_bytes())
    data[start : start + length] = bytes(map(change, data[start : start + length]))
    path.write_bytes(data)


def outcome(halowave, words, unbroken):
    """A refusal says why in one line, and leaves the files as they were."""
    before = files(halowave.folder)
    with start(halowave, *RESUME, "--quiet", *words) as process:
        errors = process.communicate(timeout=120)[1]
    if process.returncode == 0:
        return "unbroken" if contents(halowave.folder / "out.h5") == unbroken else "wrong"
    assert process.returncode in (1, 2) and errors.count("\n") == 1, errors
    assert files(halowave.folder) == before
    return "refused"


def finish(halowave, words):
    """The result of an undamaged resume. The stopped files are put back."""
    saved = files(halowave.folder)
    halowave(*RESUME, *words)
    unbroken = contents(halowave.folder / "out.h5")
    put_back(halowave.folder, saved)
    return saved, unbroken


@pytest.mark.parametrize("case", WORDS)
def test_random_flips_end_in_the_unbroken_result_or_a_refusal(halowave, case):
    """Each dataset of the .part file takes its turn. One flip in five more goes to the checkpoint."""
    dice = random.Random(case)
    stop_case(halowave, case)
    with h5py.File(halowave.folder / "out.h5.part") as file:
        assert case in ("steady", "mandelbrot") or np.isfinite(file["time"][1])
    saved, unbroken = finish(halowave, WORDS[case])
    outcomes = Counter()
    for name, count in (("out.h5.part", FLIPS // len(WORDS)), ("out.h5.checkpoint", FLIPS // len(WORDS) // 5)):
        put_back(halowave.folder, saved)
        targets = list(extents(halowave.folder / name).items())
        dice.shuffle(targets)
        for turn in range(count):
            dataset, span = targets[turn % len(targets)]
            # What is finished comes first, so the start is favoured.
            byte, bit = span[int(len(span) * dice.random() ** 2)], 1 << dice.randrange(8)
            put_back(halowave.folder, saved)
            damage(halowave.folder / name, byte, change=lambda value, bit=bit: value ^ bit)
            if name == "out.h5.part" and case != "steady" and dice.random() < 0.25:  # as after a kill
                (halowave.folder / "out.h5.checkpoint").unlink()
            found = outcome(halowave, WORDS[case], unbroken)
            assert found != "wrong", f"bit {bit} of byte {byte - span.start} of {name}:/{dataset}"
            outcomes[found] += 1
    assert outcomes["unbroken"] > 0 and outcomes["refused"] > 0


@pytest.mark.parametrize("dataset", ["u", "time", "probes/edge", "balance/source", "restart/records", "restart/log"])
def test_a_zeroed_frame_is_refused_under_a_checkpoint_and_otherwise_computed_again(halowave, dataset):
    stop_case(halowave, "explicit")
    part = halowave.folder / "out.h5.part"
    span = extents(part)[dataset]
    damage(part, span.start + len(span) // 6, len(span) // 6, lambda byte: 0)
    message = halowave(*RESUME, "-n", 2, status=1).stderr
    assert "out.h5.part is damaged: the checksum of frame 1 is wrong. Remove out.h5.checkpoint" in message
    (halowave.folder / "out.h5.checkpoint").unlink()
    halowave(*RESUME, "-n", 2)
    assert contents(halowave.folder / "out.h5") == contents(halowave.run(PLATE).path)


@pytest.mark.parametrize("other", ["time.tolerance=0.1", "initial.u=3"])
def test_a_checkpoint_from_another_run_is_refused_with_a_remedy_that_works(halowave, other):
    words = ["time.scheme=crank-nicolson", "time.step=0.005", "grid.cells=150 70"]
    checkpoint = halowave.folder / "out.h5.checkpoint"
    stop(halowave, PLATE, *words, other, times=4)
    foreign = checkpoint.read_bytes()
    put_back(halowave.folder, {})
    stop(halowave, PLATE, *words, times=4)
    _, unbroken = finish(halowave, words)
    checkpoint.write_bytes(foreign)
    message = halowave(*RESUME, *words, status=1).stderr
    assert "out.h5.checkpoint is from another run than out.h5.part. Remove out.h5.checkpoint" in message
    checkpoint.unlink()
    halowave(*RESUME, *words)
    assert contents(halowave.folder / "out.h5")["u"] == unbroken["u"]


def test_a_zeroed_page_of_mandelbrot_rows_is_refused(halowave):
    stop_mandelbrot(halowave)
    part = halowave.folder / "out.h5.part"
    span = extents(part)["iterations"]
    damage(part, span.start, min(4096, len(span)), lambda byte: 0)
    assert "the checksum of /iterations is wrong" in halowave(*RESUME, status=1).stderr


def test_probes_stay_verified_when_others_come_and_go(halowave):
    stop_case(halowave, "explicit")
    stop(halowave, PLATE, "probes.edge=", "probes.new=0.1 0.1", "tuning.depth=1")
    part = halowave.folder / "out.h5.part"
    damage(part, extents(part)["probes/middle"][8])
    assert "frame 1 is wrong" in halowave(*RESUME, status=1).stderr


def test_damaged_text_in_an_attribute_is_written_again(halowave):
    stop_case(halowave, "explicit")
    _, unbroken = finish(halowave, [])
    part = halowave.folder / "out.h5.part"
    data = part.read_bytes()
    damage(part, data.index(b"sin(pi*x) * y", data.index(b"GCOL")))
    assert outcome(halowave, [], unbroken) == "unbroken"


@pytest.mark.parametrize("words", [[], ["time.end=0.07"]], ids=["as-it-is", "extended"])
def test_a_damaged_finished_output_is_refused_with_a_remedy_that_works(halowave, words):
    halowave.write(PLATE)
    halowave(*RESUME)
    output = halowave.folder / "out.h5"
    damage(output, extents(output)["u"][2 * 13 * 7 * 8])
    assert "frame 2 is wrong. Rename it to out.h5.part" in halowave(*RESUME, *words, status=1).stderr
    output.rename(halowave.folder / "out.h5.part")
    halowave(*RESUME, *words)
    assert contents(output)["u"] == contents(halowave.run(PLATE, *words).path)["u"]


def test_a_damaged_header_is_refused_in_one_line(halowave):
    halowave.environment["ASAN_OPTIONS"] = "detect_leaks=0"  # HDF5 loses what it has read of the header
    stop(halowave, PLATE)
    part = halowave.folder / "out.h5.part"
    with h5py.File(part) as file:
        header = h5py.h5o.get_info(file["u"].id).addr
    damage(part, header + 40)
    assert outcome(halowave, [], None) == "refused"
