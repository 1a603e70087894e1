"""Maps in TIFF files: those that Pillow writes, and those that only a writer of our own can."""

import itertools
import struct
import zlib

import numpy as np
from PIL import Image

RANDOM = np.random.default_rng(2)
STACK = RANDOM.integers(0, 256, (3, 23, 37), "u1")
SUBFILE, COMPRESSION, PHOTOMETRIC, DESCRIPTION, ORIENTATION, EXTRA, NODATA = 254, 259, 262, 270, 274, 338, 42113


def encode(block, order, bits):
    if bits % 8 == 0:
        return block.astype(block.dtype.newbyteorder(order)).tobytes()
    digits = block.reshape(len(block), -1, 1).astype(int) >> np.arange(bits)[::-1] & 1
    return np.packbits(digits.reshape(len(block), -1), axis=1).tobytes()


def cut(page, tiled, planar):
    """Tiles of 16 x 16 pixels, or strips of 5 rows."""
    rows, columns = page.shape[:2]
    padded = np.pad(page, [(0, -rows % 16), (0, -columns % 16), (0, 0)])
    for plane in range(page.shape[2]) if planar else [slice(None)]:
        if tiled:
            corners = itertools.product(range(0, rows, 16), range(0, columns, 16))
            yield from (padded[y : y + 16, x : x + 16, plane] for y, x in corners)
        else:
            yield from (page[y : y + 5, :, plane] for y in range(0, rows, 5))


def add_directory(data, tags, order, word):
    """Returns its offset. It ends with an empty link to the next one."""
    width, entries = struct.calcsize(order + word), b""
    for tag, value in sorted(tags.items()):
        if isinstance(value, str):
            kind, count, packed = 2, len(value) + 1, value.encode() + b"\0"
        else:
            kind, count = 4, np.size(value)
            packed = np.array(value, order + "u4").tobytes()
        if len(packed) > width:
            data += packed
            packed = struct.pack(order + word, len(data) - len(packed))
        entries += struct.pack(f"{order}HH{word}", tag, kind, count) + packed.ljust(width, b"\0")
    start = len(data)
    data += struct.pack(order + ("Q" if word == "Q" else "H"), len(tags)) + entries + bytes(width)
    return start


def save(maps, pages, tags=None, *, order="<", big=False, bits=None, tiled=False, planar=False, deflate=False):
    """`tags` are those of every page, or a list with each page's."""
    word = "Q" if big else "I"
    data = bytearray(b"II" if order == "<" else b"MM")
    data += struct.pack(order + "HHHQ", 43, 8, 0, 0) if big else struct.pack(order + "HI", 42, 0)
    for number, page in enumerate(map(np.atleast_3d, pages)):
        link, depth = len(data) - struct.calcsize(order + word), bits or 8 * page.itemsize
        blocks = [encode(block, order, depth) for block in cut(page, tiled, planar)]
        blocks = [zlib.compress(block) if deflate else block for block in blocks]
        sizes = [len(block) for block in blocks]
        offsets = len(data) + np.cumsum([0, *sizes[:-1]])
        data += b"".join(blocks)
        own = {256: page.shape[1], 257: page.shape[0], 258: depth, 277: page.shape[2], 284: 1 + planar}
        own |= {COMPRESSION: 8 if deflate else 1, PHOTOMETRIC: 1, 339: " uif  c".index(page.dtype.kind)}
        own |= {322: 16, 323: 16, 324: offsets, 325: sizes} if tiled else {278: 5, 273: offsets, 279: sizes}
        own |= tags[number] if isinstance(tags, list) else tags or {}
        struct.pack_into(order + word, data, link, add_directory(data, own, order, word))
    maps.path().write_bytes(data)
    return maps.path()


def save_with_pillow(maps, pictures, **options):
    pictures[0].save(maps.path(), "TIFF", save_all=True, append_images=pictures[1:], **options)
    return maps.path()


def test_every_type_in_strips_and_tiles_of_either_byte_order(maps):
    codes = ["u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f2", "f4", "f8"]
    for number, (code, order, tiled) in enumerate(itertools.product(codes, "<>", [False, True])):
        values = RANDOM.integers(0, 256, (*STACK.shape, int(code[1])), "u1").view(code)[..., 0]
        path = save(maps, values, order=order, tiled=tiled, big=number % 3 == 0, deflate=number % 5 < 2)
        maps.expect(path, STACK.shape, values[:, ::-1], "i8" if code == "i8" else "f8")
    for bits, order, tiled in itertools.product([1, 2, 4, 12], "<>", [False, True]):
        values = RANDOM.integers(0, 2**bits, STACK.shape)
        path = save(maps, values.astype("u2"), order=order, tiled=tiled, bits=bits)
        maps.expect(path, STACK.shape, values[:, ::-1])
        signed = values - 2 ** (bits - 1)
        maps.expect(save(maps, signed, order=order, tiled=tiled, bits=bits), STACK.shape, signed[:, ::-1])
    wide = RANDOM.integers(0, 256, (1, 2, 5001), "u1")
    maps.expect(save(maps, wide), (2, 5001), wide[:, ::-1], "u1")
    with np.errstate(invalid="ignore"):
        maps.check(ranks=4)


