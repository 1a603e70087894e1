/* The teaching pictures of a comparison: the dependences, the wavefronts of cells, and the order of the tiles. */
#include "program/allocate.h"
#include "program/plot/chart.h"
#include "wavefront/compare/tables.h"

#include <halowave/wave.h>
#include <math.h>
#include <stdlib.h>

enum { ROWS = 6, COLUMNS = 8, WORKERS = 4, BLOCKS = 6 };

static chart_tile box_at(double x, double y, double width, double height)
{
    return (chart_tile){{x - width / 2, x + width / 2, x + width / 2, x - width / 2},
                        {y - height / 2, y - height / 2, y + height / 2, y + height / 2},
                        .shade = NAN};
}

/* The last two indices go across and down. In 3D, i goes obliquely into the page. */
static void project(const double *vector, int dimensions, double times, double place[2])
{
    const double depth = dimensions == 3 ? vector[0] : 0;
    place[0] = times * (vector[dimensions - 1] - 0.55 * depth);
    place[1] = times * (vector[dimensions - 2] + 0.45 * depth);
}

static void label_reference(chart_tile *tile, const double *vector, int dimensions, double times)
{
    for (int at = 0, used = 0; at < dimensions; at++)
        used += snprintf(tile->label + used, sizeof tile->label - used, vector[at] ? "%s%c%+.0f" : "%s%c",
                         at ? "," : "", "ijk"[at], fmax(fmin(times * vector[at], 1e8), -1e8));
}

static void draw_dependences(picture *page, const findings *found, int dimensions)
{
    chart_tile *tiles = allocate(2 * found->count[DEPENDENCES] + 1, sizeof *tiles);
    chart_arrow *arrows = allocate(2 * found->count[DEPENDENCES] + 1, sizeof *arrows);
    double reach[2] = {1, 1}, place[2];
    for (int at = 0; at < found->count[DEPENDENCES]; at++) {
        project(found->rows[DEPENDENCES][at], dimensions, 1, place);
        for (int axis = 0; axis < 2; axis++) reach[axis] = fmax(reach[axis], fabs(place[axis]));
    }
    const double side = dimensions == 3 ? 0.42 : 0.6, width = side * fmax(reach[0] / 3, 1),
                 height = side * fmax(reach[1] / 5, 1);
    int count = 0;
    for (int at = 0; at < 2 * found->count[DEPENDENCES]; at++) {
        const double *vector = found->rows[DEPENDENCES][at / 2], times = at % 2 ? 1 : -1;
        if (!vector[DEPENDENCE_FLOW + at % 2]) continue;
        project(vector, dimensions, times, place);
        const double gap = fmin(0.55 / fmax(fabs(place[0]) / width, fabs(place[1]) / height), 0.45);
        tiles[count] = box_at(place[0], place[1], width, height);
        label_reference(&tiles[count], vector, dimensions, times);
        arrows[count++] =
            (chart_arrow){{place[0] * (1 - gap), place[0] * gap}, {place[1] * (1 - gap), place[1] * gap}, at % 2};
    }
    tiles[count] = box_at(0, 0, width, height);
    tiles[count].shade = 1;
    label_reference(&tiles[count], (double[3]){0}, dimensions, 0);
    reach[0] += width;
    reach[1] += height;
    const chart_layout layout = {"What a cell reads",
                                 "solid: a new value; dashed: an old one, bound by memory alone",
                                 {findings_axis_name(dimensions - 1), -reach[0], reach[0], .whole = true},
                                 {findings_axis_name(dimensions - 2), reach[1], -reach[1], .whole = true}};
    chart_diagram(page, &layout, tiles, count + 1, arrows, count);
    free(tiles);
    free(arrows);
}

static void draw_wavefronts(picture *page, const double *order, int dimensions)
{
    const double down = order[dimensions - 2], across = order[dimensions - 1];
    const double last = fmax(down * (ROWS - 1) + across * (COLUMNS - 1), 1);
    chart_tile tiles[ROWS * COLUMNS];
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++) {
            chart_tile *tile = &tiles[row * COLUMNS + column];
            *tile = box_at(column, row, 1, 1);
            tile->shade = (down * row + across * column) / last;
            snprintf(tile->label, sizeof tile->label, "%.6g", down * row + across * column);
        }
    char *subtitle = dimensions == 3
                         ? allocate_text("equal numbers can be computed together; each i adds %.6g", order[0])
                         : allocate_text("equal numbers can be computed together");
    const chart_layout layout = {"Wavefronts of cells",
                                 subtitle,
                                 {findings_axis_name(dimensions - 1), -0.5, COLUMNS - 0.5, .whole = true},
                                 {findings_axis_name(dimensions - 2), ROWS - 0.5, -0.5, .whole = true}};
    chart_diagram(page, &layout, tiles, ROWS * COLUMNS, NULL, 0);
    free(subtitle);
}

/* A skewed tile leans back along its blocks. It is drawn with a lean of one block a strip, whatever the true one. */
static void draw_tiles(picture *page, const double *order)
{
    const int lean = order[ORDER_SKEW] != 0;
    const bool blocks_go_down =
        order[ORDER_BLOCKS_ALONG] < order[ORDER_STRIPS_ALONG] || order[ORDER_BLOCKS_ALONG] == HW_AXIS_OF_SWEEPS;
    chart_tile tiles[WORKERS * (BLOCKS + 1)];
    int count = 0;
    for (int worker = 0; worker < WORKERS; worker++)
        for (int block = 0; block < BLOCKS + lean; block++) {
            const double along[4] = {block, block + 1, block + 1 - lean, block - lean},
                         across[4] = {worker, worker, worker + 1, worker + 1};
            chart_tile *tile = &tiles[count++];
            for (int corner = 0; corner < 4; corner++) {
                (blocks_go_down ? tile->y : tile->x)[corner] = fmin(fmax(along[corner], 0), BLOCKS);
                (blocks_go_down ? tile->x : tile->y)[corner] = across[corner] - 0.5;
            }
            const int phase = block + (1 + lean) * worker;
            tile->shade = (double)phase / (BLOCKS - 1 + lean + (1 + lean) * (WORKERS - 1));
            snprintf(tile->label, sizeof tile->label, "%d", phase);
        }
    char *blocks = allocate_text("blocks along %s", findings_axis_name(order[ORDER_BLOCKS_ALONG]));
    char *workers = allocate_text("workers along %s", findings_axis_name(order[ORDER_STRIPS_ALONG]));
    const chart_layout layout = {"Order of the tiles", "a sketch for four workers; equal numbers run together",
                                 blocks_go_down ? (chart_axis){workers, -0.5, WORKERS - 0.5, .whole = true}
                                                : (chart_axis){blocks, 0, BLOCKS, .whole = true},
                                 blocks_go_down ? (chart_axis){blocks, BLOCKS, 0, .whole = true}
                                                : (chart_axis){workers, WORKERS - 0.5, -0.5, .whole = true}};
    chart_diagram(page, &layout, tiles, count, NULL, 0);
    free(blocks);
    free(workers);
}

void findings_draw_order(picture *page, const findings *found)
{
    const double *order = found->rows[ORDER][0];
    const int dimensions = order[ORDER_DIMENSIONS] == 3 ? 3 : 2;
    draw_dependences(page, found, dimensions);
    draw_wavefronts(page, order, dimensions);
    draw_tiles(page, order);
}
