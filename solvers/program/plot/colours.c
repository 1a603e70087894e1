#include "program/plot/canvas.h"

#include <math.h>

static colour from_hex(unsigned hex)
{
    return (colour){(hex >> 16) / 255.0, (hex >> 8 & 255) / 255.0, (hex & 255) / 255.0};
}

colour colour_of_line(int number)
{
    /* Okabe and Ito's palette, with a darker yellow for white paper. */
    static const unsigned palette[LINE_COLOURS] = {0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7,
                                                   0xe69f00, 0x56b4e9, 0x333333, 0x999933};
    return from_hex(palette[(unsigned)number % LINE_COLOURS]);
}

static colour between_samples(const unsigned *samples, int count, double place)
{
    const double position = fmin(fmax(place, 0), 1) * (count - 1);
    const int below = position < count - 1 ? (int)position : count - 2;
    return colour_between(from_hex(samples[below]), from_hex(samples[below + 1]), position - below);
}

colour colour_of_scale(double place, bool diverging)
{
    /* Even samples of Smith and van der Walt's public-domain "inferno", whose lightness rises evenly. */
    static const unsigned rising[] = {0x000004, 0x0a0722, 0x1e0c45, 0x380962, 0x510e6c, 0x69166e,
                                      0x801f6c, 0x982766, 0xb0315b, 0xc63d4d, 0xd94d3d, 0xe9612b,
                                      0xf47918, 0xfa9407, 0xfcb014, 0xf8cd37, 0xf2ea69, 0xfcffa4};
    /* Oklab's lightness falls evenly from 0.97 in the middle to 0.35 at both ends. */
    static const unsigned two_sided[] = {0x173674, 0x1c4c97, 0x2463b5, 0x357ccd, 0x4f96df, 0x71b0eb,
                                         0x99c8f2, 0xc5dff5, 0xf5f5f5, 0xf8d2c4, 0xf6af97, 0xee8b71,
                                         0xe06952, 0xcb493b, 0xb12d2b, 0x921722, 0x700a1b};
    return diverging ? between_samples(two_sided, sizeof two_sided / sizeof *two_sided, place)
                     : between_samples(rising, sizeof rising / sizeof *rising, place);
}

colour colour_of_grey(double lightness)
{
    return (colour){lightness, lightness, lightness};
}

colour colour_between(colour from, colour to, double share)
{
    return (colour){from.red + share * (to.red - from.red), from.green + share * (to.green - from.green),
                    from.blue + share * (to.blue - from.blue)};
}

void canvas_colour(cairo_t *pen, colour ink)
{
    cairo_set_source_rgb(pen, ink.red, ink.green, ink.blue);
}