def test_pillows_modes_and_compressions(maps):
    grey = [Image.fromarray(page) for page in STACK]
    for compression in None, "tiff_lzw", "packbits", "tiff_adobe_deflate":
        for mode in "L", "I", "F", "LA", "RGB", "RGBA":
            pictures = [picture.convert(mode) for picture in grey]
            maps.expect(save_with_pillow(maps, pictures, compression=compression), STACK.shape, STACK[:, ::-1])
    for compression in None, "group3", "group4":
        path = save_with_pillow(maps, [Image.fromarray(page) for page in STACK > 99], compression=compression)
        maps.expect(path, STACK.shape, STACK[:, ::-1] > 99)
    indexed = Image.fromarray(STACK[0], "P")
    indexed.putpalette(RANDOM.bytes(768))
    maps.expect(save_with_pillow(maps, [indexed]), STACK.shape[1:], STACK[0, ::-1])
    for mode in "L", "YCbCr":
        path = save_with_pillow(maps, [Image.new("L", (37, 23), 80).convert(mode)], compression="jpeg")
        maps.expect(path, (23, 37), np.full((23, 37), 80))
    maps.expect(save_with_pillow(maps, [grey[0].convert("CMYK")]), (23, 37), "is in colour")
    maps.check()


def test_each_orientation_gives_the_picture_as_it_is_shown(maps):
    turns = Image.Transpose
    to_show = [None, turns.FLIP_LEFT_RIGHT, turns.ROTATE_180, turns.FLIP_TOP_BOTTOM]
    to_show += [turns.TRANSPOSE, turns.ROTATE_270, turns.TRANSVERSE, turns.ROTATE_90]
    for orientation, turn in enumerate(to_show, 1):
        shown = np.array([page if turn is None else np.array(Image.fromarray(page).transpose(turn)) for page in STACK])
        for tiled in False, True:
            maps.expect(save(maps, STACK, {ORIENTATION: orientation}, tiled=tiled), shown.shape, shown[:, ::-1])
    maps.check(ranks=4)


def test_tags_that_change_what_the_pages_mean(maps):
    expected, small = STACK[:, ::-1], np.zeros((4, 4, 3), "u1")
    maps.expect(save(maps, STACK, {PHOTOMETRIC: 0, 65000: "private"}), STACK.shape, expected)
    pages = [small, STACK[0], small, STACK[1], STACK[2].astype("f4"), small]
    maps.expect(
        save(maps, pages, [{SUBFILE: 1}, {}, {SUBFILE: 4}, {SUBFILE: 2}, {}, {SUBFILE: 1}]), STACK.shape, expected
    )
    rgb = np.repeat(STACK[..., None], 3, axis=3)
    maps.expect(save(maps, rgb, {PHOTOMETRIC: 2}, planar=True, tiled=True), STACK.shape, expected)
    maps.expect(save(maps, rgb, {PHOTOMETRIC: 2}, planar=True), STACK.shape, expected)
    marked = np.where(STACK < 9, -9999.9, STACK).astype("f4")
    maps.expect(save(maps, marked, {NODATA: "-9999.9"}), STACK.shape, np.where(expected < 9, np.nan, expected))
    maps.expect(save(maps, STACK, {DESCRIPTION: "ImageJ=1.54\nimages=3\nslices=3\n"}), STACK.shape, expected)
    maps.check()


def test_an_imagej_stack_with_one_directory(maps):
    values = 257 * STACK.astype("u2") - 1
    tags = {257: 23, 273: 8, 278: 23, 279: values[0].nbytes, DESCRIPTION: "ImageJ=1.54\nimages=3\nslices=3\n"}
    maps.expect(save(maps, [values.reshape(-1, 37)], tags, order=">"), STACK.shape, values[:, ::-1])
    maps.expect(save(maps, values[:1], tags), STACK.shape, "should have 3 images")
    maps.expect(save(maps, STACK[:1], {DESCRIPTION: tags[DESCRIPTION]}), (23, 37), STACK[0, ::-1])
    maps.check()


def test_what_is_not_one_number_a_cell_is_refused(maps):
    rgba = np.repeat(STACK[..., None], 4, axis=3)
    rgba[..., 3] = 255
    tinted, clear = rgba.copy(), rgba.copy()
    tinted[2, 7, 30, 2] ^= 1
    clear[1, 0, 3, 3] = 0
    for pages, tags, words in (
        (tinted, {PHOTOMETRIC: 2, EXTRA: 2}, "in colour at pixel (30, 7) of page 3"),
        (clear, {PHOTOMETRIC: 2, EXTRA: 2}, "transparent at pixel (3, 0) of page 2"),
        (rgba, {EXTRA: [0, 0, 0]}, "has 4 channels"),
        (STACK.astype("c8"), {}, "complex"),
        ([STACK[0], STACK[1, 1:], STACK[2]], {}, "page 1 is 37 x 23 pixels, and page 2 is 37 x 22"),
        (STACK[:2], {}, "2 pages of 37 x 23 pixels, but the grid has (37, 23, 3) cells"),
        (STACK[:1], {}, "cells = 37 23."),
        (STACK, {SUBFILE: 1}, "only thumbnails"),
        (STACK, {COMPRESSION: 33005}, "compression 33005"),
        (STACK, {DESCRIPTION: "ImageJ=1.54\nimages=6\nchannels=2\nslices=3\n"}, "hyperstack"),
    ):
        maps.expect(save(maps, pages, tags), STACK.shape, words)
    maps.check()


def test_damage_is_refused_and_libtiff_prints_nothing(maps):
    for length in 6, 500, 1500, -30:
        path = save(maps, STACK)
        path.write_bytes(path.read_bytes()[:length])
        maps.expect(path, STACK.shape, "damaged or cut short")
    path = save(maps, STACK, deflate=True)
    path.write_bytes(path.read_bytes()[:8] + bytes(20) + path.read_bytes()[28:])
    maps.expect(path, STACK.shape, "damaged or cut short")
    maps.expect(save(maps, STACK, {322: 2**20, 323: 2**10}, tiled=True), STACK.shape, "damaged")
    maps.check()
