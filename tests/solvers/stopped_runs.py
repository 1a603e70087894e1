"""Small runs of each resumable kind, and ways to stop them and to compare their outputs."""

import signal
import subprocess
import time

import h5py

PLATE = """
[run]
solver = diffusion
[grid]
cells = 13 7
[material]
source = 5 * sin(40*t)
[initial]
u = sin(pi*x) * y
[boundary]
xmin = fixed cos(9*t)
[time]
end = 0.05
[output]
every = 0.01
[probes]
middle = 0.5 0.5
edge = 1 0.2
"""
MANDELBROT = "[run]\nsolver = mandelbrot\n[mandelbrot]\npixels = 37 23\niterations = 3e5\n"
VEGAS = "[run]\nsolver = monte-carlo\n[monte-carlo]\nintegrand = x1 * x2^2\nmethod = vegas\nsamples = 1e5\n"
AT_ONCE = "restart.wall_time=1e-9"
RESUME = ["run", "case.ini", "-o", "out.h5", "-t", 1, "--resume"]


def stop(halowave, run_file, *words, times=1):
    """Leave out.h5.part and its checkpoint, after `times` attempts that each stop as soon as they may."""
    halowave.write(run_file)
    for _ in range(times):
        halowave(*RESUME, AT_ONCE, *words, status=75)


def start(halowave, *words, before=(), **options):
    command = [str(word) for word in (*before, halowave.program, *words)]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, cwd=halowave.folder, env=halowave.environment, **pipes | options)


def wait_for(process, condition):
    deadline = time.monotonic() + 100
    while not condition():
        assert process.poll() is None, process.communicate()
        assert time.monotonic() < deadline
        time.sleep(0.001)


def stop_mandelbrot(halowave):
    """Its first look at the clock is after half a second, so it is suspended for that long between moments of work."""
    halowave.write(MANDELBROT)
    for _ in range(20):
        put_back(halowave.folder, {})
        with start(halowave, *RESUME, AT_ONCE, "mandelbrot.schedule=block") as process:
            while process.poll() is None:
                time.sleep(0.005)
                if (halowave.folder / "out.h5.part").exists():
                    process.send_signal(signal.SIGSTOP)
                    time.sleep(0.55)
                    process.send_signal(signal.SIGCONT)
        if process.returncode == 75:
            return
    raise AssertionError("the run never stopped")


def contents(path):
    """The bytes of every dataset and attribute that a reader sees."""
    found = {}

    def note(name, item):
        if isinstance(item, h5py.Dataset) and not name.startswith("restart/"):
            found[name] = item[()].tobytes()

    with h5py.File(path) as file:
        file.visititems(note)
        return found | dict(file.attrs)


def files(folder):
    """The bytes of each file in a folder, by name."""
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def put_back(folder, saved):
    for path in folder.glob("out.h5*"):
        path.unlink()
    for name, data in saved.items():
        (folder / name).write_bytes(data)
