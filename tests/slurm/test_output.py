"""One output that three nodes write together."""

import json
import os
import random
import signal
import subprocess
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import h5py
import numpy as np
import pytest
from steps import SLOW, TESTS, srun

HALOWAVE = TESTS.parent / "bin/halowave"
BLOCK = """
[run]
solver = diffusion
[grid]
cells = 67 61 59
[initial]
u = sin(7*x) * y + z
[boundary]
xmin = fixed cos(9*t)
[time]
step = 2^-17
steps = 12
[output]
every = 2^-15
[probes]
middle = 0.5 0.5 0.5
"""
RECEIVERS = """
[run]
solver = equations
[grid]
cells = 401 383
[equations]
u' = 1e-5*laplace(u) + u*cos(5*t)
[initial]
u = 1 + sin(7*x) * y
[time]
end = 4
[output]
every = 1
[probes]
line = u from 0.1 0.5 to 0.9 0.5 count 40000
"""
RUN = ("run", "case.ini", "-o", "out.h5", "-t", 1, "--quiet")
ON_NFS = ("env", f"LD_PRELOAD={TESTS}/slurm/libnfs_client.so")
PAGE = 4096


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("case.ini").write_text(BLOCK)


def on_one_rank(*words):
    subprocess.run([str(word) for word in (HALOWAVE, *RUN, *words)], check=True)
    return Path("out.h5").rename("alone.h5")


def on_three_nodes(*words, ranks=1, before=ON_NFS, status=0):
    done = srun("pmi2", 3, ranks, *before, HALOWAVE, *RUN, *words)
    assert done.returncode == status, done.stderr
    return done


def assert_same_numbers(path):
    subprocess.run([HALOWAVE, "diff", path, "out.h5"], check=True)


def writes_to(path):
    rows = [line.split() for line in Path("writes.log").read_text().splitlines()]
    return [(node, int(offset), int(size)) for node, inode, offset, size in rows if int(inode) == path.stat().st_ino]


def assert_shared_in_whole_pages(path):
    with h5py.File(path) as file:
        start, frame_bytes, frames = file["u"].id.get_offset(), file["u"][0].nbytes, len(file["u"])
    shares, writers = Counter(), {}
    for node, offset, size in writes_to(path):
        if start <= offset < start + frames * frame_bytes:
            shares[node] += size
            assert writers.setdefault(((offset - start) // frame_bytes, offset // PAGE), node) == node
    assert shares.total() == frames * frame_bytes
    assert [share / shares.total() for share in shares.values()] == pytest.approx([1 / 3] * 3, abs=0.02)


def test_each_node_writes_its_share_of_the_one_rank_bits():
    alone = on_one_rank()
    on_three_nodes(ranks=2)
    assert_same_numbers(alone)
    assert_shared_in_whole_pages(Path("out.h5"))


def test_each_node_writes_its_share_of_a_checkpoint_and_of_the_copy_that_extends_a_run():
    alone = on_one_rank("time.steps=20")
    on_three_nodes("restart.wall_time=1e-9", status=75)
    assert_shared_in_whole_pages(Path("out.h5.checkpoint"))
    on_three_nodes("--resume", "restart.checkpoint_every=1e-9")
    Path("writes.log").unlink()
    on_three_nodes("--resume", "time.steps=20")
    assert_same_numbers(alone)
    shares = Counter()
    for node, _, size in writes_to(Path("out.h5")):
        shares[node] += size
    assert min(shares[f"node{node}"] for node in (1, 2, 3)) > shares.total() / 4


def test_the_nodes_follow_an_output_whose_history_outgrows_it():
    Path("case.ini").write_text(RECEIVERS)
    alone = on_one_rank()
    on_three_nodes()
    assert_same_numbers(alone)
    inodes = [line.split()[1] for line in Path("writes.log").read_text().splitlines() if line.startswith("node2")]
    assert len([inode for inode, after in zip(inodes, inodes[1:], strict=False) if inode != after]) > 1


def test_rows_of_a_dataset_from_any_node_have_the_checksums_of_their_cells():
    Path("case.ini").write_text("[run]\nsolver = mandelbrot\n[mandelbrot]\npixels = 23 20011\niterations = 50\n")
    alone = on_one_rank()
    on_three_nodes()
    assert_same_numbers(alone)
    on_three_nodes("--resume")


def test_a_folder_that_the_nodes_do_not_share_is_refused_and_left_empty():
    done = on_three_nodes("-o", "/dev/shm/out.h5", before=(), status=1)
    assert done.stderr.count("rank 1, on node2, does not see the file") == 1
    assert srun("none", 3, 1, "ls", "/dev/shm").stdout == ""


def ranks_once_locked():
    """Empty until one has opened the output's lock. The cluster's head sees its nodes' processes, and no others."""
    ranks, locked = [], False
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if (process / "exe").samefile(HALOWAVE):
                ranks.append(int(process.name))
                locked |= any(link.readlink().name == "out.h5.lock" for link in (process / "fd").iterdir())
    return ranks if locked else []


def finished_frames(alone):
    if not Path("out.h5.part").exists():
        return 0
    with h5py.File("out.h5.part") as file, h5py.File(alone) as whole:
        frames = np.isfinite(file["time"]).sum()
        for name in ("time", "u", "probes/middle"):
            assert np.array_equal(file[name][:frames], whole[name][:frames])
    return frames


def kill_an_attempt(dice, words):
    """Kills some ranks at once, soon after the attempt has begun to write. Returns whether they were still alive."""
    shape = ["--mpi=pmi2", "--nodes=3", f"--ntasks-per-node={dice.randint(1, 2)}", "--kill-on-bad-exit", "--quiet"]
    timer = f"restart.checkpoint_every={dice.choice(['1e-9', 'never'])}"
    command = [str(word) for word in ("srun", *shape, HALOWAVE, *RUN, *words, timer)]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as step:
        while not (ranks := ranks_once_locked()):
            assert step.poll() is None
            time.sleep(0.002)
        time.sleep(dice.uniform(0, 0.25))
        for rank in dice.sample(ranks, dice.randint(1, len(ranks))):
            with suppress(ProcessLookupError):
                os.kill(rank, signal.SIGKILL)
    return not Path("out.h5").exists()


@SLOW
def test_random_kills_across_the_nodes_lose_no_finished_frame():
    wanted = int(os.environ.get("HALOWAVE_TEST_KILLS", "3"))
    dice, words = random.Random(wanted), ("grid.cells=67 61 29", "time.steps=100", "output.every=2^-17", "--resume")
    alone = on_one_rank(*words)
    kills = frames = 0
    while kills < wanted:
        if kill_an_attempt(dice, words):
            kills += 1
            earlier, frames = frames, finished_frames(alone)
            assert frames >= earlier
        else:
            assert_same_numbers(alone)
            Path("out.h5").unlink()
            Path("out.h5.checkpoint").unlink(missing_ok=True)
            frames = 0
    result = json.loads(on_three_nodes(*words, "--json", before=()).stdout)["result"]
    assert result["first_step"] >= frames - 1
    assert_same_numbers(alone)
