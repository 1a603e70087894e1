"""The image solver, against numpy and Pillow."""

import struct
import zlib

import numpy as np
import pytest
from PIL import Image

CASE = "[run]\nsolver = image\n[image]\nfile = in.png\n"


def noise(*shape, top=256):
    return np.random.default_rng(1).integers(0, top, shape).astype(np.uint8 if top <= 256 else np.uint16)


def transform(halowave, pixels, *keys, ranks=1):
    Image.fromarray(pixels).save(halowave.folder / "in.png")
    return halowave.run(CASE, "-n", ranks, *(f"image.{key}" for key in keys))


def write_png(path, width, height, bits, kind, rows, interlaced=0):
    def chunk(name, data):
        return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))

    header = struct.pack(">IIBBBBB", width, height, bits, kind, 0, 0, interlaced)
    data = zlib.compress(b"".join(b"\0" + row.tobytes() for row in rows))
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", data) + chunk(b"IEND", b""))


def test_four_quarter_turns_give_back_the_image(halowave):
    original = turned = noise(23, 38, 4)
    for turns in range(1, 5):
        run = transform(halowave, turned, "rotate=90", ranks=turns)
        turned = np.asarray(Image.open(run.path.with_suffix(".png")))
        assert np.array_equal(run["image"], np.rot90(original, turns))
        assert (run.result["height"], run.result["width"]) == turned.shape[:2]
    assert np.array_equal(turned, original)


@pytest.mark.parametrize(
    ("mode", "options", "expanded"),
    [("1", {}, "L"), ("LA", {}, "LA"), ("P", {"bits": 4}, "RGB"), ("P", {"transparency": 3}, "RGBA")],
)
def test_ordinary_kinds_of_png_are_expanded(halowave, mode, options, expanded):
    picture = Image.fromarray(noise(9, 13, 3))
    (picture.quantize(16) if mode == "P" else picture.convert(mode)).save(halowave.folder / "in.png", **options)
    expected = np.asarray(Image.open(halowave.folder / "in.png").convert(expanded))
    assert np.array_equal(halowave.run(CASE)["image"], expected)


def test_sixteen_bits_and_interlacing_survive(halowave):
    pixels = noise(9, 13, 3, top=65536)
    passes = [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2), (0, 1, 1, 2)]
    rows = [row.astype(">u2") for x, y, dx, dy in passes for row in pixels[y::dy, x::dx]]
    write_png(halowave.folder / "in.png", 13, 9, 16, 2, rows, interlaced=1)
    again = halowave.run(CASE, f"image.file={halowave.run(CASE).path.with_suffix('.png')}")
    assert np.array_equal(again["image"], pixels)


def test_bilinear_sampling_is_exact_on_a_ramp(halowave):
    y, x = np.mgrid[:21, :30]
    run = transform(halowave, (10 + 3 * x + 5 * y).astype(np.uint8), "scale=1.5 2", "rotate=-25", "shift=1.25 -2")
    height, width = run["image"].shape
    y, x = np.mgrid[:height, :width]
    source = (x - 1.25 - (width - 1) / 2 + 1j * (y + 2 - (height - 1) / 2)) * np.exp(np.radians(-25) * 1j)
    x, y = source.real / 1.5 + 14.5, source.imag / 2 + 10
    inside, outside = (abs(x - 14.5) < 14.5) & (abs(y - 10) < 10), (abs(x - 14.5) > 15.01) | (abs(y - 10) > 10.51)
    assert inside.sum() > 1500
    assert np.allclose(run["image"][inside], (10 + 3 * x + 5 * y)[inside], rtol=1e-13)
    assert not run["image"][outside].any()


def test_smoothing_matches_numpy_and_is_the_same_on_any_ranks(halowave):
    expected = pixels = noise(17, 11)
    for _ in range(5):
        padded = np.pad(expected, 1, "edge")
        expected = np.lib.stride_tricks.sliding_window_view(padded, (3, 3)).mean(axis=(2, 3))
    one, many = (transform(halowave, pixels, "smooth=5", ranks=ranks)["image"] for ranks in (1, 6))
    assert np.allclose(one, expected, rtol=1e-13)
    assert np.array_equal(one, many)


def test_transparent_colours_do_not_bleed(halowave):
    pixels = np.full((8, 8, 4), (0, 255, 0, 0), np.uint8)
    pixels[3:5, 3:5] = (200, 0, 0, 255)
    result = transform(halowave, pixels, "scale=2.5", "smooth=2")["image"]
    assert np.allclose(result[result[..., 3] > 0][:, :3], (200, 0, 0))


def test_bad_images_are_refused(halowave):
    path = halowave.folder / "in.png"
    assert "No such file" in halowave.refuse(CASE)
    Image.fromarray(noise(40, 40)).save(path, "JPEG")
    assert "not a PNG" in halowave.refuse(CASE)
    write_png(path, 900000, 900000, 8, 0, [])
    assert "limit" in halowave.refuse(CASE)
    Image.fromarray(noise(40, 40)).save(path)
    assert "would become 400000 x 400000" in halowave.refuse(CASE, "image.scale=10000")
    assert "image.scale" in halowave.refuse(CASE, "image.scale=0")
    path.write_bytes(path.read_bytes()[:800])
    assert "damaged" in halowave.refuse(CASE, "-n", 2)
    path.write_bytes(path.read_bytes().replace(b"\r\n", b"\n"))
    assert "copied as text" in halowave.refuse(CASE)


def test_the_source_is_never_overwritten(halowave):
    run = transform(halowave, noise(5, 5), "smooth=1")
    before = (halowave.folder / "in.png").read_bytes()
    halowave("run", "case.ini", "-o", "in.h5", "--force", status=2)
    halowave("plot", run.path, "-o", "in.png", status=2)
    assert (halowave.folder / "in.png").read_bytes() == before


def test_a_scale_with_a_decimal_comma_is_refused(halowave):
    assert transform(halowave, noise(2, 4), "scale=1, 5")["image"].shape == (10, 4)
    assert transform(halowave, noise(2, 4), "scale=1.5,2")["image"].shape == (4, 6)
    assert "Add a space after it for two values, or drop the comma" in halowave.refuse(CASE, "image.scale=1,5")


def test_the_image_is_the_same_way_up_as_a_map(halowave):
    start = "[run]\nsolver = diffusion\n[grid]\ncells = 7 5\n[time]\nsteps = 0\n"
    pixels = noise(5, 7)
    run = halowave.run(start, f"initial.u={transform(halowave, pixels).path}:/image", "-n", 2)
    assert np.array_equal(run["u"][0], pixels[::-1])
    colour = transform(halowave, noise(5, 7, 3)).path
    assert "Make it grey" in halowave.refuse(start, f"initial.u={colour}:/image")
