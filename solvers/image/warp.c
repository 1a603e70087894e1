#include "image/warp.h"

#include <math.h>
#include <sleef.h>

warp warp_plan(const warp_request *request, const bitmap *source)
{
    /* Whole quarter turns are taken out first, so that they move pixels exactly. */
    int quarters;
    const double rest = remquo(request->degrees, 90, &quarters) * M_PI / 180;
    /* The C library's last bits depend on the processor. */
    const double cosine = Sleef_cinz_cosd1_u10purec(rest), sine = Sleef_cinz_sind1_u10purec(rest);
    const double circle[4] = {cosine, sine, -cosine, -sine};
    warp map = {source, *request, circle[-quarters & 3], circle[(1 - quarters) & 3], {0}};
    const double width = (double)source->width * request->scale[0], height = (double)source->height * request->scale[1];
    const double slack = 1e-6; /* 100 * 1.1 is not to need 111 pixels */
    map.size[0] = (hw_index)fmax(1, ceil(width * fabs(map.cosine) + height * fabs(map.sine) - slack));
    map.size[1] = (hw_index)fmax(1, ceil(width * fabs(map.sine) + height * fabs(map.cosine) - slack));
    return map;
}

/* Colours are weighted by their opacity, or those of transparent pixels would bleed into the visible ones. */
static double interpolate(const bitmap *source, double x, double y, int channel)
{
    const hw_index left = (hw_index)x, top = (hw_index)y;
    const double across = x - (double)left, down = y - (double)top;
    const bool weighted = bitmap_has_alpha(source) && channel < source->channels - 1;
    double plain = 0, visible = 0, opacity = 0;
    for (int dy = 0; dy <= (down > 0); dy++)
        for (int dx = 0; dx <= (across > 0); dx++) {
            const double weight = (dx ? across : 1 - across) * (dy ? down : 1 - down);
            const double value = weight * bitmap_sample(source, left + dx, top + dy, channel);
            const double alpha = weighted ? bitmap_sample(source, left + dx, top + dy, source->channels - 1) : 0;
            plain += value;
            visible += alpha * value;
            opacity += alpha * weight;
        }
    return opacity > 0 ? visible / opacity : plain;
}

double warp_sample(const warp *map, hw_index x, hw_index y, int channel)
{
    const bitmap *source = map->source;
    const double right = (double)x - map->request.shift[0] - (double)(map->size[0] - 1) / 2;
    const double down = (double)y - map->request.shift[1] - (double)(map->size[1] - 1) / 2;
    const double last[2] = {(double)source->width - 1, (double)source->height - 1};
    double at[2] = {map->cosine * right - map->sine * down, map->sine * right + map->cosine * down};
    for (int axis = 0; axis < 2; axis++) {
        at[axis] = at[axis] / map->request.scale[axis] + last[axis] / 2;
        if (!(at[axis] >= -0.5 && at[axis] <= last[axis] + 0.5)) return 0;
        at[axis] = at[axis] < 0 ? 0 : at[axis] > last[axis] ? last[axis] : at[axis];
    }
    return interpolate(source, at[0], at[1], channel);
}
