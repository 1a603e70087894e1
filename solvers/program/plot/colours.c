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

colour colour_of_scale(double place)
{
    /* Even samples of Smith and van der Walt's public-domain "inferno", whose lightness rises evenly. */
    static const unsigned samples[] = {0x000004, 0x0a0722, 0x1e0c45, 0x380962, 0x510e6c, 0x69166e,
                                       0x801f6c, 0x982766, 0xb0315b, 0xc63d4d, 0xd94d3d, 0xe9612b,
                                       0xf47918, 0xfa9407, 0xfcb014, 0xf8cd37, 0xf2ea69, 0xfcffa4};
    enum { GAPS = sizeof samples / sizeof *samples - 1 };
    const double position = fmin(fmax(place, 0), 1) * GAPS;
    const int below = position < GAPS ? (int)position : GAPS - 1;
    return colour_between(from_hex(samples[below]), from_hex(samples[below + 1]), position - below);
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
